/* Completion of keywords, functions, objects and columns, for a source view. */

#include "common/mr-completer.h"

#include "common/mr-format.h"

#define MAX_PROPOSALS 500
#define MAX_DETAIL_CHARS 44

/* How much text around the cursor is read, in characters. */
#define MAX_BEFORE 1000000
#define MAX_AFTER 65536

#define MR_TYPE_PROPOSAL (mr_proposal_get_type ())
G_DECLARE_FINAL_TYPE (MrProposal, mr_proposal, MR, PROPOSAL, GObject)

#define MR_TYPE_COMPLETER (mr_completer_get_type ())
G_DECLARE_FINAL_TYPE (MrCompleter, mr_completer, MR, COMPLETER, GObject)

struct _MrProposal {
  GObject parent_instance;
  GPtrArray *suggestions; /* keeps the next one */
  const MrSuggestion *suggestion;
  char *text; /* in the case that the user is typing in */
};

struct _MrCompleter {
  GObject parent_instance;
  MrAdviser *adviser;
  MrProposal *first; /* of the newest list; nullable */
  GtkWidget *list;   /* weak: the popover that shows it */
};

static void provider_init (GtkSourceCompletionProviderInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (MrProposal, mr_proposal, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (GTK_SOURCE_TYPE_COMPLETION_PROPOSAL, NULL))
G_DEFINE_FINAL_TYPE_WITH_CODE (MrCompleter, mr_completer, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (GTK_SOURCE_TYPE_COMPLETION_PROVIDER,
                                                      provider_init))

static void
mr_proposal_finalize (GObject *object)
{
  g_ptr_array_unref (MR_PROPOSAL (object)->suggestions);
  g_free (MR_PROPOSAL (object)->text);
  G_OBJECT_CLASS (mr_proposal_parent_class)->finalize (object);
}

static void
mr_proposal_class_init (MrProposalClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mr_proposal_finalize;
}

static void
mr_proposal_init (MrProposal *self)
{
}

static gboolean
is_word_character (gunichar c)
{
  return g_unichar_isalnum (c) || c == '_' || c == '$';
}

static void
move_to_word_start (GtkTextIter *place)
{
  for (GtkTextIter before = *place; gtk_text_iter_backward_char (&before) &&
                                    is_word_character (gtk_text_iter_get_char (&before));)
    *place = before;
}

static GtkTextBuffer *
buffer_of (GtkSourceCompletionContext *context)
{
  return GTK_TEXT_BUFFER (gtk_source_completion_context_get_buffer (context));
}

/* What has been typed of the word at the cursor. */
static void
find_word (GtkTextBuffer *buffer, GtkTextIter *start, GtkTextIter *end)
{

  gtk_text_buffer_get_iter_at_mark (buffer, end, gtk_text_buffer_get_insert (buffer));
  *start = *end;
  move_to_word_start (start);
}

static char *
get_typed (GtkSourceCompletionContext *context)
{
  GtkTextIter start, end;

  find_word (buffer_of (context), &start, &end);
  return gtk_text_iter_get_slice (&start, &end);
}

/* Where @typed is in @text: at its start, else at the start of one of its parts. Or -1. */
static int
find_typed (const char *text, const char *typed)
{
  gsize size = strlen (typed);

  for (const char *at = text; *at != '\0'; at++)
    if ((at == text || (size > 1 && strchr ("_$ ", at[-1]) != NULL) ||
         (at == text + 1 && text[0] == '"')) &&
        g_ascii_strncasecmp (at, typed, size) == 0)
      return (int) (at - text);
  return -1;
}

static MrProposal *
new_proposal (GPtrArray *suggestions, const MrSuggestion *suggestion, const char *typed)
{
  MrProposal *proposal = g_object_new (MR_TYPE_PROPOSAL, NULL);
  gboolean is_lower = typed[0] != '\0' ? strpbrk (typed, G_CSET_A_2_Z) == NULL
                                       : suggestion->kind < MR_SUGGESTION_KEYWORD;

  proposal->suggestions = g_ptr_array_ref (suggestions);
  proposal->suggestion = suggestion;
  proposal->text = is_lower && suggestion->text[0] != '"' ? g_ascii_strdown (suggestion->text, -1)
                                                          : g_strdup (suggestion->text);
  return proposal;
}

/* A list cannot point at a place that is out of sight. */
static gboolean
is_cursor_in_sight (GtkTextView *view)
{
  GdkRectangle cursor, visible;

  gtk_text_view_get_cursor_locations (view, NULL, &cursor, NULL);
  gtk_text_view_get_visible_rect (view, &visible);
  return cursor.y + cursor.height > visible.y && cursor.y < visible.y + visible.height;
}

static void
refilter (GtkSourceCompletionProvider *provider, GtkSourceCompletionContext *context,
          GListModel *model)
{
  GPtrArray *suggestions = g_object_get_data (G_OBJECT (model), "suggestions");
  g_autoptr (GPtrArray) proposals = g_ptr_array_new_with_free_func (g_object_unref);
  g_autofree char *typed = get_typed (context);
  gboolean is_asked_for = gtk_source_completion_context_get_activation (context) ==
                          GTK_SOURCE_COMPLETION_ACTIVATION_USER_REQUESTED;

  for (int inner = 0; inner <= 1; inner++) {
    for (guint i = 0; i < suggestions->len && proposals->len < MAX_PROPOSALS; i++) {
      const MrSuggestion *suggestion = suggestions->pdata[i];
      int place = find_typed (suggestion->text, typed);

      if (place >= 0 && (place > 1) == inner)
        g_ptr_array_add (proposals, new_proposal (suggestions, suggestion, typed));
    }
  }
  GtkWidget *view = GTK_WIDGET (gtk_source_completion_context_get_view (context));
  if (!gtk_widget_is_focus (view) || !is_cursor_in_sight (GTK_TEXT_VIEW (view)))
    g_ptr_array_set_size (proposals, 0);
  /* A list of nothing but the word itself would only be in the way. */
  if (proposals->len == 1 && !is_asked_for &&
      g_ascii_strcasecmp (MR_PROPOSAL (proposals->pdata[0])->text, typed) == 0)
    g_ptr_array_set_size (proposals, 0);
  MrProposal *first = proposals->len > 0 ? proposals->pdata[0] : NULL;
  g_set_object (&MR_COMPLETER (provider)->first, first);
  g_list_store_splice (G_LIST_STORE (model), 0, g_list_model_get_n_items (model), proposals->pdata,
                       proposals->len);
}

static void
on_suggested (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  GtkSourceCompletionContext *context = g_task_get_task_data (task);
  GPtrArray *suggestions = mr_adviser_finish (result);
  GListStore *store = g_list_store_new (MR_TYPE_PROPOSAL);

  g_object_set_data_full (G_OBJECT (store), "suggestions",
                          suggestions != NULL ? suggestions : g_ptr_array_new (),
                          (GDestroyNotify) g_ptr_array_unref);
  if (gtk_source_completion_context_get_buffer (context) != NULL)
    refilter (g_task_get_source_object (task), context, G_LIST_MODEL (store));
  g_task_return_pointer (task, store, g_object_unref);
}

static void
on_window_pressed (GtkEventController *clicks)
{
  GtkWidget *window = gtk_event_controller_get_widget (clicks);
  GtkWidget *focus = gtk_root_get_focus (GTK_ROOT (window));
  GdkSurface *surface = gdk_event_get_surface (gtk_event_controller_get_current_event (clicks));

  if (GTK_SOURCE_IS_VIEW (focus) && surface == gtk_native_get_surface (GTK_NATIVE (window)))
    gtk_source_completion_hide (gtk_source_view_get_completion (GTK_SOURCE_VIEW (focus)));
}

/* The list takes no grab, and many a click leaves the focus where it is. */
static void
close_lists_on_click (GtkWidget *window)
{
  if (g_object_get_data (G_OBJECT (window), "completer-clicks") != NULL)
    return;

  GtkEventController *clicks = g_object_new (GTK_TYPE_GESTURE_CLICK, "button", 0,
                                             "propagation-phase", GTK_PHASE_CAPTURE, NULL);
  g_signal_connect (clicks, "pressed", G_CALLBACK (on_window_pressed), NULL);
  gtk_widget_add_controller (window, clicks);
  g_object_set_data (G_OBJECT (window), "completer-clicks", clicks);
}

static void
populate_async (GtkSourceCompletionProvider *provider, GtkSourceCompletionContext *context,
                GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  GTask *task = g_task_new (provider, cancellable, callback, user_data);
  GtkTextIter start, end;
  find_word (buffer_of (context), &start, &end);

  GtkTextIter first = start;

  close_lists_on_click (GTK_WIDGET (
      gtk_widget_get_root (GTK_WIDGET (gtk_source_completion_context_get_view (context)))));
  g_task_set_task_data (task, g_object_ref (context), g_object_unref);
  gtk_text_iter_backward_chars (&first, MAX_BEFORE);
  gtk_text_iter_forward_chars (&end, MAX_AFTER);

  mr_adviser_suggest (MR_COMPLETER (provider)->adviser, gtk_text_iter_get_slice (&first, &end),
                      gtk_text_iter_get_offset (&start) - gtk_text_iter_get_offset (&first),
                      cancellable, on_suggested, task);
}

static GListModel *
populate_finish (GtkSourceCompletionProvider *provider, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

static gboolean
is_trigger (GtkSourceCompletionProvider *provider, const GtkTextIter *after, gunichar c)
{
  GtkTextIter start = *after;

  gtk_text_iter_backward_char (&start);
  move_to_word_start (&start);
  return (c == '.' || c == '$') && (g_unichar_isalpha (gtk_text_iter_get_char (&start)) ||
                                    gtk_text_iter_get_char (&start) == '_');
}

static void
show_name (GtkSourceCompletionCell *cell, const MrProposal *proposal, const char *typed)
{
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();
  PangoAttribute *bold = pango_attr_weight_new (PANGO_WEIGHT_BOLD);
  int place = find_typed (proposal->text, typed);

  bold->start_index = MAX (place, 0);
  bold->end_index = place >= 0 ? place + strlen (typed) : 0;
  pango_attr_list_insert (attributes, bold);
  gtk_source_completion_cell_set_text_with_attributes (cell, proposal->text, attributes);
}

static void
display (GtkSourceCompletionProvider *provider, GtkSourceCompletionContext *context,
         GtkSourceCompletionProposal *item, GtkSourceCompletionCell *cell)
{
  static const char *const icons[] = {
    [MR_SUGGESTION_COLUMN] = "mr-column-symbolic",
    [MR_SUGGESTION_TABLE] = "mr-table-symbolic",
    [MR_SUGGESTION_VIEW] = "mr-view-symbolic",
    [MR_SUGGESTION_STREAM] = "mr-stream-symbolic",
    [MR_SUGGESTION_TASK] = "mr-graph-symbolic",
    [MR_SUGGESTION_OBJECT] = "mr-worksheet-symbolic",
    [MR_SUGGESTION_CONTAINER] = "mr-database-symbolic",
    [MR_SUGGESTION_KEYWORD] = "mr-keyword-symbolic",
    [MR_SUGGESTION_FUNCTION] = "mr-function-symbolic",
  };
  const MrSuggestion *suggestion = MR_PROPOSAL (item)->suggestion;
  gboolean is_function = suggestion->kind == MR_SUGGESTION_FUNCTION;
  g_autofree char *text = NULL;

  g_set_weak_pointer (&MR_COMPLETER (provider)->list,
                      gtk_widget_get_ancestor (GTK_WIDGET (cell), GTK_TYPE_POPOVER));
  switch (gtk_source_completion_cell_get_column (cell)) {
  case GTK_SOURCE_COMPLETION_COLUMN_ICON:
    gtk_source_completion_cell_set_icon_name (cell, icons[suggestion->kind]);
    return;
  case GTK_SOURCE_COMPLETION_COLUMN_TYPED_TEXT:
    text = get_typed (context);
    show_name (cell, MR_PROPOSAL (item), text);
    return;
  case GTK_SOURCE_COMPLETION_COLUMN_AFTER: {
    const char *detail = is_function ? strchr (suggestion->detail, '(') : suggestion->detail;

    text = detail != NULL ? mr_format_excerpt (detail, MAX_DETAIL_CHARS) : NULL;
    break;
  }
  case GTK_SOURCE_COMPLETION_COLUMN_COMMENT:
    text = g_strdup (suggestion->help);
    break;
  case GTK_SOURCE_COMPLETION_COLUMN_DETAILS:
    if (suggestion->help != NULL)
      text = g_strjoin ("\n", suggestion->detail, suggestion->help, NULL);
    break;
  default:
    break;
  }
  gtk_source_completion_cell_set_text (cell, text);
}

static void
insert (GtkTextBuffer *buffer, const MrProposal *proposal)
{
  GtkTextIter start, end;

  find_word (buffer, &start, &end);
  gboolean adds_parentheses =
      proposal->suggestion->takes_input && gtk_text_iter_get_char (&end) != '(';
  g_autofree char *text = g_strconcat (proposal->text, adds_parentheses ? "()" : "", NULL);

  gtk_text_buffer_begin_user_action (buffer);
  gtk_text_buffer_delete (buffer, &start, &end);
  gtk_text_buffer_insert (buffer, &start, text, -1);
  if (adds_parentheses && !g_str_has_suffix (proposal->suggestion->detail, "()")) {
    gtk_text_iter_backward_char (&start);
    gtk_text_buffer_place_cursor (buffer, &start);
  }
  gtk_text_buffer_end_user_action (buffer);
}

static void
activate (GtkSourceCompletionProvider *provider, GtkSourceCompletionContext *context,
          GtkSourceCompletionProposal *item)
{
  insert (buffer_of (context), MR_PROPOSAL (item));
}

static gboolean
on_tab (GtkWidget *view, GVariant *arguments, gpointer user_data)
{
  MrCompleter *self = user_data;
  GtkSourceCompletion *completion = gtk_source_view_get_completion (GTK_SOURCE_VIEW (view));

  if (self->first == NULL || self->list == NULL || !gtk_widget_get_visible (self->list))
    return GDK_EVENT_PROPAGATE;

  g_autoptr (MrProposal) first = g_steal_pointer (&self->first);
  gtk_source_completion_block_interactive (completion);
  gtk_source_completion_hide (completion);
  insert (gtk_text_view_get_buffer (GTK_TEXT_VIEW (view)), first);
  gtk_source_completion_unblock_interactive (completion);
  return GDK_EVENT_STOP;
}

static void
provider_init (GtkSourceCompletionProviderInterface *iface)
{
  iface->populate_async = populate_async;
  iface->populate_finish = populate_finish;
  iface->refilter = refilter;
  iface->is_trigger = is_trigger;
  iface->display = display;
  iface->activate = activate;
}

static void
mr_completer_finalize (GObject *object)
{
  MrCompleter *self = MR_COMPLETER (object);

  g_object_unref (self->adviser);
  g_clear_object (&self->first);
  g_clear_weak_pointer (&self->list);
  G_OBJECT_CLASS (mr_completer_parent_class)->finalize (object);
}

static void
mr_completer_class_init (MrCompleterClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mr_completer_finalize;
}

static void
mr_completer_init (MrCompleter *self)
{
}

/* An input method chooses among its candidates with the keys that the list would take. */
static void
on_preedit_changed (GtkSourceView *view, const char *preedit)
{
  if (*preedit != '\0')
    gtk_source_completion_hide (gtk_source_view_get_completion (view));
}

void
mr_completer_install (GtkSourceView *view, MrAdviser *adviser)
{
  MrCompleter *self = g_object_new (MR_TYPE_COMPLETER, NULL);
  GtkEventController *keys = gtk_shortcut_controller_new ();

  /* Before the completion adds its own, which thereby go first. */
  gtk_event_controller_set_propagation_phase (keys, GTK_PHASE_CAPTURE);
  gtk_shortcut_controller_add_shortcut (
      GTK_SHORTCUT_CONTROLLER (keys),
      gtk_shortcut_new (gtk_keyval_trigger_new (GDK_KEY_Tab, 0),
                        gtk_callback_action_new (on_tab, self, g_object_unref)));
  gtk_widget_add_controller (GTK_WIDGET (view), keys);
  g_signal_connect (view, "preedit-changed", G_CALLBACK (on_preedit_changed), NULL);

  GtkSourceCompletion *completion = gtk_source_view_get_completion (view);
  self->adviser = g_object_ref (adviser);
  gtk_source_completion_add_provider (completion, GTK_SOURCE_COMPLETION_PROVIDER (self));
  g_object_set (completion, "page-size", 8, NULL);

  GtkEventController *focus = gtk_event_controller_focus_new ();
  g_signal_connect_object (focus, "leave", G_CALLBACK (gtk_source_completion_hide), completion,
                           G_CONNECT_SWAPPED);
  gtk_widget_add_controller (GTK_WIDGET (view), focus);
}
