#include "load/mr-draft.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/mr-fail.h"
#include "load/mr-text-input.h"

/* Several times as fast as zlib's default, and hardly larger. */
#define COMPRESSION_LEVEL 2

#define PREFIX ".draft-"

/* A younger draft may have been begun since the lock was looked at, or on another machine. */
#define ABANDONED_AFTER G_TIME_SPAN_HOUR

struct MrDraft {
  const MrFolder *folder;
  const char *hidden_name;
  GFile *file;
  GOutputStream *raw;
  GOutputStream *stream; /* NULL once it is closed */
  gint64 size;
};

static gboolean
report (const GError *failure, GError **error)
{
  return mr_fail (error, MR_ERROR_FILE, "%s", failure->message);
}

static void
clear_draft (gpointer data)
{
  MrDraft *draft = data;

  g_clear_object (&draft->stream);
  g_clear_object (&draft->raw);
  g_file_delete (draft->file, NULL, NULL);
  g_object_unref (draft->file);
}

static void
remove_abandoned (int fd, const char *root)
{
  struct flock lock = { .l_type = F_WRLCK };
  gint64 latest = (g_get_real_time () - ABANDONED_AFTER) / G_USEC_PER_SEC;

  if (fcntl (fd, F_OFD_GETLK, &lock) != 0 || lock.l_type != F_UNLCK)
    return;

  g_autoptr (GDir) entries = g_dir_open (root, 0, NULL);
  for (const char *name; entries != NULL && (name = g_dir_read_name (entries)) != NULL;) {
    struct stat status;

    if (g_str_has_prefix (name, PREFIX) && g_uuid_string_is_valid (name + strlen (PREFIX)) &&
        fstatat (fd, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG (status.st_mode) &&
        status.st_mtime < latest)
      unlinkat (fd, name, 0);
  }
}

static void
close_descriptor (gpointer fd)
{
  close (GPOINTER_TO_INT (fd));
}

/* Whoever has drafts in a folder holds a read lock on it, which ends with the process. Nobody can
 * have a write lock on a folder, so this never waits. */
static void
enter_folder (MrFolder *folder, const char *root)
{
  int fd = open (root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

  if (fd < 0)
    return;
  if (mr_stages_is_sweep_due (folder->stages, root, ABANDONED_AFTER))
    remove_abandoned (fd, root);
  fcntl (fd, F_OFD_SETLK, &(struct flock){ .l_type = F_RDLCK });
  mr_arena_adopt (folder->arena, GINT_TO_POINTER (fd), close_descriptor);
  folder->has_drafts = TRUE;
}

MrDraft *
mr_draft_new (MrFolder *folder, MrCompression compression, MrArena *arena, GError **error)
{
  const char *root = mr_folder_prepare (folder, error);
  g_autofree char *uuid = g_uuid_string_random ();
  g_autoptr (GError) failure = NULL;

  if (root == NULL)
    return NULL;
  if (!folder->has_drafts)
    enter_folder (folder, root);

  MrDraft *draft = mr_arena_adopt (arena, mr_arena_new0 (arena, MrDraft, 1), clear_draft);
  draft->folder = folder;
  draft->hidden_name = mr_arena_printf (arena, PREFIX "%s", uuid);
  draft->file = g_vfs_get_file_for_path (
      g_vfs_get_local (), mr_arena_printf (arena, "%s/%s", root, draft->hidden_name));
  draft->raw = (GOutputStream *) g_file_create (draft->file, G_FILE_CREATE_NONE, NULL, &failure);
  if (draft->raw == NULL) {
    report (failure, error);
    return NULL;
  }

  g_autoptr (GZlibCompressor) compressor =
      compression != MR_COMPRESSION_NONE
          ? g_zlib_compressor_new (mr_compression_get_zlib_format (compression), COMPRESSION_LEVEL)
          : NULL;
  draft->stream = compressor != NULL
                      ? g_converter_output_stream_new (draft->raw, G_CONVERTER (compressor))
                      : g_object_ref (draft->raw);
  if (compressor != NULL)
    g_filter_output_stream_set_close_base_stream (G_FILTER_OUTPUT_STREAM (draft->stream), FALSE);
  return draft;
}

gboolean
mr_draft_write (const char *bytes, gsize size, gpointer data, GError **error)
{
  MrDraft *draft = data;
  g_autoptr (GError) failure = NULL;

  if (!g_output_stream_write_all (draft->stream, bytes, size, NULL, NULL, &failure))
    return report (failure, error);

  draft->size = g_seekable_tell (G_SEEKABLE (draft->raw));
  return TRUE;
}

gint64
mr_draft_get_size (const MrDraft *draft)
{
  return draft->size;
}

gboolean
mr_draft_close (MrDraft *draft, GError **error)
{
  g_autoptr (GOutputStream) stream = g_steal_pointer (&draft->stream);
  g_autoptr (GOutputStream) raw = g_steal_pointer (&draft->raw);
  g_autoptr (GError) failure = NULL;

  if (stream == NULL)
    return TRUE;
  if (stream != raw && !g_output_stream_close (stream, NULL, &failure))
    return report (failure, error);

  draft->size = g_seekable_tell (G_SEEKABLE (raw));
  return g_output_stream_close (raw, NULL, &failure) || report (failure, error);
}

gboolean
mr_draft_publish (MrDraft *draft, const char *path, GError **error)
{
  return mr_draft_close (draft, error) &&
         mr_folder_publish (draft->folder, draft->hidden_name, path, error);
}
