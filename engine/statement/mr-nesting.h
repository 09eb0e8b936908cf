/* Statements that run other statements: blocks, procedures and the languages behind them. */

#pragma once

#include "catalog/mr-routine.h"
#include "statement/mr-execution.h"
#include "statement/mr-session-pool.h"

/* Several rows of binds for one INSERT. Loading one changes the values of the request's binds, but
 * not their types. */
typedef struct MrBindRows MrBindRows;
struct MrBindRows {
  gsize n_rows;
  gboolean (*load) (MrBindRows *self, gsize row, GError **error);
};

struct MrSqlRequest {
  const char *text; /* NUL-terminated */
  gsize size;
  const MrBind *binds; /* for ? and :1 */
  guint n_binds;
  MrVariables *variables; /* for :name; nullable */
  gboolean is_expression; /* the text is SELECT and an expression, whose variables need no colon */
  gboolean takes_into;    /* the caller carries out INTO */
  gboolean is_whole;      /* it is all that its caller does, so a task's log lists only that */
  MrPosition position;    /* in the text that holds it, for a task's log */

  /* Nullable. Names a statement whose only inputs are @variables, and which may come again. See
   * mr_execution_stop_appending(). */
  gconstpointer site;

  /* What drivers ask for. */
  MrBindRows *rows;        /* nullable */
  gboolean only_describes; /* the result has a query's columns, and no rows */
  gint64 stamp;            /* from mr_session_new_stamp(), or 0 */
  const char **type;       /* nullable; is set to its QUERY_TYPE */
};

/* For a statement that has an id before it runs. Safe on any thread. */
gint64 mr_session_new_stamp (const MrSession *session);

/* As mr_session_execute(), with all of @request but its text. */
MrResult *mr_session_execute_with (MrSession *session, const MrStatement *statement,
                                   MrSqlRequest request, GCancellable *cancellable, GError **error);

/* Runs SQL that is not the user's, and that QUERY_HISTORY therefore does not list. */
MrResult *mr_session_run (MrSession *session, const MrSqlRequest *request,
                          GCancellable *cancellable, GError **error);

/* Runs one statement in the session of @outer, under its cancellation and time limit. The span of
 * an error is in the request's text. Afterwards, objects borrowed from the catalog and the names in
 * @outer's environment are no longer valid. */
MrResult *mr_execution_run (MrExecution *outer, const MrSqlRequest *request, GError **error);

/* A single-row INSERT with a site stays open in its transaction, to be repeated quickly. Call this
 * before the site is freed. */
gboolean mr_execution_stop_appending (MrExecution *execution, GError **error);

/* An explicit cast. @result may borrow from @value and from the scratch arena. */
gboolean mr_execution_convert (MrExecution *execution, const MrValue *value, MrType type,
                               MrValue *result, GError **error);

/* For expressions that mr_expr_is_self_contained() accepts. */
MrEnv mr_execution_get_plain_env (MrExecution *execution);

/* What a block or procedure returned: rows, or else a value in the execution's arena. */
typedef struct {
  MrBind value;
  MrResult *rows;
  gboolean is_statement; /* the rows are the result of a body that is one statement */
  MrValue *outputs;      /* of a procedure: for the last value of each OUT parameter */
} MrReturned;

/* A procedure as one compiled CALL knows it. */
typedef struct {
  MrRoutine routine;
  MrArena *arena;
  MrList targets;  /* for each parameter, the name of the variable that it sets, or NULL */
  gpointer script; /* the interpreter's, in that arena */
} MrProcedure;

struct MrScripting {
  /* Runs a block or EXECUTE IMMEDIATE of the execution's text. */
  gboolean (*run) (MrExecution *execution, const MrAstStep *step, MrReturned *returned,
                   GError **error);
  gboolean (*call) (MrExecution *execution, MrProcedure *procedure, const MrValue *arguments,
                    MrReturned *returned, GError **error);
};

/* A language other than SQL. Arguments have their parameters' types, and STRICT, rights and
 * transactions are seen to. @result may be any value that casts to the routine's type. */
struct MrLanguage {
  /* Optional: refuses a definition at CREATE. */
  gboolean (*check) (MrLanguage *self, const MrRoutine *routine, GError **error);
  /* @result lives in the execution's arena. */
  gboolean (*call_procedure) (MrLanguage *self, const MrRoutine *routine, const MrValue *arguments,
                              MrExecution *execution, MrValue *result, GError **error);
  /* Called for each row. @result lives in the environment's scratch arena. */
  gboolean (*call_function) (MrLanguage *self, const MrRoutine *routine, const MrValue *arguments,
                             MrEnv *env, MrValue *result, GError **error);
};

/* A built-in procedure that runs statements, which no function may do. It has its caller's rights
 * and transaction. */
struct MrSystemProcedure {
  const char *name;
  guint min_arguments;
  guint max_arguments;
  const MrTypeKind *types; /* that the arguments are cast to */
  /* Arguments that were left out are NULL. @result lives in the execution's arena. */
  gboolean (*call) (MrExecution *execution, const MrValue *arguments, MrValue *result,
                    GError **error);
};
