/* Snowflake's regular expressions: the leftmost match, and of those the longest. A search takes
 * time in proportion to the text times the pattern, and can be cancelled. */

#pragma once

#include <gio/gio.h>

#include "value/mr-value.h"

typedef enum {
  MR_REGEX_IGNORES_CASE = 1 << 0,
  MR_REGEX_MULTILINE = 1 << 1,
  MR_REGEX_DOT_IS_ANY = 1 << 2,
  MR_REGEX_WHOLE = 1 << 3, /* only all of the text is a match */
} MrRegexFlags;

/* For one thread at a time. */
typedef struct MrRegex MrRegex;

MrRegex *mr_regex_new (const MrValue *pattern, MrRegexFlags flags, GError **error);
void mr_regex_free (MrRegex *regex);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrRegex, mr_regex_free)

gboolean mr_regex_is (const MrRegex *regex, const MrValue *pattern, MrRegexFlags flags);
guint mr_regex_get_n_groups (const MrRegex *regex);

/* Looks from byte @from on. The first search in a @text must be from 0. FALSE with no error if
 * there is no match. */
gboolean mr_regex_search (MrRegex *regex, const MrValue *text, gsize from,
                          GCancellable *cancellable, GError **error);

/* The bytes of a group in the last match, of which group 0 is all. FALSE if it took no part. */
gboolean mr_regex_locate (const MrRegex *regex, guint group, gsize *start, gsize *end);
