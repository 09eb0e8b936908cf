/* All about one attempt, live. */

#include "history/mr-attempt-details.h"

#include <glib/gi18n.h>

#include "common/mr-format.h"
#include "common/mr-status.h"
#include "common/mr-widgets.h"
#include "history/mr-attempt-text.h"
#include "history/mr-feed.h"
#include "history/mr-statement-view.h"

#define MAX_MESSAGE_CHARS 2000

struct _MrAttemptDetails {
  GtkBox parent_instance;
  GtkImage *icon;
  GtkLabel *title;
  GtkLabel *facts;
  GtkLabel *message;
  GtkStack *pages;
  MrStatementView *statements;
  GtkStack *log_page;
  GtkTextView *log;
  GtkStack *xcom_page;
  GtkTextView *xcom;

  MrFeed *feed;
  gint64 id;
  gint64 last_line_id;
  MrAttemptReport *report; /* of an earlier attempt until this one has been read */
};

G_DEFINE_FINAL_TYPE (MrAttemptDetails, mr_attempt_details, GTK_TYPE_BOX)

static guint opened_signal;

typedef struct {
  gint64 id;
  gint64 after_line_id;
} Question;

static gpointer
ask (gpointer owner)
{
  const MrAttemptDetails *self = owner;
  gboolean shows_log = gtk_stack_get_visible_child (self->pages) == GTK_WIDGET (self->log_page);
  Question question = { self->id, shows_log ? self->last_line_id : G_MAXINT64 };

  return self->id != 0 ? g_memdup2 (&question, sizeof question) : NULL;
}

static gpointer
read_attempt (MrArchive *archive, gconstpointer data, GError **error)
{
  const Question *question = data;

  return mr_archive_read_attempt (archive, question->id, question->after_line_id, error);
}

static const char *
describe_origin (const MrAttemptReport *report)
{
  static const char *const origins[][2] = {
    { "SCHEDULE", N_ ("started by the schedule") },
    { "TRIGGER", N_ ("started by new data") },
    { "EXECUTE_TASK", N_ ("started by EXECUTE TASK") },
    { "MANUAL RETRY", N_ ("retried on request") },
  };

  if (report->is_own_retry)
    return _ ("retried by its own RETRIES");
  for (guint i = 0; i < G_N_ELEMENTS (origins); i++)
    if (g_str_equal (origins[i][0], report->attempt->scheduled_from))
      return _ (origins[i][1]);
  return _ ("retried with its graph");
}

static void
list_facts (const MrAttemptReport *report, GString *facts)
{
  const MrAttemptInfo *info = report->attempt;
  const MrStatementInfo *body = report->statements->len > 0 ? report->statements->pdata[0] : NULL;
  gboolean is_plain = report->statements->len == 1 ||
                      (report->statements->len > 1 &&
                       ((const MrStatementInfo *) report->statements->pdata[1])->depth == 0);
  g_autofree char *time =
      mr_format_time (info->start_time != 0 ? info->start_time : info->scheduled_time);
  g_autofree char *duration = mr_format_duration (info->end_time - info->start_time);

  mr_format_add_part (facts, _ ("Attempt %u"), info->number);
  if (info->error_position.line > 0)
    mr_format_add_part (facts, _ ("line %u, column %u"), info->error_position.line,
                        info->error_position.column);
  if (info->error_code != NULL)
    mr_format_add_part (facts, _ ("code %s"), info->error_code);
  if (is_plain && body->callback == NULL && body->n_rows >= 0) {
    g_autofree char *rows = mr_format_count ((guint64) body->n_rows);

    mr_format_add_part (facts, ngettext ("%s row", "%s rows", (gulong) body->n_rows), rows);
  }
  if (info->start_time != 0 && info->end_time != 0)
    mr_format_add_part (facts, "%s", duration);
  mr_format_add_part (facts, "%s", time);
  mr_format_add_part (facts, "%s", describe_origin (report));
}

static void
show_heading (MrAttemptDetails *self)
{
  const MrAttemptInfo *info = self->report->attempt;
  MrStatus status = mr_status_of_state (info->state);
  g_autoptr (GString) facts = g_string_new (NULL);
  const char *why = info->error_message != NULL ? info->error_message : self->report->reason;
  g_autofree char *local = mr_translate (why != NULL ? why : "");
  g_autofree char *message = mr_format_excerpt (local, MAX_MESSAGE_CHARS);

  list_facts (self->report, facts);
  mr_status_show (status, self->icon, NULL);
  mr_status_set_style (status, GTK_WIDGET (self->message));
  mr_label_show_text (self->title, info->task_name);
  mr_label_show_text (self->facts, facts->str);
  mr_label_show_text (self->message, message);
}

static void
show_count (MrAttemptDetails *self, GtkStack *page, const char *name, guint count)
{
  g_autofree char *number = mr_format_count (count);
  g_autofree char *title = count > 0 ? g_strdup_printf ("%s %s", name, number) : g_strdup (name);

  gtk_stack_page_set_title (gtk_stack_get_page (self->pages, GTK_WIDGET (page)), title);
  gtk_stack_set_visible_child_name (page, count > 0 ? "text" : "empty");
}

static void
show_report (gpointer owner, gconstpointer question, gpointer data)
{
  MrAttemptDetails *self = owner;
  const MrAttemptReport *report = data;

  if (report == NULL) {
    mr_show_toast (owner, _ ("This attempt is no longer in the history."));
    mr_attempt_details_set_attempt (self, 0);
    return;
  }

  g_autoptr (MrAttemptReport) previous = self->report;
  gboolean is_other = previous == NULL || previous->attempt->id != self->id;

  self->report = mr_report_ref (report);
  show_heading (self);
  mr_statement_view_show (self->statements, report);

  if (self->last_line_id == 0)
    gtk_text_buffer_set_text (gtk_text_view_get_buffer (self->log), "", 0);
  mr_attempt_text_add_log (self->log, report);
  if (report->log->len > 0)
    self->last_line_id = ((const MrLogLine *) report->log->pdata[report->log->len - 1])->id;
  if (report->log->len == MR_REPORT_MAX_LOG_LINES)
    mr_feed_refresh (self->feed);
  if (is_other || !mr_attempt_text_has_same_xcom (previous, report))
    mr_attempt_text_set_xcom (self->xcom, report);
  show_count (self, self->log_page, _ ("Log"), report->n_log_lines);
  show_count (self, self->xcom_page, _ ("XCom"), report->n_xcom_values);

  gtk_widget_set_visible (owner, TRUE);
  if (is_other)
    g_signal_emit (self, opened_signal, 0, report->attempt);
}

void
mr_attempt_details_start (MrAttemptDetails *self, MrWorkspace *workspace)
{
  static const MrFeedFuncs funcs = { ask, g_free, read_attempt, show_report };

  self->feed = mr_feed_new (workspace, gtk_widget_get_parent (GTK_WIDGET (self)), &funcs, self);
  /* The log's lines are read only while its page is the one shown. */
  g_signal_connect_object (self->log_page, "map", G_CALLBACK (mr_feed_refresh), self->feed,
                           G_CONNECT_SWAPPED);
}

void
mr_attempt_details_set_attempt (MrAttemptDetails *self, gint64 id)
{
  if (self->id == id)
    return;
  self->id = id;
  self->last_line_id = 0;
  mr_feed_restart (self->feed);
  if (id == 0) {
    g_clear_pointer (&self->report, mr_report_unref);
    gtk_widget_set_visible (GTK_WIDGET (self), FALSE);
  }
}

static void
mr_attempt_details_dispose (GObject *object)
{
  g_clear_pointer (&MR_ATTEMPT_DETAILS (object)->feed, mr_feed_stop);
  g_clear_pointer (&MR_ATTEMPT_DETAILS (object)->report, mr_report_unref);
  G_OBJECT_CLASS (mr_attempt_details_parent_class)->dispose (object);
}

static void
mr_attempt_details_class_init (MrAttemptDetailsClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = mr_attempt_details_dispose;
  opened_signal = g_signal_new ("opened", MR_TYPE_ATTEMPT_DETAILS, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
  g_type_ensure (MR_TYPE_STATEMENT_VIEW);
  gtk_widget_class_set_template_from_resource (widget_class, MR_TEMPLATE ("mr-attempt-details"));
  gtk_widget_class_bind_template_child (widget_class, MrAttemptDetails, icon);
  gtk_widget_class_bind_template_child (widget_class, MrAttemptDetails, title);
  gtk_widget_class_bind_template_child (widget_class, MrAttemptDetails, facts);
  gtk_widget_class_bind_template_child (widget_class, MrAttemptDetails, message);
  gtk_widget_class_bind_template_child (widget_class, MrAttemptDetails, pages);
  gtk_widget_class_bind_template_child (widget_class, MrAttemptDetails, statements);
  gtk_widget_class_bind_template_child (widget_class, MrAttemptDetails, log_page);
  gtk_widget_class_bind_template_child (widget_class, MrAttemptDetails, log);
  gtk_widget_class_bind_template_child (widget_class, MrAttemptDetails, xcom_page);
  gtk_widget_class_bind_template_child (widget_class, MrAttemptDetails, xcom);
}

static void
mr_attempt_details_init (MrAttemptDetails *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  mr_attempt_text_prepare (self->log);
  mr_attempt_text_prepare (self->xcom);
}
