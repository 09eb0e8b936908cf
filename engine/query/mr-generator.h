/* Writes a plan as one SQLite statement.
 *
 * SQLite's parser overflows at about twenty levels of nesting, so every subquery becomes one more
 * entry of a flat WITH list. An entry is expanded where it is used, so it may still read the
 * columns of an enclosing query. Each ends in a LIMIT, which stops SQLite from merging it into its
 * reader: that would repeat volatile calls and run fallible ones on rows that are dropped. */

#pragma once

#include "query/mr-program.h"

/* The different ones among the columns that are being defined. */
typedef struct {
  MrList keys;
  MrList overs;
} MrWindowClauses;

typedef struct {
  MrPlan *plan;
  MrProgram *program;
  GString *with;
  guint n_names;
  guint n_full_joins;
  MrWindowClauses windows;
} MrGenerator;

/* The SQL of a program that yields @outputs. */
char *mr_generate (MrProgram *program, MrRel *rel, const MrList *outputs);

/* Adds @rel to the WITH list and returns "SELECT outputs FROM it". */
const char *mr_generate_subquery (MrGenerator *generator, MrRel *rel, const MrList *outputs);

const char *mr_generate_expr (MrGenerator *generator, MrExpr *expr);

/* Adds SQL terms for @conditions, which are tested in order, to @terms. */
void mr_generate_conditions (MrGenerator *generator, const MrList *conditions, gboolean avoid_index,
                             MrList *terms);

/* An expression that stands for @sql. */
MrExpr *mr_generator_wrap_sql (MrGenerator *generator, const char *sql, MrType type);

/* Registers what the generated SQL calls back for, and returns its number. */
guint mr_generator_add_site (MrGenerator *generator, gconstpointer site);

const char *mr_generator_join (MrGenerator *generator, const MrList *texts, const char *separator);

#define mr_generator_format(generator, ...) mr_arena_printf ((generator)->plan->arena, __VA_ARGS__)
