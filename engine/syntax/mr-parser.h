/* SQL text to a tree. Spans are offsets into @text, which the tree does not keep.
 *
 * Snowflake syntax that the tree cannot hold fails with MR_ERROR_UNSUPPORTED and its name, and
 * anything else that is wrong with MR_ERROR_SYNTAX. No tree is deeper than MR_MAX_NESTING, so
 * later passes may recurse. */

#pragma once

#include "syntax/mr-ast-script.h"
#include "value/mr-variables.h"

#define MR_MAX_NESTING 2000
#define MR_MAX_STATEMENT_SIZE ((gsize) 64 * 1024 * 1024)

/* One statement, with or without its semicolon. Checks that @text is UTF-8. */
MrAstStatement *mr_parse_statement (const char *text, gsize size, MrArena *arena, GError **error);

/* The same, with @variables for the names in IDENTIFIER (:x) and TABLE ($x). */
MrAstStatement *mr_parse_with_variables (const char *text, gsize size, MrVariables *variables,
                                         MrArena *arena, GError **error);

/* The statement in a procedure or task, whose variables are not known yet. */
MrAstStatement *mr_parse_body (const char *text, MrArena *arena, GError **error);

/* The expression or query in a SQL function; a query comes as an MR_AST_SUBQUERY. */
MrAstExpr *mr_parse_function_body (const char *text, MrArena *arena, GError **error);

/* Where @inner, a span of the content of the string at @literal, lies in @text. */
MrSpan mr_span_in_string (const char *text, MrSpan literal, MrSpan inner);

MrAstExpr *mr_parse_expression (const char *text, MrArena *arena, GError **error);

/* An MrAstProperty for each entry of a stored list of tags or contacts, "(name = value, …)", with
 * the name as its value_name and the whole entry as its text. */
MrList mr_parse_labels (const char *text, MrArena *arena);

/* An object's name given as a string, as in SYSTEM$STREAM_HAS_DATA ('db.s."Stream"'). */
gboolean mr_parse_name (const char *text, MrArena *arena, MrAstName *name, GError **error);
