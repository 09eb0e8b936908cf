#include "load/mr-file-format.h"

#include "base/mr-fail.h"
#include "syntax/mr-parser.h"

#define BOTH (MR_FILE_CSV | MR_FILE_JSON)

const MrOption mr_format_options[] = {
  { "TYPE", MR_OPTION_CHOICE, "CSV", "CSV, JSON, AVRO, ORC, PARQUET, XML", BOTH },
  { "RECORD_DELIMITER", MR_OPTION_DELIMITER, "\n", NULL, MR_FILE_CSV },
  { "FIELD_DELIMITER", MR_OPTION_DELIMITER, ",", NULL, MR_FILE_CSV },
  { "FILE_EXTENSION", MR_OPTION_TEXT, NULL, NULL, BOTH },
  { "SKIP_HEADER", MR_OPTION_COUNT, "0", NULL, MR_FILE_CSV },
  { "PARSE_HEADER", MR_OPTION_FLAG, "FALSE", NULL, MR_FILE_CSV },
  { "DATE_FORMAT", MR_OPTION_TEXT, "AUTO", NULL, BOTH },
  { "TIME_FORMAT", MR_OPTION_TEXT, "AUTO", NULL, BOTH },
  { "TIMESTAMP_FORMAT", MR_OPTION_TEXT, "AUTO", NULL, BOTH },
  { "BINARY_FORMAT", MR_OPTION_CHOICE, "HEX", "HEX, BASE64, UTF8, UTF-8", BOTH },
  { "ESCAPE", MR_OPTION_CHARACTER, "", NULL, MR_FILE_CSV },
  { "ESCAPE_UNENCLOSED_FIELD", MR_OPTION_CHARACTER, "\\", NULL, MR_FILE_CSV },
  { "TRIM_SPACE", MR_OPTION_FLAG, "FALSE", NULL, BOTH },
  { "FIELD_OPTIONALLY_ENCLOSED_BY", MR_OPTION_CHARACTER, "", NULL, MR_FILE_CSV },
  { "NULL_IF", MR_OPTION_STRINGS, "\\N" MR_STRING_END, NULL, BOTH },
  { "COMPRESSION", MR_OPTION_CHOICE, "AUTO",
    "AUTO, GZIP, BZ2, BROTLI, ZSTD, DEFLATE, RAW_DEFLATE, NONE, SNAPPY, LZO", BOTH },
  { "ERROR_ON_COLUMN_COUNT_MISMATCH", MR_OPTION_FLAG, "TRUE", NULL, MR_FILE_CSV },
  { "VALIDATE_UTF8", MR_OPTION_REFUSED, "TRUE", NULL, MR_FILE_CSV },
  { "SKIP_BLANK_LINES", MR_OPTION_FLAG, "FALSE", NULL, MR_FILE_CSV },
  { "REPLACE_INVALID_CHARACTERS", MR_OPTION_FLAG, "FALSE", NULL, BOTH },
  { "EMPTY_FIELD_AS_NULL", MR_OPTION_FLAG, "TRUE", NULL, MR_FILE_CSV },
  { "SKIP_BYTE_ORDER_MARK", MR_OPTION_FLAG, "TRUE", NULL, BOTH },
  { "ENCODING", MR_OPTION_TEXT, "UTF8", NULL, MR_FILE_CSV },
  { "MULTI_LINE", MR_OPTION_FLAG, "TRUE", NULL, BOTH },
  { "ENABLE_OCTAL", MR_OPTION_REFUSED, "FALSE", NULL, MR_FILE_JSON },
  { "ALLOW_DUPLICATE", MR_OPTION_FLAG, "FALSE", NULL, MR_FILE_JSON },
  { "STRIP_OUTER_ARRAY", MR_OPTION_FLAG, "FALSE", NULL, MR_FILE_JSON },
  { "STRIP_NULL_VALUES", MR_OPTION_FLAG, "FALSE", NULL, MR_FILE_JSON },
  { "IGNORE_UTF8_ERRORS", MR_OPTION_FLAG, "FALSE", NULL, MR_FILE_JSON },
  { "FORMAT_NAME", MR_OPTION_NESTED },
  { "COMMENT", MR_OPTION_NESTED },
  /* Of the types that are refused, so that the error names the type. */
  { "BINARY_AS_TEXT" },
  { "SNAPPY_COMPRESSION" },
  { "USE_LOGICAL_TYPE" },
  { "USE_VECTORIZED_SCANNER" },
  { "STRIP_OUTER_ELEMENT" },
  { "PRESERVE_SPACE" },
  { "DISABLE_AUTO_CONVERT" },
  { NULL },
};

static const char *
get_text (MrOptions *options, const char *name)
{
  return mr_options_get (options, name, mr_option_find (mr_format_options, name)->fallback);
}

static gboolean
get_flag (MrOptions *options, const char *name)
{
  return g_str_equal (get_text (options, name), "TRUE");
}

static const char *
get_unless (MrOptions *options, const char *name, const char *nothing)
{
  const char *text = get_text (options, name);

  return text != NULL && g_ascii_strcasecmp (text, nothing) != 0 ? text : NULL;
}

static gboolean
read_type (MrOptions *options, MrFileFormat *format, MrArena *arena, GError **error)
{
  const char *type = get_text (options, "TYPE");

  format->type = g_str_equal (type, "JSON") ? MR_FILE_JSON : MR_FILE_CSV;
  if (format->type == MR_FILE_CSV && !g_str_equal (type, "CSV"))
    return mr_unsupported (error, MR_NO_SPAN, mr_arena_printf (arena, "TYPE = %s", type));

  for (const MrOption *option = mr_format_options; option->name != NULL; option++)
    if (!(option->applies_to & format->type) && mr_options_get (options, option->name, NULL))
      return mr_fail (error, MR_ERROR_INVALID_PROPERTY,
                      _ ("Option %s is not valid for file format type %s."), option->name, type);
  return TRUE;
}

static gboolean
read_compression (MrOptions *options, MrFileFormat *format, MrArena *arena, GError **error)
{
  static const char *const names[] = { "AUTO", "NONE", "GZIP", "DEFLATE", "RAW_DEFLATE" };
  const char *name = get_text (options, "COMPRESSION");

  for (format->compression = 0; format->compression < G_N_ELEMENTS (names); format->compression++)
    if (g_str_equal (names[format->compression], name))
      return TRUE;
  return mr_unsupported (error, MR_NO_SPAN, mr_arena_printf (arena, "COMPRESSION = %s", name));
}

/* Snowflake's names have no punctuation, and iconv's do. */
static const char *
name_for_iconv (const char *name, MrArena *arena)
{
  static const char *const prefixes[][2] = {
    { "EUC", "EUC-" },   { "ISO2022", "ISO-2022-" }, { "ISO8859", "ISO-8859-" },
    { "KOI8", "KOI8-" }, { "SHIFTJIS", "SJIS" },     { "UTF", "UTF-" },
    { "WINDOWS", "CP" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (prefixes); i++)
    if (g_str_has_prefix (name, prefixes[i][0]))
      return mr_arena_printf (arena, "%s%s", prefixes[i][1], name + strlen (prefixes[i][0]));
  return name;
}

/* Not by making a GCharsetConverter, whose failure crashes GNU libiconv. */
static gboolean
is_known_charset (const char *charset)
{
  g_autofree char *nothing = g_convert ("", 0, "UTF-8", charset, NULL, NULL, NULL);

  return *charset != '\0' && nothing != NULL;
}

static gboolean
read_encoding (MrOptions *options, MrFileFormat *format, MrArena *arena, GError **error)
{
  const char *written = get_text (options, "ENCODING");
  char *name = mr_arena_alloc0 (arena, strlen (written) + 1);
  gsize size = 0;

  for (const char *at = written; *at != '\0'; at++)
    if (g_ascii_isalnum (*at))
      name[size++] = g_ascii_toupper (*at);
  if (g_str_equal (name, "UTF8"))
    return TRUE;

  format->charset = name_for_iconv (name, arena);
  return is_known_charset (format->charset) ||
         mr_fail (error, MR_ERROR_INVALID_PROPERTY, _ ("Invalid value [%s] for %s: it takes %s."),
                  written, "ENCODING",
                  _ ("a character set such as UTF8, WINDOWS1252, ISO88591 or UTF16"));
}

static gboolean
check_together (const MrFileFormat *format, GError **error)
{
  const char *field = format->field_delimiter;
  const char *record = format->record_delimiter;
  const char *fault = NULL;

  if (*field != '\0' && *record != '\0' && (strstr (field, record) || strstr (record, field)))
    fault = _ ("FIELD_DELIMITER and RECORD_DELIMITER cannot hold one another.");
  else if (format->enclosure != '\0' && strchr (field, format->enclosure) != NULL)
    fault = _ ("FIELD_DELIMITER cannot hold the character of FIELD_OPTIONALLY_ENCLOSED_BY.");
  else if (format->parses_header && format->n_skipped_lines > 0)
    fault = _ ("SKIP_HEADER cannot be used with PARSE_HEADER = TRUE, which reads the first line.");
  return fault == NULL || mr_fail (error, MR_ERROR_INVALID_PROPERTY, "%s", fault);
}

MrFileFormat *
mr_file_format_new (MrOptions *options, MrArena *arena, GError **error)
{
  MrFileFormat *format = mr_arena_new0 (arena, MrFileFormat, 1);

  /* The format borrows from this copy. */
  options = mr_options_merge (options, NULL, arena);
  *format = (MrFileFormat){
    .skips_byte_order_mark = get_flag (options, "SKIP_BYTE_ORDER_MARK"),
    .replaces_invalid = get_flag (options, "REPLACE_INVALID_CHARACTERS") ||
                        get_flag (options, "IGNORE_UTF8_ERRORS"),
    .multi_line = get_flag (options, "MULTI_LINE"),
    .trims_space = get_flag (options, "TRIM_SPACE"),
    .null_if = mr_strings_split (get_text (options, "NULL_IF"), arena),
    .date_format = get_unless (options, "DATE_FORMAT", "AUTO"),
    .time_format = get_unless (options, "TIME_FORMAT", "AUTO"),
    .timestamp_format = get_unless (options, "TIMESTAMP_FORMAT", "AUTO"),
    .binary_format = get_text (options, "BINARY_FORMAT"),
    .extension = get_unless (options, "FILE_EXTENSION", "NONE"),
    .record_delimiter = get_text (options, "RECORD_DELIMITER"),
    .field_delimiter = get_text (options, "FIELD_DELIMITER"),
    .enclosure = *get_text (options, "FIELD_OPTIONALLY_ENCLOSED_BY"),
    .escape = *get_text (options, "ESCAPE"),
    .bare_escape = *get_text (options, "ESCAPE_UNENCLOSED_FIELD"),
    .n_skipped_lines = mr_options_get_count (options, "SKIP_HEADER", 0),
    .parses_header = get_flag (options, "PARSE_HEADER"),
    .skips_blank_lines = get_flag (options, "SKIP_BLANK_LINES"),
    .checks_field_count = get_flag (options, "ERROR_ON_COLUMN_COUNT_MISMATCH"),
    .empty_is_null = get_flag (options, "EMPTY_FIELD_AS_NULL"),
    .allows_duplicates = get_flag (options, "ALLOW_DUPLICATE"),
    .strips_outer_array = get_flag (options, "STRIP_OUTER_ARRAY"),
    .strips_nulls = get_flag (options, "STRIP_NULL_VALUES"),
  };
  return read_type (options, format, arena, error) &&
                 read_compression (options, format, arena, error) &&
                 read_encoding (options, format, arena, error) && check_together (format, error)
             ? format
             : NULL;
}

/* @name is used if @text is NULL. */
static const MrObject *
find_format (const MrLookup *lookup, const char *text, MrAstName name, GError **error)
{
  const MrObject *format =
      text == NULL || mr_parse_name (text, lookup->arena, &name, error)
          ? mr_catalog_resolve (lookup->catalog, MR_OBJECT_FILE_FORMAT, &name, lookup->where, error)
          : NULL;

  if (format != NULL && mr_rights_check (lookup->rights, format, "USAGE", error))
    return format;
  mr_error_relocate (error, MR_NO_SPAN);
  return NULL;
}

MrOptions *
mr_format_options_read (const MrLookup *lookup, const MrAstProperty *given, GError **error)
{
  const MrAstProperty *named =
      given->kind == MR_AST_PROPERTY_LIST ? mr_find_property (&given->items, "FORMAT_NAME") : given;
  MrOptions *options =
      mr_options_edit (NULL, mr_format_options, &given->items, given->name, lookup->arena, error);

  if (options == NULL || named == NULL)
    return options;

  const MrObject *format = find_format (
      lookup, named->kind == MR_AST_PROPERTY_NAME ? NULL : named->text, named->value_name, error);
  if (format == NULL) {
    mr_error_locate (error, named->span);
    return NULL;
  }

  g_autofree char *name = mr_catalog_qualify (lookup->catalog, format);
  return mr_options_with (options, "FORMAT_NAME", name, lookup->arena);
}

MrOptions *
mr_format_options_expand (const MrLookup *lookup, MrOptions *options, GError **error)
{
  const char *name = mr_options_get (options, "FORMAT_NAME", NULL);
  const MrObject *named = name != NULL ? find_format (lookup, name, (MrAstName){ 0 }, error) : NULL;

  if (name != NULL && named == NULL)
    return NULL;
  return mr_options_merge (named != NULL ? mr_object_get_options (named, MR_FORMAT_OPTIONS) : NULL,
                           mr_options_with (options, "FORMAT_NAME", NULL, lookup->arena),
                           lookup->arena);
}

MrFileFormat *
mr_file_format_find (const MrLookup *lookup, const MrAstProperty *given, MrOptions *fallback,
                     GError **error)
{
  MrOptions *options = given != NULL ? mr_format_options_read (lookup, given, error) : fallback;

  if (given != NULL && options == NULL)
    return NULL;

  options = mr_format_options_expand (lookup, options, error);
  MrFileFormat *format =
      options != NULL ? mr_file_format_new (options, lookup->arena, error) : NULL;
  if (format == NULL && given != NULL)
    mr_error_locate (error, given->span);
  return format;
}
