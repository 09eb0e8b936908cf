/* The functions that take a regular expression. */

#include "function/mr-function-private.h"
#include "function/mr-regex.h"

static void
forget_regex (gpointer place)
{
  g_clear_pointer ((MrRegex **) place, mr_regex_free);
}

/* A call keeps the pattern that it used last. */
static MrRegex *
compile (MrCall *call, const MrValue *pattern, MrRegexFlags flags, GError **error)
{
  if (call->data == NULL)
    call->data =
        mr_arena_adopt (call->arena, mr_arena_new0 (call->arena, MrRegex *, 1), forget_regex);

  MrRegex **last = call->data;
  if (*last == NULL || !mr_regex_is (*last, pattern, flags)) {
    forget_regex (last);
    *last = mr_regex_new (pattern, flags, error);
  }
  return *last;
}

/* Goes through the matches in a subject. */
typedef struct {
  MrRegex *regex;
  MrValue subject; /* from the position that was asked for */
  gsize skipped;   /* bytes before that */
  gsize next;      /* where to look; past the end when there is no more */
  guint group;     /* the one that is wanted */
  const MrEnv *env;
  GError *failure;
} Search;

static void
search_clear (Search *search)
{
  g_clear_error (&search->failure);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Search, search_clear)

static gboolean
read_parameters (const MrCall *call, const MrValue *letters, MrRegexFlags *flags,
                 gboolean *extracts, GError **error)
{
  for (gsize i = 0; i < letters->bytes.size; i++) {
    char letter = letters->bytes.data[i];

    if (letter == 'c')
      *flags &= ~MR_REGEX_IGNORES_CASE;
    else if (letter == 'i')
      *flags |= MR_REGEX_IGNORES_CASE;
    else if (letter == 'm')
      *flags |= MR_REGEX_MULTILINE;
    else if (letter == 's')
      *flags |= MR_REGEX_DOT_IS_ANY;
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
  MrRegexFlags flags = call->result.kind == MR_TYPE_BOOLEAN ? MR_REGEX_WHOLE : 0;
  gboolean extracts = FALSE;
  gint64 position, group;

  if ((parameters < call->n_arguments &&
       !read_parameters (call, &arguments[parameters], &flags, &extracts, error)) ||
      !read_bounded (call, arguments, position_place, 1, &position, error) ||
      !read_bounded (call, arguments, parameters + 1, 0, &group, error))
    return FALSE;

  search->regex = compile (call, &arguments[1], flags, error);
  if (search->regex == NULL)
    return FALSE;

  guint n_groups = mr_regex_get_n_groups (search->regex);
  if (group > n_groups)
    return mr_call_fail_value (call, &arguments[parameters + 1],
                               _ ("The pattern has no such group."), error);
  search->group = parameters + 1 < call->n_arguments ? (guint) group : extracts && n_groups > 0;
  search->skipped = mr_text_advance (&arguments[0], 0, (guint64) position - 1);
  search->subject = mr_text_slice (&arguments[0], search->skipped, arguments[0].bytes.size);

  /* An empty pattern matches nothing, unless it is to match the whole subject. */
  if (arguments[1].bytes.size == 0 && !(flags & MR_REGEX_WHOLE))
    search->next = G_MAXSIZE;
  return TRUE;
}

static MrValue
search_fetch (const Search *search, guint group)
{
  gsize start, end;

  return mr_regex_locate (search->regex, group, &start, &end)
             ? mr_text_slice (&search->subject, start, end)
             : MR_VALUE_NULL;
}

/* Moves on by @count matches. */
static gboolean
search_advance (Search *search, gint64 count)
{
  const MrValue *subject = &search->subject;
  gsize start, end;

  for (; count > 0; count--) {
    if (search->next > subject->bytes.size ||
        !mr_env_check_cancelled (search->env, &search->failure) ||
        !mr_regex_search (search->regex, subject, search->next, search->env->cancellable,
                          &search->failure))
      return FALSE;

    mr_regex_locate (search->regex, 0, &start, &end);
    search->next = end > start ? end : MAX (mr_text_advance (subject, end, 1), end + 1);
  }
  return TRUE;
}

/* A search that failed must not pass for one that found nothing. */
static gboolean
search_check (Search *search, GError **error)
{
  if (search->failure == NULL)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&search->failure));
  return FALSE;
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
  if (!search_advance (&search, occurrence) ||
      !mr_regex_locate (search.regex, search.group, &start, &end))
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
      MrValue group = search_fetch (search, (guint) (*++at - '0'));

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
    mr_regex_locate (search.regex, 0, &start, &end);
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
