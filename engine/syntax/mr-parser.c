/* The parser's entry points, its tokens and its limits. */

#include "syntax/mr-parser-private.h"

#include <string.h>

#include "base/mr-budget.h"

/* Each level of recursion costs several stack frames, unlike a link in a chain of operators. */
#define MAX_RECURSION 1000

guint
mr_match (const MrToken *token, const char *pattern)
{
  guint length = 0;

  if (token->text[0] == '\0')
    return 0;

  while (pattern != NULL) {
    const char *text = token[length].text;
    const char *start = pattern;

    /* The symbol || holds the separator, and is in no pattern. */
    while (*text != '\0' && *text == *pattern && *pattern != '|') {
      text++;
      pattern++;
    }

    gboolean is_whole = *text == '\0' && pattern > start;
    if (is_whole && (*pattern == '\0' || *pattern == '|'))
      return length + 1;
    if (is_whole && *pattern == ' ') {
      length++;
    } else {
      length = 0;
      pattern = strchr (pattern, '|');
    }
    pattern = pattern != NULL ? pattern + 1 : NULL;
  }
  return 0;
}

gboolean
mr_at_end (const MrParser *parser)
{
  return parser->token == parser->last || mr_at (parser, ";");
}

MrSpan
mr_span_since (const MrParser *parser, const MrToken *first)
{
  return parser->token > first ? (MrSpan){ first->span.start, parser->token[-1].span.end }
                               : first->span;
}

const char *
mr_source_text (const MrParser *parser, MrSpan span)
{
  return mr_arena_memdup (parser->arena, parser->text + span.start, span.end - span.start);
}

static void
stop_too_deep (MrParser *parser, int limit)
{
  mr_stop (parser, MR_ERROR_LIMIT, parser->token->span,
           _ ("The statement is nested more than %d levels deep. Split it into smaller steps."),
           limit);
}

guint
mr_descend (MrParser *parser)
{
  guint outer_height = parser->height;
  GError *error = NULL;

  parser->height = 0;
  if (++parser->recursion > MAX_RECURSION)
    stop_too_deep (parser, MAX_RECURSION);
  else if (!mr_budget_check (&error))
    mr_stop_with (parser, error, parser->token->span);
  return outer_height;
}

void
mr_grow (MrParser *parser)
{
  if (++parser->height > MR_MAX_NESTING)
    stop_too_deep (parser, MR_MAX_NESTING);
}

void
mr_ascend (MrParser *parser, guint outer_height)
{
  mr_grow (parser);
  parser->recursion--;
  parser->height = MAX (parser->height, outer_height);
}

static const char *
symbol_text (const MrParser *parser, MrSpan span)
{
  /* Most of a long VALUES list is these three, which need no copy. */
  switch (parser->text[span.start]) {
  case ',':
    return ",";
  case '(':
    return "(";
  case ')':
    return ")";
  default:
    return mr_source_text (parser, span);
  }
}

static MrToken
make_token (const MrParser *parser, MrLexeme lexeme)
{
  MrToken token = { "", { (guint32) lexeme.start, (guint32) lexeme.end }, lexeme.kind };

  if (lexeme.unterminated) {
    token.kind = MR_TOKEN_STRAY;
    token.unterminated = TRUE;
  } else if (lexeme.kind == MR_TOKEN_SYMBOL) {
    token.text = symbol_text (parser, token.span);
  } else if (lexeme.kind == MR_TOKEN_WORD) {
    char *word =
        mr_arena_memdup (parser->arena, parser->text + lexeme.start, lexeme.end - lexeme.start);

    for (char *letter = word; *letter != '\0'; letter++)
      *letter = g_ascii_toupper (*letter);
    token.text = word;
    token.reserved = mr_word_get_reserved (word);
  }
  return token;
}

/* Tells ((SELECT 1) UNION …) from ((SELECT 1) + …) ahead of time, so that no rule backtracks. */
static void
mark_queries (MrToken *tokens, guint n_tokens)
{
  g_autoptr (GArray) open = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint i = 0; i + 1 < n_tokens; i++) {
    if (tokens[i].text[0] == '(') {
      tokens[i].opens_query = mr_match (&tokens[i + 1], "SELECT|WITH|VALUES") > 0;
      g_array_append_val (open, i);
    } else if (tokens[i].text[0] == ')' && open->len > 0) {
      guint opening = g_array_index (open, guint, open->len - 1);

      g_array_set_size (open, open->len - 1);
      if (opening > 0 && tokens[opening].opens_query && tokens[opening - 1].text[0] == '(')
        tokens[opening - 1].opens_query =
            mr_match (&tokens[i + 1], ")|UNION|INTERSECT|EXCEPT|MINUS|ORDER|LIMIT|OFFSET|FETCH") >
            0;
    }
  }
}

static gboolean
check_text (const char *text, gsize size, GError **error)
{
  const char *invalid;

  if (size > MR_MAX_STATEMENT_SIZE)
    return mr_fail (error, MR_ERROR_LIMIT,
                    _ ("The statement is longer than %u MiB. Split it into smaller ones."),
                    (guint) (MR_MAX_STATEMENT_SIZE >> 20));
  if (g_utf8_validate_len (text, size, &invalid))
    return TRUE;

  MrSpan span = { (guint32) (invalid - text), (guint32) (invalid - text + 1) };
  return mr_fail_at (error, MR_ERROR_SYNTAX, span,
                     _ ("The script is not UTF-8 text: it has the byte 0x%02X here. If it is in "
                        "UTF-16 or another encoding, save it as UTF-8."),
                     (guchar) *invalid);
}

gboolean
mr_parser_begin (MrParser *parser, const char *text, gsize size, MrArena *arena, GError **error)
{
  if (!check_text (text, size, error))
    return FALSE;

  GArray *tokens = g_array_sized_new (FALSE, FALSE, sizeof (MrToken), 64);
  MrLexer lexer = { text, size };
  guint32 end = 0;

  *parser = (MrParser){ .text = text, .arena = arena };
  for (MrLexeme next = mr_lexer_next (&lexer); next.kind != MR_TOKEN_END;
       next = mr_lexer_next (&lexer)) {
    if (next.kind != MR_TOKEN_COMMENT || next.unterminated) {
      MrToken token = make_token (parser, next);

      g_array_append_val (tokens, token);
      end = token.span.end;
    }
  }

  MrToken last = { "", { end, end }, MR_TOKEN_END };
  g_array_append_val (tokens, last);

  guint n_tokens = tokens->len;
  mr_budget_charge (n_tokens * sizeof (MrToken));
  MrToken *first = (MrToken *) g_array_free (tokens, FALSE);
  mark_queries (first, n_tokens);
  parser->first = parser->token = first;
  parser->last = first + n_tokens - 1;
  return TRUE;
}

gboolean
mr_parser_finish (MrParser *parser, const char *expected, GError **error)
{
  if (parser->token != parser->last)
    mr_unexpected (parser, expected);
  mr_budget_refund ((gsize) (parser->last + 1 - parser->first) * sizeof (MrToken));
  g_free ((gpointer) parser->first);
  if (parser->error == NULL)
    return TRUE;
  g_propagate_error (error, parser->error);
  return FALSE;
}

static MrAstStatement *
parse_statement (const char *text, gsize size, MrVariables *variables, gboolean in_block,
                 MrArena *arena, GError **error)
{
  MrParser parser;

  if (!mr_parser_begin (&parser, text, size, arena, error))
    return NULL;

  parser.variables = variables;
  parser.in_block = in_block;

  MrAstStatement *statement = mr_read_statement (&parser);
  if (!mr_accept (&parser, ";") &&
      mr_at (&parser, "SELECT|INSERT|UPDATE|DELETE|CREATE|ALTER|DROP|USE|SHOW|CALL"))
    mr_unexpected (&parser, _ ("a semicolon before the next statement"));
  return mr_parser_finish (&parser, _ ("the end of the statement"), error) ? statement : NULL;
}

MrAstStatement *
mr_parse_statement (const char *text, gsize size, MrArena *arena, GError **error)
{
  return parse_statement (text, size, NULL, FALSE, arena, error);
}

MrAstStatement *
mr_parse_with_variables (const char *text, gsize size, MrVariables *variables, MrArena *arena,
                         GError **error)
{
  return parse_statement (text, size, variables, FALSE, arena, error);
}

MrAstStatement *
mr_parse_body (const char *text, MrArena *arena, GError **error)
{
  return parse_statement (text, strlen (text), NULL, TRUE, arena, error);
}

MrMentions
mr_parse_mentions (const char *text, gboolean is_expression, MrArena *arena)
{
  MrMentions mentions = { 0 };
  MrParser parser;

  if (!mr_parser_begin (&parser, text, strlen (text), arena, NULL))
    return mentions;

  parser.mentions = &mentions;
  parser.in_block = TRUE;
  if (is_expression)
    mr_read_expr (&parser);
  else
    mr_read_statement (&parser);
  mr_accept (&parser, ";");
  return mr_parser_finish (&parser, "", NULL) ? mentions : (MrMentions){ 0 };
}

MrAstExpr *
mr_parse_expression (const char *text, MrArena *arena, GError **error)
{
  MrParser parser;

  if (!mr_parser_begin (&parser, text, strlen (text), arena, error))
    return NULL;

  MrAstExpr *expr = mr_read_expr (&parser);
  return mr_parser_finish (&parser, _ ("the end of the expression"), error) ? expr : NULL;
}

gboolean
mr_parse_name (const char *text, MrArena *arena, MrAstName *name, GError **error)
{
  MrParser parser;

  if (!mr_parser_begin (&parser, text, strlen (text), arena, NULL))
    return mr_fail (error, MR_ERROR_SYNTAX, _ ("The string is not a valid name."));

  /* A string holds nothing but the name, so no word is reserved in it. */
  mr_read_name (&parser, MR_RESERVED_NOWHERE, name);
  name->span = MR_NO_SPAN;
  return mr_parser_finish (&parser, "", NULL) ||
         mr_fail (error, MR_ERROR_SYNTAX,
                  _ ("'%s' is not a valid name. Put a name that has "
                     "spaces or punctuation in double quotes."),
                  text);
}
