/* PUT, GET, LIST and REMOVE. */

#include "statement/mr-load-statements.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>

#include "load/mr-draft.h"
#include "load/mr-text-input.h"
#include "value/mr-time-format.h"

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (glob_t, globfree)

static const MrOption put_options[] = {
  { "AUTO_COMPRESS", MR_OPTION_FLAG },
  { "OVERWRITE", MR_OPTION_FLAG },
  { "SOURCE_COMPRESSION", MR_OPTION_CHOICE, NULL,
    "AUTO_DETECT, GZIP, BZ2, BROTLI, ZSTD, DEFLATE, RAW_DEFLATE, NONE" },
  { "PARALLEL", MR_OPTION_COUNT },
  { NULL },
};

static const MrOption selection_options[] = {
  { "PATTERN" },
  { "PARALLEL", MR_OPTION_COUNT },
  { NULL },
};

typedef struct {
  MrExecution *execution;
  const MrAstLoad *load;
  MrOptions *options;
  MrLocation *location;
  MrFolder *folder;
  MrResult *result;
} Transfer;

void
mr_execution_note_credentials (MrExecution *execution, const MrList *properties)
{
  if (mr_find_property (properties, "CREDENTIALS") != NULL)
    g_ptr_array_add (
        execution->notices,
        g_strdup (_ ("Millrace reaches no cloud, so it has not kept the CREDENTIALS.")));
}

/* NULL with @error if it is not for this statement to reach. */
static const char *
find_local_path (const Transfer *transfer, GError **error)
{
  const MrExecution *execution = transfer->execution;
  gboolean in_task = execution->env.attempt_id != 0;

  if (!mr_check_unconfined (execution->catalog, transfer->load->verb == MR_AST_PUT ? "PUT" : "GET",
                            error))
    return NULL;
  if ((in_task || execution->session->scope != NULL) &&
      !mr_stages_are_trusted (execution->session->pool->options.stages))
    return mr_null_at (error, MR_ERROR_ACCESS, MR_NO_SPAN,
                       _ ("The project is not trusted, so its tasks and procedures cannot PUT or "
                          "GET. Trust the project in the app, or pass --trust."));
  return mr_stages_find_local (execution->session->pool->options.stages, transfer->load->local_path,
                               in_task, execution->arena);
}

/* Only * and ? are wildcards. */
static gboolean
find_local_files (const char *path, MrArena *arena, MrList *files, GError **error)
{
  g_autoptr (GString) pattern = g_string_new (path);
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);
  g_auto (glob_t) found = { 0 };

  g_string_replace (pattern, "\\", "\\\\", 0);
  g_string_replace (pattern, "[", "\\[", 0);
  glob (pattern->str, 0, NULL, &found);
  for (gsize i = 0; i < found.gl_pathc; i++) {
    char *file = mr_arena_strdup (arena, found.gl_pathv[i]);
    char *name = strrchr (file, '/') + 1;

    if (!g_file_test (file, G_FILE_TEST_IS_REGULAR))
      continue;
    if (!g_utf8_validate (name, -1, NULL))
      return mr_fail (error, MR_ERROR_FILE, _ ("A file's name in %s is not UTF-8."), path);
    if (!g_hash_table_add (names, name))
      return mr_fail (error, MR_ERROR_FILE, _ ("Several of the files are called %s."), name);
    mr_list_add (arena, files, file);
  }
  return files->len > 0 ||
         mr_fail (error, MR_ERROR_FILE,
                  g_file_test (path, G_FILE_TEST_IS_DIR)
                      ? _ ("%s is a folder. End the path with /* to take its files.")
                      : _ ("File doesn't exist: %s"),
                  path);
}

static MrDraft *
copy_file (const Transfer *transfer, int fd, MrFolder *folder, MrCompression compression,
           MrArena *arena, GError **error)
{
  MrDraft *draft = mr_draft_new (folder, compression, arena, error);

  return draft != NULL &&
                 mr_file_feed (fd, mr_draft_write, draft, transfer->execution->env.cancellable,
                               error) &&
                 mr_draft_close (draft, error)
             ? draft
             : NULL;
}

static gboolean
put_file (const Transfer *transfer, const char *source, GError **error)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  g_auto (MrDescriptor) fd = open (source, O_RDONLY | O_CLOEXEC);

  if (fd < 0)
    return mr_fail (error, MR_ERROR_FILE, _ ("Could not read %s: %s."), source, g_strerror (errno));

  const char *had = mr_options_get (transfer->options, "SOURCE_COMPRESSION", "AUTO_DETECT");
  if (g_str_equal (had, "AUTO_DETECT") && (had = mr_sniff_compression (fd)) == NULL)
    had = "NONE";

  gboolean compresses =
      g_str_equal (had, "NONE") && mr_options_get_flag (transfer->options, "AUTO_COMPRESS", TRUE);
  const char *source_name = strrchr (source, '/') + 1;
  const char *name = mr_arena_printf (arena, "%s%s", source_name, compresses ? ".gz" : "");
  MrStagedFile target = { mr_location_join (transfer->location, name, arena) };
  if (!mr_check_staged_path (target.path, error))
    return FALSE;

  g_auto (MrDescriptor) existing = mr_folder_open_file (transfer->folder, &target, NULL);
  gboolean skips = existing >= 0 && !mr_options_get_flag (transfer->options, "OVERWRITE", FALSE);
  MrDraft *draft =
      skips ? NULL
            : copy_file (transfer, fd, transfer->folder,
                         compresses ? MR_COMPRESSION_GZIP : MR_COMPRESSION_NONE, arena, error);
  if (!skips && (draft == NULL || !mr_draft_publish (draft, target.path, error)))
    return FALSE;

  const MrValue row[] = {
    mr_value_text (source_name),
    mr_value_text (name),
    mr_value_number (lseek (fd, 0, SEEK_END), 0),
    mr_value_number (skips ? 0 : mr_draft_get_size (draft), 0),
    mr_value_text (had),
    mr_value_text (compresses ? "GZIP" : had),
    mr_value_text (skips ? "SKIPPED" : "UPLOADED"),
    mr_value_text (skips ? _ ("The stage has a file of this name. OVERWRITE = TRUE replaces it.")
                         : ""),
  };
  return mr_result_add_row (transfer->result, row, error);
}

static gboolean
put_files (const Transfer *transfer, GError **error)
{
  const char *path = find_local_path (transfer, error);
  MrList files = { 0 };

  if (path == NULL || !find_local_files (path, transfer->execution->arena, &files, error)) {
    mr_error_locate (error, transfer->load->local_span);
    return FALSE;
  }
  mr_foreach (char, file, &files)
    if (!put_file (transfer, file, error))
      return FALSE;
  return TRUE;
}

static const char *
get_base_name (const MrStagedFile *file)
{
  const char *slash = strrchr (file->path, '/');

  return slash != NULL ? slash + 1 : file->path;
}

static gboolean
get_file (const Transfer *transfer, MrStagedFile *file, MrFolder *target, GError **error)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  g_auto (MrDescriptor) fd = mr_folder_open_file (transfer->folder, file, error);
  gboolean pretends = mr_stages_are_rehearsed (target->stages);
  MrDraft *draft = fd >= 0 && !pretends
                       ? copy_file (transfer, fd, target, MR_COMPRESSION_NONE, arena, error)
                       : NULL;
  const MrValue row[] = {
    mr_value_text (get_base_name (file)),
    mr_value_number (file->size, 0),
    mr_value_text (pretends ? "SKIPPED" : "DOWNLOADED"),
    mr_value_text (pretends ? _ ("A rehearsal writes no real file.") : ""),
  };

  return fd >= 0 &&
         (pretends || (draft != NULL && mr_draft_publish (draft, get_base_name (file), error))) &&
         mr_result_add_row (transfer->result, row, error);
}

static gboolean
get_files (const Transfer *transfer, const MrList *files, GError **error)
{
  MrExecution *execution = transfer->execution;
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);
  const char *path = find_local_path (transfer, error);

  if (path == NULL)
    return FALSE;
  if (files->len == 0)
    return mr_fail (error, MR_ERROR_FILE,
                    _ ("No file matches. LIST shows those that the stage has."));
  mr_foreach (MrStagedFile, file, files)
    if (!g_hash_table_add (names, (gpointer) get_base_name (file)))
      return mr_fail (error, MR_ERROR_FILE, _ ("Several of the files are called %s."),
                      get_base_name (file));

  MrFolder *target = mr_stages_open (execution->session->pool->options.stages, MR_FOLDER_LOCAL,
                                     path, execution->arena, NULL);
  mr_foreach (MrStagedFile, file, files)
    if (!get_file (transfer, file, target, error))
      return FALSE;
  return TRUE;
}

static gboolean
add_to_checksum (const char *bytes, gsize size, gpointer checksum, GError **error)
{
  g_checksum_update (checksum, (const guchar *) bytes, (gssize) size);
  return TRUE;
}

static gboolean
list_file (const Transfer *transfer, MrStagedFile *file, const char *name, GError **error)
{
  g_autoptr (GChecksum) md5 = g_checksum_new (G_CHECKSUM_MD5);
  g_autoptr (GTimeZone) utc = g_time_zone_new_utc ();
  g_autoptr (GString) time = g_string_new (NULL);
  g_auto (MrDescriptor) fd = mr_folder_open_file (transfer->folder, file, NULL);
  MrValue format = mr_value_text ("DY, DD MON YYYY HH24:MI:SS \"GMT\"");

  if (fd >= 0 &&
      !mr_file_feed (fd, add_to_checksum, md5, transfer->execution->env.cancellable, error))
    return FALSE;
  mr_time_format_as (&(MrValue){ .kind = MR_TYPE_TIMESTAMP_NTZ, .timestamp = file->modified },
                     &format, utc, time);

  const MrValue row[] = { mr_value_text (name), mr_value_number (file->size, 0),
                          mr_value_text (fd >= 0 ? g_checksum_get_string (md5) : NULL),
                          mr_value_text (time->str) };
  return mr_result_add_row (transfer->result, row, error);
}

static gboolean
remove_file (const Transfer *transfer, MrStagedFile *file, const char *name, GError **error)
{
  const MrValue row[] = { mr_value_text (name), mr_value_text ("removed") };

  return mr_folder_remove_file (transfer->folder, file->path, error) &&
         mr_result_add_row (transfer->result, row, error);
}

static gboolean
run_on_staged_files (const Transfer *transfer, GError **error)
{
  MrArena *arena = transfer->execution->arena;
  const MrAstLoad *load = transfer->load;
  MrList files;

  if (!mr_location_set_pattern (transfer->location, mr_find_property (&load->properties, "PATTERN"),
                                arena, error) ||
      !mr_location_list (transfer->location, transfer->folder, arena, &files, error))
    return FALSE;
  if (load->verb == MR_AST_GET)
    return get_files (transfer, &files, error);

  mr_foreach (MrStagedFile, file, &files)
    if (!(load->verb == MR_AST_LIST ? list_file : remove_file) (
            transfer, file, mr_location_get_listed_name (transfer->location, file->path, arena),
            error))
      return FALSE;
  return TRUE;
}

static const struct {
  const char *word;
  const char *columns;
  MrStageAccess access;
} verbs[] = {
  [MR_AST_PUT] = { "PUT",
                   "source,target,#source_size,#target_size,source_compression,target_compression,"
                   "status,message",
                   MR_STAGE_WRITE },
  [MR_AST_GET] = { "GET", "file,#size,status,message", MR_STAGE_READ },
  [MR_AST_LIST] = { "LIST", "name,#size,md5,last_modified", MR_STAGE_READ },
  [MR_AST_REMOVE] = { "REMOVE", "name,result", MR_STAGE_WRITE },
};

MrResult *
mr_run_load (MrExecution *execution, const MrAstLoad *load, GError **error)
{
  if (load->verb == MR_AST_COPY_IN)
    return mr_run_copy (execution, load, error);
  if (execution->session->is_all_or_nothing && load->verb != MR_AST_LIST) {
    mr_error_set_unsupported (error, MR_NO_SPAN,
                              _ ("writing or removing files inside SYSTEM$RUN_QUERIES"));
    return NULL;
  }
  if (load->verb == MR_AST_COPY_OUT)
    return mr_run_unload (execution, load, error);

  gboolean puts = load->verb == MR_AST_PUT;
  MrLookup lookup = mr_execution_get_lookup (execution);
  g_autoptr (MrResult) result = mr_execution_new_listing (execution, verbs[load->verb].columns);
  Transfer transfer = { execution, load, .result = result };

  transfer.options =
      mr_options_edit (NULL, puts ? put_options : selection_options, &load->properties,
                       verbs[load->verb].word, lookup.arena, error);
  if (transfer.options == NULL ||
      !(transfer.location =
            mr_location_find (&lookup, load->location, verbs[load->verb].access, error)) ||
      !(transfer.folder = mr_location_open (
            transfer.location, execution->session->pool->options.stages, lookup.arena, error)))
    return NULL;

  if (transfer.location->is_external && load->verb <= MR_AST_GET &&
      !mr_execution_note_addition (execution, load->location->span,
                                   _ ("Snowflake would refuse PUT and GET on a stage with a URL."),
                                   error))
    return NULL;
  return (puts ? put_files : run_on_staged_files) (&transfer, error) ? g_steal_pointer (&result)
                                                                     : NULL;
}
