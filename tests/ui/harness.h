/* Drives the real window on a private X server, with a scratch home folder. */

#pragma once

#include "window/mr-window.h"

/* Call these first and last. No thread may be running at the start. */
void harness_start (void);
void harness_stop (void);

/* In place of harness_start(), which leaves the app without a session bus. */
void harness_start_on_bus (const char *address);

/* Likewise, but the app shows its widgets to screen readers on that bus. */
void harness_start_with_screen_reader (const char *address);

/* Stands in for a service of the desktop, whose one interface @xml describes. */
GDBusConnection *harness_serve (const char *address, const char *name, const char *path,
                                const char *xml, GDBusInterfaceMethodCallFunc answer);

/* Runs the main loop until @condition holds. Only a hang reaches the deadline. */
#define WAIT_UNTIL(condition)                                                                      \
  do {                                                                                             \
    gint64 since_ = g_get_monotonic_time ();                                                       \
    while (!(condition))                                                                           \
      harness_iterate (since_, #condition, G_STRLOC);                                              \
  } while (0)

void harness_iterate (gint64 since, const char *condition, const char *place);

/* Runs the main loop until nothing else is ready to run. */
void harness_wait_until_idle (void);

/* A window on the welcome page. */
MrWindow *harness_new_window (void);

/* A window on the project @name in ~/Millrace. With @sql, that is its worksheet main.sql. */
MrWindow *harness_open_project (const char *name, const char *sql);

char *harness_project_path (const char *name, const char *file);

/* Closes a window that has no unsaved text, stopping its work, and waits until its workspace has
 * been freed. */
void harness_close_window (MrWindow *window);
void harness_wait_for_no_window (void);

/* The first widget on screen at or under @root that has @type and shows @text, or NULL. A text
 * matches if a label contains it; NULL matches anything. */
gpointer harness_find (gpointer root, GType type, const char *text);
gboolean harness_shows (gpointer root, const char *text);

/* The same, but it waits for one. */
gpointer harness_await (gpointer root, GType type, const char *text);

/* Waits for a sensitive widget whose tooltip starts with @tooltip. */
gpointer harness_await_tool (gpointer root, const char *tooltip);

/* Waits for a window of @type, or the dialog, that shows @text. */
gpointer harness_await_window (GType type, const char *text);
GtkWindow *harness_await_dialog (const char *text);

/* Real pointer and key events, by xdotool. A button is found by its whole label. */
void harness_click (gpointer widget);
void harness_click_at (gpointer widget, graphene_point_t point);
void harness_click_button (gpointer root, const char *label);
/* Moves the pointer to a place in @widget's own coordinates, which may lie outside it. */
void harness_point (gpointer widget, double x, double y);

/* @verb is "mousedown", "mouseup" or "click"; buttons 4 and 5 turn the wheel. */
void harness_mouse (const char *verb, int button);
void harness_double_click (void);
void harness_hold (const char *key, gboolean down);
void harness_press (const char *keys);
void harness_type (const char *text);

MrWorksheet *harness_get_worksheet (MrWindow *window);
gboolean harness_buffer_holds (GtkTextBuffer *buffer, const char *expected);

/* Replaces the current worksheet's text, presses the keys for Run All, and waits for the end. */
void harness_run_sql (MrWindow *window, const char *sql);

/* The newest attempt of @task in @state with at least that @number, or NULL. */
const MrAttemptInfo *harness_find_attempt (MrWindow *window, const char *task, MrAttemptState state,
                                           guint number);
