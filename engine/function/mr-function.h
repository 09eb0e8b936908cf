/* The registry of built-in functions and operators. Nothing here knows SQLite. */

#pragma once

#include <gio/gio.h>

#include "value/mr-value.h"

typedef struct MrFunction MrFunction;
typedef struct MrEnv MrEnv;
typedef struct MrRights MrRights; /* see mr-rights.h */
typedef struct MrCatalog MrCatalog;
typedef struct MrOutbox MrOutbox;
typedef struct MrQueryLog MrQueryLog;
typedef struct MrTaskService MrTaskService;   /* see mr-task-service.h */
typedef struct MrTaskReporter MrTaskReporter; /* see mr-task-reporter.h */

/* What a running statement offers to its functions. The session fills it in. */
struct MrEnv {
  MrArena *scratch; /* for results and temporaries; reset after each row */
  const MrSettings *settings;
  GCancellable *cancellable; /* nullable */
  gint64 now;                /* when the statement began, in microseconds on the project's clock */
  GRand *random;

  const char *database; /* these names are NULL when the session has none */
  const char *schema;
  const char *warehouse;
  const char *role;
  const char *user;
  MrRights *rights;

  const MrCatalog *catalog;
  MrOutbox *outbox;
  MrQueryLog *queries;
  gint64 session_id;
  MrTaskService *tasks;
  MrTaskReporter *reporter;  /* NULL outside a task */
  gint64 attempt_id;         /* the task attempt that this session runs, or 0 */
  gboolean holds_write_lock; /* if so, waiting for a task would be waiting for oneself */

  /* Names are SQL text, resolved in the session's schema. */
  gboolean (*stream_has_data) (MrEnv *env, const char *name, gboolean *has_data, GError **error);
  gboolean (*find_task) (MrEnv *env, const char *name, gint64 *task_id, GError **error);

  /* Of the session's statement @number, from 1, or from -1 for the latest; 0 if there is none. */
  gint64 (*get_query_stamp) (MrEnv *env, gint64 number);

  const char *(*get_statement) (MrEnv *env);
  gint64 (*get_transaction) (MrEnv *env); /* the stamp of an open one, or 0 */
  const MrValue *(*find_variable) (MrEnv *env, const char *name); /* the session's; or NULL */

  char *(*get_ddl) (MrEnv *env, const char *type, const char *name, gboolean qualifies,
                    GError **error);

  /* Gives a portability notice, or fails in strict mode. */
  gboolean (*note_addition) (MrEnv *env, const char *message, GError **error);
};

/* One call in one compiled statement, which one thread runs at a time. */
typedef struct {
  const MrFunction *function;
  guint n_arguments;
  MrType *types;             /* of the arguments; resolve() overwrites those it wants cast */
  const MrValue **constants; /* an argument's value where it is constant, else NULL; they are cast
                                along with the arguments once resolve() has returned */
  gboolean over_window;
  MrType result;
  const MrSettings *settings;
  MrArena *arena;        /* lives as long as the compiled statement */
  gpointer data;         /* the function's own, such as a parsed date part or a compiled pattern */
  gpointer state;        /* the same, but NULL again at the start of every execution */
  const MrList *outputs; /* the plan's MrColumn for a table function, from when it is opened */
} MrCall;

/* Arguments that are evaluated only when asked for. */
typedef struct MrLazyArguments MrLazyArguments;
struct MrLazyArguments {
  gboolean (*get) (MrLazyArguments *self, guint index, MrValue *value, GError **error);
};

/* The state is zeroed, aligned for any type, and may point into @arena, which lives as long as it.
 * The caller does DISTINCT, WITHIN GROUP and window frames. */
typedef struct {
  gsize state_size;
  gboolean (*add) (MrCall *call, gpointer state, const MrValue *arguments, MrArena *arena,
                   GError **error);
  /* Optional: undoes the oldest add(), which makes sliding frames linear. */
  void (*remove) (MrCall *call, gpointer state, const MrValue *arguments);
  /* Leaves the state as it is, since a window asks again. Also called on a state with no rows. */
  gboolean (*finish) (MrCall *call, gconstpointer state, MrArena *scratch, MrValue *result,
                      GError **error);
} MrAggregate;

typedef struct {
  const char *name;
  MrType type;
} MrColumnSpec;

/* Arguments come in the order of the function's parameters, NULL where one was left out. They
 * and @arena last until the cursor is done with; a row, until the next call of next(). */
typedef struct {
  const MrColumnSpec *columns;
  guint n_columns;
  gboolean (*open) (MrCall *call, const MrValue *arguments, MrEnv *env, MrArena *arena,
                    gpointer *cursor, GError **error);
  gboolean (*next) (gpointer cursor, MrArena *row_arena, MrValue *row, gboolean *found,
                    GError **error);
} MrTableFunction;

typedef enum {
  /* NULL arguments are passed in. Otherwise a scalar call yields NULL, and an aggregate skips the
   * row, when any argument is NULL. */
  MR_FUNCTION_TAKES_NULL = 1 << 0,
  MR_FUNCTION_NEVER_FAILS = 1 << 1, /* safe to run on a row that a join will drop */
  MR_FUNCTION_STABLE = 1 << 2,      /* reads the MrEnv: the same only within one statement */
  MR_FUNCTION_VOLATILE = 1 << 3,    /* differs from call to call, or has an effect */
  MR_FUNCTION_ORDERED = 1 << 4,     /* an aggregate that takes WITHIN GROUP (ORDER BY …) */
  MR_FUNCTION_WINDOW = 1 << 5,      /* needs OVER; computed by SQLite's function named native */
  MR_FUNCTION_BARE = 1 << 6,        /* may be written without parentheses, like CURRENT_DATE */
  MR_FUNCTION_OPERATOR = 1 << 7,    /* reached through syntax only; see MrAstCall */
  /* Written f(a) WITHIN GROUP (ORDER BY key), and called with key, a, and whether key descends. */
  MR_FUNCTION_MEASURES_ORDER = 1 << 18,
  /* The first argument is values or stars. Those that can hold text arrive as an ARRAY. */
  MR_FUNCTION_TAKES_ROW = 1 << 15,
  MR_FUNCTION_FINDS_TEXT = 1 << 16, /* its text arguments arrive folded by their collation */
  MR_FUNCTION_MATCHES_EXACTLY =
      1 << 17, /* it refuses a collation that makes different text equal */
} MrFunctionFlags;

#define MR_ANY_COUNT G_MAXUINT

struct MrFunction {
  const char *name;      /* upper case; "INFORMATION_SCHEMA.TASK_HISTORY" where it has a schema */
  const char *aliases;   /* other names, one space apart; nullable */
  const char *signature; /* for people: "ROUND(number [, scale [, mode]])" */
  const char *help;      /* one line, marked with N_() */
  guint min_arguments;
  guint max_arguments;
  MrFunctionFlags flags;
  guint date_part_argument; /* from 1: a bare word there, like month, arrives as a string */
  const char *parameters;   /* names for `name => value`, one space apart; nullable */
  const char *native;       /* SQLite's name for a window function or COUNT; "min" and "max" too,
                               which the generator uses where SQLite's order is right */
  int variant;              /* tells apart the functions that share an implementation */

  /* The type rule: sets call->result and the wanted call->types. The caller checks that those
   * casts are implicit ones, inserts them, and places any error. It may replace call->function
   * with one that suits the types better. */
  gboolean (*resolve) (MrCall *call, GError **error);

  /* One of these, or none for a window function. A result has exactly the type call->result, and
   * may borrow from the arguments, call->arena or env->scratch. */
  gboolean (*scalar) (MrCall *call, const MrValue *arguments, MrEnv *env, MrValue *result,
                      GError **error);
  gboolean (*lazy) (MrCall *call, MrLazyArguments *arguments, MrEnv *env, MrValue *result,
                    GError **error);
  const MrAggregate *aggregate;
  const MrTableFunction *table;

  const char *shape; /* what mr_resolve_shape() reads, where that is the type rule */
};

/* The collation that the text arguments of @call must be folded by, or 0. That is the work of
 * mr_folding_function, whose arguments are the text and this number. */
gboolean mr_call_get_folding (const MrCall *call, guint16 *collation, GError **error);
extern const MrFunction mr_folding_function;

/* By upper-case name, alias or operator name; NULL if there is none. */
const MrFunction *mr_function_find (const char *name);

/* TRUE for a function of Snowflake's that is not in the registry, so that it can be refused by
 * name rather than called unknown. */
gboolean mr_function_is_unsupported (const char *name);

/* @feature, and where it is known, why the function or view called @name is refused. */
const char *mr_explain_unsupported (const char *feature, const char *name, MrArena *arena);
