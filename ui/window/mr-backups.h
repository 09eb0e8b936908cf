/* The actions win.back-up and win.restore. */

#pragma once

#include "window/mr-window.h"

void mr_backups_install_actions (GtkWidgetClass *window_class);
