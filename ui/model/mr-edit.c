/* A change to the project that can be taken back. */

#include "model/mr-edit.h"

MrEdit *
mr_edit_new (const char *title_format, ...)
{
  MrEdit *edit = g_new0 (MrEdit, 1);
  va_list arguments;

  va_start (arguments, title_format);
  edit->title = g_strdup_vprintf (title_format, arguments);
  va_end (arguments);
  edit->steps = g_array_new (FALSE, FALSE, sizeof (MrEditStep));
  edit->claims = g_array_new (FALSE, FALSE, sizeof (MrEditClaim));
  edit->texts = g_string_chunk_new (256);
  return edit;
}

void
mr_edit_free (MrEdit *edit)
{
  g_string_chunk_free (edit->texts);
  g_array_unref (edit->steps);
  g_array_unref (edit->claims);
  g_free (edit->title);
  g_free (edit);
}

static const char *
keep (MrEdit *edit, const char *text)
{
  return text != NULL ? g_string_chunk_insert_const (edit->texts, text) : NULL;
}

const char *
mr_edit_sql (MrEdit *edit, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  return keep (edit, text);
}

void
mr_edit_add_step (MrEdit *edit, const char *forward, const char *backward)
{
  MrEditStep step = { keep (edit, forward), keep (edit, backward) };

  g_array_append_val (edit->steps, step);
}

void
mr_edit_claim (MrEdit *edit, const char *key, const char *setting)
{
  MrEditClaim claim = { keep (edit, key), keep (edit, setting) };

  g_array_append_val (edit->claims, claim);
}

static const char *
read_claimed (MrEdit *edit, const MrEditClaim *claim, MrSession *session)
{
  g_autoptr (MrDefinition) object = mr_session_read_definition (session, claim->key, 0);

  if (object == NULL)
    return NULL;

  const char *value = g_str_equal (claim->setting, MR_SETTING_DEFINITION) ? object->text
                      : g_str_equal (claim->setting, MR_SETTING_BODY)     ? object->body
                      : g_str_equal (claim->setting, MR_SETTING_CONDITION)
                          ? object->condition
                          : mr_definition_get_setting (object, claim->setting).own;
  return keep (edit, value != NULL ? value : "");
}

void
mr_edit_note_claims (MrEdit *edit, MrSession *session)
{
  for (guint i = 0; i < edit->claims->len; i++) {
    MrEditClaim *claim = &g_array_index (edit->claims, MrEditClaim, i);

    claim->value = read_claimed (edit, claim, session);
  }
}

/* An object that has gone has nothing to overwrite. */
gboolean
mr_edit_is_overtaken (MrEdit *edit, MrSession *session)
{
  for (guint i = 0; i < edit->claims->len; i++) {
    const MrEditClaim *claim = &g_array_index (edit->claims, MrEditClaim, i);
    const char *value = read_claimed (edit, claim, session);

    if (value != NULL && g_strcmp0 (value, claim->value) != 0)
      return TRUE;
  }
  return FALSE;
}

void
mr_edit_add_new_task (MrEdit *edit, const char *sql_name, const char *create)
{
  MrEditStep step = { keep (edit, create), mr_edit_sql (edit, "DROP TASK %s", sql_name),
                      keep (edit, sql_name) };

  g_array_append_val (edit->steps, step);
}

const char *
mr_edit_write_undrop (MrEdit *edit, const MrTaskInfo *task)
{
  return mr_edit_sql (edit, "UNDROP TASK %s ID %" G_GINT64_FORMAT, task->sql_name, task->id);
}

void
mr_edit_identify_new_tasks (MrEdit *edit, const MrOverview *overview)
{
  for (guint i = 0; i < edit->steps->len; i++) {
    MrEditStep *step = &g_array_index (edit->steps, MrEditStep, i);

    for (guint t = 0; step->new_task != NULL && t < overview->tasks->len; t++) {
      const MrTaskInfo *task = g_ptr_array_index (overview->tasks, t);

      if (g_str_equal (task->sql_name, step->new_task))
        step->forward = mr_edit_write_undrop (edit, task);
    }
  }
}
