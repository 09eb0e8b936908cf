/* An attempt's log and XCom values as text. */

#include "history/mr-attempt-text.h"

#include <glib/gi18n.h>

#include "common/mr-format.h"

#define MAX_LINE_CHARS 4000
#define MAX_VALUE_CHARS 4000
#define AT_END_SLACK 24

void
mr_attempt_text_prepare (GtkTextView *view)
{
  static const GdkRGBA grey = { 0.5F, 0.5F, 0.5F, 1 };
  static const GdkRGBA red = { 0.93F, 0.2F, 0.23F, 1 };
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (view);
  GtkTextIter end;

  gtk_text_buffer_set_enable_undo (buffer, FALSE);
  gtk_text_buffer_create_tag (buffer, "dim", "foreground-rgba", &grey, NULL);
  gtk_text_buffer_create_tag (buffer, "problem", "foreground-rgba", &red, "weight",
                              PANGO_WEIGHT_BOLD, NULL);
  gtk_text_buffer_create_tag (buffer, "key", "weight", PANGO_WEIGHT_BOLD, "pixels-above-lines", 6,
                              NULL);
  gtk_text_buffer_get_end_iter (buffer, &end);
  gtk_text_buffer_create_mark (buffer, "end", &end, FALSE);
}

/* Takes @text. @tag may be NULL. */
static void
append (GtkTextBuffer *buffer, const char *tag, char *text)
{
  GtkTextIter end;

  gtk_text_buffer_get_end_iter (buffer, &end);
  gtk_text_buffer_insert_with_tags_by_name (buffer, &end, text, -1, tag, NULL);
  g_free (text);
}

static void
append_line (GtkTextBuffer *buffer, const MrLogLine *line)
{
  g_autofree char *time = mr_format_time (line->time);
  const char *gap = gtk_text_buffer_get_char_count (buffer) > 0 ? "\n" : "";

  append (buffer, line->is_problem ? "problem" : "dim",
          g_strdup_printf ("%s%s.%03d %-5s %s%s", gap, time, (int) (line->time / 1000 % 1000),
                           line->level, line->callback != NULL ? line->callback : "",
                           line->callback != NULL ? " " : ""));
  append (buffer, NULL, mr_format_message (line->message, MAX_LINE_CHARS));
}

void
mr_attempt_text_add_log (GtkTextView *view, const MrAttemptReport *report)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (view);
  GtkAdjustment *scroll = gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (view));
  gboolean follows = gtk_text_buffer_get_char_count (buffer) == 0 ||
                     gtk_adjustment_get_value (scroll) + gtk_adjustment_get_page_size (scroll) >=
                         gtk_adjustment_get_upper (scroll) - AT_END_SLACK;

  if (report->log->len == 0)
    return;
  for (guint i = 0; i < report->log->len; i++)
    append_line (buffer, report->log->pdata[i]);
  if (follows)
    gtk_text_view_scroll_to_mark (view, gtk_text_buffer_get_mark (buffer, "end"), 0, TRUE, 0, 1);
}

static void
append_value (GtkTextBuffer *buffer, const MrXcomInfo *value)
{
  g_autofree char *time = mr_format_time (value->time);
  g_autofree char *task = mr_format_excerpt (value->task_name, MAX_VALUE_CHARS);

  append (buffer, "key", mr_format_excerpt (value->key, MAX_VALUE_CHARS));
  append (buffer, "dim", g_strdup_printf ("  %s · %s\n", task, time));
  append (buffer, NULL, mr_format_shorten (value->json, MAX_VALUE_CHARS));
  append (buffer, NULL, g_strdup ("\n"));
}

void
mr_attempt_text_set_xcom (GtkTextView *view, const MrAttemptReport *report)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (view);
  guint n_more = report->n_xcom_values - report->xcom->len;

  gtk_text_buffer_set_text (buffer, "", 0);
  for (guint i = 0; i < report->xcom->len; i++)
    append_value (buffer, report->xcom->pdata[i]);
  if (n_more > 0)
    append (buffer, "dim",
            g_strdup_printf (
                ngettext ("XCOM_HISTORY() has %u more.", "XCOM_HISTORY() has %u more.", n_more),
                n_more));
}

gboolean
mr_attempt_text_has_same_xcom (const MrAttemptReport *one, const MrAttemptReport *other)
{
  if (one->n_xcom_values != other->n_xcom_values)
    return FALSE;
  for (guint i = 0; i < one->xcom->len; i++) {
    const MrXcomInfo *mine = one->xcom->pdata[i], *theirs = other->xcom->pdata[i];

    if (mine->time != theirs->time || !g_str_equal (mine->json, theirs->json))
      return FALSE;
  }
  return TRUE;
}
