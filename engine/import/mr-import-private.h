/* An import in three steps: the layout from the file's start, a survey of all its values, and the
 * load. The last two see the file as rows of cells. */

#pragma once

#include <sys/stat.h>

#include "base/mr-fail.h"
#include "import/mr-spelling.h"
#include "load/mr-record-reader.h"
#include "statement/mr-session-private.h"
#include "value/mr-text.h"

#define MR_MAX_IMPORTED_COLUMNS MR_MAX_TABLE_COLUMNS

/* A program writes a FLOAT with up to so many digits, of which the last may be noise. */
#define MR_FLOAT_PRINTED_DIGITS 17

/* An MrDecimalMark or an MrDateOrder indexes the readings of a column, so the first is unused. */
#define MR_N_READINGS 4

/* A value to name in a message. Its line is 0 if there is none. */
typedef struct {
  gint64 line;
  char text[96];
} MrExample;

/* How a column fares when it is read in one way. */
typedef struct {
  gint64 n_fits;
  gint64 n_misfits;
  MrExample misfit; /* the first */

  guint kinds; /* of its times, a bit for each MrTypeKind */
  gint64 whole_digits;
  gint64 scale;
  gint64 significant_digits;
  gboolean has_decimals;
  gunichar grouping;
} MrReading;

typedef struct {
  MrReading readings[MR_N_READINGS];
  MrExample disputes[MR_N_READINGS][MR_N_READINGS]; /* a value on which two of them differ */
} MrReadings;

typedef struct {
  const char *heading; /* as in the file; NULL for none */
  const char *name;    /* in the table */

  gint64 n_values;
  gint64 n_booleans;
  guint kinds; /* of its cells */
  MrReadings numbers;
  MrReadings times;

  gboolean is_new;
  MrType type; /* MR_TYPE_NULL until it is known, and for a column that is left out */
  MrDecimalMark decimal_mark;
  MrDateOrder date_order;
} MrImportColumn;

struct MrImport {
  MrArena *arena;
  const char *file_name;
  int fd;
  struct stat file;
  const MrImportOptions *options; /* only while it is planned */
  GPtrArray *notes;

  MrFileFormat format;
  MrList nulls;
  gboolean pads_rows;
  gboolean has_header;
  guint n_leading_records; /* titles and the header */
  gint64 footer_line;      /* 0 for none */
  guint n_required_fields;
  MrList columns;   /* MrImportColumn, in the order of the file's fields */
  GHashTable *keys; /* for JSON: each key to its column's position, from 1 */
  gint64 n_rows;

  MrObject *table; /* as it was; NULL if it is created */
  const char *table_name;
  MrList loaded;      /* the columns that the INSERT lists */
  MrList definitions; /* the statements before it */
  const char *insert;
  const char *sql;
  MrResult *preview;
};

#define mr_import_fail(error, code, ...)                                                           \
  (g_set_error (error, MR_IMPORT_ERROR, code, __VA_ARGS__), FALSE)
#define mr_import_note(import, ...) g_ptr_array_add ((import)->notes, g_strdup_printf (__VA_ARGS__))

static inline gboolean
mr_import_is_json (const MrImport *import)
{
  return import->format.type == MR_FILE_JSON;
}

/* "orders.csv, line 3, column PRICE: " before the message. @column is nullable. */
void mr_import_locate (const MrImport *import, gint64 line, const MrImportColumn *column,
                       GError **error);

/* mr-import-layout.c */

/* Sets the format, and the columns of a header. */
gboolean mr_import_find_layout (MrImport *import, GError **error);

/* Puts the columns of a JSON file in the order of their keys' first appearance. */
void mr_import_order_keys (MrImport *import);

/* mr-import-rows.c */

/* @heading is nullable. */
MrImportColumn *mr_import_add_column (MrImport *import, const MrValue *heading, GError **error);

gboolean mr_cell_is_blank (const MrValue *cell);
gboolean mr_record_is_blank (const MrRecord *record);
gboolean mr_import_check_record (const MrImport *import, const MrRecord *record, GError **error);

/* Takes the last record that is not blank for a footer. */
gboolean mr_import_find_footer (MrImport *import, GCancellable *cancellable, GError **error);

typedef struct {
  gint64 line;
  MrValue *cells;          /* one for each column: text, or what a JSON member holds */
  MrArena *arena;          /* lasts as long as they do */
  gboolean is_last_wanted; /* the visitor may set it */
} MrImportRow;

typedef gboolean (*MrRowVisitor) (MrImport *import, MrImportRow *row, gpointer user_data,
                                  GError **error);

/* Adds columns as it meets them, and tells @watch of its progress. */
gboolean mr_import_read_rows (MrImport *import, MrRowVisitor visit, gpointer user_data,
                              const MrImportWatch *watch, GError **error);

/* mr-import-survey.c */

gboolean mr_import_survey (MrImport *import, const MrImportWatch *watch, GError **error);

/* Chooses how each loaded column is read, and its type unless it has one. */
gboolean mr_import_settle_types (MrImport *import, GError **error);

/* mr-import-load.c */

gboolean mr_import_make_preview (MrImport *import, const MrSettings *settings, GError **error);
