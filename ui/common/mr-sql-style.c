/* How SQL looks in a source buffer. */

#include "common/mr-sql-style.h"

#include "common/mr-widgets.h"

/* A manager reads the heading of every installed language first. This one is ours alone, so that a
 * thread may have it do so. */
static gpointer
scan_languages (gpointer unused)
{
  GtkSourceLanguageManager *manager = gtk_source_language_manager_new ();

  gtk_source_language_manager_prepend_search_path (manager, "resource://" MR_RESOURCE_PATH
                                                            "/language-specs/");
  gtk_source_language_manager_get_language_ids (manager);
  return manager;
}

GtkSourceLanguageManager *
mr_sql_style_get_languages (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, scan_languages, NULL);
}

static void
follow_color_scheme (GtkSourceBuffer *buffer)
{
  gboolean dark = adw_style_manager_get_dark (adw_style_manager_get_default ());

  gtk_source_buffer_set_style_scheme (buffer, gtk_source_style_scheme_manager_get_scheme (
                                                  gtk_source_style_scheme_manager_get_default (),
                                                  dark ? "Adwaita-dark" : "Adwaita"));
}

void
mr_sql_style_apply (GtkSourceBuffer *buffer)
{
  static const GdkRGBA red = { 0.93F, 0.2F, 0.23F, 1 };
  static const GdkRGBA span_tint = { 0.93F, 0.2F, 0.23F, 0.2F };
  static const GdkRGBA line_tint = { 0.93F, 0.2F, 0.23F, 0.09F };
  GtkTextBuffer *text = GTK_TEXT_BUFFER (buffer);
  GtkTextIter start;

  gtk_source_buffer_set_language (buffer, gtk_source_language_manager_get_language (
                                              mr_sql_style_get_languages (), "snowflake"));
  follow_color_scheme (buffer);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark",
                           G_CALLBACK (follow_color_scheme), buffer, G_CONNECT_SWAPPED);

  gtk_text_buffer_create_tag (text, "error-line", "paragraph-background-rgba", &line_tint, NULL);
  gtk_text_buffer_create_tag (text, "error", "underline", PANGO_UNDERLINE_ERROR, "underline-rgba",
                              &red, "background-rgba", &span_tint, NULL);
  gtk_text_buffer_create_tag (text, "problem", "underline", PANGO_UNDERLINE_ERROR, "underline-rgba",
                              &red, NULL);
  gtk_text_buffer_get_start_iter (text, &start);
  gtk_text_buffer_create_mark (text, "error", &start, TRUE);
}

static gboolean
ends_word (gunichar c, gpointer unused)
{
  return !g_unichar_isalnum (c) && c != '_' && c != '$';
}

void
mr_sql_style_mark_error (GtkSourceBuffer *buffer, GtkTextIter start, GtkTextIter end)
{
  GtkTextBuffer *text = GTK_TEXT_BUFFER (buffer);

  if (gtk_text_iter_equal (&start, &end)) {
    if (gtk_text_iter_ends_line (&start))
      gtk_text_iter_backward_char (&start);
    else
      gtk_text_iter_forward_find_char (&end, ends_word, NULL, NULL);
  }
  gtk_text_buffer_apply_tag_by_name (text, "error", &start, &end);
  gtk_text_buffer_move_mark_by_name (text, "error", &start);

  end = start;
  gtk_text_iter_set_line_offset (&start, 0);
  gtk_text_iter_forward_line (&end);
  gtk_text_buffer_apply_tag_by_name (text, "error-line", &start, &end);
}

void
mr_sql_style_remove_tag (GtkTextBuffer *buffer, const char *name)
{
  GtkTextTag *tag = gtk_text_tag_table_lookup (gtk_text_buffer_get_tag_table (buffer), name);
  GtkTextIter start, end;

  gtk_text_buffer_get_start_iter (buffer, &start);
  while (gtk_text_iter_has_tag (&start, tag) || gtk_text_iter_forward_to_tag_toggle (&start, tag)) {
    end = start;
    gtk_text_iter_forward_to_tag_toggle (&end, tag);
    gtk_text_buffer_remove_tag (buffer, tag, &start, &end);
    start = end;
  }
}

void
mr_sql_style_clear_error (GtkSourceBuffer *buffer)
{
  mr_sql_style_remove_tag (GTK_TEXT_BUFFER (buffer), "error");
  mr_sql_style_remove_tag (GTK_TEXT_BUFFER (buffer), "error-line");
}

void
mr_sql_style_reveal_error (GtkTextView *view)
{
  GtkTextMark *mark = gtk_text_buffer_get_mark (gtk_text_view_get_buffer (view), "error");

  gtk_text_view_scroll_to_mark (view, mark, 0.25, FALSE, 0, 0);
}
