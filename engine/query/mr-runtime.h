/* What SQLite's callbacks share. */

#pragma once

#include "query/mr-evaluate.h"
#include "query/mr-program.h"

struct MrRuntime {
  MrProgram *program; /* the one being stepped */
  MrEnv *env;
  GError *error;              /* why a callback stopped it */
  gsize *n_rows;              /* nullable; see mr_session_count_rows() */
  const MrExpr *counted_site; /* one aggregate counts the rows that several see */
};

/* Only this thread writes the count, so the addition needs no locked instruction. */
static inline void
mr_runtime_count_rows (MrRuntime *runtime, gsize n_rows)
{
  if (runtime->n_rows != NULL)
    __atomic_store_n (runtime->n_rows, *runtime->n_rows + n_rows, __ATOMIC_RELAXED);
}

static inline gpointer
mr_runtime_get_site (const MrRuntime *runtime, sqlite3_value *number)
{
  return runtime->program->sites.items[sqlite3_value_int (number)];
}

/* Returns @value to SQLite, or stops the statement if @succeeded is FALSE, and clears the scratch.
 */
void mr_runtime_return (MrRuntime *runtime, sqlite3_context *context, gboolean succeeded,
                        const MrValue *value);

int mr_runtime_install_aggregate (MrRuntime *runtime, sqlite3 *handle);
int mr_runtime_install_rows (MrRuntime *runtime, sqlite3 *handle);
