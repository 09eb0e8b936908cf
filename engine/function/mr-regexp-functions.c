/* Regular expressions, on GRegex. */

#include "function/mr-function-private.h"

#define WORD "0-9A-Z_a-z"
#define LAST_CHARACTER "\\x{10FFFF}"

/* Unless it is optimized, every match checks the UTF-8 of the whole subject again. */
#define USUAL_FLAGS (G_REGEX_DOLLAR_ENDONLY | G_REGEX_NEWLINE_LF | G_REGEX_OPTIMIZE)

/* Backtracking without optimization can take hundreds of bytes for each of the subject's. */
#define LONGEST_DEEP_SUBJECT 1000000

/* Its limit on steps begins anew at each character, unless the pattern itself moves on to the next.
 * Past this size, that has to be so. */
#define LONGEST_RESTARTING_SEARCH 10000

/* In characters. Listing all matches takes time with the square of the longest. */
#define FIRST_WINDOW 64
#define LAST_WINDOW 16384

/* GRegex reads these in Unicode's sense, and Snowflake in ASCII's. Each is a range list. That of \W
 * skips the long s and the kelvin sign, which would match s and k when case is ignored. */
static const struct {
  const char *written;
  const char *ranges;
} classes[] = {
  { "\\d", "0-9" },
  { "\\D", "\\x00-/:-" LAST_CHARACTER },
  { "\\w", WORD },
  { "\\W", "\\x00-/:-@\\[-\\^`{-\\x{17E}\\x{180}-\\x{2129}\\x{212B}-" LAST_CHARACTER },
  { "\\s", "\\t-\\r " },
  { "\\S", "\\x00-\\x08\\x0E-\\x1F!-" LAST_CHARACTER },
  { "[:alpha:]", "A-Za-z" },
  { "[:alnum:]", "0-9A-Za-z" },
  { "[:digit:]", "0-9" },
  { "[:lower:]", "a-z" },
  { "[:upper:]", "A-Z" },
  { "[:punct:]", "!-/:-@\\[-`{-~" },
  { "[:space:]", "\\t-\\r " },
};

static const char *
translate_class (const char *at, gboolean in_brackets, GString *translated)
{
  for (gsize i = 0; i < G_N_ELEMENTS (classes); i++) {
    if (!g_str_has_prefix (at, classes[i].written) || (*at == '[' && !in_brackets))
      continue;

    at += strlen (classes[i].written);
    g_string_append_printf (translated, in_brackets ? "%s" : "[%s]", classes[i].ranges);
    if (in_brackets && *at == '-')
      g_string_append_c (g_string_append_c (translated, '\\'), *at++);
    return at;
  }
  return NULL;
}

/* How much at @at is copied as it is: an escape, a named class, or a bracket with its start. */
static gsize
measure_token (const char *at, gboolean in_brackets)
{
  if (at[0] == '\\')
    return at[1] != '\0' ? 2 : 1;
  if (at[0] != '[')
    return 1;
  if (in_brackets) {
    gsize name = at[1] == ':' ? strspn (at + 2, "^" G_CSET_a_2_z) : 0;
    return name > 0 && g_str_has_prefix (at + 2 + name, ":]") ? name + 4 : 1;
  }

  gsize size = 1 + (at[1] == '^');
  return size + (at[size] == ']');
}

/* Why Snowflake would not take what is at @at, outside brackets, as GRegex does; else NULL.
 * Laziness cannot change whether a @whole text matches. */
static const char *
find_perl_syntax (const char *at, gboolean whole)
{
  if (at[0] == '\\' && at[1] >= '1' && at[1] <= '9')
    return _ ("A back-reference works only in the replacement of REGEXP_REPLACE.");
  if (at[0] == '(' && (at[1] == '?' || at[1] == '*'))
    return _ ("Snowflake has only plain groups: no (?:, look-ahead or look-behind.");
  if (!whole && strchr ("*+?}", at[0]) != NULL && at[1] == '?' &&
      (at[0] != '}' || at[-1] == ',' || mr_is_digit (at[-1])))
    return _ ("Snowflake has no non-greedy quantifiers. Write [^x]* in place of .*? before x.");
  return NULL;
}

/* Returns what is wrong with it, or NULL. */
static const char *
translate_pattern (const char *at, gboolean whole, GString *translated, gboolean *has_choice)
{
  gboolean in_brackets = FALSE;

  for (const char *start = at; *at != '\0';) {
    const char *fault =
        in_brackets || (at == start && *at == '}') ? NULL : find_perl_syntax (at, whole);

    if (fault != NULL)
      return fault;
    *has_choice |= !in_brackets && *at == '|';

    const char *after_class = translate_class (at, in_brackets, translated);

    if (after_class != NULL) {
      at = after_class;
    } else if (!in_brackets && at[0] == '\\' && (at[1] == 'b' || at[1] == 'B')) {
      g_string_append (translated, at[1] == 'b' ? "(?:" : "(?!");
      g_string_append (translated, "(?<=[" WORD "])(?![" WORD "])|(?<![" WORD "])(?=[" WORD "]))");
      at += 2;
    } else {
      gsize size = measure_token (at, in_brackets);

      in_brackets = in_brackets ? *at != ']' : *at == '[';
      g_string_append_len (translated, at, (gssize) size);
      at += size;
    }
  }
  return NULL;
}

/* The pattern that a call used last. */
typedef struct {
  GString *source;
  GRegexCompileFlags flags;
  gboolean is_whole;
  GRegex *regex;
  GRegex *unoptimized[2]; /* for short and long searches; made when first needed */
  GRegex *to_end; /* for a search with alternatives: matches all that is left of the subject */
} Pattern;

static void
forget_regex (gpointer pattern)
{
  g_clear_pointer (&((Pattern *) pattern)->regex, g_regex_unref);
  g_clear_pointer (&((Pattern *) pattern)->unoptimized[FALSE], g_regex_unref);
  g_clear_pointer (&((Pattern *) pattern)->unoptimized[TRUE], g_regex_unref);
  g_clear_pointer (&((Pattern *) pattern)->to_end, g_regex_unref);
}

/* Returns what is wrong with @text, or NULL. */
static const char *
compile_text (Pattern *pattern, const char *text, gboolean whole)
{
  g_autoptr (GString) translated = g_string_new (NULL);
  gboolean has_choice = FALSE;
  const char *fault = translate_pattern (text, whole, translated, &has_choice);

  if (fault != NULL)
    return fault;
  pattern->is_whole = whole;

  /* It has to be valid alone, or the brackets that are added could pair with its own. */
  pattern->regex = g_regex_new (translated->str, pattern->flags, 0, NULL);
  g_string_append (g_string_prepend (translated, whole ? "\\A(?:" : "\\G(?:"), ")\\z");
  if (pattern->regex != NULL && whole) {
    g_regex_unref (pattern->regex);
    pattern->regex = g_regex_new (translated->str, pattern->flags, 0, NULL);
  } else if (pattern->regex != NULL && has_choice) {
    pattern->to_end = g_regex_new (translated->str, pattern->flags & ~G_REGEX_OPTIMIZE, 0, NULL);
  }
  return pattern->regex == NULL ? _ ("Check its brackets and backslashes.") : NULL;
}

static Pattern *
compile (MrCall *call, const MrValue *source, GRegexCompileFlags flags, GError **error)
{
  Pattern *pattern = call->data;

  if (pattern == NULL) {
    pattern = mr_arena_adopt (call->arena, mr_arena_new0 (call->arena, Pattern, 1), forget_regex);
    pattern->source = mr_arena_new_string (call->arena);
    call->data = pattern;
  }
  if (pattern->regex != NULL && pattern->flags == flags &&
      mr_bytes_compare (pattern->source->str, pattern->source->len, source->bytes.data,
                        source->bytes.size) == 0)
    return pattern;

  forget_regex (pattern);
  pattern->flags = flags;
  mr_text_append (g_string_truncate (pattern->source, 0), source);

  g_autoptr (GString) text = g_string_new (NULL);
  for (gsize i = 0; i < source->bytes.size; i++) {
    if (source->bytes.data[i] == '\0')
      g_string_append (text, "\\x00");
    else
      g_string_append_c (text, source->bytes.data[i]);
  }
  const char *fault = compile_text (pattern, text->str, call->result.kind == MR_TYPE_BOOLEAN);
  if (fault != NULL) {
    g_autofree char *shown = mr_value_excerpt (source, NULL);
    mr_error_set (error, MR_ERROR_INVALID_ARGUMENT, MR_NO_SPAN,
                  _ ("Invalid regular expression: '%s'. %s"), shown, fault);
    return NULL;
  }
  return pattern;
}

/* Goes through the matches in a subject. */
typedef struct {
  Pattern *pattern;
  MrValue subject; /* from the position that was asked for */
  gsize skipped;   /* bytes before that */
  gsize next;      /* where to look; past the end when there is no more */
  int group;       /* the one that is wanted */
  const MrEnv *env;
  GMatchInfo *match;
  GError *failure;
} Search;

static void
search_clear (Search *search)
{
  g_clear_pointer (&search->match, g_match_info_unref);
  g_clear_error (&search->failure);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Search, search_clear)

static gboolean
read_parameters (const MrCall *call, const MrValue *letters, GRegexCompileFlags *flags,
                 gboolean *extracts, GError **error)
{
  for (gsize i = 0; i < letters->bytes.size; i++) {
    char letter = letters->bytes.data[i];

    if (letter == 'c')
      *flags &= ~G_REGEX_CASELESS;
    else if (letter == 'i')
      *flags |= G_REGEX_CASELESS;
    else if (letter == 'm')
      *flags |= G_REGEX_MULTILINE;
    else if (letter == 's')
      *flags |= G_REGEX_DOTALL;
    else if (letter == 'e')
      *extracts = TRUE;
    else
      return mr_call_fail_value (call, letters, _ ("The parameters are c, i, m, e and s."), error);
  }
  return TRUE;
}

static gboolean
read_bounded (const MrCall *call, const MrValue *arguments, guint index, gint64 lowest,
              gint64 *number, GError **error)
{
  *number = mr_call_get_integer (call, arguments, index, lowest);
  return *number >= lowest ||
         mr_call_fail_value (call, &arguments[index],
                             lowest > 0 ? _ ("It must be positive.") : _ ("It cannot be negative."),
                             error);
}

/* The variant is the place of the parameters. The position is the first integer in the shape, and
 * a group's number follows the parameters. */
static gboolean
search_start (Search *search, MrCall *call, const MrValue *arguments, GError **error)
{
  guint parameters = (guint) call->function->variant;
  guint position_place = (guint) strspn (call->function->shape, "s");
  GRegexCompileFlags flags = USUAL_FLAGS;
  gboolean extracts = FALSE;
  gint64 position, group;

  if ((parameters < call->n_arguments &&
       !read_parameters (call, &arguments[parameters], &flags, &extracts, error)) ||
      !read_bounded (call, arguments, position_place, 1, &position, error) ||
      !read_bounded (call, arguments, parameters + 1, 0, &group, error))
    return FALSE;

  search->pattern = compile (call, &arguments[1], flags, error);
  if (search->pattern == NULL)
    return FALSE;

  int n_groups = g_regex_get_capture_count (search->pattern->regex);
  if (group > n_groups)
    return mr_call_fail_value (call, &arguments[parameters + 1],
                               _ ("The pattern has no such group."), error);
  search->group = parameters + 1 < call->n_arguments ? (int) group : extracts && n_groups > 0;
  search->skipped = mr_text_advance (&arguments[0], 0, (guint64) position - 1);
  search->subject = mr_text_slice (&arguments[0], search->skipped, arguments[0].bytes.size);

  /* An empty pattern matches nothing, unless it is to match the whole subject. */
  if (arguments[1].bytes.size == 0 && call->result.kind != MR_TYPE_BOOLEAN)
    search->next = G_MAXSIZE;
  return TRUE;
}

/* FALSE for a group that took no part in the match. */
static gboolean
search_locate (const Search *search, int group, gsize *start, gsize *end)
{
  int from = -1, to = -1;

  g_match_info_fetch_pos (search->match, group, &from, &to);
  *start = (gsize) MAX (from, 0);
  *end = (gsize) MAX (to, MAX (from, 0));
  return from >= 0;
}

static MrValue
search_fetch (const Search *search, int group)
{
  gsize start, end;

  return search_locate (search, group, &start, &end) ? mr_text_slice (&search->subject, start, end)
                                                     : MR_VALUE_NULL;
}

static gboolean
search_with (Search *search, const GRegex *regex)
{
  search_clear (search);
  return g_regex_match_full (regex, search->subject.bytes.data, (gssize) search->subject.bytes.size,
                             (int) search->next, 0, &search->match, &search->failure);
}

/* An optimized pattern has a small stack, which (a|b)* outgrows in a few thousand characters. */
static gboolean
search_once (Search *search)
{
  Pattern *pattern = search->pattern;
  gboolean found = search_with (search, pattern->regex);
  gsize size = search->subject.bytes.size - search->next;

  if (search->failure == NULL || size > LONGEST_DEEP_SUBJECT)
    return found;

  gboolean is_long = !pattern->is_whole && size > LONGEST_RESTARTING_SEARCH;
  GRegex **regex = &pattern->unoptimized[is_long];
  if (*regex == NULL) {
    g_autofree char *text = g_strconcat (
        is_long ? "\\G(?s:.*?)\\K(?:" : "(?:", g_regex_get_pattern (pattern->regex), ")", NULL);

    *regex = g_regex_new (text, pattern->flags & ~G_REGEX_OPTIMIZE, 0, NULL);
  }
  return *regex != NULL && search_with (search, *regex);
}

/* Where the longest match from @start ends. GRegex checks the UTF-8 of all that it is given, so it
 * gets a window, which grows while a match runs into its end. */
static gsize
search_measure_longest (const Search *search, gsize start)
{
  const MrValue *subject = &search->subject;

  for (guint64 length = FIRST_WINDOW; length <= LAST_WINDOW; length *= 4) {
    g_autoptr (GMatchInfo) all = NULL;
    gsize size = mr_text_advance (subject, start, length);
    GRegexMatchFlags flags =
        G_REGEX_MATCH_ANCHORED | (size < subject->bytes.size ? G_REGEX_MATCH_PARTIAL_HARD : 0);
    int end = 0;

    if (g_regex_match_all_full (search->pattern->regex, subject->bytes.data, (gssize) size,
                                (int) start, flags, &all, NULL))
      g_match_info_fetch_pos (all, 0, NULL, &end);
    if (all == NULL || !g_match_info_is_partial_match (all))
      return (gsize) end;
  }

  /* Another alternative is still going. It is the answer if it takes all that is left. */
  return subject->bytes.size;
}

/* GRegex takes the first alternative that fits, and POSIX the one that makes the match longest. */
static void
search_lengthen (Search *search)
{
  const MrValue *subject = &search->subject;
  g_autoptr (GMatchInfo) longer = NULL;
  gsize start, end;

  search_locate (search, 0, &start, &end);

  gsize longest = end < subject->bytes.size && end - start < LAST_WINDOW
                      ? search_measure_longest (search, start)
                      : end;
  if (longest > end &&
      g_regex_match_full (search->pattern->to_end, subject->bytes.data, (gssize) longest,
                          (int) start, longest < subject->bytes.size ? G_REGEX_MATCH_NOTEOL : 0,
                          &longer, &search->failure)) {
    g_match_info_unref (search->match);
    search->match = g_steal_pointer (&longer);
  }
}

/* Moves on by @count matches. */
static gboolean
search_advance (Search *search, gint64 count)
{
  const MrValue *subject = &search->subject;
  gsize start, end;

  for (; count > 0; count--) {
    if (search->next > subject->bytes.size || !mr_env_check_cancelled (search->env, NULL) ||
        !search_once (search))
      return FALSE;
    if (search->pattern->to_end != NULL)
      search_lengthen (search);
    if (search->failure != NULL)
      return FALSE;

    search_locate (search, 0, &start, &end);
    search->next = end > start ? end : MAX (mr_text_advance (subject, end, 1), end + 1);
  }
  return TRUE;
}

/* A search that was cancelled, or that GRegex gave up on, must not pass for one that found nothing.
 */
static gboolean
search_check (const Search *search, GError **error)
{
  if (!mr_env_check_cancelled (search->env, error))
    return FALSE;
  return search->failure == NULL ||
         mr_fail (error, MR_ERROR_LIMIT,
                  _ ("The regular expression needs too many steps for this text. Avoid repeating "
                     "what is itself repeated, as in (a+)+."));
}

MR_SCALAR (matches_whole)
{
  g_auto (Search) search = { .env = env };

  return search_start (&search, call, arguments, error) &&
         mr_give (result, mr_value_boolean (search_advance (&search, 1))) &&
         search_check (&search, error);
}

MR_SCALAR (count_matches)
{
  g_auto (Search) search = { .env = env };
  gint64 count = 0;

  if (!search_start (&search, call, arguments, error))
    return FALSE;
  while (search_advance (&search, 1))
    count++;
  return search_check (&search, error) && mr_give (result, mr_value_integer (count));
}

MR_SCALAR (extract)
{
  g_auto (Search) search = { .env = env };
  gint64 occurrence;

  if (!search_start (&search, call, arguments, error) ||
      !read_bounded (call, arguments, 3, 1, &occurrence, error))
    return FALSE;
  *result =
      search_advance (&search, occurrence) ? search_fetch (&search, search.group) : MR_VALUE_NULL;
  return search_check (&search, error);
}

MR_SCALAR (extract_all)
{
  g_auto (Search) search = { .env = env };
  MR_VARIANT_BUILDER (builder);
  MrVariantMark mark = mr_variant_builder_begin (&builder);
  gint64 step;

  if (!search_start (&search, call, arguments, error) ||
      !read_bounded (call, arguments, 3, 1, &step, error))
    return FALSE;
  for (; search_advance (&search, step); step = 1) {
    MrValue found = search_fetch (&search, search.group);
    mr_variant_builder_add (&builder, &found);
  }
  return search_check (&search, error) &&
         mr_give_array (&builder, mark, env->scratch, result, error);
}

MR_SCALAR (locate)
{
  g_auto (Search) search = { .env = env };
  gint64 occurrence, wants_end;
  gsize start, end;

  if (!search_start (&search, call, arguments, error) ||
      !read_bounded (call, arguments, 3, 1, &occurrence, error) ||
      !read_bounded (call, arguments, 4, 0, &wants_end, error))
    return FALSE;
  if (!search_advance (&search, occurrence) || !search_locate (&search, search.group, &start, &end))
    return search_check (&search, error) && mr_give (result, mr_value_integer (0));

  MrValue before = mr_text_slice (&arguments[0], 0, search.skipped + (wants_end ? end : start));
  return mr_give (result, mr_value_integer (mr_text_length (&before) + 1));
}

/* \0 to \9 stand for groups, and \\ for a backslash. */
static void
append_replacement (const Search *search, const MrValue *replacement, GString *text)
{
  const char *at = replacement->bytes.data;
  const char *end = at + replacement->bytes.size;

  for (; at < end && text->len <= MR_MAX_VALUE_SIZE; at++) {
    if (*at == '\\' && at + 1 < end && mr_is_digit (at[1])) {
      MrValue group = search_fetch (search, *++at - '0');

      if (!mr_value_is_null (&group))
        mr_text_append (text, &group);
    } else {
      g_string_append_c (text, *at);
      at += *at == '\\' && at + 1 < end && at[1] == '\\';
    }
  }
}

MR_SCALAR (replace)
{
  g_auto (Search) search = { .env = env };
  g_autoptr (GString) text = g_string_new (NULL);
  const char *subject = arguments[0].bytes.data;
  gsize copied = 0, start, end;
  gint64 occurrence;

  if (!search_start (&search, call, arguments, error) ||
      !read_bounded (call, arguments, 4, 0, &occurrence, error))
    return FALSE;

  while (search_advance (&search, MAX (occurrence, 1))) {
    search_locate (&search, 0, &start, &end);
    g_string_append_len (text, subject + copied, (gssize) (search.skipped + start - copied));
    copied = search.skipped + end;
    if (call->n_arguments > 2)
      append_replacement (&search, &arguments[2], text);
    if (occurrence > 0)
      break;
  }
  g_string_append_len (text, subject + copied, (gssize) (arguments[0].bytes.size - copied));
  return search_check (&search, error) &&
         mr_call_give_text (call, text, env->scratch, result, error);
}

static const MrFunction functions[] = {
  { "RLIKE", "REGEXP_LIKE", "RLIKE(text, pattern [, parameters])",
    N_ ("Whether the whole text matches; also written text [NOT] RLIKE pattern, or with REGEXP."),
    2, 3, MR_FUNCTION_MATCHES_EXACTLY, .variant = 2, MR_SHAPED ("sss:b", matches_whole) },
  { "REGEXP_COUNT", NULL, "REGEXP_COUNT(text, pattern [, position [, parameters]])",
    N_ ("The number of matches."), 2, 4, MR_FUNCTION_MATCHES_EXACTLY, .variant = 3,
    MR_SHAPED ("ssis:i", count_matches) },
  { "REGEXP_SUBSTR", NULL,
    "REGEXP_SUBSTR(text, pattern [, position [, occurrence [, parameters [, group]]]])",
    N_ ("A match or one of its groups; NULL if there is none."), 2, 6, MR_FUNCTION_MATCHES_EXACTLY,
    .variant = 4, MR_SHAPED ("ssiisi:s", extract) },
  { "REGEXP_SUBSTR_ALL", "REGEXP_EXTRACT_ALL",
    "REGEXP_SUBSTR_ALL(text, pattern [, position [, occurrence [, parameters [, group]]]])",
    N_ ("The matches as an ARRAY."), 2, 6, MR_FUNCTION_MATCHES_EXACTLY, .variant = 4,
    MR_SHAPED ("ssiisi:a", extract_all) },
  { "REGEXP_INSTR", NULL,
    "REGEXP_INSTR(text, pattern [, position [, occurrence [, end [, parameters [, group]]]]])",
    N_ ("Where a match starts, or if end is 1, what follows it; 0 if there is none."), 2, 7,
    MR_FUNCTION_MATCHES_EXACTLY, .variant = 5, MR_SHAPED ("ssiiisi:i", locate) },
  { "REGEXP_REPLACE", NULL,
    "REGEXP_REPLACE(text, pattern [, replacement [, position [, occurrence [, parameters]]]])",
    N_ ("Replaces or removes every match, or one occurrence."), 2, 6, MR_FUNCTION_MATCHES_EXACTLY,
    .variant = 5, MR_SHAPED ("sssiis:s", replace) },
};

MR_DEFINE_FAMILY (regexp, N_ ("Regular expressions"), functions);
