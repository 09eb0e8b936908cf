/* How SQL looks in a source buffer. */

#pragma once

#include <gtksourceview/gtksource.h>

/* The installed languages and Snowflake SQL. Any thread may call this to have them listed early,
 * but only the GTK thread may use the result. */
GtkSourceLanguageManager *mr_sql_style_get_languages (void);

/* Highlights @buffer as Snowflake SQL, in colours that follow light and dark. */
void mr_sql_style_apply (GtkSourceBuffer *buffer);

/* Underlines [@start, @end) and tints its first line. An empty range stands for the word there. */
void mr_sql_style_mark_error (GtkSourceBuffer *buffer, GtkTextIter start, GtkTextIter end);
void mr_sql_style_clear_error (GtkSourceBuffer *buffer);

/* Takes a tag off the whole text, without having all of it laid out again. */
void mr_sql_style_remove_tag (GtkTextBuffer *buffer, const char *name);

/* Brings the marked error into view. */
void mr_sql_style_reveal_error (GtkTextView *view);
