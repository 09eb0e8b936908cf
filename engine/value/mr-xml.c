#include "value/mr-xml.h"

#include "base/mr-fail.h"
#include "value/mr-float.h"
#include "value/mr-json.h"
#include "value/mr-number.h"
#include "value/mr-variant-builder.h"

/* An element and the array of its content are a level each. */
#define MAX_DEPTH (MR_MAX_VARIANT_DEPTH / 2 - 1)

typedef struct {
  const char *name; /* NULL for text */
  MrValue text;
  GStrv attribute_names;
  GStrv attribute_values;
  MrList parts; /* Node */
} Node;

typedef struct {
  MrArena *arena;
  GPtrArray *open; /* Node, from the document inward */
  GString *text;   /* since the last tag */
} Reader;

static Node *
add_node (Reader *reader)
{
  Node *parent = reader->open->pdata[reader->open->len - 1];
  Node *node = mr_arena_new0 (reader->arena, Node, 1);

  mr_list_add (reader->arena, &parent->parts, node);
  return node;
}

static void
end_text (Reader *reader)
{
  MrValue all = mr_value_bytes (MR_TYPE_VARCHAR, reader->text->str, reader->text->len);
  MrValue text = mr_text_strip (&all);

  if (text.bytes.size > 0)
    add_node (reader)->text = mr_value_copy (&text, reader->arena);
  g_string_truncate (reader->text, 0);
}

static GStrv
copy_strings (const char **strings, MrArena *arena)
{
  return mr_arena_adopt (arena, g_strdupv ((GStrv) strings), (GDestroyNotify) g_strfreev);
}

static void
start_element (GMarkupParseContext *context, const char *name, const char **names,
               const char **values, gpointer data, GError **error)
{
  Reader *reader = data;

  if (reader->open->len > MAX_DEPTH) {
    g_set_error (error, G_MARKUP_ERROR, G_MARKUP_ERROR_INVALID_CONTENT,
                 _ ("elements nest deeper than %d levels"), MAX_DEPTH);
    return;
  }

  end_text (reader);
  Node *node = add_node (reader);
  node->name = mr_arena_strdup (reader->arena, name);
  if (names[0] != NULL) {
    node->attribute_names = copy_strings (names, reader->arena);
    node->attribute_values = copy_strings (values, reader->arena);
  }
  g_ptr_array_add (reader->open, node);
}

static void
end_element (GMarkupParseContext *context, const char *name, gpointer data, GError **error)
{
  Reader *reader = data;

  end_text (reader);
  g_ptr_array_remove_index (reader->open, reader->open->len - 1);
}

static void
add_text (GMarkupParseContext *context, const char *text, gsize size, gpointer data, GError **error)
{
  g_string_append_len (((Reader *) data)->text, text, (gssize) size);
}

/* 007 and +1 stay text, since they would not be written back the same. */
static MrValue
convert (const MrValue *text)
{
  const char *start = text->bytes.data, *end = start + text->bytes.size;
  const char *digits = start + (start < end && *start == '-');
  MrNumeral numeral;
  MrValue number;
  double real;

  if (mr_bytes_compare (start, text->bytes.size, "true", strlen ("true")) == 0 ||
      mr_bytes_compare (start, text->bytes.size, "false", strlen ("false")) == 0)
    return mr_value_boolean (*start == 't');
  if (digits == end || !g_ascii_isdigit (*digits) ||
      (*digits == '0' && digits + 1 < end && g_ascii_isdigit (digits[1])) ||
      mr_numeral_scan (start, end, &numeral) != end || end[-1] == '.')
    return *text;
  if (!numeral.has_exponent && mr_numeral_to_number (&numeral, &number))
    return number;
  return mr_float_parse (text, &real) ? mr_value_float (real) : *text;
}

typedef struct {
  MrVariantBuilder *builder;
  gboolean converts;
  GError **error;
} Building;

static void
add_scalar (const Building *building, MrValue text)
{
  MrValue value = building->converts ? convert (&text) : text;

  mr_variant_builder_add (building->builder, &value);
}

static void
add_key (const Building *building, const char *key)
{
  mr_variant_builder_add_key (building->builder, key, strlen (key), 0);
}

static void
add_places (const Building *building, const Node *element)
{
  g_autoptr (GHashTable) places =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) g_array_unref);
  GHashTableIter iter;
  gpointer name, found;

  for (guint i = 0; i < element->parts.len; i++) {
    const Node *part = element->parts.items[i];

    if (part->name == NULL)
      continue;
    if (!g_hash_table_contains (places, part->name))
      g_hash_table_insert (places, (gpointer) part->name, g_array_new (FALSE, FALSE, sizeof i));
    g_array_append_val (g_hash_table_lookup (places, part->name), i);
  }

  g_hash_table_iter_init (&iter, places);
  while (g_hash_table_iter_next (&iter, &name, &found)) {
    const GArray *list = found;
    MrVariantMark mark = { 0 };

    add_key (building, name);
    if (list->len > 1)
      mark = mr_variant_builder_begin (building->builder);
    for (guint i = 0; i < list->len; i++) {
      MrValue place = mr_value_number (g_array_index (list, guint, i), 0);

      mr_variant_builder_add (building->builder, &place);
    }
    if (list->len > 1)
      mr_variant_builder_end_array (building->builder, mark);
  }
}

static gboolean
build (const Building *building, const Node *node)
{
  MrVariantBuilder *builder = building->builder;

  if (node->name == NULL) {
    add_scalar (building, node->text);
    return TRUE;
  }

  MrVariantMark mark = mr_variant_builder_begin (builder);
  MrVariantMark content = { 0 };
  MrValue name = mr_value_text (node->name);
  MrDuplicateKey duplicate;

  add_key (building, "$");
  if (node->parts.len == 0)
    add_scalar (building, mr_value_text (""));
  if (node->parts.len > 1)
    content = mr_variant_builder_begin (builder);
  mr_foreach (Node, part, &node->parts)
    if (!build (building, part))
      return FALSE;
  if (node->parts.len > 1)
    mr_variant_builder_end_array (builder, content);

  add_key (building, "@");
  mr_variant_builder_add (builder, &name);
  for (guint i = 0; node->attribute_names != NULL && node->attribute_names[i] != NULL; i++) {
    g_autofree char *key = g_strconcat ("@", node->attribute_names[i], NULL);

    add_key (building, key);
    add_scalar (building, mr_value_text (node->attribute_values[i]));
  }
  add_places (building, node);

  if (!mr_variant_builder_end_object (builder, mark, &duplicate))
    return mr_fail (building->error, MR_ERROR_BAD_JSON,
                    _ ("Error parsing XML: <%s> has the same attribute twice"), node->name);
  if (!builder->too_large)
    builder->data[mark.start] =
        (char) (MR_TAG_XML | (builder->data[mark.start] & MR_TAG_WIDTH_BITS));
  return TRUE;
}

gboolean
mr_xml_parse (const MrValue *text, gboolean converts, MrArena *arena, MrValue *result,
              GError **error)
{
  static const GMarkupParser events = { start_element, end_element, add_text };
  const gsize mark_size = strlen ("\uFEFF");
  g_autoptr (MrArena) nodes = mr_arena_new ();
  g_autoptr (GPtrArray) open = g_ptr_array_new ();
  g_autoptr (GString) pending = g_string_new (NULL);
  g_autoptr (GError) fault = NULL;
  Reader reader = { nodes, open, pending };
  g_autoptr (GMarkupParseContext) context =
      g_markup_parse_context_new (&events, G_MARKUP_TREAT_CDATA_AS_TEXT, &reader, NULL);
  gsize start = text->bytes.size >= mark_size && memcmp (text->bytes.data, "\uFEFF", mark_size) == 0
                    ? mark_size
                    : 0;
  Node document = { 0 };

  *result = MR_VALUE_NULL;
  if (mr_text_strip (text).bytes.size == 0)
    return TRUE;

  g_ptr_array_add (open, &document);
  if (!g_markup_parse_context_parse (context, text->bytes.data + start,
                                     (gssize) (text->bytes.size - start), &fault) ||
      !g_markup_parse_context_end_parse (context, &fault))
    return mr_fail (error, MR_ERROR_BAD_JSON, _ ("Error parsing XML: %s"), fault->message);

  end_text (&reader);
  if (document.parts.len != 1 || ((Node *) document.parts.items[0])->name == NULL)
    return mr_fail (error, MR_ERROR_BAD_JSON, _ ("Error parsing XML: %s"),
                    _ ("a document has exactly one outermost element"));

  MR_VARIANT_BUILDER (builder);
  return build (&(Building){ &builder, converts, error }, document.parts.items[0]) &&
         mr_variant_builder_finish (&builder, MR_TYPE_OBJECT, arena, result, error);
}

typedef struct {
  const MrSettings *settings;
  GString *xml;
} Writer;

static void
write_escaped (const Writer *writer, const char *text, gsize size, gboolean in_quotes)
{
  for (const char *at = text; at < text + size; at++) {
    if (*at == '&')
      g_string_append (writer->xml, "&amp;");
    else if (*at == '<' || *at == '>')
      g_string_append (writer->xml, *at == '<' ? "&lt;" : "&gt;");
    else if (*at == '"' && in_quotes)
      g_string_append (writer->xml, "&quot;");
    else
      g_string_append_c (writer->xml, *at);
  }
}

/* As JSON spells it, without the quotes. */
static void
write_scalar (const Writer *writer, const MrValue *value, gboolean in_quotes)
{
  MrValue held = mr_variant_unwrap (value);

  if (held.kind == MR_TYPE_VARCHAR) {
    write_escaped (writer, held.bytes.data, held.bytes.size, in_quotes);
  } else if (held.kind != MR_TYPE_NULL) {
    g_autoptr (GString) json = g_string_new (NULL);

    mr_json_write (value, writer->settings, json);
    gsize n_quotes = json->str[0] == '"';
    write_escaped (writer, json->str + n_quotes, json->len - 2 * n_quotes, in_quotes);
  }
}

static void
write_tag (const Writer *writer, const char *opening, const MrValue *name)
{
  g_string_append (writer->xml, opening);
  write_escaped (writer, name->bytes.data, name->bytes.size, TRUE);
}

static MrValue
get_name (const MrContainer *element)
{
  MrValue member = mr_object_find (element, "@", 1);
  MrValue name = mr_variant_unwrap (&member);

  return name.kind == MR_TYPE_VARCHAR ? name : mr_value_text ("");
}

/* These two read one part, or an array of several. */
static guint
count_parts (const MrValue *content)
{
  MrContainer parts;

  if (mr_value_is_null (content))
    return 0;
  return mr_container_open (&parts, content, MR_TYPE_ARRAY) ? parts.length : 1;
}

static MrValue
get_part (const MrValue *content, guint place)
{
  MrContainer parts;

  return mr_container_open (&parts, content, MR_TYPE_ARRAY) ? mr_array_element (&parts, place)
                                                            : *content;
}

static void
write_element (const Writer *writer, const MrValue *value, guint depth)
{
  MrContainer element = mr_container_of (value, MR_TYPE_OBJECT);
  MrValue name = get_name (&element);
  MrValue content = mr_object_find (&element, "$", 1);

  write_tag (writer, "<", &name);
  for (guint i = 0; i < element.length; i++) {
    MrValue key = mr_object_key (&element, i);
    MrValue member = mr_object_member (&element, i);

    if (key.bytes.size > 1 && key.bytes.data[0] == '@') {
      key = mr_value_bytes (MR_TYPE_VARCHAR, key.bytes.data + 1, key.bytes.size - 1);
      write_tag (writer, " ", &key);
      g_string_append (writer->xml, "=\"");
      write_scalar (writer, &member, TRUE);
      g_string_append_c (writer->xml, '"');
    }
  }
  g_string_append_c (writer->xml, '>');

  for (guint i = 0; depth < MR_MAX_VARIANT_DEPTH && i < count_parts (&content); i++) {
    MrValue part = get_part (&content, i);

    if (mr_variant_is_xml (&part))
      write_element (writer, &part, depth + 1);
    else
      write_scalar (writer, &part, FALSE);
  }
  write_tag (writer, "</", &name);
  g_string_append_c (writer->xml, '>');
}

static void
write_typed (const Writer *writer, MrValue name, const MrValue *value, guint depth)
{
  MrValue held = mr_variant_unwrap (value);

  write_tag (writer, "<", &name);
  g_string_append_printf (writer->xml, " type=\"%s\">", mr_variant_type_name (value));
  if (mr_variant_is_xml (value)) {
    write_element (writer, value, depth);
  } else if (!mr_type_is_semi_structured (held.kind)) {
    write_scalar (writer, value, FALSE);
  } else if (depth < MR_MAX_VARIANT_DEPTH) {
    MrContainer container = mr_container_of (value, held.kind);
    gboolean is_array = held.kind == MR_TYPE_ARRAY;

    for (guint i = 0; i < container.length; i++) {
      MrValue child = (is_array ? mr_array_element : mr_object_member) (&container, i);

      write_typed (writer, is_array ? mr_value_text ("e") : mr_object_key (&container, i), &child,
                   depth + 1);
    }
  }
  write_tag (writer, "</", &name);
  g_string_append_c (writer->xml, '>');
}

void
mr_xml_write (const MrValue *value, const MrSettings *settings, GString *xml)
{
  Writer writer = { settings, xml };

  if (mr_variant_is_xml (value))
    write_element (&writer, value, 0);
  else
    write_typed (&writer, mr_value_text ("SnowflakeData"), value, 0);
}

MrValue
mr_xml_find_child (const MrValue *element, const MrValue *name, gint64 number)
{
  MrContainer members = mr_container_of (element, MR_TYPE_OBJECT);
  MrValue content = mr_object_find (&members, "$", 1);
  MrValue places = mr_object_find (&members, name->bytes.data, name->bytes.size);

  if (number < 0 || number >= count_parts (&places))
    return MR_VALUE_NULL;

  MrValue found = get_part (&places, (guint) number);
  MrValue place = mr_variant_unwrap (&found);
  if (place.kind != MR_TYPE_NUMBER || place.number < 0 || place.number >= count_parts (&content))
    return MR_VALUE_NULL;

  MrValue child = get_part (&content, (guint) place.number);
  return mr_variant_is_xml (&child) ? mr_variant_unwrap (&child) : MR_VALUE_NULL;
}
