/* Converts values from one type to another. */

#include <math.h>

#include "base/mr-fail.h"
#include "value/mr-encoding.h"
#include "value/mr-float.h"
#include "value/mr-json.h"
#include "value/mr-time-format.h"
#include "value/mr-variant-builder.h"
#include "value/mr-xml.h"

typedef struct {
  MrType type;
  const MrSettings *settings;
  MrArena *arena;
  GError **error;
} Cast;

static gboolean
fail_no_cast (const Cast *cast, const MrValue *value)
{
  return mr_fail (cast->error, MR_ERROR_TYPE_MISMATCH, _ ("Can not convert a %s to %s."),
                  mr_type_kind_name (value->kind), mr_type_kind_name (cast->type.kind));
}

static gboolean
fail_not_a_number (const Cast *cast, const MrValue *text)
{
  g_autofree char *shown = mr_value_excerpt (text, NULL);

  return mr_fail (cast->error, MR_ERROR_BAD_NUMBER, _ ("Numeric value '%s' is not recognized"),
                  shown);
}

static gboolean
fail_out_of_range (const Cast *cast, const MrValue *value)
{
  g_autofree char *shown = mr_value_excerpt (value, NULL);
  g_autofree char *type = mr_type_describe (cast->type);

  if (value->kind == MR_TYPE_VARCHAR)
    return mr_fail (cast->error, MR_ERROR_OUT_OF_RANGE,
                    _ ("Numeric value '%s' is out of range for %s"), shown, type);
  return mr_fail (cast->error, MR_ERROR_OVERFLOW,
                  _ ("Number out of representable range: type %s, value %s"), type, shown);
}

/* See mr_type_unrounded_number(). */
static gboolean
check_rounding (const Cast *cast, const MrValue *value, gint64 scale)
{
  if (G_LIKELY (cast->type.length == 0 || scale <= cast->type.scale))
    return TRUE;

  g_autofree char *shown = mr_value_excerpt (value, NULL);
  return mr_fail (cast->error, MR_ERROR_OUT_OF_RANGE,
                  _ ("Numeric value '%s' would be rounded to %u decimal places. Cast it to a "
                     "NUMBER with the scale you want, or to FLOAT."),
                  shown, cast->type.scale);
}

static gboolean
to_number (const Cast *cast, const MrValue *value, MrValue *result)
{
  guint scale = cast->type.scale;
  MrInt128 digits = 0;
  MrNumeral numeral;
  gboolean fits = TRUE;

  switch (value->kind) {
  case MR_TYPE_NUMBER:
    if (!check_rounding (cast, value, value->scale))
      return FALSE;
    fits = mr_number_rescale (value, scale, &digits);
    break;
  case MR_TYPE_VARCHAR:
    if (!mr_numeral_parse_loosely (value, &numeral))
      return fail_not_a_number (cast, value);
    if (!check_rounding (cast, value, mr_numeral_scale (&numeral)))
      return FALSE;
    fits = mr_numeral_round (&numeral, scale, &digits);
    break;
  case MR_TYPE_FLOAT:
    fits = mr_float_to_number (value->real, scale, &digits);
    break;
  case MR_TYPE_BOOLEAN:
    digits = value->boolean ? mr_powers_of_ten[scale] : 0;
    break;
  default:
    return fail_no_cast (cast, value);
  }

  if (!fits || !mr_number_fits (digits, cast->type.precision))
    return fail_out_of_range (cast, value);
  *result = mr_value_number (digits, scale);
  return TRUE;
}

static gboolean
to_float (const Cast *cast, const MrValue *value, MrValue *result)
{
  double real;

  if (value->kind == MR_TYPE_FLOAT)
    real = value->real;
  else if (value->kind == MR_TYPE_NUMBER)
    real = mr_float_from_number (value);
  else if (value->kind == MR_TYPE_BOOLEAN)
    real = value->boolean ? 1 : 0;
  else if (value->kind != MR_TYPE_VARCHAR)
    return fail_no_cast (cast, value);
  else if (!mr_float_parse (value, &real))
    return fail_not_a_number (cast, value);
  *result = mr_value_float (real);
  return TRUE;
}

static gboolean
parse_boolean (const Cast *cast, const MrValue *value, MrValue *result)
{
  MrValue word = value->kind == MR_TYPE_VARCHAR ? mr_text_strip (value) : mr_value_text ("");
  gboolean truth = mr_text_is_among (&word, "true t yes y on 1");

  if (!truth && !mr_text_is_among (&word, "false f no n off 0")) {
    g_autofree char *shown = mr_value_excerpt (value, cast->settings);
    return mr_fail (cast->error, MR_ERROR_BAD_BOOLEAN, _ ("Boolean value '%s' is not recognized"),
                    shown);
  }
  *result = mr_value_boolean (truth);
  return TRUE;
}

static gboolean
to_boolean (const Cast *cast, const MrValue *value, MrValue *result)
{
  if (value->kind == MR_TYPE_BOOLEAN)
    *result = *value;
  else if (value->kind == MR_TYPE_NUMBER)
    *result = mr_value_boolean (value->number != 0);
  else if (value->kind == MR_TYPE_FLOAT && isfinite (value->real))
    *result = mr_value_boolean (value->real != 0);
  else
    return parse_boolean (cast, value, result);
  return TRUE;
}

static gboolean
check_length (const Cast *cast, const MrValue *value)
{
  guint32 length = cast->type.length;

  if (length == 0 || value->bytes.size <= length || mr_text_length (value) <= length)
    return mr_value_check_size (value->bytes.size, cast->error);

  g_autofree char *shown = mr_value_excerpt (value, NULL);
  if (value->kind == MR_TYPE_BINARY)
    return mr_fail (cast->error, MR_ERROR_TOO_LONG,
                    _ ("Binary value '%s' is too long and would be truncated"), shown);
  return mr_fail (cast->error, MR_ERROR_TOO_LONG,
                  _ ("String '%s' is too long and would be truncated"), shown);
}

static MrValue
written_text (const Cast *cast, const MrValue *value)
{
  g_autoptr (GString) text = g_string_new (NULL);

  (mr_type_is_temporal (value->kind) ? mr_time_write
   : mr_variant_is_xml (value)       ? mr_xml_write
                                     : mr_json_write) (value, cast->settings, text);
  return mr_text_new (cast->arena, text->str, text->len);
}

static gboolean
to_varchar (const Cast *cast, const MrValue *value, MrValue *result)
{
  char text[MR_NUMBER_TEXT_SIZE];

  if (value->kind == MR_TYPE_VARCHAR)
    *result = *value;
  else if (value->kind == MR_TYPE_BOOLEAN)
    *result = mr_value_text (value->boolean ? "true" : "false");
  else if (value->kind == MR_TYPE_NUMBER)
    *result = mr_text_new (cast->arena, text, mr_number_format (value, text));
  else if (value->kind == MR_TYPE_FLOAT)
    *result = mr_text_new (cast->arena, text, mr_float_format_rounded (value->real, text));
  else if (value->kind != MR_TYPE_BINARY)
    *result = written_text (cast, value);
  else if (!mr_encode (value, cast->settings->binary_output, cast->arena, result, cast->error))
    return FALSE;
  return check_length (cast, result);
}

static gboolean
to_binary (const Cast *cast, const MrValue *value, MrValue *result)
{
  if (value->kind == MR_TYPE_BINARY)
    *result = *value;
  else if (value->kind != MR_TYPE_VARCHAR)
    return fail_no_cast (cast, value);
  else if (!mr_decode (value, cast->settings->binary_input, cast->arena, result, cast->error))
    return FALSE;
  return check_length (cast, result);
}

static gboolean
seconds_to_nanoseconds (const Cast *cast, const MrValue *seconds, MrInt128 *nanoseconds)
{
  if (!mr_number_rescale (seconds, 9, nanoseconds))
    *nanoseconds = mr_powers_of_ten[MR_MAX_PRECISION];
  return mr_timestamp_check (*nanoseconds, cast->error);
}

static MrValue
convert_temporal (const MrValue *value, MrTypeKind kind, GTimeZone *zone)
{
  if (value->kind == kind)
    return *value;
  if (value->kind >= MR_TYPE_TIMESTAMP_LTZ && kind >= MR_TYPE_TIMESTAMP_LTZ)
    return mr_temporal_from_instant (kind, value->timestamp, zone);
  return mr_temporal_from_wall (kind, mr_wall_time_join (mr_wall_time_of (value, zone)), zone);
}

static gboolean
to_temporal (const Cast *cast, const MrValue *value, MrValue *result)
{
  MrTypeKind kind = cast->type.kind;
  GTimeZone *zone = cast->settings->zone;
  MrInt128 nanoseconds;

  if (value->kind == MR_TYPE_VARCHAR) {
    if (!mr_time_read (value, NULL, kind, cast->settings, result, cast->error))
      return FALSE;
  } else if (!mr_type_can_cast (mr_type_of (value->kind), cast->type, MR_CAST_EXPLICIT)) {
    return fail_no_cast (cast, value);
  } else if (value->kind == MR_TYPE_NUMBER) {
    if (!seconds_to_nanoseconds (cast, value, &nanoseconds))
      return FALSE;
    *result = mr_temporal_from_epoch (kind, nanoseconds, zone);
  } else {
    *result = convert_temporal (value, kind, zone);
  }
  mr_temporal_truncate (result, cast->type.scale);
  return TRUE;
}

/* For a value that is neither NULL nor a VARIANT. */
static gboolean
convert (const Cast *cast, const MrValue *value, MrValue *result)
{
  switch (cast->type.kind) {
  case MR_TYPE_BOOLEAN:
    return to_boolean (cast, value, result);
  case MR_TYPE_NUMBER:
    return to_number (cast, value, result);
  case MR_TYPE_FLOAT:
    return to_float (cast, value, result);
  case MR_TYPE_VARCHAR:
    return to_varchar (cast, value, result);
  case MR_TYPE_BINARY:
    return to_binary (cast, value, result);
  case MR_TYPE_VARIANT:
    return mr_variant_wrap (value, cast->arena, result, cast->error);
  case MR_TYPE_ARRAY:
    *result = *value;
    return value->kind == MR_TYPE_ARRAY ||
           mr_array_new (value, 1, cast->arena, result, cast->error);
  case MR_TYPE_NULL:
  case MR_TYPE_OBJECT:
    *result = *value;
    return value->kind == cast->type.kind || fail_no_cast (cast, value);
  default:
    return to_temporal (cast, value, result);
  }
}

/* A number in a VARIANT is an instant, whose size tells its unit; it is seen in the session's zone
 * even as a TIMESTAMP_NTZ. */
static gboolean
held_number_to_instant (const Cast *cast, MrValue *held)
{
  MrInt128 nanoseconds = mr_epoch_guess_unit (held->number);

  if (held->scale > 0 ? !seconds_to_nanoseconds (cast, held, &nanoseconds)
                      : !mr_timestamp_check (nanoseconds, cast->error))
    return FALSE;
  *held = (MrValue){ .kind = MR_TYPE_TIMESTAMP_LTZ, .timestamp = nanoseconds };
  return TRUE;
}

static gboolean
says_more_than_its_kind (const GError *error)
{
  return error->code == MR_ERROR_TOO_LONG || error->code == MR_ERROR_OUT_OF_RANGE ||
         error->code == MR_ERROR_OVERFLOW || error->code == MR_ERROR_LIMIT;
}

static gboolean
convert_variant (const Cast *cast, const MrValue *value, MrValue *result)
{
  MrValue held = mr_variant_unwrap (value);

  if (mr_value_is_null (&held)) {
    *result = MR_VALUE_NULL;
    return TRUE;
  }
  if (held.kind == MR_TYPE_NUMBER && mr_type_is_timestamp (cast->type.kind) &&
      !held_number_to_instant (cast, &held))
    return FALSE;
  if (convert (cast, &held, result))
    return TRUE;
  if (cast->error == NULL || says_more_than_its_kind (*cast->error))
    return FALSE;

  g_autofree char *shown = mr_value_excerpt (value, cast->settings);
  g_clear_error (cast->error);
  return mr_fail (cast->error, MR_ERROR_BAD_VARIANT_CAST,
                  _ ("Failed to cast variant value %s to %s"), shown,
                  mr_type_kind_name (cast->type.kind));
}

gboolean
mr_value_cast (const MrValue *value, MrType type, const MrSettings *settings, MrArena *arena,
               MrValue *result, GError **error)
{
  Cast cast = { type, settings, arena, error };
  MrValue source = *value;

  if (mr_value_is_null (&source)) {
    *result = MR_VALUE_NULL;
    return TRUE;
  }
  gboolean converted = mr_type_is_semi_structured (source.kind) && type.kind != MR_TYPE_VARIANT
                           ? convert_variant (&cast, &source, result)
                           : convert (&cast, &source, result);
  if (type.kind == MR_TYPE_VARCHAR)
    result->collation = type.collation;
  return converted;
}
