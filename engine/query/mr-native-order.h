/* Comparisons and sorts that SQLite can do on its own, several times as fast as by calling back. */

#pragma once

#include "query/mr-generator.h"

/* SQL that is 1, 0 or NULL as @condition is TRUE, FALSE or NULL, and that cannot fail. NULL if it
 * needs the evaluator. */
const char *mr_generate_native_test (MrGenerator *generator, MrExpr *condition);

/* The terms of ORDER BY for @expr, one of @n_keys. */
const char *mr_generate_sort_key (MrGenerator *generator, MrExpr *expr, MrDirection direction,
                                  guint n_keys);
