/* Makes sessions on one store, and keeps their connections and compiled statements for reuse. */

#pragma once

#include "base/mr-clock.h"
#include "catalog/mr-rights.h"
#include "function/mr-function.h"
#include "load/mr-stages.h"
#include "mr-session.h"

typedef struct MrSessionPool MrSessionPool;

/* See mr-nesting.h. */
typedef struct MrScripting MrScripting;
typedef struct MrLanguage MrLanguage;
typedef struct MrSystemProcedure MrSystemProcedure;
typedef struct MrShell MrShell; /* see script/mr-system-procedures.h */

typedef struct {
  MrStore *store;
  MrClock *clock;
  MrTaskService *tasks;
  MrOutbox *outbox;
  MrStages *stages;
  const MrScripting *scripting;
  MrLanguage *javascript;                     /* nullable */
  const MrSystemProcedure *const *procedures; /* NULL-terminated; nullable */
  MrShell *shell;                             /* for those that run commands */
  char *(*get_ddl) (MrEnv *env, const char *type, const char *name, gboolean qualifies,
                    GError **error);
  gboolean strict;
  /* Called with the write lock held, before a commit that brings the catalog's outline to @version.
   * It may still fail. */
  void (*outline_changing) (gint64 version, gpointer user_data);
  /* Called on the session's thread after each commit, before the statement returns. @touched has
   * the gint64 ids of the tables written and the streams consumed. */
  void (*committed) (gboolean catalog_changed, const GArray *touched, gpointer user_data);
  gpointer user_data;
} MrSessionPoolOptions;

/* Gives an empty store its account, roles, user, database, schema and warehouse. */
MrSessionPool *mr_session_pool_new (const MrSessionPoolOptions *options, GError **error);
void mr_session_pool_free (MrSessionPool *pool);

typedef struct {
  const char *label;
  MrNamespace where;        /* MAIN.PUBLIC when its database is NULL */
  const char *warehouse;    /* nullable */
  gint64 attempt_id;        /* not 0 when the session runs a task's attempt */
  MrTaskReporter *reporter; /* nullable */
  void (*waiting_for_lock) (const char *holder, gpointer user_data); /* as in MrLockRequest */
  gpointer user_data;
} MrSessionOptions;

/* Safe on any thread. */
MrSession *mr_session_new (MrSessionPool *pool, const MrSessionOptions *options, GError **error);

/* A new session runs as ACCOUNTADMIN. This gives it the user's default role and other defaults. */
gboolean mr_session_log_in (MrSession *session, GError **error);

/* Has the next statements run as @identity, and returns the one before, for switching back. */
MrIdentity mr_session_act_as (MrSession *session, MrIdentity identity);

/* Switches to the owner of @task, and fails if that role may not run it. */
gboolean mr_session_act_for_task (MrSession *session, const MrObject *task, GError **error);

/* Sets a session parameter as ALTER SESSION does; a NULL @value unsets it. */
gboolean mr_session_set_parameter (MrSession *session, const char *name, const char *value,
                                   GError **error);

/* TRUE if @name is a session parameter of Snowflake's. mr_parameter_check() then says whether
 * Millrace takes @value for it. */
gboolean mr_parameter_exists (const char *name);

/* Refuses a parameter of Snowflake's that Millrace lacks, and passes any other name. */
gboolean mr_parameter_check_supported (const char *name, GError **error);
gboolean mr_parameter_check (const char *name, const char *value, GError **error);

/* The value of a parameter for @object (nullable): its own, else its schema's or database's, else
 * the account's, else the default, which may be NULL. */
const char *mr_parameter_get (const MrCatalog *catalog, const MrObject *object, const char *name);
gint64 mr_parameter_get_number (const MrCatalog *catalog, const MrObject *object, const char *name);

/* The lower of @timeout and that of @warehouse (nullable), in seconds, where 0 is none. */
gint64 mr_warehouse_limit_timeout (const MrObject *warehouse, gint64 timeout);

/* Evaluates a task's WHEN. NULL is not true. */
gboolean mr_session_test_condition (MrSession *session, const char *condition,
                                    GCancellable *cancellable, gboolean *is_true, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrSessionPool, mr_session_pool_free)
