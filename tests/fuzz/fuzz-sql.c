/* A script, from splitting to its results.
 *
 * It runs on a copy of an untrusted project, on the simulated clock, so the engine runs no command,
 * sends nothing and keeps stages inside the scratch folder. fuzz-fences.c guards the rest. */

#include <glib/gstdio.h>

#include "fuzz.h"
#include "value/mr-text.h"

#define PATIENCE (300 * G_TIME_SPAN_MILLISECOND)
#define MAX_CHECKED_CELLS 2000

#define FIXTURE                                                                                    \
  "CREATE TABLE fixture (n INT, d NUMBER(10,2), f FLOAT, s VARCHAR, t TIMESTAMP_TZ, v VARIANT) "   \
  "AS SELECT $1, $2, $3, $4, $5, PARSE_JSON($6) FROM VALUES "                                      \
  "(1, 1.5, 0.1, 'a', '2027-03-01 09:00 +0100', '{\"a\":[1,{\"b\":null}]}'), "                     \
  "(1, -2, 1e300, 'É', '1970-01-01', '[1,\"x\"]'), (2, 0, 0, '', NULL, '3'), "                    \
  "(NULL, NULL, NULL, NULL, NULL, NULL)"

typedef struct {
  MrProject *project;
  MrSession *session;
} Bench;

static void
open_bench (Bench *bench, const MrProjectOptions *options)
{
  g_autoptr (GError) error = NULL;

  bench->project = mr_project_open (options, &error);
  g_assert_no_error (error);
  bench->session = mr_project_new_session (bench->project, "fuzz", &error);
  g_assert_no_error (error);
}

static void
close_bench (Bench *bench)
{
  g_clear_pointer (&bench->session, mr_session_free);
  g_clear_pointer (&bench->project, mr_project_close);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Bench, close_bench)

static const MrProjectOptions rehearsal = { .folder = "project", .clock = "2027-03-01T09:00:00Z" };

/* For scripts that only ask, since opening a project takes longer than most of them. */
static Bench shared;

static void
close_shared (void)
{
  close_bench (&shared);
}

static void
set_up (void)
{
  g_autoptr (MrStatement) fixture = mr_statement_new (FIXTURE);
  g_autoptr (GError) error = NULL;

  fuzz_enter_scratch ();
  g_assert_no_errno (g_mkdir ("local", 0700));
  g_assert_true (g_file_set_contents ("local/a.csv", "1,a\n2,\"b\"\n", -1, NULL));

  /* Nobody has trusted a store whose folder was there before it. */
  g_assert_no_errno (g_mkdir_with_parents ("project/.millrace", 0700));
  open_bench (&shared, &(MrProjectOptions){ .folder = "project" });
  mr_result_unref (mr_session_execute (shared.session, fixture, NULL, &error));
  g_assert_no_error (error);
  close_bench (&shared);

  MrProjectOptions wanting_trust = rehearsal;
  wanting_trust.needs_trust = TRUE;
  g_assert_null (mr_project_open (&wanting_trust, NULL));

  open_bench (&shared, &rehearsal);
  g_assert_no_errno (atexit (close_shared));
}

static gboolean
only_asks (const GPtrArray *script)
{
  for (guint i = 0; i < script->len; i++) {
    const char *text = ((MrStatement *) script->pdata[i])->text;

    if (g_ascii_strncasecmp (text, "SELECT", 6) != 0 || strcasestr (text, "SYSTEM$") != NULL)
      return FALSE;
  }
  return TRUE;
}

static void
check_result (const MrResult *result)
{
  g_autoptr (GString) cell = g_string_new (NULL);
  guint n_columns = mr_result_get_n_columns (result);

  for (guint i = 0; i < n_columns; i++)
    g_assert_true (g_utf8_validate (mr_result_get_column_name (result, i), -1, NULL));
  for (gsize i = 0; i < MIN (mr_result_get_n_rows (result) * n_columns, MAX_CHECKED_CELLS); i++) {
    mr_result_format_cell (result, i / n_columns, i % n_columns, MR_CELL_ISO,
                           g_string_truncate (cell, 0));
    g_assert_true (mr_text_is_utf8 (cell->str, cell->len));
  }
}

/* Where the pieces of a script end does not change its statements. */
static void
check_splitting (const MrValue *input, const GPtrArray *script)
{
  g_autoptr (MrScriptReader) reader = mr_script_reader_new ();
  guint n_found = 0;

  for (gsize at = 0, size = 1; size > 0; at += size) {
    size = MIN (1 + input->bytes.size % 61, input->bytes.size - at);
    if (size > 0)
      mr_script_reader_feed (reader, input->bytes.data + at, size);
    else
      mr_script_reader_end (reader);

    for (MrStatement *found; (found = mr_script_reader_next (reader)) != NULL; n_found++) {
      g_assert_cmpuint (n_found, <, script->len);

      const MrStatement *wanted = script->pdata[n_found];
      g_assert_cmpmem (found->text, found->size, wanted->text, wanted->size);
      mr_statement_free (found);
    }
  }
  g_assert_cmpuint (n_found, ==, script->len);
}

/* As the editor does while the script is typed. */
static void
advise (MrSession *session, const MrValue *input, GCancellable *cancellable)
{
  g_autofree char *text = g_utf8_make_valid (input->bytes.data, (gssize) input->bytes.size);
  guint length = (guint) g_utf8_strlen (text, -1);
  MrSqlText sql = { text, MR_SQL_SCRIPT, g_str_hash (text) % (length + 1) };
  g_autoptr (GPtrArray) problems = mr_session_check (session, &sql, cancellable);
  g_autoptr (GPtrArray) suggestions = mr_session_suggest (session, &sql, cancellable);

  for (guint i = 0; problems != NULL && i < problems->len; i++) {
    const MrProblem *problem = problems->pdata[i];

    g_assert_cmpuint (problem->start, <, problem->end);
    g_assert_true (g_utf8_validate (problem->message, -1, NULL));
  }
}

/* Cancels a script that takes long. libFuzzer's own time-out then finds one that ignores that. */
static void
watch (gpointer cancellable, gpointer ended)
{
  if (g_async_queue_timeout_pop (ended, PATIENCE) == NULL) {
    g_cancellable_cancel (cancellable);
    g_async_queue_pop (ended);
  }
  g_object_unref (cancellable);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  static GAsyncQueue *ended;
  static GThreadPool *watcher;

  if (watcher == NULL) {
    set_up ();
    ended = g_async_queue_new ();
    watcher = g_thread_pool_new (watch, ended, 1, TRUE, NULL);
  }

  MrValue input = mr_value_bytes (MR_TYPE_VARCHAR, (const char *) data, size);
  g_autoptr (GPtrArray) script = mr_script_split (input.bytes.data, size);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_auto (Bench) own = { 0 };

  check_splitting (&input, script);
  g_free (mr_mask_secrets (input.bytes.data, size));
  if (!only_asks (script))
    open_bench (&own, &rehearsal);

  MrSession *session = own.session != NULL ? own.session : shared.session;
  g_thread_pool_push (watcher, g_object_ref (cancellable), NULL);
  if (size % 8 == 0)
    advise (session, &input, cancellable);
  for (guint i = 0; i < script->len && !g_cancellable_is_cancelled (cancellable); i++) {
    g_autoptr (GError) error = NULL;
    g_autoptr (MrResult) result =
        mr_session_execute (session, script->pdata[i], cancellable, &error);

    if (result != NULL) {
      g_assert_no_error (error);
      check_result (result);
    } else {
      fuzz_check_error (error, &input);
      g_assert_cmpuint (mr_error_get_position (error).line, >, 0);
    }
  }
  g_async_queue_push (ended, ended);
  return 0;
}
