/* What CREATE OR REPLACE would discard. */

#include "assist/mr-sketch.h"

#include "catalog/mr-retention.h"

typedef struct {
  MrSketch *sketch;
  const MrCatalog *stored; /* the catalog as it is now */
  GHashTable *dependents;  /* an object's id to what goes with it: its contents or its streams */
  GHashTable *seen;        /* MrObject of that catalog */
  GStrvBuilder *sentences;
} Survey;

static void
add_dependent (Survey *survey, gint64 id, gpointer object)
{
  GPtrArray *list = g_hash_table_lookup (survey->dependents, &id);

  if (list == NULL) {
    list = g_ptr_array_new ();
    g_hash_table_insert (survey->dependents, g_memdup2 (&id, sizeof id), list);
  }
  g_ptr_array_add (list, object);
}

static void
index_dependents (Survey *survey)
{
  for (MrObjectKind kind = MR_OBJECT_SCHEMA; kind <= MR_OBJECT_TASK; kind++) {
    g_autoptr (GPtrArray) objects = mr_catalog_list (survey->stored, kind);

    for (guint i = 0; i < objects->len; i++) {
      MrObject *object = objects->pdata[i];

      add_dependent (survey, object->parent_id, object);
      if (kind == MR_OBJECT_STREAM)
        add_dependent (survey, mr_object_get_int64 (object, MR_STREAM_SOURCE), object);
    }
  }
}

static gint64
count_pending (Survey *survey, const MrObject *object)
{
  gint64 count =
      mr_catalog_count_pending (survey->stored, survey->sketch->execution.connection, object);

  return MAX (count, 0);
}

static char *
describe_loss (Survey *survey, const MrObject *object)
{
  g_autofree char *name = mr_catalog_qualify (survey->stored, object);
  gint64 count = 0;

  if (object->kind == MR_OBJECT_TASK && mr_object_get_int64 (object, MR_EDITED_BY_HAND) != 0)
    return g_strdup_printf (gettext ("The edits made on the graph to task %s"), name);
  if (mr_object_get_int64 (object, MR_EDITED_BY_HAND) != 0)
    return g_strdup_printf (gettext ("The edits made in the definition tab of %s"), name);
  if (object->kind == MR_OBJECT_TABLE)
    mr_table_count_rows (survey->sketch->execution.connection, object->id, &count, NULL);
  else if (object->kind == MR_OBJECT_STREAM)
    count = count_pending (survey, object);
  if (count == 0)
    return NULL;

  g_autofree char *number = g_strdup_printf ("%'" G_GINT64_FORMAT, count);
  return g_strdup_printf (
      object->kind == MR_OBJECT_TABLE
          ? ngettext ("%s row of table %s", "%s rows of table %s", count)
          : ngettext ("%s pending change of stream %s", "%s pending changes of stream %s", count),
      number, name);
}

static void
add_losses (Survey *survey, const MrObject *object)
{
  if (object == NULL || !g_hash_table_add (survey->seen, (gpointer) object))
    return;

  g_autofree char *sentence = describe_loss (survey, object);
  GPtrArray *dependents = g_hash_table_lookup (survey->dependents, &object->id);

  if (sentence != NULL)
    g_strv_builder_add (survey->sentences, sentence);
  for (guint i = 0; dependents != NULL && i < dependents->len; i++)
    add_losses (survey, dependents->pdata[i]);
}

static gboolean
may_replace (const MrStatement *statement)
{
  return g_ascii_strncasecmp (statement->text, "CREATE", strlen ("CREATE")) == 0 &&
         strcasestr (statement->text, "REPLACE") != NULL;
}

static void
survey_statement (Survey *survey, const MrStatement *statement)
{
  if (!may_replace (statement)) {
    mr_sketch_skim (survey->sketch, statement);
    return;
  }

  const MrAstStatement *tree = mr_sketch_parse (survey->sketch, statement, NULL);
  const MrObject *old = tree != NULL && tree->kind == MR_AST_STATEMENT_CREATE &&
                                tree->object.or_replace && !tree->object.temporary
                            ? mr_sketch_find_replaced (survey->sketch, &tree->object)
                            : NULL;

  if (old != NULL)
    add_losses (survey, mr_catalog_get (survey->stored, old->id));
  mr_sketch_follow (survey->sketch, tree, NULL);
}

GStrv
mr_session_foresee_losses (MrSession *session, const GPtrArray *script, GCancellable *cancellable)
{
  g_autoptr (GStrvBuilder) sentences = g_strv_builder_new ();
  guint end = script->len;

  while (end > 0 && !may_replace (script->pdata[end - 1]))
    end--;

  g_autoptr (MrSketch) sketch =
      end > 0 ? mr_sketch_new (session, (MrNamespace){ 0 }, cancellable) : NULL;
  if (sketch == NULL)
    return g_strv_builder_end (sentences);

  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) dependents = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free,
                                                             (GDestroyNotify) g_ptr_array_unref);
  Survey survey = { sketch, session->backend->catalog, dependents, seen, sentences };

  index_dependents (&survey);
  for (guint i = 0; i < end && !g_cancellable_is_cancelled (cancellable); i++)
    survey_statement (&survey, script->pdata[i]);
  return g_strv_builder_end (sentences);
}
