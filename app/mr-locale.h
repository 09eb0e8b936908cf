/* The user's language, for both programs. */

#pragma once

/* Adopts the locale of the environment, and finds the catalogs, installed or in the build folder.
 */
void mr_locale_init (void);
