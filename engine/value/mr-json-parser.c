/* Reads Snowflake's lenient JSON straight into the binary form, in one pass. */

#include <float.h>

#include "base/mr-fail.h"
#include "value/mr-float.h"
#include "value/mr-json.h"
#include "value/mr-variant-builder.h"

#define REPLACEMENT_CHARACTER 0xFFFD

typedef struct {
  const char *start;
  const char *at;
  const char *end;
  MrJsonRules rules;
  MrVariantBuilder *builder;
  GString *unescaped; /* made for the first string that has an escape */
  GError **error;
  gsize *stop; /* nullable */
} Parser;

static gboolean parse_value (Parser *parser);

static gboolean
fail (Parser *parser, const char *cause)
{
  const char *line_start = parser->start;
  guint line = 1;

  if (parser->stop != NULL) {
    *parser->stop = (gsize) (parser->at - parser->start);
    return mr_fail (parser->error, MR_ERROR_BAD_JSON, _ ("Error parsing JSON: %s"), cause);
  }

  for (const char *at = parser->start; at < parser->at; at++) {
    if (*at == '\n') {
      line++;
      line_start = at + 1;
    }
  }

  MrValue before = mr_value_bytes (MR_TYPE_VARCHAR, line_start, (gsize) (parser->at - line_start));
  guint position = (guint) mr_text_length (&before) + (parser->at < parser->end);
  if (line > 1)
    return mr_fail (parser->error, MR_ERROR_BAD_JSON, _ ("Error parsing JSON: %s, line %u, pos %u"),
                    cause, line, position);
  return mr_fail (parser->error, MR_ERROR_BAD_JSON, _ ("Error parsing JSON: %s, pos %u"), cause,
                  position);
}

static gboolean
fail_naming (Parser *parser, const char *cause, const MrValue *text)
{
  g_autofree char *shown = mr_value_excerpt (text, NULL);
  g_autofree char *named = g_strdup_printf ("%s \"%s\"", cause, shown);

  return fail (parser, named);
}

/* The next byte that is not white space; NUL at the end. */
static inline char
peek (Parser *parser)
{
  for (; parser->at < parser->end; parser->at++)
    if ((guchar) *parser->at > ' ' || !g_ascii_isspace (*parser->at))
      return *parser->at;
  return '\0';
}

static inline gboolean
take (Parser *parser, char c)
{
  if (peek (parser) != c)
    return FALSE;
  parser->at++;
  return TRUE;
}

static gboolean
read_code_unit (const char *at, const char *end, gunichar *unit)
{
  if (end - at < 6 || at[0] != '\\' || at[1] != 'u')
    return FALSE;

  *unit = 0;
  for (int i = 2; i < 6; i++) {
    if (!g_ascii_isxdigit (at[i]))
      return FALSE;
    *unit = *unit * 16 + (gunichar) g_ascii_xdigit_value (at[i]);
  }
  return TRUE;
}

static gboolean
unescape_unicode (Parser *parser)
{
  gunichar code, low;

  if (!read_code_unit (parser->at, parser->end, &code))
    return fail (parser, _ ("hex digit is expected in \\u escape sequence"));
  parser->at += 6;

  if ((code & 0xFC00) == 0xD800 && read_code_unit (parser->at, parser->end, &low) &&
      (low & 0xFC00) == 0xDC00) {
    code = 0x10000 + ((code & 0x3FF) << 10 | (low & 0x3FF));
    parser->at += 6;
  }
  g_string_append_unichar (parser->unescaped,
                           g_unichar_validate (code) ? code : REPLACEMENT_CHARACTER);
  return TRUE;
}

static char
unescape_letter (char letter)
{
  switch (letter) {
  case 'b':
    return '\b';
  case 'f':
    return '\f';
  case 'n':
    return '\n';
  case 'r':
    return '\r';
  case 't':
    return '\t';
  default:
    return letter;
  }
}

/* Carries on from the first byte after @start that is not plain text. */
static gboolean
parse_escaped_string (Parser *parser, const char *start, char quote, MrValue *text)
{
  if (parser->unescaped == NULL)
    parser->unescaped = g_string_new (NULL);
  g_string_append_len (g_string_truncate (parser->unescaped, 0), start, parser->at - start);

  while (parser->at < parser->end && *parser->at != quote && *parser->at != '\n') {
    if (*parser->at != '\\' || parser->at + 1 == parser->end) {
      g_string_append_c (parser->unescaped, *parser->at++);
    } else if (parser->at[1] != 'u') {
      g_string_append_c (parser->unescaped, unescape_letter (parser->at[1]));
      parser->at += 2;
    } else if (!unescape_unicode (parser)) {
      return FALSE;
    }
  }
  if (parser->at == parser->end || *parser->at != quote)
    return fail (parser, _ ("unterminated string"));

  parser->at++;
  *text = mr_value_bytes (MR_TYPE_VARCHAR, parser->unescaped->str, parser->unescaped->len);
  return TRUE;
}

/* The high bit of each byte of @word that is @byte; above the lowest such, others may be set. */
static inline guint64
find_byte (guint64 word, char byte)
{
  const guint64 ones = 0x0101010101010101ULL;

  word ^= ones * (guchar) byte;
  return (word - ones) & ~word & ones << 7;
}

/* Up to a quote, an escape or the end of the line, eight bytes at a time. */
static inline const char *
skip_plain_text (const char *at, const char *end, char quote)
{
  for (guint64 word; end - at >= (gssize) sizeof word; at += sizeof word) {
    memcpy (&word, at, sizeof word);
    word = GUINT64_FROM_LE (word);

    guint64 stops = find_byte (word, quote) | find_byte (word, '\\') | find_byte (word, '\n');
    if (stops != 0)
      return at + __builtin_ctzll (stops) / 8;
  }
  while (at < end && *at != quote && *at != '\\' && *at != '\n')
    at++;
  return at;
}

/* @text lasts until the next string. */
static inline gboolean
parse_string (Parser *parser, MrValue *text)
{
  char quote = *parser->at;
  const char *start = parser->at + 1;
  const char *end = parser->end;
  const char *at = skip_plain_text (start, end, quote);

  parser->at = at;
  if (G_UNLIKELY (at == end || *at != quote))
    return parse_escaped_string (parser, start, quote, text);

  parser->at++;
  *text = mr_value_bytes (MR_TYPE_VARCHAR, start, (gsize) (at - start));
  return TRUE;
}

static gboolean
is_word_byte (char c)
{
  return g_ascii_isalnum (c) || c == '_' || c == '$' || c == '-' || c == '+' || c == '.' ||
         (guchar) c >= 0x80;
}

static MrValue
scan_word (Parser *parser)
{
  const char *start = parser->at;

  while (parser->at < parser->end && is_word_byte (*parser->at))
    parser->at++;
  return mr_value_bytes (MR_TYPE_VARCHAR, start, (gsize) (parser->at - start));
}

static gboolean
fail_unexpected (Parser *parser)
{
  if (parser->at == parser->end)
    return fail (parser, _ ("unexpected end of input"));

  MrValue found = mr_value_bytes (MR_TYPE_VARCHAR, parser->at, 1);
  return fail_naming (parser, _ ("misplaced character"), &found);
}

static gboolean
parse_word (Parser *parser, MrValue *value)
{
  MrValue word = scan_word (parser);
  double real;

  if (word.bytes.size == 0)
    return fail_unexpected (parser);

  if (mr_text_is (&word, "true"))
    *value = mr_value_boolean (TRUE);
  else if (mr_text_is (&word, "false"))
    *value = mr_value_boolean (FALSE);
  else if (mr_text_is (&word, "null"))
    *value = MR_JSON_NULL;
  else if (mr_text_is (&word, "undefined"))
    *value = MR_VALUE_NULL;
  else if (mr_float_parse (&word, &real))
    *value = mr_value_float (real);
  else
    return fail_naming (parser,
                        g_ascii_isalpha (word.bytes.data[0]) ? _ ("unknown keyword")
                                                             : _ ("garbage in the numeric literal"),
                        &word);
  return TRUE;
}

static inline gboolean
parse_exact_number (Parser *parser, MrValue *value)
{
  MrNumeral numeral;
  const char *stop = mr_numeral_scan (parser->at, parser->end, &numeral);

  gboolean is_lossless = parser->rules == MR_JSON_LOSSLESS;

  if (stop == NULL || (numeral.has_exponent && !is_lossless) ||
      (stop < parser->end && is_word_byte (*stop)))
    return FALSE;
  if (!mr_numeral_to_number (&numeral, value)) {
    if (!is_lossless ||
        (numeral.n_digits <= DBL_DECIMAL_DIG && ABS (numeral.point) < DBL_MAX_10_EXP))
      return FALSE;
    *value = mr_value_bytes (MR_TYPE_VARCHAR, parser->at, (gsize) (stop - parser->at));
  }
  parser->at = stop;
  return TRUE;
}

static inline gboolean
parse_scalar (Parser *parser, char first, MrValue *value)
{
  if (first == '"' || first == '\'')
    return parse_string (parser, value);
  return parse_exact_number (parser, value) || parse_word (parser, value);
}

static gboolean
parse_array (Parser *parser)
{
  MrVariantMark mark = mr_variant_builder_begin (parser->builder);

  if (!take (parser, ']')) {
    do {
      char next = peek (parser);

      if (next == ',' || next == ']')
        mr_variant_builder_add (parser->builder, &MR_VALUE_NULL);
      else if (!parse_value (parser))
        return FALSE;
    } while (take (parser, ','));

    if (!take (parser, ']'))
      return fail (parser,
                   parser->at == parser->end ? _ ("incomplete array value") : _ ("missing comma"));
  }
  mr_variant_builder_end_array (parser->builder, mark);
  return TRUE;
}

static gboolean
parse_pair (Parser *parser)
{
  char first = peek (parser);
  MrValue key;

  if (first == '"' || first == '\'') {
    if (!parse_string (parser, &key))
      return FALSE;
  } else {
    key = scan_word (parser);
    if (key.bytes.size == 0)
      return fail_unexpected (parser);
  }
  mr_variant_builder_add_key (parser->builder, key.bytes.data, key.bytes.size,
                              (guint32) (parser->at - 1 - parser->start));

  if (!take (parser, ':'))
    return fail (parser, _ ("missing colon"));
  return parse_value (parser);
}

static gboolean
parse_object (Parser *parser)
{
  MrVariantMark mark = mr_variant_builder_begin (parser->builder);
  MrDuplicateKey duplicate = { 0 };

  while (!take (parser, '}')) {
    if (!parse_pair (parser))
      return FALSE;
    if (!take (parser, ',') && peek (parser) != '}')
      return fail (parser,
                   parser->at == parser->end ? _ ("incomplete object value") : _ ("missing comma"));
  }

  if (mr_variant_builder_end_object (parser->builder, mark,
                                     parser->rules != MR_JSON_LAST_KEY_WINS ? &duplicate : NULL))
    return TRUE;
  parser->at = parser->start + duplicate.origin;
  return fail_naming (parser, _ ("duplicate object attribute"), &duplicate.key);
}

static gboolean
parse_value (Parser *parser)
{
  char first = peek (parser);
  MrValue scalar;

  if (first == '{' || first == '[') {
    if (parser->builder->depth == MR_MAX_VARIANT_DEPTH)
      return fail (parser, _ ("arrays and objects are nested too deeply"));
    parser->at++;
    return first == '{' ? parse_object (parser) : parse_array (parser);
  }

  if (!parse_scalar (parser, first, &scalar))
    return FALSE;
  mr_variant_builder_add (parser->builder, &scalar);
  return TRUE;
}

static gboolean
parse_end (Parser *parser)
{
  peek (parser);
  return parser->at == parser->end || fail (parser, _ ("more than one document in the input"));
}

gboolean
mr_json_parse (const MrValue *text, MrJsonRules rules, MrArena *arena, MrValue *result,
               GError **error)
{
  return mr_json_parse_with_stop (text, rules, arena, result, NULL, error);
}

gboolean
mr_json_parse_with_stop (const MrValue *text, MrJsonRules rules, MrArena *arena, MrValue *result,
                         gsize *stop, GError **error)
{
  MR_VARIANT_BUILDER (builder);
  const char *start = text->bytes.data;
  Parser parser = { start, start, start + text->bytes.size, rules, &builder, NULL, error, stop };

  peek (&parser);
  gboolean parsed = parser.at == parser.end || (parse_value (&parser) && parse_end (&parser));
  if (parser.unescaped != NULL)
    g_string_free (parser.unescaped, TRUE);
  if (!parsed)
    return FALSE;

  if (builder.size == 0 || (builder.size == 1 && builder.data[0] == MR_TAG_UNDEFINED)) {
    *result = MR_VALUE_NULL;
    return TRUE;
  }
  return mr_variant_builder_finish (&builder, MR_TYPE_VARIANT, arena, result, error);
}
