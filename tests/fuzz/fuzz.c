#include "fuzz.h"

#include <ftw.h>
#include <glib/gstdio.h>
#include <sys/mman.h>

#include "value/mr-text.h"

static char *scratch;

static int
remove_entry (const char *path, const struct stat *status, int type, struct FTW *walk)
{
  return g_remove (path);
}

static void
remove_scratch (void)
{
  nftw (scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *
fuzz_enter_scratch (void)
{
  if (scratch != NULL)
    return scratch;

  /* Not g_dir_make_tmp(), after which GLib would ignore TMPDIR. */
  const char *parent = g_getenv ("TMPDIR");
  scratch = g_build_filename (parent != NULL ? parent : "/tmp", "millrace-fuzz-XXXXXX", NULL);
  g_assert_nonnull (g_mkdtemp (scratch));
  g_assert_no_errno (g_chdir (scratch));
  g_assert_no_errno (atexit (remove_scratch));

  static const char *const folders[] = { "HOME", "TMPDIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME" };
  for (gsize i = 0; i < G_N_ELEMENTS (folders); i++)
    g_setenv (folders[i], scratch, TRUE);
  g_assert_cmpstr (g_get_tmp_dir (), ==, scratch);
  return scratch;
}

const MrSettings *
fuzz_settings (void)
{
  static MrSettings settings;

  if (settings.zone == NULL)
    settings.zone = mr_time_zone_find ("America/Los_Angeles", NULL);
  return &settings;
}

MrValue
fuzz_take_line (MrValue *input)
{
  const char *end = memchr (input->bytes.data, '\n', input->bytes.size);
  MrValue line =
      mr_text_slice (input, 0, end ? (gsize) (end - input->bytes.data) : input->bytes.size);

  *input = mr_text_slice (input, line.bytes.size + (end != NULL), input->bytes.size);
  return line;
}

int
fuzz_make_file (const MrValue *bytes)
{
  static int fd = -1;

  if (fd < 0)
    g_assert_no_errno (fd = memfd_create ("fuzz", MFD_CLOEXEC));
  g_assert_no_errno (ftruncate (fd, 0));
  g_assert_cmpint (pwrite (fd, bytes->bytes.data, bytes->bytes.size, 0), ==, bytes->bytes.size);
  return fd;
}

void
fuzz_check_error (const GError *error, const MrValue *input)
{
  static const char *const foreign[] = { "sqlite", "database is locked", "mr_evaluate", "(null)" };

  g_assert_nonnull (error);
  if (error->domain != MR_ERROR && error->domain != MR_IMPORT_ERROR)
    g_error ("An error of the domain %s: %s", g_quark_to_string (error->domain), error->message);
  if (g_error_matches (error, MR_ERROR, MR_ERROR_INTERNAL) ||
      g_error_matches (error, MR_ERROR, MR_ERROR_STORE))
    g_error ("The store's failure reached the user: %s", error->message);
  if (*error->message == '\0' || !g_utf8_validate (error->message, -1, NULL))
    g_error ("A message that is empty or not UTF-8: %s", error->message);

  g_autoptr (GString) given = g_string_ascii_down (mr_text_append (g_string_new (NULL), input));
  g_autofree char *said = g_ascii_strdown (error->message, -1);
  for (gsize i = 0; i < G_N_ELEMENTS (foreign); i++)
    if (strstr (said, foreign[i]) && !memmem (given->str, given->len, foreign[i] + 1, 4))
      g_error ("A message that speaks of internals: %s", error->message);
}

void
fuzz_check_same (const MrValue *a, const MrValue *b)
{
  if (!mr_value_is_same (a, b))
    g_error ("%s came back as %s",
             mr_value_is_null (a) ? "NULL" : mr_value_excerpt (a, fuzz_settings ()),
             mr_value_is_null (b) ? "NULL" : mr_value_excerpt (b, fuzz_settings ()));
}
