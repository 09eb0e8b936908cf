/* Reads dates, times and timestamps, by a format model or as Snowflake's AUTO does. */

#include "base/mr-fail.h"
#include "value/mr-number.h"
#include "value/mr-text.h"
#include "value/mr-time-format.h"

typedef struct {
  const char *at;
  const char *end;
  MrDate date;
  int hour;
  int minute;
  int second;
  int nanosecond;
  char meridiem; /* 'A', 'P' or 0 */
  gboolean has_offset;
  int offset;
  int century_start;
} Reader;

static Reader
reader_new (const MrValue *text)
{
  return (Reader){ text->bytes.data, text->bytes.data + text->bytes.size, { 1970, 1, 1 } };
}

static char
peek (const Reader *reader)
{
  return (char) (reader->at < reader->end ? *reader->at : '\0');
}

static gboolean
take (Reader *reader, char c)
{
  if (reader->at == reader->end || *reader->at != c)
    return FALSE;
  reader->at++;
  return TRUE;
}

static gboolean
take_letter (Reader *reader, char capital)
{
  return take (reader, capital) || take (reader, g_ascii_tolower (capital));
}

static gboolean
take_spaces (Reader *reader)
{
  const char *start = reader->at;

  while (g_ascii_isspace (peek (reader)))
    reader->at++;
  return reader->at > start;
}

static gboolean
take_number (Reader *reader, int most_digits, int *number)
{
  const char *start = reader->at;
  int value = 0;

  for (; reader->at - start < most_digits && mr_is_digit (peek (reader)); reader->at++)
    value = value * 10 + (*reader->at - '0');
  *number = value;
  return reader->at > start;
}

/* In full or by its first three letters; @number counts from 1. */
static gboolean
take_name (Reader *reader, const char *const *names, int n_names, int *number)
{
  gsize left = (gsize) (reader->end - reader->at);

  for (int i = 0; i < n_names && left >= 3; i++) {
    gsize size = strlen (names[i]);

    if (g_ascii_strncasecmp (reader->at, names[i], 3) != 0)
      continue;
    reader->at += size <= left && g_ascii_strncasecmp (reader->at, names[i], size) == 0 ? size : 3;
    *number = i + 1;
    return TRUE;
  }
  return FALSE;
}

static gboolean
take_month_name (Reader *reader)
{
  return take_name (reader, mr_month_names, 12, &reader->date.month);
}

static gboolean
take_day_name (Reader *reader)
{
  int ignored;

  return take_name (reader, mr_day_names, 7, &ignored);
}

static gboolean
take_fraction (Reader *reader)
{
  const char *start = reader->at;

  if (!take_number (reader, 9, &reader->nanosecond))
    return FALSE;
  reader->nanosecond *= (int) mr_powers_of_ten[9 - (reader->at - start)];
  while (mr_is_digit (peek (reader)))
    reader->at++;
  return TRUE;
}

static gboolean
take_meridiem (Reader *reader, gboolean with_m)
{
  char letter = g_ascii_toupper (peek (reader));

  if (letter != 'A' && letter != 'P')
    return FALSE;
  reader->at++;
  reader->meridiem = letter;
  return !with_m || take_letter (reader, 'M');
}

static gboolean
take_offset (Reader *reader, gboolean with_minutes)
{
  int hours, minutes = 0;

  reader->has_offset = TRUE;
  if (take_letter (reader, 'Z'))
    return TRUE;

  gboolean negative = take (reader, '-');
  if (!negative)
    take (reader, '+');
  if (!take_number (reader, 2, &hours))
    return FALSE;
  if (with_minutes && (take (reader, ':') || mr_is_digit (peek (reader))) &&
      !take_number (reader, 2, &minutes))
    return FALSE;
  reader->offset = (hours * 60 + minutes) * (negative ? -1 : 1);
  return hours < 24 && minutes < 60;
}

/* HH[:MI[:SS[.FF]]] [AM] [offset] */
static gboolean
take_clock (Reader *reader, gboolean needs_minutes)
{
  if (!take_number (reader, 2, &reader->hour))
    return FALSE;
  if (!take (reader, ':'))
    return !needs_minutes;
  if (!take_number (reader, 2, &reader->minute))
    return FALSE;
  if (take (reader, ':') && (!take_number (reader, 2, &reader->second) ||
                             (take (reader, '.') && !take_fraction (reader))))
    return FALSE;

  gboolean is_apart = take_spaces (reader);
  char next = g_ascii_toupper (peek (reader));
  if (next == 'A' || next == 'P') {
    if (!take_meridiem (reader, TRUE))
      return FALSE;
    is_apart = take_spaces (reader);
  }
  return reader->at == reader->end ||
         ((is_apart || !mr_is_digit (peek (reader))) && take_offset (reader, TRUE));
}

/* YYYY-MM-DD, DD-MON-YYYY or MM/DD/YYYY */
static gboolean
take_date (Reader *reader)
{
  MrDate *date = &reader->date;
  const char *start = reader->at;
  int first;

  if (!take_number (reader, 4, &first))
    return FALSE;

  gboolean is_short = reader->at - start <= 2;
  if (take (reader, '/')) {
    date->month = first;
    return is_short && take_number (reader, 2, &date->day) && take (reader, '/') &&
           take_number (reader, 4, &date->year);
  }
  if (!take (reader, '-'))
    return FALSE;
  if (mr_is_digit (peek (reader))) {
    date->year = first;
    return take_number (reader, 2, &date->month) && take (reader, '-') &&
           take_number (reader, 2, &date->day);
  }
  date->day = first;
  return is_short && take_month_name (reader) && take (reader, '-') &&
         take_number (reader, 4, &date->year);
}

/* "Thu, 21 Dec 2000 16:01:07 +0200" or "Mon Jul 08 18:09:51 +0000 2013", after the day's name. */
static gboolean
take_internet_timestamp (Reader *reader)
{
  MrDate *date = &reader->date;
  gboolean has_comma = take (reader, ',');

  take_spaces (reader);
  if (has_comma)
    return take_number (reader, 2, &date->day) && take_spaces (reader) &&
           take_month_name (reader) && take_spaces (reader) &&
           take_number (reader, 4, &date->year) && take_spaces (reader) &&
           take_clock (reader, TRUE);
  return take_month_name (reader) && take_spaces (reader) && take_number (reader, 2, &date->day) &&
         take_spaces (reader) && take_clock (reader, TRUE) && take_spaces (reader) &&
         take_number (reader, 4, &date->year);
}

static gboolean
take_automatically (Reader *reader, MrTypeKind kind)
{
  if (kind == MR_TYPE_TIME) {
    Reader start = *reader;

    if (take_clock (reader, TRUE))
      return TRUE;
    *reader = start;
  }
  if (!mr_is_digit (peek (reader)))
    return take_day_name (reader) && take_internet_timestamp (reader);
  if (!take_date (reader))
    return FALSE;
  if (reader->at == reader->end)
    return kind != MR_TYPE_TIME;
  return (take (reader, 'T') || take_spaces (reader)) && take_clock (reader, FALSE);
}

static gboolean
take_short_year (Reader *reader)
{
  int year;

  if (!take_number (reader, 2, &year))
    return FALSE;
  reader->date.year =
      reader->century_start + (int) mr_floor_modulo (year - reader->century_start, 100);
  return TRUE;
}

static gboolean
take_field (Reader *reader, const MrTimeElement *element)
{
  switch (element->field) {
  case MR_TIME_YEAR:
    return take_number (reader, 4, &reader->date.year);
  case MR_TIME_SHORT_YEAR:
    return take_short_year (reader);
  case MR_TIME_MONTH:
    return take_number (reader, 2, &reader->date.month);
  case MR_TIME_MONTH_NAME:
    return take_month_name (reader);
  case MR_TIME_DAY:
    return take_number (reader, 2, &reader->date.day);
  case MR_TIME_DAY_NAME:
    return take_day_name (reader);
  case MR_TIME_HOUR:
    return take_number (reader, 2, &reader->hour);
  case MR_TIME_HOUR_12:
    return take_number (reader, 2, &reader->hour) && reader->hour <= 12;
  case MR_TIME_MERIDIEM:
    return take_meridiem (reader, element->width == 2);
  case MR_TIME_MINUTE:
    return take_number (reader, 2, &reader->minute);
  case MR_TIME_SECOND:
    return take_number (reader, 2, &reader->second);
  case MR_TIME_FRACTION:
    return take_fraction (reader) || element->width == 0;
  case MR_TIME_OFFSET_HOURS:
  case MR_TIME_OFFSET:
    return take_offset (reader, element->field == MR_TIME_OFFSET);
  default:
    return take_letter (reader, g_ascii_toupper (*element->text));
  }
}

static gboolean
take_by_model (Reader *reader, const MrValue *format)
{
  MrTimeModel model = mr_time_model_new (format);
  MrTimeElement element;
  gboolean is_apart = TRUE;

  while (mr_time_model_next (&model, &element)) {
    /* The text may have spaces that the format lacks, but not the other way round. */
    is_apart |= take_spaces (reader);
    if (element.field == MR_TIME_LITERAL && g_ascii_isspace (*element.text)) {
      if (!is_apart && reader->at < reader->end)
        return FALSE;
    } else if (take_field (reader, &element)) {
      is_apart = FALSE;
    } else {
      return FALSE;
    }
  }
  return TRUE;
}

static gboolean
finish (const Reader *reader, MrTypeKind kind, GTimeZone *zone, MrValue *result)
{
  MrDate date = reader->date;
  int hour = reader->hour;

  if (reader->at != reader->end || date.month < 1 || date.month > 12 || date.day < 1 ||
      date.day > mr_days_in_month (date.year, date.month) ||
      hour > (reader->meridiem != 0 ? 12 : 23) || reader->minute > 59 || reader->second > 59)
    return FALSE;
  if (reader->meridiem != 0)
    hour = hour % 12 + (reader->meridiem == 'P' ? 12 : 0);

  gint64 time = hour * MR_NANOS_PER_HOUR + reader->minute * MR_NANOS_PER_MINUTE +
                reader->second * MR_NANOS_PER_SECOND + reader->nanosecond;
  MrInt128 wall = mr_wall_time_join ((MrWallTime){ mr_date_to_days (date), time });

  *result = reader->has_offset ? mr_temporal_from_offset (kind, wall, reader->offset)
                               : mr_temporal_from_wall (kind, wall, zone);
  return TRUE;
}

static gboolean
parse_epoch (const MrValue *text, MrTypeKind kind, GTimeZone *zone, MrValue *result)
{
  MrNumeral numeral;
  MrInt128 count;

  if (!mr_numeral_parse (text, &numeral) || numeral.has_point || numeral.has_exponent ||
      !mr_numeral_round (&numeral, 0, &count) ||
      !mr_timestamp_in_range (mr_epoch_guess_unit (count)))
    return FALSE;
  *result = mr_temporal_from_epoch (kind, mr_epoch_guess_unit (count), zone);
  return TRUE;
}

static gboolean
fail_to_parse (const MrValue *text, const MrValue *format, MrTypeKind kind, GError **error)
{
  g_autofree char *shown = mr_value_excerpt (text, NULL);
  MrErrorKind fault = kind == MR_TYPE_DATE   ? MR_ERROR_BAD_DATE
                      : kind == MR_TYPE_TIME ? MR_ERROR_BAD_TIME
                                             : MR_ERROR_BAD_TIMESTAMP;

  if (format != NULL) {
    g_autofree char *model = mr_value_excerpt (format, NULL);
    return mr_fail (error, fault, _ ("Can't parse '%s' as %s with format '%s'"), shown,
                    mr_type_kind_name (kind), model);
  }
  if (kind == MR_TYPE_DATE)
    return mr_fail (error, fault,
                    _ ("Date '%s' is not recognized. Write it as YYYY-MM-DD, or give TO_DATE a "
                       "format."),
                    shown);
  if (kind == MR_TYPE_TIME)
    return mr_fail (error, fault,
                    _ ("Time '%s' is not recognized. Write it as HH24:MI:SS, or give TO_TIME a "
                       "format."),
                    shown);
  return mr_fail (error, fault,
                  _ ("Timestamp '%s' is not recognized. Write it as YYYY-MM-DD HH24:MI:SS, or give "
                     "TO_TIMESTAMP a format."),
                  shown);
}

gboolean
mr_time_parse (const MrValue *text, const MrValue *format, MrTypeKind kind, GTimeZone *zone,
               MrValue *result, GError **error)
{
  return mr_time_read (text, format, kind, &(MrSettings){ zone }, result, error);
}

gboolean
mr_time_read (const MrValue *text, const MrValue *format, MrTypeKind kind,
              const MrSettings *settings, MrValue *result, GError **error)
{
  MrValue usual = mr_value_text (settings->input_formats[kind - MR_TYPE_DATE]);
  GTimeZone *zone = settings->zone;
  MrValue bare = mr_text_strip (text);
  Reader reader = reader_new (&bare);

  if (G_UNLIKELY (settings->time_reader != NULL) &&
      (format == NULL || mr_text_is (format, "AUTO"))) {
    MrValue known;

    if (!settings->time_reader->read (settings->time_reader, &bare, kind, zone, &known, error))
      return FALSE;
    if (!mr_value_is_null (&known)) {
      *result = known;
      return TRUE;
    }
  }

  reader.century_start = MR_CENTURY_START + settings->century_shift;
  if (format == NULL && !mr_value_is_null (&usual))
    format = &usual;
  if (format != NULL && mr_text_is (format, "AUTO"))
    format = NULL;
  gboolean taken =
      format != NULL ? take_by_model (&reader, format) : take_automatically (&reader, kind);

  return (taken && finish (&reader, kind, zone, result)) ||
         (format == NULL && parse_epoch (&bare, kind, zone, result)) ||
         fail_to_parse (text, format, kind, error);
}
