/* Assembling a project from its folder, clock, store, sessions and scheduler. */

#include "mr-project.h"

#include "base/mr-fail.h"
#include "base/mr-files.h"
#include "base/mr-mounts.h"
#include "export/mr-get-ddl.h"
#include "export/mr-targets.h"
#include "load/mr-stages.h"
#include "project/mr-folder.h"
#include "project/mr-keeper.h"
#include "project/mr-lease.h"
#include "project/mr-project-shell.h"
#include "schedule/mr-archive-private.h"
#include "schedule/mr-scheduler.h"
#include "script/mr-interpreter.h"
#include "script/mr-javascript.h"

struct MrProject {
  char *folder;       /* NULL when there is nothing to trust */
  char *store_folder; /* NULL until it exists */
  gboolean is_temporary;
  gboolean trusted; /* when it was opened */
  MrLease *lease;   /* NULL for a temporary one */
  MrClock *clock;
  MrStore *store;
  MrConnection *vanguard; /* while it opens; see check_data() */
  MrStages *stages;
  MrScheduler *scheduler;
  MrLanguage *javascript;
  MrProjectShell shell;
  MrSessionPool *pool;
  MrArchive *archive;
  MrKeeper *keeper;          /* NULL where the folder is not to be written */
  MrProjectOptions listener; /* only its callbacks are valid */
};

gboolean
mr_project_exists (const char *folder)
{
  g_autofree char *store = g_build_filename (folder, MR_STORE_FOLDER, NULL);

  return g_file_test (store, G_FILE_TEST_IS_DIR);
}

gboolean
mr_project_is_trusted (const char *folder)
{
  return mr_folder_is_trusted (folder);
}

gboolean
mr_project_is_worksheet_name (const char *name)
{
  const char *suffix = strrchr (name, '.');

  return suffix != NULL && g_ascii_strcasecmp (suffix, ".sql") == 0;
}

static MrClock *
new_clock (const char *start, GError **error)
{
  if (start == NULL)
    return mr_clock_new_real ();

  g_autoptr (GTimeZone) local = g_time_zone_new_local ();
  g_autoptr (GDateTime) time = g_date_time_new_from_iso8601 (start, local);

  /* The scheduler takes the time 0 to mean "never". */
  if (time == NULL || g_date_time_to_unix (time) <= 0)
    return mr_null_at (error, MR_ERROR_BAD_TIMESTAMP, MR_NO_SPAN,
                       _ ("The clock cannot start at '%s'. Give an ISO 8601 time after 1970, such "
                          "as 2027-03-01T09:00:00Z."),
                       start);
  return mr_clock_new_simulated (g_date_time_to_unix (time) * G_USEC_PER_SEC +
                                 g_date_time_get_microsecond (time));
}

static gboolean
find_store_folder (MrProject *project, const MrProjectOptions *options, GError **error)
{
  const char *folder = options->folder;
  gboolean exists = folder != NULL && mr_project_exists (folder);
  gboolean created = FALSE;

  if (exists && !options->trust && !mr_folder_check_store_is_plain (folder, error))
    return FALSE;

  project->is_temporary = folder == NULL || options->clock != NULL;
  if (!project->is_temporary && !mr_folder_check_mount (folder, MR_MOUNT_TABLE, error))
    return FALSE;
  if (folder != NULL && !exists && !options->create)
    return mr_fail (error, MR_ERROR_NOT_FOUND, _ ("There is no Millrace project in %s."), folder);
  if (project->is_temporary) {
    project->folder = exists ? g_canonicalize_filename (folder, NULL) : NULL;
    project->store_folder = mr_folder_new_temporary (project->folder, error);
  } else {
    project->folder = g_canonicalize_filename (folder, NULL);

    g_autofree char *store = g_build_filename (project->folder, MR_STORE_FOLDER, NULL);
    if ((mr_make_folders (project->folder) || mr_folder_fail_to_write (project->folder, error)) &&
        (project->lease = mr_lease_share (project->folder, mr_build_mark, error)) != NULL &&
        (mr_project_exists (folder) || mr_folder_create_store (project->folder, &created, error)))
      project->store_folder = g_steal_pointer (&store);
  }

  project->trusted = options->trust || created || project->folder == NULL ||
                     mr_folder_is_trusted (project->folder);
  if (project->store_folder != NULL && options->needs_trust && !project->trusted)
    return mr_fail (error, MR_ERROR_TASK, _ ("The project in %s is not trusted."), folder);
  return project->store_folder != NULL;
}

static void
on_changed (gpointer data)
{
  MrProject *project = data;

  if (project->keeper != NULL)
    mr_keeper_poke (project->keeper);
  if (project->listener.changed != NULL)
    project->listener.changed (project->listener.user_data);
}

static void
on_attempt_ended (const MrAttemptInfo *attempt, gpointer data)
{
  MrProject *project = data;

  project->listener.attempt_ended (attempt, project->listener.user_data);
}

/* The data file is opened first, so a store that is refused for it has no other file touched. Being
 * closed last, this connection also decides whether closing writes to the file. */
static gboolean
check_data (MrProject *project, GError **error)
{
  if (project->folder != NULL && !mr_folder_check_data (project->folder, error))
    return FALSE;
  return project->is_temporary ||
         (project->vanguard = mr_connection_open (project->store, error)) != NULL;
}

static gboolean
start_engine (MrProject *project, const MrProjectOptions *options, GError **error)
{
  g_autofree char *data = g_build_filename (project->store_folder, MR_DATA_FILE, NULL);
  g_autofree char *history = g_build_filename (project->store_folder, MR_HISTORY_FILE, NULL);
  g_autofree char *beacon = g_build_filename (project->store_folder, MR_BEACON_FILE, NULL);

  project->store =
      mr_store_new (data, project->is_temporary ? MR_SCRATCH : MR_DURABLE, project->clock);

  if (!check_data (project, error))
    return FALSE;
  project->stages =
      mr_stages_new (project->folder, options->working_folder, project->clock, project->trusted);

  MrSchedulerOptions scheduling = {
    .stages = project->stages,
    .store = project->store,
    .clock = project->clock,
    .history_path = history,
    .durability = project->is_temporary ? MR_SCRATCH : MR_DURABLE,
    .beacon_path = beacon,
    .plays_schedules = options->run_schedules || options->clock != NULL,
    .trusted = project->trusted,
    .secret_scope = project->is_temporary ? NULL : project->folder,
    .changed = on_changed,
    .attempt_ended = options->attempt_ended != NULL ? on_attempt_ended : NULL,
    .user_data = project,
  };
  project->listener = *options;
  project->keeper =
      project->is_temporary || options->only_reads ? NULL : mr_keeper_new (project->folder);
  project->archive =
      mr_archive_new (history, scheduling.durability, project->store, project->clock);
  project->scheduler = mr_scheduler_new (&scheduling, error);
  if (project->scheduler == NULL)
    return FALSE;

  project->javascript = mr_javascript_new ();
  project->shell = mr_project_shell_new (project->folder, options);

  MrSessionPoolOptions pooling = {
    .store = project->store,
    .clock = project->clock,
    .tasks = mr_scheduler_get_service (project->scheduler),
    .outbox = mr_scheduler_get_outbox (project->scheduler),
    .stages = project->stages,
    .scripting = &mr_scripting,
    .javascript = project->javascript,
    .procedures = mr_system_procedures,
    .shell = &project->shell.shell,
    .get_ddl = mr_get_ddl,
    .strict = options->strict,
    .outline_changing = mr_scheduler_outline_changing,
    .committed = mr_scheduler_committed,
    .user_data = project->scheduler,
  };
  project->pool = mr_session_pool_new (&pooling, error);
  if (project->pool == NULL ||
      (!options->only_reads && !mr_scheduler_start (project->scheduler, project->pool, error)))
    return FALSE;

  if (project->keeper != NULL)
    mr_keeper_start (project->keeper, project->pool, project->scheduler);
  return TRUE;
}

MrProject *
mr_project_open (const MrProjectOptions *options, GError **error)
{
  g_autoptr (MrProject) project = g_new0 (MrProject, 1);

  project->clock = new_clock (options->clock, error);
  if (project->clock == NULL || !find_store_folder (project, options, error) ||
      !start_engine (project, options, error)) {
    if (project->vanguard != NULL)
      mr_database_leave_untouched (mr_connection_get_database (project->vanguard));
    return NULL;
  }
  g_clear_pointer (&project->vanguard, mr_connection_close);
  return g_steal_pointer (&project);
}

void
mr_project_close (MrProject *project)
{
  g_clear_pointer (&project->archive, mr_archive_close);
  if (project->keeper != NULL)
    mr_keeper_stop (project->keeper);
  g_clear_pointer (&project->scheduler, mr_scheduler_free);
  g_clear_pointer (&project->keeper, mr_keeper_free);
  g_clear_pointer (&project->pool, mr_session_pool_free);
  g_clear_pointer (&project->javascript, mr_javascript_free);
  g_clear_pointer (&project->stages, mr_stages_free);
  g_clear_pointer (&project->vanguard, mr_connection_close);
  g_clear_pointer (&project->store, mr_store_free);
  g_clear_pointer (&project->lease, mr_lease_release);
  g_clear_pointer (&project->clock, mr_clock_free);
  if (project->is_temporary && project->store_folder != NULL)
    mr_remove_tree (project->store_folder);
  g_free (project->store_folder);
  g_free (project->folder);
  g_free (project);
}

MrSession *
mr_project_new_session (MrProject *project, const char *label, GError **error)
{
  g_autoptr (MrSession) session =
      mr_session_new (project->pool, &(MrSessionOptions){ .label = label }, error);

  return session != NULL && mr_session_log_in (session, error) ? g_steal_pointer (&session) : NULL;
}

MrOverview *
mr_project_get_overview (MrProject *project, GError **error)
{
  return mr_scheduler_get_overview (project->scheduler, error);
}

MrLineage *
mr_project_get_lineage (MrProject *project, GError **error)
{
  return mr_scheduler_get_lineage (project->scheduler, error);
}

MrExport *
mr_project_export (MrProject *project, const char *target, const char *root_task, GError **error)
{
  g_autoptr (MrSession) session = mr_session_new (project->pool, &(MrSessionOptions){ 0 }, error);
  g_autoptr (MrLineage) lineage = session != NULL ? mr_project_get_lineage (project, error) : NULL;

  return lineage != NULL ? mr_export (session, lineage, target, root_task, error) : NULL;
}

gboolean
mr_project_save_definitions (MrProject *project, GError **error)
{
  return project->keeper == NULL || mr_keeper_save (project->keeper, error);
}

MrDrift *
mr_project_find_drift (MrProject *project)
{
  return project->keeper != NULL ? mr_keeper_find_drift (project->keeper) : NULL;
}

gboolean
mr_project_settle_drift (MrProject *project, GBytes *file, GError **error)
{
  return project->keeper == NULL || mr_keeper_settle (project->keeper, file, error);
}

MrArchive *
mr_project_get_archive (MrProject *project)
{
  return project->archive;
}

gboolean
mr_project_trust (MrProject *project, GError **error)
{
  if (project->folder != NULL && !mr_folder_trust (project->folder, error))
    return FALSE;

  mr_scheduler_trust (project->scheduler);
  return TRUE;
}

MrDuty
mr_project_get_duty (MrProject *project)
{
  return mr_scheduler_get_duty (project->scheduler);
}

void
mr_project_retire (MrProject *project)
{
  mr_scheduler_stop_starting (project->scheduler);
}

gboolean
mr_project_flush_outbox (MrProject *project, GPtrArray *undelivered, GCancellable *cancellable,
                         GError **error)
{
  return mr_outbox_flush (mr_scheduler_get_outbox (project->scheduler), undelivered, cancellable,
                          error);
}

gboolean
mr_project_finish (MrProject *project, GPtrArray *failures, GCancellable *cancellable,
                   GError **error)
{
  return mr_scheduler_finish (project->scheduler, failures, cancellable, error);
}
