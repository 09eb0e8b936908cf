/* The tasks and the flow of their data, in graphviz's language and as it draws them. */

#include <gvc.h>

#include "base/mr-fail.h"
#include "export/mr-exporting.h"
#include "export/mr-graphviz-name.h"
#include "notify/mr-library.h"
#include "statement/mr-task-definition.h"

#define LINE_CHARS 48

/* Above this, dot's full effort takes seconds. */
#define MANY_NODES 1500

#define STYLE                                                                                      \
  "  graph [rankdir=LR, nodesep=0.3, ranksep=0.6, pad=0.3]\n"                                      \
  "  node [shape=box, style=\"rounded,filled\", margin=\"0.2,0.1\", fontname=\"sans-serif\",\n"    \
  "        fontsize=12, fontcolor=\"#241f31\", color=\"#3584e4\", fillcolor=\"#eef4fd\"]\n"        \
  "  edge [color=\"#5e5c64\", penwidth=1.4, arrowsize=0.7]\n"
#define HASTE "  graph [nslimit=0.2, nslimit1=0.2, mclimit=0.1, splines=line]\n"
#define DATA_NODE ", color=\"#c061cb\", fillcolor=\"#fbf4fc\""
#define SUSPENDED_NODE ", color=\"#9a9996\", fillcolor=\"#f6f5f4\""
#define DATA_EDGE "color=\"#c061cb\", penwidth=1"

/* For a label in graphviz's HTML, where a backslash still starts an escape. */
static const char *
escape (MrExporting *exporting, const char *text)
{
  char *line = g_strstrip (mr_flatten_text (exporting->arena, text));

  if (g_utf8_strlen (line, -1) > LINE_CHARS)
    line = mr_say (exporting, "%.*s…", (int) (g_utf8_offset_to_pointer (line, LINE_CHARS) - line),
                   line);

  g_autofree char *markup = g_markup_escape_text (*line != '\0' ? line : "␣", -1);
  g_autoptr (GString) label = g_string_new (markup);

  g_string_replace (label, "\\", "\\\\", 0);
  g_string_replace (label, "&apos;", "'", 0);
  return mr_arena_strdup (exporting->arena, label->str);
}

static void
append_node (MrExporting *exporting, GString *text, const MrObject *object, const MrList *lines,
             const char *style)
{
  g_string_append_printf (text, "  n%" G_GINT64_FORMAT " [label=<<b>%s</b>", object->id,
                          escape (exporting, object->name));
  mr_foreach (const char, line, lines)
    g_string_append_printf (text, "<br/><font point-size=\"10\" color=\"#5e5c64\">%s</font>",
                            escape (exporting, line));
  g_string_append_printf (text, ">%s]\n", style);
}

static void
append_edge (GString *text, gint64 from, gint64 to, const char *style)
{
  g_string_append_printf (text, "  n%" G_GINT64_FORMAT " -> n%" G_GINT64_FORMAT "%s\n", from, to,
                          style);
}

static void
append_task (MrExporting *exporting, GString *text, const MrObject *task, const MrObject *root)
{
  const char *schedule = mr_object_get_string (task, "SCHEDULE");
  const char *condition = mr_object_get_string (task, MR_TASK_CONDITION);
  gint64 n_retries = mr_task_get_policy (exporting->catalog, task, root).retries;
  gboolean is_resumed = mr_exporting_is_resumed (exporting, task);
  MrList lines = { 0 };

  if (schedule != NULL)
    mr_list_add (exporting->arena, &lines, schedule);
  if (mr_task_is_finalizer (task))
    mr_list_add (exporting->arena, &lines, _ ("Finalizer"));
  if (condition != NULL)
    mr_list_add (exporting->arena, &lines, mr_say (exporting, "WHEN %s", condition));
  if (n_retries > 0)
    mr_list_add (exporting->arena, &lines,
                 mr_say (exporting, "RETRIES = %" G_GINT64_FORMAT, n_retries));
  if (!is_resumed)
    mr_list_add (exporting->arena, &lines, _ ("Suspended"));
  append_node (exporting, text, task, &lines, is_resumed ? "" : SUSPENDED_NODE);
}

static gboolean
has (GHashTable *ids, const gint64 *id)
{
  return g_hash_table_contains (ids, id);
}

/* What the tasks in @shown read and write, and the streams, views and pipes that feed those. */
static void
add_data (MrExporting *exporting, GHashTable *shown, MrList *objects)
{
  const GPtrArray *links = exporting->lineage->links;

  for (guint known = G_MAXUINT; known != objects->len;) {
    known = objects->len;
    for (guint i = 0; i < links->len; i++) {
      const MrLineageLink *link = links->pdata[i];
      const MrObject *from = mr_catalog_get (exporting->catalog, link->from);
      const MrObject *to = mr_catalog_get (exporting->catalog, link->to);
      const MrObject *added = NULL;

      if (from == NULL || to == NULL)
        continue;
      if (from->kind != MR_OBJECT_TASK && !has (shown, &from->id) && has (shown, &to->id))
        added = from;
      else if (to->kind != MR_OBJECT_TASK && !has (shown, &to->id) &&
               (exporting->root == NULL ||
                (from->kind == MR_OBJECT_TASK && has (shown, &from->id))))
        added = to;
      if (added != NULL) {
        g_hash_table_add (shown, (gpointer) &added->id);
        mr_list_add (exporting->arena, objects, added);
      }
    }
  }
}

static void
append_edges (MrExporting *exporting, GString *text, const MrList *tasks, GHashTable *shown)
{
  const GPtrArray *links = exporting->lineage->links;

  mr_foreach (MrObject, task, tasks) {
    gsize n_parents;
    const gint64 *parents = mr_task_get_parents (task, &n_parents);

    for (gsize i = 0; i < n_parents; i++)
      if (has (shown, &parents[i]))
        append_edge (text, parents[i], task->id,
                     mr_task_is_finalizer (task) ? " [style=dotted]" : " [weight=4]");
  }
  for (guint i = 0; i < links->len; i++) {
    const MrLineageLink *link = links->pdata[i];

    if (has (shown, &link->from) && has (shown, &link->to))
      append_edge (text, link->from, link->to,
                   link->triggers ? " [" DATA_EDGE "]" : " [" DATA_EDGE ", style=dashed]");
  }
}

static GString *
write_dot (MrExporting *exporting)
{
  g_autoptr (GHashTable) shown = g_hash_table_new (g_int64_hash, g_int64_equal);
  GString *text = g_string_new ("digraph pipeline {\n" STYLE "\n");
  MrList tasks = { 0 }, objects = { 0 };

  mr_foreach (MrObject, root, &exporting->roots) {
    MrList graph = mr_exporting_list_graph (exporting, root);

    mr_foreach (MrObject, task, &graph) {
      if (!g_hash_table_add (shown, &task->id))
        continue;
      mr_list_add (exporting->arena, &tasks, task);
      append_task (exporting, text, task, root);
    }
  }
  add_data (exporting, shown, &objects);
  mr_foreach (MrObject, object, &objects) {
    MrList lines = { 0 };

    mr_list_add (exporting->arena, &lines, mr_object_kind_get_label (object->kind));
    append_node (exporting, text, object, &lines, DATA_NODE);
  }
  g_string_append_c (text, '\n');
  append_edges (exporting, text, &tasks, shown);
  g_string_append_printf (text, "%s}\n", g_hash_table_size (shown) > MANY_NODES ? HASTE : "");
  return text;
}

gboolean
mr_write_dot (MrExporting *exporting, GError **error)
{
  mr_exporting_add_file (exporting, mr_exporting_name_file (exporting, "pipeline", "dot"),
                         write_dot (exporting));
  return TRUE;
}

#define GRAPHVIZ_FUNCTIONS(X)                                                                      \
  X (ag, memread) X (ag, close) X (gv, Context) X (gv, Layout) X (gv, Render) X (gv, FreeLayout)

static struct {
  GRAPHVIZ_FUNCTIONS (MR_LIBRARY_MEMBER)
} graphviz;

static GVC_t *context;

static void
set_up_graphviz (void)
{
  context = graphviz.Context ();
}

gboolean
mr_write_svg (MrExporting *exporting, GError **error)
{
  static const char *const symbols[] = { GRAPHVIZ_FUNCTIONS (MR_LIBRARY_SYMBOL) NULL };
  static MrLibrary library = { GRAPHVIZ_LIBRARY, symbols, &graphviz, set_up_graphviz };

  if (!mr_library_load (&library, error))
    return FALSE;

  g_autoptr (GString) dot = write_dot (exporting);
  g_autofree char *svg = NULL;
  size_t size = 0;
  FILE *stream = open_memstream (&svg, &size);
  Agraph_t *graph = graphviz.memread (dot->str);
  gboolean is_drawn = stream != NULL && graph != NULL &&
                      graphviz.Layout (context, graph, "dot") == 0 &&
                      graphviz.Render (context, graph, "svg", stream) == 0;

  if (graph != NULL) {
    graphviz.FreeLayout (context, graph);
    graphviz.close (graph);
  }
  if (stream == NULL || fclose (stream) != 0 || !is_drawn)
    return mr_fail (error, MR_ERROR_INTERNAL,
                    _ ("Graphviz could not draw the graph. Check that its plugins are installed."));
  mr_exporting_add_file (exporting, mr_exporting_name_file (exporting, "pipeline", "svg"),
                         g_string_new_len (svg, (gssize) size));
  return TRUE;
}
