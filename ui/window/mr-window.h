/* A window: the welcome page, and then one project until the window closes. */

#pragma once

#include <adwaita.h>

#include "window/mr-workbench.h"

#define MR_TYPE_WINDOW (mr_window_get_type ())
G_DECLARE_FINAL_TYPE (MrWindow, mr_window, MR, WINDOW, AdwApplicationWindow)

MrWindow *mr_window_new (GtkApplication *application);

/* Opens a project: in the window that has it already, else in @self if that is vacant, else in a
 * new one. */
void mr_window_open (MrWindow *self, MrOpenKind kind, const char *path);

/* Presents it. If it is new, that waits a moment for mr_window_open(), so that the project is the
 * first thing drawn. */
void mr_window_present_when_open (MrWindow *self);

/* As mr_window_open(), for a new window, which stays hidden unless something goes wrong. */
void mr_window_open_in_background (MrWindow *self, const char *folder);

/* Whether it is hidden while its project goes on. Presenting it ends that. */
gboolean mr_window_is_in_background (MrWindow *self);

/* Closes it after its questions, without the offer to go on in the background. */
void mr_window_quit (MrWindow *self);

/* Closes it without a question. Unsaved text stays in its drafts, and transactions roll back. */
void mr_window_abandon (MrWindow *self);

/* NULL until a project is open. */
MrWorkspace *mr_window_get_workspace (MrWindow *self);
