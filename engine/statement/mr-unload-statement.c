/* COPY INTO a stage. No file appears until the whole query has run, and a stream's offset moves
 * only after that, so a crash may repeat rows but never loses any. */

#include "statement/mr-load-statements.h"

#include "load/mr-draft.h"
#include "load/mr-record-writer.h"

#define DEFAULT_FILE_SIZE ((gint64) 16 * 1024 * 1024)
#define FLUSH_SIZE ((gint64) 64 * 1024)

static const MrOption unload_options[] = {
  { "OVERWRITE", MR_OPTION_FLAG },
  { "SINGLE", MR_OPTION_FLAG },
  { "MAX_FILE_SIZE", MR_OPTION_COUNT },
  { "INCLUDE_QUERY_ID", MR_OPTION_FLAG },
  { "DETAILED_OUTPUT", MR_OPTION_FLAG },
  { "HEADER", MR_OPTION_FLAG },
  { "VALIDATION_MODE", MR_OPTION_CHOICE, NULL, "RETURN_ROWS" },
  { "FILE_FORMAT", MR_OPTION_NESTED },
  { "STORAGE_INTEGRATION", MR_OPTION_NESTED },
  { "CREDENTIALS", MR_OPTION_NESTED },
  { "ENCRYPTION", MR_OPTION_NESTED },
  { NULL },
};

typedef struct {
  MrDraft *draft;
  const char *path;
  gint64 n_rows;
} Part;

typedef struct {
  MrExecution *execution;
  const MrCompiled *query;
  MrOptions *options;
  const MrLocation *location;
  MrFolder *folder;
  const MrFileFormat *format;
  const char *stem; /* that the names of its files start with */
  gint64 size_limit;
  MrRecordWriter *writer;
  GString *text;
  MrList parts;
  Part *open_part;
  gint64 n_bytes; /* before compression */
} Unload;

static gboolean
is_set (const Unload *unload, const char *option)
{
  return mr_options_get_flag (unload->options, option, FALSE);
}

static const char *
choose_stem (const Unload *unload)
{
  MrArena *arena = unload->execution->arena;
  const char *prefix = unload->location->prefix;
  gboolean is_folder = *prefix == '\0' || g_str_has_suffix (prefix, "/");
  const char *stem = mr_arena_printf (arena, "%s%s", prefix, is_folder ? "data" : "");
  g_autofree char *uuid = g_uuid_string_random ();

  return is_set (unload, "INCLUDE_QUERY_ID") ? mr_arena_printf (arena, "%s_%s", stem, uuid) : stem;
}

static const char *
name_part (const Unload *unload)
{
  const MrFileFormat *format = unload->format;
  const char *extension = format->extension != NULL     ? format->extension
                          : format->type == MR_FILE_CSV ? "csv"
                                                        : "json";
  const char *ending = format->compression == MR_COMPRESSION_NONE          ? ""
                       : format->compression == MR_COMPRESSION_DEFLATE     ? ".deflate"
                       : format->compression == MR_COMPRESSION_RAW_DEFLATE ? ".raw_deflate"
                                                                           : ".gz";

  return is_set (unload, "SINGLE")
             ? unload->stem
             : mr_arena_printf (unload->execution->arena, "%s_0_0_%u.%s%s", unload->stem,
                                unload->parts.len, extension + (*extension == '.'), ending);
}

static gboolean
begin_part (Unload *unload, GError **error)
{
  MrArena *arena = unload->execution->arena;
  Part part = { mr_draft_new (unload->folder, unload->format->compression, arena, error),
                name_part (unload) };
  guint n_columns = unload->query->program->outputs.len;

  if (part.draft == NULL)
    return FALSE;

  unload->open_part = mr_arena_memdup (arena, &part, sizeof part);
  mr_list_add (arena, &unload->parts, unload->open_part);
  if (!is_set (unload, "HEADER") || unload->format->type != MR_FILE_CSV)
    return TRUE;

  MrValue *names = mr_arena_new0 (arena, MrValue, n_columns);
  for (guint i = 0; i < n_columns; i++)
    names[i] = mr_value_text (unload->query->columns[i].name);
  return mr_record_writer_append (unload->writer, names, n_columns, unload->text, error);
}

static gboolean
flush (Unload *unload, gboolean is_last, GError **error)
{
  MrDraft *draft = unload->open_part->draft;

  if (!mr_draft_write (unload->text->str, unload->text->len, draft, error))
    return FALSE;

  unload->n_bytes += (gint64) unload->text->len;
  g_string_truncate (unload->text, 0);
  if (!is_last && mr_draft_get_size (draft) < unload->size_limit)
    return TRUE;

  unload->open_part = NULL;
  return mr_draft_close (draft, error);
}

static gboolean
write_row (const MrValue *row, gpointer data, GError **error)
{
  Unload *unload = data;

  if ((unload->open_part == NULL && !begin_part (unload, error)) ||
      !mr_record_writer_append (unload->writer, row, unload->query->program->outputs.len,
                                unload->text, error))
    return FALSE;

  unload->open_part->n_rows++;
  return (gint64) unload->text->len < MIN (FLUSH_SIZE, unload->size_limit) ||
         flush (unload, FALSE, error);
}

static gboolean
publish (Unload *unload, GError **error)
{
  mr_foreach (Part, part, &unload->parts) {
    MrStagedFile file = { part->path };
    g_auto (MrDescriptor) existing = mr_folder_open_file (unload->folder, &file, NULL);

    if (existing >= 0 && !is_set (unload, "OVERWRITE"))
      return mr_fail (error, MR_ERROR_FILE,
                      _ ("Files already existing at the unload destination: %s. Use OVERWRITE = "
                         "TRUE to replace them, or INCLUDE_QUERY_ID = TRUE for new names."),
                      part->path);
  }
  mr_foreach (Part, part, &unload->parts)
    if (!mr_draft_publish (part->draft, part->path, error))
      return FALSE;
  return TRUE;
}

static MrResult *
summarize (const Unload *unload, GError **error)
{
  gboolean is_detailed = is_set (unload, "DETAILED_OUTPUT");
  g_autoptr (MrResult) result = mr_execution_new_listing (
      unload->execution, is_detailed ? "FILE_NAME,#FILE_SIZE,#ROW_COUNT"
                                     : "#rows_unloaded,#input_bytes,#output_bytes");
  gint64 n_rows = 0;
  gint64 size = 0;

  mr_foreach (Part, part, &unload->parts) {
    const MrValue row[] = { mr_value_text (part->path + strlen (unload->location->base)),
                            mr_value_number (mr_draft_get_size (part->draft), 0),
                            mr_value_number (part->n_rows, 0) };

    n_rows += part->n_rows;
    size += mr_draft_get_size (part->draft);
    if (is_detailed && !mr_result_add_row (result, row, error))
      return NULL;
  }

  const MrValue totals[] = { mr_value_number (n_rows, 0), mr_value_number (unload->n_bytes, 0),
                             mr_value_number (size, 0) };
  return is_detailed || mr_result_add_row (result, totals, error) ? g_steal_pointer (&result)
                                                                  : NULL;
}

static gboolean
prepare (Unload *unload, const MrAstLoad *load, GError **error)
{
  MrExecution *execution = unload->execution;
  MrLookup lookup = mr_execution_get_lookup (execution);
  const MrCompiled *query = unload->query;

  if (!(unload->location = mr_location_find (&lookup, load->location, MR_STAGE_WRITE, error)) ||
      !(unload->format =
            mr_file_format_find (&lookup, mr_find_property (&load->properties, "FILE_FORMAT"),
                                 unload->location->format, error)) ||
      !(unload->folder = mr_location_open (
            unload->location, execution->session->pool->options.stages, lookup.arena, error)))
    return FALSE;

  if (unload->format->type == MR_FILE_JSON &&
      (query->program->outputs.len != 1 || !mr_type_is_semi_structured (query->columns->type.kind)))
    return mr_fail_at (error, MR_ERROR_COMPILATION, load->query->span,
                       _ ("Unloading as JSON takes one column of type VARIANT, OBJECT or ARRAY. "
                          "Select OBJECT_CONSTRUCT(*)."));

  mr_execution_note_credentials (execution, &load->properties);
  unload->stem = choose_stem (unload);
  unload->size_limit =
      is_set (unload, "SINGLE")
          ? G_MAXINT64
          : mr_options_get_count (unload->options, "MAX_FILE_SIZE", DEFAULT_FILE_SIZE);
  unload->writer = mr_record_writer_new (unload->format, execution->env.settings, lookup.arena);
  return TRUE;
}

MrResult *
mr_run_unload (MrExecution *execution, const MrAstLoad *load, GError **error)
{
  MrAstStatement select = { MR_AST_STATEMENT_QUERY, load->query->span, .query = load->query };
  MrOptions *options =
      mr_options_edit (NULL, unload_options, &load->properties, "COPY", execution->arena, error);
  g_autoptr (MrCompiled) query =
      options != NULL ? mr_compiled_new (execution, &select, error) : NULL;
  g_autoptr (GString) text = g_string_new (NULL);
  Unload unload = { execution, query, options, .text = text };

  if (query == NULL)
    return NULL;
  if (mr_options_get (options, "VALIDATION_MODE", NULL) != NULL)
    return prepare (&unload, load, error) ? mr_run_query (execution, query, error) : NULL;

  gboolean consumes = query->program->streams.len > 0;
  if ((consumes && (!mr_execution_begin_write (execution, error) ||
                    !mr_compiled_update (query, execution, error))) ||
      !prepare (&unload, load, error) ||
      !mr_program_run (query->program, &execution->env, execution->session->transaction.versions,
                       write_row, &unload, error) ||
      (unload.open_part != NULL && !flush (&unload, TRUE, error)) || !publish (&unload, error))
    return NULL;

  if (consumes)
    mr_execution_note_change (execution, 0, query->program);
  return summarize (&unload, error);
}
