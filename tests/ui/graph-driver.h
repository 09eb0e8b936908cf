/* Works the graph of the real window by pointer and keyboard. */

#pragma once

#include "canvas/mr-canvas.h"
#include "harness.h"

typedef struct {
  MrWindow *window;
  MrWorkspace *workspace;
  GtkWidget *view;
  MrCanvas *canvas;
} Graph;

#define EXPECT(graph, shape) WAIT_UNTIL (catalog_is (graph, shape))

Graph open_graph (const char *name, const char *sql);
const MrNode *find_node (const Graph *graph, const char *name);
const MrTaskInfo *get_task (const Graph *graph, const char *name);
GtkWidget *await_card (const Graph *graph, const char *name);

/* "A B<A C<A<B F!A", from the catalog as it is drawn; a star marks a resumed task. */
gboolean catalog_is (const Graph *graph, const char *expected);
gboolean was_sent (const Graph *graph, const char *sql);

/* At shares of the card's width and height. It follows the card until the view is at rest. */
void point_at_card (const Graph *graph, const char *name, double across, double down);
void point_at_emptiness (const Graph *graph);
void start_link (const Graph *graph, const char *name);
void link_cards (const Graph *graph, const char *from, const char *to, const char *hint);
void accept_prompt (const Graph *graph, const char *heading, const char *verb);
void click_tool (const Graph *graph, const char *tooltip);
void choose_item (const Graph *graph, const char *label);
void open_menu (const Graph *graph, const char *name);
void select_card (const Graph *graph, const char *name);
void run_sql (const Graph *graph, const char *sql);
void set_body (const Graph *graph, const char *name, const char *body);
