/* LIKE and its relatives. */

#include "function/mr-function-private.h"

#define NO_ESCAPE G_MAXUINT32

/* What % and _ become in a compiled pattern. UTF-8 has neither byte. */
#define ANY_RUN '\xFF'
#define ANY_CHARACTER '\xFE'

/* No character grows by more than half in lower case. */
#define ROOM_FOR_LOWER_CASE(size) ((size) + (size) / 2)
#define SHORT_TEXT 256
#define EACH_BYTE(byte) (0x0101010101010101ULL * (byte))

enum {
  IGNORES_CASE = 1 << 0,
  NEEDS_ALL = 1 << 1,
};

typedef struct {
  GString *source;
  GString *compiled; /* without escapes, and for ILIKE in lower case */
} Pattern;

typedef struct {
  gunichar escape;
  gboolean ignores_case;
  Pattern *latest; /* for each argument */
} Rules;

static gboolean
read_rules (const MrCall *call, const MrValue *escape, Rules *rules, GError **error)
{
  *rules = (Rules){ NO_ESCAPE, call->function->variant & IGNORES_CASE,
                    mr_arena_new0 (call->arena, Pattern, call->n_arguments) };
  if (mr_value_is_null (escape) || escape->bytes.size == 0)
    return TRUE;
  if (mr_text_length (escape) > 1)
    return mr_call_fail_value (call, escape, _ ("The escape is a single character."), error);

  const char *at = escape->bytes.data;
  rules->escape = mr_text_next_character (&at);
  return TRUE;
}

static const GString *
compile (const MrCall *call, const MrValue *arguments, guint index)
{
  const Rules *rules = call->data;
  Pattern *pattern = &rules->latest[index];
  const char *at = arguments[index].bytes.data, *end = at + arguments[index].bytes.size;

  if (pattern->source == NULL)
    *pattern = (Pattern){ mr_arena_new_string (call->arena), mr_arena_new_string (call->arena) };
  else if (call->constants[index] != NULL)
    return pattern->compiled;
  if (mr_bytes_compare (pattern->source->str, pattern->source->len, at, (gsize) (end - at)) == 0)
    return pattern->compiled;

  mr_text_append (g_string_truncate (pattern->source, 0), &arguments[index]);
  g_string_truncate (pattern->compiled, 0);
  while (at < end) {
    gunichar character = mr_text_next_character (&at);
    gboolean is_escaped = character == rules->escape && at < end;

    if (is_escaped)
      character = mr_text_next_character (&at);
    if (!is_escaped && (character == '%' || character == '_'))
      g_string_append_c (pattern->compiled, character == '%' ? ANY_RUN : ANY_CHARACTER);
    else if (!rules->ignores_case && character < 0x80)
      g_string_append_c (pattern->compiled, (char) character);
    else
      g_string_append_unichar (pattern->compiled,
                               rules->ignores_case ? g_unichar_tolower (character) : character);
  }
  return pattern->compiled;
}

typedef struct {
  const char *at;
  const char *end;
} Stretch;

/* Of eight characters of ASCII. The two sums differ in the high bit of each byte from A to Z. */
static inline guint64
lower_word (guint64 word)
{
  return word |
         (((word + EACH_BYTE (0x80 - 'A')) ^ (word + EACH_BYTE (0x7F - 'Z'))) & EACH_BYTE (0x80)) >>
             2;
}

/* FALSE if @text is shorter than a word, or not ASCII. The last word may overlap the one before. */
static gboolean
write_lower_words (const char *text, gsize size, char *room)
{
  guint64 word, seen = 0;

  for (gsize done = 0; done < size && size >= sizeof word; done += sizeof word) {
    gsize place = MIN (done, size - sizeof word);

    memcpy (&word, text + place, sizeof word);
    seen |= word;
    word = lower_word (word);
    memcpy (room + place, &word, sizeof word);
  }
  return size >= sizeof word && (seen & EACH_BYTE (0x80)) == 0;
}

static Stretch
write_lower_case (Stretch text, char *room)
{
  char *end = room;

  if (write_lower_words (text.at, (gsize) (text.end - text.at), room))
    return (Stretch){ room, room + (text.end - text.at) };

  while (text.at < text.end) {
    gunichar character = mr_text_next_character (&text.at);

    if (character < 0x80)
      *end++ = (char) lower_word (character);
    else
      end += g_unichar_to_utf8 (g_unichar_tolower (character), end);
  }
  return (Stretch){ room, end };
}

/* The start of @pattern, up to @wildcard or its end. */
static Stretch
cut_at (Stretch pattern, char wildcard)
{
  const char *found = *pattern.at == wildcard
                          ? pattern.at
                          : memchr (pattern.at, wildcard, (gsize) (pattern.end - pattern.at));

  return (Stretch){ pattern.at, found != NULL ? found : pattern.end };
}

/* A segment is the part of a pattern between two %. These three return where its match ends in
 * @text, or NULL. */
static const char *
match_start (Stretch text, Stretch segment)
{
  for (; segment.at < segment.end; segment.at++) {
    if (text.at == text.end)
      return NULL;
    if (*segment.at == ANY_CHARACTER)
      text.at = g_utf8_next_char (text.at);
    else if (*segment.at != *text.at++)
      return NULL;
  }
  return text.at;
}

static const char *
match_end (Stretch text, Stretch segment)
{
  const char *start = text.end;

  for (const char *at = segment.at; at < segment.end; at++) {
    if (mr_is_continuation_byte (*at))
      continue;
    if (start == text.at)
      return NULL;
    start = g_utf8_prev_char (start);
  }
  return match_start ((Stretch){ start, text.end }, segment);
}

/* This is linear unless a _ follows other characters. It gives up when cancelled. */
static const char *
match_first (Stretch text, Stretch segment, GCancellable *cancellable)
{
  for (; segment.at < segment.end && *segment.at == ANY_CHARACTER; segment.at++) {
    if (text.at == text.end)
      return NULL;
    text.at = g_utf8_next_char (text.at);
  }

  /* In a short text, one byte is found sooner than memmem() has prepared for several. */
  Stretch rest = { text.end - text.at <= SHORT_TEXT ? MIN (segment.at + 1, segment.end)
                                                    : cut_at (segment, ANY_CHARACTER).end,
                   segment.end };
  gsize size = (gsize) (rest.at - segment.at);
  for (; (text.at = memmem (text.at, (gsize) (text.end - text.at), segment.at, size)) != NULL;
       text.at++) {
    const char *end = match_start ((Stretch){ text.at + size, text.end }, rest);

    if (end != NULL || g_cancellable_is_cancelled (cancellable))
      return end;
  }
  return NULL;
}

/* The first match of a segment leaves the most for the later ones, so none is tried again. */
static gboolean
matches (Stretch text, const GString *compiled, GCancellable *cancellable)
{
  const char *end = compiled->str + compiled->len;
  Stretch segment = cut_at ((Stretch){ compiled->str, end }, ANY_RUN);

  text.at = match_start (text, segment);
  while (text.at != NULL && segment.end < end) {
    if (segment.end + 1 == end)
      return TRUE;
    segment = cut_at ((Stretch){ segment.end + 1, end }, ANY_RUN);
    text.at =
        segment.end < end ? match_first (text, segment, cancellable) : match_end (text, segment);
  }
  return text.at == text.end;
}

/* Matches the first argument with those from @first up to @end. */
static gboolean
match_patterns (const MrCall *call, const MrValue *arguments, guint first, guint end,
                const MrEnv *env, MrValue *result, GError **error)
{
  if (mr_value_is_null (&arguments[0]))
    return mr_give (result, MR_VALUE_NULL);

  gboolean decisive = (call->function->variant & NEEDS_ALL) == 0;
  gboolean has_null = FALSE;
  gsize size = arguments[0].bytes.size;
  Stretch text = { arguments[0].bytes.data, arguments[0].bytes.data + size };
  char short_room[ROOM_FOR_LOWER_CASE (SHORT_TEXT)];
  g_autofree char *long_room = NULL;

  if (call->function->variant & IGNORES_CASE)
    text = write_lower_case (text, size <= SHORT_TEXT
                                       ? short_room
                                       : (long_room = g_malloc (ROOM_FOR_LOWER_CASE (size))));

  for (guint i = first; i < end; i++) {
    has_null |= mr_value_is_null (&arguments[i]);
    if (mr_value_is_null (&arguments[i]))
      continue;

    gboolean matched = matches (text, compile (call, arguments, i), env->cancellable);
    if (!mr_env_check_cancelled (env, error))
      return FALSE;
    if (matched == decisive)
      return mr_give (result, mr_value_boolean (decisive));
  }
  return mr_give (result, has_null ? MR_VALUE_NULL : mr_value_boolean (!decisive));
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
  return match_patterns (call, arguments, 1, 2, env, result, error);
}

MR_SCALAR (like_list)
{
  return match_patterns (call, arguments, 2, call->n_arguments, env, result, error);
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
