/* Writes a pattern for PCRE2, with a callout wherever paths through it meet. */

#pragma once

#include "function/mr-regex.h"

/* The numbers of the callout that is reached with a match, if a longer one may follow and if not.
 */
#define MR_REGEX_CANDIDATE_CALLOUT 1
#define MR_REGEX_FINAL_CALLOUT 2

typedef enum {
  MR_REGEX_BARE, /* with only the callout at its end */
  MR_REGEX_WATCHED,
  /* Each turn of a loop has a callout too. Each callout but the last has a string, whose address
   * tells apart the copies that PCRE2 makes of it for a count such as {3}. */
  MR_REGEX_THOROUGH,
  MR_REGEX_N_FORMS,
} MrRegexForm;

typedef enum {
  MR_REGEX_VALID,
  MR_REGEX_MALFORMED,
  MR_REGEX_TOO_LARGE,
  MR_REGEX_BACK_REFERENCE,
  MR_REGEX_SPECIAL_GROUP,
  MR_REGEX_NON_GREEDY,
} MrRegexFault;

/* Fills the empty @written, in which PCRE2 may find more faults. */
MrRegexFault mr_regex_translate (const GString *pattern, MrRegexFlags flags, MrRegexForm form,
                                 GString *written);
