/* Names and errors stay text in the window: neither markup nor SQL. Broken markup is a warning,
 * which is fatal here. Sound markup that was obeyed leaves the text without its tags. */

#include <glib/gstdio.h>

#include "canvas/mr-graph-view.h"
#include "harness.h"
#include "history/mr-attempt-details.h"
#include "history/mr-away-bar.h"
#include "inspector/mr-definition-tab.h"
#include "inspector/mr-field.h"
#include "inspector/mr-inspector.h"
#include "inspector/mr-settings.h"
#include "model/mr-edit-log.h"
#include "model/mr-flow.h"
#include "mr-test-sql.h"

/* No slash, so that it can name a folder. The first is sound as markup, and the second is not. */
static const char *const tails[] = { "Q&amp;Z", "Q&amp;Z<b>'\"\\_$$;--" };

static const char *tail;
static MrWindow *window;
static MrWorkspace *workspace;

static void
check_text (const char *text)
{
  if (text != NULL && strstr (text, "Q&Z") != NULL)
    g_error ("A name was read as markup in: %s", text);
}

/* Returns how many labels and tooltips have the name. */
static guint
check_widgets (GtkWidget *widget)
{
  const char *texts[] = { GTK_IS_LABEL (widget) ? gtk_label_get_text (GTK_LABEL (widget)) : NULL,
                          gtk_widget_get_tooltip_text (widget) };
  guint count = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++) {
    check_text (texts[i]);
    count += texts[i] != NULL && strstr (texts[i], "Q&amp;Z") != NULL;
  }
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    count += check_widgets (child);
  return count;
}

static void
check_window (void)
{
  harness_wait_until_idle ();
  g_assert_cmpuint (check_widgets (GTK_WIDGET (window)), >, 0);
}

/* With each # as the tail in an identifier, and each ~ as it is in a string. */
static char *
fill_in (const char *sql)
{
  g_autofree char *identifier = mr_quote_identifier (tail);
  g_autofree char *literal = mr_quote_string (tail);
  GString *text = g_string_new (sql);

  identifier[strlen (identifier) - 1] = literal[strlen (literal) - 1] = '\0';
  g_string_replace (text, "#", identifier + 1, 0);
  g_string_replace (text, "~", literal + 1, 0);
  return g_string_free (text, FALSE);
}

static const MrTaskInfo *
find_task (char letter)
{
  GPtrArray *tasks = mr_workspace_get_overview (workspace)->tasks;

  for (guint i = 0; i < tasks->len; i++) {
    const MrTaskInfo *task = tasks->pdata[i];

    if (task->name[0] == letter && g_str_equal (task->name + 1, tail))
      return task;
  }
  return NULL;
}

static gboolean
has_rows (MrSession *session, const char *sql, const char *rows)
{
  g_autofree char *filled = fill_in (sql);
  g_autofree char *found = mr_test_ask (session, filled);

  return !mr_edit_log_is_busy (mr_workspace_get_edits (workspace)) && g_str_equal (found, rows);
}

#define WAIT_FOR_TASKS(condition, count)                                                           \
  WAIT_UNTIL (has_rows (session,                                                                   \
                        "SHOW TASKS IN DATABASE; SELECT COUNT_IF(" condition ") "                  \
                        "FROM TABLE(RESULT_SCAN(LAST_QUERY_ID()))",                                \
                        count))

static MrField *
find_field (GtkWidget *widget, const char *setting)
{
  MrField *found =
      MR_IS_FIELD (widget) && g_str_equal (mr_field_get_setting (MR_FIELD (widget)), setting)
          ? MR_FIELD (widget)
          : NULL;

  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL && found == NULL;
       child = gtk_widget_get_next_sibling (child))
    found = find_field (child, setting);
  return found;
}

static void
edit_graph (MrSession *session)
{
  GtkWidget *graph = harness_await (window, MR_TYPE_GRAPH_VIEW, NULL);
  gint64 a = find_task ('a')->id;
  gint64 b = find_task ('b')->id;

  gtk_widget_activate_action (graph, "graph.link", "(xx)", a, b);
  WAIT_FOR_TASKS ("\"predecessors\"::VARCHAR <> '[]'", "1");
  WAIT_UNTIL (find_task ('b')->root_id == a);
  gtk_widget_activate_action (graph, "graph.link", "(xx)", b, a);
  harness_await (window, ADW_TYPE_TOAST_OVERLAY, "cycle");
  check_window ();

  gtk_widget_activate_action (graph, "graph.resume-graph", "x", a);
  WAIT_FOR_TASKS ("\"state\" = 'started'", "2");
  gtk_widget_activate_action (graph, "graph.delete", "x", b);
  WAIT_FOR_TASKS ("TRUE", "1");
  gtk_widget_activate_action (graph, "graph.undo", NULL);
  WAIT_FOR_TASKS ("\"name\" = 'b~'", "1");
  check_window ();
}

static void
edit_in_inspector (MrSession *session)
{
  g_autofree char *comment = g_strconcat ("new ", tail, NULL);

  mr_graph_view_reveal_task (harness_find (window, MR_TYPE_GRAPH_VIEW, NULL), find_task ('a')->id);

  MrField *field = find_field (harness_await (window, MR_TYPE_INSPECTOR, "Statements"), "COMMENT");
  WAIT_UNTIL (mr_watch_get_definition (mr_field_get_watch (field)) != NULL);
  check_window ();
  mr_edit_log_apply (mr_workspace_get_edits (workspace),
                     mr_setting_write (mr_field_get_watch (field), "COMMENT", "", comment, NULL),
                     NULL, NULL);
  WAIT_FOR_TASKS ("\"comment\" = 'new ~'", "1");
  check_window ();
}

static void
test_names (gconstpointer data)
{
  tail = data;

  g_autofree char *folder = harness_project_path (tail, NULL);
  g_autofree char *script =
      fill_in ("CREATE SCHEMA \"#\"; CREATE TABLE \"t#\" (\"#\" INT COMMENT '~') COMMENT = '~';"
               "CREATE STREAM \"s#\" ON TABLE \"t#\"; INSERT INTO \"t#\" VALUES (1);"
               "CREATE TASK \"a#\" SCHEDULE = '1 HOUR' COMMENT = '~' ON_FAILURE = $$SELECT 1$$ "
               "WHEN '~' <> '' AS BEGIN SYSTEM$LOG_INFO('~'); SELECT '~'::INT; END;"
               "CREATE TASK \"b#\" AS SELECT '~'; EXECUTE TASK \"a#\"; SELECT SYSTEM$AWAIT_TASKS();"
               "SELECT '~' \"#\"");

  window = harness_open_project (tail, NULL);
  workspace = mr_window_get_workspace (window);
  harness_run_sql (window, script);
  WAIT_UNTIL (find_task ('b') != NULL);
  check_window ();

  g_autoptr (MrProject) project = mr_test_open_project ((MrProjectOptions){ folder });
  g_autoptr (MrSession) session = mr_test_new_session (project, tail);
  g_autoptr (GPtrArray) click = mr_batch_new_script ();
  g_autofree char *failing = fill_in ("EXECUTE TASK \"no#\"");
  mr_batch_add_to_script (click, "%s", failing);
  g_object_unref (mr_workspace_send (workspace, click));
  WAIT_UNTIL (harness_shows (window, "noQ&amp;Z"));
  check_window ();

  edit_graph (session);
  edit_in_inspector (session);

  g_autofree char *key = fill_in ("TABLE MAIN.\"#\".\"t#\"");
  GtkWidget *graph = harness_find (window, MR_TYPE_GRAPH_VIEW, NULL);
  gtk_widget_activate_action (graph, "workbench.show-definition", "s", key);
  harness_await (window, MR_TYPE_DEFINITION_TAB, NULL);
  check_window ();
  harness_close_window (window);

  /* What failed while the window was closed is told in a summary. */
  g_autofree char *again = fill_in ("EXECUTE TASK \"#\".\"a#\"; SELECT SYSTEM$AWAIT_TASKS()");
  mr_test_run (session, "%s", again);
  window = harness_open_project (tail, NULL);
  workspace = mr_window_get_workspace (window);
  g_assert_cmpuint (check_widgets (harness_await (window, MR_TYPE_AWAY_BAR, "away")), >, 0);
  WAIT_UNTIL (find_task ('a') != NULL && find_task ('a')->last != NULL);
  gtk_widget_activate_action (harness_find (window, MR_TYPE_GRAPH_VIEW, NULL),
                              "workbench.show-attempt", "x", find_task ('a')->last->id);
  harness_await (window, MR_TYPE_ATTEMPT_DETAILS, "Q&amp;Z");
  check_window ();
  harness_close_window (window);

  window = harness_new_window ();
  harness_await (window, ADW_TYPE_ACTION_ROW, tail);
  check_window ();
  gtk_window_close (GTK_WINDOW (window));
  harness_wait_for_no_window ();
}

static void
test_untrusted (void)
{
  g_autofree char *mine = harness_project_path ("mine", NULL);
  g_autofree char *theirs = harness_project_path ("theirs", NULL);
  g_autofree char *link = harness_project_path ("theirs", "linked.sql");
  g_autofree char *private = harness_project_path ("private", NULL);

  window = harness_open_project ("mine", NULL);
  harness_run_sql (window, "CREATE TABLE t (n INT); CREATE VIEW v AS SELECT n FROM t;"
                           "CREATE STREAM s ON VIEW v; INSERT INTO t VALUES (1)");
  harness_close_window (window);
  g_assert_no_errno (g_rename (mine, theirs));
  g_assert_true (g_file_set_contents (private, "private", -1, NULL));
  g_assert_no_errno (symlink (private, link));

  window = harness_open_project ("theirs", NULL);
  workspace = mr_window_get_workspace (window);
  MrFlow *flow = mr_flow_new (workspace);
  WAIT_UNTIL (mr_flow_get_picture (flow) != NULL);
  g_assert_cmpuint (g_hash_table_size (mr_flow_get_picture (flow)->streams), ==, 0);
  g_assert_false (g_strv_contains (mr_workspace_get_worksheets (workspace), link));

  harness_click_button (window, "Trust");
  WAIT_UNTIL (g_hash_table_size (mr_flow_get_picture (flow)->streams) == 1);
  g_object_unref (flow);
  WAIT_UNTIL (g_strv_contains (mr_workspace_get_worksheets (workspace), link));
  harness_close_window (window);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  harness_start ();
  g_test_add_data_func ("/text/sound-markup", tails[0], test_names);
  g_test_add_data_func ("/text/broken-markup", tails[1], test_names);
  g_test_add_func ("/text/untrusted", test_untrusted);

  int status = g_test_run ();
  harness_stop ();
  return status;
}
