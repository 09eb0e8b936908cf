#include "query/mr-fingerprint.h"

#include "store/mr-spool.h"

/* Enough for the sets of a ROLLUP or CUBE. */
#define MAX_VALUES_ROWS 256

typedef struct {
  MrPlan *plan;
  MrFingerprint *fingerprint;
  GString *key;
  GHashTable *numbers; /* MrColumn to its number, from 1 */
} Printer;

static void
print_type (Printer *printer, MrType type)
{
  g_string_append_printf (printer->key, ":%d,%d,%d,%u,%d ", type.kind, type.precision, type.scale,
                          type.length, type.collation);
}

static gboolean print_exprs (Printer *printer, const MrList *exprs);

static gboolean
print_expr (Printer *printer, const MrExpr *expr)
{
  g_string_append_printf (printer->key, "(%d", expr->kind);
  print_type (printer, expr->type);

  switch (expr->kind) {
  case MR_EXPR_CONSTANT:
    mr_row_pack (&expr->constant, 1, printer->key);
    break;
  case MR_EXPR_COLUMN:
    if (!g_hash_table_contains (printer->numbers, expr->column))
      return FALSE;
    g_string_append_printf (printer->key, "%p",
                            g_hash_table_lookup (printer->numbers, expr->column));
    break;
  case MR_EXPR_CAST:
  case MR_EXPR_MATCH:
    g_string_append_c (
        printer->key, (expr->kind == MR_EXPR_CAST ? expr->is_try : expr->matches_null) ? 'y' : 'n');
    break;
  case MR_EXPR_CALL:
  case MR_EXPR_AGGREGATE: {
    const MrFunction *function =
        (expr->kind == MR_EXPR_CALL ? expr->call : expr->aggregation->call)->function;

    if (function->flags & MR_FUNCTION_VOLATILE)
      return FALSE;
    printer->fingerprint->is_timeless &= !(function->flags & MR_FUNCTION_STABLE);
    g_string_append (printer->key, function->name);
    break;
  }
  default:
    return FALSE;
  }
  return print_exprs (printer, &expr->operands);
}

static gboolean
print_exprs (Printer *printer, const MrList *exprs)
{
  mr_foreach (MrExpr, expr, exprs)
    if (!print_expr (printer, expr))
      return FALSE;
  g_string_append_c (printer->key, ')');
  return TRUE;
}

static gboolean print_rel (Printer *printer, MrRel *rel);

static gboolean
print_sources (Printer *printer, MrRel *rel)
{
  MrFingerprint *fingerprint = printer->fingerprint;

  switch (rel->kind) {
  case MR_REL_TABLE:
  case MR_REL_CHANGES:
    mr_list_add (printer->plan->arena, &fingerprint->scans, rel);
    fingerprint->is_timeless &= rel->scan.history == NULL;
    g_string_append_printf (printer->key, "%" G_GINT64_FORMAT, rel->scan.layout.id);
    return TRUE;
  case MR_REL_FUNCTION:
    fingerprint->is_row_by_row = FALSE;
    return print_expr (printer, rel->function);
  case MR_REL_VALUES:
    fingerprint->is_row_by_row = FALSE;
    mr_foreach (gpointer, row, &rel->items)
      if (rel->items.len > MAX_VALUES_ROWS ||
          !print_exprs (printer, &(MrList){ row, rel->columns.len }))
        return FALSE;
    return TRUE;
  case MR_REL_JOIN:
    fingerprint->is_row_by_row = FALSE;
    return print_rel (printer, rel->input) && print_rel (printer, rel->join.right) &&
           print_exprs (printer, &rel->items);
  case MR_REL_SHARED:
    return rel->shared->n_readers == 1 && print_rel (printer, rel->shared->rel);
  case MR_REL_EXTEND:
  case MR_REL_FILTER:
    return print_rel (printer, rel->input) && print_exprs (printer, &rel->items);
  default:
    return FALSE;
  }
}

static gboolean
print_rel (Printer *printer, MrRel *rel)
{
  g_string_append_printf (printer->key, "[%d ", rel->kind);
  if (!print_sources (printer, rel))
    return FALSE;

  for (guint i = 0; i < rel->columns.len; i++) {
    MrColumn *column = rel->columns.items[i];

    if (!column->used)
      continue;
    if (rel->kind == MR_REL_TABLE)
      g_string_append_printf (printer->key, " c%u",
                              i < rel->scan.layout.n_columns ? rel->scan.layout.column_ids[i] : 0);
    if (rel->kind == MR_REL_SHARED
            ? !print_expr (printer, mr_expr_column (printer->plan, rel->shared->outputs.items[i],
                                                    MR_NO_SPAN))
            : column->definition != NULL && !print_expr (printer, column->definition))
      return FALSE;
    g_hash_table_insert (printer->numbers, column,
                         GUINT_TO_POINTER (g_hash_table_size (printer->numbers) + 1));
  }
  g_string_append_c (printer->key, ']');
  return TRUE;
}

gboolean
mr_fingerprint_take (MrPlan *plan, MrRel *rel, const MrList *exprs, MrFingerprint *fingerprint)
{
  g_autoptr (GString) key = g_string_new (NULL);
  g_autoptr (GHashTable) numbers = g_hash_table_new (NULL, NULL);
  Printer printer = { plan, fingerprint, key, numbers };

  *fingerprint = (MrFingerprint){ .is_timeless = TRUE, .is_row_by_row = TRUE };
  mr_settings_append_key (&plan->settings, key);
  if (!print_rel (&printer, rel) || !print_exprs (&printer, exprs))
    return FALSE;

  fingerprint->key = mr_arena_adopt (plan->arena, g_string_free_to_bytes (g_steal_pointer (&key)),
                                     (GDestroyNotify) g_bytes_unref);
  return TRUE;
}
