/* A statement once its names and types are resolved: relational operators over typed expressions.
 *
 * Every column of a statement is one MrColumn, whatever it is called and however many operators it
 * passes through, so no operator needs a list of what it passes on.
 *
 * Constructors that can fail set the plan's error and return NULL, and they return NULL when given
 * NULL, so that a whole construction needs one check. */

#pragma once

#include "base/mr-fail.h"
#include "catalog/mr-object.h"
#include "function/mr-function.h"
#include "store/mr-index.h"
#include "store/mr-stream.h"
#include "syntax/mr-ast.h"

typedef struct MrExpr MrExpr;
typedef struct MrRel MrRel;
typedef struct MrHistory MrHistory; /* see mr-history.h */
typedef struct MrReader MrReader;   /* see mr-program.h */
typedef struct MrInputs MrInputs;   /* see mr-inputs.h */

typedef struct {
  MrArena *arena;
  MrSettings settings;
  MrConnection *connection;
  GCancellable *cancellable; /* for computing constants; its own, and nullable */
  GError *error;
  guint n_columns;
  guint level;  /* how many subqueries enclose what is being built */
  MrList calls; /* every MrCall that may keep state */
  MrList clean_ups;
  MrList required;          /* each MrObject that it uses, until the catalog changes */
  MrList scans;             /* the MrRel that read a table */
  MrList probes;            /* MrProbe: the keys that it looks up in tables */
  const MrReader *reader;   /* while it is being built; nullable */
  gboolean depends_on_rows; /* it was built from rows, so it is good for one run only */
  MrList streams_read;      /* MrStreamRead: where those rows came from */
  gboolean wants_index;     /* it would be planned differently if a probe had its index */
  guint n_expansions;       /* of functions in SQL */
  MrInputs *inputs;         /* nullable */
} MrPlan;

MrPlan *mr_plan_new (MrArena *arena, MrConnection *connection, const MrSettings *settings);

/* Has @clear called on @data after every run, to release what only that run needed. Returns @data.
 */
gpointer mr_plan_clear_after_run (MrPlan *plan, gpointer data, GDestroyNotify clear);
void mr_plan_end_run (MrPlan *plan);

/* Where to put an error: NULL once there is one, since the first is the one to report. */
static inline GError **
mr_plan_error (MrPlan *plan)
{
  return plan->error == NULL ? &plan->error : NULL;
}

typedef struct {
  guint id; /* in order of creation */
  guint level;
  MrType type;
  MrExpr *definition; /* if it is computed */

  /* A deferred column is mentioned by expressions before any operator computes it. */
  gboolean deferred;
  gboolean placed;

  /* For the generator. */
  gboolean used;
  guint highest_use; /* the depth of the topmost operator that reads it */
  const char *sql;
  gboolean sql_computes;
} MrColumn;

MrColumn *mr_column_new (MrPlan *plan, MrType type);
MrColumn *mr_column_define (MrPlan *plan, MrExpr *definition);

/* New columns of the same types as @columns. */
MrList mr_columns_like (MrPlan *plan, const MrList *columns);

typedef enum {
  MR_EXPR_CONSTANT,
  MR_EXPR_COLUMN,
  MR_EXPR_CAST,
  MR_EXPR_CALL,
  MR_EXPR_AGGREGATE,
  MR_EXPR_WINDOW,
  MR_EXPR_SUBQUERY, /* of at most one row */
  MR_EXPR_EXISTS,
  MR_EXPR_IN_QUERY,
  MR_EXPR_MATCH, /* two keys that SQLite compares, and so can look up */
  MR_EXPR_SLOT,  /* a value that SQLite hands to the evaluator */
} MrExprKind;

/* What an expression has or does, anywhere within it. */
typedef enum {
  MR_TRAIT_COLUMN = 1 << 0,
  MR_TRAIT_VOLATILE = 1 << 1,
  MR_TRAIT_FALLIBLE = 1 << 2,
  MR_TRAIT_AGGREGATE = 1 << 3,
  MR_TRAIT_WINDOW = 1 << 4,
  MR_TRAIT_SUBQUERY = 1 << 5,
  MR_TRAIT_DEFERRED = 1 << 6,
  MR_TRAIT_LAMBDA = 1 << 7, /* a lambda's parameter */
} MrTraits;

typedef struct {
  gboolean descending;
  gboolean nulls_first;
} MrDirection;

typedef struct {
  MrBoundKind kind;
  gint64 offset;
} MrBound;

/* An aggregate or window call. Its operands are the function's arguments, then the keys of WITHIN
 * GROUP, of PARTITION BY and of ORDER BY. */
typedef struct {
  MrCall *call;
  gboolean distinct;
  guint n_within;
  guint n_partition;
  guint n_order;
  MrDirection *directions; /* one for each operand */
  MrFrameUnit unit;
  MrBound start;
  MrBound end;
} MrAggregation;

/* TRUE if rows leave its frame. */
static inline gboolean
mr_aggregation_slides (const MrAggregation *aggregation)
{
  return aggregation->unit != MR_FRAME_NONE &&
         aggregation->start.kind != MR_BOUND_UNBOUNDED_PRECEDING;
}

/* The call of a SQL function whose body runs a query. */
typedef struct {
  const MrObject *function;
  MrList arguments; /* MrExpr */
} MrExpansion;

struct MrExpr {
  MrExprKind kind;
  MrTraits traits;
  MrType type;
  guint size; /* the number of nodes */
  MrSpan span;
  MrList operands; /* MrExpr; for a subquery, the keys of IN and then the outer columns it reads */
  const MrExpansion *expansion; /* that it stands for; nullable */
  union {
    MrValue constant;
    MrColumn *column;
    gboolean is_try;
    gboolean matches_null;
    MrCall *call;
    MrAggregation *aggregation;
    struct {
      MrRel *rel;
      MrList outputs; /* MrColumn */
      gboolean is_volatile;
    } query;
    struct {
      guint argument;
      guint n_packed; /* not 0 when the argument is a packed row */
      guint position;
    } slot;
  };
};

static inline MrExpr *
mr_expr_operand (const MrExpr *expr, guint index)
{
  return expr->operands.items[index];
}

MrExpr *mr_expr_new (MrPlan *plan, MrExprKind kind, MrType type, MrSpan span, MrList operands,
                     MrTraits traits);
MrExpr *mr_expr_constant (MrPlan *plan, MrValue value, MrType type, MrSpan span);
MrExpr *mr_expr_null (MrPlan *plan);
MrExpr *mr_expr_integer (MrPlan *plan, gint64 number);
MrExpr *mr_expr_text (MrPlan *plan, const char *text);
MrExpr *mr_expr_column (MrPlan *plan, MrColumn *column, MrSpan span);

MrList mr_exprs_of_columns (MrPlan *plan, const MrList *columns);

/* A column that will hold @expr, computed once for each row. See mr_rel_place(). */
MrExpr *mr_expr_defer (MrPlan *plan, MrExpr *expr);

MrExpr *mr_expr_cast (MrPlan *plan, MrExpr *expr, MrType type, MrCastContext context, MrSpan span);
MrExpr *mr_expr_try_cast (MrPlan *plan, MrExpr *expr, MrType type, MrSpan span);

gboolean mr_plan_check_argument_count (MrPlan *plan, const MrFunction *function, guint count,
                                       MrSpan span);

/* Applies @function's type rule, and replaces @arguments by their casts. */
MrCall *mr_call_resolve (MrPlan *plan, const MrFunction *function, MrList *arguments,
                         gboolean over_window, MrSpan span);
MrTraits mr_function_get_traits (const MrFunction *function);

/* A scalar call; a constant, if it can be computed now. */
MrExpr *mr_expr_call (MrPlan *plan, const MrFunction *function, MrList arguments, MrSpan span);
MrExpr *mr_expr_aggregate (MrPlan *plan, const MrFunction *function, MrList arguments, MrSpan span);

/* The constant that the aggregate or window call @expr gives without rows; NULL where that is NULL.
 */
MrExpr *mr_aggregate_of_no_rows (MrPlan *plan, const MrExpr *expr);

MrList mr_list_from_array (MrPlan *plan, gconstpointer const *items, guint n_items);
#define mr_list_of(plan, ...)                                                                      \
  mr_list_from_array (plan, (gconstpointer[]){ __VA_ARGS__ },                                      \
                      G_N_ELEMENTS (((gconstpointer[]){ __VA_ARGS__ })))
#define mr_expr_apply(plan, name, span, ...)                                                       \
  mr_expr_call (plan, mr_function_find (name), mr_list_of (plan, __VA_ARGS__), span)

/* AND of one or more conditions. */
MrExpr *mr_expr_all (MrPlan *plan, MrList conditions);

gboolean mr_expr_is_call (const MrExpr *expr, const char *name);
gboolean mr_constants_equal (const MrValue *a, const MrValue *b);
gboolean mr_expr_equal (const MrExpr *a, const MrExpr *b);

/* Without the casts that only widen its type. */
MrExpr *mr_expr_strip (MrExpr *expr);

/* @expr with other @operands of the same types. */
MrExpr *mr_expr_with_operands (MrPlan *plan, const MrExpr *expr, MrList operands);

/* Adds each MrColumn that @expr reads to @columns, perhaps more than once. */
void mr_expr_collect_columns (MrPlan *plan, const MrExpr *expr, MrList *columns);

/* A WITH query, or any other that several operators read. */
typedef struct {
  MrRel *rel;
  MrList outputs; /* MrColumn */
  guint n_readers;
  gboolean correlated;
  gboolean marked;        /* for the generator */
  const char *name;       /* the same */
  gconstpointer named_in; /* the program that has it under that name */
} MrShared;

typedef struct {
  MrColumn *column;
  MrDirection direction;
} MrSortKey;

typedef struct {
  MrRel *rel;
  MrList outputs; /* MrColumn */
} MrBranch;

/* @rel, extended to yield @exprs. */
MrBranch *mr_branch_new (MrPlan *plan, MrRel *rel, MrList exprs);

/* An expression of one of the subquery kinds. */
MrExpr *mr_expr_subquery (MrPlan *plan, MrExprKind kind, MrBranch query, MrList operands,
                          gboolean is_volatile, MrSpan span);

typedef enum {
  MR_REL_UNIT,        /* one row without columns */
  MR_REL_TABLE,       /* columns: the table's, then the row id */
  MR_REL_CHANGES,     /* the same for its changes, then perhaps is_insert and is_update */
  MR_REL_VALUES,      /* items: rows, each an array of MrExpr without columns or subqueries */
  MR_REL_FUNCTION,    /* function */
  MR_REL_SHARED,      /* shared */
  MR_REL_UNION,       /* items: MrBranch; keeps duplicates */
  MR_REL_JOIN,        /* input, join; items: conditions */
  MR_REL_EXTEND,      /* input, and columns with definitions */
  MR_REL_FILTER,      /* input; items: conditions, tested in order */
  MR_REL_AGGREGATE,   /* input; items: key columns; columns: aggregates */
  MR_REL_SORT,        /* input; items: MrSortKey */
  MR_REL_LIMIT,       /* input, limit */
  MR_REL_MATERIALIZE, /* input, computed once so that SQLite can index it */
  MR_REL_SEARCH,      /* input; items: MrSearch. Like a table function, it reads outside columns. */
  MR_REL_RECURSION,   /* input: the first rows; items: its MrColumn; recursion */
} MrRelKind;

/* What a scan with a history reads of its two versions. Each old one is followed by its new one. */
typedef enum {
  MR_SCAN_BEFORE,
  MR_SCAN_AFTER,
  MR_SCAN_CHANGES, /* from here on, its kind is MR_REL_CHANGES */
  MR_SCAN_DELETES,
  MR_SCAN_INSERTS,
} MrScanPart;

struct MrRel {
  MrRelKind kind;
  guint height;
  guint first_column; /* the ids of the columns made in or under it are in this range */
  guint end_column;
  MrRel *input;
  MrList columns; /* the MrColumn that it introduces */
  MrList items;
  guint level;
  gboolean pushed_down; /* mr_rel_push_down() has been here */
  guint depth;          /* from the top of its query, for the generator */
  union {
    struct {
      MrTableLayout layout;
      const MrHistory *history; /* NULL for the table as it is */
      MrScanPart part;
    } scan;
    MrExpr *function;
    MrShared *shared;
    struct {
      MrJoinKind kind; /* never RIGHT */
      MrRel *right;
      gboolean lateral;    /* right is a table function or search that reads the input's columns */
      gboolean restricted; /* mr_rel_restrict() has been here */
      MrList searches[2];  /* of a full join: MrSearch, of the input and of right */
    } join;
    struct {
      gint64 count; /* -1 for all */
      gint64 offset;
    } limit;
    struct {
      MrList parent;   /* MrColumn: a row so far, */
      MrRel *children; /* which this table function reads */
    } recursion;
    gboolean avoid_index; /* of a filter */
    gboolean is_hoisted;  /* of an extension that mr_rel_hoist() made */
  };
};

#define MR_MAX_PLAN_HEIGHT 6000

MrRel *mr_rel_new (MrPlan *plan, MrRelKind kind, MrRel *input, MrList columns, MrList items);
MrRel *mr_rel_unit (MrPlan *plan);
MrRel *mr_rel_extend (MrPlan *plan, MrRel *input, MrList columns);
MrRel *mr_rel_filter (MrPlan *plan, MrRel *input, MrList conditions);
MrRel *mr_rel_limit (MrPlan *plan, MrRel *input, gint64 count, gint64 offset);
MrRel *mr_rel_join (MrPlan *plan, MrJoinKind kind, MrRel *left, MrRel *right, MrExpr *condition);
MrRel *mr_rel_union (MrPlan *plan, MrList branches, MrList columns);
MrRel *mr_rel_read_shared (MrPlan *plan, MrShared *shared, MrList columns);

static inline gboolean
mr_rel_provides (const MrRel *rel, const MrColumn *column)
{
  return column->id >= rel->first_column && column->id < rel->end_column;
}

/* TRUE if @expr reads a column of @rel. */
gboolean mr_expr_reads_from (MrPlan *plan, const MrExpr *expr, const MrRel *rel);

/* The whole numbers that @numbers holds as pointers, as rows of one column. */
MrRel *mr_rel_numbers (MrPlan *plan, const MrList *numbers);

/* Has each row of *@rel come @count times, and returns the number of the repeat, from 0. */
MrExpr *mr_rel_repeat (MrPlan *plan, MrRel **rel, guint count);

/* Extends @rel with the deferred columns that @exprs need and that have no place yet. */
MrRel *mr_rel_place (MrPlan *plan, MrRel *rel, MrList exprs);

/* Extends *@rel so that it has a column for each of @exprs, and returns those. */
MrList mr_rel_compute (MrPlan *plan, MrRel **rel, MrList exprs);

/* @source, a whole FROM clause, with only the rows for which @condition (nullable) is true.
 * Conditions move to where they belong, and joins get keys that SQLite can look up. */
MrRel *mr_rel_restrict (MrPlan *plan, MrRel *source, MrExpr *condition);

/* A filter that notes its lookups in a table as probes, unless it is to @avoid_index. */
MrRel *mr_rel_look_up (MrPlan *plan, MrRel *input, MrList conditions, gboolean avoid_index);

/* Moves the conditions in the whole statement @rel as far down as they can go. */
void mr_rel_push_down (MrPlan *plan, MrRel *rel);

/* Has the parts of @rel's expressions that read documents computed before those are flattened. */
void mr_rel_hoist (MrPlan *plan, MrRel *rel);

/* Adds the operands of @condition's ANDs to @conjuncts. */
void mr_expr_split_conjuncts (MrPlan *plan, MrExpr *condition, MrList *conjuncts);

/* Marks the columns that @outputs of @rel depend on. */
void mr_rel_mark_usage (MrRel *rel, const MrList *outputs);
