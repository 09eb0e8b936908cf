#include "window/mr-drift-dialog.h"

#include <glib/gi18n.h>

#include "common/mr-format.h"
#include "common/mr-widgets.h"

static const char *
explain (MrDifferenceKind kind)
{
  switch (kind) {
  case MR_DIFFERENCE_CONFLICT:
    return _ ("Changed in this project too. Applying takes the file’s version.");
  case MR_DIFFERENCE_KEPT:
    return _ ("Removed from the file, but kept: it may hold data, or was changed here.");
  default:
    return NULL;
  }
}

static void
append (GtkTextBuffer *buffer, const char *text, gsize size, const char *tag)
{
  GtkTextIter end;

  gtk_text_buffer_get_end_iter (buffer, &end);
  gtk_text_buffer_insert_with_tags_by_name (buffer, &end, text, (int) size, tag, NULL);
}

/* Lines with one sign go in together, which keeps a whole new project quick. */
static void
append_lines (GtkTextBuffer *buffer, const char *lines)
{
  for (const char *start = lines, *end = lines; *start != '\0'; start = end) {
    while (*end == *start)
      end = strchr (end, '\n') + 1;
    append (buffer, start, (gsize) (end - start),
            *start == '+'   ? "added"
            : *start == '-' ? "removed"
                            : "same");
  }
}

static void
append_differences (GtkTextBuffer *buffer, const GPtrArray *differences)
{
  for (guint i = 0; i < differences->len; i++) {
    const MrDifference *difference = differences->pdata[i];
    const char *note = explain (difference->kind);

    if (i > 0)
      append (buffer, "\n", 1, "gap");
    if (note != NULL) {
      append (buffer, note, strlen (note), "note");
      append (buffer, "\n", 1, "note");
    }
    append_lines (buffer, difference->lines);
  }

  GtkTextIter start;
  gtk_text_buffer_get_start_iter (buffer, &start);
  gtk_text_buffer_place_cursor (buffer, &start);
}

static char *
write_body (const MrDrift *drift)
{
  if (drift->problem != NULL) {
    g_autofree char *message = mr_format_message (drift->problem->message, G_MAXUINT);

    return g_strdup_printf (_ ("Correct the file, or overwrite it with this project’s "
                               "definitions.\n\nLine %u: %s"),
                            mr_error_get_position (drift->problem).line, message);
  }
  if (drift->differences->len == 0)
    return g_strdup (_ ("The project has every definition in the file. Only the comments in or "
                        "directly above a CREATE statement are kept, so the file is not brought "
                        "up to date until you overwrite it."));

  g_autofree char *resumed = g_strdup_printf (
      ngettext ("%u task will be resumed, and may start at once.",
                "%u tasks will be resumed, and may start at once.", drift->n_resumed),
      drift->n_resumed);
  return g_strjoin (" ", _ ("Rows, stream offsets and your other changes are kept."),
                    drift->n_resumed > 0 ? resumed : NULL, NULL);
}

GtkWindow *
mr_drift_dialog_new (const MrDrift *drift)
{
  g_autoptr (GtkBuilder) builder = gtk_builder_new_from_resource (MR_TEMPLATE ("mr-drift-dialog"));
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG (gtk_builder_get_object (builder, "dialog"));
  g_autofree char *body = write_body (drift);

  adw_message_dialog_set_body (dialog, body);
  adw_message_dialog_set_response_enabled (dialog, "apply", drift->differences->len > 0);
  append_differences (GTK_TEXT_BUFFER (gtk_builder_get_object (builder, "buffer")),
                      drift->differences);
  if (drift->differences->len == 0) {
    adw_message_dialog_set_heading (dialog, _ ("Nothing to Apply"));
    adw_message_dialog_set_extra_child (dialog, NULL);
  }
  return GTK_WINDOW (dialog);
}
