/* The parts of the window that need no display. */

#include "canvas/mr-caption.h"
#include "canvas/mr-layout.h"
#include "canvas/mr-naming.h"
#include "common/mr-format.h"
#include "common/mr-status.h"
#include "editor/mr-pick.h"
#include "mr-test-sql.h"

static void
assert_text (char *actual, const char *expected)
{
  g_assert_cmpstr (actual, ==, expected);
  g_free (actual);
}

static void
test_format (void)
{
  assert_text (mr_format_duration (999), "<1 ms");
  assert_text (mr_format_duration (12345), "12 ms");
  assert_text (mr_format_duration (1440000), "1.4 s");
  assert_text (mr_format_duration (125000000), "2 min 5 s");
  assert_text (mr_format_countdown (-5000000), "0:00");
  assert_text (mr_format_countdown (41000001), "0:42");
  assert_text (mr_format_countdown (G_TIME_SPAN_HOUR + 5 * G_TIME_SPAN_MINUTE), "1 h 5 min");
  assert_text (mr_format_countdown (10 * G_TIME_SPAN_MINUTE), "10:00");
  assert_text (mr_format_countdown (10 * G_TIME_SPAN_MINUTE + 1), "11 min");
  assert_text (mr_format_countdown (G_TIME_SPAN_HOUR - G_TIME_SPAN_SECOND), "1 h");
  assert_text (mr_format_countdown (G_TIME_SPAN_DAY), "24 h");
  assert_text (mr_format_stopwatch (3900), "1:05:00");
  assert_text (mr_format_countdown (3 * G_TIME_SPAN_DAY), "3 days");
  assert_text (mr_format_excerpt ("  a\n\t b", 10), "a b");
  assert_text (mr_format_excerpt ("東京都", 2), "東京…");
  assert_text (mr_format_cause ("Uncaught exception of type 'E' on line 4, column 2 of P: a: b", 9),
               "a: b");
  assert_text (mr_format_cause ("Bad date: x", 20), "Bad date: x");
  assert_text (mr_format_shorten ("a\n\xff\xe6", 10), "a\n\uFFFD\uFFFD");
}

static void
test_finalizer_status (void)
{
  g_autoptr (GArray) parents = g_array_new (FALSE, FALSE, sizeof (gint64));
  MrTaskInfo task = { .parents = parents };

  g_assert_cmpint (mr_status_of_task (&task), ==, MR_STATUS_READY);
  task.finalizes = 1;
  g_assert_cmpint (mr_status_of_task (&task), ==, MR_STATUS_SUSPENDED);
}

static void
test_pick_at (void)
{
  /* The cursor is at the bar. */
  static const char *const cases[][2] = {
    { "|one; two", "one" },       { "one|; two", "one" },          { "one;| two", "one" },
    { "one; |two", "two" },       { "one; -- why|\ntwo", "one" },  { "one;\n|\ntwo", "one" },
    { "one\n;|\ntwo", "one" },    { "one;\n-- why|\ntwo", "two" }, { "one;\n|  two", "two" },
    { "one;\ntwo;\n\n|", "two" }, { "|\n\none; two", "one" },      { "one ';|'; two", "one ';'" },
    { "-- nothing|", NULL },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_auto (GStrv) halves = g_strsplit (cases[i][0], "|", 2);
    g_autofree char *text = g_strjoinv ("", halves);
    g_autoptr (GPtrArray) script = mr_pick_at (text, strlen (halves[0]));

    g_assert_cmpuint (script->len, ==, cases[i][1] != NULL);
    if (script->len > 0)
      g_assert_cmpstr (((MrStatement *) script->pdata[0])->text, ==, cases[i][1]);
  }
}

static void
test_pick_range (void)
{
  const char *text = "zero;\n'é'; one;\n  two; three";
  g_autoptr (GPtrArray) script =
      mr_pick_range (text, strstr (text, " one") - text, strstr (text, "three") - text);
  const MrStatement *one = g_ptr_array_index (script, 0);
  const MrStatement *two = g_ptr_array_index (script, 1);

  g_assert_cmpuint (script->len, ==, 2);
  g_assert_cmpuint (one->position.line, ==, 2);
  g_assert_cmpuint (one->position.column, ==, 6);
  g_assert_cmpuint (two->position.line, ==, 3);
  g_assert_cmpuint (two->position.column, ==, 3);
  g_assert_true (g_str_has_prefix (text + two->offset, "two"));
}

static MrLayout *computed;

static void
on_computed (GObject *source, GAsyncResult *result, gpointer user_data)
{
  computed = mr_layout_compute_finish (result);
  g_assert_nonnull (computed);
}

static const graphene_rect_t *
bounds_of (const MrLayout *layout, gint64 id)
{
  return &g_array_index (layout->nodes, MrLayoutNode, id).bounds;
}

static void
check_layout (const MrLayout *layout)
{
  graphene_rect_t whole = { .size = layout->size };

  graphene_rect_inset (&whole, -1, -1);
  for (guint a = 0; a < layout->nodes->len; a++) {
    g_assert_true (graphene_rect_contains_rect (&whole, bounds_of (layout, a)));
    for (guint b = 0; b < a; b++)
      g_assert_false (
          graphene_rect_intersection (bounds_of (layout, a), bounds_of (layout, b), NULL));
  }
  for (guint i = 0; i < layout->edges->len; i++) {
    const MrLayoutEdge *edge = &g_array_index (layout->edges, MrLayoutEdge, i);

    g_assert_cmpuint (edge->points->len % 3, ==, 1);
    g_assert_cmpfloat (bounds_of (layout, edge->from)->origin.x, <,
                       bounds_of (layout, edge->to)->origin.x);
    g_assert_cmpfloat_with_epsilon (edge->tip.x, bounds_of (layout, edge->to)->origin.x, 4);
  }
}

static void
compute (MrLayout *layout)
{
  mr_layout_compute (layout, NULL, on_computed);
  while (computed == NULL)
    g_main_context_iteration (NULL, TRUE);
  check_layout (computed);
}

/* Forests of every kind that is laid out differently: small, many separate graphs, and large. */
static void
test_layout (void)
{
  static const int shapes[][2] = { { 1, 1 }, { 12, 1 }, { 30, 9 }, { 1100, 2 } };
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (guint i = 0; i < G_N_ELEMENTS (shapes); i++) {
    MrLayout *layout = mr_layout_new ();

    for (int id = 0; id < shapes[i][0]; id++) {
      mr_layout_add_node (layout, id, 240, 130);
      if (id >= shapes[i][1])
        mr_layout_add_edge (layout, g_rand_int_range (random, 0, id), id);
    }
    compute (layout);
    g_clear_pointer (&computed, mr_layout_free);
  }
}

/* Separate graphs read like text, in the order of their roots. */
static void
test_layout_order (void)
{
  static const int counts[] = { 2, 4, 5, 12, 40 };

  for (guint i = 0; i < 2 * G_N_ELEMENTS (counts); i++) {
    int n_roots = counts[i / 2];
    MrLayout *layout = mr_layout_new ();

    for (int id = 0; id < n_roots; id++)
      mr_layout_add_node (layout, id, 240, 130);
    for (int id = 1; i % 2 == 1 && id < n_roots; id += 3) {
      mr_layout_add_node (layout, n_roots + id / 3, 240, 130);
      mr_layout_add_edge (layout, id, n_roots + id / 3);
    }
    compute (layout);
    for (int id = 1; id < n_roots; id++) {
      graphene_point_t before = bounds_of (computed, id - 1)->origin;
      graphene_point_t place = bounds_of (computed, id)->origin;

      if (place.y < before.y + 130 && (place.y < before.y - 1 || place.x < before.x + 240))
        g_error ("Root %d of %d is at %g, %g, after %g, %g", id, n_roots, place.x, place.y,
                 before.x, before.y);
    }
    g_clear_pointer (&computed, mr_layout_free);
  }
}

static void
test_sibling_order (void)
{
  MrLayout *layout = mr_layout_new ();

  for (int id = 0; id < 13; id++) {
    mr_layout_add_node (layout, id, 240, 130);
    if (id > 0)
      mr_layout_add_edge (layout, (id - 1) / 3, id);
  }
  compute (layout);
  for (int id = 2; id < 13; id++)
    if (id != 4)
      g_assert_cmpfloat (bounds_of (computed, id)->origin.y, >,
                         bounds_of (computed, id - 1)->origin.y);
  g_clear_pointer (&computed, mr_layout_free);
}

/* Routing all of its edges would overflow graphviz's stack. */
static void
test_layout_of_long_edges (void)
{
  MrLayout *layout = mr_layout_new ();

  for (int id = 0; id < 1000; id++) {
    mr_layout_add_node (layout, id, 240, 130);
    if (id > 0)
      mr_layout_add_edge (layout, id - 1, id);
    if (id > 1)
      mr_layout_add_edge (layout, 0, id);
  }
  compute (layout);
  g_clear_pointer (&computed, mr_layout_free);
}

static void
test_body_opening (void)
{
  g_assert_cmpstr (mr_caption_skip_opening ("BEGIN\n  BEGIN TRANSACTION;\n  CALL p();"), ==,
                   "CALL p();");
  g_assert_cmpstr (mr_caption_skip_opening ("begin\n\tCALL p();"), ==, "CALL p();");
  g_assert_cmpstr (mr_caption_skip_opening ("beginning > 0"), ==, "beginning > 0");
}

static void
test_typed_names (void)
{
  static const char *const cases[][2] = {
    { " load ", "D.\"a.b\".LOAD" },
    { "s.load", "D.S.LOAD" },
    { "x . s.\"Lo\"\"ad\"", "X.S.\"Lo\"\"ad\"" },
    { "daily load; DROP", "D.\"a.b\".\"daily load; DROP\"" },
    { "select", "D.\"a.b\".\"SELECT\"" },
    { "", NULL },
    { "a.", NULL },
    { ".a", NULL },
    { "\"open", NULL },
    { "a.b.c.d", NULL },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *name = NULL;

    assert_text (mr_naming_qualify (cases[i][0], "D.\"a.b\"", &name), cases[i][1]);
  }
}

static void
select_one (gpointer session)
{
  mr_assert_rows (session, "SELECT 1", "1");
}

static void
test_thread_guard (void)
{
  if (!g_test_subprocess ()) {
    g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_DEFAULT);
    g_test_trap_assert_failed ();
    g_test_trap_assert_stderr ("*Allowed outside the loop*The GTK thread ran SQL*");
    return;
  }

  g_autoptr (MrProject) project =
      mr_test_open_project ((MrProjectOptions){ .folder = g_get_home_dir (), .create = TRUE });
  g_autoptr (MrSession) session = mr_test_new_session (project, "test");

  select_one (session);
  g_printerr ("Allowed outside the loop\n");
  g_idle_add_once (select_one, session);
  g_main_context_iteration (NULL, TRUE);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add_func ("/parts/format", test_format);
  g_test_add_func ("/parts/finalizer-status", test_finalizer_status);
  g_test_add_func ("/parts/pick-at", test_pick_at);
  g_test_add_func ("/parts/pick-range", test_pick_range);
  g_test_add_func ("/parts/layout", test_layout);
  g_test_add_func ("/parts/layout-order", test_layout_order);
  g_test_add_func ("/parts/layout-sibling-order", test_sibling_order);
  g_test_add_func ("/parts/layout-of-long-edges", test_layout_of_long_edges);
  g_test_add_func ("/parts/body-opening", test_body_opening);
  g_test_add_func ("/parts/typed-names", test_typed_names);
  g_test_add_func ("/parts/thread-guard", test_thread_guard);
  return g_test_run ();
}
