/* One export in the making: what it reads, and the files and caveats that it has so far. */

#pragma once

#include "mr-export.h"
#include "mr-lineage.h"

#include "statement/mr-execution.h"

typedef struct {
  MrExport *result;
  MrExecution *execution;
  const MrCatalog *catalog;
  MrArena *arena;
  const MrLineage *lineage;
  const MrObject *root; /* NULL for every graph */
  MrList roots;         /* MrObject: those that are wanted, by name */
  GHashTable *resumed;  /* the ids of the tasks that are meant to run */
  GHashTable *said;     /* each caveat's subject and text, to the MrCaveat */
  GHashTable *recent;   /* the MrCaveat of the file in the making */
} MrExporting;

#define mr_say(exporting, ...) mr_arena_printf ((exporting)->arena, __VA_ARGS__)

/* DB.SCHEMA.NAME */
const char *mr_exporting_qualify (MrExporting *exporting, const MrObject *object);

/* Of a task: its root's family, the root first and every other after its parents. */
MrList mr_exporting_list_graph (MrExporting *exporting, const MrObject *root);

/* Fails if a graph that is wanted could not start, for having two roots. */
gboolean mr_exporting_check_graphs (MrExporting *exporting, GError **error);

static inline gboolean
mr_exporting_is_resumed (const MrExporting *exporting, const MrObject *task)
{
  return g_hash_table_contains (exporting->resumed, &task->id);
}

/* A copy of a task or routine without the mark of confinement, which no target has. */
MrObject *mr_exporting_copy_unconfined (MrExporting *exporting, const MrObject *object);

/* Such a copy of @task with the session parameters that it gets from the project, its time zone
 * too. */
MrObject *mr_exporting_copy_task (MrExporting *exporting, const MrObject *task);

/* The same caveat counts once. */
void mr_exporting_note (MrExporting *exporting, MrCaveatKind kind, const MrObject *subject,
                        const char *format, ...) G_GNUC_PRINTF (4, 5);

/* Appends the caveats since the last file, as comments that start with @mark. */
void mr_exporting_append_caveats (MrExporting *exporting, const char *mark, GString *text);

/* Takes @text. */
void mr_exporting_add_file (MrExporting *exporting, const char *name, GString *text);

/* A name for files and Airflow's ids, of a-z, 0-9 and _. Different names give different ones. */
const char *mr_exporting_slug (MrExporting *exporting, const char *name);

/* Of the database, the schema and @object, with @separator between them. */
const char *mr_exporting_slug_fully (MrExporting *exporting, const MrObject *object,
                                     const char *separator);

/* The root's, or else @fallback, with @extension. */
const char *mr_exporting_name_file (MrExporting *exporting, const char *fallback,
                                    const char *extension);

/* @text on one line: each control character and line break is a space. */
char *mr_flatten_text (MrArena *arena, const char *text);

/* Appends @words as lines of at most 80 characters, each after @mark. */
void mr_append_comment (GString *text, const char *mark, const char *words);

/* The targets. */

gboolean mr_write_snowflake (MrExporting *exporting, GError **error);
gboolean mr_write_airflow (MrExporting *exporting, GError **error);
gboolean mr_write_dot (MrExporting *exporting, GError **error);
gboolean mr_write_svg (MrExporting *exporting, GError **error);
