/* A text view for SQL, with completion and underlined problems. */

#include "common/mr-sql-view.h"

#include "common/mr-completer.h"
#include "common/mr-format.h"
#include "common/mr-sql-style.h"

#define MAX_MESSAGE_CHARS 1000

/* Problems are looked for once typing has paused for this long, and later in a long text. */
#define PAUSE_MILLISECONDS 350
#define CHARS_PER_MILLISECOND 2000

/* Beyond this, copying the text for the worker would be felt. */
#define MAX_CHECKED_CHARS 2000000

typedef struct {
  GtkTextMark *start;
  GtkTextMark *end;
  char *message;
} Underline;

struct _MrSqlView {
  GtkSourceView parent_instance;
  MrAdviser *adviser;
  gint64 catalog_version;

  GArray *underlines; /* Underline, in order */
  char *failure;      /* of the error that mr_sql_style_mark_error() marks */
  guint check_source;
  GCancellable *checking;
  gboolean is_stale; /* it was out of sight when a check was due */
  int typed_at;      /* where the last edit left the cursor, while it is still there; else -1 */
};

G_DEFINE_FINAL_TYPE (MrSqlView, mr_sql_view, GTK_SOURCE_TYPE_VIEW)

static guint problems_changed_signal;

static GtkTextBuffer *
get_buffer (MrSqlView *self)
{
  return gtk_text_view_get_buffer (GTK_TEXT_VIEW (self));
}

static GtkTextIter
iter_at_mark (GtkTextMark *mark)
{
  GtkTextIter iter;

  gtk_text_buffer_get_iter_at_mark (gtk_text_mark_get_buffer (mark), &iter, mark);
  return iter;
}

static GtkTextIter
get_cursor (MrSqlView *self)
{
  return iter_at_mark (gtk_text_buffer_get_insert (get_buffer (self)));
}

static void
underline_clear (gpointer data)
{
  Underline *underline = data;
  GtkTextBuffer *buffer = gtk_text_mark_get_buffer (underline->start);

  gtk_text_buffer_delete_mark (buffer, underline->start);
  gtk_text_buffer_delete_mark (buffer, underline->end);
  g_free (underline->message);
}

/* The index of the one that @place is in or next to, or -1. */
static int
find_underline (MrSqlView *self, const GtkTextIter *place)
{
  for (guint i = 0; i < self->underlines->len; i++) {
    const Underline *underline = &g_array_index (self->underlines, Underline, i);
    GtkTextIter start = iter_at_mark (underline->start);
    GtkTextIter end = iter_at_mark (underline->end);

    if (gtk_text_iter_compare (place, &end) <= 0)
      return gtk_text_iter_compare (place, &start) >= 0 ? (int) i : -1;
  }
  return -1;
}

static const char *
find_message (MrSqlView *self, const GtkTextIter *place)
{
  GtkTextTagTable *tags = gtk_text_buffer_get_tag_table (get_buffer (self));
  int index = find_underline (self, place);

  if (self->failure != NULL &&
      gtk_text_iter_has_tag (place, gtk_text_tag_table_lookup (tags, "error")))
    return self->failure;
  return index >= 0 ? g_array_index (self->underlines, Underline, index).message : NULL;
}

const char *
mr_sql_view_get_message (MrSqlView *self)
{
  GtkTextIter cursor = get_cursor (self);

  return find_message (self, &cursor);
}

guint
mr_sql_view_get_n_problems (MrSqlView *self)
{
  return self->underlines->len;
}

static void
announce (MrSqlView *self)
{
  const char *message = mr_sql_view_get_message (self);

  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  message != NULL ? message : "", -1);
  g_signal_emit (self, problems_changed_signal, 0);
}

static void
add_underline (MrSqlView *self, const MrProblem *problem)
{
  GtkTextBuffer *buffer = get_buffer (self);
  GtkTextIter start, end;

  gtk_text_buffer_get_iter_at_offset (buffer, &start, (int) problem->start);
  gtk_text_buffer_get_iter_at_offset (buffer, &end, (int) problem->end);
  gtk_text_buffer_apply_tag_by_name (buffer, "problem", &start, &end);

  Underline underline = { gtk_text_buffer_create_mark (buffer, NULL, &start, FALSE),
                          gtk_text_buffer_create_mark (buffer, NULL, &end, TRUE),
                          mr_format_message (problem->message, MAX_MESSAGE_CHARS) };
  g_array_append_val (self->underlines, underline);
}

static void
show_problems (MrSqlView *self, const GPtrArray *problems)
{
  gboolean has_premature = FALSE;

  g_array_set_size (self->underlines, 0);
  mr_sql_style_remove_tag (get_buffer (self), "problem");
  for (guint i = 0; problems != NULL && i < problems->len; i++) {
    const MrProblem *problem = problems->pdata[i];

    has_premature |= problem->is_premature;
    if (!problem->is_premature)
      add_underline (self, problem);
  }
  if (!has_premature)
    self->typed_at = -1;
  announce (self);
}

static void
on_checked (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (MrSqlView) self = user_data;
  g_autoptr (GPtrArray) problems = mr_adviser_finish (result);

  if (problems != NULL)
    show_problems (self, problems);
}

static void
on_check_due (gpointer user_data)
{
  MrSqlView *self = user_data;
  GtkTextIter start, end;

  self->check_source = 0;
  self->is_stale = !gtk_widget_get_mapped (GTK_WIDGET (self));
  if (self->is_stale || mr_adviser_is_busy (self->adviser))
    return;
  if (gtk_text_buffer_get_char_count (get_buffer (self)) > MAX_CHECKED_CHARS) {
    show_problems (self, NULL);
    return;
  }

  gtk_text_buffer_get_bounds (get_buffer (self), &start, &end);
  self->checking = g_cancellable_new ();
  mr_adviser_check (self->adviser, gtk_text_iter_get_slice (&start, &end),
                    self->typed_at >= 0 ? (guint) self->typed_at : MR_NO_CURSOR, self->checking,
                    on_checked, g_object_ref (self));
}

static void
stop_checking (MrSqlView *self)
{
  g_cancellable_cancel (self->checking);
  g_clear_object (&self->checking);
  g_clear_handle_id (&self->check_source, g_source_remove);
}

void
mr_sql_view_check (MrSqlView *self)
{
  guint n_chars = MIN (gtk_text_buffer_get_char_count (get_buffer (self)), MAX_CHECKED_CHARS);

  stop_checking (self);
  self->check_source =
      g_timeout_add_once (PAUSE_MILLISECONDS + n_chars / CHARS_PER_MILLISECOND, on_check_due, self);
}

void
mr_sql_view_show_failure (MrSqlView *self, int start, int end, const char *message)
{
  GtkTextBuffer *buffer = get_buffer (self);
  GtkTextIter from, to;

  if (self->failure != NULL)
    mr_sql_style_clear_error (GTK_SOURCE_BUFFER (buffer));
  g_clear_pointer (&self->failure, g_free);
  if (message != NULL) {
    self->failure = mr_format_message (message, MAX_MESSAGE_CHARS);
    gtk_text_buffer_get_iter_at_offset (buffer, &from, start);
    gtk_text_buffer_get_iter_at_offset (buffer, &to, end);
    mr_sql_style_mark_error (GTK_SOURCE_BUFFER (buffer), from, to);
    mr_sql_style_reveal_error (GTK_TEXT_VIEW (self));
  }
  announce (self);
}

static void
on_changed (MrSqlView *self)
{
  self->typed_at = -1;
  if (self->failure != NULL)
    mr_sql_view_show_failure (self, 0, 0, NULL);
  mr_sql_view_check (self);
}

/* An underline goes as soon as its word is worked on. */
static void
on_typed (MrSqlView *self)
{
  GtkTextIter cursor = get_cursor (self);
  int index = find_underline (self, &cursor);

  self->typed_at = gtk_text_iter_get_offset (&cursor);
  if (index < 0)
    return;

  const Underline *underline = &g_array_index (self->underlines, Underline, index);
  GtkTextIter start = iter_at_mark (underline->start);
  GtkTextIter end = iter_at_mark (underline->end);
  gtk_text_buffer_remove_tag_by_name (get_buffer (self), "problem", &start, &end);
  g_array_remove_index (self->underlines, index);
  announce (self);
}

static void
stop_typing (MrSqlView *self)
{
  if (self->typed_at >= 0 && self->adviser != NULL) {
    self->typed_at = -1;
    mr_sql_view_check (self);
  }
}

static void
on_cursor_moved (MrSqlView *self)
{
  GtkTextIter cursor = get_cursor (self);

  if (gtk_text_iter_get_offset (&cursor) != self->typed_at)
    stop_typing (self);
  if (self->underlines->len > 0 || self->failure != NULL)
    announce (self);
}

static void
on_workspace_changed (MrSqlView *self, MrWorkspace *workspace)
{
  gint64 version = mr_workspace_get_overview (workspace)->catalog_version;

  /* A pipeline that keeps changing the catalog must not put a check off for ever. */
  if (version != self->catalog_version && self->adviser != NULL && self->check_source == 0)
    mr_sql_view_check (self);
  self->catalog_version = version;
}

void
mr_sql_view_connect (MrSqlView *self, MrWorkspace *workspace, MrRunner *runner, MrSqlForm form)
{
  GtkTextBuffer *buffer = get_buffer (self);

  g_return_if_fail (self->adviser == NULL);

  self->adviser = mr_adviser_new (workspace, runner);
  mr_adviser_set_form (self->adviser, form);

  mr_completer_install (GTK_SOURCE_VIEW (self), self->adviser);

  g_signal_connect_object (buffer, "changed", G_CALLBACK (on_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (buffer, "end-user-action", G_CALLBACK (on_typed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (buffer, "cursor-moved", G_CALLBACK (on_cursor_moved), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (workspace, "changed", G_CALLBACK (on_workspace_changed), self,
                           G_CONNECT_SWAPPED);
  mr_sql_view_check (self);
}

void
mr_sql_view_set_namespace (MrSqlView *self, const char *database, const char *schema)
{
  mr_adviser_set_namespace (self->adviser, database, schema);
  mr_sql_view_check (self);
}

void
mr_sql_view_destroy (MrSqlView *self)
{
  GtkSourceGutter *gutter =
      gtk_source_view_get_gutter (GTK_SOURCE_VIEW (self), GTK_TEXT_WINDOW_LEFT);

  for (GtkWidget *child; (child = gtk_widget_get_first_child (GTK_WIDGET (gutter))) != NULL;)
    gtk_source_gutter_remove (gutter, GTK_SOURCE_GUTTER_RENDERER (child));

  g_autoptr (GtkWidget) held = g_object_ref (GTK_WIDGET (self));
  gtk_scrolled_window_set_child (GTK_SCROLLED_WINDOW (gtk_widget_get_parent (held)), NULL);
  g_object_run_dispose (G_OBJECT (held));
}

static void
activate_next_problem (GtkWidget *widget, const char *name, GVariant *parameter)
{
  MrSqlView *self = MR_SQL_VIEW (widget);
  GtkTextIter cursor = get_cursor (self);
  GtkTextMark *next = NULL;

  for (guint i = self->underlines->len; i-- > 0;) {
    GtkTextMark *mark = g_array_index (self->underlines, Underline, i).start;
    GtkTextIter start = iter_at_mark (mark);

    if (gtk_text_iter_compare (&start, &cursor) > 0 || (i == 0 && next == NULL))
      next = mark;
  }
  if (next == NULL)
    return;
  cursor = iter_at_mark (next);
  gtk_text_buffer_place_cursor (get_buffer (self), &cursor);
  gtk_text_view_scroll_to_mark (GTK_TEXT_VIEW (self),
                                gtk_text_buffer_get_insert (get_buffer (self)), 0.25, FALSE, 0, 0);
  gtk_widget_grab_focus (widget);
}

static gboolean
mr_sql_view_query_tooltip (GtkWidget *widget, int x, int y, gboolean keyboard, GtkTooltip *tooltip)
{
  GtkTextIter place = get_cursor (MR_SQL_VIEW (widget));

  gtk_text_view_window_to_buffer_coords (GTK_TEXT_VIEW (widget), GTK_TEXT_WINDOW_WIDGET, x, y, &x,
                                         &y);
  if (!keyboard && !gtk_text_view_get_iter_at_location (GTK_TEXT_VIEW (widget), &place, x, y))
    return FALSE;

  const char *message = find_message (MR_SQL_VIEW (widget), &place);
  gtk_tooltip_set_text (tooltip, message);
  return message != NULL;
}

/* Text is highlighted as it is drawn. That can change its height, and leave the scrollbar that is
 * drawn next without an allocation, for which GTK skips it and warns. */
static void
mr_sql_view_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  GtkWidget *parent = gtk_widget_get_parent (widget);
  GtkAllocation place;

  GTK_WIDGET_CLASS (mr_sql_view_parent_class)->snapshot (widget, snapshot);
  for (GtkWidget *bar = gtk_widget_get_first_child (parent); bar != NULL;
       bar = gtk_widget_get_next_sibling (bar)) {
    if (GTK_IS_SCROLLBAR (bar) && gtk_widget_get_mapped (bar)) {
      gtk_widget_get_allocation (bar, &place);
      gtk_widget_size_allocate (bar, &place, -1);
    }
  }
}

static void
mr_sql_view_map (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (mr_sql_view_parent_class)->map (widget);
  if (MR_SQL_VIEW (widget)->is_stale)
    mr_sql_view_check (MR_SQL_VIEW (widget));
}

static void
mr_sql_view_dispose (GObject *object)
{
  MrSqlView *self = MR_SQL_VIEW (object);

  if (self->adviser != NULL)
    g_signal_handlers_disconnect_by_data (get_buffer (self), self);
  stop_checking (self);
  g_array_set_size (self->underlines, 0);
  g_clear_object (&self->adviser);
  G_OBJECT_CLASS (mr_sql_view_parent_class)->dispose (object);
}

static void
mr_sql_view_finalize (GObject *object)
{
  MrSqlView *self = MR_SQL_VIEW (object);

  g_array_unref (self->underlines);
  g_free (self->failure);
  G_OBJECT_CLASS (mr_sql_view_parent_class)->finalize (object);
}

static void
mr_sql_view_class_init (MrSqlViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = mr_sql_view_dispose;
  G_OBJECT_CLASS (klass)->finalize = mr_sql_view_finalize;
  widget_class->map = mr_sql_view_map;
  widget_class->snapshot = mr_sql_view_snapshot;
  widget_class->query_tooltip = mr_sql_view_query_tooltip;
  problems_changed_signal = g_signal_new ("problems-changed", MR_TYPE_SQL_VIEW, G_SIGNAL_RUN_LAST,
                                          0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  gtk_widget_class_install_action (widget_class, "sql.next-problem", NULL, activate_next_problem);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_F8, 0, "sql.next-problem", NULL);
}

static void
mr_sql_view_init (MrSqlView *self)
{
  GtkEventController *focus = gtk_event_controller_focus_new ();

  self->typed_at = -1;
  self->underlines = g_array_new (FALSE, FALSE, sizeof (Underline));
  g_array_set_clear_func (self->underlines, underline_clear);
  g_signal_connect_swapped (focus, "leave", G_CALLBACK (stop_typing), self);
  gtk_widget_add_controller (GTK_WIDGET (self), focus);
  gtk_widget_add_css_class (GTK_WIDGET (self), "sql");
  g_object_set (self, "monospace", TRUE, "wrap-mode", GTK_WRAP_WORD_CHAR, "auto-indent", TRUE,
                "tab-width", 2, "insert-spaces-instead-of-tabs", TRUE, "smart-backspace", TRUE,
                "smart-home-end", GTK_SOURCE_SMART_HOME_END_BEFORE, "has-tooltip", TRUE, NULL);
}
