/* Compiling statements, and keeping them until the catalog changes. */

#include "statement/mr-calls.h"

#include "syntax/mr-parser.h"

#define MAX_CACHED_STATEMENTS 256
#define MAX_CACHED_TEXT_SIZE 16384

void
mr_compiled_free (MrCompiled *compiled)
{
  mr_arena_free (compiled->arena);
  g_free (compiled->key);
  g_free (compiled);
}

static void
compile_query (MrCompiled *compiled, MrBinder *binder, MrRuntime *runtime, MrRelation relation)
{
  if (mr_binder_failed (binder))
    return;

  compiled->columns = mr_arena_new0 (compiled->arena, MrColumnSpec, relation.fields.len);
  for (guint i = 0; i < relation.fields.len; i++) {
    const MrField *field = relation.fields.items[i];

    compiled->columns[i] =
        (MrColumnSpec){ mr_arena_strdup (compiled->arena, field->name), field->column->type };
  }
  compiled->program = mr_program_new (binder->plan, runtime, relation.rel,
                                      mr_fields_get_columns (binder, &relation.fields));
}

static MrPlan *
make_plan (MrCompiled *compiled, MrExecution *execution)
{
  const MrAstStatement *statement = compiled->statement;
  MrRuntime *runtime = execution->session->backend->runtime;
  MrBinder binder = mr_execution_new_binder (execution, compiled->arena);

  binder.plan->inputs = compiled->inputs;
  compiled->inputs->rows = execution->called_rows;
  compiled->program = NULL;
  compiled->change = NULL;
  compiled->catalog_version = mr_catalog_get_stamp (execution->catalog);
  compiled->identity = execution->session->identity;

  switch (statement->kind) {
  case MR_AST_STATEMENT_QUERY:
    compile_query (compiled, &binder, runtime, mr_bind_query (&binder, statement->query));
    break;
  case MR_AST_STATEMENT_CALL:
    compile_query (compiled, &binder, runtime,
                   mr_bind_call_statement (compiled, execution, &binder));
    break;
  case MR_AST_STATEMENT_SET:
    if (statement->set.query != NULL)
      compile_query (compiled, &binder, runtime, mr_bind_query (&binder, statement->set.query));
    break;
  case MR_AST_STATEMENT_INSERT:
    compiled->change = mr_bind_insert (&binder, &statement->insert);
    break;
  case MR_AST_STATEMENT_UPDATE:
  case MR_AST_STATEMENT_DELETE:
  case MR_AST_STATEMENT_MERGE:
    compiled->change = mr_bind_modify (&binder, statement);
    break;
  default:
    break;
  }

  if (compiled->change != NULL)
    compiled->program =
        mr_program_new (binder.plan, runtime, compiled->change->rel, compiled->change->outputs);
  return binder.plan;
}

/* What fails with its variables as parameters may have needed a constant, as LIMIT does. */
static gboolean
compile_program (MrCompiled *compiled, MrExecution *execution, GError **error)
{
  MrPlan *plan = make_plan (compiled, execution);

  if (plan->error != NULL && compiled->inputs->has_parameters && !compiled->inputs->as_constants) {
    compiled->inputs->as_constants = TRUE;
    plan = make_plan (compiled, execution);
  }
  return mr_plan_check (plan, error);
}

static MrCompiled *
new_compiled (MrExecution *execution)
{
  MrCompiled *compiled = g_new0 (MrCompiled, 1);

  compiled->arena = mr_arena_new ();
  compiled->inputs = mr_execution_new_inputs (execution, compiled->arena);
  return compiled;
}

MrCompiled *
mr_compiled_new (MrExecution *execution, const MrAstStatement *statement, GError **error)
{
  g_autoptr (MrCompiled) compiled = new_compiled (execution);

  compiled->statement = statement;
  return compile_program (compiled, execution, error) ? g_steal_pointer (&compiled) : NULL;
}

static gboolean
assumption_holds (const MrChangePlan *change, MrConnection *connection)
{
  gboolean is_empty;

  return change == NULL || !change->assumes_empty ||
         (mr_table_is_empty (connection, change->table->id, &is_empty, NULL) && is_empty);
}

gboolean
mr_compiled_update (MrCompiled *compiled, MrExecution *execution, GError **error)
{
  return (compiled->catalog_version == mr_catalog_get_stamp (execution->catalog) &&
          mr_identity_equal (&compiled->identity, &execution->session->identity) &&
          assumption_holds (compiled->change, execution->connection)) ||
         compile_program (compiled, execution, error);
}

/* Everything besides the catalog that a compiled statement depends on. */
static char *
make_key (const MrExecution *execution, gsize size)
{
  const char *database = execution->where.database != NULL ? execution->where.database : "";
  const char *schema = execution->where.schema != NULL ? execution->where.schema : "";
  const MrIdentity *identity = &execution->session->identity;

  if (size > MAX_CACHED_TEXT_SIZE || strlen (execution->text) != size)
    return NULL;
  GString *key = g_string_sized_new (size + 256);
  mr_settings_append_key (execution->env.settings, key);
  g_string_append_printf (key, "%p %p %d%d%d%d %zu %zu %s%s", identity->role,
                          identity->secondary_roles, identity->all_secondary_roles,
                          identity->is_owner, mr_catalog_is_confined (execution->catalog),
                          execution->request->is_expression, strlen (database), strlen (schema),
                          database, schema);
  return g_string_free (g_string_append_len (key, execution->text, (gssize) size), FALSE);
}

MrCompiled *
mr_compiled_take (MrExecution *execution, gsize size, GError **error)
{
  MrBackend *backend = execution->session->backend;
  g_autofree char *key = make_key (execution, size);
  gpointer cached;

  if (backend->compiled_version != mr_catalog_get_stamp (execution->catalog)) {
    g_hash_table_remove_all (backend->compiled);
    backend->compiled_version = mr_catalog_get_stamp (execution->catalog);
  }
  if (key != NULL && g_hash_table_steal_extended (backend->compiled, key, NULL, &cached)) {
    if (mr_inputs_load (((MrCompiled *) cached)->inputs, &execution->variables))
      return cached;
    mr_compiled_free (cached);
  }

  g_autoptr (MrCompiled) compiled = new_compiled (execution);
  compiled->statement = mr_parse_with_variables (execution->text, size, &compiled->inputs->fixed,
                                                 compiled->arena, error);
  if (compiled->statement == NULL ||
      !mr_execution_call_tables (execution, compiled->statement, error) ||
      !compile_program (compiled, execution, error))
    return NULL;

  if (execution->called_rows.len == 0)
    compiled->key = g_steal_pointer (&key);
  return g_steal_pointer (&compiled);
}

void
mr_compiled_release (MrSession *session, MrCompiled *compiled)
{
  MrBackend *backend = session->backend;

  if (compiled->key == NULL || compiled->program == NULL || compiled->program->plan->wants_index ||
      compiled->program->plan->depends_on_rows ||
      (compiled->change != NULL && compiled->change->assumes_empty) ||
      compiled->catalog_version != backend->compiled_version) {
    mr_compiled_free (compiled);
    return;
  }

  if (g_hash_table_size (backend->compiled) == MAX_CACHED_STATEMENTS)
    g_hash_table_remove_all (backend->compiled);
  g_hash_table_replace (backend->compiled, compiled->key, compiled);
}
