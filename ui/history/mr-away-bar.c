/* Tells of what happens while the user is not looking. */

#include "history/mr-away-bar.h"

#include <glib/gi18n.h>

#include "common/mr-format.h"
#include "common/mr-status.h"
#include "common/mr-widgets.h"
#include "history/mr-failure-notice.h"
#include "history/mr-feed.h"
#include "history/mr-last-seen.h"

/* A glance at another window is no absence. */
#define MIN_ABSENCE G_TIME_SPAN_MINUTE
#define WRITE_INTERVAL G_TIME_SPAN_MINUTE
#define MAX_ROWS 30
#define MAX_CHARS 200

struct _MrAwayBar {
  AdwBin parent_instance;
  GtkWidget *bar;
  GtkLabel *bar_text;
  GtkMenuButton *details;
  GtkListBox *list;
  GtkButton *show_failures;

  MrWorkspace *workspace;
  MrFeed *bar_feed; /* NULL until the last visit is known, as is the next */
  MrFeed *notice_feed;
  MrDigestQuery absence;
  MrDigest *digest; /* while the bar shows */
  gint64 left_at;   /* 0 while the user is here */
  gint64 written_at;
  guint window_id;
  guint n_announced; /* tasks */
};

G_DEFINE_FINAL_TYPE (MrAwayBar, mr_away_bar, ADW_TYPE_BIN)

static guint show_attempt_signal;
static guint show_failures_signal;

static gpointer
read_digest (MrArchive *archive, gconstpointer query, GError **error)
{
  return mr_archive_digest (archive, query, error);
}

static gpointer
ask_for_notice (gpointer owner)
{
  const MrAwayBar *self = owner;
  MrDigestQuery query = { self->left_at, G_MAXINT64, G_MAXINT64 };

  return self->left_at != 0 ? g_memdup2 (&query, sizeof query) : NULL;
}

/* A task that fails again and again is announced once. */
static void
show_notice (gpointer owner, gconstpointer query, gpointer report)
{
  MrAwayBar *self = owner;
  const MrDigest *digest = report;

  if (digest->failures->len > self->n_announced)
    mr_failure_notice_send (self->window_id, mr_workspace_get_folder (self->workspace), digest);
  self->n_announced = digest->failures->len;
}

static void
withdraw_notice (MrAwayBar *self)
{
  if (self->n_announced > 0)
    mr_failure_notice_withdraw (self->window_id);
  self->n_announced = 0;
}

static void
note_presence (MrAwayBar *self)
{
  self->written_at = g_get_real_time ();
  mr_last_seen_write (mr_workspace_get_folder (self->workspace), self->written_at);
}

static gpointer
ask_for_bar (gpointer owner)
{
  MrAwayBar *self = owner;

  /* Lest a crash make news of what the user has watched. */
  if (self->left_at == 0 && g_get_real_time () - self->written_at > WRITE_INTERVAL)
    note_presence (self);
  return g_memdup2 (&self->absence, sizeof self->absence);
}

static const MrAttemptInfo *
get_failure (const MrDigest *digest, guint index)
{
  return ((const MrTaskFailures *) digest->failures->pdata[index])->last;
}

static char *
sum_up (const MrDigest *digest)
{
  g_autoptr (GString) parts = g_string_new (NULL);
  guint n = digest->n_failures, n_tasks = digest->failures->len;

  if (n_tasks == 1) {
    g_autofree char *name = mr_format_excerpt (get_failure (digest, 0)->task_name, MAX_CHARS);

    if (n == 1)
      mr_format_add_part (parts, _ ("%s failed"), name);
    else
      mr_format_add_part (parts, ngettext ("%s failed %u time", "%s failed %u times", n), name, n);
  } else if (n_tasks > 1) {
    mr_format_add_part (parts, ngettext ("%u task failed", "%u tasks failed", n_tasks), n_tasks);
  }
  if (digest->n_missed_ticks > 0)
    mr_format_add_part (parts,
                        ngettext ("%u scheduled run was missed", "%u scheduled runs were missed",
                                  digest->n_missed_ticks),
                        digest->n_missed_ticks);
  return g_strdup_printf (_ ("Since you were away: %s"), parts->str);
}

static void
show_bar (gpointer owner, gconstpointer query, gpointer report)
{
  MrAwayBar *self = owner;
  const MrDigest *digest = report;
  gboolean has_news = digest->n_failures > 0 || digest->n_missed_ticks > 0;

  g_clear_pointer (&self->digest, mr_report_unref);
  gtk_widget_set_visible (self->bar, has_news);
  if (!has_news)
    return;

  g_autofree char *text = sum_up (digest);
  self->digest = mr_report_ref (digest);
  mr_label_show_text (self->bar_text, text);
  gtk_button_set_label (self->show_failures,
                        digest->n_failures == 1 ? _ ("Show Error") : _ ("Show Failures"));
  gtk_widget_set_visible (GTK_WIDGET (self->show_failures), digest->n_failures > 0);
}

static void
on_row_activated (MrAwayBar *self, GObject *row)
{
  gtk_menu_button_popdown (self->details);
  g_signal_emit (self, show_attempt_signal, 0, *(gint64 *) g_object_get_data (row, "attempt"));
}

static GtkWidget *
add_row (MrAwayBar *self, MrStatus status, const char *name, const char *facts)
{
  GtkWidget *row = adw_action_row_new ();
  GtkWidget *icon = gtk_image_new ();
  g_autofree char *title = mr_format_excerpt (name, MAX_CHARS);
  g_autofree char *subtitle = mr_format_excerpt (facts, MAX_CHARS);

  adw_preferences_row_set_use_markup (ADW_PREFERENCES_ROW (row), FALSE);
  g_object_set (row, "title", title, "subtitle", subtitle, "title-lines", 1, "subtitle-lines", 2,
                NULL);
  gtk_widget_add_css_class (icon, "status");
  mr_status_show (status, GTK_IMAGE (icon), NULL);
  adw_action_row_add_prefix (ADW_ACTION_ROW (row), icon);
  gtk_list_box_append (self->list, row);
  return row;
}

static void
add_failure_row (MrAwayBar *self, const MrTaskFailures *failures)
{
  const MrAttemptInfo *last = failures->last;
  g_autofree char *time = mr_format_time (last->end_time);
  g_autoptr (GString) facts = g_string_new (NULL);

  mr_format_add_part (
      facts, ngettext ("%u failure, at %s", "%u failures, the last at %s", failures->count),
      failures->count, time);
  if (last->error_message != NULL) {
    g_autofree char *cause = mr_format_cause (last->error_message, G_MAXINT);

    mr_format_add_part (facts, "%s", cause);
  }

  GtkWidget *row = add_row (self, MR_STATUS_FAILED, last->task_name, facts->str);
  gtk_list_box_row_set_activatable (GTK_LIST_BOX_ROW (row), TRUE);
  g_object_set_data_full (G_OBJECT (row), "attempt", g_memdup2 (&last->id, sizeof last->id),
                          g_free);
  g_signal_connect_swapped (row, "activated", G_CALLBACK (on_row_activated), self);
}

static void
add_missed_row (MrAwayBar *self, const MrMissedTicks *missed)
{
  const MrTaskInfo *task = mr_workspace_find_task (self->workspace, missed->task_id);
  g_autofree char *first = mr_format_time (missed->first_time);
  g_autofree char *last = mr_format_time (missed->last_time);
  g_autofree char *facts =
      missed->count == 1
          /* Translators: %s is a date and time. */
          ? g_strdup_printf (_ ("Missed its run of %s"), first)
          : g_strdup_printf (ngettext ("Missed %u run, from %s to %s",
                                       "Missed %u runs, from %s to %s", missed->count),
                             missed->count, first, last);

  add_row (self, MR_STATUS_SKIPPED, task != NULL ? task->name : _ ("A dropped task"), facts);
}

static void
fill_list (MrAwayBar *self)
{
  const MrDigest *digest = self->digest;

  for (GtkWidget *row; (row = gtk_widget_get_first_child (GTK_WIDGET (self->list))) != NULL;)
    gtk_list_box_remove (self->list, row);
  for (guint i = 0; i < MIN (digest->failures->len, MAX_ROWS); i++)
    add_failure_row (self, digest->failures->pdata[i]);
  for (guint i = 0; i < MIN (digest->missed->len, MAX_ROWS); i++)
    add_missed_row (self, digest->missed->pdata[i]);
}

static void
dismiss (MrAwayBar *self)
{
  self->absence = (MrDigestQuery){ .missed_since = g_get_real_time () };
  g_clear_pointer (&self->digest, mr_report_unref);
  gtk_widget_set_visible (self->bar, FALSE);
  note_presence (self);
  mr_feed_restart (self->bar_feed);
}

static void
on_show_failures (MrAwayBar *self)
{
  g_signal_emit (self, show_attempt_signal, 0, get_failure (self->digest, 0)->id);
  if (self->digest->n_failures > 1)
    g_signal_emit (self, show_failures_signal, 0);
}

static void
come_back (MrAwayBar *self)
{
  gint64 now = g_get_real_time ();

  if (now - self->left_at >= MIN_ABSENCE) {
    if (self->digest == NULL || self->digest->n_failures == 0)
      self->absence.since = self->left_at;
    self->absence.until = now;
    mr_feed_restart (self->bar_feed);
  }
  self->left_at = 0;
  withdraw_notice (self);
  mr_feed_restart (self->notice_feed);
}

static void
follow_focus (MrAwayBar *self)
{
  GtkRoot *window = gtk_widget_get_root (GTK_WIDGET (self));
  gboolean is_open = gtk_widget_get_mapped (GTK_WIDGET (self));
  gboolean is_here = is_open && gtk_window_is_active (GTK_WINDOW (window));

  if (is_here && self->left_at != 0) {
    come_back (self);
  } else if (!is_here && self->left_at == 0) {
    note_presence (self);
    self->left_at = self->written_at;
  }
  if (!is_open)
    withdraw_notice (self);
}

static void
on_last_seen_read (GObject *source, GAsyncResult *result, gpointer user_data)
{
  static const MrFeedFuncs bar_funcs = { ask_for_bar, g_free, read_digest, show_bar };
  static const MrFeedFuncs notice_funcs = { ask_for_notice, g_free, read_digest, show_notice };
  MrAwayBar *self = MR_AWAY_BAR (source);
  GtkRoot *window = gtk_widget_get_root (GTK_WIDGET (self));
  gint64 now = g_get_real_time (), seen = mr_last_seen_read_finish (result);

  if (window == NULL)
    return;
  if (seen == 0 || seen > now)
    seen = now;
  self->absence = (MrDigestQuery){ seen, now, seen };
  self->window_id = gtk_application_window_get_id (GTK_APPLICATION_WINDOW (window));
  self->bar_feed = mr_feed_new (self->workspace, GTK_WIDGET (self), &bar_funcs, self);
  self->notice_feed = mr_feed_new (self->workspace, NULL, &notice_funcs, self);
  g_signal_connect_object (window, "notify::is-active", G_CALLBACK (follow_focus), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_after (self, "unmap", G_CALLBACK (follow_focus), NULL);
  follow_focus (self);
}

void
mr_away_bar_start (MrAwayBar *self, MrWorkspace *workspace)
{
  self->workspace = g_object_ref (workspace);
  mr_last_seen_read (mr_workspace_get_folder (workspace), self, on_last_seen_read);
}

static void
mr_away_bar_dispose (GObject *object)
{
  MrAwayBar *self = MR_AWAY_BAR (object);

  withdraw_notice (self);
  g_clear_pointer (&self->bar_feed, mr_feed_stop);
  g_clear_pointer (&self->notice_feed, mr_feed_stop);
  g_clear_pointer (&self->digest, mr_report_unref);
  g_clear_object (&self->workspace);
  G_OBJECT_CLASS (mr_away_bar_parent_class)->dispose (object);
}

static void
mr_away_bar_class_init (MrAwayBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = mr_away_bar_dispose;
  show_attempt_signal = g_signal_new ("show-attempt", MR_TYPE_AWAY_BAR, G_SIGNAL_RUN_LAST, 0, NULL,
                                      NULL, NULL, G_TYPE_NONE, 1, G_TYPE_INT64);
  show_failures_signal = g_signal_new ("show-failures", MR_TYPE_AWAY_BAR, G_SIGNAL_RUN_LAST, 0,
                                       NULL, NULL, NULL, G_TYPE_NONE, 0);
  gtk_widget_class_set_template_from_resource (widget_class, MR_TEMPLATE ("mr-away-bar"));
  gtk_widget_class_bind_template_child (widget_class, MrAwayBar, bar);
  gtk_widget_class_bind_template_child (widget_class, MrAwayBar, bar_text);
  gtk_widget_class_bind_template_child (widget_class, MrAwayBar, details);
  gtk_widget_class_bind_template_child (widget_class, MrAwayBar, list);
  gtk_widget_class_bind_template_child (widget_class, MrAwayBar, show_failures);
  gtk_widget_class_bind_template_callback (widget_class, dismiss);
  gtk_widget_class_bind_template_callback (widget_class, fill_list);
  gtk_widget_class_bind_template_callback (widget_class, on_show_failures);
}

static void
mr_away_bar_init (MrAwayBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
