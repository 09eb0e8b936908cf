/* A session, as the statements that it runs see it. */

#pragma once

#include "load/mr-options.h"
#include "query/mr-bind-change.h"
#include "query/mr-inputs.h"
#include "query/mr-program.h"
#include "statement/mr-nesting.h"
#include "statement/mr-recent-queries.h"
#include "statement/mr-sweeper.h"

/* A connection with all that is worth keeping from one session to the next. */
typedef struct {
  MrConnection *connection;
  MrCatalog *catalog;
  MrRuntime *runtime;
  MrArena *scratch;
  GRand *random;
  GHashTable *compiled; /* key to MrCompiled, all for one version of the catalog */
  gint64 compiled_version;
} MrBackend;

struct MrSessionPool {
  MrSessionPoolOptions options;
  GTimeZone *system_zone;
  GMutex mutex;
  MrSweeper *sweeper;
  MrQueryLog *queries;
  GQueue idle; /* MrBackend, the warmest first */
};

MrBackend *mr_session_pool_take (MrSessionPool *pool, GError **error);
void mr_session_pool_return (MrSessionPool *pool, MrBackend *backend);

typedef struct MrAppender MrAppender;

/* A procedure that is running. */
typedef struct MrCallScope MrCallScope;
struct MrCallScope {
  MrCallScope *outer;
  gboolean is_owners; /* it or a caller has its owner's rights */

  /* The caller's, to go back to. */
  MrNamespace where;
  const char *warehouse;
  MrIdentity identity;
  gboolean is_confined;

  /* The caller's transaction, which has not written, while the procedure has one of its own. */
  struct {
    GHashTable *versions; /* NULL if there is none */
    const MrCallScope *scope;
    guint64 number;
  } suspended;
};

typedef struct {
  gboolean is_explicit;
  gboolean holds_ddl;       /* it began after USE ROLE … FOR DEFINITIONS */
  const MrCallScope *scope; /* that began it, and alone may end it */
  guint64 number;           /* among those of its session */
  GHashTable *versions;     /* of the tracked tables at BEGIN */
  gint64 stamp;             /* of its first statement */
  GArray *consumed;         /* MrStreamRead: offsets to move at the commit */
  GSList *undo;             /* of the temporary tables that it wrote without the lock */
  GArray *touched;          /* gint64 */
  gint64 catalog_version;   /* when the write lock was taken */
  gint64 n_statements;      /* that wrote */
  MrArena *deferred_arena;  /* NULL while nothing is deferred */
  MrList deferred;
  MrList task_orders; /* to resume or suspend after the commit; in that arena too */
} MrTransaction;

typedef struct MrTimeKeeper MrTimeKeeper;

struct MrSession {
  gint64 id; /* the stamp of its start */
  MrSessionPool *pool;
  MrBackend *backend;
  MrSessionOptions options; /* owns its label */
  char *database;
  char *schema;
  char *warehouse;
  MrIdentity identity;
  GHashTable *parameters; /* those that are set */
  MrSettings settings;
  MrTransaction transaction;
  MrRecentQueries recent;
  MrTimeKeeper *time_keeper;  /* from the first statement with a limit */
  gboolean is_all_or_nothing; /* inside SYSTEM$RUN_QUERIES, where nothing commits, not even DDL */
  guint64 n_transactions;
  GHashTable *variables; /* "$NAME" to MrBind */
  MrCallScope *scope;    /* NULL outside procedures */
  MrAppender *appenders;
  gboolean edits_by_hand;
  gboolean ran_body; /* of its attempt, if it has one */
  gboolean is_strict;
  const MrStatement *statement; /* that mr_session_execute() is running, else NULL */
};

/* An execution in the session as it is now, still without its text and notices. */
MrExecution mr_execution_prepare (MrSession *session, MrArena *arena, GCancellable *cancellable);

/* The session's user, warehouse, database or schema, for a statement that names none. */
const MrObject *mr_execution_get_current (MrExecution *execution, MrObjectKind kind,
                                          GError **error);

void mr_session_use (MrSession *session, const char *database, const char *schema);

/* As USE does, if @object is a database, schema or warehouse. */
void mr_session_use_object (MrSession *session, const MrObject *object);

/* mr-parameters.c */

const char *mr_session_get_text (const MrSession *session, const char *parameter);
gint64 mr_session_get_number (const MrSession *session, const char *parameter);
gboolean mr_session_get_flag (const MrSession *session, const char *parameter);

/* As ALTER SESSION does, but commits nothing. A NULL @value unsets it. */
gboolean mr_session_alter (MrSession *session, const char *name, const char *value, GError **error);

/* Brings the session's settings up to date with its own parameters and the account's. */
void mr_session_refresh_settings (MrSession *session);

MrResult *mr_run_alter_account (MrExecution *execution, const MrAstObject *statement,
                                GError **error);
MrResult *mr_run_alter_session (MrExecution *execution, const MrAstObject *statement,
                                GError **error);

MrResult *mr_run_show_parameters (MrExecution *execution, const MrAstShow *show, GError **error);

/* mr-record-query.c */

/* Adds a statement that has ended, with a @result or a @failure, to QUERY_HISTORY. */
void mr_execution_record (MrExecution *execution, MrIdentity identity, const MrResult *result,
                          const GError *failure);

/* What its QUERY_TYPE is. */
const char *mr_statement_get_type (const MrAstStatement *statement);

/* mr-time-limit.c */

/* Enforces STATEMENT_TIMEOUT_IN_SECONDS through the execution's cancellable; NULL if there is no
 * limit. Stopping it turns a cancellation that it caused into MR_ERROR_TIMEOUT. */
typedef struct MrTimeLimit MrTimeLimit;
MrTimeLimit *mr_time_limit_start (MrExecution *execution);
void mr_time_limit_stop (MrTimeLimit *limit, GError **error);
void mr_time_keeper_free (MrTimeKeeper *keeper);

/* mr-transaction.c */

/* Takes the write lock unless the session has it, and refreshes the catalog. */
gboolean mr_execution_begin_write (MrExecution *execution, GError **error);

/* Notes a statement that succeeded in changing @table_id, from the rows of @program (nullable). */
void mr_execution_note_change (MrExecution *execution, gint64 table_id, const MrProgram *program);

/* Commits or undoes what the statement wrote, as far as it is its own. Returns @succeeded, or
 * FALSE if that fails. */
gboolean mr_execution_finish (MrExecution *execution, gboolean succeeded, GError **error);

/* Inside SYSTEM$RUN_QUERIES, refuses a statement that a rollback could not take back. */
gboolean mr_execution_check_undoable (MrExecution *execution, const MrAstStatement *statement,
                                      GError **error);

/* As BEGIN does, unless a transaction is open. */
gboolean mr_execution_begin_transaction (MrExecution *execution, GError **error);

void mr_session_roll_back (MrSession *session);

/* Has @run called if the transaction commits, for a change to files that no rollback could undo.
 * @data lives in that arena, and so until the transaction ends. */
MrArena *mr_session_get_deferred_arena (MrSession *session);
void mr_session_defer (MrSession *session, void (*run) (gpointer data), gpointer data);

/* Resumes or suspends @task: at once or, in a transaction that holds DDL, when that commits. */
gboolean mr_execution_set_resumed (MrExecution *execution, const MrObject *task, gboolean resumed,
                                   GError **error);

/* Rolls back after a failure that one statement could not undo, and has @error say so. */
void mr_session_abandon_transaction (MrSession *session, GError **error);

/* Goes back to the caller's transaction, if the procedure's own has ended. */
void mr_session_resume_transaction (MrSession *session);
MrResult *mr_run_transaction_statement (MrExecution *execution, MrAstStatementKind kind,
                                        GError **error);

/* mr-temporary.c */

/* As mr_execution_begin_write() and _begin_ddl(), but without the lock where only temporary objects
 * change. @table and @program are nullable. */
gboolean mr_execution_begin_change (MrExecution *execution, const MrObject *table,
                                    const MrProgram *program, GError **error);
gboolean mr_execution_begin_ddl_on (MrExecution *execution, const MrAstObject *statement,
                                    gboolean creates, GError **error);

/* Ends a transaction's hold on the temporary tables that it wrote without the lock. */
void mr_session_end_undo (MrSession *session, gboolean reverts);

/* mr-compiled.c */

/* A parsed statement and, for a query or DML, its program. */
typedef struct {
  MrArena *arena;
  char *key; /* NULL when it is not worth keeping */
  const MrAstStatement *statement;
  MrProgram *program;
  MrChangePlan *change;
  MrColumnSpec *columns; /* of a query */
  MrInputs *inputs;
  MrProcedure *procedure; /* of a CALL, whose program computes the arguments */
  const MrSystemProcedure *system_procedure;
  gint64 catalog_version;
  MrIdentity identity; /* whose privileges were checked */
} MrCompiled;

/* Takes the statement out of the cache, or compiles it. */
MrCompiled *mr_compiled_take (MrExecution *execution, gsize size, GError **error);

/* Compiles a part of the execution's statement as one of its own. */
MrCompiled *mr_compiled_new (MrExecution *execution, const MrAstStatement *statement,
                             GError **error);

/* Hands it to the cache, or frees it. */
void mr_compiled_release (MrSession *session, MrCompiled *compiled);
void mr_compiled_free (MrCompiled *compiled);

/* Compiles it again if the catalog or the roles have changed since. */
gboolean mr_compiled_update (MrCompiled *compiled, MrExecution *execution, GError **error);

MrInputs *mr_execution_new_inputs (MrExecution *execution, MrArena *arena);

/* A binder with a new plan in @arena, for the statement's text and its variables' present values.
 */
MrBinder mr_execution_new_binder (MrExecution *execution, MrArena *arena);

/* Moves the plan's error to @error, if it has one. */
gboolean mr_plan_check (MrPlan *plan, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrCompiled, mr_compiled_free)

/* The families of statements. */

MrResult *mr_run_query (MrExecution *execution, MrCompiled *compiled, GError **error);
MrResult *mr_run_change (MrExecution *execution, MrCompiled *compiled, GError **error);
MrResult *mr_run_multi_insert (MrExecution *execution, const MrCompiled *compiled, GError **error);
MrResult *mr_run_truncate (MrExecution *execution, const MrAstObject *statement, GError **error);
MrResult *mr_run_create (MrExecution *execution, const MrAstObject *statement, GError **error);
MrResult *mr_run_alter (MrExecution *execution, const MrAstObject *statement, GError **error);
MrResult *mr_run_drop (MrExecution *execution, const MrAstObject *statement, GError **error);
MrResult *mr_run_use (MrExecution *execution, const MrAstObject *statement, GError **error);
MrResult *mr_run_show (MrExecution *execution, const MrAstShow *show, GError **error);
MrResult *mr_run_describe (MrExecution *execution, const MrAstObject *statement, GError **error);

MrResult *mr_describe_columns (MrExecution *execution, const MrObject *object, GError **error);

/* A writer for the table of @change, whose counters are current until it is closed. */
MrTableWriter *mr_change_open (MrConnection *connection, const MrChangePlan *change,
                               GError **error);
gboolean mr_change_insert (const MrChangePlan *change, MrTableWriter *writer, const MrValue *row,
                           GError **error);
gboolean mr_change_close (MrConnection *connection, const MrChangePlan *change,
                          MrTableWriter *writer, GError **error);

/* Inserts the rows of @program as @change says, after deleting all others if @overwrite. */
gboolean mr_insert_rows (MrExecution *execution, const MrChangePlan *change, MrProgram *program,
                         gboolean overwrite, gint64 *n_rows, GError **error);

/* mr-properties.c */

/* Reports a @property that Snowflake lacks, as mr_execution_note_addition() does. */
gboolean mr_execution_note_own (MrExecution *execution, const MrAstProperty *property,
                                GError **error);

/* Checks each MrAstProperty and sets it on @object, or removes it if it has no value. */
gboolean mr_object_apply_properties (MrObject *object, const MrList *properties, GError **error);

/* TRUE if mr_object_apply_properties() knows @name for that @kind. */
gboolean mr_kind_has_property (MrObjectKind kind, const char *name);

/* mr-relation-statements.c */

/* These only fill in the object, with the columns of its statement or of its query's @rows. */
gboolean mr_define_table (MrExecution *execution, MrBinder *binder, const MrAstObject *statement,
                          MrObject *table, MrRelation *rows, GError **error);
gboolean mr_define_view (MrExecution *execution, MrBinder *binder, const MrAstObject *statement,
                         MrObject *view, GError **error);

/* Each defines @object, saves it in the place of @old (nullable), and fills its storage. */
gboolean mr_create_table (MrExecution *execution, const MrAstObject *statement, MrObject *object,
                          const MrObject *old, GError **error);
gboolean mr_create_view (MrExecution *execution, const MrAstObject *statement, MrObject *object,
                         const MrObject *old, GError **error);

gboolean mr_add_columns (MrExecution *execution, const MrAstObject *statement, MrObject *table,
                         GError **error);

/* mr-object-statements.c */

MrObjectKind mr_object_kind_from_ast (MrAstObjectKind kind);

/* Drops @old (nullable) and saves @object. */
gboolean mr_execution_replace_object (MrExecution *execution, MrObject *object, const MrObject *old,
                                      GError **error);

/* Drops @object (nullable) with its rows and all that it holds. */
gboolean mr_execution_drop_object (MrExecution *execution, const MrObject *object, GError **error);

/* TRUE if @object is the session's database, schema or warehouse. */
gboolean mr_execution_is_using (MrExecution *execution, const MrObject *object);
