/* What the canvas draws, without places. */

#include "canvas/mr-scene.h"

/* More tables that no task touches would bury the graph. */
#define MAX_LOOSE_OBJECTS 24
#define MAX_FINALIZER_EDGES 8

typedef struct {
  gint64 id;
  guint n_last; /* tasks of its graph that none follows */
} Finalizer;

static MrScene *
new_scene (guint max_nodes)
{
  MrScene *scene = g_atomic_rc_box_new0 (MrScene);

  /* The index points into the nodes, which therefore never move. */
  scene->nodes = g_array_sized_new (FALSE, FALSE, sizeof (MrNode), max_nodes);
  scene->edges = g_array_new (FALSE, FALSE, sizeof (MrEdge));
  scene->index = g_hash_table_new (g_int64_hash, g_int64_equal);
  return scene;
}

MrScene *
mr_scene_new_empty (void)
{
  return new_scene (0);
}

MrScene *
mr_scene_ref (MrScene *scene)
{
  return g_atomic_rc_box_acquire (scene);
}

static void
clear_scene (gpointer data)
{
  MrScene *scene = data;

  g_hash_table_unref (scene->index);
  g_array_unref (scene->nodes);
  g_array_unref (scene->edges);
  g_free (scene->past_tasks);
  if (scene->whole != NULL) {
    mr_scene_unref (scene->whole);
    return;
  }
  g_clear_pointer (&scene->run, mr_report_unref);
  g_clear_pointer (&scene->overview, mr_overview_unref);
  g_clear_pointer (&scene->flow, mr_flow_picture_unref);
}

void
mr_scene_unref (MrScene *scene)
{
  g_atomic_rc_box_release_full (scene, clear_scene);
}

const MrNode *
mr_scene_find (const MrScene *scene, gint64 id)
{
  return g_hash_table_lookup (scene->index, &id);
}

const MrTaskInfo *
mr_scene_find_task (const MrScene *scene, gint64 id)
{
  const MrNode *node = mr_scene_find (scene->whole != NULL ? scene->whole : scene, id);

  return node != NULL ? node->task : NULL;
}

static void
add_node (MrScene *scene, MrNode node)
{
  g_array_append_val (scene->nodes, node);

  MrNode *added = &g_array_index (scene->nodes, MrNode, scene->nodes->len - 1);
  g_hash_table_insert (scene->index, &added->id, added);
}

static void
add_edge (MrScene *scene, gint64 from_id, gint64 to_id, MrEdgeKind kind)
{
  const MrNode *from = mr_scene_find (scene, from_id);
  const MrNode *to = mr_scene_find (scene, to_id);

  if (from != NULL && to != NULL) {
    MrEdge edge = { mr_scene_index_of (scene, from), mr_scene_index_of (scene, to), kind };

    g_array_append_val (scene->edges, edge);
  }
}

/* Whoever executes a suspended task wants to see how that went. */
static MrNode
describe_task (const MrTaskInfo *task, const MrNode *before)
{
  const MrAttemptInfo *last = task->last;
  MrNode node = { task->id, task->name, mr_status_of_task (task), task,
                  .old_attempt_id = last != NULL ? last->id : 0 };

  if (!task->resumed && before != NULL)
    node.old_attempt_id = before->old_attempt_id;
  if (node.status == MR_STATUS_SUSPENDED && last != NULL && last->id != node.old_attempt_id &&
      g_strcmp0 (last->scheduled_from, "SCHEDULE") != 0)
    node.status = mr_status_of_state (last->state);
  return node;
}

static gboolean
is_last (const MrTaskInfo *task, GHashTable *parents)
{
  return task->finalizes == 0 && !g_hash_table_contains (parents, &task->id);
}

/* While the scene has only tasks. */
static void
add_dependencies (MrScene *scene)
{
  g_autoptr (GHashTable) finalizers =
      g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, g_free);
  g_autoptr (GHashTable) parents = g_hash_table_new (g_int64_hash, g_int64_equal);

  for (guint i = 0; i < scene->nodes->len; i++) {
    MrTaskInfo *task = (MrTaskInfo *) mr_scene_get_node (scene, i)->task;

    if (task->finalizes != 0)
      g_hash_table_insert (finalizers, &task->finalizes,
                           g_memdup2 (&(Finalizer){ task->id }, sizeof (Finalizer)));
    for (guint p = 0; p < task->parents->len; p++) {
      g_hash_table_add (parents, &g_array_index (task->parents, gint64, p));
      add_edge (scene, g_array_index (task->parents, gint64, p), task->id, MR_EDGE_AFTER);
    }
  }
  for (guint i = 0; i < scene->nodes->len; i++) {
    const MrTaskInfo *task = mr_scene_get_node (scene, i)->task;
    Finalizer *finalizer = g_hash_table_lookup (finalizers, &task->root_id);

    if (finalizer != NULL && is_last (task, parents))
      finalizer->n_last++;
  }
  for (guint i = 0; i < scene->nodes->len; i++) {
    const MrTaskInfo *task = mr_scene_get_node (scene, i)->task;
    const Finalizer *finalizer = g_hash_table_lookup (finalizers, &task->root_id);

    if (finalizer != NULL && (finalizer->n_last <= MAX_FINALIZER_EDGES ? is_last (task, parents)
                                                                       : task->id == task->root_id))
      add_edge (scene, task->id, finalizer->id, MR_EDGE_FINALIZE);
  }
}

static MrStatus
status_of_stream (const MrStreamState *stream)
{
  if (stream == NULL)
    return MR_STATUS_READY;
  if (stream->stale)
    return MR_STATUS_FAILED;
  if (stream->stale_after != 0)
    return MR_STATUS_RETRYING;
  return stream->n_pending > 0 ? MR_STATUS_QUEUED : MR_STATUS_READY;
}

static void
add_data (MrScene *scene)
{
  const MrLineage *lineage = scene->flow->lineage;
  g_autoptr (GHashTable) linked = g_hash_table_new (g_int64_hash, g_int64_equal);
  guint n_loose = 0;

  for (guint i = 0; i < lineage->links->len; i++) {
    MrLineageLink *link = g_ptr_array_index (lineage->links, i);

    g_hash_table_add (linked, &link->from);
    g_hash_table_add (linked, &link->to);
  }
  for (guint i = 0; i < lineage->objects->len; i++)
    n_loose +=
        !g_hash_table_contains (linked, &((MrLineageObject *) lineage->objects->pdata[i])->id);

  for (guint i = 0; i < lineage->objects->len; i++) {
    const MrLineageObject *data = g_ptr_array_index (lineage->objects, i);
    const MrStreamState *stream = data->kind == MR_RELATION_STREAM
                                      ? g_hash_table_lookup (scene->flow->streams, data->sql_name)
                                      : NULL;

    if (n_loose <= MAX_LOOSE_OBJECTS || stream != NULL || g_hash_table_contains (linked, &data->id))
      add_node (scene, (MrNode){ data->id, data->name, status_of_stream (stream), .data = data,
                                 .stream = stream });
  }
  /* Of a cycle, the edge that comes last is drawn leftward, and that is best a task's reading. */
  for (gboolean reads = FALSE; reads <= TRUE; reads++) {
    for (guint i = 0; i < lineage->links->len; i++) {
      const MrLineageLink *link = g_ptr_array_index (lineage->links, i);

      if (reads == (mr_scene_find_task (scene, link->to) != NULL))
        add_edge (scene, link->from, link->to, link->triggers ? MR_EDGE_TRIGGER : MR_EDGE_DATA);
    }
  }
}

MrScene *
mr_scene_new (MrOverview *overview, MrFlowPicture *flow, const MrScene *previous)
{
  const GPtrArray *tasks = overview->tasks;
  MrScene *scene = new_scene (tasks->len + (flow != NULL ? flow->lineage->objects->len : 0));

  scene->overview = mr_overview_ref (overview);
  for (guint i = 0; i < tasks->len; i++) {
    const MrTaskInfo *task = g_ptr_array_index (tasks, i);

    add_node (scene,
              describe_task (task, previous != NULL ? mr_scene_find (previous, task->id) : NULL));
  }
  add_dependencies (scene);
  if (flow != NULL) {
    scene->flow = mr_flow_picture_ref (flow);
    add_data (scene);
  }
  return scene;
}

static int
compare_past_tasks (gconstpointer a, gconstpointer b)
{
  gint64 one = (*(const MrRunTask *const *) a)->task->id;
  gint64 other = (*(const MrRunTask *const *) b)->task->id;

  return (one > other) - (one < other);
}

static void
add_past_task (MrScene *scene, const MrRunTask *past, MrTaskInfo *task)
{
  const GPtrArray *attempts = past->attempts;
  MrAttemptInfo *last = attempts->len > 0 ? attempts->pdata[attempts->len - 1] : NULL;

  *task = (MrTaskInfo){
    .id = past->task->id,
    .name = past->task->name,
    .sql_name = past->task->name,
    .parents = past->task->parents,
    .root_id = scene->run->run->root_id,
    .finalizes = past->task->is_finalizer ? scene->run->run->root_id : 0,
    .body = past->task->body,
    .last = last,
  };
  add_node (scene, (MrNode){ task->id, task->name,
                             last != NULL ? mr_status_of_state (last->state) : MR_STATUS_SKIPPED,
                             task, .attempts = attempts });
}

MrScene *
mr_scene_new_past (MrRunReport *run)
{
  MrScene *scene = new_scene (run->tasks->len);
  g_autoptr (GPtrArray) tasks = g_ptr_array_new ();

  scene->run = mr_report_ref (run);
  scene->past_tasks = g_new (MrTaskInfo, run->tasks->len);

  /* In the order of the present, so that an unchanged graph keeps its layout. */
  g_ptr_array_extend (tasks, run->tasks, NULL, NULL);
  g_ptr_array_sort (tasks, compare_past_tasks);
  for (guint i = 0; i < tasks->len; i++)
    add_past_task (scene, tasks->pdata[i], &scene->past_tasks[i]);
  add_dependencies (scene);

  for (guint i = 0; i < scene->edges->len; i++) {
    MrEdge *edge = &g_array_index (scene->edges, MrEdge, i);
    const MrRunTask *past = tasks->pdata[edge->to];

    if (edge->kind == MR_EDGE_AFTER && past->on_critical_path &&
        past->follows == tasks->pdata[edge->from])
      edge->kind = MR_EDGE_CRITICAL;
  }
  return scene;
}

/* Sets the bit @reach for each node that is reached from @start in that direction. */
static void
mark_reached (const MrScene *scene, guint start, MrReach reach, guint8 *marks)
{
  /* Each node's edges as a linked list of their indexes, counted from 1. */
  g_autofree guint *first = g_new0 (guint, scene->nodes->len);
  g_autofree guint *next = g_new0 (guint, scene->edges->len + 1);
  g_autoptr (GArray) queue = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint i = 0; i < scene->edges->len; i++) {
    const MrEdge *edge = &g_array_index (scene->edges, MrEdge, i);
    guint near = reach == MR_DOWNSTREAM ? edge->from : edge->to;

    next[i + 1] = first[near];
    first[near] = i + 1;
  }
  marks[start] |= reach;
  g_array_append_val (queue, start);
  for (guint i = 0; i < queue->len; i++) {
    for (guint at = first[g_array_index (queue, guint, i)]; at != 0; at = next[at]) {
      const MrEdge *edge = &g_array_index (scene->edges, MrEdge, at - 1);
      guint far = reach == MR_DOWNSTREAM ? edge->to : edge->from;

      if ((marks[far] & reach) == 0)
        g_array_append_val (queue, far);
      marks[far] |= reach;
    }
  }
}

MrScene *
mr_scene_new_focused (MrScene *whole, gint64 id, MrReach reach)
{
  MrScene *scene = new_scene (whole->nodes->len);
  guint start = mr_scene_index_of (whole, mr_scene_find (whole, id));
  g_autofree guint8 *marks = g_new0 (guint8, whole->nodes->len);

  scene->whole = mr_scene_ref (whole);
  scene->run = whole->run;
  scene->overview = whole->overview;
  if (reach & MR_UPSTREAM)
    mark_reached (whole, start, MR_UPSTREAM, marks);
  if (reach & MR_DOWNSTREAM)
    mark_reached (whole, start, MR_DOWNSTREAM, marks);

  for (guint i = 0; i < whole->nodes->len; i++) {
    if (marks[i] != 0)
      add_node (scene, *mr_scene_get_node (whole, i));
  }
  for (guint i = 0; i < whole->edges->len; i++) {
    const MrEdge *edge = &g_array_index (whole->edges, MrEdge, i);

    add_edge (scene, mr_scene_get_node (whole, edge->from)->id,
              mr_scene_get_node (whole, edge->to)->id, edge->kind);
  }
  return scene;
}

MrSelected
mr_node_as_selected (const MrNode *node)
{
  return (MrSelected){ node->task != NULL ? MR_SELECTED_TASK : MR_SELECTED_RELATION, node->id };
}

MrSelected
mr_scene_edge_as_selected (const MrScene *scene, const MrEdge *edge)
{
  const MrNode *from = mr_scene_get_node (scene, edge->from);
  const MrNode *to = mr_scene_get_node (scene, edge->to);

  if (edge->kind == MR_EDGE_AFTER)
    return (MrSelected){ MR_SELECTED_DEPENDENCY, to->id, from->id };
  if (edge->kind == MR_EDGE_FINALIZE)
    return (MrSelected){ MR_SELECTED_DEPENDENCY, to->id, to->task->finalizes };
  return (MrSelected){ MR_SELECTED_NOTHING };
}

gboolean
mr_scene_holds (const MrScene *scene, MrSelected selected)
{
  if (selected.kind != MR_SELECTED_DEPENDENCY)
    return mr_scene_find (scene, selected.id) != NULL;

  for (guint i = 0; i < scene->edges->len; i++) {
    MrSelected edge = mr_scene_edge_as_selected (scene, &g_array_index (scene->edges, MrEdge, i));

    if (edge.id == selected.id && edge.from_id == selected.from_id)
      return TRUE;
  }
  return FALSE;
}
