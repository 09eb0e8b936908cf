/* Mutations that keep to tokens. Changing bytes seldom gets a statement past the parser. */

#include "fuzz.h"

static const char *const edge_values[] = {
  "0",
  "-1",
  "1",
  "0.5",
  "38",
  "255",
  "65536",
  "2147483647",
  "2147483648",
  "-2147483649",
  "4294967296",
  "9223372036854775807",
  "-9223372036854775808",
  "18446744073709551616",
  "99999999999999999999999999999999999999",
  "-99999999999999999999999999999999999999",
  "0.0000000000000000000000000000000000001",
  "1e308",
  "-1e-320",
  "'nan'::FLOAT",
  "'-inf'::FLOAT",
  "NULL",
  "NULL::VARIANT",
  "NULL::INT",
  "TRUE",
  "''",
  "' '",
  "'\\0'",
  "'é😀'",
  "'%_\\\\'",
  "'a' COLLATE 'en-ci'",
  "X''",
  "X'FF00'",
  "[]",
  "{}",
  "[NULL, [1], 'a']",
  "{'a': {'b': 1.5}}",
  "PARSE_JSON('null')",
  "1::VARIANT",
  "'0001-01-01'::DATE",
  "'9999-12-31'::DATE",
  "'23:59:59.999999999'::TIME",
  "'1969-12-31 23:59:59.9 -1400'::TIMESTAMP_TZ",
  "'2027-03-14 02:30'::TIMESTAMP_LTZ",
  "TO_TIMESTAMP(2e12, 0)",
  "RANDOM()",
  "COUNT(*)",
  "(SELECT MAX(n) FROM fixture)",
  "(SELECT s FROM fixture)",
  "ROW_NUMBER() OVER (ORDER BY 1)",
};

typedef enum {
  WORD,
  CALL,
  VALUE,
  OTHER
} Kind;

typedef struct {
  gsize start;
  gsize end;
  Kind kind;
} Token;

static guint
draw (GRand *random, gsize limit)
{
  return (guint) g_rand_int_range (random, 0, (gint32) limit);
}

static gboolean
is_in_word (char c)
{
  return g_ascii_isalnum (c) || c == '_' || c == '$';
}

static GArray *
find_tokens (const char *text)
{
  GArray *tokens = g_array_new (FALSE, FALSE, sizeof (Token));

  for (const char *at = text; *(at += strspn (at, " \n")) != '\0';) {
    const char *start = at++;
    const char *quote = *start == '\'' ? strchr (at, '\'') : NULL;

    if (quote != NULL)
      at = quote + 1;
    while (is_in_word (*start) && (is_in_word (*at) || (g_ascii_isdigit (*start) && *at == '.')))
      at++;

    Token token = { start - text, at - text,
                    quote != NULL || g_ascii_isdigit (*start) ? VALUE
                    : !is_in_word (*start)                    ? OTHER
                    : *at == '('                              ? CALL
                                                              : WORD };
    g_array_append_val (tokens, token);
  }
  return tokens;
}

/* One of @kind if a few tries find it. */
static guint
pick (const GArray *tokens, Kind kind, GRand *random)
{
  guint index = 0;

  for (int tries = 0; tries < 20; tries++)
    if (g_array_index (tokens, Token, index = draw (random, tokens->len)).kind == kind)
      break;
  return index;
}

/* The token at @first and @n_more after it, and then as many as close what those have opened. */
static Token
extend (const char *text, const GArray *tokens, guint first, guint n_more)
{
  Token phrase = g_array_index (tokens, Token, first);
  int depth = 0;

  for (guint i = first + 1; i < tokens->len; i++) {
    const Token *token = &g_array_index (tokens, Token, i);
    char c = text[token->start];

    if (depth == 0 && (c == ')' || c == ';' || (i > first + n_more && c != '(')))
      break;
    depth += (c == '(') - (c == ')');
    phrase.end = token->end;
  }
  return phrase;
}

static char *
copy (const char *text, Token token)
{
  return g_strndup (text + token.start, token.end - token.start);
}

static void
mutate_once (GString *text, const char *donor, GRand *random)
{
  const char *lender = g_rand_boolean (random) ? donor : text->str;
  g_autoptr (GArray) own = find_tokens (text->str);
  g_autoptr (GArray) lent = find_tokens (lender);

  if (own->len == 0 || lent->len == 0)
    return;

  guint choice = draw (random, 12);
  Kind kind = choice < 4 ? VALUE : choice < 7 ? CALL : WORD;
  guint index = pick (own, kind, random);
  guint source = pick (lent, choice == 3 ? CALL : kind, random);
  Token place = g_array_index (own, Token, index);
  g_autofree char *replacement = NULL;

  if (choice < 3 || choice == 7) {
    replacement = g_strdup (edge_values[draw (random, G_N_ELEMENTS (edge_values))]);
  } else if (choice == 3 || choice == 6) {
    place = extend (text->str, own, index, 0);
    replacement = copy (lender, extend (lender, lent, source, 0));
  } else if (choice < 10) {
    replacement = copy (lender, g_array_index (lent, Token, source));
  } else if (choice == 10) {
    g_autofree char *phrase = copy (lender, extend (lender, lent, source, draw (random, 8)));

    place.end = place.start;
    replacement = g_strconcat (phrase, " ", NULL);
  } else {
    place = extend (text->str, own, index, draw (random, 6));
    replacement = g_strdup ("");
  }
  g_string_erase (text, (gssize) place.start, (gssize) (place.end - place.start));
  g_string_insert (text, (gssize) place.start, replacement);
}

void
fuzz_mutate (GString *text, const char *donor, GRand *random)
{
  for (guint n = 1 + draw (random, 3); n > 0; n--)
    mutate_once (text, donor, random);
}
