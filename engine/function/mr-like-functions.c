/* LIKE and its relatives. */

#include "function/mr-function-private.h"

#define NO_ESCAPE G_MAXUINT32

enum {
  IGNORES_CASE = 1 << 0,
  NEEDS_ALL = 1 << 1,
};

typedef struct {
  gunichar escape;
  gboolean ignores_case;
} Rules;

static gboolean
read_rules (const MrCall *call, const MrValue *escape, Rules *rules, GError **error)
{
  *rules = (Rules){ NO_ESCAPE, call->function->variant & IGNORES_CASE };
  if (mr_value_is_null (escape) || escape->bytes.size == 0)
    return TRUE;
  if (mr_text_length (escape) > 1)
    return mr_call_fail_value (call, escape, _ ("The escape is a single character."), error);

  const char *at = escape->bytes.data;
  rules->escape = mr_text_next_character (&at);
  return TRUE;
}

static inline gboolean
same_character (gunichar a, gunichar b, const Rules *rules)
{
  return a == b || (rules->ignores_case && g_unichar_tolower (a) == g_unichar_tolower (b));
}

/* The first place from @text where a pattern that goes on with the byte @next could match. */
static const char *
skip_to_candidate (const char *text, const char *end, char next, const Rules *rules)
{
  if (next == '_' || rules->ignores_case || rules->escape != NO_ESCAPE)
    return text;

  const char *found = memchr (text, next, (gsize) (end - text));
  return found != NULL ? found : end;
}

/* After a mismatch, only the latest % needs to take one more character: never exponential. */
static gboolean
matches (const MrValue *subject, const MrValue *pattern, const Rules *rules)
{
  const char *text = subject->bytes.data, *text_end = text + subject->bytes.size;
  const char *at = pattern->bytes.data, *end = at + pattern->bytes.size;
  const char *retry_text = NULL, *retry_at = NULL;

  while (at < end || text < text_end) {
    if (at < end) {
      gunichar wanted = mr_text_next_character (&at);
      gboolean is_escaped = wanted == rules->escape && at < end;

      if (is_escaped) {
        wanted = mr_text_next_character (&at);
      } else if (wanted == '%') {
        if (at == end)
          return TRUE;
        retry_text = text;
        retry_at = at;
        continue;
      }
      if (text == text_end)
        return FALSE;
      if (same_character (mr_text_next_character (&text), wanted, rules) ||
          (wanted == '_' && !is_escaped))
        continue;
    }
    if (retry_text == NULL)
      return FALSE;
    mr_text_next_character (&retry_text);
    retry_text = skip_to_candidate (retry_text, text_end, *retry_at, rules);
    text = retry_text;
    at = retry_at;
  }
  return TRUE;
}

/* A constant escape is checked here, and others are refused, so that matching cannot fail. */
static gboolean
resolve_with_escape (MrCall *call, guint index, GError **error)
{
  const MrValue *escape = &MR_VALUE_NULL;
  Rules *rules = mr_arena_new0 (call->arena, Rules, 1);

  if (index < call->n_arguments && call->types[index].kind != MR_TYPE_NULL)
    escape = mr_call_get_constant_text (call, index, error);
  call->data = rules;
  return escape != NULL && read_rules (call, escape, rules, error) &&
         mr_resolve_shape (call, error);
}

static gboolean
resolve_like (MrCall *call, GError **error)
{
  return resolve_with_escape (call, 2, error);
}

static gboolean
resolve_like_list (MrCall *call, GError **error)
{
  return resolve_with_escape (call, 1, error);
}

MR_SCALAR (like)
{
  if (mr_value_is_null (&arguments[0]) || mr_value_is_null (&arguments[1]))
    return mr_give (result, MR_VALUE_NULL);
  return mr_give (result, mr_value_boolean (matches (&arguments[0], &arguments[1], call->data)));
}

MR_SCALAR (like_list)
{
  gboolean decisive = (call->function->variant & NEEDS_ALL) == 0;
  gboolean has_null = mr_value_is_null (&arguments[0]);

  for (guint i = 2; i < call->n_arguments && !mr_value_is_null (&arguments[0]); i++) {
    if (mr_value_is_null (&arguments[i]))
      has_null = TRUE;
    else if (matches (&arguments[0], &arguments[i], call->data) == decisive)
      return mr_give (result, mr_value_boolean (decisive));
  }
  return mr_give (result, has_null ? MR_VALUE_NULL : mr_value_boolean (!decisive));
}

#define FLAGS (MR_FUNCTION_TAKES_NULL | MR_FUNCTION_NEVER_FAILS | MR_FUNCTION_FINDS_TEXT)
#define ONE_PATTERN(rules)                                                                         \
  2, 3, FLAGS, .variant = (rules), .resolve = resolve_like, .scalar = like, .shape = "s:b"
#define PATTERNS(rules)                                                                            \
  3, MR_ANY_COUNT, FLAGS | MR_FUNCTION_OPERATOR, .variant = (rules), .resolve = resolve_like_list, \
                                                 .scalar = like_list, .shape = "s:b"

static const MrFunction functions[] = {
  { "LIKE", NULL, "text [NOT] LIKE pattern [ESCAPE character]",
    /* xgettext:no-c-format */
    N_ ("Matches the whole text: % is any characters, and _ is one."), ONE_PATTERN (0) },
  { "ILIKE", NULL, "text [NOT] ILIKE pattern [ESCAPE character]", N_ ("LIKE in any letter case."),
    ONE_PATTERN (IGNORES_CASE) },
  { "LIKE ANY", NULL, "text LIKE ANY (pattern, …) [ESCAPE character]",
    N_ ("Matches one of the patterns."), PATTERNS (0) },
  { "ILIKE ANY", NULL, "text ILIKE ANY (pattern, …) [ESCAPE character]",
    N_ ("LIKE ANY in any letter case."), PATTERNS (IGNORES_CASE) },
  { "LIKE ALL", NULL, "text LIKE ALL (pattern, …) [ESCAPE character]",
    N_ ("Matches every pattern."), PATTERNS (NEEDS_ALL) },
};

MR_DEFINE_FAMILY (like, N_ ("Patterns"), functions);
