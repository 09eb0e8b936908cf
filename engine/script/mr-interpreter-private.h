/* What the files of the interpreter share. The spans of errors are in the script's text. */

#pragma once

#include "base/mr-fail.h"
#include "base/mr-query-id.h"
#include "script/mr-interpreter.h"

/* A parsed text with what was compiled for it. One run uses it at a time. */
typedef struct {
  MrArena *arena;
  const char *text;
  MrPosition origin;
  const MrAstStep *step;
  GHashTable *formulas;      /* MrAstExpr to its compiled form */
  GHashTable *positions;     /* MrAstStep to MrPosition */
  const MrPosition *counted; /* the newest of those, from which the next is counted on */
  guint32 n_counted;         /* its offset */
} MrScript;

typedef enum {
  MR_SLOT_VALUE,
  MR_SLOT_RESULTSET,
  MR_SLOT_CURSOR,
  MR_SLOT_EXCEPTION,
  MR_SLOT_PROCEDURE,
  MR_SLOT_ROW, /* of FOR r IN … */
} MrSlotKind;

/* Anything that a block declares. */
typedef struct MrSlot MrSlot;
struct MrSlot {
  const char *name;
  guint place;      /* among the run's slots */
  MrSlot *shadowed; /* the one before it of the same name, where both are in the index */
  MrSlotKind kind;
  MrBind bind;                  /* a value, which owns its bytes */
  MrResult *rows;               /* NULL while a cursor is closed or a RESULTSET has no query */
  gsize row;                    /* the next to fetch, or the present one of a loop */
  const MrAstStep *declaration; /* of a cursor, exception or procedure */
  MrBind *fields;               /* of a row */
};

/* How a statement ended. */
typedef enum {
  MR_FLOW_NEXT,
  MR_FLOW_BREAK,
  MR_FLOW_CONTINUE,
  MR_FLOW_RETURN,
  MR_FLOW_ERROR,
} MrFlow;

typedef struct MrGuard MrGuard;

typedef struct {
  GError *error;
  const MrAstStep *declaration; /* of the user's exception, if it is one */
  gboolean is_expression;
  const MrGuard *passes; /* no handler takes it until it has left this block */
} MrException;

/* Slots that cannot be named for now: a cursor's query and a handler see only what was declared
 * before them. */
typedef struct MrHidden MrHidden;
struct MrHidden {
  guint from;
  guint to;
  const MrHidden *outer;
};

typedef struct {
  MrVariables variables;
  MrScript *script;
  MrExecution *execution;
  GPtrArray *slots;  /* MrSlot, the innermost last */
  guint scope;       /* where the innermost scope begins among them */
  GHashTable *index; /* by name, the innermost of all but the first few slots; nullable */

  const MrHidden *hidden;

  MrBind row_count; /* SQLROWCOUNT */
  MrBind activity_count;
  MrBind found[2]; /* SQLNOTFOUND and SQLFOUND */
  MrBind query_id; /* SQLID */
  char query_id_text[MR_QUERY_ID_SIZE];
  MrResult *held; /* that the latest value borrows from */

  const MrAstStep *jump; /* the BREAK or CONTINUE under way */
  MrException raised;
  const MrException *handled; /* by the innermost handler that is running */
  MrGuard *guard;
  GQueue failed_jobs;
  gboolean at_tail; /* no SQL follows the present statement */
  MrReturned *returned;
  MrArena *return_arena;
} MrRun;

/* mr-slots.c */

void mr_run_init (MrRun *run, MrScript *script, MrExecution *execution, MrReturned *returned);
void mr_run_clear (MrRun *run);

/* Pass the result of the first to the second, which forgets what was declared in between. */
guint mr_run_open_scope (MrRun *run);
void mr_run_close_scope (MrRun *run, guint outer);

/* Without a @name it cannot be found, until it is given one. Slots are named in their order. */
MrSlot *mr_run_add_slot (MrRun *run, const char *name, MrSlotKind kind);
void mr_run_name_slot (MrRun *run, MrSlot *slot, const char *name);

MrSlot *mr_run_declare (MrRun *run, const MrAstName *name, MrSlotKind kind, GError **error);
MrSlot *mr_run_find_slot (const MrRun *run, const char *name);

/* The slot called @name, whose kind must have its bit set in @kinds. */
MrSlot *mr_run_get_slot (const MrRun *run, const MrAstName *name, guint kinds, GError **error);

/* Casts @value to the slot's type and copies it. */
gboolean mr_run_assign (MrRun *run, MrSlot *slot, const MrValue *value, GError **error);

/* Sets SQLROWCOUNT and its kin after a statement. */
void mr_run_count_rows (MrRun *run, const MrResult *result);

/* mr-formula.c */

MrScript *mr_script_new (MrArena *arena, const char *text, MrPosition origin,
                         const MrAstStep *step);

/* The value is valid until the next evaluation or statement. */
gboolean mr_run_evaluate (MrRun *run, const MrAstExpr *expr, MrBind *result, GError **error);
gboolean mr_run_evaluate_as (MrRun *run, const MrAstExpr *expr, MrTypeKind kind, MrValue *value,
                             GError **error);

/* mr-rows.c */

/* Runs an MR_STEP_SQL or MR_STEP_EXECUTE, with the MrAstExpr of @using (nullable) for its
 * question marks. */
MrResult *mr_run_sql (MrRun *run, const MrAstStep *step, const MrList *using, GError **error);

/* ASYNC. The statement runs at once, as one order that concurrent jobs could have, and a failure
 * is kept for AWAIT. @resultset is nullable, and to mr_run_await() NULL is every job. */
MrResult *mr_run_start_job (MrRun *run, const MrAstStep *step, const char *resultset);
gboolean mr_run_await (MrRun *run, const char *resultset, GError **error);

/* Gives the variables @names (MrAstName) a row of @rows, or NULLs if it has no such row. */
gboolean mr_run_assign_row (MrRun *run, const MrList *names, const MrResult *rows, gsize row,
                            GError **error);

/* The rows of FOR or RETURN TABLE. A cursor is opened if need be, and left closed. */
MrResult *mr_run_take_rows (MrRun *run, const MrAstStep *step, gsize *first_row, GError **error);
gboolean mr_run_use_cursor (MrRun *run, const MrAstStep *step, GError **error);

/* mr-interpreter.c */

MrFlow mr_run_steps (MrRun *run, const MrList *steps);
MrFlow mr_run_step (MrRun *run, const MrAstStep *step);

/* The outermost block of a script or procedure. FALSE if something was raised. */
gboolean mr_run_body (MrRun *run, const MrAstStep *block);

/* mr-nested-procedures.c */

MrResult *mr_run_call_nested (MrRun *run, MrSlot *procedure, const MrAstExpr *call, GError **error);

/* mr-exceptions.c */

/* The handlers of a block that is running. */
struct MrGuard {
  const MrAstStep *block;
  guint n_slots; /* up to the end of its DECLARE */
  MrGuard *outer;
};

MrFlow mr_run_raise (MrRun *run, const MrAstStep *step);

/* Runs the handler of @guard that takes what was raised, or else returns MR_FLOW_ERROR. */
MrFlow mr_run_handle (MrRun *run, MrGuard *guard);

/* The same where the nearest handler that takes it is a CONTINUE handler. */
MrFlow mr_run_resume (MrRun *run);

/* What was raised, as the error of the whole script. @procedure is nullable. */
GError *mr_run_take_uncaught (MrRun *run, const char *procedure);
