/* Who is using a project's folder. Openings share memory, whose layout and meaning only programs of
 * one build agree on, and a restore needs the folder to itself. */

#pragma once

#include <glib.h>

typedef struct MrLease MrLease;

/* The same in all programs that were built from the same sources of the engine. */
extern const gint64 mr_build_mark;

/* Fails at once, with MR_ERROR_LOCK, while there is a lease of another mark or a sole one. A
 * lease writes nothing, and ends with its process. */
MrLease *mr_lease_share (const char *project, gint64 build_mark, GError **error);

/* Fails likewise while there is any other. */
MrLease *mr_lease_take_sole (const char *project, GError **error);

void mr_lease_release (MrLease *lease);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrLease, mr_lease_release)
