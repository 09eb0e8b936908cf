/* A delimited file. The first line's letters choose the options of COPY's reader; with a '?' among
 * them, the file is imported instead, by inference. */

#include "fuzz.h"
#include "load/mr-record-reader.h"
#include "load/mr-record-writer.h"
#include "load/mr-text-input.h"
#include "value/mr-text.h"

static const struct {
  char letter;
  const char *name;
  const char *value;
} choices[] = {
  { 'q', "FIELD_OPTIONALLY_ENCLOSED_BY", "\"" },
  { 'a', "FIELD_OPTIONALLY_ENCLOSED_BY", "'" },
  { 'e', "ESCAPE", "\\" },
  { 'E', "ESCAPE", "\"" },
  { 'u', "ESCAPE_UNENCLOSED_FIELD", "" },
  { 't', "FIELD_DELIMITER", "\t" },
  { 'p', "FIELD_DELIMITER", "||" },
  { 'P', "FIELD_DELIMITER", "§" },
  { 'n', "FIELD_DELIMITER", "" },
  { 'r', "RECORD_DELIMITER", "\r\n" },
  { 'R', "RECORD_DELIMITER", ";;" },
  { 'N', "RECORD_DELIMITER", "" },
  { 'h', "SKIP_HEADER", "1" },
  { 'H', "PARSE_HEADER", "TRUE" },
  { 's', "TRIM_SPACE", "TRUE" },
  { 'b', "SKIP_BLANK_LINES", "TRUE" },
  { 'i', "REPLACE_INVALID_CHARACTERS", "TRUE" },
  { 'f', "EMPTY_FIELD_AS_NULL", "FALSE" },
  { 'm', "MULTI_LINE", "FALSE" },
  { 'o', "SKIP_BYTE_ORDER_MARK", "FALSE" },
  { '0', "NULL_IF", "NULL" MR_STRING_END MR_STRING_END },
  { 'w', "ENCODING", "WINDOWS1252" },
  { 'W', "ENCODING", "UTF16" },
  { 'j', "ENCODING", "SHIFTJIS" },
  { 'z', "COMPRESSION", "RAW_DEFLATE" },
};

static gboolean
has (const MrValue *letters, char letter)
{
  return memchr (letters->bytes.data, letter, letters->bytes.size) != NULL;
}

/* Whether the options can tell @record from every other. Those that cannot lose by design: NULL_IF
 * and TRIM_SPACE change text, and a blank line may be skipped. */
static gboolean
can_come_back (const MrRecord *record, const MrFileFormat *format)
{
  for (guint i = 0; i < record->n_fields; i++) {
    const MrValue *field = &record->fields[i];

    if (!mr_value_is_null (field) &&
        mr_file_format_is_null (format, field->bytes.data, field->bytes.size))
      return FALSE;
  }
  return !format->trims_space && !format->skips_blank_lines && format->multi_line &&
         *format->record_delimiter != '\0';
}

/* What COPY INTO a stage writes, the same format reads back. */
static void
check_round_trip (const MrRecord *record, MrFileFormat format, MrArena *arena)
{
  g_autoptr (GString) text = g_string_new (NULL);
  MrRecordWriter *writer = mr_record_writer_new (&format, fuzz_settings (), arena);

  format.charset = NULL;
  format.compression = MR_COMPRESSION_NONE;
  format.n_skipped_lines = 0;
  format.skips_byte_order_mark = format.parses_header = FALSE;
  if (!mr_record_writer_append (writer, record->fields, record->n_fields, text, NULL))
    return;

  MrValue file = mr_value_bytes (MR_TYPE_BINARY, text->str, text->len);
  int fd = fuzz_make_file (&file);
  if (mr_sniff_compression (fd) != NULL)
    return;

  g_autoptr (MrRecordReader) reader = mr_record_reader_new (fd, &format);
  MrRecord again;

  g_assert_true (mr_record_reader_next (reader, arena, &again));
  g_assert_no_error (again.fault);
  g_assert_cmpuint (again.n_fields, ==, record->n_fields);
  for (guint i = 0; i < record->n_fields; i++)
    fuzz_check_same (&record->fields[i], &again.fields[i]);
  g_assert_false (mr_record_reader_next (reader, arena, &again));
}

static void
read_records (const MrValue *file, const MrFileFormat *format, MrArena *arena)
{
  MrRecordReader *reader = mr_record_reader_new (fuzz_make_file (file), format);
  MrRecord last = { 0 };

  for (MrRecord record; mr_record_reader_next (reader, arena, &record);) {
    g_assert_cmpint (mr_record_locate (&record, 0).line, >=, MAX (last.line, 1));
    if (record.fault != NULL) {
      fuzz_check_error (record.fault, file);
      continue;
    }
    for (guint i = 0; i < record.n_fields; i++)
      g_assert_true (mr_value_is_null (&record.fields[i]) ||
                     mr_text_is_utf8 (record.fields[i].bytes.data, record.fields[i].bytes.size));
    last = record;
  }
  mr_record_reader_free (reader);
  if (last.n_fields > 0 && can_come_back (&last, format))
    check_round_trip (&last, *format, arena);
}

static MrProject *project;
static MrSession *session;

static void
close_project (void)
{
  mr_session_free (session);
  mr_project_close (project);
}

/* A file that has a plan loads. */
static void
import (const MrValue *file, const MrValue *letters)
{
  if (project == NULL) {
    fuzz_enter_scratch ();
    project = mr_project_open (&(MrProjectOptions){ 0 }, NULL);
    session = mr_project_new_session (project, "fuzz", NULL);
    g_assert_no_errno (atexit (close_project));
  }

  g_autofree char *path = g_strdup_printf ("/proc/self/fd/%d", fuzz_make_file (file));
  g_autoptr (GError) error = NULL;
  char table[] = "imported";
  const MrImportOptions options = { table, .pads_rows = has (letters, 'f'),
                                    .header =
                                        has (letters, 'h') ? MR_LINE_PRESENT : MR_LINE_INFERRED };
  g_autoptr (MrImport) plan =
      mr_import_plan (session, path, &options, &(MrImportWatch){ 0 }, &error);

  if (plan == NULL) {
    fuzz_check_error (error, file);
    return;
  }

  g_autoptr (MrStatement) drop = mr_statement_new ("DROP TABLE imported");
  g_autoptr (MrResult) summary = mr_import_run (plan, session, &(MrImportWatch){ 0 }, &error);
  g_assert_no_error (error);
  g_assert_cmpuint (mr_result_get_n_rows (summary), ==, 1);

  g_autoptr (MrResult) dropped = mr_session_execute (session, drop, NULL, NULL);
  g_assert_nonnull (dropped);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  MrValue file = mr_value_bytes (MR_TYPE_BINARY, (const char *) data, size);
  MrValue letters = fuzz_take_line (&file);
  MrOptions *options = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (choices); i++)
    if (has (&letters, choices[i].letter))
      options = mr_options_with (options, choices[i].name, choices[i].value, arena);

  const MrFileFormat *format = mr_file_format_new (options, arena, NULL);
  if (has (&letters, '?'))
    import (&file, &letters);
  else if (format != NULL)
    read_records (&file, format, arena);
  return 0;
}
