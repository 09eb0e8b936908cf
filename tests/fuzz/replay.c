/* Feeds a target its kept corpus, and seeded mutations of that, without libFuzzer. A line of the
 * corpus is one input, with C's escapes. Files named as arguments are fed as they are. */

#include "fuzz.h"

#define SEED 11

static void
feed (const char *bytes, gsize size)
{
  /* Of the exact size, so that ASan sees a read past the end. */
  g_autofree guint8 *input = memcpy (g_malloc (MAX (size, 1)), bytes, size);

  LLVMFuzzerTestOneInput (input, size);
}

static GStrv
read_corpus (void)
{
  g_autofree char *text = NULL;

  g_assert_true (g_file_get_contents (CORPUS_PATH, &text, NULL, NULL));
  return g_strsplit (g_strchomp (text), "\n", -1);
}

static GString *
unescape (const char *line)
{
  g_auto (GStrv) parts = g_strsplit (line, "\\000", -1);
  GString *input = g_string_new (NULL);

  for (char **part = parts; *part != NULL; part++) {
    g_autofree char *bytes = g_strcompress (*part);

    g_string_append_len (input, bytes, (gssize) strlen (bytes) + (part[1] != NULL));
  }
  return input;
}

static void
test_corpus (void)
{
  g_auto (GStrv) lines = read_corpus ();

  for (char **line = lines; *line != NULL; line++) {
    g_autoptr (GString) input = unescape (*line);

    feed (input->str, input->len);
  }
}

static void
test_mutations (void)
{
  g_auto (GStrv) lines = read_corpus ();
  g_autoptr (GRand) random = g_rand_new_with_seed (SEED);
  guint n_lines = g_strv_length (lines);

  for (guint i = 0; i < N_MUTATIONS; i++) {
    g_autoptr (GString) input = unescape (lines[g_rand_int (random) % n_lines]);
    g_autoptr (GString) donor = unescape (lines[g_rand_int (random) % n_lines]);

    if (g_rand_boolean (random) && input->len > 0)
      input->str[g_rand_int (random) % input->len] =
          donor->str[g_rand_int (random) % (donor->len + 1)];
    else
      fuzz_mutate (input, donor->str, random);
    feed (input->str, input->len);
  }
}

static void
test_file (gconstpointer bytes)
{
  feed (g_bytes_get_data ((GBytes *) bytes, NULL), g_bytes_get_size ((GBytes *) bytes));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (int i = 1; i < argc; i++) {
    g_autoptr (GFile) file = g_file_new_for_commandline_arg (argv[i]);
    g_autofree char *name = g_strdup_printf ("/fuzz/file-%d", i);
    GBytes *bytes = g_file_load_bytes (file, NULL, NULL, NULL);

    g_assert_nonnull (bytes);
    g_test_add_data_func_full (name, bytes, test_file, (GDestroyNotify) g_bytes_unref);
  }
  if (argc == 1) {
    g_test_add_func ("/fuzz/corpus", test_corpus);
    g_test_add_func ("/fuzz/mutations", test_mutations);
  }
  return g_test_run ();
}
