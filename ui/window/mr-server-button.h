/* The header's button for serving the project to drivers: a switch, and how to connect. */

#pragma once

#include <adwaita.h>

#include "model/mr-workspace.h"

#define MR_TYPE_SERVER_BUTTON (mr_server_button_get_type ())
G_DECLARE_FINAL_TYPE (MrServerButton, mr_server_button, MR, SERVER_BUTTON, AdwBin)

/* It is hidden until then. */
void mr_server_button_start (MrServerButton *self, MrWorkspace *workspace);
