/* Brings up each view and dialog of the app in turn, and checks that GTK can lay it out. */

#pragma once

#include "harness.h"

/* @part is what has just appeared. */
typedef void (*TourVisit) (const char *name, GtkWidget *part);

void tour_run (TourVisit visit);
