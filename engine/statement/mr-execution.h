/* What the code for each family of statements is given. */

#pragma once

#include "catalog/mr-confinement.h"
#include "function/mr-function.h"
#include "statement/mr-result-builder.h"
#include "value/mr-variables.h"

typedef struct MrSession MrSession;
typedef struct MrSqlRequest MrSqlRequest; /* see mr-nesting.h */
typedef struct MrExecution MrExecution;

/* One statement being run. The catalog is current, and a read snapshot is open. */
struct MrExecution {
  MrEnv env;
  MrSession *session;
  MrConnection *connection;
  MrCatalog *catalog;
  MrNamespace where;
  const char *text;
  MrArena *arena; /* freed when the statement ends */
  GPtrArray *notices;
  const MrAstStatement *authorized; /* checked again if the catalog changes before the write lock */
  gint64 stamp;                     /* see mr-query-id.h */
  const char *type;                 /* NULL until it has compiled */
  gboolean took_write_lock;
  gboolean writes_without_lock; /* to temporary objects */
  gboolean has_savepoint;       /* it writes in a transaction that had written before */
  const MrSqlRequest *request;
  MrVariables variables;
  MrList called_rows; /* MrCalledRows */
  guint depth;        /* how many statements it runs inside */
  MrExecution *outermost;
  gpointer javascript; /* that language's own, for the functions that this statement calls */

  /* What all the blocks under the outermost statement use, which only that one counts. */
  guint n_open_steps;
  gsize variable_bytes;
};

/* Commits the session's open transaction, as DDL does, takes the write lock and refreshes the
 * catalog, so look objects up afterwards. The session commits when the statement succeeds. */
gboolean mr_execution_begin_ddl (MrExecution *execution, GError **error);

/* Only commits the open transaction, for DDL that needs no write lock. */
gboolean mr_execution_commit_open (MrExecution *execution, GError **error);

/* SHOW's LIKE, which ignores case. */
gboolean mr_execution_is_like (MrExecution *execution, const char *name, const char *pattern);

gboolean mr_execution_check_cancelled (MrExecution *execution, GError **error);

/* With IF EXISTS, a missing object is no failure, and @object is NULL. */
gboolean mr_execution_find_object (MrExecution *execution, const MrAstObject *statement,
                                   const MrObject **object, GError **error);

/* Reports something that Snowflake would refuse: a notice, or in strict mode an error. */
gboolean mr_execution_note_addition (MrExecution *execution, MrSpan span, const char *message,
                                     GError **error);

/* Gives @object this field if the session edits by hand. Only replacing the object removes it. */
#define MR_EDITED_BY_HAND "edited_by_hand"
void mr_execution_sign (MrExecution *execution, MrObject *object);

/* A copy of part of the statement's text, in its arena. */
const char *mr_execution_get_text (MrExecution *execution, MrSpan span);

/* Compiles @condition, an expression of this statement, to find wrong names and types. */
gboolean mr_execution_check_condition (MrExecution *execution, const MrAstExpr *condition,
                                       MrNamespace where, GError **error);

/* The objects of @kind that the role may see and that SHOW's LIKE and IN select, by database,
 * schema and name. */
GPtrArray *mr_execution_list_shown (MrExecution *execution, const MrAstShow *show,
                                    MrObjectKind kind, GError **error);

/* The same in @scope, for @kinds with a bit for each, and by the names alone that @show selects. */
GPtrArray *mr_execution_list_within (MrExecution *execution, guint kinds, MrNamespace scope,
                                     const MrAstShow *show);

/* An empty result, whose columns are written as in mr-facts.h. */
MrResult *mr_execution_new_listing (MrExecution *execution, const char *names);

/* CREATE, ALTER, DROP, DESCRIBE, SHOW and EXECUTE of tasks. */
MrResult *mr_run_task_statement (MrExecution *execution, const MrAstStatement *statement,
                                 GError **error);
