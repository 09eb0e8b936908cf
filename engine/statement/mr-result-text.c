/* Results as CSV and as JSON. */

#include "mr-result-text.h"

#include <string.h>

/* Spreadsheets pass over blanks, controls and invisible characters, and some take the wide forms of
 * the signs too. A signed number is read as that number, and nothing more. */
static gboolean
looks_like_formula (const GString *field)
{
  static const char *const signs[] = { "=", "@", "＝", "＠", "＋", "－" };
  const char *end = field->str + field->len;
  const char *first = field->str;

  while (first < end && !g_unichar_isgraph (g_utf8_get_char (first)))
    first = g_utf8_next_char (first);
  if (first < end && (*first == '+' || *first == '-'))
    return first + 1 + strspn (first + 1, "0123456789.") != end;
  for (gsize i = 0; first < end && i < G_N_ELEMENTS (signs); i++)
    if (*first == *signs[i] && g_str_has_prefix (first, signs[i]))
      return TRUE;
  return FALSE;
}

static gboolean
guard_field (GString *field, const MrCsvDialect *dialect)
{
  gboolean guards = dialect->for_spreadsheets && looks_like_formula (field);

  if (guards)
    g_string_prepend_c (field, '\'');
  return guards;
}

static void
append_field (GString *text, const GString *field, const MrCsvDialect *dialect)
{
  /* In many locales a spreadsheet splits at semicolons, and what follows one would start a cell. */
  const char special[] = {
    dialect->separator, '"', '\r', '\n', dialect->for_spreadsheets ? ';' : '\0', '\t', '\0'
  };

  if (field->len > 0 && strcspn (field->str, special) == field->len) {
    g_string_append_len (text, field->str, (gssize) field->len);
    return;
  }

  g_string_append_c (text, '"');
  for (gsize i = 0; i < field->len; i++) {
    if (field->str[i] == '"')
      g_string_append_c (text, '"');
    g_string_append_c (text, field->str[i]);
  }
  g_string_append_c (text, '"');
}

guint
mr_csv_append_names (GString *text, const MrResult *result, const MrCsvDialect *dialect)
{
  g_autoptr (GString) name = g_string_new (NULL);
  guint n_guarded = 0;

  for (guint column = 0; column < mr_result_get_n_columns (result); column++) {
    if (column > 0)
      g_string_append_c (text, dialect->separator);
    n_guarded +=
        guard_field (g_string_assign (name, mr_result_get_column_name (result, column)), dialect);
    append_field (text, name, dialect);
  }
  g_string_append (text, dialect->line_end);
  return n_guarded;
}

guint
mr_csv_append_row (GString *text, const MrResult *result, gsize row, const MrCsvDialect *dialect)
{
  g_autoptr (GString) cell = g_string_new (NULL);
  guint n_guarded = 0;

  for (guint column = 0; column < mr_result_get_n_columns (result); column++) {
    if (column > 0)
      g_string_append_c (text, dialect->separator);
    if (!mr_result_format_cell (result, row, column, dialect->style, g_string_truncate (cell, 0)))
      continue;
    if (mr_result_get_column_type (result, column).kind == MR_TYPE_VARCHAR)
      n_guarded += guard_field (cell, dialect);
    append_field (text, cell, dialect);
  }
  g_string_append (text, dialect->line_end);
  return n_guarded;
}

/* @string is UTF-8, and may hold NULs. */
static void
append_sized_string (GString *text, const char *string, gsize size)
{
  g_string_append_c (text, '"');
  for (gsize i = 0; i < size; i++) {
    guchar byte = (guchar) string[i];

    if (byte == '"' || byte == '\\')
      g_string_append_c (g_string_append_c (text, '\\'), string[i]);
    else if (byte == '\n')
      g_string_append (text, "\\n");
    else if (byte == '\t')
      g_string_append (text, "\\t");
    else if (byte < 0x20 || byte == 0x7F)
      g_string_append_printf (text, "\\u%04x", byte);
    else if (byte == 0xC2 && (guchar) string[i + 1] < 0xA0) /* terminals obey these controls too */
      g_string_append_printf (text, "\\u%04x", (guchar) string[++i]);
    else
      g_string_append_c (text, string[i]);
  }
  g_string_append_c (text, '"');
}

void
mr_json_append_text (GString *json, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);

  append_sized_string (json, valid, strlen (valid));
}

void
mr_json_append_columns (GString *json, const MrResult *result)
{
  g_string_append_c (json, '[');
  for (guint column = 0; column < mr_result_get_n_columns (result); column++) {
    g_autofree char *type = mr_type_to_string (mr_result_get_column_type (result, column));

    g_string_append (json, column > 0 ? ",{\"name\":" : "{\"name\":");
    mr_json_append_text (json, mr_result_get_column_name (result, column));
    g_string_append_printf (json, ",\"type\":\"%s\"}", type);
  }
  g_string_append_c (json, ']');
}

void
mr_json_append_row (GString *json, const MrResult *result, gsize row)
{
  g_autoptr (GString) cell = g_string_new (NULL);

  g_string_append_c (json, '[');
  for (guint column = 0; column < mr_result_get_n_columns (result); column++) {
    if (column > 0)
      g_string_append_c (json, ',');

    if (!mr_result_format_cell (result, row, column, MR_CELL_ISO, g_string_truncate (cell, 0)))
      g_string_append (json, "null");
    else if (mr_result_get_column_type (result, column).kind == MR_TYPE_BOOLEAN)
      g_string_append (json, cell->str);
    else
      append_sized_string (json, cell->str, cell->len);
  }
  g_string_append_c (json, ']');
}
