#include "base/mr-distance.h"

#define N_ROWS 3

gsize
mr_edit_distance (const char *a, gsize a_length, const char *b, gsize b_length, gsize most,
                  gboolean counts_swaps)
{
  most = MIN (most, MAX (a_length, b_length));
  if (MAX (a_length, b_length) - MIN (a_length, b_length) >= most)
    return most;

  gsize width = b_length + 1;
  g_autofree gunichar *characters = g_new0 (gunichar, width);
  g_autofree guint32 *rows = g_new0 (guint32, N_ROWS * width);
  gunichar previous = 0;

  for (gsize j = 1; j < width; j++, b = g_utf8_next_char (b))
    characters[j] = g_utf8_get_char (b);
  for (gsize j = 0; j < N_ROWS * width; j++)
    rows[j] = (guint32) (j < width ? j : most);

  /* A cell that is @most from the diagonal is at least that, so only a band is computed. */
  for (gsize i = 1; i <= a_length; i++, a = g_utf8_next_char (a)) {
    guint32 *row = rows + i % N_ROWS * width;
    const guint32 *above = rows + (i + 2) % N_ROWS * width;
    const guint32 *two_above = rows + (i + 1) % N_ROWS * width;
    gunichar character = g_utf8_get_char (a);
    gsize first = i > most ? i - most : 1;

    row[first - 1] = (guint32) i;
    for (gsize j = first; j <= MIN (i + most, b_length); j++) {
      row[j] = MIN (above[j - 1] + (character != characters[j]), MIN (above[j], row[j - 1]) + 1);
      if (counts_swaps && i > 1 && j > 1 && character == characters[j - 1] &&
          previous == characters[j])
        row[j] = MIN (row[j], two_above[j - 2] + 1);
    }
    previous = character;
  }
  return MIN (rows[a_length % N_ROWS * width + b_length], most);
}
