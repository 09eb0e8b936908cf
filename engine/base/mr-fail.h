/* Raising errors inside the engine. */

#pragma once

#include <libintl.h>

#include "mr-error.h"

/* In the engine these only mark a text, which stays English until mr_translate() shows it. Text
 * that SQL can never see, and that is not stored, calls gettext() itself. */
#define _(text) (text)
#define N_(text) (text)

#define MR_NO_SPAN ((MrSpan){ 0, 0 })

void mr_error_set (GError **error, MrErrorKind kind, MrSpan span, const char *format, ...)
    G_GNUC_PRINTF (4, 5);

/* Set @error and yield FALSE, so that a caller can `return mr_fail (…)`. */
#define mr_fail(error, kind, ...) (mr_error_set (error, kind, MR_NO_SPAN, __VA_ARGS__), FALSE)
#define mr_fail_at(error, kind, span, ...) (mr_error_set (error, kind, span, __VA_ARGS__), FALSE)

/* The same for functions that return a pointer. */
#define mr_null_at(error, kind, span, ...) (mr_error_set (error, kind, span, __VA_ARGS__), NULL)

/* Refuses @feature by name, as in "PIVOT is not supported." */
void mr_error_set_unsupported (GError **error, MrSpan span, const char *feature);
#define mr_unsupported(error, span, feature)                                                       \
  (mr_error_set_unsupported (error, span, feature), FALSE)

/* Gives an exception of the user's its number. */
void mr_error_set_code (GError **error, int code);

/* What was looked for in the catalog, so that a near name can be suggested later, when it is known
 * who will read the error. */
typedef struct {
  char *name; /* the error's own; NULL if nothing was */
  guint kind;
  gint64 parent_id;
} MrMissingName;

void mr_error_note_missing (GError **error, guint kind, gint64 parent_id, const char *name);

/* NULL for no @error, or one of another domain. */
MrMissingName *mr_error_get_missing (const GError *error);

/* Puts @origin before the message, unless that tells already where the error left a block. */
void mr_error_trace (GError **error, const char *origin);

/* Gives a set error @span unless it has a place already: the innermost place wins. */
void mr_error_locate (GError **error, MrSpan span);

/* Replaces the place, for an error raised in other text such as a view's definition. */
void mr_error_relocate (GError **error, MrSpan span);

/* The position of byte @offset of @text, which starts at @origin. */
MrPosition mr_position_advance (MrPosition origin, const char *text, guint32 offset);

/* Turns the span of a set error into a position, where @text starts at @origin of its script. */
void mr_error_resolve_position (GError **error, const char *text, MrPosition origin);
