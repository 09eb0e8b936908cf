/* Runs each transcript in this folder, or those named as arguments, in a throwaway project. */

#include <string.h>

#include "millrace.h"
#include "mr-transcript.h"
#include "script/mr-javascript-config.h"

#define DEFAULT_ZONE "America/Los_Angeles"

static void
append_cell (GString *line, const MrResult *result, gsize row, guint column)
{
  g_autoptr (GString) cell = g_string_new (NULL);

  if (!mr_result_format_cell (result, row, column, MR_CELL_ISO, cell))
    g_string_assign (cell, "NULL");
  else if (mr_result_get_column_type (result, column).kind == MR_TYPE_BOOLEAN)
    g_string_ascii_up (cell);
  else if (cell->len == 0)
    g_string_assign (cell, "''");

  for (gsize i = 0; i < cell->len; i++) {
    if (cell->str[i] == '\n')
      g_string_append (line, "\\n");
    else if (cell->str[i] == '\t')
      g_string_append (line, "\\t");
    else if (cell->str[i] == '\0')
      g_string_append (line, "\\0");
    else
      g_string_append_c (line, cell->str[i]);
  }
}

static GPtrArray *
format_rows (const MrResult *result)
{
  GPtrArray *rows = g_ptr_array_new_with_free_func (g_free);

  for (gsize row = 0; row < mr_result_get_n_rows (result); row++) {
    GString *line = g_string_new (NULL);

    for (guint column = 0; column < mr_result_get_n_columns (result); column++)
      append_cell (g_string_append (line, column > 0 ? "\t" : ""), result, row, column);
    g_ptr_array_add (rows, g_string_free (line, FALSE));
  }
  return rows;
}

/* TRUE if @sql has an ORDER BY outside all parentheses. */
static gboolean
is_ordered (const char *sql)
{
  return g_regex_match_simple ("(\\((?:[^()]++|(?1))*\\))(*SKIP)(*FAIL)|\\border\\s+by\\b", sql,
                               G_REGEX_CASELESS, 0);
}

static int
compare_texts (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

static char *
join_rows (GPtrArray *rows, gboolean keeps_order)
{
  GString *text = g_string_new (NULL);

  if (!keeps_order)
    g_ptr_array_sort (rows, compare_texts);
  for (guint i = 0; i < rows->len; i++)
    g_string_append_printf (text, "\n    %s", (const char *) g_ptr_array_index (rows, i));
  return g_string_free (text, FALSE);
}

/* These three return what is wrong, or NULL. */
static char *
judge_rows (const MrRecord *record, const MrStatement *statement, const MrResult *result)
{
  gboolean keeps_order = is_ordered (statement->text);
  g_autoptr (GPtrArray) rows = format_rows (result);
  g_autofree char *wanted = join_rows (record->rows, keeps_order);
  g_autofree char *got = join_rows (rows, keeps_order);

  return g_str_equal (wanted, got)
             ? NULL
             : g_strdup_printf ("wrong rows\n  wanted:%s\n  got:%s", wanted, got);
}

static char *
judge_error (const MrRecord *record, const GError *error)
{
  MrPosition position = mr_error_get_position (error);
  g_autofree char *said = g_strdup_printf ("%s (%s): %s", mr_error_get_code (error),
                                           mr_error_get_sqlstate (error), error->message);

  if (record->kind == MR_RECORD_ERROR &&
      g_regex_match_simple (record->pattern, said, G_REGEX_CASELESS | G_REGEX_DOTALL, 0))
    return NULL;
  return g_strdup_printf ("unexpected error at line %u, column %u: %s",
                          record->line + position.line, position.column, said);
}

static char *
run_record (MrSession *session, const MrRecord *record)
{
  g_autoptr (GPtrArray) statements = mr_script_split (record->sql->str, record->sql->len);
  g_autoptr (MrResult) result = NULL;
  g_autoptr (GError) first_error = NULL;
  const MrStatement *statement = NULL;

  for (guint i = 0; i < statements->len; i++) {
    statement = g_ptr_array_index (statements, i);
    g_clear_pointer (&result, mr_result_unref);
    result =
        mr_session_execute (session, statement, NULL, first_error == NULL ? &first_error : NULL);
  }

  if (statement == NULL)
    return g_strdup ("the record has no statement");
  if (first_error != NULL)
    return judge_error (record, first_error);
  if (record->kind == MR_RECORD_ERROR)
    return g_strdup ("succeeded, but should fail");
  return record->kind == MR_RECORD_QUERY ? judge_rows (record, statement, result) : NULL;
}

static MrProject *
open_project (const MrTranscript *transcript, GError **error)
{
  const char *zone = g_hash_table_lookup (transcript->settings, "zone");
  const char *flags = g_hash_table_lookup (transcript->settings, "flags");
  const MrProjectOptions options = {
    .clock = g_hash_table_lookup (transcript->settings, "clock"),
    .strict = flags != NULL && strstr (flags, "--strict") != NULL,
    .trust = flags != NULL && strstr (flags, "--trust") != NULL,
  };

  g_setenv ("TZ", zone != NULL ? zone : DEFAULT_ZONE, TRUE);
  return mr_project_open (&options, error);
}

static void
test_transcript (gconstpointer path)
{
  g_autofree char *text = NULL;

  if (!HAVE_JAVASCRIPT && g_file_get_contents (path, &text, NULL, NULL) &&
      strstr (text, "LANGUAGE JAVASCRIPT") != NULL) {
    g_test_skip ("This build leaves JavaScript out");
    return;
  }
  g_autoptr (GError) error = NULL;
  g_autoptr (MrTranscript) transcript = mr_transcript_load (path, &error);
  g_autoptr (MrProject) project = transcript != NULL ? open_project (transcript, &error) : NULL;
  g_autoptr (MrSession) session =
      project != NULL ? mr_project_new_session (project, "transcript", &error) : NULL;

  if (session == NULL) {
    g_test_fail_printf ("%s", error->message);
    return;
  }

  g_assert_cmpuint (transcript->records->len, >, 0);
  for (guint i = 0; i < transcript->records->len; i++) {
    const MrRecord *record = g_ptr_array_index (transcript->records, i);
    g_autofree char *fault = run_record (session, record);

    if (fault != NULL) {
      g_printerr ("%s:%u: %s\n", (const char *) path, record->line, fault);
      g_test_fail ();
    }
  }
}

static void
add_transcript (const char *path)
{
  g_autofree char *file = g_path_get_basename (path);
  g_autofree char *name = g_strdup_printf ("/sql/%.*s", (int) strcspn (file, "."), file);

  g_test_add_data_func_full (name, g_strdup (path), test_transcript, g_free);
}

static void
add_all_transcripts (void)
{
  g_autoptr (GDir) folder = g_dir_open (TRANSCRIPT_FOLDER, 0, NULL);
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);

  g_assert_nonnull (folder);
  for (const char *file = g_dir_read_name (folder); file != NULL; file = g_dir_read_name (folder))
    if (g_str_has_suffix (file, ".slt"))
      g_ptr_array_add (paths, g_build_filename (TRANSCRIPT_FOLDER, file, NULL));

  /* The folder's own order differs from one disk to the next. */
  g_ptr_array_sort (paths, compare_texts);
  for (guint i = 0; i < paths->len; i++)
    add_transcript (paths->pdata[i]);
}

static void
ignore_message (const char *domain, GLogLevelFlags level, const char *message, gpointer data)
{
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_set_nonfatal_assertions ();

  /* GLib announces each isolated folder, which would bury a failure. */
  g_log_set_handler ("GLib", G_LOG_LEVEL_DEBUG, ignore_message, NULL);

  if (argc == 1)
    add_all_transcripts ();
  for (int i = 1; i < argc; i++)
    add_transcript (argv[i]);
  return g_test_run ();
}
