/* File formats: their options, and what those come to for a reader or a writer. */

#pragma once

#include "catalog/mr-rights.h"
#include "load/mr-options.h"

/* The field that holds the format's MrOptions in a file format, a stage or a table. */
#define MR_FORMAT_OPTIONS "format"

typedef enum {
  MR_FILE_CSV = 1 << 0,
  MR_FILE_JSON = 1 << 1,
} MrFileType;

typedef enum {
  MR_COMPRESSION_AUTO,
  MR_COMPRESSION_NONE,
  MR_COMPRESSION_GZIP,
  MR_COMPRESSION_DEFLATE,
  MR_COMPRESSION_RAW_DEFLATE,
} MrCompression;

typedef struct {
  MrFileType type;
  MrCompression compression;
  const char *charset; /* as iconv names it; NULL for UTF-8 */
  gboolean skips_byte_order_mark;
  gboolean replaces_invalid;
  gboolean multi_line;
  gboolean trims_space;
  MrList null_if;          /* char */
  const char *date_format; /* these three are NULL for AUTO */
  const char *time_format;
  const char *timestamp_format;
  const char *binary_format;
  const char *extension; /* nullable */

  const char *record_delimiter; /* these two are empty for NONE */
  const char *field_delimiter;
  char enclosure; /* these three are 0 for NONE */
  char escape;
  char bare_escape;
  gint64 n_skipped_lines;
  gboolean parses_header;
  gboolean skips_blank_lines;
  gboolean checks_field_count;
  gboolean empty_is_null;

  gboolean allows_duplicates;
  gboolean strips_outer_array;
  gboolean strips_nulls;
  gboolean keeps_digits; /* for an import: see MR_JSON_LOSSLESS */
} MrFileFormat;

/* Each applies to some MrFileType. */
extern const MrOption mr_format_options[];

/* Checks that @options fit together. Without any, it is Snowflake's default: CSV. */
MrFileFormat *mr_file_format_new (MrOptions *options, MrArena *arena, GError **error);

static inline const char *
mr_file_format_get_time_format (const MrFileFormat *format, MrTypeKind kind)
{
  return kind == MR_TYPE_DATE          ? format->date_format
         : kind == MR_TYPE_TIME        ? format->time_format
         : mr_type_is_timestamp (kind) ? format->timestamp_format
                                       : NULL;
}

/* Where names are looked up, by whom, and where what is found is kept. */
typedef struct {
  const MrCatalog *catalog;
  MrNamespace where;
  MrRights *rights;
  MrArena *arena;
} MrLookup;

/* The options of FILE_FORMAT = name or (…). A FORMAT_NAME among them is qualified. */
MrOptions *mr_format_options_read (const MrLookup *lookup, const MrAstProperty *given,
                                   GError **error);

/* @options over those of the format that they name, if they name one. */
MrOptions *mr_format_options_expand (const MrLookup *lookup, MrOptions *options, GError **error);

/* The format that is @given (nullable), else that of @fallback. */
MrFileFormat *mr_file_format_find (const MrLookup *lookup, const MrAstProperty *given,
                                   MrOptions *fallback, GError **error);

static inline MrOptions *
mr_object_get_options (const MrObject *object, const char *field)
{
  return mr_object_get (object, field, G_VARIANT_TYPE ("a{ss}"));
}
