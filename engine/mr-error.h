/* Errors with Snowflake's code and SQLSTATE, and a place in the SQL text. */

#pragma once

#include <glib.h>

#define MR_ERROR (mr_error_quark ())

/* Each kind has a fixed vendor code and SQLSTATE; see the table in base/mr-error.c. */
typedef enum {
  MR_ERROR_UNSUPPORTED, /* valid Snowflake that Millrace lacks; the message names it */
  MR_ERROR_NOT_PORTABLE,
  MR_ERROR_LIMIT,
  MR_ERROR_SYNTAX,
  MR_ERROR_COMPILATION, /* a compilation fault with no kind of its own */
  MR_ERROR_INVALID_IDENTIFIER,
  MR_ERROR_AMBIGUOUS_COLUMN,
  MR_ERROR_DUPLICATE_NAME,
  MR_ERROR_NOT_GROUPED,
  MR_ERROR_UNKNOWN_FUNCTION,
  MR_ERROR_ARGUMENT_COUNT,
  MR_ERROR_ARGUMENT_TYPE,
  MR_ERROR_TYPE_MISMATCH,
  MR_ERROR_COLUMN_COUNT,
  MR_ERROR_NOT_FOUND,
  MR_ERROR_HIDDEN, /* it exists, but the role has no privilege on it */
  MR_ERROR_ACCESS,
  MR_ERROR_ALREADY_EXISTS,
  MR_ERROR_NO_CONTEXT,
  MR_ERROR_INVALID_PROPERTY,
  MR_ERROR_INVALID_ARGUMENT, /* a value that a function cannot take */
  MR_ERROR_DIVISION_BY_ZERO,
  MR_ERROR_BAD_NUMBER,
  MR_ERROR_OUT_OF_RANGE,
  MR_ERROR_OVERFLOW,
  MR_ERROR_BAD_BOOLEAN,
  MR_ERROR_BAD_BINARY,
  MR_ERROR_BAD_DATE,
  MR_ERROR_BAD_TIME,
  MR_ERROR_BAD_TIMESTAMP,
  MR_ERROR_BAD_JSON,
  MR_ERROR_BAD_VARIANT_CAST,
  MR_ERROR_TOO_LONG,
  MR_ERROR_NULL_IN_COLUMN,
  MR_ERROR_MANY_ROWS,
  MR_ERROR_DUPLICATE_ROW,
  MR_ERROR_STREAM_STALE,
  MR_ERROR_TIME_TRAVEL,
  MR_ERROR_NO_SUCH_VERSION,
  MR_ERROR_NO_SUCH_RESULT,
  MR_ERROR_TASK,
  MR_ERROR_NOTIFICATION,
  MR_ERROR_NO_VARIABLE,
  MR_ERROR_NO_BIND,
  MR_ERROR_STATEMENT_COUNT,
  MR_ERROR_SCRIPT, /* a misuse of Scripting that shows only when it runs */
  MR_ERROR_RAISED, /* an exception of the user's, whose code is its own */
  MR_ERROR_TRANSACTION_SCOPE,
  MR_ERROR_JAVASCRIPT,
  MR_ERROR_JAVASCRIPT_SYNTAX,
  MR_ERROR_JAVASCRIPT_SQL, /* a statement's failure that a procedure did not catch */
  MR_ERROR_FILE,           /* a file or folder cannot be reached */
  MR_ERROR_BAD_FILE,       /* it is not as its format says */
  MR_ERROR_FIELD_COUNT,
  MR_ERROR_COMMAND,
  MR_ERROR_COMMAND_REFUSED,
  MR_ERROR_CANCELLED,
  MR_ERROR_TIMEOUT,
  MR_ERROR_LOCK,
  MR_ERROR_STORE,
  MR_ERROR_INTERNAL,
} MrErrorKind;

/* Bytes [start, end) of one statement's text. An empty span at 0 means "no place". */
typedef struct {
  guint32 start;
  guint32 end;
} MrSpan;

/* Lines and columns count from 1, and columns count characters. */
typedef struct {
  guint line;
  guint column;
} MrPosition;

GQuark mr_error_quark (void);

/* These take an error of any domain. */
const char *mr_error_get_code (const GError *error);
const char *mr_error_get_sqlstate (const GError *error);
MrSpan mr_error_get_span (const GError *error);

/* The place in the script. Every error from mr_session_execute() has one; else line is 0. */
MrPosition mr_error_get_position (const GError *error);
