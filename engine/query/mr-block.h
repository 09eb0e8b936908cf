/* One SQLite SELECT under construction. Operators add to it while its clauses allow, and then wrap
 * it up as an entry of the WITH list. Each column's sql field says how the block reads it. */

#pragma once

#include "query/mr-generator.h"

typedef struct {
  const char *from; /* NULL when there is none */
  guint n_sources;
  MrList terms;   /* SQL, for WHERE */
  MrList columns; /* MrColumn */
  const char *grouping;
  const char *order;
  const char *limit;
  gboolean distinct;
  gboolean aggregates;
  gboolean computes;   /* some column is more than a reference */
  gboolean filters;    /* a term is more than a comparison of keys */
  gboolean fallible;   /* a term must not run early */
  gboolean is_virtual; /* it reads a table function, which SQLite cannot index */
} MrBlock;

/* TRUE while it is nothing but FROM and WHERE. */
gboolean mr_block_is_plain (const MrBlock *block);

/* A block that reads @source. @names holds the source's name for each of @columns; where it is
 * NULL, they are named by position. */
MrBlock mr_block_from (MrGenerator *generator, const char *source, const MrList *columns,
                       const MrList *names);

/* Its columns that an operator at @depth, or any above, reads. */
MrList mr_block_get_live_columns (MrGenerator *generator, const MrBlock *block, guint depth);

/* The whole SELECT, with @items (SQL) named by position. */
const char *mr_block_select (MrGenerator *generator, const MrBlock *block, const MrList *items);

/* The same for @columns. */
const char *mr_block_select_columns (MrGenerator *generator, const MrBlock *block,
                                     const MrList *columns);

/* Adds @query to the WITH list and returns its name. */
const char *mr_generator_add_query (MrGenerator *generator, const char *query, gboolean has_limit,
                                    gboolean materialized);

/* The same under a @name from mr_generator_new_name(), by which @query may read itself. */
const char *mr_generator_new_name (MrGenerator *generator);
void mr_generator_define_query (MrGenerator *generator, const char *name, const char *query,
                                gboolean has_limit, gboolean materialized);

/* Adds the block to the WITH list with @columns as its outputs, and returns its name. */
const char *mr_block_finish (MrGenerator *generator, const MrBlock *block, const MrList *columns,
                             gboolean materialized);

/* The same, but returns "SELECT columns FROM it". */
const char *mr_block_as_subquery (MrGenerator *generator, const MrBlock *block,
                                  const MrList *columns);

/* The block of the subquery @rel. */
MrBlock mr_generate_block (MrGenerator *generator, MrRel *rel, const MrList *outputs);

/* Replaces the block by a plain one that reads it. */
void mr_block_wrap (MrGenerator *generator, MrBlock *block, guint depth);

/* For MR_REL_TABLE and MR_REL_CHANGES. */
MrBlock mr_generate_scan (MrGenerator *generator, MrRel *rel);
