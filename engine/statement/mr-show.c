/* SHOW and DESCRIBE for every object but tasks. */

#include "catalog/mr-dropped.h"
#include "function/mr-function-private.h"
#include "statement/mr-calls.h"
#include "statement/mr-facts.h"
#include "statement/mr-load-statements.h"
#include "statement/mr-object-class.h"
#include "statement/mr-system-views.h"
#include "statement/mr-task-definition.h"

#define TERSE_COLUMNS "created_on,name,kind,database_name,schema_name"
#define RETENTION_COLUMN "retention_time" /* which HISTORY's own follows */
#define OBJECT_COLUMNS                                                                             \
  "created_on,name,database_name,schema_name,kind=keyword,comment,cluster_by,#rows,#bytes=,owner," \
  "retention_time,owner_role_type,is_hybrid='N',is_dynamic='N',is_iceberg='N'"

gboolean
mr_execution_is_like (MrExecution *execution, const char *name, const char *pattern)
{
  MrPlan *plan =
      mr_plan_new (execution->env.scratch, execution->connection, execution->env.settings);
  const MrExpr *match = mr_expr_apply (plan, "ILIKE", MR_NO_SPAN, mr_expr_text (plan, name),
                                       mr_expr_text (plan, pattern), mr_expr_text (plan, "\\"));
  gboolean matches = match != NULL && match->kind == MR_EXPR_CONSTANT && match->constant.boolean;

  mr_arena_reset (execution->env.scratch);
  return matches;
}

static gboolean
check_visible (MrExecution *execution, const MrObject *object, GError **error)
{
  return object != NULL && (mr_rights_can_see (execution->env.rights, object) ||
                            mr_rights_check (execution->env.rights, object, NULL, error));
}

/* The names that the objects shown must lie in; NULL for any. */
static gboolean
find_shown_scope (MrExecution *execution, const MrAstShow *show, MrNamespace *scope, GError **error)
{
  *scope = show->in_account ? (MrNamespace){ 0 } : execution->where;

  if (show->in_name.n_parts > 0 && show->in_kind != MR_AST_TABLE &&
      show->in_kind != MR_AST_DATABASE &&
      g_str_equal (mr_ast_name_last (&show->in_name), MR_INFORMATION_SCHEMA)) {
    const MrObject *database = mr_execution_find_database_of (execution, &show->in_name, error);

    if (!check_visible (execution, database, error))
      return FALSE;
    *scope = (MrNamespace){ database->name, MR_INFORMATION_SCHEMA };
  } else if (show->in_name.n_parts > 0 && show->in_kind != MR_AST_TABLE) {
    gboolean is_database = show->in_kind == MR_AST_DATABASE ||
                           (show->in_name.n_parts == 1 &&
                            mr_catalog_resolve (execution->catalog, MR_OBJECT_SCHEMA,
                                                &show->in_name, execution->where, NULL) == NULL &&
                            mr_catalog_find (execution->catalog, MR_OBJECT_DATABASE, 0,
                                             show->in_name.parts[0]) != NULL);
    const MrObject *container =
        mr_catalog_resolve (execution->catalog, is_database ? MR_OBJECT_DATABASE : MR_OBJECT_SCHEMA,
                            &show->in_name, execution->where, error);

    if (!check_visible (execution, container, error))
      return FALSE;
    *scope = is_database
                 ? (MrNamespace){ container->name }
                 : (MrNamespace){ mr_catalog_get_namespace (execution->catalog, container).database,
                                  container->name };
  }
  if (show->in_kind == MR_AST_DATABASE)
    scope->schema = NULL;
  return TRUE;
}

static gboolean
is_within (const char *name, const char *wanted)
{
  return name == NULL || wanted == NULL || g_str_equal (name, wanted);
}

static gboolean
is_named (MrExecution *execution, const MrAstShow *show, const char *name)
{
  return (show->like == NULL || mr_execution_is_like (execution, name, show->like)) &&
         (show->prefix == NULL || g_str_has_prefix (name, show->prefix)) &&
         (show->from == NULL || strcmp (name, show->from) > 0);
}

static int
compare_names (gconstpointer a, gconstpointer b, gpointer catalog)
{
  const MrObject *one = *(const MrObject *const *) a;
  const MrObject *other = *(const MrObject *const *) b;
  MrNamespace first = mr_catalog_get_namespace (catalog, one);
  MrNamespace second = mr_catalog_get_namespace (catalog, other);
  int order = g_strcmp0 (first.database, second.database);

  order = order != 0 ? order : g_strcmp0 (first.schema, second.schema);
  return order != 0 ? order : strcmp (one->name, other->name);
}

static gboolean
is_shown (MrExecution *execution, const MrAstShow *show, MrNamespace scope, const MrObject *object)
{
  MrNamespace where = mr_catalog_get_namespace (execution->catalog, object);
  g_autofree char *name = mr_object_dup_plain_name (object);

  return is_within (where.database, scope.database) && is_within (where.schema, scope.schema) &&
         mr_rights_can_see (execution->env.rights, object) && is_named (execution, show, name) &&
         !(mr_integration_is_storage (object) ? show->only_notification : show->only_storage) &&
         (!show->root_only || mr_task_is_root (object));
}

GPtrArray *
mr_execution_list_within (MrExecution *execution, guint kinds, MrNamespace scope,
                          const MrAstShow *show)
{
  GPtrArray *shown = g_ptr_array_new ();

  for (MrObjectKind kind = 0; kind < MR_N_OBJECT_KINDS; kind++) {
    g_autoptr (GPtrArray) all =
        kinds & 1U << kind ? mr_catalog_list (execution->catalog, kind) : NULL;

    for (guint i = 0; all != NULL && i < all->len; i++)
      if (is_shown (execution, show, scope, all->pdata[i]))
        g_ptr_array_add (shown, all->pdata[i]);
  }
  g_ptr_array_sort_with_data (shown, compare_names, execution->catalog);
  return shown;
}

static gboolean
add_dropped (MrExecution *execution, const MrAstShow *show, MrObjectKind kind, MrNamespace scope,
             GPtrArray *shown, GError **error)
{
  g_autoptr (GArray) groups =
      mr_dropped_list (execution->connection, kind, execution->env.now, error);

  for (guint i = 0; groups != NULL && i < groups->len; i++) {
    g_autoptr (GPtrArray) group =
        mr_dropped_read (execution->connection, g_array_index (groups, gint64, i), error);

    if (group == NULL)
      return FALSE;

    const MrObject *object = group->pdata[0];
    if ((object->parent_id == 0 ||
         mr_catalog_get (execution->catalog, object->parent_id) != NULL) &&
        is_shown (execution, show, scope, object))
      g_ptr_array_add (shown, mr_arena_adopt (execution->arena, mr_object_ref (object),
                                              (GDestroyNotify) mr_object_unref));
  }
  g_ptr_array_sort_with_data (shown, compare_names, execution->catalog);
  return groups != NULL;
}

GPtrArray *
mr_execution_list_shown (MrExecution *execution, const MrAstShow *show, MrObjectKind kind,
                         GError **error)
{
  gboolean has_views = show->subject == MR_SHOW_OBJECTS || show->subject == MR_SHOW_COLUMNS;
  MrNamespace scope;

  if (!find_shown_scope (execution, show, &scope, error))
    return NULL;

  g_autoptr (GPtrArray) shown = mr_execution_list_within (
      execution, 1U << kind | (has_views ? 1U << MR_OBJECT_VIEW : 0), scope, show);
  if (show->history && !add_dropped (execution, show, kind, scope, shown, error))
    return NULL;
  if (show->has_limit && show->limit < shown->len)
    g_ptr_array_set_size (shown, (int) MAX (show->limit, 0));
  return g_steal_pointer (&shown);
}

static MrResult *
list_objects (MrExecution *execution, const char *listing, const GPtrArray *objects,
              MrList subjects, GError **error)
{
  for (guint i = 0; i < objects->len; i++)
    mr_subjects_add_object (execution, &subjects, objects->pdata[i]);
  return mr_execution_list_facts (execution, listing, &subjects, error);
}

static int
compare_subjects (gconstpointer a, gconstpointer b)
{
  return strcmp ((*(const MrSubject *const *) a)->name, (*(const MrSubject *const *) b)->name);
}

/* An MrSubject for each name that a function can be called by. */
static MrList
list_built_ins (MrExecution *execution, const MrAstShow *show)
{
  MrList subjects = { 0 };

  for (const MrFunctionFamily *const *family = mr_function_families; *family != NULL; family++) {
    for (gsize i = 0; i < (*family)->n_functions; i++) {
      const MrFunction *function = &(*family)->functions[i];
      g_autofree char *all = g_strjoin (" ", function->name, function->aliases, NULL);
      g_auto (GStrv) names = g_strsplit (all, " ", -1);

      for (guint j = 0; names[j] != NULL && !(function->flags & MR_FUNCTION_OPERATOR); j++)
        if (is_named (execution, show, names[j]))
          mr_subjects_add (execution, &subjects,
                           (MrSubject){ .built_in = function,
                                        .name = mr_arena_strdup (execution->arena, names[j]) });
    }
  }
  if (subjects.len > 1)
    qsort (subjects.items, subjects.len, sizeof (gpointer), compare_subjects);
  return subjects;
}

static gboolean
is_in_information_schema (MrExecution *execution, const MrAstShow *show, MrNamespace *scope)
{
  return find_shown_scope (execution, show, scope, NULL) &&
         g_strcmp0 (scope->schema, MR_INFORMATION_SCHEMA) == 0;
}

/* They have names and no other facts. */
static MrResult *
show_system_views (MrExecution *execution, const MrAstShow *show, const char *listing,
                   MrNamespace scope, GError **error)
{
  const MrFactSheet *sheet = mr_fact_sheet_new (execution->arena, listing, NULL);
  MrValue *row = mr_arena_new0 (execution->arena, MrValue, sheet->n_columns);
  g_autoptr (MrResult) result =
      mr_result_new (sheet->columns, sheet->n_columns, execution->env.settings);
  gint64 n_left = show->has_limit ? show->limit : G_MAXINT64;
  const char *name;

  for (guint i = 0; n_left > 0 && (name = mr_get_system_view_name (i)) != NULL; i++) {
    const char *facts[][2] = { { "name", name },
                               { "kind", "VIEW" },
                               { "database_name", scope.database },
                               { "schema_name", scope.schema } };

    if (!is_named (execution, show, name))
      continue;
    for (guint column = 0; column < sheet->n_columns; column++)
      for (gsize fact = 0; fact < G_N_ELEMENTS (facts); fact++)
        if (g_str_equal (sheet->columns[column].name, facts[fact][0]))
          row[column] = mr_value_text (facts[fact][1]);
    if (!mr_result_add_row (result, row, error))
      return NULL;
    n_left--;
  }
  return g_steal_pointer (&result);
}

static MrResult *
show_objects (MrExecution *execution, const MrAstShow *show, MrObjectKind kind,
              const GPtrArray *objects, GError **error)
{
  const MrObjectClass *class = mr_object_class_get (kind);
  const char *listing = show->subject == MR_SHOW_OBJECTS ? OBJECT_COLUMNS : class->columns;
  MrNamespace scope;

  if (class->show != NULL)
    return class->show (execution, objects, error);
  if (show->terse && kind <= MR_OBJECT_STREAM)
    listing = kind == MR_OBJECT_STREAM ? TERSE_COLUMNS ",tableOn=table_name" : TERSE_COLUMNS;
  if (show->history) {
    const char *retention = strstr (listing, RETENTION_COLUMN);
    gsize place = retention != NULL ? (gsize) (retention - listing) + strlen (RETENTION_COLUMN)
                                    : strlen (listing);

    listing = mr_arena_printf (execution->arena, "%.*s,@dropped_on%s", (int) place, listing,
                               listing + place);
  }
  if (objects->len == 0 && (kind == MR_OBJECT_VIEW || show->subject == MR_SHOW_OBJECTS) &&
      is_in_information_schema (execution, show, &scope))
    return show_system_views (execution, show, listing, scope, error);
  return list_objects (execution, listing, objects,
                       show->subject == MR_SHOW_BUILT_IN_TOO ? list_built_ins (execution, show)
                                                             : (MrList){ 0 },
                       error);
}

/* The tables and views whose columns or keys are wanted. */
static GPtrArray *
list_relations (MrExecution *execution, const MrAstShow *show, GError **error)
{
  MrAstShow unfiltered = { .subject = show->subject,
                           .in_account = show->in_account,
                           .in_kind = show->in_kind,
                           .in_name = show->in_name };
  MrNamespace scope;

  if (show->in_kind != MR_AST_TABLE || show->in_name.n_parts == 0) {
    if (show->subject != MR_SHOW_COLUMNS || !is_in_information_schema (execution, show, &scope))
      return mr_execution_list_shown (execution, &unfiltered, MR_OBJECT_TABLE, error);
    mr_error_set_unsupported (error, show->in_name.span, "SHOW COLUMNS IN INFORMATION_SCHEMA");
    return NULL;
  }

  const MrObject *object =
      mr_catalog_resolve_relation (execution->catalog, &show->in_name, execution->where, error);
  if (!check_visible (execution, object, error))
    return NULL;

  GPtrArray *alone = g_ptr_array_new ();
  g_ptr_array_add (alone, (gpointer) object);
  return alone;
}

static MrResult *
show_columns (MrExecution *execution, const MrAstShow *show, const GPtrArray *relations,
              GError **error)
{
  MrList all = { 0 };
  MrList shown = { 0 };

  for (guint i = 0; i < relations->len; i++)
    mr_subjects_add_columns (execution, &all, relations->pdata[i]);
  mr_foreach (MrSubject, subject, &all)
    if (is_named (execution, show, subject->column->name) &&
        (!show->has_limit || shown.len < show->limit))
      mr_list_add (execution->arena, &shown, subject);
  return mr_execution_list_facts (
      execution,
      "table_name=name,schema_name,column_name,data_type=type_as_json,null?=nullable_true_or_false,"
      "default,kind='COLUMN',expression='',comment=column_comment_or_empty,database_name,"
      "autoincrement,schema_evolution_record=",
      &shown, error);
}

static MrResult *
show_keys (MrExecution *execution, MrKeyKind kind, const GPtrArray *tables, GError **error)
{
  MrList subjects = { 0 };

  for (guint i = 0; i < tables->len; i++)
    mr_subjects_add_keys (execution, &subjects, tables->pdata[i], 1U << kind, TRUE);
  return mr_execution_list_facts (
      execution,
      "created_on,database_name,schema_name,table_name=name,column_name,"
      "#key_sequence=ordinal_position,constraint_name,rely,comment=",
      &subjects, error);
}

/* Those of @tables, or if they are @exported those that reference them. */
static MrResult *
show_foreign_keys (MrExecution *execution, gboolean exported, GPtrArray *tables, GError **error)
{
  g_autoptr (GPtrArray) holders =
      exported ? mr_execution_list_within (execution, 1U << MR_OBJECT_TABLE, (MrNamespace){ 0 },
                                           &(MrAstShow){ 0 })
               : g_ptr_array_ref (tables);
  MrList all = { 0 };
  MrList shown = { 0 };

  for (guint i = 0; i < holders->len; i++)
    mr_subjects_add_keys (execution, &all, holders->pdata[i], 1U << MR_KEY_FOREIGN, TRUE);
  mr_foreach (MrSubject, subject, &all)
    if (!exported ||
        g_ptr_array_find (tables,
                          mr_key_get_referenced (execution->catalog, subject->object, subject->key),
                          NULL))
      mr_list_add (execution->arena, &shown, subject);
  return mr_execution_list_facts (
      execution,
      "created_on,pk_database_name,pk_schema_name,pk_table_name,pk_column_name,"
      "fk_database_name=database_name,fk_schema_name=schema_name,fk_table_name=name,"
      "fk_column_name=column_name,#key_sequence=ordinal_position,update_rule,delete_rule,"
      "fk_name=constraint_name,pk_name,deferrability='NOT DEFERRABLE',rely,comment=",
      &shown, error);
}

static MrResult *
describe_result (MrExecution *execution, const MrAstExpr *call, GError **error)
{
  g_autoptr (MrResult) result = mr_execution_find_result (execution, call, error);
  g_autoptr (MrObject) shape = mr_object_new (MR_OBJECT_TABLE, 0, "", 0);

  for (guint i = 0; result != NULL && i < mr_result_get_n_columns (result); i++) {
    MrType type = mr_result_get_column_type (result, i);

    mr_object_add_column (shape, mr_result_get_column_name (result, i),
                          type.kind != MR_TYPE_NULL ? type : mr_type_of (MR_TYPE_VARCHAR));
  }
  return result != NULL ? mr_describe_columns (execution, shape, error) : NULL;
}

MrResult *
mr_run_show (MrExecution *execution, const MrAstShow *show, GError **error)
{
  if (show->parameters)
    return mr_run_show_parameters (execution, show, error);
  if (show->result != NULL)
    return describe_result (execution, show->result, error);

  MrObjectKind kind = mr_object_kind_from_ast (show->kind);
  g_autoptr (GPtrArray) objects = show->subject >= MR_SHOW_COLUMNS
                                      ? list_relations (execution, show, error)
                                      : mr_execution_list_shown (execution, show, kind, error);
  if (objects == NULL)
    return NULL;

  switch (show->subject) {
  case MR_SHOW_COLUMNS:
    return show_columns (execution, show, objects, error);
  case MR_SHOW_PRIMARY_KEYS:
    return show_keys (execution, MR_KEY_PRIMARY, objects, error);
  case MR_SHOW_UNIQUE_KEYS:
    return show_keys (execution, MR_KEY_UNIQUE, objects, error);
  case MR_SHOW_IMPORTED_KEYS:
  case MR_SHOW_EXPORTED_KEYS:
    return show_foreign_keys (execution, show->subject == MR_SHOW_EXPORTED_KEYS, objects, error);
  default:
    return show_objects (execution, show, kind, objects, error);
  }
}

MrResult *
mr_describe_columns (MrExecution *execution, const MrObject *object, GError **error)
{
  MrList subjects = { 0 };

  mr_subjects_add_columns (execution, &subjects, object);
  return mr_execution_list_facts (
      execution,
      "name=column_name,type=full_type,kind='COLUMN',null?,default=default_or_identity,primary key,"
      "unique key,check=,expression=,comment=column_comment,policy name=,privacy domain=",
      &subjects, error);
}

MrResult *
mr_describe_contents (MrExecution *execution, const MrObject *object, GError **error)
{
  MrNamespace scope = { object->name };
  guint kinds = 1U << MR_OBJECT_SCHEMA;

  if (object->kind == MR_OBJECT_SCHEMA) {
    scope = (MrNamespace){ mr_catalog_get_namespace (execution->catalog, object).database,
                           object->name };
    kinds = 1U << MR_OBJECT_TABLE | 1U << MR_OBJECT_VIEW;
  }

  g_autoptr (GPtrArray) contents =
      object->kind == MR_OBJECT_WAREHOUSE
          ? g_ptr_array_new ()
          : mr_execution_list_within (execution, kinds, scope, &(MrAstShow){ 0 });
  if (object->kind == MR_OBJECT_WAREHOUSE)
    g_ptr_array_add (contents, (gpointer) object);
  return list_objects (execution, "created_on,name,kind=keyword", contents, (MrList){ 0 }, error);
}

MrResult *
mr_run_describe (MrExecution *execution, const MrAstObject *statement, GError **error)
{
  MrObjectKind kind = mr_object_kind_from_ast (statement->kind);
  gboolean is_relation =
      kind == MR_OBJECT_TABLE || kind == MR_OBJECT_VIEW || kind == MR_OBJECT_STREAM;
  const MrObject *object = is_relation
                               ? mr_catalog_resolve_relation (execution->catalog, &statement->name,
                                                              execution->where, error)
                               : mr_catalog_resolve (execution->catalog, kind, &statement->name,
                                                     execution->where, error);
  if (object == NULL)
    return NULL;

  const MrObjectClass *class = mr_object_class_get (object->kind);
  if (class->describe != NULL)
    return class->describe (execution, object, error);

  g_autoptr (GPtrArray) alone = g_ptr_array_new ();
  g_ptr_array_add (alone, (gpointer) object);
  return show_objects (execution, &(MrAstShow){ 0 }, object->kind, alone, error);
}
