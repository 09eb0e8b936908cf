/* The inspector and definition tabs in the real window, checked against the catalog. */

#include "canvas/mr-data-card.h"
#include "canvas/mr-graph-view.h"
#include "canvas/mr-task-card.h"
#include "common/mr-sql-view.h"
#include "harness.h"
#include "inspector/mr-choice-field.h"
#include "inspector/mr-definition-tab.h"
#include "inspector/mr-inspector.h"
#include "inspector/mr-merge.h"
#include "inspector/mr-schedule-field.h"
#include "inspector/mr-sql-field.h"
#include "inspector/mr-switch-field.h"
#include "mr-test-sql.h"

static MrWindow *window;
static MrWorkspace *workspace;
static GtkWidget *inspector;

/* A second opening of the project, which shares nothing with the window's. */
static MrProject *project;
static MrSession *session;

static void
open_project (const char *name, const char *sql)
{
  g_autofree char *folder = harness_project_path (name, NULL);

  window = harness_open_project (name, NULL);
  workspace = mr_window_get_workspace (window);
  if (sql != NULL)
    harness_run_sql (window, sql);
  project = mr_test_open_project ((MrProjectOptions){ folder });
  session = mr_test_new_session (project, "test");
}

static void
close_project (void)
{
  mr_session_free (session);
  mr_project_close (project);
  harness_close_window (window);
}

static GtkWidget *
find_card (GType type, const char *name)
{
  GtkWidget *any = harness_find (window, type, NULL);

  for (GtkWidget *card = any; card != NULL; card = gtk_widget_get_next_sibling (card)) {
    GtkInscription *title = harness_find (card, GTK_TYPE_INSCRIPTION, NULL);

    if (title != NULL && g_strcmp0 (gtk_inscription_get_text (title), name) == 0)
      return GTK_WIDGET (title);
  }
  return NULL;
}

static const MrTaskInfo *
find_task (const char *name)
{
  GPtrArray *tasks = mr_workspace_get_overview (workspace)->tasks;

  for (guint i = 0; i < tasks->len; i++)
    if (g_str_equal (((MrTaskInfo *) tasks->pdata[i])->name, name))
      return tasks->pdata[i];
  return NULL;
}

static void
inspect (const char *name)
{
  WAIT_UNTIL (find_task (name) != NULL && find_card (MR_TYPE_TASK_CARD, name) != NULL);
  mr_graph_view_reveal_task (harness_find (window, MR_TYPE_GRAPH_VIEW, NULL), find_task (name)->id);
  inspector = harness_await (window, MR_TYPE_INSPECTOR, NULL);

  MrField *body = harness_await (inspector, MR_TYPE_SQL_FIELD, "Statements");
  WAIT_UNTIL (!mr_field_is_busy (body));
}

static void
click (gpointer widget)
{
  harness_wait_until_idle ();
  harness_click (widget);
}

static void
open_section (const char *title)
{
  AdwExpanderRow *section = harness_await (inspector, ADW_TYPE_EXPANDER_ROW, title);

  click (harness_find (section, ADW_TYPE_ACTION_ROW, NULL));
  WAIT_UNTIL (adw_expander_row_get_expanded (section));
}

static MrField *
find_field (GtkWidget *widget, const char *setting)
{
  if (MR_IS_FIELD (widget) && g_str_equal (mr_field_get_setting (MR_FIELD (widget)), setting))
    return MR_FIELD (widget);
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child)) {
    MrField *field = find_field (child, setting);

    if (field != NULL)
      return field;
  }
  return NULL;
}

static gboolean
field_has (MrField *field, const char *part)
{
  g_autofree char *text = MR_FIELD_GET_CLASS (field)->get_text (field);

  return *part != '\0' ? strstr (text, part) != NULL : *text == '\0';
}

static char *
describe (const char *task, const char *column)
{
  g_autofree char *sql = g_strconcat ("DESCRIBE TASK ", task, NULL);
  g_autoptr (MrStatement) statement = mr_statement_new (sql);
  g_autoptr (MrResult) result = mr_session_execute (session, statement, NULL, NULL);
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < mr_result_get_n_columns (result); i++)
    if (g_str_equal (mr_result_get_column_name (result, i), column))
      mr_result_format_cell (result, 0, i, MR_CELL_ISO, text);
  return g_string_free (text, FALSE);
}

/* @part is in that column of the task's description; with "", the column is NULL. */
static gboolean
catalog_has (const char *task, const char *column, const char *part)
{
  g_autofree char *text = describe (task, column);

  return !mr_edit_log_is_busy (mr_workspace_get_edits (workspace)) &&
         (*part != '\0' ? strstr (text, part) != NULL : *text == '\0');
}

static gboolean
is_settled (MrField *field)
{
  return !mr_field_is_busy (field) && !mr_field_is_modified (field) &&
         !mr_edit_log_is_busy (mr_workspace_get_edits (workspace));
}

/* Puts the focus on the field's control, as a click or Tab would, and replaces its text. */
static void
type_into (MrField *field, const char *text)
{
  click (MR_IS_SQL_FIELD (field) ? harness_await (field, GTK_TYPE_SCROLLED_WINDOW, NULL)
                                 : harness_await (field, GTK_TYPE_ENTRY, NULL));
  harness_press ("ctrl+a");
  harness_type (text);
  WAIT_UNTIL (field_has (field, text));
}

typedef struct {
  const char *section; /* set for the first of each */
  const char *setting;
  const char *typed; /* NULL for a switch or a list, which gets its second choice */
  const char *stored;
} Trip;

static const Trip trips[] = {
  { "Schedule", "SCHEDULE", "0 9 * * 1 UTC", "USING CRON 0 9 * * 1 UTC" },
  { NULL, "CATCHUP", NULL, "ALL" },
  { "Condition", "WHEN", "1=1 -- c", "1=1" },
  { NULL, "USER_TASK_MINIMUM_TRIGGER_INTERVAL_IN_SECONDS", "45", "45" },
  { "Retries", "RETRIES", "3", "3" },
  { NULL, "RETRY_DELAY", "9 SECONDS", "9 SECONDS" },
  { NULL, "RETRY_BACKOFF", NULL, "TRUE" },
  { NULL, "MAX_RETRY_DELAY", "1 HOUR", "1 HOUR" },
  { NULL, "TASK_AUTO_RETRY_ATTEMPTS", "2", "2" },
  { "Callbacks", "ON_SUCCESS", "SELECT 'a'", "SELECT 'a'" },
  { NULL, "ON_RETRY", "SELECT 2", "SELECT 2" },
  { NULL, "ON_FAILURE", "SELECT 3;SELECT 4", "BEGIN\\n  SELECT 3;SELECT 4;\\nEND" },
  { "Notifications", "EMAIL", "a@b.test", "a@b.test" },
  { NULL, "EMAIL_ON_FAILURE", NULL, "FALSE" },
  { NULL, "EMAIL_ON_RETRY", NULL, "FALSE" },
  { NULL, "ERROR_INTEGRATION", NULL, "MAIL" },
  { NULL, "SUCCESS_INTEGRATION", NULL, "MAIL" },
  { "Limits", "USER_TASK_TIMEOUT_MS", "2 MINUTES", "120000" },
  { NULL, "WAREHOUSE", NULL, "COMPUTE_WH" },
  { NULL, "SUSPEND_TASK_AFTER_NUM_FAILURES", "4", "4" },
  { NULL, "MAX_ACTIVE_TASKS", "5", "5" },
  { NULL, "OVERLAP_POLICY", NULL, "ALLOW_CHILD_OVERLAP" },
  { NULL, "MAX_ACTIVE_RUNS", "6", "6" },
  { "Comment and Config", "COMMENT", "<it's>", "<it's>" },
  { NULL, "CONFIG", "{}", "{}" },
};

static void
operate (MrField *field, const Trip *trip)
{
  if (trip->typed != NULL) {
    type_into (field, trip->typed);
    harness_press (MR_IS_SQL_FIELD (field) ? "ctrl+Return" : "Return");
  } else if (MR_IS_SWITCH_FIELD (field)) {
    click (harness_await (field, GTK_TYPE_SWITCH, NULL));
  } else {
    click (harness_await (field, GTK_TYPE_DROP_DOWN, NULL));

    GtkWidget *list = harness_await (field, GTK_TYPE_LIST_VIEW, NULL);
    harness_click (gtk_widget_get_next_sibling (gtk_widget_get_first_child (list)));
  }
}

static void
test_every_field (void)
{
  open_project ("fields", "CREATE NOTIFICATION INTEGRATION mail TYPE = EMAIL ENABLED = TRUE "
                          "DEFAULT_RECIPIENTS = ('a@b.test'); CREATE TASK t AS SELECT 1");
  inspect ("T");

  guint n_redone = 0;
  for (gsize i = 0; i < G_N_ELEMENTS (trips); i++) {
    const Trip *trip = &trips[i];
    MrField *field = find_field (inspector, trip->setting);
    gboolean is_condition = g_str_equal (trip->setting, "WHEN");
    const char *column = is_condition ? "condition" : "properties";
    g_autofree char *stored = is_condition
                                  ? g_strdup (trip->stored)
                                  : g_strdup_printf ("\"%s\":\"%s\"", trip->setting, trip->stored);
    g_autofree char *before = describe ("t", column);

    g_test_message ("%s", trip->setting);
    if (trip->section != NULL)
      open_section (trip->section);
    operate (field, trip);
    WAIT_UNTIL (catalog_has ("t", column, stored) && is_settled (field));
    g_assert_true (field_has (field, trip->typed != NULL ? trip->typed : trip->stored));

    harness_press ("ctrl+z");
    WAIT_UNTIL (field_has (field, "") && is_settled (field));
    g_autofree char *undone = describe ("t", column);
    g_assert_cmpstr (undone, ==, before);

    if (trip->section == NULL)
      continue;
    n_redone++;
    harness_press ("ctrl+shift+z");
    WAIT_UNTIL (catalog_has ("t", column, stored) && !field_has (field, "") && is_settled (field));
  }
  g_assert_cmpuint (g_list_model_get_n_items (mr_workspace_get_activity (workspace)), ==,
                    2 * G_N_ELEMENTS (trips) + n_redone);
  g_assert_true (harness_shows (inspector, "At 09:00, on Monday (UTC)"));
  g_assert_true (harness_shows (inspector, "Up to 3, 5 minutes apart"));
  close_project ();
}

static void
test_body_and_remedies (void)
{
  open_project ("body", "CREATE TABLE l (n INT); CREATE TASK t AS SELECT 1;"
                        "CREATE TASK u AFTER t AS SELECT 2");
  inspect ("U");
  harness_await (inspector, GTK_TYPE_LABEL, "It is suspended");
  harness_click_button (inspector, "Resume");
  harness_await (inspector, GTK_TYPE_LABEL, "It runs when T has succeeded.");

  inspect ("T");
  MrField *body = find_field (inspector, MR_SETTING_BODY);
  harness_press ("alt+Return");
  harness_press ("ctrl+a");
  harness_type ("INSERT INTO l VALUES (1); SELECT 1/0 -- why");
  harness_click_button (body, "Apply");
  WAIT_UNTIL (catalog_has ("t", "definition", "; -- why\nEND") && is_settled (body));
  click (harness_await (body, GTK_TYPE_SWITCH, NULL));
  WAIT_UNTIL (catalog_has ("t", "definition", "BEGIN TRANSACTION") && is_settled (body));

  click (harness_await (inspector, GTK_TYPE_BUTTON, "Execute Now"));
  harness_await (inspector, GTK_TYPE_LABEL, "Its last attempt failed: ");
  mr_assert_rows (session, "SELECT COUNT(*) FROM l", "0");
  inspect ("U");
  harness_await (inspector, GTK_TYPE_LABEL, "It comes after T, which failed.");

  inspect ("T");
  type_into (body, "SELECT 7");
  harness_press ("ctrl+Return");
  WAIT_UNTIL (catalog_has ("t", "definition", "SELECT 7") && is_settled (body));
  click (harness_await (inspector, GTK_TYPE_BUTTON, "Retry"));
  WAIT_UNTIL (harness_find_attempt (window, "U", MR_ATTEMPT_SUCCEEDED, 1) != NULL);
  close_project ();
}

static void
test_schedule (void)
{
  open_project ("schedule", "CREATE TASK t AS SELECT 1");
  inspect ("T");
  open_section ("Schedule");

  MrField *field = find_field (inspector, "SCHEDULE");
  type_into (field, "30 2 * * * Europe/Paris");
  harness_await (field, GTK_TYPE_LABEL, "At 02:30, every day (Europe/Paris)");
  harness_await (field, GTK_TYPE_LABEL, "the clocks go forward past 02:30");
  g_assert_true (catalog_has ("t", "schedule", ""));

  click (harness_await (field, GTK_TYPE_MENU_BUTTON, NULL));
  harness_click (harness_await (field, GTK_TYPE_LABEL, "Weekdays at 09:00"));
  WAIT_UNTIL (catalog_has ("t", "schedule", "USING CRON 0 9 * * MON-FRI ") && is_settled (field));
  click (harness_await (inspector, GTK_TYPE_BUTTON, "Resume"));
  harness_await (inspector, GTK_TYPE_LABEL, "Its next run starts in");
  harness_await (field, GTK_TYPE_LABEL, "Next runs");
  close_project ();
}

static MrField *
open_tab (void)
{
  harness_click (harness_await_tool (inspector, "Open Definition"));

  MrField *field =
      harness_await (harness_await (window, MR_TYPE_DEFINITION_TAB, NULL), MR_TYPE_SQL_FIELD, NULL);
  WAIT_UNTIL (field_has (field, "CREATE OR ALTER"));
  return field;
}

static void
test_text_is_kept (void)
{
  open_project ("kept", "CREATE TASK t RETRIES = 1 AS SELECT 1; CREATE TASK u AFTER t AS SELECT 2");
  inspect ("U");
  open_section ("Retries");

  MrField *body = find_field (inspector, MR_SETTING_BODY);
  MrField *retries = find_field (inspector, "RETRIES");
  g_assert_true (harness_shows (retries, "1 (root)"));
  type_into (retries, "many");
  harness_press ("Tab");
  harness_await (retries, GTK_TYPE_LABEL, "Expected a whole number");
  type_into (body, "SELECT 22");
  inspect ("T");
  g_assert_true (field_has (body, "SELECT 1"));
  MrField *tab = open_tab ();
  harness_type ("/* mine */ ");
  WAIT_UNTIL (field_has (tab, "/* mine */ "));
  harness_await (window, MR_TYPE_DEFINITION_TAB, "Not applied");
  mr_test_run (session, "ALTER TASK u MODIFY AS SELECT 3");
  close_project ();

  open_project ("kept", NULL);
  inspect ("U");
  body = find_field (inspector, MR_SETTING_BODY);
  g_assert_true (field_has (body, "SELECT 22"));
  g_assert_true (field_has (find_field (inspector, "RETRIES"), "many"));
  g_assert_true (harness_shows (body, "changed elsewhere"));
  click (harness_await (body, GTK_TYPE_BUTTON, "Revert"));
  WAIT_UNTIL (field_has (body, "SELECT 3"));
  harness_click (harness_await (window, GTK_TYPE_LABEL, "• T"));
  g_assert_true (field_has (
      find_field (harness_await (window, MR_TYPE_DEFINITION_TAB, NULL), MR_SETTING_DEFINITION),
      "/* mine */ CREATE"));
  close_project ();
}

static void
test_definition_tab (void)
{
  open_project ("tab",
                "CREATE TASK a AS SELECT 1;\n-- Why.\nCREATE TASK t\n  RETRIES = 1 -- flaky\n"
                "  AFTER a\nAS\nSELECT 2");
  inspect ("T");

  MrField *tab = open_tab ();
  g_assert_true (field_has (tab, "-- Why.\nCREATE OR ALTER TASK MAIN.PUBLIC.T\n"));
  harness_press ("ctrl+End");
  harness_press ("BackSpace");
  harness_press ("Left");
  harness_type ("2");
  WAIT_UNTIL (field_has (tab, "SELECT 22;"));

  /* An edit on the graph joins the one that is not applied yet. */
  inspect ("A");
  harness_click (find_card (MR_TYPE_TASK_CARD, "A"));
  harness_press ("Delete");
  WAIT_UNTIL (field_has (tab, "-- flaky\nAS\nSELECT 22;"));
  harness_press ("ctrl+z");
  WAIT_UNTIL (field_has (tab, "-- flaky\n  AFTER a\nAS\nSELECT 22;"));

  harness_click (harness_find (tab, MR_TYPE_SQL_VIEW, NULL));
  harness_press ("ctrl+s");
  WAIT_UNTIL (catalog_has ("t", "definition", "SELECT 22") && is_settled (tab));
  g_assert_true (catalog_has ("t", "predecessors", "MAIN.PUBLIC.A"));
  harness_press ("ctrl+z");
  WAIT_UNTIL (field_has (tab, "SELECT 2;") && is_settled (tab));
  g_assert_true (field_has (tab, "-- Why.\n") && field_has (tab, "-- flaky"));
  g_assert_false (catalog_has ("t", "definition", "SELECT 22"));

  harness_press ("ctrl+a");
  harness_type ("DROP TASK t");
  harness_press ("ctrl+Return");
  harness_await (tab, GTK_TYPE_LABEL, "A definition starts with CREATE OR ALTER");
  harness_click_button (tab, "Revert");
  WAIT_UNTIL (is_settled (tab));
  harness_press ("ctrl+w");
  WAIT_UNTIL (harness_find (window, MR_TYPE_DEFINITION_TAB, NULL) == NULL);
  close_project ();
}

static void
inspect_relation (const char *key)
{
  g_autoptr (MrDefinition) relation = mr_session_read_definition (session, key, 0);

  mr_selection_set (mr_workspace_get_selection (workspace),
                    (MrSelected){ MR_SELECTED_RELATION, relation->id });
}

static void
test_relations (void)
{
  open_project ("data", "CREATE TABLE l (total NUMBER(5,2)); CREATE STREAM s ON TABLE l;"
                        "INSERT INTO l VALUES (1), (2); CREATE VIEW v AS SELECT 1 n FROM s;"
                        "CREATE TASK t AS SELECT * FROM v");
  inspect ("T");
  harness_click (harness_await_tool (window, "Show Data Flow"));
  harness_await (window, MR_TYPE_DATA_CARD, NULL);

  inspect_relation ("TABLE MAIN.PUBLIC.L");
  harness_await (inspector, GTK_TYPE_LABEL, "It holds 2 rows.");
  g_assert_true (harness_shows (inspector, "NUMBER(5,2)"));
  inspect_relation ("STREAM MAIN.PUBLIC.S");
  harness_await (inspector, GTK_TYPE_LABEL, "2 changes are waiting");
  harness_click_button (inspector, "Preview Rows");
  harness_await (window, GTK_TYPE_WIDGET, "METADATA$ACTION");

  inspect_relation ("VIEW MAIN.PUBLIC.V");
  harness_await (inspector, GTK_TYPE_LABEL, "Its query runs");
  MrField *tab = open_tab ();
  harness_press ("End");
  harness_press ("Left");
  harness_type (" LIMIT 1");
  harness_press ("ctrl+Return");
  WAIT_UNTIL (field_has (tab, "LIMIT 1;") && is_settled (tab));
  mr_assert_rows (session, "SELECT * FROM v", "1");
  harness_press ("ctrl+z");
  WAIT_UNTIL (field_has (tab, "FROM s;") && is_settled (tab));
  mr_assert_rows (session, "SELECT * FROM v", "1, 1");
  harness_press ("ctrl+w");

  inspect_relation ("TABLE MAIN.PUBLIC.L");
  harness_await (inspector, GTK_TYPE_LABEL, "It holds 2 rows.");
  tab = open_tab ();
  MR_FIELD_GET_CLASS (tab)->set_text (tab, "CREATE OR ALTER TABLE MAIN.PUBLIC.L (n INT)", FALSE);
  harness_press ("ctrl+End");
  harness_type (";");
  harness_press ("ctrl+Return");
  harness_await (tab, GTK_TYPE_LABEL, "lacks column TOTAL, which holds values");
  harness_press ("Left");
  harness_press ("Left");
  harness_type (", total NUMBER(5,2) ");
  harness_press ("ctrl+Return");
  WAIT_UNTIL (field_has (tab, "N NUMBER(38,0)") && is_settled (tab));
  mr_assert_rows (session, "SELECT SUM(total), MAX(n) FROM l", "3.00 NULL");
  close_project ();
}

static void
test_merge (void)
{
  static const char *const cases[][4] = {
    { "a\nb\nc", "A\nb\nc", "a\nb\nC\nd", "A\nb\nC\nd" },
    { "a\nb\nc", "a\nb\nC", "a\nx\ny\nb\nc", "a\nx\ny\nb\nC" },
    { "a\nb\nc", "a\nB\nc", "b\nc", "B\nc" },
    { "a\nb", "a\nB", "a\nx", NULL },
    { "a\nb", "a\nx\nb", "a\ny\nb", NULL },
    { "", "1", "2", NULL },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *merged = mr_merge_texts (cases[i][0], cases[i][1], cases[i][2]);

    g_assert_cmpstr (merged, ==, cases[i][3]);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  harness_start ();
  g_test_add_func ("/inspector/merge", test_merge);
  g_test_add_func ("/inspector/every-field", test_every_field);
  g_test_add_func ("/inspector/body-and-remedies", test_body_and_remedies);
  g_test_add_func ("/inspector/schedule", test_schedule);
  g_test_add_func ("/inspector/text-is-kept", test_text_is_kept);
  g_test_add_func ("/inspector/definition-tab", test_definition_tab);
  g_test_add_func ("/inspector/relations", test_relations);

  int status = g_test_run ();
  harness_stop ();
  return status;
}
