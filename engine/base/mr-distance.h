/* How far one text is from another. */

#pragma once

#include <glib.h>

/* How many characters must be added, dropped or changed to make the UTF-8 at @a into that at @b, or
 * @most if that is less. If it @counts_swaps, swapping two neighbours is one change too. The
 * lengths are in characters, and it takes time with @a_length times @most. */
gsize mr_edit_distance (const char *a, gsize a_length, const char *b, gsize b_length, gsize most,
                        gboolean counts_swaps);
