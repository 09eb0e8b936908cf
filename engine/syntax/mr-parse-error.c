/* Stopping the parser, and saying why. */

#include "syntax/mr-parser-private.h"

#include <string.h>

#include "mr-script.h"

#define LONGEST_QUOTATION 40

/* Valid Snowflake that no rule reads, so that the parser halts in front of it. */
static const struct {
  const char *pattern;
  const char *feature;
} known_obstacles[] = {
  { "FOR UPDATE", "FOR UPDATE" },
  { "( + )", N_ ("(+) outside the WHERE of a SELECT") },
  { "->>", N_ ("the pipe operator ->>") },
};

void
mr_stop_with (MrParser *parser, GError *error, MrSpan span)
{
  if (parser->error == NULL) {
    parser->error = error;
    mr_error_relocate (&parser->error, span);
  } else {
    g_error_free (error);
  }
  parser->token = parser->last;
}

void
mr_stop (MrParser *parser, MrErrorKind kind, MrSpan span, const char *format, ...)
{
  if (parser->error != NULL)
    return;

  va_list arguments;
  va_start (arguments, format);
  mr_stop_with (parser, g_error_new_valist (MR_ERROR, (int) kind, format, arguments), span);
  va_end (arguments);
}

void
mr_refuse (MrParser *parser, MrSpan span, const char *feature)
{
  GError *error = NULL;

  mr_error_set_unsupported (&error, span, feature);
  mr_stop_with (parser, error, span);
}

static MrSpan
span_of_next (const MrParser *parser, guint n_tokens)
{
  return (MrSpan){ parser->token->span.start, parser->token[n_tokens - 1].span.end };
}

void
mr_refuse_at (MrParser *parser, const char *pattern, const char *feature)
{
  guint length = mr_match (parser->token, pattern);

  if (length > 0)
    mr_refuse (parser, span_of_next (parser, length), _ (feature));
}

void
mr_refuse_words (MrParser *parser, const char *prefix, const char *pattern)
{
  guint length = mr_match (parser->token, pattern);

  if (length == 0)
    return;

  g_autoptr (GString) feature = g_string_new (prefix);
  for (guint i = 0; i < length; i++)
    if (parser->token[i].kind == MR_TOKEN_WORD)
      g_string_append_printf (feature, "%s%s", feature->len > 0 ? " " : "", parser->token[i].text);
  mr_refuse (parser, span_of_next (parser, length), feature->str);
}

static void
refuse_known_obstacle (MrParser *parser)
{
  const MrToken *token = parser->token;

  if (token->kind == MR_TOKEN_STRAY && parser->text[token->span.start] == '!' &&
      token > parser->first && mr_token_is_name (token - 1, MR_RESERVED_AS_OTHER) &&
      mr_match (mr_peek (parser, 2), "(") > 0)
    mr_refuse (parser, token->span, _ ("calling a method of a model, as in model!FORECAST"));
  for (gsize i = 0; i < G_N_ELEMENTS (known_obstacles); i++)
    mr_refuse_at (parser, known_obstacles[i].pattern, known_obstacles[i].feature);
}

static void
stop_unterminated (MrParser *parser, const MrToken *token)
{
  char opening = parser->text[token->span.start];
  MrSpan span = { token->span.start,
                  token->span.start + (opening == '\'' || opening == '"' ? 1 : 2) };
  const char *message =
      _ ("syntax error: unterminated string. Close it with ', and write a quote inside it as ''.");

  if (opening == '"')
    message = _ ("syntax error: unterminated quoted name. Close it with \".");
  else if (opening == '$')
    message = _ ("syntax error: unterminated string. Close it with $$.");
  else if (opening == '/')
    message = _ ("syntax error: unterminated comment. Close it with */.");
  mr_stop (parser, MR_ERROR_SYNTAX, span, "%s", message);
}

/* TRUE when one letter added, dropped or changed, or two swapped, makes @word into @keyword. */
static gboolean
is_slip_for (const char *word, const char *keyword)
{
  while (*word != '\0' && *word == *keyword) {
    word++;
    keyword++;
  }
  if (*word == '\0' || *keyword == '\0')
    return strlen (word) + strlen (keyword) == 1;
  return g_str_equal (word + 1, keyword) || g_str_equal (word, keyword + 1) ||
         g_str_equal (word + 1, keyword + 1) ||
         (word[0] == keyword[1] && word[1] == keyword[0] && g_str_equal (word + 2, keyword + 2));
}

static const char *
guess_keyword (const MrToken *token)
{
  static const char *const keywords[] = { "SELECT", "FROM",    "WHERE",  "GROUP",  "ORDER",
                                          "HAVING", "QUALIFY", "JOIN",   "LIMIT",  "UNION",
                                          "VALUES", "INSERT",  "UPDATE", "DELETE", "MERGE",
                                          "CREATE", "ALTER",   "TABLE",  "STREAM" };

  for (gsize i = 0; token != NULL && i < G_N_ELEMENTS (keywords); i++)
    if (is_slip_for (token->text, keywords[i]))
      return keywords[i];
  return NULL;
}

static const char *
explain_stray (gunichar character)
{
  if (character >= 0x2018 && character <= 0x201F)
    return _ ("This is a curly quote, as web pages and word processors make them. Replace it with "
              "a straight ' or \".");
  if (character == '`')
    return _ ("Names are quoted with double quotes.");
  if (character == 0x2013 || character == 0x2014 || character == 0x2212)
    return _ ("This is a typographic dash. Replace it with - or --.");
  if (g_unichar_isalpha (character))
    return _ ("A name with letters other than A to Z needs double quotes.");
  return NULL;
}

static gboolean
is_in_placeholder (const MrParser *parser, const MrToken *token)
{
  const char *brackets = "{ {|< %";

  if (token->kind == MR_TOKEN_STRAY)
    return parser->text[token->span.start] == '&' && token[1].span.start == token->span.end;
  return mr_match (token, brackets) > 0 ||
         (token > parser->first && mr_match (token - 1, brackets) > 0);
}

/* The start of the token as it was written, up to any line break. */
static char *
quote_token (const MrParser *parser, const MrToken *token)
{
  g_autofree char *text = mr_mask_secrets (parser->text, parser->last->span.end);
  const char *end = text + token->span.end;
  const char *at = text + token->span.start;
  GString *quotation = g_string_new (NULL);

  if (token->kind == MR_TOKEN_STRAY && !g_unichar_isprint (g_utf8_get_char (at))) {
    g_string_printf (quotation, "U+%04X", g_utf8_get_char (at));
    return g_string_free (quotation, FALSE);
  }

  for (int n = 0; at < end && n < LONGEST_QUOTATION && *at != '\n' && *at != '\r'; n++) {
    g_string_append_unichar (quotation, g_utf8_get_char (at));
    at = g_utf8_next_char (at);
  }
  if (at < end)
    g_string_append (quotation, "…");
  if (quotation->str[0] != '\'')
    g_string_append_c (g_string_prepend_c (quotation, '\''), '\'');
  return g_string_free (quotation, FALSE);
}

static void
stop_at_token (MrParser *parser, const MrToken *token, const char *advice)
{
  g_autofree char *quotation =
      token == parser->last ? g_strdup (_ ("end of statement")) : quote_token (parser, token);

  /* Translators: a piece of SQL, then a sentence of advice. */
  mr_stop (parser, MR_ERROR_SYNTAX, token->span, _ ("syntax error: unexpected %s. %s"), quotation,
           advice);
}

void
mr_unexpected (MrParser *parser, const char *expected)
{
  refuse_known_obstacle (parser);
  if (parser->error != NULL)
    return;

  const MrToken *token = parser->token;
  const char *advice = NULL;

  if (token->unterminated) {
    stop_unterminated (parser, token);
    return;
  }

  /* In SELECT a FORM t, the slip reads as an alias and only the next token is out of place. */
  if (token > parser->first && token - 1 == parser->bare_alias && guess_keyword (token - 1) != NULL)
    token--;

  if (guess_keyword (token) != NULL)
    advice = mr_arena_printf (parser->arena, _ ("Did you mean %s?"), guess_keyword (token));
  else if (is_in_placeholder (parser, token))
    advice = _ ("This looks like a template placeholder. Replace it with its value.");
  else if (token->kind == MR_TOKEN_STRAY)
    advice = explain_stray (g_utf8_get_char (parser->text + token->span.start));
  if (advice == NULL)
    advice = mr_arena_printf (parser->arena, _ ("Expected %s."), expected);
  stop_at_token (parser, token, advice);
}

void
mr_expect (MrParser *parser, const char *pattern)
{
  if (mr_accept (parser, pattern) || parser->error != NULL)
    return;

  g_auto (GStrv) choices = g_strsplit (pattern, "|", -1);
  const char *expected = NULL;

  for (char **choice = choices; *choice != NULL; choice++) {
    const char *shown =
        g_ascii_isalpha (**choice) ? *choice : mr_arena_printf (parser->arena, "'%s'", *choice);

    if (expected == NULL)
      expected = shown;
    else if (choice[1] != NULL)
      expected = mr_arena_printf (parser->arena, "%s, %s", expected, shown);
    else
      expected = mr_arena_printf (parser->arena, _ ("%s or %s"), expected, shown);
  }
  mr_unexpected (parser, expected);
}

void
mr_expect_closing (MrParser *parser, const char *symbol)
{
  if (!mr_accept (parser, symbol))
    mr_unexpected (parser, mr_arena_printf (parser->arena, _ ("',' or '%s'"), symbol));
}

void
mr_expect_ahead (MrParser *parser, const char *pattern)
{
  if (!mr_at (parser, pattern))
    mr_expect (parser, pattern);
}
