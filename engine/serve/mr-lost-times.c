#include "serve/mr-lost-times.h"

#include "base/mr-fail.h"
#include "value/mr-calendar.h"
#include "value/mr-float.h"

#define NANOS_PER_MILLISECOND 1000000
#define MILLISECONDS_PER_DAY (MR_NANOS_PER_DAY / NANOS_PER_MILLISECOND)

/* Python's dates, in days from 1970. */
#define FIRST_DAY (-719162)
#define LAST_DAY 2932896

/* The connector writes at least one digit of seconds, and nine after it. */
#define MIN_NANOSECOND_DIGITS 10

/* Of a column's integers, how many can be each thing. */
typedef struct {
  guint n_counts;
  guint n_dates;
  guint n_nanoseconds;
  guint n_times_of_day;
  guint n_whole_seconds; /* if they are nanoseconds */
  guint n_certain;       /* nanoseconds that their size or their leading zero shows to be */
  guint n_uncertain_dates;
  gboolean is_suspect;
} Survey;

struct MrLostTimes {
  MrTimeReader reader;
  const MrBind *row;
  guint n_binds;
  Survey *surveys;
  gboolean has_suspects;
};

static gboolean
parse_count (const MrValue *text, MrInt128 *count)
{
  MrNumeral numeral;

  return mr_numeral_parse (text, &numeral) && !numeral.has_point && !numeral.has_exponent &&
         mr_numeral_round (&numeral, 0, count);
}

/* FALSE if the connector writes no date or time in that way. */
static gboolean
tally (Survey *survey, const MrValue *text, MrInt128 count)
{
  const char *digits = text->bytes.data + (count < 0);
  gboolean is_nanoseconds =
      text->bytes.size - (count < 0) >= MIN_NANOSECOND_DIGITS && count % 1000 == 0;
  gboolean is_date = count % MILLISECONDS_PER_DAY == 0 &&
                     count / MILLISECONDS_PER_DAY >= FIRST_DAY &&
                     count / MILLISECONDS_PER_DAY <= LAST_DAY;
  gboolean is_certain = is_nanoseconds && (*digits == '0' || mr_epoch_guess_unit (count) == count);

  survey->n_counts++;
  survey->n_dates += is_date;
  survey->n_nanoseconds += is_nanoseconds;
  survey->n_times_of_day += is_nanoseconds && count >= 0 && count < MR_NANOS_PER_DAY;
  survey->n_whole_seconds += count % MR_NANOS_PER_SECOND == 0;
  survey->n_certain += is_certain;
  survey->n_uncertain_dates += is_date && !is_certain;
  return is_date || is_nanoseconds;
}

void
mr_lost_times_survey (MrLostTimes *times, guint index, const MrContainer *values)
{
  Survey *survey = &times->surveys[index];

  for (guint i = 0; i < values->length; i++) {
    MrValue element = mr_array_element (values, i);
    MrValue text = mr_variant_unwrap (&element);
    MrInt128 count;

    if (text.kind == MR_TYPE_VARCHAR && parse_count (&text, &count) &&
        !tally (survey, &text, count))
      return;
  }

  /* With no sign of two types, the column is of strings that were meant as such. */
  survey->is_suspect =
      survey->n_counts > 0 && (survey->n_counts < values->length || survey->n_certain > 0);
  times->has_suspects |= survey->is_suspect;
}

/* Every 625th date is also a whole second early in 1970, so those alone tell nothing. */
static gboolean
holds_dates (const Survey *survey, MrTypeKind kind)
{
  return kind != MR_TYPE_TIME && survey->n_dates == survey->n_counts &&
         (kind == MR_TYPE_DATE || survey->n_whole_seconds < survey->n_counts ||
          survey->n_nanoseconds == 0);
}

static gboolean
holds_nanoseconds (const Survey *survey, MrTypeKind kind)
{
  return (kind == MR_TYPE_TIME && survey->n_times_of_day == survey->n_counts) ||
         (survey->n_certain > 0 && survey->n_uncertain_dates == 0);
}

/* FALSE if the unit cannot be told. */
static gboolean
read_count (const Survey *survey, const MrValue *text, MrInt128 count, MrTypeKind kind,
            GTimeZone *zone, MrValue *result)
{
  Survey alone = { 0 };

  tally (&alone, text, count);
  if (alone.n_certain == 0 &&
      (holds_dates (survey, kind) || (survey->n_certain > 0 && kind != MR_TYPE_TIME &&
                                      holds_dates (&alone, MR_TYPE_TIMESTAMP_NTZ))))
    *result = mr_temporal_from_wall (kind, count * NANOS_PER_MILLISECOND, zone);
  else if (alone.n_certain > 0 || holds_nanoseconds (survey, kind))
    *result = mr_temporal_from_epoch (kind, count, zone);
  return !mr_value_is_null (result);
}

static gboolean
has_text (const MrBind *bind, const MrValue *text)
{
  return bind->value.kind == MR_TYPE_VARCHAR && bind->value.bytes.size == text->bytes.size &&
         memcmp (bind->value.bytes.data, text->bytes.data, text->bytes.size) == 0;
}

/* A bind is known by its text, so that it is found through any subquery or CASE. */
static gboolean
read_time (const MrTimeReader *reader, const MrValue *text, MrTypeKind kind, GTimeZone *zone,
           MrValue *result, GError **error)
{
  const MrLostTimes *times = (const MrLostTimes *) reader;
  guint variable = 0;
  MrInt128 count;

  *result = MR_VALUE_NULL;
  if (!parse_count (text, &count) || !mr_timestamp_in_range (count))
    return TRUE;

  for (guint i = 0; i < times->n_binds; i++) {
    if (!times->surveys[i].is_suspect || !has_text (&times->row[i], text))
      continue;
    if (read_count (&times->surveys[i], text, count, kind, zone, result))
      return TRUE;
    variable = i + 1;
  }
  if (variable == 0)
    return TRUE;

  g_autofree char *shown = mr_value_excerpt (text, NULL);
  return mr_fail (error, MR_ERROR_INVALID_ARGUMENT,
                  _ ("The unit of '%s' in bind variable %u is unknown, since the connector drops "
                     "the type of a column that has a None or mixed types. Give each of its values "
                     "a type, None too, as in (\"TIMESTAMP_NTZ\", value)."),
                  shown, variable);
}

MrLostTimes *
mr_lost_times_new (const MrBind *row, guint n_binds, MrArena *arena)
{
  MrLostTimes times = { { read_time }, row, n_binds, mr_arena_new0 (arena, Survey, n_binds) };

  return mr_arena_memdup (arena, &times, sizeof times);
}

const MrTimeReader *
mr_lost_times_get_reader (const MrLostTimes *times)
{
  return times->has_suspects ? &times->reader : NULL;
}
