#include "base/mr-fail.h"

typedef struct {
  MrSpan span;
  MrPosition position;
  char code[8]; /* empty for that of its kind */
  gboolean is_traced;
  MrMissingName missing;
} MrErrorPrivate;

static void
mr_error_private_init (MrErrorPrivate *place)
{
  *place = (MrErrorPrivate){ 0 };
}

static void
mr_error_private_copy (const MrErrorPrivate *from, MrErrorPrivate *to)
{
  *to = *from;
  to->missing.name = g_strdup (from->missing.name);
}

static void
mr_error_private_clear (MrErrorPrivate *place)
{
  g_free (place->missing.name);
}

G_DEFINE_EXTENDED_ERROR (MrError, mr_error)

/* Codes from 900001 up are Millrace's own: Snowflake has no such error, or documents no code. */
static const struct {
  const char *code;
  const char *sqlstate;
} identities[] = {
  [MR_ERROR_UNSUPPORTED] = { "000002", "0A000" },
  [MR_ERROR_NOT_PORTABLE] = { "900001", "42601" },
  [MR_ERROR_LIMIT] = { "900002", "54000" },
  [MR_ERROR_SYNTAX] = { "001003", "42000" },
  [MR_ERROR_COMPILATION] = { "900003", "42601" },
  [MR_ERROR_INVALID_IDENTIFIER] = { "000904", "42000" },
  [MR_ERROR_AMBIGUOUS_COLUMN] = { "002028", "42601" },
  [MR_ERROR_DUPLICATE_NAME] = { "002025", "42S21" },
  [MR_ERROR_NOT_GROUPED] = { "000979", "42601" },
  [MR_ERROR_UNKNOWN_FUNCTION] = { "002140", "42601" },
  [MR_ERROR_ARGUMENT_COUNT] = { "000939", "22023" },
  [MR_ERROR_ARGUMENT_TYPE] = { "001044", "42P13" },
  [MR_ERROR_TYPE_MISMATCH] = { "002023", "22000" },
  [MR_ERROR_COLUMN_COUNT] = { "002020", "21S01" },
  [MR_ERROR_NOT_FOUND] = { "002003", "42S02" },
  [MR_ERROR_HIDDEN] = { "002003", "42S02" },
  [MR_ERROR_ACCESS] = { "003001", "42501" },
  [MR_ERROR_ALREADY_EXISTS] = { "002002", "42710" },
  [MR_ERROR_NO_CONTEXT] = { "090105", "22000" },
  [MR_ERROR_INVALID_PROPERTY] = { "001008", "22023" },
  [MR_ERROR_INVALID_ARGUMENT] = { "900004", "22023" },
  [MR_ERROR_DIVISION_BY_ZERO] = { "100051", "22012" },
  [MR_ERROR_BAD_NUMBER] = { "100038", "22018" },
  [MR_ERROR_OUT_OF_RANGE] = { "100039", "22003" },
  [MR_ERROR_OVERFLOW] = { "100046", "22003" },
  [MR_ERROR_BAD_BOOLEAN] = { "100037", "22018" },
  [MR_ERROR_BAD_BINARY] = { "100115", "22000" },
  [MR_ERROR_BAD_DATE] = { "100040", "22007" },
  [MR_ERROR_BAD_TIME] = { "100108", "22007" },
  [MR_ERROR_BAD_TIMESTAMP] = { "100035", "22007" },
  [MR_ERROR_BAD_JSON] = { "100069", "22P02" },
  [MR_ERROR_BAD_VARIANT_CAST] = { "100071", "22000" },
  [MR_ERROR_TOO_LONG] = { "100078", "22000" },
  [MR_ERROR_NULL_IN_COLUMN] = { "100072", "22000" },
  [MR_ERROR_MANY_ROWS] = { "090150", "22000" },
  [MR_ERROR_DUPLICATE_ROW] = { "100090", "42P18" },
  [MR_ERROR_STREAM_STALE] = { "091901", "01000" },
  [MR_ERROR_TIME_TRAVEL] = { "000708", "02000" },
  [MR_ERROR_NO_SUCH_VERSION] = { "000707", "02000" },
  [MR_ERROR_NO_SUCH_RESULT] = { "000709", "02000" },
  [MR_ERROR_TASK] = { "900005", "55000" },
  [MR_ERROR_NOTIFICATION] = { "900020", "55000" },
  [MR_ERROR_NO_VARIABLE] = { "002211", "02000" },
  [MR_ERROR_NO_BIND] = { "002049", "42601" },
  [MR_ERROR_STATEMENT_COUNT] = { "000008", "0A000" },
  [MR_ERROR_SCRIPT] = { "900040", "P0000" },
  [MR_ERROR_RAISED] = { "-20000", "P0001" },
  [MR_ERROR_TRANSACTION_SCOPE] = { "900041", "25000" },
  [MR_ERROR_JAVASCRIPT] = { "100132", "P0000" },
  [MR_ERROR_JAVASCRIPT_SYNTAX] = { "100131", "P0000" },
  [MR_ERROR_JAVASCRIPT_SQL] = { "100183", "P0000" },
  [MR_ERROR_FILE] = { "900080", "58030" },
  [MR_ERROR_BAD_FILE] = { "900081", "22000" },
  [MR_ERROR_FIELD_COUNT] = { "100080", "22000" },
  [MR_ERROR_COMMAND] = { "900020", "38000" },
  [MR_ERROR_COMMAND_REFUSED] = { "900021", "42501" },
  [MR_ERROR_CANCELLED] = { "000604", "57014" },
  [MR_ERROR_TIMEOUT] = { "000630", "57014" },
  [MR_ERROR_LOCK] = { "000625", "57014" },
  [MR_ERROR_STORE] = { "900006", "58030" },
  [MR_ERROR_INTERNAL] = { "000603", "XX000" },
};

static MrErrorKind
kind_of (const GError *error)
{
  return error->domain == MR_ERROR ? (MrErrorKind) error->code : MR_ERROR_INTERNAL;
}

static MrErrorPrivate *
place_of (const GError *error)
{
  return error != NULL && error->domain == MR_ERROR ? mr_error_get_private (error) : NULL;
}

const char *
mr_error_get_code (const GError *error)
{
  const MrErrorPrivate *place = place_of (error);

  return place != NULL && place->code[0] != '\0' ? place->code : identities[kind_of (error)].code;
}

void
mr_error_set_code (GError **error, int code)
{
  MrErrorPrivate *place = error != NULL ? place_of (*error) : NULL;

  if (place != NULL)
    g_snprintf (place->code, sizeof place->code, "%d", code);
}

void
mr_error_note_missing (GError **error, guint kind, gint64 parent_id, const char *name)
{
  MrErrorPrivate *place = error != NULL ? place_of (*error) : NULL;

  if (place != NULL && place->missing.name == NULL)
    place->missing = (MrMissingName){ g_strdup (name), kind, parent_id };
}

MrMissingName *
mr_error_get_missing (const GError *error)
{
  MrErrorPrivate *place = place_of (error);

  return place != NULL ? &place->missing : NULL;
}

void
mr_error_trace (GError **error, const char *origin)
{
  MrErrorPrivate *place = error != NULL ? place_of (*error) : NULL;

  if (place != NULL && !place->is_traced) {
    place->is_traced = TRUE;
    g_prefix_error (error, "%s: ", origin);
  }
}

const char *
mr_error_get_sqlstate (const GError *error)
{
  return identities[kind_of (error)].sqlstate;
}

MrSpan
mr_error_get_span (const GError *error)
{
  const MrErrorPrivate *place = place_of (error);

  return place != NULL ? place->span : MR_NO_SPAN;
}

MrPosition
mr_error_get_position (const GError *error)
{
  const MrErrorPrivate *place = place_of (error);

  return place != NULL ? place->position : (MrPosition){ 0, 0 };
}

void
mr_error_set (GError **error, MrErrorKind kind, MrSpan span, const char *format, ...)
{
  if (error == NULL)
    return;

  va_list arguments;
  va_start (arguments, format);
  g_propagate_error (error, g_error_new_valist (MR_ERROR, (int) kind, format, arguments));
  va_end (arguments);
  mr_error_relocate (error, span);
}

void
mr_error_set_unsupported (GError **error, MrSpan span, const char *feature)
{
  /* Translators: %s is SQL, or a noun phrase such as "named windows". */
  mr_error_set (error, MR_ERROR_UNSUPPORTED, span, _ ("Unsupported feature: %s."), feature);
}

void
mr_error_locate (GError **error, MrSpan span)
{
  if (error != NULL && mr_error_get_span (*error).end == 0)
    mr_error_relocate (error, span);
}

void
mr_error_relocate (GError **error, MrSpan span)
{
  MrErrorPrivate *place = error != NULL ? place_of (*error) : NULL;

  if (place != NULL)
    place->span = span;
}

MrPosition
mr_position_advance (MrPosition origin, const char *text, guint32 offset)
{
  for (guint32 i = 0; i < offset && text[i] != '\0'; i++) {
    gboolean ends_line = text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n');
    gboolean continues_character = (text[i] & 0xC0) == 0x80;

    if (ends_line)
      origin = (MrPosition){ origin.line + 1, 1 };
    else if (!continues_character)
      origin.column++;
  }
  return origin;
}

void
mr_error_resolve_position (GError **error, const char *text, MrPosition origin)
{
  MrErrorPrivate *place = error != NULL ? place_of (*error) : NULL;

  if (place != NULL)
    place->position = mr_position_advance (origin, text, place->span.start);
}
