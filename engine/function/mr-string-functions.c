/* Joining, measuring, cutting and recasing strings. Positions count characters, from 1. */

#include "function/mr-alphabet.h"
#include "function/mr-function-private.h"

static gboolean
join (const MrCall *call, const MrValue *pieces, guint n_pieces, const MrValue *separator,
      MrEnv *env, MrValue *result, GError **error)
{
  gsize size = separator->bytes.size * (n_pieces - 1);

  for (guint i = 0; i < n_pieces; i++)
    size += pieces[i].bytes.size;
  if (!mr_value_check_size (size, error))
    return FALSE;

  char *at = mr_arena_alloc (env->scratch, size);
  MrValue joined = mr_value_bytes (call->result.kind, at, size);
  for (guint i = 0; i < n_pieces; i++) {
    if (i > 0 && separator->bytes.size > 0)
      at = mempcpy (at, separator->bytes.data, separator->bytes.size);
    at = mempcpy (at, pieces[i].bytes.data, pieces[i].bytes.size);
  }
  return mr_give (result, joined);
}

MR_SCALAR (concatenate)
{
  MrValue nothing = mr_value_text ("");

  return join (call, arguments, call->n_arguments, &nothing, env, result, error);
}

MR_SCALAR (concatenate_with)
{
  return join (call, arguments + 1, call->n_arguments - 1, &arguments[0], env, result, error);
}

/* The variant is 0 to count characters, or what one byte counts for. */
MR_SCALAR (measure)
{
  gsize per_byte = (gsize) call->function->variant;

  return mr_give (result, mr_value_integer (per_byte > 0 ? arguments[0].bytes.size * per_byte
                                                         : mr_text_length (&arguments[0])));
}

static MrValue
cut (const MrValue *text, gint64 skipped, gint64 length)
{
  gsize start = mr_text_advance (text, 0, (guint64) MAX (skipped, 0));

  return mr_text_slice (text, start, mr_text_advance (text, start, (guint64) MAX (length, 0)));
}

MR_SCALAR (substring)
{
  gint64 start = mr_value_get_integer (&arguments[1]);
  gint64 length = mr_call_get_integer (call, arguments, 2, G_MAXINT64);
  gint64 skipped = start < 0 ? (gint64) mr_text_length (&arguments[0]) + start : MAX (start - 1, 0);

  return mr_give (result, cut (&arguments[0], skipped, skipped < 0 ? 0 : length));
}

/* Snowflake defines it by SUBSTR. */
MR_SCALAR (insert)
{
  gint64 start = mr_value_get_integer (&arguments[1]);
  gint64 resumed = start + mr_value_get_integer (&arguments[2]);
  gint64 skipped =
      resumed < 0 ? (gint64) mr_text_length (&arguments[0]) + resumed : MAX (resumed - 1, 0);
  MrValue nothing = mr_value_text ("");
  MrValue pieces[] = { cut (&arguments[0], 0, start - 1), arguments[3],
                       cut (&arguments[0], skipped, skipped < 0 ? 0 : G_MAXINT64) };

  return join (call, pieces, G_N_ELEMENTS (pieces), &nothing, env, result, error);
}

MR_SCALAR (measure_trimmed)
{
  MrValue text = arguments[0];

  while (text.bytes.size > 0 && text.bytes.data[text.bytes.size - 1] == ' ')
    text.bytes.size--;
  return mr_give (result, mr_value_integer (mr_text_length (&text)));
}

enum {
  LEFT = 1 << 0,
  RIGHT = 1 << 1,
};

MR_SCALAR (take_end)
{
  gint64 length = mr_value_get_integer (&arguments[1]);
  gint64 skipped =
      call->function->variant == LEFT ? 0 : (gint64) mr_text_length (&arguments[0]) - length;

  return mr_give (result, cut (&arguments[0], skipped, length));
}

MR_SCALAR (trim)
{
  MrAlphabet set = { call->n_arguments > 1 ? arguments[1] : mr_value_text (" "), env->scratch };
  const char *start = arguments[0].bytes.data;
  const char *end = start + arguments[0].bytes.size;
  int sides = call->function->variant;

  while (sides & LEFT && start < end && mr_alphabet_has (&set, start))
    start = g_utf8_next_char (start);
  while (sides & RIGHT && start < end && mr_alphabet_has (&set, g_utf8_prev_char (end)))
    end = g_utf8_prev_char (end);
  return mr_give (result, mr_value_bytes (MR_TYPE_VARCHAR, start, (gsize) (end - start)));
}

/* @unit over and over, to @length characters. */
static gboolean
fill (const MrValue *unit, gint64 length, MrArena *arena, MrValue *result, GError **error)
{
  gint64 unit_length = (gint64) mr_text_length (unit);

  if (unit_length == 0 || length <= 0)
    return mr_give (result, mr_text_slice (unit, 0, 0));

  gsize rest = mr_text_advance (unit, 0, (guint64) (length % unit_length));
  MrUint128 wanted = (MrUint128) (length / unit_length) * unit->bytes.size + rest;
  if (!mr_value_check_size (wanted, error))
    return FALSE;

  gsize size = (gsize) wanted;
  char *text = mr_arena_alloc (arena, size);
  for (gsize at = 0; at < size; at += unit->bytes.size)
    memcpy (text + at, unit->bytes.data, MIN (unit->bytes.size, size - at));
  return mr_give (result, mr_value_bytes (unit->kind, text, size));
}

MR_SCALAR (pad)
{
  MrValue unit = call->n_arguments > 2 ? arguments[2] : mr_value_bytes (call->result.kind, " ", 1);
  gint64 length = mr_value_get_integer (&arguments[1]);
  guint text_place = call->function->variant == LEFT;
  MrValue nothing = mr_value_text ("");
  MrValue pieces[2];

  pieces[text_place] = cut (&arguments[0], 0, length);
  return fill (&unit, length - (gint64) mr_text_length (&arguments[0]), env->scratch,
               &pieces[1 - text_place], error) &&
         join (call, pieces, 2, &nothing, env, result, error);
}

MR_SCALAR (repeat)
{
  MrValue unit = call->n_arguments > 1 ? arguments[0] : mr_value_text (" ");
  gint64 count = mr_value_get_integer (&arguments[call->n_arguments - 1]);

  return fill (&unit, CLAMP (count, 0, G_MAXINT32) * (gint64) mr_text_length (&unit), env->scratch,
               result, error);
}

MR_SCALAR (reverse)
{
  const MrValue *text = &arguments[0];
  gsize size = text->bytes.size;
  char *reversed = mr_arena_alloc (env->scratch, size);

  for (gsize start = 0, end; start < size; start = end) {
    end = mr_text_advance (text, start, 1);
    memcpy (reversed + size - end, text->bytes.data + start, end - start);
  }
  return mr_give (result, mr_value_bytes (text->kind, reversed, size));
}

static char
change_ascii_case (char c, gboolean upper)
{
  char first = upper ? 'a' : 'A';

  return (char) (c >= first && c <= first + ('z' - 'a') ? c ^ ('a' - 'A') : c);
}

/* ASCII never goes to GLib, which would give i a dot in a Turkish locale and stop at a NUL. */
static void
append_in_case (GString *changed, const char *at, const char *end, gboolean upper)
{
  while (at < end) {
    const char *start = at;

    while (at < end && (guchar) *at >= 0x80)
      at++;
    if (at > start) {
      g_autofree char *run = (upper ? g_utf8_strup : g_utf8_strdown) (start, at - start);
      g_string_append (changed, run);
    } else {
      g_string_append_c (changed, change_ascii_case (*at++, upper));
    }
  }
}

/* The variant is TRUE for upper case. */
MR_SCALAR (change_case)
{
  const char *text = arguments[0].bytes.data;
  gsize size = arguments[0].bytes.size;
  gboolean upper = call->function->variant;

  if (mr_text_is_ascii (text, size)) {
    char *ascii = mr_arena_alloc (env->scratch, size);

    for (gsize i = 0; i < size; i++)
      ascii[i] = change_ascii_case (text[i], upper);
    return mr_give (result, mr_value_bytes (MR_TYPE_VARCHAR, ascii, size));
  }

  g_autoptr (GString) changed = g_string_sized_new (size);
  append_in_case (changed, text, text + size, upper);
  return mr_call_give_text (call, changed, env->scratch, result, error);
}

MR_SCALAR (capitalize)
{
  MrAlphabet delimiters = { call->n_arguments > 1
                                ? arguments[1]
                                : mr_value_text (" \t\n\r\f\v!?@\"^#$&~_,.:;+-*%/|\\[](){}<>"),
                            env->scratch };
  const char *at = arguments[0].bytes.data;
  const char *end = at + arguments[0].bytes.size;
  g_autoptr (GString) changed = g_string_sized_new (arguments[0].bytes.size);

  for (gboolean starts_word = TRUE; at < end; at = g_utf8_next_char (at)) {
    gboolean is_delimiter = mr_alphabet_has (&delimiters, at);

    if (is_delimiter)
      g_string_append_len (changed, at, g_utf8_next_char (at) - at);
    else
      append_in_case (changed, at, g_utf8_next_char (at), starts_word);
    starts_word = is_delimiter;
  }
  return mr_call_give_text (call, changed, env->scratch, result, error);
}

/* The variant is TRUE for a code point, and FALSE for a byte. */
MR_SCALAR (first_code)
{
  const char *at = arguments[0].bytes.data;

  if (arguments[0].bytes.size == 0)
    return mr_give (result, mr_value_integer (0));
  return mr_give (result, mr_value_integer (call->function->variant ? mr_text_next_character (&at)
                                                                    : (guchar) *at));
}

MR_SCALAR (character)
{
  gint64 code = mr_value_get_integer (&arguments[0]);
  char bytes[6];

  if (code < 0 || code > G_MAXINT32 || !g_unichar_validate ((gunichar) code))
    return mr_call_fail_value (call, &arguments[0], _ ("It is not a Unicode code point."), error);
  return mr_give (result, mr_text_new (env->scratch, bytes,
                                       (gsize) g_unichar_to_utf8 ((gunichar) code, bytes)));
}

#define SAFE MR_FUNCTION_NEVER_FAILS

static const MrFunction functions[] = {
  { "||", NULL, "a || b", N_ ("Joins strings; NULL if either is."), 2, MR_ANY_COUNT,
    MR_FUNCTION_OPERATOR, MR_SHAPED ("x:x", concatenate) },
  { "CONCAT", NULL, "CONCAT(a, …)", N_ ("Joins strings; NULL if any is."), 1, MR_ANY_COUNT,
    MR_SHAPED ("x:x", concatenate) },
  { "CONCAT_WS", NULL, "CONCAT_WS(separator, a, …)",
    N_ ("Joins strings with a separator; NULL if any is."), 2, MR_ANY_COUNT,
    MR_SHAPED ("x:x", concatenate_with) },
  { "LENGTH", "LEN", "LENGTH(text)", N_ ("The number of characters, or of a BINARY's bytes."), 1, 1,
    SAFE, MR_SHAPED ("x:i", measure) },
  { "OCTET_LENGTH", NULL, "OCTET_LENGTH(text)", N_ ("The number of bytes."), 1, 1, SAFE,
    .variant = 1, MR_SHAPED ("x:i", measure) },
  { "BIT_LENGTH", NULL, "BIT_LENGTH(text)", N_ ("The number of bits."), 1, 1, SAFE, .variant = 8,
    MR_SHAPED ("x:i", measure) },
  { "SUBSTR", "SUBSTRING", "SUBSTR(text, start [, length])",
    N_ ("Part of a string; a negative start counts from the end."), 2, 3, SAFE,
    MR_SHAPED ("xi:x", substring) },
  { "RTRIMMED_LENGTH", NULL, "RTRIMMED_LENGTH(text)",
    N_ ("The number of characters before the spaces at the end."), 1, 1, SAFE,
    MR_SHAPED ("s:i", measure_trimmed) },
  { "INSERT", NULL, "INSERT(text, start, length, replacement)",
    N_ ("Replaces that many characters from the start."), 4, 4, MR_SHAPED ("xiix:x", insert) },
  { "LEFT", NULL, "LEFT(text, length)", N_ ("The first characters."), 2, 2, SAFE, .variant = LEFT,
    MR_SHAPED ("xi:x", take_end) },
  { "RIGHT", NULL, "RIGHT(text, length)", N_ ("The last characters."), 2, 2, SAFE, .variant = RIGHT,
    MR_SHAPED ("xi:x", take_end) },
  { "TRIM", NULL, "TRIM(text [, characters])",
    N_ ("Removes spaces, or the characters, from both ends."), 1, 2, SAFE, .variant = LEFT | RIGHT,
    MR_SHAPED ("s:s", trim) },
  { "LTRIM", NULL, "LTRIM(text [, characters])", N_ ("Trims the start."), 1, 2, SAFE,
    .variant = LEFT, MR_SHAPED ("s:s", trim) },
  { "RTRIM", NULL, "RTRIM(text [, characters])", N_ ("Trims the end."), 1, 2, SAFE,
    .variant = RIGHT, MR_SHAPED ("s:s", trim) },
  { "LPAD", NULL, "LPAD(text, length [, padding])",
    N_ ("Pads on the left, or cuts, to the length."), 2, 3, .variant = LEFT,
    MR_SHAPED ("xix:x", pad) },
  { "RPAD", NULL, "RPAD(text, length [, padding])",
    N_ ("Pads on the right, or cuts, to the length."), 2, 3, .variant = RIGHT,
    MR_SHAPED ("xix:x", pad) },
  { "REPEAT", NULL, "REPEAT(text, count)", N_ ("The string that many times."), 2, 2,
    MR_SHAPED ("si:s", repeat) },
  { "SPACE", NULL, "SPACE(count)", N_ ("That many spaces."), 1, 1, MR_SHAPED ("i:s", repeat) },
  { "REVERSE", NULL, "REVERSE(text)", N_ ("The characters backwards."), 1, 1, SAFE,
    MR_SHAPED ("x:x", reverse) },
  { "UPPER", NULL, "UPPER(text)", N_ ("In upper case."), 1, 1, .variant = TRUE,
    MR_SHAPED ("s:s", change_case) },
  { "LOWER", NULL, "LOWER(text)", N_ ("In lower case."), 1, 1, MR_SHAPED ("s:s", change_case) },
  { "INITCAP", NULL, "INITCAP(text [, delimiters])", N_ ("With a capital for each word."), 1, 2,
    MR_SHAPED ("s:s", capitalize) },
  { "ASCII", NULL, "ASCII(text)", N_ ("The first byte."), 1, 1, SAFE,
    MR_SHAPED ("s:i", first_code) },
  { "UNICODE", NULL, "UNICODE(text)", N_ ("The first character's code point."), 1, 1, SAFE,
    .variant = TRUE, MR_SHAPED ("s:i", first_code) },
  { "CHR", "CHAR", "CHR(code)", N_ ("The character with that code point."), 1, 1,
    MR_SHAPED ("i:s", character) },
};

MR_DEFINE_FAMILY (string, N_ ("Strings"), functions);
