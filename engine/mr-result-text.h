/* Results as CSV and as JSON, a row at a time, for whoever writes them out. */

#pragma once

#include "mr-result.h"

/* Quotes are as in RFC 4180. NULL is an empty field, and the empty string is "". */
typedef struct {
  char separator;
  const char *line_end;
  MrCellStyle style;
  gboolean for_spreadsheets; /* an apostrophe goes before text that one would take for a formula */
} MrCsvDialect;

/* Both return how many fields were given an apostrophe. */
guint mr_csv_append_names (GString *text, const MrResult *result, const MrCsvDialect *dialect);
guint mr_csv_append_row (GString *text, const MrResult *result, gsize row,
                         const MrCsvDialect *dialect);

/* Bytes that are not UTF-8 are replaced. */
void mr_json_append_text (GString *json, const char *text);

/* [{"name":"N","type":"NUMBER(10,2)"}] and ["1.50"] */
void mr_json_append_columns (GString *json, const MrResult *result);
void mr_json_append_row (GString *json, const MrResult *result, gsize row);
