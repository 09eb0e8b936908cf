#include "store/mr-spool.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdio.h>

#include "base/mr-fail.h"

#define MAX_ROW_SIZE ((gsize) 1000 * 1000 * 1000) /* as in a table */

#define MAX_BUFFERED_SIZE ((gsize) 4 * 1024 * 1024)

/* Bytes that move to a file when they are many. */
typedef struct {
  GString *buffer;
  FILE *file;
  gsize written;
  GMappedFile *mapping;
  const char *bytes; /* once sealed */
} Tape;

struct MrSpool {
  guint n_columns;
  Tape rows;
  Tape starts; /* gsize: where each row begins */
};

/* A packed row is the end of each value, then the values. Each is a head and its bytes. */
typedef struct {
  guint8 kind;
  guint8 scale;
  gint16 offset;
} Head;

static gsize
fixed_size (const MrValue *value)
{
  if (value->kind == MR_TYPE_NULL)
    return 0;
  if (value->kind == MR_TYPE_BOOLEAN)
    return sizeof value->boolean;
  if (mr_type_is_timestamp (value->kind) ||
      (value->kind == MR_TYPE_NUMBER && value->number != (gint64) value->number))
    return sizeof (MrInt128);
  return sizeof (gint64);
}

void
mr_row_pack (const MrValue *values, guint n_values, GString *packed)
{
  gsize start = packed->len;
  gsize size = n_values * (sizeof (guint32) + sizeof (Head));

  for (guint i = 0; i < n_values; i++)
    size += mr_value_has_bytes (&values[i]) ? values[i].bytes.size : fixed_size (&values[i]);
  g_string_set_size (packed, start + size);

  char *row = packed->str + start;
  guint32 end = n_values * sizeof (guint32);

  for (guint i = 0; i < n_values; i++) {
    const MrValue *value = &values[i];
    Head head = { (guint8) value->kind, value->scale, value->offset };
    gboolean has_bytes = mr_value_has_bytes (value);
    gsize body_size = has_bytes ? value->bytes.size : fixed_size (value);
    gint64 narrow = (gint64) value->number;
    gconstpointer body = has_bytes ? (gconstpointer) value->bytes.data : &value->number;

    memcpy (row + end, &head, sizeof head);
    if (value->kind == MR_TYPE_NUMBER && body_size == sizeof narrow)
      memcpy (row + end + sizeof head, &narrow, sizeof narrow);
    else
      memcpy (row + end + sizeof head, body, body_size);
    end += sizeof head + body_size;
    memcpy (row + i * sizeof end, &end, sizeof end);
  }
}

void
mr_row_read (const char *packed, guint n_values, guint index, MrValue *value)
{
  guint32 start = n_values * sizeof (guint32);
  guint32 end;
  Head head;

  if (index > 0)
    memcpy (&start, packed + (index - 1) * sizeof start, sizeof start);
  memcpy (&end, packed + index * sizeof end, sizeof end);
  memcpy (&head, packed + start, sizeof head);

  const char *body = packed + start + sizeof head;
  gsize size = end - start - sizeof head;

  value->kind = head.kind;
  value->scale = head.scale;
  value->offset = head.offset;
  if (value->kind == MR_TYPE_NUMBER && size == sizeof (gint64)) {
    gint64 narrow;
    memcpy (&narrow, body, sizeof narrow);
    value->number = narrow;
  } else if (mr_value_has_bytes (value)) {
    value->bytes.data = body;
    value->bytes.size = size;
  } else {
    value->number = 0;
    memcpy (&value->number, body, size);
  }
}

MrSpool *
mr_spool_new (guint n_columns)
{
  MrSpool *spool = g_new0 (MrSpool, 1);

  spool->n_columns = n_columns;
  spool->rows.buffer = g_string_new (NULL);
  spool->starts.buffer = g_string_new (NULL);
  return spool;
}

/* Every write was flushed and checked already. */
static void
close_file (FILE *file)
{
  (void) fclose (file);
}

static void
clear_tape (Tape *tape)
{
  g_clear_pointer (&tape->mapping, g_mapped_file_unref);
  g_clear_pointer (&tape->file, close_file);
  g_string_free (tape->buffer, TRUE);
}

void
mr_spool_free (MrSpool *spool)
{
  clear_tape (&spool->rows);
  clear_tape (&spool->starts);
  g_free (spool);
}

static gboolean
fail_to_spill (const char *cause, GError **error)
{
  return mr_fail (error, MR_ERROR_STORE,
                  _ ("Could not keep a large result in a temporary file in %s: %s."),
                  g_get_tmp_dir (), cause);
}

static FILE *
open_unnamed_file (void)
{
  g_autofree char *path = g_build_filename (g_get_tmp_dir (), "millrace-rows-XXXXXX", NULL);
  int descriptor = g_mkstemp_full (path, O_RDWR | O_CLOEXEC, 0600);

  if (descriptor < 0)
    return NULL;
  g_unlink (path);
  return fdopen (descriptor, "w+");
}

static gboolean
spill (Tape *tape, GError **error)
{
  if (tape->file == NULL)
    tape->file = open_unnamed_file ();
  if (tape->file == NULL ||
      fwrite (tape->buffer->str, 1, tape->buffer->len, tape->file) != tape->buffer->len ||
      fflush (tape->file) != 0)
    return fail_to_spill (g_strerror (errno), error);

  tape->written += tape->buffer->len;
  g_string_truncate (tape->buffer, 0);
  return TRUE;
}

static gsize
get_size (const Tape *tape)
{
  return tape->written + tape->buffer->len;
}

static gboolean
spill_if_full (Tape *tape, GError **error)
{
  return tape->buffer->len < MAX_BUFFERED_SIZE || spill (tape, error);
}

gboolean
mr_spool_append (MrSpool *spool, const MrValue *row, GError **error)
{
  gsize start = get_size (&spool->rows);

  if (mr_spool_get_n_rows (spool) == G_MAXINT)
    return mr_fail (error, MR_ERROR_LIMIT,
                    _ ("The statement yields more rows than the limit of %d."), G_MAXINT);

  gsize size = 0;
  for (guint i = 0; i < spool->n_columns; i++)
    size += mr_value_has_bytes (&row[i]) ? row[i].bytes.size : 0;
  if (size > MAX_ROW_SIZE)
    return mr_fail (error, MR_ERROR_LIMIT, _ ("A row is larger than the limit of 1 GB."));

  g_string_append_len (spool->starts.buffer, (const char *) &start, sizeof start);
  mr_row_pack (row, spool->n_columns, spool->rows.buffer);
  return spill_if_full (&spool->rows, error) && spill_if_full (&spool->starts, error);
}

gsize
mr_spool_get_n_rows (const MrSpool *spool)
{
  return get_size (&spool->starts) / sizeof (gsize);
}

static gboolean
seal (Tape *tape, GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (tape->file == NULL) {
    tape->bytes = tape->buffer->str;
    return TRUE;
  }
  if (!spill (tape, error))
    return FALSE;

  tape->mapping = g_mapped_file_new_from_fd (fileno (tape->file), FALSE, &failure);
  if (tape->mapping == NULL)
    return fail_to_spill (failure->message, error);

  tape->bytes = g_mapped_file_get_contents (tape->mapping);
  g_clear_pointer (&tape->file, close_file);
  g_string_free (tape->buffer, TRUE);
  tape->buffer = g_string_new (NULL);
  return TRUE;
}

gboolean
mr_spool_seal (MrSpool *spool, GError **error)
{
  return seal (&spool->rows, error) && seal (&spool->starts, error);
}

const char *
mr_spool_get_packed (const MrSpool *spool, gsize row)
{
  gsize start;

  memcpy (&start, spool->starts.bytes + row * sizeof start, sizeof start);
  return spool->rows.bytes + start;
}

MrValue
mr_spool_get (const MrSpool *spool, gsize row, guint column)
{
  return mr_row_get (mr_spool_get_packed (spool, row), spool->n_columns, column);
}

void
mr_spool_get_row (const MrSpool *spool, gsize row, MrValue *values)
{
  const char *packed = mr_spool_get_packed (spool, row);

  for (guint column = 0; column < spool->n_columns; column++)
    mr_row_read (packed, spool->n_columns, column, &values[column]);
}
