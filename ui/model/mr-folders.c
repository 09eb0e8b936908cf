/* Where projects and worksheets lie on disk. */

#include "model/mr-folders.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <stdlib.h>

#include "millrace.h"

#define SAMPLE_RESOURCES "/io/github/millrace/Millrace/sample/"

typedef struct {
  const char *worksheet;
  const char *folder;
} Sample;

static const Sample samples[] = {
  { "orders.sql", "Sample" },
  { "airflow.sql", "Airflow Sample" },
  { "nightly.sql", "Nightly Sample" },
  { "customers.sql", "Dimension Sample" },
};

char *
mr_folders_get_home (void)
{
  return g_build_filename (g_get_home_dir (), "Millrace", NULL);
}

static char *resolve_folder (const char *folder);

/* A worksheet that is itself a link belongs where the link is. */
static char *
resolve_parent (const char *path)
{
  g_autofree char *absolute = g_canonicalize_filename (path, NULL);
  g_autofree char *parent = g_path_get_dirname (absolute);
  g_autofree char *name = g_path_get_basename (absolute);
  g_autofree char *real = resolve_folder (parent);

  return g_build_filename (real, name, NULL);
}

/* It need not exist yet. */
static char *
resolve_folder (const char *folder)
{
  char *real = realpath (folder, NULL);

  return real != NULL ? real : resolve_parent (folder);
}

static char *
in_home (const char *name)
{
  g_autofree char *home = mr_folders_get_home ();
  g_autofree char *folder = g_build_filename (home, name, NULL);

  return resolve_folder (folder);
}

void
mr_location_free (MrLocation *location)
{
  g_free (location->folder);
  g_free (location->worksheet);
  g_free (location);
}

static char *
find_project_around (const char *worksheet)
{
  for (char *folder = g_path_get_dirname (worksheet);;) {
    if (mr_project_exists (folder))
      return folder;

    g_autofree char *child = folder;
    if (g_str_equal (child, G_DIR_SEPARATOR_S))
      return in_home ("Scratch");
    folder = g_path_get_dirname (child);
  }
}

static gboolean
make_folder (const char *folder, GError **error)
{
  if (g_mkdir_with_parents (folder, 0777) == 0)
    return TRUE;

  int cause = errno;
  g_autofree char *name = g_filename_display_name (folder);
  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (cause),
               _ ("The folder “%s” could not be made: %s."), name, g_strerror (cause));
  return FALSE;
}

static gboolean
write_sample_file (const char *name, const char *path, GError **error)
{
  g_autofree char *resource = g_strconcat (SAMPLE_RESOURCES, name, NULL);
  g_autofree char *folder = g_path_get_dirname (path);
  g_autoptr (GBytes) bytes = g_resources_lookup_data (resource, 0, error);

  return bytes != NULL && make_folder (folder, error) &&
         g_file_set_contents (path, g_bytes_get_data (bytes, NULL),
                              (gssize) g_bytes_get_size (bytes), error);
}

/* Whatever is there already stays as it is, and is not run again. */
static gboolean
prepare_sample (MrLocation *location, const char *name, GError **error)
{
  const Sample *sample = samples;

  while (!g_str_equal (sample->worksheet, name)) {
    sample++;
    g_assert (sample < samples + G_N_ELEMENTS (samples));
  }
  location->folder = in_home (sample->folder);
  location->worksheet = g_build_filename (location->folder, name, NULL);
  if (g_file_test (location->worksheet, G_FILE_TEST_EXISTS))
    return TRUE;

  location->is_sample = !mr_project_exists (location->folder);
  return write_sample_file (name, location->worksheet, error);
}

static gboolean
check_new_folder (const char *folder, GError **error)
{
  g_autofree char *name = g_filename_display_basename (folder);

  if (!g_file_test (folder, G_FILE_TEST_EXISTS))
    return TRUE;
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_EXISTS,
               _ ("“%s” exists already. Open it, or choose another name."), name);
  return FALSE;
}

static gboolean
is_unrelated (const char *folder)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  g_auto (GStrv) worksheets = mr_folders_list_worksheets (folder, TRUE);

  g_autofree char *definitions = g_build_filename (folder, MR_DEFINITIONS_FILE, NULL);

  return dir != NULL && g_dir_read_name (dir) != NULL && worksheets[0] == NULL &&
         !g_file_test (definitions, G_FILE_TEST_EXISTS) && !mr_project_exists (folder);
}

MrLocation *
mr_folders_locate (MrOpenKind kind, const char *path, GError **error)
{
  g_autoptr (MrLocation) location = g_new0 (MrLocation, 1);

  if (kind == MR_OPEN_SAMPLE)
    return prepare_sample (location, path, error) ? g_steal_pointer (&location) : NULL;
  if (kind == MR_OPEN_NEW && !check_new_folder (path, error))
    return NULL;

  if (kind == MR_OPEN_PATH && !g_file_test (path, G_FILE_TEST_IS_DIR) &&
      (mr_project_is_worksheet_name (path) || g_file_test (path, G_FILE_TEST_EXISTS))) {
    location->worksheet = resolve_parent (path);
    location->folder = find_project_around (location->worksheet);
  } else {
    location->folder = resolve_folder (path);
    location->is_unrelated = kind == MR_OPEN_PATH && is_unrelated (location->folder);
  }
  return g_steal_pointer (&location);
}

static int
compare_paths (gconstpointer a, gconstpointer b)
{
  g_autofree char *name_a = g_filename_display_basename (*(char *const *) a);
  g_autofree char *name_b = g_filename_display_basename (*(char *const *) b);
  g_autofree char *key_a = g_utf8_collate_key_for_filename (name_a, -1);
  g_autofree char *key_b = g_utf8_collate_key_for_filename (name_b, -1);

  return strcmp (key_a, key_b);
}

static GStrv
list_folder (const char *folder, gboolean (*is_wanted) (const char *path))
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  GPtrArray *paths = g_ptr_array_new ();
  const char *name;

  while (dir != NULL && (name = g_dir_read_name (dir)) != NULL) {
    g_autofree char *path = g_build_filename (folder, name, NULL);

    if (name[0] != '.' && is_wanted (path))
      g_ptr_array_add (paths, g_steal_pointer (&path));
  }
  g_ptr_array_sort (paths, compare_paths);
  g_ptr_array_add (paths, NULL);
  return (GStrv) g_ptr_array_free (paths, FALSE);
}

static gboolean
is_worksheet (const char *path)
{
  return mr_project_is_worksheet_name (path) &&
         !g_str_has_suffix (path, G_DIR_SEPARATOR_S MR_DEFINITIONS_FILE) &&
         g_file_test (path, G_FILE_TEST_IS_REGULAR);
}

static gboolean
is_plain_worksheet (const char *path)
{
  return !g_file_test (path, G_FILE_TEST_IS_SYMLINK) && is_worksheet (path);
}

GStrv
mr_folders_list_worksheets (const char *folder, gboolean with_links)
{
  return list_folder (folder, with_links ? is_worksheet : is_plain_worksheet);
}

GStrv
mr_folders_list_projects (void)
{
  g_autofree char *home = mr_folders_get_home ();

  return list_folder (home, mr_project_exists);
}
