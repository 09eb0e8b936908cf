/* PCRE2 backtracks, and stops at the first match. Its callouts let a search go on to the longest,
 * be cancelled, and notice that it is repeating itself. It then goes over that part of the text in
 * the thorough form, which passes each callout only once at each place. Without back-references, a
 * second pass could find nothing new. */

#include "function/mr-regex.h"

#include "base/mr-fail.h"
#include "function/mr-regex-syntax.h"
#include "value/mr-text.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* Within these, a search is soon over even though nothing watches it. The steps are PCRE2's own,
 * which it counts anew from each start. */
#define LONGEST_BARE_TEXT 500
#define MAX_BARE_STEPS 20000

/* A watched search may take so many steps, and more for each byte that it has seen. A step is a
 * callout, or a move of a few bytes. */
#define FREE_STEPS 1000
#define STEPS_PER_BYTE 32
#define BYTES_PER_STEP 4

#define CALLOUTS_PER_CANCEL_CHECK 16

/* For a thorough search, in bytes. */
#define MAX_BACKTRACKING_MEMORY (512 * 1024 * 1024)
#define MAX_VISITS_MEMORY ((gsize) 128 * 1024 * 1024)

/* What a callout answers. */
enum {
  GO_ON = 0,
  BACKTRACK = 1,
  FINISH = PCRE2_ERROR_NOMATCH,
  GIVE_UP = PCRE2_ERROR_CALLOUT,
};

struct MrRegex {
  GString *pattern;
  MrRegexFlags flags;
  pcre2_code *forms[MR_REGEX_N_FORMS]; /* each is compiled when first needed */
  GHashTable *callout_numbers;         /* of the thorough form, by the address of their strings */
  pcre2_match_context *context;
  pcre2_match_data *match_data;
  guint n_groups;
  gsize *bounds; /* the start and end of each group */
};

typedef struct {
  MrRegex *regex;
  GCancellable *cancellable;
  MrRegexForm form;
  gsize from;     /* where this form began */
  gsize start;    /* no match starts before it */
  gsize furthest; /* the last place that a callout has seen */
  gboolean has_match;
  guint n_callouts_passed;

  /* Watched */
  gsize place;
  gsize n_steps;

  /* Thorough */
  GArray *visits;     /* a bit for each callout at each place */
  gboolean is_beyond; /* it has left behind all that it saw */
} Search;

static MrRegexFault
compile (const MrRegex *regex, MrRegexForm form, pcre2_code **program)
{
  g_autoptr (GString) written = g_string_new (NULL);
  MrRegexFault fault = mr_regex_translate (regex->pattern, regex->flags, form, written);
  guint32 options = PCRE2_UTF | PCRE2_DOLLAR_ENDONLY |
                    (regex->flags & MR_REGEX_IGNORES_CASE ? PCRE2_CASELESS : 0) |
                    (regex->flags & MR_REGEX_MULTILINE ? PCRE2_MULTILINE : 0) |
                    (regex->flags & MR_REGEX_DOT_IS_ANY ? PCRE2_DOTALL : 0);
  PCRE2_SIZE place;
  int code;

  if (fault != MR_REGEX_VALID)
    return fault;
  *program = pcre2_compile ((PCRE2_SPTR) written->str, written->len, options, &code, &place, NULL);
  if (*program != NULL)
    return MR_REGEX_VALID;
  return code == PCRE2_ERROR_PATTERN_TOO_LARGE || code == PCRE2_ERROR_PARENTHESES_NEST_TOO_DEEP ||
                 code == PCRE2_ERROR_QUANTIFIER_TOO_BIG
             ? MR_REGEX_TOO_LARGE
             : MR_REGEX_MALFORMED;
}

static int
number_callout (pcre2_callout_enumerate_block *callout, void *numbers)
{
  g_hash_table_insert (numbers, (gpointer) callout->callout_string,
                       GUINT_TO_POINTER (g_hash_table_size (numbers)));
  return 0;
}

static gboolean
prepare (MrRegex *regex, MrRegexForm form, GError **error)
{
  static const char *const reasons[] = {
    [MR_REGEX_MALFORMED] = N_ ("Check its brackets and backslashes."),
    [MR_REGEX_TOO_LARGE] = N_ ("It is too large, with its repetitions written out."),
    [MR_REGEX_BACK_REFERENCE] =
        N_ ("A back-reference works only in the replacement of REGEXP_REPLACE."),
    [MR_REGEX_SPECIAL_GROUP] =
        N_ ("Snowflake has only plain groups: no (?:, look-ahead or look-behind."),
    [MR_REGEX_NON_GREEDY] =
        N_ ("Snowflake has no non-greedy quantifiers. Write [^x]* in place of .*? before x."),
  };
  MrRegexFault fault = compile (regex, form, &regex->forms[form]);

  if (fault != MR_REGEX_VALID) {
    MrValue pattern = mr_value_bytes (MR_TYPE_VARCHAR, regex->pattern->str, regex->pattern->len);
    g_autofree char *shown = mr_value_excerpt (&pattern, NULL);

    return mr_fail (error, MR_ERROR_INVALID_ARGUMENT, _ ("Invalid regular expression: '%s'. %s"),
                    shown, _ (reasons[fault]));
  }

  /* The thorough form is interpreted, since the JIT compiler folds the copies of a group into one.
   */
  if (form == MR_REGEX_THOROUGH) {
    regex->callout_numbers = g_hash_table_new (NULL, NULL);
    pcre2_callout_enumerate (regex->forms[form], number_callout, regex->callout_numbers);
  } else {
    pcre2_jit_compile (regex->forms[form], PCRE2_JIT_COMPLETE);
  }
  return TRUE;
}

MrRegex *
mr_regex_new (const MrValue *pattern, MrRegexFlags flags, GError **error)
{
  g_autoptr (MrRegex) regex = g_new0 (MrRegex, 1);

  regex->pattern = g_string_new_len (pattern->bytes.data, (gssize) pattern->bytes.size);
  regex->flags = flags;
  if (!prepare (regex, MR_REGEX_BARE, error))
    return NULL;

  pcre2_pattern_info (regex->forms[MR_REGEX_BARE], PCRE2_INFO_CAPTURECOUNT, &regex->n_groups);
  regex->bounds = g_new (gsize, 2 * ((gsize) regex->n_groups + 1));
  regex->match_data = pcre2_match_data_create (1, NULL);
  regex->context = pcre2_match_context_create (NULL);
  pcre2_set_depth_limit (regex->context, G_MAXUINT32);
  pcre2_set_heap_limit (regex->context, MAX_BACKTRACKING_MEMORY / 1024);
  return g_steal_pointer (&regex);
}

void
mr_regex_free (MrRegex *regex)
{
  g_string_free (regex->pattern, TRUE);
  for (int form = 0; form < MR_REGEX_N_FORMS; form++)
    pcre2_code_free (regex->forms[form]);
  g_clear_pointer (&regex->callout_numbers, g_hash_table_unref);
  pcre2_match_context_free (regex->context);
  pcre2_match_data_free (regex->match_data);
  g_free (regex->bounds);
  g_free (regex);
}

gboolean
mr_regex_is (const MrRegex *regex, const MrValue *pattern, MrRegexFlags flags)
{
  return regex->flags == flags && mr_bytes_compare (regex->pattern->str, regex->pattern->len,
                                                    pattern->bytes.data, pattern->bytes.size) == 0;
}

guint
mr_regex_get_n_groups (const MrRegex *regex)
{
  return regex->n_groups;
}

/* Of equally long matches the first stays, whose groups are as Perl would have them. */
static int
offer_match (Search *search, const pcre2_callout_block *callout)
{
  gsize *bounds = search->regex->bounds;

  if (!search->has_match || callout->current_position > bounds[1]) {
    search->has_match = TRUE;
    bounds[0] = callout->start_match;
    bounds[1] = callout->current_position;
    for (guint i = 2; i < 2 * (search->regex->n_groups + 1); i++)
      bounds[i] = i < 2 * callout->capture_top ? callout->offset_vector[i] : PCRE2_UNSET;
  }
  return callout->callout_number == MR_REGEX_FINAL_CALLOUT || bounds[1] == callout->subject_length
             ? FINISH
             : BACKTRACK;
}

static int
count_steps (Search *search, gsize place)
{
  gsize distance = place > search->place ? place - search->place : search->place - place;

  search->place = place;
  search->n_steps += 1 + distance / BYTES_PER_STEP;
  return search->n_steps > FREE_STEPS + STEPS_PER_BYTE * (search->furthest - search->from) ? GIVE_UP
                                                                                           : GO_ON;
}

static int
visit (Search *search, const pcre2_callout_block *callout)
{
  GHashTable *numbers = search->regex->callout_numbers;
  gsize bit = (callout->current_position - search->from) * g_hash_table_size (numbers) +
              GPOINTER_TO_UINT (g_hash_table_lookup (numbers, callout->callout_string));

  if (bit / 8 >= MAX_VISITS_MEMORY)
    return GIVE_UP;
  if (bit / 8 >= search->visits->len)
    g_array_set_size (search->visits, (guint) (bit / 8 + 1));

  guint8 *byte = &g_array_index (search->visits, guint8, bit / 8);
  guint8 mask = (guint8) (1 << bit % 8);
  if (*byte & mask)
    return BACKTRACK;
  *byte |= mask;
  return GO_ON;
}

static int
on_callout (pcre2_callout_block *callout, void *data)
{
  Search *search = data;

  if (callout->start_match != search->start) {
    if (search->has_match)
      return FINISH;
    search->start = search->place = callout->start_match;
    search->is_beyond = search->form == MR_REGEX_THOROUGH && search->start > search->furthest;
  }
  if (search->is_beyond || (++search->n_callouts_passed % CALLOUTS_PER_CANCEL_CHECK == 0 &&
                            g_cancellable_is_cancelled (search->cancellable)))
    return GIVE_UP;
  if (callout->callout_number != 0)
    return offer_match (search, callout);

  search->furthest = MAX (search->furthest, callout->current_position);
  return search->form == MR_REGEX_THOROUGH ? visit (search, callout)
                                           : count_steps (search, callout->current_position);
}

/* Whether it came to an end. The last callout never lets PCRE2 see a match. */
static gboolean
run (Search *search, const MrValue *text, pcre2_match_data *data)
{
  MrRegex *regex = search->regex;

  search->from = search->place = search->start;
  search->n_steps = 0;
  search->has_match = search->is_beyond = FALSE;
  pcre2_set_callout (regex->context, on_callout, search);
  pcre2_set_match_limit (regex->context,
                         search->form == MR_REGEX_BARE ? MAX_BARE_STEPS : G_MAXUINT32);
  return pcre2_match (regex->forms[search->form],
                      (PCRE2_SPTR) (text->bytes.size > 0 ? text->bytes.data : ""), text->bytes.size,
                      search->from, search->from > 0 ? PCRE2_NO_UTF_CHECK : 0, data,
                      regex->context) == PCRE2_ERROR_NOMATCH;
}

static gboolean
run_thoroughly (Search *search, const MrValue *text)
{
  /* It holds the memory for backtracking, so it is not kept. */
  pcre2_match_data *data = pcre2_match_data_create (1, NULL);

  search->visits = g_array_new (FALSE, TRUE, 1);
  gboolean is_done = run (search, text, data);
  g_clear_pointer (&search->visits, g_array_unref);
  pcre2_match_data_free (data);
  return is_done;
}

gboolean
mr_regex_search (MrRegex *regex, const MrValue *text, gsize from, GCancellable *cancellable,
                 GError **error)
{
  Search search = { regex, cancellable, .start = from, .furthest = from };

  search.form = text->bytes.size - from <= LONGEST_BARE_TEXT ? MR_REGEX_BARE : MR_REGEX_WATCHED;
  while (regex->forms[search.form] != NULL || prepare (regex, search.form, error)) {
    gboolean is_thorough = search.form == MR_REGEX_THOROUGH;

    if (is_thorough ? run_thoroughly (&search, text) : run (&search, text, regex->match_data))
      return search.has_match;
    if (g_cancellable_is_cancelled (cancellable))
      return mr_fail (error, MR_ERROR_CANCELLED, _ ("SQL execution canceled."));
    if (is_thorough && !search.is_beyond)
      return mr_fail (error, MR_ERROR_LIMIT,
                      _ ("The text is too long for this regular expression. Split the text, or "
                         "simplify the pattern."));
    search.form = search.form == MR_REGEX_WATCHED ? MR_REGEX_THOROUGH : MR_REGEX_WATCHED;
  }
  return FALSE;
}

gboolean
mr_regex_locate (const MrRegex *regex, guint group, gsize *start, gsize *end)
{
  if (group > regex->n_groups || regex->bounds[(gsize) 2 * group] == PCRE2_UNSET)
    return FALSE;
  *start = regex->bounds[(gsize) 2 * group];
  *end = regex->bounds[(gsize) 2 * group + 1];
  return TRUE;
}
