/* A change to the project that can be taken back: steps of SQL, each with the SQL that undoes it.
 *
 *   MrEdit *edit = mr_edit_new (_ ("Change the retries of %s"), task->name);
 *
 *   mr_edit_add_step (edit, mr_edit_sql (edit, "ALTER TASK %s SET RETRIES = 3", task->sql_name),
 *                     mr_edit_sql (edit, "ALTER TASK %s UNSET RETRIES", task->sql_name));
 *   mr_edit_log_apply (mr_workspace_get_edits (workspace), edit, NULL, NULL);
 *
 * The SQL runs in a fresh session, so it names objects in full. */

#pragma once

#include "millrace.h"

typedef struct {
  const char *forward; /* nullable, as is the next */
  const char *backward;
  const char *new_task; /* the sql_name of a task that this step makes; else NULL */
} MrEditStep;

/* A setting is the name of a task's property, or one of these. */
#define MR_SETTING_BODY "AS"
#define MR_SETTING_CONDITION "WHEN"
#define MR_SETTING_DEFINITION "CREATE"

/* A setting that an edit writes whole, whichever way it goes. */
typedef struct {
  const char *key; /* as MrDefinition has it */
  const char *setting;
  const char *value; /* as the edit last left it; NULL if the object was gone */
} MrEditClaim;

typedef struct {
  GArray *claims; /* MrEditClaim */
  char *title;    /* what Undo and Redo say that they would act on */
  GArray *steps;  /* MrEditStep */
  GStringChunk *texts;
} MrEdit;

MrEdit *mr_edit_new (const char *title_format, ...) G_GNUC_PRINTF (1, 2);
void mr_edit_free (MrEdit *edit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrEdit, mr_edit_free)

/* Formats text that lasts as long as @edit. */
const char *mr_edit_sql (MrEdit *edit, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Each is one statement, or NULL where that direction has nothing to do. Undoing takes the steps
 * last to first. */
void mr_edit_add_step (MrEdit *edit, const char *forward, const char *backward);

/* Says that the steps write this setting, so that undoing and redoing first look whether other SQL
 * has changed it since. */
void mr_edit_claim (MrEdit *edit, const char *key, const char *setting);

/* May block, and needs @edit to itself. Notes what each claimed setting is now. */
void mr_edit_note_claims (MrEdit *edit, MrSession *session);

/* Likewise. Whether one is no longer as it was noted. */
gboolean mr_edit_is_overtaken (MrEdit *edit, MrSession *session);

/* A step that makes the task @sql_name by @create. Undoing drops it, and redoing brings back that
 * very task, with its history and whatever it had become. */
void mr_edit_add_new_task (MrEdit *edit, const char *sql_name, const char *create);

/* The statement that brings @task back once it has been dropped. */
const char *mr_edit_write_undrop (MrEdit *edit, const MrTaskInfo *task);

/* Before undoing: notes which of @overview's tasks are the ones that @edit made. */
void mr_edit_identify_new_tasks (MrEdit *edit, const MrOverview *overview);
