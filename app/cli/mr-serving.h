/* The server of millrace-cli serve, and how its user learns to connect. */

#pragma once

#include "millrace.h"

typedef struct MrServing MrServing;

/* Prints the address and where the password is, once drivers can connect. */
MrServing *mr_serving_start (MrProject *project, guint16 port, GError **error);
void mr_serving_stop (MrServing *serving);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrServing, mr_serving_stop)
