/* The engine's messages in the user's language.
 *
 * Errors, notices and log lines are data: scripts match on them through SQLERRM, history stores
 * them, and another process reads them later. So the engine writes them in English whatever the
 * locale, and a front end translates one at the moment it shows it to a person. */

#pragma once

#include <glib.h>

/* Translates each line of @message that the engine wrote. Other text stays as it is. */
char *mr_translate (const char *message);
