/* How alike two strings are, in spelling or in sound. */

#include "base/mr-distance.h"
#include "function/mr-function-private.h"

/* Both measures take time with the product of the lengths. */
#define MOST_STEPS 400000000
#define LONGEST_PREFIX 4

static gboolean
check_steps (const MrCall *call, MrUint128 steps, GError **error)
{
  return steps <= MOST_STEPS || mr_fail (error, MR_ERROR_LIMIT,
                                         _ ("These strings are too long for %s, which compares "
                                            "about 20,000 characters with as many."),
                                         call->function->name);
}

MR_SCALAR (edit_distance)
{
  gint64 most = MAX (mr_call_get_integer (call, arguments, 2, G_MAXINT32), 0);
  gsize a = mr_text_length (&arguments[0]), b = mr_text_length (&arguments[1]);

  return check_steps (call, (MrUint128) a * MIN (b, 2 * (gsize) most), error) &&
         mr_give (result, mr_value_integer (mr_edit_distance (
                              arguments[0].bytes.data, mr_text_length (&arguments[0]),
                              arguments[1].bytes.data, mr_text_length (&arguments[1]), (gsize) most,
                              FALSE)));
}

static double
jaro (const gunichar *a, gsize a_length, const gunichar *b, gsize b_length, MrArena *arena)
{
  gsize reach = MAX (MAX (a_length, b_length) / 2, 1) - 1;
  gunichar *matched = mr_arena_new0 (arena, gunichar, a_length);
  guint8 *is_taken = mr_arena_new0 (arena, guint8, b_length);
  gsize n_matched = 0, n_misplaced = 0;

  for (gsize i = 0; i < a_length; i++) {
    for (gsize j = i > reach ? i - reach : 0; j < MIN (i + reach + 1, b_length); j++) {
      if (!is_taken[j] && a[i] == b[j]) {
        is_taken[j] = TRUE;
        matched[n_matched++] = a[i];
        break;
      }
    }
  }
  if (n_matched == 0)
    return 0;

  for (gsize j = 0; j < b_length; j++)
    if (is_taken[j])
      n_misplaced += b[j] != *matched++;

  gsize n_in_order = n_matched - n_misplaced / 2;
  double count = (double) n_matched;
  return (count / (double) a_length + count / (double) b_length + (double) n_in_order / count) / 3;
}

MR_SCALAR (jaro_winkler)
{
  gunichar *texts[2];
  gsize lengths[2];

  for (guint i = 0; i < 2; i++) {
    const char *at = arguments[i].bytes.data;

    lengths[i] = mr_text_length (&arguments[i]);
    texts[i] = mr_arena_new0 (env->scratch, gunichar, lengths[i]);
    for (gsize j = 0; j < lengths[i]; j++)
      texts[i][j] = g_unichar_tolower (mr_text_next_character (&at));
  }
  if (!check_steps (call, (MrUint128) lengths[0] * lengths[1], error))
    return FALSE;

  double similarity = jaro (texts[0], lengths[0], texts[1], lengths[1], env->scratch);
  guint prefix = 0;

  while (similarity > 0.7 && prefix < MIN (LONGEST_PREFIX, MIN (lengths[0], lengths[1])) &&
         texts[0][prefix] == texts[1][prefix])
    prefix++;
  similarity += 0.1 * prefix * (1 - similarity);
  return mr_give (result, mr_value_integer ((gint64) (similarity * 100 + 1e-9)));
}

/* 0 for what parts two equal sounds, and - for H and W, which do not. */
static char
sound_of (char c)
{
  return (char) (g_ascii_isalpha (c) ? "0123012-02245501262301-202"[g_ascii_toupper (c) - 'A']
                                     : '0');
}

/* The variant says whether the second letter counts even if it sounds like the first. */
MR_SCALAR (soundex)
{
  const MrValue *text = &arguments[0];
  gsize first_size = mr_text_advance (text, 0, 1);
  g_autoptr (GString) code = g_string_new_len (text->bytes.data, (gssize) first_size);
  gsize size = MAX (first_size, 1) + 3;
  char last = (char) (first_size > 0 && !call->function->variant ? sound_of (code->str[0]) : '0');

  for (gsize i = first_size; i < text->bytes.size && code->len < size; i++) {
    char sound = sound_of (text->bytes.data[i]);

    if (sound > '0' && sound != last)
      g_string_append_c (code, sound);
    if (sound != '-')
      last = sound;
  }
  while (code->len < size)
    g_string_append_c (code, '0');
  return mr_call_give_text (call, code, env->scratch, result, error);
}

static const MrFunction functions[] = {
  { "EDITDISTANCE", NULL, "EDITDISTANCE(a, b [, most])",
    N_ ("How many characters must be added, dropped or changed to make a into b."), 2, 3,
    MR_SHAPED ("ssi:i", edit_distance) },
  { "JAROWINKLER_SIMILARITY", NULL, "JAROWINKLER_SIMILARITY(a, b)",
    N_ ("From 0 for nothing in common to 100 for the same, in any letter case."), 2, 2,
    MR_SHAPED ("s:i", jaro_winkler) },
  { "SOUNDEX", NULL, "SOUNDEX(text)", N_ ("A letter and three digits for its sound in English."), 1,
    1, MR_FUNCTION_NEVER_FAILS, MR_SHAPED ("s:s", soundex) },
  { "SOUNDEX_P123", NULL, "SOUNDEX_P123(text)",
    N_ ("The same, but the second letter counts even if it sounds like the first."), 1, 1,
    MR_FUNCTION_NEVER_FAILS, .variant = TRUE, MR_SHAPED ("s:s", soundex) },
};

MR_DEFINE_FAMILY (similarity, N_ ("Similar strings"), functions);
