/* Triggered tasks. A commit stimulates the triggers that it may concern; a worker then probes
 * each one's WHEN, and only a true answer begins a run, so a false one leaves no history. */

#include "catalog/mr-retention.h"
#include "schedule/mr-machine-private.h"
#include "syntax/mr-parser.h"

#define PAUSE (30 * G_TIME_SPAN_SECOND)
#define MAX_PROBES 4

static void
clear_stimulus (MrStimulus *stimulus)
{
  g_clear_pointer (&stimulus->lineage, g_array_unref);
  *stimulus = (MrStimulus){ 0 };
}

static guint
get_depth (const MrStimulus *stimulus)
{
  return stimulus->lineage != NULL ? stimulus->lineage->len : 0;
}

/* Keeping one whole lineage makes it grow with every run, so that any cycle is soon noticed. */
static void
merge_stimulus (MrStimulus *into, const MrStimulus *other)
{
  if (!other->pending)
    return;

  gint64 timer = into->pending ? MIN (into->cause.timer, other->cause.timer) : other->cause.timer;

  if (!into->pending || (other->fresh && (!into->fresh || get_depth (other) <= get_depth (into)))) {
    clear_stimulus (into);
    *into = *other;
    if (into->lineage != NULL)
      g_array_ref (into->lineage);
  }
  into->cause.timer = timer;
}

void
mr_trigger_free (MrTrigger *trigger)
{
  clear_stimulus (&trigger->waiting);
  clear_stimulus (&trigger->probed);
  g_array_unref (trigger->streams);
  g_array_unref (trigger->tables);
  g_array_unref (trigger->basis);
  g_free (trigger);
}

static void
stimulate (MrMachine *machine, MrRoot *root, gboolean fresh, MrCause cause, GArray *lineage)
{
  merge_stimulus (&root->trigger->waiting, &(MrStimulus){ TRUE, fresh, cause, lineage });
  g_hash_table_add (machine->stimulated, root);
  if (fresh && !root->trigger->pause_is_firm)
    mr_timer_clear (&root->trigger->pause);
  mr_machine_mark_due (machine, root);
}

static void
on_pause_over (gpointer data, gpointer owner)
{
  MrMachine *machine = data;
  MrRoot *root = owner;

  clear_stimulus (&root->trigger->waiting);
  stimulate (machine, root, TRUE, (MrCause){ machine->options.opening, root->trigger->pause.time },
             NULL);
}

static void
pause_trigger (MrMachine *machine, MrRoot *root, gint64 until, gboolean firm)
{
  root->trigger->pause_is_firm = firm;
  mr_machine_set_timer (machine, &root->trigger->pause, until, on_pause_over);
}

static GTimeSpan
get_least_interval (const MrMachine *machine, const MrObject *task)
{
  return mr_parameter_get_number (machine->options.catalog, task,
                                  "USER_TASK_MINIMUM_TRIGGER_INTERVAL_IN_SECONDS") *
         G_TIME_SPAN_SECOND;
}

static gboolean
is_armed (const MrMachine *machine, const MrRoot *root)
{
  return g_hash_table_contains (machine->triggers, root);
}

static gboolean
contains_id (const GArray *ids, gint64 id)
{
  for (guint i = 0; i < ids->len; i++)
    if (g_array_index (ids, gint64, i) == id)
      return TRUE;
  return FALSE;
}

static gboolean
intersect (const GArray *one, const GArray *other)
{
  for (guint i = 0; i < one->len; i++)
    if (contains_id (other, g_array_index (one, gint64, i)))
      return TRUE;
  return FALSE;
}

typedef struct {
  const MrCatalog *catalog;
  MrNamespace where;
  MrArena *arena;
  MrTrigger *trigger;
} Survey;

static void
note_stream (Survey *survey, const MrAstExpr *argument)
{
  MrAstName name;
  const MrObject *stream = NULL;

  if (argument->kind == MR_AST_STRING &&
      mr_parse_name (argument->literal.text, survey->arena, &name, NULL))
    stream = mr_catalog_resolve (survey->catalog, MR_OBJECT_STREAM, &name, survey->where, NULL);

  g_autoptr (GArray) offsets =
      stream != NULL ? mr_catalog_list_offsets (survey->catalog, stream, NULL) : NULL;

  if (offsets == NULL) {
    survey->trigger->reads_anything = TRUE;
    return;
  }
  g_array_append_val (survey->trigger->streams, stream->id);
  for (guint i = 0; i < offsets->len; i++) {
    gint64 table_id = g_array_index (offsets, MrStream, i).table_id;

    g_array_append_val (survey->trigger->tables, table_id);
    g_array_append_val (survey->trigger->basis, table_id);
  }
  for (const MrObject *object = stream; object != NULL;
       object = mr_catalog_get (survey->catalog, object->parent_id))
    g_array_append_val (survey->trigger->basis, object->id);
}

static void
survey_condition (Survey *survey, const MrAstExpr *expr)
{
  if (expr->kind == MR_AST_CAST) {
    survey_condition (survey, expr->cast.operand);
  } else if (expr->kind != MR_AST_CALL) {
    survey->trigger->reads_anything |= expr->kind > MR_AST_INTERVAL;
  } else if (g_strcmp0 (mr_ast_name_last (&expr->call->name), "SYSTEM$STREAM_HAS_DATA") == 0) {
    mr_foreach (MrAstExpr, argument, &expr->call->arguments)
      note_stream (survey, argument);
  } else {
    mr_foreach (MrAstExpr, argument, &expr->call->arguments)
      survey_condition (survey, argument);
    /* An operator adds nothing to what its operands read; a function may read the time. */
    survey->trigger->reads_anything |= !expr->call->is_operator;
  }
}

/* Has commits and edits of what the trigger depends on lead to it, or no longer. */
static void
set_listed (MrMachine *machine, MrRoot *root, gboolean is_listed)
{
  const GArray *basis = root->trigger->basis;

  for (guint i = 0; i < basis->len; i++)
    mr_multimap_set (machine->by_basis, g_array_index (basis, gint64, i), root, is_listed);
  if (is_listed && root->trigger->reads_anything)
    g_hash_table_add (machine->watchful, root);
  else
    g_hash_table_remove (machine->watchful, root);
  g_hash_table_remove (machine->outdated, root);
}

/* Any edit may bring the stream that a watchful trigger names. */
void
mr_machine_outdate_triggers (MrMachine *machine)
{
  g_autoptr (GPtrArray) roots = g_ptr_array_new ();

  mr_set_gather (machine->watchful, roots);
  for (guint i = 0; i < machine->edited->len; i++)
    mr_multimap_gather (machine->by_basis, g_array_index (machine->edited, gint64, i), roots);
  for (guint i = 0; i < roots->len; i++)
    g_hash_table_add (machine->outdated, roots->pdata[i]);
}

/* Finds the streams and tables that the task's WHEN depends on. TRUE if it or its streams are new.
 */
static gboolean
update_sources (MrMachine *machine, MrRoot *root)
{
  const MrCatalog *catalog = machine->options.catalog;
  MrTrigger *trigger = root->trigger;
  g_autoptr (GArray) old = g_array_copy (trigger->streams);
  gboolean was_edited = trigger->task_version != root->armed->version;

  g_autoptr (MrArena) arena = mr_arena_new ();
  const MrAstExpr *condition =
      mr_parse_expression (mr_object_get_string (root->armed, MR_TASK_CONDITION), arena, NULL);

  set_listed (machine, root, FALSE);
  trigger->reads_anything = condition == NULL;
  g_array_append_val (g_array_set_size (trigger->basis, 0), root->id);
  g_array_set_size (trigger->streams, 0);
  g_array_set_size (trigger->tables, 0);
  if (condition != NULL)
    survey_condition (
        &(Survey){ catalog, mr_catalog_get_namespace (catalog, root->armed), arena, trigger },
        condition);
  trigger->reads_anything |= trigger->tables->len == 0;
  trigger->task_version = root->armed->version;
  set_listed (machine, root, TRUE);
  return was_edited || old->len != trigger->streams->len ||
         (old->len > 0 &&
          memcmp (old->data, trigger->streams->data, old->len * sizeof (gint64)) != 0);
}

void
mr_machine_arm_trigger (MrMachine *machine, MrRoot *root)
{
  const MrTaskState *state = g_hash_table_lookup (machine->states, &root->id);

  if (root->trigger == NULL) {
    root->trigger = g_new0 (MrTrigger, 1);
    root->trigger->pause.owner = root;
    root->trigger->basis = g_array_new (FALSE, FALSE, sizeof (gint64));
    root->trigger->streams = g_array_new (FALSE, FALSE, sizeof (gint64));
    root->trigger->tables = g_array_new (FALSE, FALSE, sizeof (gint64));
  }

  /* A SUSPEND and a RESUME may arrive as one change, which shows in the revision. */
  if (g_hash_table_add (machine->triggers, root) || state->revision != root->trigger->revision) {
    root->trigger->revision = state->revision;
    update_sources (machine, root);
    mr_timer_clear (&root->trigger->pause);
    if (state->not_before > machine->now)
      pause_trigger (machine, root,
                     MIN (state->not_before,
                          machine->now + MAX (PAUSE, get_least_interval (machine, root->armed))),
                     TRUE);
    stimulate (machine, root, TRUE, (MrCause){ machine->resumer, 0 }, NULL);
  }
}

void
mr_machine_set_resumer (MrMachine *machine, gint64 opening)
{
  machine->resumer = opening;
}

void
mr_machine_disarm_trigger (MrMachine *machine, MrRoot *root)
{
  if (g_hash_table_remove (machine->triggers, root)) {
    set_listed (machine, root, FALSE);
    g_hash_table_remove (machine->stimulated, root);
    mr_timer_clear (&root->trigger->pause);
    clear_stimulus (&root->trigger->waiting);
  }
}

static int
compare_roots (gconstpointer a, gconstpointer b)
{
  return MR_COMPARE ((*(MrRoot *const *) a)->id, (*(MrRoot *const *) b)->id);
}

/* Adds those that any commit concerns, and leaves each once, oldest first. */
static void
complete_concerned (const MrMachine *machine, GPtrArray *roots)
{
  guint n_kept = 0;

  mr_set_gather (machine->outdated, roots);
  mr_set_gather (machine->watchful, roots);
  g_ptr_array_sort (roots, compare_roots);
  for (guint i = 0; i < roots->len; i++)
    if (n_kept == 0 || roots->pdata[i] != roots->pdata[n_kept - 1])
      roots->pdata[n_kept++] = roots->pdata[i];
  g_ptr_array_set_size (roots, (int) n_kept);
}

static gboolean
heeds_any_commit (MrMachine *machine, MrRoot *root)
{
  return (g_hash_table_contains (machine->outdated, root) && update_sources (machine, root)) ||
         root->trigger->reads_anything;
}

void
mr_machine_user_committed (MrMachine *machine, gint64 opening, const MrIdSet *touched)
{
  g_autoptr (GPtrArray) roots = g_ptr_array_new ();
  gboolean is_vague = FALSE;

  for (gsize i = 0; i < MR_ID_SLOTS; i++) {
    is_vague |= touched->slots[i] == MR_SEVERAL_IDS;
    if (touched->slots[i] > 0)
      mr_multimap_gather (machine->by_basis, touched->slots[i], roots);
  }
  if (is_vague)
    mr_set_gather (machine->triggers, roots);
  complete_concerned (machine, roots);

  for (guint i = 0; i < roots->len; i++) {
    MrRoot *root = roots->pdata[i];

    if (heeds_any_commit (machine, root) || mr_id_set_holds_any (touched, root->trigger->tables))
      stimulate (machine, root, TRUE, (MrCause){ opening, 0 }, NULL);
  }
}

void
mr_machine_shift_triggers (MrMachine *machine, GTimeSpan leap)
{
  GHashTableIter iter;
  gpointer item;

  g_hash_table_iter_init (&iter, machine->triggers);
  while (g_hash_table_iter_next (&iter, &item, NULL)) {
    MrRoot *root = item;
    MrTaskState *state = mr_machine_edit_state (machine, root->armed);

    state->not_before = MAX (state->not_before + leap, 0);
    if (root->trigger->pause.place != NULL)
      mr_machine_set_timer (machine, &root->trigger->pause, root->trigger->pause.time + leap,
                            on_pause_over);
  }
}

void
mr_machine_attempt_committed (MrMachine *machine, gint64 attempt_id, const GArray *touched)
{
  MrRun *run = ((MrAttempt *) g_hash_table_lookup (machine->attempts, &attempt_id))->run;
  g_autoptr (GPtrArray) roots = g_ptr_array_new ();

  for (guint i = 0; i < touched->len; i++)
    mr_multimap_gather (machine->by_basis, g_array_index (touched, gint64, i), roots);
  complete_concerned (machine, roots);

  for (guint i = 0; i < roots->len; i++) {
    MrRoot *root = roots->pdata[i];
    gboolean heeds = heeds_any_commit (machine, root);

    if (root->id == mr_graph_get_root (run->graph)->id)
      run->consumed_its_stream |= intersect (root->trigger->streams, touched);
    if (heeds || intersect (root->trigger->tables, touched))
      stimulate (machine, root, !contains_id (run->lineage, root->id), run->cause, run->lineage);
  }
}

static gboolean
awaits_probe (const MrTrigger *trigger)
{
  return trigger->waiting.pending && trigger->pause.place == NULL;
}

void
mr_machine_serve_trigger (MrMachine *machine, MrRoot *root)
{
  MrTrigger *trigger = root->trigger;

  if (!is_armed (machine, root) || trigger->probed.pending)
    return;
  if (!awaits_probe (trigger))
    g_hash_table_remove (machine->stimulated, root);
  if (!awaits_probe (trigger) || root->runs.length > 0)
    return;

  trigger->probed = trigger->waiting;
  trigger->waiting = (MrStimulus){ 0 };
  trigger->probe_is_stale = FALSE;
  g_queue_push_tail (&machine->probe_queue, root);
}

void
mr_machine_start_probes (MrMachine *machine)
{
  while (machine->n_probes < MAX_PROBES && machine->probe_queue.length > 0) {
    MrRoot *root = g_queue_pop_head (&machine->probe_queue);

    if (is_armed (machine, root)) {
      machine->n_probes++;
      g_ptr_array_add (machine->effects.probes, mr_object_ref (root->armed));
    } else {
      clear_stimulus (&root->trigger->probed);
    }
  }
}

static void
begin_triggered_run (MrMachine *machine, MrRoot *root, const MrStimulus *stimulus)
{
  MrRun *run = mr_machine_prepare_run (machine, root->armed, FALSE, MR_FROM_TRIGGER,
                                       stimulus->cause, machine->now);
  GTimeSpan least_interval = get_least_interval (machine, root->armed);

  if (stimulus->lineage != NULL)
    g_array_append_vals (run->lineage, stimulus->lineage->data, stimulus->lineage->len);
  if (least_interval > 0)
    mr_machine_edit_state (machine, root->armed)->not_before = machine->now + least_interval;
  mr_machine_begin_run (machine, run, machine->now);
}

void
mr_machine_probe_ended (MrMachine *machine, gint64 task_id, gboolean should_run)
{
  MrRoot *root = mr_machine_get_root (machine, task_id);
  MrTrigger *trigger = root->trigger;

  machine->n_probes--;
  if (should_run && is_armed (machine, root)) {
    merge_stimulus (&trigger->waiting, &trigger->probed);
    if (root->runs.length == 0 && !trigger->probe_is_stale) {
      if (trigger->waiting.fresh)
        begin_triggered_run (machine, root, &trigger->waiting);
      else
        pause_trigger (machine, root, machine->now + PAUSE, FALSE);
      clear_stimulus (&trigger->waiting);
    }
  }
  clear_stimulus (&trigger->probed);
  mr_machine_mark_due (machine, root);
}

void
mr_machine_rest_trigger (MrMachine *machine, MrRoot *root, const MrRun *ended)
{
  if (!is_armed (machine, root))
    return;

  const MrTaskState *state = g_hash_table_lookup (machine->states, &root->id);
  gboolean ran_the_root =
      ended->roles[0] == MR_ROLE_RUNS && ended->progress[0].state != MR_ATTEMPT_SKIPPED;

  /* An interruption is not the task's fault, so it earns no pause. */
  if (ended->failed_by_itself ||
      (ran_the_root && !ended->consumed_its_stream && ended->is_watched && ended->failure == NULL))
    mr_machine_edit_state (machine, root->armed)->not_before =
        MAX (state->not_before, machine->now + PAUSE);
  if (state->not_before > machine->now)
    pause_trigger (machine, root, state->not_before, TRUE);

  root->trigger->probe_is_stale = TRUE;
  stimulate (machine, root, FALSE, ended->cause, NULL);
}

void
mr_machine_add_triggers_work (const MrMachine *machine, MrWork *work)
{
  GHashTableIter iter;
  gpointer root;

  g_hash_table_iter_init (&iter, machine->stimulated);
  while (g_hash_table_iter_next (&iter, &root, NULL)) {
    const MrTrigger *trigger = ((const MrRoot *) root)->trigger;

    if (trigger->probed.pending)
      mr_work_add (work, trigger->probed.cause);
    if (awaits_probe (trigger))
      mr_work_add (work, trigger->waiting.cause);
  }
}
