/* JSON files: documents with white space or commas between them, perhaps inside an outer array. */

#include "load/mr-record-reader-private.h"
#include "value/mr-json.h"
#include "value/mr-variant-builder.h"

static MrJsonRules
get_rules (const MrFileFormat *format)
{
  if (format->keeps_digits)
    return MR_JSON_LOSSLESS;
  return format->allows_duplicates ? MR_JSON_LAST_KEY_WINS : MR_JSON_UNIQUE_KEYS;
}

static gboolean
is_json_null (const MrValue *value)
{
  return mr_value_is_null (value) || value->bytes.data[0] == MR_TAG_NULL;
}

static void
add_without_nulls (MrVariantBuilder *builder, const MrValue *value)
{
  MrContainer container;

  if (is_json_null (value)) {
    mr_variant_builder_add (builder, &MR_VALUE_NULL);
  } else if (mr_container_open (&container, value, MR_TYPE_ARRAY)) {
    MrVariantMark mark = mr_variant_builder_begin (builder);

    for (guint i = 0; i < container.length; i++) {
      MrValue element = mr_array_element (&container, i);

      add_without_nulls (builder, &element);
    }
    mr_variant_builder_end_array (builder, mark);
  } else if (mr_container_open (&container, value, MR_TYPE_OBJECT)) {
    MrVariantMark mark = mr_variant_builder_begin (builder);

    for (guint i = 0; i < container.length; i++) {
      MrValue key = mr_object_key (&container, i);
      MrValue member = mr_object_member (&container, i);

      if (is_json_null (&member))
        continue;
      mr_variant_builder_add_key (builder, key.bytes.data, key.bytes.size, 0);
      add_without_nulls (builder, &member);
    }
    mr_variant_builder_end_object (builder, mark, NULL);
  } else {
    mr_variant_builder_add (builder, value);
  }
}

static MrReadStep
give_document (const MrFileFormat *format, MrValue document, MrArena *arena, MrRecord *record)
{
  if (format->strips_nulls && !is_json_null (&document)) {
    MR_VARIANT_BUILDER (builder);

    add_without_nulls (&builder, &document);
    mr_variant_builder_finish (&builder, MR_TYPE_VARIANT, arena, &document, NULL);
  }
  record->fields = mr_arena_alloc (arena, sizeof document);
  record->fields[0] = document;
  record->n_fields = 1;
  return MR_READ_RECORD;
}

/* The usual file has a document on each line, and so needs no search for their ends. */
static gboolean
read_line (MrRecordReader *reader, MrArena *arena, MrValue *document)
{
  MrTextInput *input = &reader->input;
  const char *end = memchr (input->at, '\n', (gsize) (input->end - input->at));

  if (end == NULL)
    return FALSE;

  MrValue line = mr_value_bytes (MR_TYPE_VARCHAR, input->at, (gsize) (end - input->at));
  if (!mr_text_is_utf8 (line.bytes.data, line.bytes.size) ||
      !mr_json_parse (&line, get_rules (reader->format), arena, document, NULL))
    return FALSE;

  input->at = end + 1;
  input->line++;
  return TRUE;
}

/* At the closing quote, or where the line or the window ends without one. */
static const char *
skip_string (const char *at, const char *end)
{
  char quote = *at++;

  for (; at < end && *at != quote && *at != '\n'; at++)
    at += *at == '\\' && at + 1 < end;
  return at;
}

static gboolean
starts_container (char c)
{
  return c == '{' || c == '[';
}

/* Where the document at @start ends; @end if it does not. One that lacks its closing bracket ends
 * before the next line that can only be a new document. */
static const char *
find_end (const char *start, const char *end, gboolean multi_line)
{
  char last = '\0';
  int depth = 0;

  for (const char *at = start; at < end; at++) {
    if (*at == '"' || *at == '\'') {
      at = skip_string (at, end);
      if (at == end)
        break;
      last = '"';
    }

    if (*at == '\n' && (!multi_line || (at + 1 < end && starts_container (at[1]) && last != ',' &&
                                        last != '[' && last != ':')))
      return at;
    if (depth == 0 && at > start && (g_ascii_isspace (*at) || *at == ',' || *at == ']'))
      return at;
    if (starts_container (*at))
      depth++;
    else if ((*at == '}' || *at == ']') && --depth <= 0)
      return at + 1;
    if (!g_ascii_isspace (*at))
      last = *at;
  }
  return end;
}

/* How much to give up of a bad document: its first line alone if the second looks like another,
 * and all of a line that does not begin as a document does. */
static const char *
find_recovery (const MrRecordReader *reader, const char *end)
{
  const MrTextInput *input = &reader->input;
  const char *line_end = memchr (input->at, '\n', (gsize) (input->end - input->at));

  if (line_end == NULL)
    line_end = input->is_whole ? input->end : end;
  if (line_end < end)
    return line_end + 1 < end && line_end[1] == '{' ? line_end : end;
  return reader->in_outer_array || reader->shares_lines ? end : line_end;
}

static void
add_advice (const MrRecordReader *reader, const MrValue *text, GError *fault, MrArena *arena)
{
  MrValue document;
  const char *advice = mr_json_parse (text, MR_JSON_LAST_KEY_WINS, arena, &document, NULL)
                           ? _ ("To keep the last, set ALLOW_DUPLICATE = TRUE.")
                       : !starts_container (*text->bytes.data)
                           ? _ ("If the file is not JSON, check TYPE.")
                       : !reader->format->multi_line ? _ ("MULTI_LINE is FALSE.")
                                                     : NULL;
  g_autofree char *cause = fault->message;

  fault->message = g_strconcat (cause, advice != NULL ? ". " : ".", advice, NULL);
}

static MrReadStep
read_document (MrRecordReader *reader, MrArena *arena, MrRecord *record)
{
  const MrTextInput *input = &reader->input;
  const char *end = find_end (input->at, input->end, reader->format->multi_line);
  MrValue text = mr_value_bytes (MR_TYPE_VARCHAR, input->at, (gsize) (end - input->at));
  GError *fault = NULL;
  MrValue document;
  gsize stop = 0;

  if (end == input->end && !input->is_whole)
    return MR_READ_MORE;

  if (mr_record_check_utf8 (record, reader->format, &text, 0, arena) &&
      mr_json_parse_with_stop (&text, get_rules (reader->format), arena, &document, &stop,
                               &fault)) {
    reader->shares_lines |= end < input->end && *end != '\n' && *end != '\r';
    mr_record_reader_advance (reader, end);
    return give_document (reader->format, document, arena, record);
  }

  if (fault != NULL) {
    add_advice (reader, &text, fault, arena);
    mr_record_set_fault (record, arena, fault, stop);
  }
  end = find_recovery (reader, end);
  record->text = mr_text_new (arena, input->at, (gsize) (end - input->at));
  mr_record_reader_advance (reader, end);
  return MR_READ_RECORD;
}

static MrReadStep
end_file (MrRecordReader *reader, MrArena *arena, MrRecord *record)
{
  GError *fault = NULL;

  if (!reader->in_outer_array)
    return MR_READ_END;

  mr_error_set (&fault, MR_ERROR_BAD_JSON, MR_NO_SPAN,
                _ ("Error parsing JSON: the outer array is never closed. The file may be cut "
                   "short."));
  record->text = mr_value_text ("");
  mr_record_set_fault (record, arena, fault, 0);
  reader->in_outer_array = FALSE;
  return MR_READ_RECORD;
}

MrReadStep
mr_documents_read (MrRecordReader *reader, MrArena *arena, MrRecord *record)
{
  MrTextInput *input = &reader->input;
  MrValue document;

  for (; input->at < input->end && (g_ascii_isspace (*input->at) || *input->at == ','); input->at++)
    input->line += *input->at == '\n';
  record->line = input->line;
  if (input->at == input->end)
    return input->is_whole ? end_file (reader, arena, record) : MR_READ_MORE;

  if (reader->format->strips_outer_array && *input->at == (reader->in_outer_array ? ']' : '[')) {
    reader->in_outer_array = *input->at++ == '[';
    return MR_READ_NOTHING;
  }
  if (!reader->in_outer_array && !reader->shares_lines && read_line (reader, arena, &document))
    return give_document (reader->format, document, arena, record);
  return read_document (reader, arena, record);
}
