/* Shows a project as another program would take it, with what that would not get, and saves it. */

#pragma once

#include <adwaita.h>

#include "model/mr-workspace.h"

#define MR_TYPE_EXPORT_DIALOG (mr_export_dialog_get_type ())
G_DECLARE_FINAL_TYPE (MrExportDialog, mr_export_dialog, MR, EXPORT_DIALOG, AdwWindow)

/* Tells of a saved export in the window around @origin. */
void mr_export_dialog_show (GtkWidget *origin, MrWorkspace *workspace);

/* Saves what is shown: one file at @path, or several in that folder, after asking about any that
 * they would replace. */
void mr_export_dialog_save (MrExportDialog *self, const char *path);
