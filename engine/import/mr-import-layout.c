/* What a file's start says of its kind, separator, titles and header. Reading the rest of the file
 * then checks every row against that. */

#include "import/mr-import-private.h"

#include <unistd.h>

#include "load/mr-text-input.h"

#define SAMPLE_RECORDS 500
#define SAMPLE_SIZE ((gsize) 4 * 1024 * 1024)
#define MAX_NOTED_TITLES 5

/* The first records that are not blank, under one separator. */
typedef struct {
  MrRecord *records;
  guint length;
  guint n_fields; /* what most of them have */
  guint width;    /* the most that one of those fills */
  int score;
} Sample;

static gboolean
read_head (MrImport *import, MrArena *arena, MrValue *head, GError **error)
{
  MrTextInput input;
  gboolean is_open = mr_text_input_open (&input, import->fd, &import->format, error);

  if (is_open)
    *head = mr_text_new (arena, input.at, (gsize) (input.end - input.at));
  mr_text_input_clear (&input);
  return is_open;
}

static gboolean
has_byte (const MrValue *text, char byte)
{
  return memchr (text->bytes.data, byte, text->bytes.size) != NULL;
}

static gboolean
has_utf16_mark (int fd)
{
  guint16 mark = 0;

  return pread (fd, &mark, sizeof mark, 0) == sizeof mark && (mark == 0xFEFF || mark == 0xFFFE);
}

/* A CSV file may start with a name such as [id]. */
static gboolean
looks_like_json (const char *file_name, const char *head)
{
  return g_regex_match_simple ("\\.(nd)?jsonl?(\\.gz)?$", file_name, G_REGEX_CASELESS, 0) ||
         g_regex_match_simple ("^\\s*(\\{\\s*[\"'}]|\\{\\s*\\w+\\s*:|\\[\\s*[-\\d\"{\\[\\]])", head,
                               G_REGEX_RAW, 0);
}

static gboolean
choose_format (MrImport *import, GError **error)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  const char *encoding = import->options->encoding;
  const MrFileFormat *usual = mr_file_format_new (
      mr_options_with (NULL, "ENCODING", encoding != NULL ? encoding : "UTF8", import->arena),
      import->arena, error);
  MrFileFormat *format = &import->format;
  MrValue head;

  if (usual == NULL)
    return FALSE;

  *format = *usual;
  format->null_if = (MrList){ 0 };
  format->enclosure = '"';
  format->bare_escape = '\0';
  format->trims_space = TRUE;
  format->n_skipped_lines = import->options->n_skipped_lines;
  if (format->charset == NULL && has_utf16_mark (import->fd))
    return mr_import_fail (error, MR_IMPORT_ERROR_ENCODING, _ ("%s is UTF-16, not UTF-8."),
                           import->file_name);
  if (!read_head (import, arena, &head, error)) {
    g_prefix_error (error, "%s: ", import->file_name);
    return FALSE;
  }
  if (strlen (head.bytes.data) < MIN (head.bytes.size, 8))
    return mr_import_fail (error, MR_IMPORT_ERROR_ENCODING, _ ("%s is not UTF-8 text."),
                           import->file_name);

  if (import->options->separator == NULL && looks_like_json (import->file_name, head.bytes.data)) {
    format->type = MR_FILE_JSON;
    format->strips_outer_array = TRUE;
    format->keeps_digits = TRUE;
  } else if (has_byte (&head, '\r') && !has_byte (&head, '\n')) {
    format->record_delimiter = "\r";
  }
  return TRUE;
}

static guint
count_filled (const MrRecord *record)
{
  guint count = 0;

  for (guint i = 0; i < record->n_fields; i++)
    count += !mr_cell_is_blank (&record->fields[i]);
  return count;
}

/* Each record of the usual length speaks for the separator, and each without it against, unless it
 * can be a title. */
static void
judge (Sample *sample)
{
  gboolean has_begun = FALSE;

  for (guint i = 0; i < sample->length; i++) {
    guint n_fields = sample->records[i].n_fields;
    int count = 0;

    for (guint j = i; j < sample->length && n_fields > 1; j++)
      count += sample->records[j].n_fields == n_fields;
    if (count > sample->score) {
      sample->score = count;
      sample->n_fields = n_fields;
    }
  }

  for (const MrRecord *record = sample->records; record < sample->records + sample->length;
       record++) {
    has_begun |= record->n_fields == sample->n_fields;
    sample->score -= has_begun && record->n_fields == 1;
    if (record->n_fields == sample->n_fields)
      sample->width = MAX (sample->width, count_filled (record));
  }
}

static Sample
take_sample (const MrImport *import, const char *separator, MrArena *arena)
{
  MrFileFormat format = import->format;
  Sample sample = { mr_arena_new0 (arena, MrRecord, SAMPLE_RECORDS), .n_fields = 1 };

  gsize limit = mr_arena_get_size (arena) + SAMPLE_SIZE;

  /* Bad bytes are reported when the rows are read. */
  format.replaces_invalid = TRUE;
  format.skips_blank_lines = TRUE;
  format.field_delimiter = separator;

  g_autoptr (MrRecordReader) reader = mr_record_reader_new (import->fd, &format);
  while (sample.length < SAMPLE_RECORDS && mr_arena_get_size (arena) < limit &&
         mr_record_reader_next (reader, arena, &sample.records[sample.length]))
    sample.length += !mr_record_is_blank (&sample.records[sample.length]);
  judge (&sample);
  return sample;
}

/* The comma comes last and loses a tie, since values hold it far more often than the others. */
static const char *
choose_separator (const MrImport *import)
{
  static const char *const separators[] = { "\t", ";", "|", "," };
  const char *best = "";
  int best_score = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (separators); i++) {
    g_autoptr (MrArena) arena = mr_arena_new ();
    Sample sample = take_sample (import, separators[i], arena);

    /* A header over a single bad row is still a header. */
    int score = 2 * sample.score +
                (sample.score == 0 && sample.n_fields > 1 && sample.records[0].n_fields > 1);
    if (score > best_score) {
      best = separators[i];
      best_score = score;
    }
  }
  return best;
}

static gboolean
is_value (const MrValue *cell)
{
  MrSpelledNumber number;
  MrValue time;

  return !mr_cell_is_blank (cell) && (mr_spelling_read_number (cell, MR_DECIMAL_POINT, &number) ||
                                      mr_spelling_read_number (cell, MR_DECIMAL_COMMA, &number) ||
                                      mr_spelling_read_time (cell, MR_DATES_DMY, &time) ||
                                      mr_spelling_read_time (cell, MR_DATES_MDY, &time) ||
                                      mr_text_is_among (cell, "true false") ||
                                      (cell->bytes.size > 1 && cell->bytes.data[0] == '0' &&
                                       mr_is_digit (cell->bytes.data[1])));
}

static gboolean
is_year (const MrRecord *record, guint field)
{
  const MrValue *cell = field < record->n_fields ? &record->fields[field] : NULL;

  return cell != NULL && is_value (cell) && cell->bytes.size == 4 &&
         (memcmp (cell->bytes.data, "19", 2) == 0 || memcmp (cell->bytes.data, "20", 2) == 0) &&
         mr_is_digit (cell->bytes.data[2]);
}

typedef struct {
  guint n_values;
  guint n_labels; /* words or years that stand over a value of another kind */
} Evidence;

static Evidence
weigh (const Sample *sample, guint index)
{
  const MrRecord *record = &sample->records[index];
  const MrRecord *next = index + 1 < sample->length ? record + 1 : NULL;
  Evidence evidence = { 0 };

  for (guint i = 0; i < record->n_fields; i++) {
    gboolean tops_value = next != NULL && i < next->n_fields && is_value (&next->fields[i]);

    if (!is_value (&record->fields[i]))
      evidence.n_labels += tops_value && !mr_cell_is_blank (&record->fields[i]);
    else if (tops_value && is_year (record, i) && !is_year (next, i))
      evidence.n_labels++;
    else
      evidence.n_values++;
  }
  return evidence;
}

static gboolean
is_title (const Sample *sample, const MrRecord *record)
{
  guint n_filled = count_filled (record);

  if (record->fault != NULL || n_filled >= sample->width)
    return FALSE;
  return record->n_fields < sample->n_fields ||
         (2 * n_filled <= sample->width && !mr_cell_is_blank (&record->fields[0]));
}

/* The header, or the first row if there is none. A partly filled record with values, such as
 * "Exported,2027-03-01,", is a title if a header follows. */
static guint
find_start (const Sample *sample)
{
  guint first = G_MAXUINT;

  for (guint i = 0; i < sample->length; i++) {
    if (is_title (sample, &sample->records[i]))
      continue;
    if (weigh (sample, i).n_values == 0)
      return i;
    first = MIN (first, i);
    if (count_filled (&sample->records[i]) >= sample->width)
      break;
  }
  return first != G_MAXUINT ? first : 0;
}

static gboolean
decide_on_header (MrImport *import, const Sample *sample, guint start, GError **error)
{
  Evidence evidence = weigh (sample, start);

  /* Over words alone, a short line may as well be the header of rows with a stray separator. */
  if (import->options->header == MR_LINE_INFERRED && start > 0 && evidence.n_values == 0 &&
      evidence.n_labels == 0 &&
      sample->records[start - 1].line + 1 == sample->records[start].line) {
    g_set_error_literal (error, MR_IMPORT_ERROR, MR_IMPORT_ERROR_HEADER,
                         _ ("The line may be a header below a title, or a row with more fields "
                            "than the line above it."));
    mr_import_locate (import, sample->records[start].line, NULL, error);
    return FALSE;
  }

  import->has_header = import->options->header == MR_LINE_INFERRED
                           ? evidence.n_values == 0
                           : import->options->header == MR_LINE_PRESENT;
  if (import->has_header || import->options->header == MR_LINE_ABSENT ||
      (start == 0 && evidence.n_labels == 0))
    return TRUE;

  g_set_error_literal (error, MR_IMPORT_ERROR, MR_IMPORT_ERROR_HEADER,
                       start > 0
                           ? _ ("The line holds values, so it seems to be no header, but the "
                                "lines above it have fewer fields.")
                           : _ ("The line holds both names and values, so it may be the header "
                                "or the first row."));
  mr_import_locate (import, sample->records[start].line, NULL, error);
  return FALSE;
}

static void
note_layout (MrImport *import, const Sample *sample, guint start)
{
  const char *separator = import->format.field_delimiter;

  if (*separator == '\0')
    mr_import_note (import, _ ("Each line is one field."));
  else if (*separator == '\t')
    mr_import_note (import, _ ("Tabs separate the fields."));
  else
    mr_import_note (import, _ ("'%s' separates the fields."), separator);

  for (guint i = 0; i < MIN (start, MAX_NOTED_TITLES); i++) {
    const MrValue *text = &sample->records[i].text;
    g_autofree char *valid = g_utf8_make_valid (text->bytes.data, (gssize) text->bytes.size);
    MrValue title = mr_value_text (valid);
    g_autofree char *shown = mr_value_excerpt (&title, NULL);

    mr_import_note (import, _ ("Line %lld is left out as a title: %s"),
                    (long long) sample->records[i].line, shown);
  }
  if (start > MAX_NOTED_TITLES)
    mr_import_note (import, _ ("So are the other lines above the header."));
  if (import->has_header)
    mr_import_note (import, _ ("Line %lld is the header."),
                    (long long) sample->records[start].line);
  else
    mr_import_note (import, _ ("There is no header."));
}

static gboolean
add_columns (MrImport *import, const Sample *sample, const MrRecord *first, GError **error)
{
  guint n_columns = import->has_header ? first->n_fields : MAX (first->n_fields, sample->n_fields);

  for (guint i = 0; i < n_columns; i++) {
    if (!mr_import_add_column (import, import->has_header ? &first->fields[i] : NULL, error))
      return FALSE;
    if (i < first->n_fields && !mr_cell_is_blank (&first->fields[i]))
      import->n_required_fields = i + 1;
  }
  return TRUE;
}

gboolean
mr_import_find_layout (MrImport *import, GError **error)
{
  const MrImportOptions *options = import->options;
  g_autoptr (MrArena) arena = mr_arena_new ();

  if (!choose_format (import, error))
    return FALSE;
  if (mr_import_is_json (import))
    return (options->n_skipped_lines == 0 && options->header != MR_LINE_PRESENT) ||
           mr_unsupported (error, MR_NO_SPAN, _ ("a header or skipped lines in a JSON file"));

  import->format.field_delimiter = options->separator != NULL
                                       ? mr_arena_strdup (import->arena, options->separator)
                                       : choose_separator (import);

  Sample sample = take_sample (import, import->format.field_delimiter, arena);
  if (sample.length == 0)
    return TRUE;

  guint start =
      options->header == MR_LINE_ABSENT || options->n_skipped_lines > 0 ? 0 : find_start (&sample);
  MrRecord *first = &sample.records[start];
  if (!mr_text_is_utf8 (first->text.bytes.data, first->text.bytes.size))
    first->fault = mr_arena_adopt (arena, g_error_new_literal (MR_ERROR, MR_ERROR_BAD_FILE, ""),
                                   (GDestroyNotify) g_error_free);
  if (!mr_import_check_record (import, first, error) ||
      !decide_on_header (import, &sample, start, error))
    return FALSE;

  import->n_leading_records = start + (import->has_header ? 1 : 0);
  note_layout (import, &sample, start);
  return add_columns (import, &sample, first, error);
}

typedef struct {
  MrImportColumn *column;
  gsize offset;
} KeyPlace;

static int
compare_places (gconstpointer a, gconstpointer b)
{
  return MR_COMPARE (((const KeyPlace *) a)->offset, ((const KeyPlace *) b)->offset);
}

/* A parsed object has its keys sorted, so their order is taken from the text. */
void
mr_import_order_keys (MrImport *import)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autoptr (GArray) places = g_array_new (FALSE, FALSE, sizeof (KeyPlace));
  MrValue head;

  if (!read_head (import, arena, &head, NULL))
    return;

  mr_foreach (MrImportColumn, column, &import->loaded) {
    const char *found =
        column->heading != NULL
            ? strstr (head.bytes.data, mr_arena_printf (arena, "\"%s\":", column->heading))
            : NULL;
    KeyPlace place = { column, found != NULL ? (gsize) (found - head.bytes.data) : G_MAXSIZE };

    g_array_append_val (places, place);
  }
  g_array_sort (places, compare_places);
  for (guint i = 0; i < places->len; i++)
    import->loaded.items[i] = g_array_index (places, KeyPlace, i).column;
}
