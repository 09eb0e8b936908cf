/* The words on a node. */

#include "canvas/mr-caption.h"

#include <glib/gi18n.h>

#include "common/mr-format.h"

#define LINE_CHARS 80
#define NAME_CHARS 40
#define TOOLTIP_CHARS 600

char *
mr_caption_shorten_name (const char *name)
{
  return mr_format_excerpt (name, NAME_CHARS);
}

static char *
describe_stream (const MrStreamState *stream, gint64 now)
{
  if (stream->stale)
    return g_strdup (_ ("Stale"));

  GString *line = g_string_new (NULL);
  g_autofree char *count = mr_format_count (MIN (stream->n_pending, MR_FLOW_MAX_COUNTED));

  if (stream->stale_after != 0) {
    int minutes = (int) MAX ((stream->stale_after - now) / G_TIME_SPAN_MINUTE, 0);

    if (minutes >= 60)
      mr_format_add_part (line, _ ("Stale in %d h"), minutes / 60);
    else
      mr_format_add_part (line, _ ("Stale in %d min"), minutes);
  }
  if (stream->n_pending > MR_FLOW_MAX_COUNTED)
    mr_format_add_part (line, _ ("Over %s rows pending"), count);
  else if (stream->n_pending > 0)
    mr_format_add_part (line, ngettext ("%s row pending", "%s rows pending", stream->n_pending),
                        count);
  else
    mr_format_add_part (line, _ ("Nothing pending"));
  return g_string_free (line, FALSE);
}

char *
mr_caption_get_state (const MrNode *node, gint64 now)
{
  if (node->stream != NULL)
    return describe_stream (node->stream, now);
  if (node->data != NULL)
    return g_strdup (node->data->kind == MR_RELATION_STREAM  ? _ ("Stream")
                     : node->data->kind == MR_RELATION_STAGE ? _ ("Stage")
                     : node->data->kind == MR_RELATION_PIPE  ? _ ("Pipe")
                     : node->data->kind == MR_RELATION_VIEW  ? _ ("View")
                                                             : _ ("Table"));
  if (node->attempts != NULL && node->attempts->len == 0)
    return g_strdup (_ ("Did not run"));
  return g_strdup (mr_status_get_word (node->status));
}

static char *
describe_figures (const MrTaskInfo *task)
{
  const MrAttemptInfo *last = task->last;
  GString *line = g_string_new (NULL);
  guint number = task->activity != MR_ACTIVITY_IDLE ? task->attempt_number
                 : last != NULL                     ? last->number
                                                    : 0;

  if (task->activity == MR_ACTIVITY_IDLE && last != NULL && last->start_time != 0 &&
      last->end_time != 0) {
    g_autofree char *duration = mr_format_duration (last->end_time - last->start_time);

    mr_format_add_part (line, "%s", duration);
  }
  if (task->activity != MR_ACTIVITY_IDLE && task->retries > 0 && number <= task->retries + 1)
    mr_format_add_part (line, _ ("attempt %u of %u"), number, task->retries + 1);
  else if (number > 0)
    mr_format_add_part (line, _ ("attempt %u"), number);
  return g_string_free (line, FALSE);
}

static void
describe_parents (const MrScene *scene, const MrTaskInfo *task, GString *line)
{
  guint n_parents = task->parents->len;
  const MrTaskInfo *root = mr_scene_find_task (scene, task->root_id);
  const MrTaskInfo *parent =
      n_parents == 1 ? mr_scene_find_task (scene, g_array_index (task->parents, gint64, 0)) : NULL;

  if (task->resumed && root != NULL && !root->resumed && !mr_status_task_is_manual (root))
    mr_format_add_part (line, _ ("Root is suspended"));
  else if (task->finalizes != 0 && root != NULL)
    /* Translators: %s is the root of the graph that this task cleans up after. */
    mr_format_add_part (line, _ ("Finalizes %s"), root->name);
  else if (parent != NULL)
    /* Translators: %s is the task that this one runs after. */
    mr_format_add_part (line, _ ("After %s"), parent->name);
  else
    mr_format_add_part (line, ngettext ("After %u task", "After %u tasks", n_parents), n_parents);
}

static void
describe_schedule (const char *schedule, GString *line)
{
  g_autofree char *lower = g_ascii_strdown (schedule, -1);
  g_autofree char *interval = mr_format_interval (schedule);
  const char *cron = strstr (lower, "cron");

  if (cron != NULL)
    mr_format_add_part (line, "Cron%s", schedule + (cron - lower) + strlen ("cron"));
  else
    /* Translators: %s is a length of time, such as "5 minutes". */
    mr_format_add_part (line, _ ("Every %s"), interval);
}

static void
describe_timing (const MrScene *scene, const MrNode *node, gint64 now, GString *line)
{
  const MrTaskInfo *task = node->task;
  g_autofree char *countdown = mr_format_countdown (task->next_time - now);

  if (node->status == MR_STATUS_RETRYING) {
    mr_format_add_part (line, _ ("Next attempt in %s"), countdown);
    return;
  }

  gboolean is_held = task->resumed && task->root_id == task->id && !scene->overview->trusted;
  /* It comes first, since a long schedule is cut short. */
  if (task->next_time != 0 && !is_held)
    mr_format_add_part (line, _ ("Next in %s"), countdown);
  /* Another state has taken the place where it would say so. */
  if (!task->resumed && node->status != MR_STATUS_SUSPENDED && !mr_status_task_is_manual (task))
    mr_format_add_part (line, "%s", mr_status_get_word (MR_STATUS_SUSPENDED));

  if (task->root_id != task->id)
    describe_parents (scene, task, line);
  else if (task->schedule != NULL)
    describe_schedule (task->schedule, line);
  else
    mr_format_add_part (line, "%s",
                        task->condition != NULL ? _ ("When its stream has data")
                                                : _ ("Runs only when executed"));

  if (is_held)
    /* Translators: the schedule does not run, since the project is not trusted. */
    mr_format_add_part (line, _ ("held"));
}

static void
describe_past_timing (const MrAttemptInfo *last, GString *line)
{
  if (last != NULL && last->start_time != 0) {
    g_autofree char *time = mr_format_time (last->start_time);

    /* Translators: %s is a time of day. */
    mr_format_add_part (line, _ ("Started %s"), time);
  }
}

static gboolean
has_error (const MrTaskInfo *task)
{
  return task->last != NULL && task->last->state == MR_ATTEMPT_FAILED &&
         task->last->error_message != NULL;
}

const char *
mr_caption_skip_opening (const char *body)
{
  static const char *const openings[] = { "BEGIN\n", "BEGIN TRANSACTION;" };

  for (gsize i = 0; i < G_N_ELEMENTS (openings); i++)
    if (g_ascii_strncasecmp (body, openings[i], strlen (openings[i])) == 0) {
      body += strlen (openings[i]);
      body += strspn (body, " \t\n");
    }
  return body;
}

static char *
excerpt_body (const char *body, guint max_chars)
{
  return mr_format_excerpt (mr_caption_skip_opening (body), max_chars);
}

static char *
describe_note (const MrTaskInfo *task, char *(*cut) (const char *, guint), guint max_chars)
{
  if (has_error (task))
    return cut (task->last->error_message, max_chars);
  if (task->condition == NULL)
    return cut (task->body, max_chars);

  g_autofree char *condition = cut (task->condition, max_chars);
  return g_strconcat ("WHEN ", condition, NULL);
}

MrCaption
mr_caption_of (const MrScene *scene, const MrNode *node, gint64 now)
{
  MrCaption caption = { mr_format_excerpt (node->name, LINE_CHARS),
                        mr_caption_get_state (node, now) };

  if (node->task == NULL)
    return caption;

  g_autoptr (GString) timing = g_string_new (NULL);
  if (scene->run != NULL)
    describe_past_timing (node->task->last, timing);
  else
    describe_timing (scene, node, now, timing);
  caption.figures = describe_figures (node->task);
  caption.timing = mr_format_excerpt (timing->str, LINE_CHARS);
  caption.note_is_error = has_error (node->task);
  caption.note = describe_note (node->task, caption.note_is_error ? mr_format_cause : excerpt_body,
                                LINE_CHARS);
  return caption;
}

void
mr_caption_clear (MrCaption *caption)
{
  g_free (caption->name);
  g_free (caption->state);
  g_free (caption->figures);
  g_free (caption->timing);
  g_free (caption->note);
}

char *
mr_caption_get_tooltip (const MrNode *node)
{
  const MrTaskInfo *task = node->task;
  g_autofree char *name =
      mr_format_shorten (task != NULL ? task->sql_name : node->data->sql_name, TOOLTIP_CHARS);
  g_autofree char *note = NULL;

  if (task != NULL)
    note = describe_note (task, has_error (task) ? mr_format_message : mr_format_shorten,
                          TOOLTIP_CHARS);
  else if (node->stream != NULL && node->stream->stale)
    note = g_strdup (_ ("Its changes are lost. Create the stream again."));
  else if (node->stream != NULL && node->stream->stale_after != 0)
    note = g_strdup (_ ("Its changes will be lost unless a statement consumes them soon."));

  return g_strjoin ("\n", name, note, NULL);
}
