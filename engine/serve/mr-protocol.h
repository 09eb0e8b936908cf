/* Reading the JSON of drivers' requests, and writing that of the replies. */

#pragma once

#include "base/mr-fail.h"
#include "value/mr-json.h"

/* @body, unpacked if it @is_gzip, as a VARIANT in @arena. More than @limit bytes are
 * MR_ERROR_LIMIT. An empty body is SQL NULL. */
gboolean mr_protocol_read (GBytes *body, gboolean is_gzip, gsize limit, MrArena *arena,
                           MrValue *json, GError **error);

/* A member as a value of its own kind; SQL NULL if it is missing or @object is none. */
MrValue mr_protocol_get (const MrValue *object, const char *key);

/* A string, number or flag as text; NULL for anything else, and for a string with a NUL. */
const char *mr_protocol_to_text (const MrValue *value, MrArena *arena);
const char *mr_protocol_get_text (const MrValue *object, const char *key, MrArena *arena);
gboolean mr_protocol_get_flag (const MrValue *object, const char *key);

/* Each appends a member to the object that @json has open, after a comma where one is due. A NULL
 * @text is null. */
void mr_protocol_add_key (GString *json, const char *key);
void mr_protocol_add_text (GString *json, const char *key, const char *text);
void mr_protocol_add_number (GString *json, const char *key, gint64 number);

/* A reply is an envelope around the members of its "data". */
GString *mr_protocol_begin_reply (void);
GString *mr_protocol_end_reply (GString *json, gboolean succeeded, const char *code,
                                const char *message);

/* 32 unguessable letters and digits. */
char *mr_protocol_new_secret (void);

/* Takes the same time wherever the two differ. @given is nullable. */
gboolean mr_protocol_secret_matches (const char *secret, const char *given);
