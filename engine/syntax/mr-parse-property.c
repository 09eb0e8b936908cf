/* The NAME = value lists of CREATE and ALTER. */

#include "syntax/mr-parser-private.h"

#define MAX_PROPERTIES 500
#define LISTS "CLUSTER BY|WITH TAG (|TAG (|WITH CONTACT ("
#define POLICIES "ROW ACCESS POLICY|AGGREGATION POLICY|JOIN POLICY|STORAGE LIFECYCLE POLICY"

MrAstProperty *
mr_add_property (MrParser *parser, MrList *properties, const char *name, MrSpan span)
{
  MrAstProperty *property = mr_node (parser, MrAstProperty);

  if (properties->len == MAX_PROPERTIES)
    mr_stop (parser, MR_ERROR_LIMIT, span, _ ("A statement sets at most %d properties."),
             MAX_PROPERTIES);
  mr_foreach (MrAstProperty, earlier, properties)
    if (g_str_equal (earlier->name, name))
      mr_stop (parser, MR_ERROR_INVALID_PROPERTY, span,
               _ ("duplicate property '%s'. Give it only once."), name);

  property->name = name;
  property->span = span;
  mr_append (parser, properties, property);
  return property;
}

static void
read_list (MrParser *parser, MrAstProperty *property)
{
  const MrToken *first = parser->token;

  mr_expect (parser, "(");
  for (guint depth = 1; depth > 0 && parser->error == NULL; mr_advance (parser)) {
    if (mr_at (parser, "("))
      depth++;
    else if (mr_at (parser, ")"))
      depth--;
    else if (mr_at_end (parser) || parser->token->kind == MR_TOKEN_STRAY)
      mr_expect (parser, ")");
  }
  property->kind = MR_AST_PROPERTY_LIST;
  property->text = mr_source_text (parser, mr_span_since (parser, first));
}

/* The recipients or headers of a notification integration. */
static gboolean
accept_strings (MrParser *parser, MrAstProperty *property)
{
  const MrToken *first = parser->token;
  gboolean has_pairs = g_str_equal (property->name, "WEBHOOK_HEADERS");

  if (!has_pairs && !g_str_equal (property->name, "ALLOWED_RECIPIENTS") &&
      !g_str_equal (property->name, "DEFAULT_RECIPIENTS"))
    return FALSE;

  mr_expect (parser, "(");
  for (gboolean has_more = !mr_at (parser, ")"); has_more; has_more = mr_accept (parser, ",")) {
    mr_append (parser, &property->items, (gpointer) mr_read_string (parser, NULL));
    if (has_pairs) {
      mr_expect (parser, "=");
      mr_append (parser, &property->items, (gpointer) mr_read_string (parser, NULL));
    }
  }
  mr_expect_closing (parser, ")");
  property->kind = MR_AST_PROPERTY_LIST;
  property->text = mr_source_text (parser, mr_span_since (parser, first));
  return TRUE;
}

void
mr_read_property_value (MrParser *parser, MrAstProperty *property)
{
  const MrToken *first = parser->token;

  if (first->kind == MR_TOKEN_STRING) {
    property->kind = MR_AST_PROPERTY_STRING;
    property->text = mr_read_string (parser, NULL);
  } else if (mr_peek (parser, mr_match (first, "-|+"))->kind == MR_TOKEN_NUMBER) {
    mr_accept (parser, "-|+");
    property->kind = MR_AST_PROPERTY_NUMBER;
    property->text = mr_arena_printf (parser->arena, "%s%s", first->text[0] == '-' ? "-" : "",
                                      mr_source_text (parser, mr_advance (parser)->span));
  } else if (mr_at (parser, "(")) {
    read_list (parser, property);
  } else if (mr_token_is_name (first, MR_RESERVED_AS_OTHER) || mr_at (parser, "ALL|NULL|ON")) {
    mr_read_name (parser,
                  mr_at (parser, "ALL|NULL|ON") ? MR_RESERVED_NOWHERE : MR_RESERVED_AS_OTHER,
                  &property->value_name);
    property->kind = MR_AST_PROPERTY_NAME;
    property->text = mr_ast_name_last (&property->value_name);
  } else if (mr_at_variable (parser)) {
    property->kind = MR_AST_PROPERTY_STRING;
    property->text = mr_read_variable_text (parser);
  } else {
    mr_unexpected (parser, _ ("a value"));
  }
}

gboolean
mr_at_property (const MrToken *token)
{
  return token->kind == MR_TOKEN_WORD &&
         (mr_match (token + 1, "=") > 0 || mr_match (token, LISTS) > 0 ||
          (mr_match (token, "COMMENT") > 0 && token[1].kind == MR_TOKEN_STRING));
}

gboolean
mr_accept_property (MrParser *parser, MrList *properties)
{
  if (mr_accept (parser, "COPY GRANTS")) {
    parser->copies_grants = TRUE;
    return TRUE;
  }

  if (mr_match (mr_peek (parser, mr_match (parser->token, "WITH")), POLICIES) > 0) {
    mr_accept (parser, "WITH");
    mr_refuse_words (parser, "", POLICIES);
  }
  if (!mr_at_property (parser->token))
    return FALSE;

  const MrToken *first = parser->token;
  MrAstProperty *property;

  if (mr_accept (parser, "CLUSTER BY LINEAR|CLUSTER BY")) {
    property = mr_add_property (parser, properties, "CLUSTER_BY", first->span);
    read_list (parser, property);
  } else {
    mr_accept (parser, "WITH");
    property = mr_add_property (parser, properties, mr_advance (parser)->text, first->span);
    mr_accept (parser, "=");
    if (!accept_strings (parser, property) && !mr_accept_nested_value (parser, first, property))
      mr_read_property_value (parser, property);
  }
  property->span = mr_span_since (parser, first);
  return TRUE;
}

void
mr_read_properties (MrParser *parser, MrList *properties)
{
  while (mr_accept_property (parser, properties))
    if (mr_at_property (mr_peek (parser, 1)))
      mr_accept (parser, ",");
}

static void
read_labels (MrParser *parser, gboolean has_values, MrList *labels)
{
  do {
    const MrToken *first = parser->token;
    MrAstProperty *label = mr_node (parser, MrAstProperty);

    mr_read_name (parser, MR_RESERVED_AS_OTHER, &label->value_name);
    if (has_values) {
      mr_expect (parser, "=");
      if (mr_at_variable (parser))
        mr_refuse (parser, parser->token->span, _ ("a variable as the value of a tag"));
      mr_read_property_value (parser, &(MrAstProperty){ 0 });
    }
    label->text =
        parser->error == NULL ? mr_source_text (parser, mr_span_since (parser, first)) : "";
    mr_append (parser, labels, label);
  } while (labels->len < MAX_PROPERTIES && mr_accept (parser, ","));
}

MrList
mr_parse_labels (const char *text, MrArena *arena)
{
  MrList labels = { 0 };
  MrParser parser;

  if (!mr_parser_begin (&parser, text, strlen (text), arena, NULL))
    return labels;

  mr_expect (&parser, "(");
  read_labels (&parser, TRUE, &labels);
  mr_expect (&parser, ")");
  return mr_parser_finish (&parser, "", NULL) ? labels : (MrList){ 0 };
}

/* The property has no value of its own, and the entries as its items. */
static gboolean
accept_label_change (MrParser *parser, MrAstObject *object)
{
  gboolean has_tags = object->kind == MR_AST_DATABASE || object->kind == MR_AST_SCHEMA ||
                      object->kind == MR_AST_TABLE || object->kind == MR_AST_VIEW ||
                      object->kind == MR_AST_STREAM || object->kind == MR_AST_WAREHOUSE;

  if (object->kind == MR_AST_TASK ? !mr_at (parser, "SET TAG|UNSET TAG|SET CONTACT|UNSET CONTACT")
                                  : !has_tags || !mr_at (parser, "SET TAG|UNSET TAG"))
    return FALSE;

  object->alter = mr_match (mr_advance (parser), "SET") > 0 ? MR_AST_ALTER_SET : MR_AST_ALTER_UNSET;

  const MrToken *word = mr_advance (parser);
  read_labels (parser, object->alter == MR_AST_ALTER_SET,
               &mr_add_property (parser, &object->properties, word->text, word->span)->items);
  return TRUE;
}

gboolean
mr_accept_property_change (MrParser *parser, MrAstObject *object)
{
  if (accept_label_change (parser, object))
    return TRUE;
  mr_refuse_words (parser, "ALTER …",
                   "SET TAG|UNSET TAG|SET SECURE|UNSET SECURE|SET CONTACT|UNSET CONTACT|SET "
                   "EXECUTE AS|UNSET EXECUTE AS|SET AGGREGATION POLICY|SET JOIN POLICY");

  if (mr_accept (parser, "SET")) {
    object->alter = MR_AST_ALTER_SET;
    mr_read_properties (parser, &object->properties);
    if (object->properties.len == 0)
      mr_unexpected (parser, _ ("a property, as in NAME = value"));
    return TRUE;
  }
  if (!mr_accept (parser, "UNSET"))
    return FALSE;

  object->alter = MR_AST_ALTER_UNSET;
  do {
    MrSpan span = parser->token->span;

    mr_add_property (parser, &object->properties, mr_read_identifier (parser, MR_RESERVED_AS_OTHER),
                     span);
  } while (mr_accept (parser, ","));
  return TRUE;
}
