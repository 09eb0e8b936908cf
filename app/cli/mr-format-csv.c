/* Query results as RFC 4180 has them: safe to open in a spreadsheet, or exact. */

#include <glib/gi18n.h>

#include "mr-diagnostic.h"
#include "mr-format.h"

static void
write_as (MrOutput *output, const MrResult *result, gboolean for_spreadsheets)
{
  const MrCsvDialect dialect = { ',', "\r\n", MR_CELL_ISO, for_spreadsheets };

  if (!mr_result_is_query (result))
    return;
  if (output->n_results++ > 0)
    g_string_append (output->text, dialect.line_end);

  gsize n_guarded = mr_csv_append_names (output->text, result, &dialect);
  for (gsize row = 0; row < mr_result_get_n_rows (result) && mr_output_proceed (output); row++)
    n_guarded += mr_csv_append_row (output->text, result, row, &dialect);
  if (n_guarded == 0)
    return;

  g_autofree char *notice = g_strdup_printf (
      ngettext (
          "%zu value starts like a spreadsheet's formula, so an apostrophe was put before it. "
          "--format exact-csv changes nothing.",
          "%zu values start like a spreadsheet's formula, so an apostrophe was put before "
          "each. --format exact-csv changes nothing.",
          n_guarded),
      n_guarded);
  mr_complain (notice);
}

static void
write_guarded (MrOutput *output, const MrStatement *statement, const MrResult *result)
{
  write_as (output, result, TRUE);
}

static void
write_exact (MrOutput *output, const MrStatement *statement, const MrResult *result)
{
  write_as (output, result, FALSE);
}

const MrFormat mr_format_csv = { "csv", write_guarded, NULL };
const MrFormat mr_format_exact_csv = { "exact-csv", write_exact, NULL };
