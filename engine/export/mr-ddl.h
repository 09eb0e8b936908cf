/* The statement that defines an object, for GET_DDL, definitions.sql and the definition tabs. */

#pragma once

#include "catalog/mr-keys.h"

/* All zeros give CREATE OR ALTER, a full name and its author's comments. */
typedef struct {
  gboolean replaces; /* in the form of GET_DDL */
  gboolean is_unqualified;
  gboolean keeps; /* CREATE … IF NOT EXISTS */
  gboolean is_temporary;
  gboolean says_order; /* after AUTOINCREMENT, which in Snowflake is unordered without it */

  /* Nullable: says which foreign keys, by the table that they reference, are to be left out. */
  gboolean (*defers_key) (const MrObject *referenced, gpointer user_data);
  gpointer user_data;
} MrDdlStyle;

/* Ends with a semicolon and a line break. NULL for the account, and for a kind without a writer. */
char *mr_ddl_write (const MrCatalog *catalog, const MrObject *object, MrDdlStyle style);

/* A task's body and its nullable condition, with the comments around them. */
const char *mr_ddl_get_body (const MrObject *task);
const char *mr_ddl_get_condition (const MrObject *task);

/* The rest is for the writers. */

typedef struct {
  const MrCatalog *catalog;
  const MrObject *object;
  MrDdlStyle style;
  MrArena *arena;
  GString *text;
} MrDdl;

const char *mr_ddl_quote_name (MrArena *arena, const char *name);
const char *mr_ddl_quote_string (MrArena *arena, const char *text);

/* As in "CREATE OR ALTER SECURE VIEW DB.S.V". */
const char *mr_ddl_write_heading (const MrDdl *ddl);

/* The same for an object of @kind, such as "STORAGE INTEGRATION". */
const char *mr_ddl_write_heading_as (const MrDdl *ddl, const char *kind);

/* The names of the object's properties that are written as clauses, in order. */
MrList mr_ddl_list_properties (const MrObject *object, MrArena *arena);

/* "NAME = value" */
const char *mr_ddl_write_property (MrArena *arena, const char *name, const char *value);

/* Appends the properties, each on a line of its own. */
void mr_ddl_append_properties (const MrDdl *ddl, const MrObject *object);

/* mr-ddl-relations.c */

void mr_ddl_append_column (const MrDdl *ddl, const MrTableColumn *column);
void mr_ddl_append_table (const MrDdl *ddl);
void mr_ddl_append_view (const MrDdl *ddl);
void mr_ddl_append_stream (const MrDdl *ddl);

/* The parentheses after a view's name. */
const char *mr_ddl_write_view_columns (const MrDdl *ddl);

/* As after ALTER TABLE … ADD. Only with @is_whole does it have more than its kind and columns. */
const char *mr_ddl_write_key (const MrDdl *ddl, const MrKey *key, gboolean is_whole);

/* What it is on or, once that was replaced, what has that name now. May be NULL. */
const MrObject *mr_ddl_find_stream_source (const MrCatalog *catalog, const MrObject *stream);

/* mr-ddl-worded.c: a task, view, procedure or function, in its author's words. */
void mr_ddl_append_worded (const MrDdl *ddl);

/* mr-ddl-files.c */

void mr_ddl_append_file_format (const MrDdl *ddl);
void mr_ddl_append_stage (const MrDdl *ddl);
void mr_ddl_append_pipe (const MrDdl *ddl);
void mr_ddl_append_storage_integration (const MrDdl *ddl);

/* A stored MR_OPTION_STRINGS, in parentheses. */
const char *mr_ddl_write_strings (MrArena *arena, const char *stored);

/* mr-ddl-integration.c */

#define MR_DDL_REDACTED "REDACTED"

void mr_ddl_append_integration (const MrDdl *ddl);
