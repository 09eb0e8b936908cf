/* The facts about stages, file formats and pipes. */

#include "statement/mr-facts.h"
#include "statement/mr-load-statements.h"

static MrStages *
get_stages (const MrInquiry *inquiry)
{
  return inquiry->execution->session->pool->options.stages;
}

const char *
mr_stage_find_folder (MrExecution *execution, const MrObject *stage, MrArena *arena)
{
  const MrLocation *location = mr_location_of_stage (execution->catalog, stage, arena, NULL);
  const MrFolder *folder =
      location != NULL
          ? mr_location_open (location, execution->session->pool->options.stages, arena, NULL)
          : NULL;

  if (folder == NULL)
    return NULL;

  const char *path = mr_arena_printf (arena, "%s/%s", folder->root, location->base);
  return mr_arena_adopt (arena, g_utf8_make_valid (path, -1), g_free);
}

MR_FACT (get_folder)
{
  return mr_value_text (mr_stage_find_folder (inquiry->execution, subject->object, inquiry->arena));
}

MR_FACT (is_external)
{
  return mr_inquiry_choose (inquiry, mr_object_get_string (subject->object, "URL") != NULL);
}

MR_FACT (get_stage_kind)
{
  MrValue kind = is_external (subject, inquiry);

  return subject->object->is_temporary
             ? mr_value_text (mr_arena_printf (inquiry->arena, "%s TEMPORARY", kind.bytes.data))
             : kind;
}

MR_FACT (get_cloud)
{
  static const char *const clouds[][2] = { { "s3", "AWS" },
                                           { "gcs", "GCP" },
                                           { "azure", "AZURE" } };
  const char *url = mr_object_get_string (subject->object, "URL");
  const char *scheme = url != NULL ? g_uri_peek_scheme (url) : NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (clouds); i++)
    if (g_strcmp0 (scheme, clouds[i][0]) == 0)
      return mr_value_text (clouds[i][1]);
  return MR_VALUE_NULL;
}

MR_FACT (get_pattern)
{
  MrPipe pipe;

  mr_pipe_open (&pipe, subject->object, inquiry->execution->catalog, get_stages (inquiry),
                inquiry->arena, NULL);

  const MrAstProperty *pattern =
      pipe.copy != NULL ? mr_find_property (&pipe.copy->properties, "PATTERN") : NULL;
  return mr_value_text (pattern != NULL ? pattern->text : NULL);
}

MR_FACT (get_pipe_fault)
{
  g_autoptr (GError) fault = NULL;
  MrPipe pipe;

  return mr_pipe_open (&pipe, subject->object, inquiry->execution->catalog, get_stages (inquiry),
                       inquiry->arena, &fault)
             ? MR_VALUE_NULL
             : mr_inquiry_keep (inquiry, g_strdup (fault->message));
}

MR_FACT (get_format_type)
{
  return mr_value_text (
      mr_options_get (mr_object_get_options (subject->object, MR_FORMAT_OPTIONS), "TYPE", "CSV"));
}

MR_FACT (get_format_options)
{
  return mr_write_format_options (mr_object_get_options (subject->object, MR_FORMAT_OPTIONS),
                                  inquiry->arena);
}

const MrFact mr_load_facts[] = {
  { "format_type", get_format_type },
  { "format_options", get_format_options },
  { "folder", get_folder },
  { "stage_kind", get_stage_kind, { NULL, "EXTERNAL", "INTERNAL" } },
  { "stage_type", is_external, { NULL, "External Named", "Internal Named" } },
  { "cloud", get_cloud },
  { "pattern", get_pattern },
  { "pipe_fault", get_pipe_fault },
  { NULL },
};
