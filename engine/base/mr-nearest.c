#include "base/mr-nearest.h"

#include <string.h>

#include "base/mr-distance.h"

#define LONGEST_NAME 255
#define MOST_SLIPS 3

gboolean
mr_nearest_consider (MrNearest *nearest, const char *candidate)
{
  gsize size = (gsize) g_utf8_strlen (nearest->wanted, -1);
  gsize other_size = (gsize) g_utf8_strlen (candidate, -1);
  gsize longer = MAX (size, other_size);
  gsize allowed = MIN ((longer + 1) / 4, MOST_SLIPS);

  if (longer > LONGEST_NAME || longer - MIN (size, other_size) > allowed)
    return FALSE;

  g_autofree char *one = g_ascii_strup (nearest->wanted, -1);
  g_autofree char *other = g_ascii_strup (candidate, -1);
  guint distance = (guint) mr_edit_distance (one, size, other, other_size, allowed + 1, TRUE);
  if (distance > allowed || (nearest->best != NULL && distance >= nearest->distance))
    return FALSE;

  nearest->best = candidate;
  nearest->distance = distance;
  return TRUE;
}
