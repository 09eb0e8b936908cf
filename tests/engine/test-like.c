/* LIKE and ILIKE on random short and long texts, against their definition. */

#include "function/mr-function-private.h"
#include "mr-test-values.h"

#define N_TRIALS 20000
#define ESCAPE '!'

/* Some change their size in lower case, and @, [, ` and { lie beside the letters. */
static const char *const letters[] = { "a", "a", "A", "b", "Z", "z", "%", "_", "!", "@",
                                       "[", "`", "{", "é", "É", "Ⱥ", "ⱥ", "K", "k", "😀" };
#define N_ASCII_LETTERS 13

static gboolean
matches_by_definition (const char *text, const char *pattern, gboolean ignores_case)
{
  glong length;
  g_autofree gunichar *characters = g_utf8_to_ucs4_fast (text, -1, &length);

  /* For each start of the text, whether the pattern so far matches it. */
  g_autofree gboolean *matched = g_new0 (gboolean, length + 1);
  matched[0] = TRUE;

  for (; *pattern != '\0'; pattern = g_utf8_next_char (pattern)) {
    if (*pattern == '%') {
      for (glong i = 0; i < length; i++)
        matched[i + 1] |= matched[i];
      continue;
    }

    gboolean is_any = *pattern == '_';
    pattern += *pattern == ESCAPE && pattern[1] != '\0';

    gunichar wanted = g_utf8_get_char (pattern);
    for (glong i = length; i-- > 0;)
      matched[i + 1] =
          matched[i] &&
          (is_any || wanted == characters[i] ||
           (ignores_case && g_unichar_tolower (wanted) == g_unichar_tolower (characters[i])));
    matched[0] = FALSE;
  }
  return matched[length];
}

static void
append_letters (GString *text, guint count, guint n_letters)
{
  while (count-- > 0)
    g_string_append (text, letters[mr_test_random_below (n_letters)]);
}

/* A pattern that @text nearly matches, since few that are wholly random would. */
static void
append_pattern_for (GString *pattern, const char *text, guint n_letters)
{
  for (int n_runs = 0; *text != '\0'; text = g_utf8_next_char (text)) {
    guint choice = mr_test_random_below (12);

    if (choice < 4 && n_runs++ < 3) {
      g_string_append_c (pattern, '%');
      text =
          g_utf8_offset_to_pointer (text, mr_test_random_below ((guint) g_utf8_strlen (text, -1)));
    } else if (choice == 4) {
      g_string_append_c (pattern, '_');
    } else if (choice == 5 && mr_test_random_below (8) == 0) {
      append_letters (pattern, mr_test_random_below (3), MIN (n_letters, 6));
    } else {
      if (strchr ("%_!", *text) != NULL)
        g_string_append_c (pattern, ESCAPE);
      g_string_append_unichar (pattern, choice == 6 ? g_unichar_toupper (g_utf8_get_char (text))
                                                    : g_utf8_get_char (text));
    }
  }
  if (mr_test_random_below (4) == 0)
    g_string_append_c (pattern, "%%_!"[mr_test_random_below (4)]);
}

static void
test_definition (gconstpointer name)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  MrType varchar = mr_type_of (MR_TYPE_VARCHAR);
  MrValue escape = mr_value_text ("!");
  MrCall call = { mr_function_find (name), 3, (MrType[]){ varchar, varchar, varchar },
                  (const MrValue *[]){ NULL, NULL, &escape }, .arena = arena };
  guint n_matched = 0;

  g_assert_true (call.function->resolve (&call, NULL));
  for (guint i = 0; i < N_TRIALS; i++) {
    g_autoptr (GString) text = g_string_new (NULL);
    g_autoptr (GString) pattern = g_string_new (NULL);
    guint n_letters = (guint[]){ 4, N_ASCII_LETTERS, G_N_ELEMENTS (letters) }[i % 3];
    MrValue result;

    append_letters (text, mr_test_random_below (i % 20 == 0 ? 400 : 20), n_letters);
    append_pattern_for (pattern, text->str, n_letters);
    g_assert_true (call.function->scalar (
        &call, (MrValue[]){ mr_value_text (text->str), mr_value_text (pattern->str), escape },
        &(MrEnv){ arena }, &result, NULL));
    if (result.boolean !=
        matches_by_definition (text->str, pattern->str, g_str_equal (name, "ILIKE")))
      g_error ("'%s' %s '%s' is not %d", text->str, (const char *) name, pattern->str,
               result.boolean);
    n_matched += (guint) result.boolean;
  }
  g_assert_cmpuint (n_matched, >, N_TRIALS / 10);
  g_assert_cmpuint (n_matched, <, N_TRIALS - N_TRIALS / 10);
}

/* ILIKE makes room for no more. */
static void
test_lower_case_size (void)
{
  for (gunichar character = 0; character <= 0x10FFFF; character++)
    g_assert_cmpint ((gint64) 2 * g_unichar_to_utf8 (g_unichar_tolower (character), NULL), <=,
                     (gint64) 3 * g_unichar_to_utf8 (character, NULL));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/like/exact", "LIKE", test_definition);
  g_test_add_data_func ("/like/any-case", "ILIKE", test_definition);
  g_test_add_func ("/like/lower-case-size", test_lower_case_size);
  return g_test_run ();
}
