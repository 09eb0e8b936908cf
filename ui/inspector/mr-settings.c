/* What a field shows of a definition, and the SQL that changes it. */

#include "inspector/mr-settings.h"

#include <glib/gi18n.h>

#define TIMEOUT "USER_TASK_TIMEOUT_MS"
#define OVERLAP "OVERLAP_POLICY"
#define OVERLAP_FLAG "ALLOW_OVERLAPPING_EXECUTION"
#define CRON "USING CRON "
#define N_CRON_FIELDS 5

static gboolean
is_callback (const char *setting)
{
  return g_str_has_prefix (setting, "ON_");
}

static char *
describe_milliseconds (const char *number)
{
  static const struct {
    gint64 size;
    const char *name;
  } units[] = {
    { 3600000, "HOUR" }, { 60000, "MINUTE" }, { 1000, "SECOND" }, { 1, "MILLISECOND" }
  };
  gint64 count = g_ascii_strtoll (number, NULL, 10);
  guint unit = 0;

  while (count % units[unit].size != 0)
    unit++;
  count /= units[unit].size;
  return count == 0 ? g_strdup ("0")
                    : g_strdup_printf ("%" G_GINT64_FORMAT " %s%s", count, units[unit].name,
                                       count == 1 ? "" : "S");
}

static char *
show_value (const char *setting, const char *value)
{
  gboolean all_or_nothing = FALSE;

  if (value != NULL && g_str_equal (setting, TIMEOUT))
    return describe_milliseconds (value);
  if (value != NULL && g_str_equal (setting, "SCHEDULE") && g_str_has_prefix (value, CRON))
    return g_strdup (value + strlen (CRON));
  if (value == NULL || !is_callback (setting))
    return g_strdup (value);

  /* A callback has no switch to show that with. */
  g_autofree char *statements = mr_body_decompose (value, &all_or_nothing);
  return g_strdup (all_or_nothing ? value : statements);
}

static gboolean
overlaps_by_flag (const MrDefinition *task, const char *setting)
{
  return g_str_equal (setting, OVERLAP) && mr_definition_get_setting (task, OVERLAP).own == NULL &&
         g_strcmp0 (mr_definition_get_setting (task, OVERLAP_FLAG).own, "TRUE") == 0;
}

char *
mr_setting_read (const MrDefinition *definition, const char *setting)
{
  if (g_str_equal (setting, MR_SETTING_DEFINITION))
    return g_strdup (definition->text);
  if (g_str_equal (setting, MR_SETTING_CONDITION))
    return g_strdup (definition->condition != NULL ? definition->condition : "");
  if (g_str_equal (setting, MR_SETTING_BODY)) {
    gboolean all_or_nothing;
    g_autofree char *statements = mr_body_decompose (definition->body, &all_or_nothing);

    return g_strconcat (all_or_nothing ? MR_ALL_OR_NOTHING : MR_ONE_BY_ONE, statements, NULL);
  }
  if (overlaps_by_flag (definition, setting))
    return g_strdup ("ALLOW_CHILD_OVERLAP");

  const char *own = mr_definition_get_setting (definition, setting).own;
  return own != NULL ? show_value (setting, own) : g_strdup ("");
}

char *
mr_setting_read_fallback (const MrDefinition *task, const char *setting)
{
  return show_value (setting, mr_definition_get_setting (task, setting).fallback);
}

char *
mr_setting_read_in_force (const MrDefinition *task, const char *setting)
{
  g_autofree char *own = mr_setting_read (task, setting);

  return *own != '\0' ? g_steal_pointer (&own) : mr_setting_read_fallback (task, setting);
}

char *
mr_schedule_complete (const char *typed)
{
  g_autofree char *text = g_strstrip (g_strdup (typed));
  g_autoptr (GRegex) start = g_regex_new ("^USING\\s+CRON\\s+", G_REGEX_CASELESS, 0, NULL);
  g_autofree char *cron = g_regex_replace_literal (start, text, -1, 0, "", 0, NULL);
  g_auto (GStrv) words = g_regex_split_simple ("\\s+", cron, 0, 0);
  g_autoptr (GTimeZone) local = g_time_zone_new_local ();

  if (g_strv_length (words) == N_CRON_FIELDS)
    return g_strdup_printf (CRON "%s %s", cron, g_time_zone_get_identifier (local));
  if (g_strv_length (words) > N_CRON_FIELDS && g_str_equal (cron, text))
    return g_strdup_printf (CRON "%s", cron);
  return g_steal_pointer (&text);
}

static char *
count_milliseconds (const char *text, GError **error)
{
  GTimeSpan duration = g_str_equal (text, "0") ? 0 : mr_measure_duration (text);

  if (duration >= 0)
    return g_strdup_printf ("%" G_GINT64_FORMAT, duration / G_TIME_SPAN_MILLISECOND);
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                       _ ("Give a length of time, such as 90 SECONDS or 2 HOURS."));
  return NULL;
}

/* What the catalog is to hold for @text, which is not empty. */
static char *
make_value (const char *setting, const char *text, GError **error)
{
  if (is_callback (setting))
    return mr_body_compose (text, FALSE, error);
  if (g_str_equal (setting, "SCHEDULE"))
    return mr_schedule_complete (text);
  return g_str_equal (setting, TIMEOUT) ? count_milliseconds (text, error) : g_strdup (text);
}

static const char *
write_change (MrEdit *edit, const MrDefinition *task, const char *setting, const char *value)
{
  const char *name = task->sql_name;

  if (g_str_equal (setting, MR_SETTING_BODY))
    return mr_edit_sql (edit, "ALTER TASK %s MODIFY AS %s", name, value);
  if (g_str_equal (setting, MR_SETTING_CONDITION))
    return value != NULL ? mr_edit_sql (edit, "ALTER TASK %s MODIFY WHEN %s", name, value)
                         : mr_edit_sql (edit, "ALTER TASK %s REMOVE WHEN", name);
  if (value == NULL)
    return mr_edit_sql (edit, "ALTER TASK %s UNSET %s", name, setting);

  g_autofree char *clause = mr_write_task_setting (setting, value);
  return mr_edit_sql (edit, "ALTER TASK %s SET %s", name, clause);
}

static MrEdit *
change_setting (const MrDefinition *task, const char *setting, const char *title, const char *value)
{
  const char *stored = overlaps_by_flag (task, setting) ? OVERLAP_FLAG : setting;
  const char *old = g_str_equal (setting, MR_SETTING_BODY) ? task->body
                    : g_str_equal (setting, MR_SETTING_CONDITION)
                        ? task->condition
                        : mr_definition_get_setting (task, stored).own;

  if (g_strcmp0 (value, old) == 0)
    return NULL;

  /* Translators: the title of a field, such as Retries, and the name of a task. */
  MrEdit *edit = mr_edit_new (_ ("Change “%s” of %s"), title, task->name);
  mr_edit_add_step (edit, write_change (edit, task, setting, value),
                    write_change (edit, task, stored, old));
  mr_edit_claim (edit, task->key, setting);
  return edit;
}

static MrEdit *
redefine (MrWatch *watch, const char *text, GError **error)
{
  const MrDefinition *old = mr_watch_get_definition (watch);
  const char *key = mr_watch_get_key (watch);
  gboolean is_root;

  if (!mr_definition_check_text (key, text, &is_root, error))
    return NULL;

  MrEdit *edit = mr_edit_new (_ ("Apply the definition of %s"),
                              old != NULL ? old->name : strchr (key, ' ') + 1);
  const MrTaskInfo *task =
      old != NULL ? mr_workspace_find_task (mr_watch_get_workspace (watch), old->id) : NULL;

  /* A task that becomes a root is suspended, whichever way the edit is going. */
  if (task != NULL && task->resumed && !is_root != !old->is_root)
    mr_edit_add_step (edit, NULL, mr_edit_sql (edit, "ALTER TASK %s RESUME", old->sql_name));
  /* A table or a stage that is made again stays, since it may be filled before the undo. */
  gboolean holds_data = g_str_has_prefix (key, "TABLE ") || g_str_has_prefix (key, "STAGE ");
  mr_edit_add_step (edit, text,
                    old != NULL  ? old->text
                    : holds_data ? NULL
                                 : mr_edit_sql (edit, "DROP %s", key));
  mr_edit_claim (edit, key, MR_SETTING_DEFINITION);
  return edit;
}

MrEdit *
mr_setting_write (MrWatch *watch, const char *setting, const char *title, const char *text,
                  GError **error)
{
  const MrDefinition *task = mr_watch_get_definition (watch);
  g_autofree char *trimmed = g_strstrip (g_strdup (text));
  gboolean is_body = g_str_equal (setting, MR_SETTING_BODY);

  if (g_str_equal (setting, MR_SETTING_DEFINITION))
    return redefine (watch, text, error);
  if (*trimmed == '\0')
    return change_setting (task, setting, title, NULL);

  g_autofree char *value = is_body
                               ? mr_body_compose (strchr (text, '\n') + 1,
                                                  g_str_has_prefix (text, MR_ALL_OR_NOTHING), error)
                               : make_value (setting, trimmed, error);
  return value != NULL ? change_setting (task, setting, title, value) : NULL;
}
