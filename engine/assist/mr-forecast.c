/* A schedule in words, its next firings, and what daylight saving does to them. */

#include "base/mr-fail.h"
#include "function/mr-task-duration.h"
#include "mr-definition.h"
#include "statement/mr-task-properties.h"
#include "statement/mr-task-schedule.h"
#include "value/mr-calendar.h"
#include "value/mr-cron-private.h"

#define MAX_LISTED_TIMES 6
#define SPAN(first, last) ((G_GUINT64_CONSTANT (2) << (last)) - (G_GUINT64_CONSTANT (1) << (first)))

static const guint64 all_values[] = {
  [MINUTE] = SPAN (0, 59), [HOUR] = SPAN (0, 23),   [DAY] = SPAN (1, 31),
  [MONTH] = SPAN (1, 12),  [WEEKDAY] = SPAN (0, 6),
};

static const char *
format_time (MrArena *arena, gint64 time, const char *format)
{
  g_autoptr (GDateTime) utc = g_date_time_new_from_unix_utc (time / G_USEC_PER_SEC);

  return mr_arena_adopt (arena, g_date_time_format (utc, format), g_free);
}

static const char *
name_value (MrArena *arena, int field, int value)
{
  /* The 4th of January 1970 was a Sunday. */
  if (field == WEEKDAY)
    return format_time (arena, (3 + value) * G_TIME_SPAN_DAY, "%A");
  if (field == MONTH)
    return format_time (arena, (gint64) (value - 1) * 31 * G_TIME_SPAN_DAY, "%OB");
  return mr_arena_printf (arena, "%d", value);
}

static const char *
join (MrArena *arena, const MrList *items)
{
  const char *text = items->len > 0 ? items->items[0] : "";

  for (guint i = 1; i < items->len; i++)
    /* Translators: the last two items of a list, as in "Monday and Friday". */
    text = mr_arena_printf (arena, i + 1 < items->len ? gettext ("%s, %s") : gettext ("%s and %s"),
                            text, (const char *) items->items[i]);
  return text;
}

/* "1, 5 to 9 and 15". Hours are "09:00 to 17:59". */
static const char *
list_values (MrArena *arena, int field, guint64 values)
{
  MrList items = { 0 };

  for (int first = 0; first < 60; first++) {
    int last = first;

    if ((values >> first & 1) == 0)
      continue;
    while (values >> (last + 1) & 1)
      last++;
    if (field == HOUR)
      mr_list_add (arena, &items,
                   mr_arena_printf (arena, gettext ("%02d:00 to %02d:59"), first, last));
    else if (last - first >= 2)
      mr_list_add (arena, &items,
                   /* Translators: a range of days or months, as in "Monday to Friday". */
                   mr_arena_printf (arena, gettext ("%s to %s"), name_value (arena, field, first),
                                    name_value (arena, field, last)));
    else
      mr_list_add (arena, &items, name_value (arena, field, last = first));
    first = last;
  }
  return join (arena, &items);
}

/* The step of a field that fires evenly from 0, all the way round; else 0. */
static int
find_step (const MrCron *cron, int field)
{
  int count = __builtin_popcountll (cron->values[field]);
  int size = __builtin_popcountll (all_values[field]);

  for (int i = 0; i < count; i++)
    if (size % count != 0 || (cron->values[field] >> (i * (size / count)) & 1) == 0)
      return 0;
  return count > 1 ? size / count : 0;
}

static const char *
describe_interval (MrArena *arena, GTimeSpan interval)
{
  guint hours = (guint) (interval / G_TIME_SPAN_HOUR);
  guint minutes = (guint) (interval / G_TIME_SPAN_MINUTE);
  guint seconds = (guint) (interval / G_TIME_SPAN_SECOND);

  if (interval == G_TIME_SPAN_HOUR || interval == G_TIME_SPAN_MINUTE)
    return hours == 1 ? gettext ("Every hour") : gettext ("Every minute");
  if (interval % G_TIME_SPAN_HOUR == 0)
    return mr_arena_printf (arena, ngettext ("Every %u hour", "Every %u hours", hours), hours);
  if (interval % G_TIME_SPAN_MINUTE == 0)
    return mr_arena_printf (arena, ngettext ("Every %u minute", "Every %u minutes", minutes),
                            minutes);
  return mr_arena_printf (arena, ngettext ("Every %u second", "Every %u seconds", seconds),
                          seconds);
}

static gboolean
has_few_times (const MrCron *cron)
{
  return __builtin_popcountll (cron->values[MINUTE]) * __builtin_popcountll (cron->values[HOUR]) <=
         MAX_LISTED_TIMES;
}

static const char *
describe_times (MrArena *arena, const MrCron *cron)
{
  int minute_step = find_step (cron, MINUTE), hour_step = find_step (cron, HOUR);
  MrList times = { 0 };

  if (has_few_times (cron)) {
    for (int time = 0; time < 24 * 60; time++)
      if ((cron->values[HOUR] >> (time / 60) & cron->values[MINUTE] >> (time % 60) & 1) != 0)
        mr_list_add (arena, &times, mr_arena_printf (arena, "%02d:%02d", time / 60, time % 60));
    /* Translators: times of day, as in "At 09:00 and 17:00". */
    return mr_arena_printf (arena, gettext ("At %s"), join (arena, &times));
  }
  if (cron->values[MINUTE] == 1 && hour_step != 0)
    /* Translators: %s is "Every 2 hours" or the like. */
    return mr_arena_printf (arena, gettext ("%s, on the hour"),
                            describe_interval (arena, hour_step * G_TIME_SPAN_HOUR));

  const char *minutes = minute_step != 0
                            ? describe_interval (arena, minute_step * G_TIME_SPAN_MINUTE)
                            : mr_arena_printf (arena, gettext ("At minute %s of each hour"),
                                               list_values (arena, MINUTE, cron->values[MINUTE]));
  return hour_step == 1 ? minutes
                        /* Translators: as in "Every 5 minutes" from "09:00 to 17:59". */
                        : mr_arena_printf (arena, gettext ("%s from %s"), minutes,
                                           list_values (arena, HOUR, cron->values[HOUR]));
}

/* NULL for every day. */
static const char *
describe_days (MrArena *arena, const MrCron *cron)
{
  gboolean all_dates = cron->values[DAY] == all_values[DAY];
  gboolean all_weekdays = cron->values[WEEKDAY] == all_values[WEEKDAY];
  MrList parts = { 0 };

  if (cron->either_day_matches ? all_dates || all_weekdays : all_dates && all_weekdays)
    return NULL;
  if (!all_dates && cron->values[DAY] != 0)
    mr_list_add (arena, &parts,
                 mr_arena_printf (arena, gettext ("on day %s of the month"),
                                  list_values (arena, DAY, cron->values[DAY])));
  if (!all_dates && cron->last_day)
    mr_list_add (arena, &parts, gettext ("on the last day of the month"));
  if (!all_weekdays && cron->values[WEEKDAY] != 0)
    mr_list_add (arena, &parts,
                 /* Translators: days of the week, as in "on Monday to Friday". */
                 mr_arena_printf (arena, gettext ("on %s"),
                                  list_values (arena, WEEKDAY, cron->values[WEEKDAY])));
  if (!all_weekdays && cron->last_weekdays != 0)
    mr_list_add (arena, &parts,
                 /* Translators: %s is a day of the week. */
                 mr_arena_printf (arena, gettext ("on the last %s of the month"),
                                  list_values (arena, WEEKDAY, cron->last_weekdays)));
  return join (arena, &parts);
}

static char *
describe_cron (MrArena *arena, const MrCron *cron)
{
  const char *words = describe_times (arena, cron);
  const char *days = describe_days (arena, cron);

  if (days != NULL || has_few_times (cron))
    /* Translators: the times and the days of a schedule, as in "At 09:00, every day". */
    words = mr_arena_printf (arena, gettext ("%1$s, %2$s"), words,
                             days != NULL ? days : gettext ("every day"));
  if (cron->values[MONTH] != all_values[MONTH])
    /* Translators: a schedule in words, and months, as in "January to March". */
    words = mr_arena_printf (arena, gettext ("%s, in %s"), words,
                             list_values (arena, MONTH, cron->values[MONTH]));
  return g_strdup_printf ("%s (%s)", words, g_time_zone_get_identifier (cron->zone));
}

static GTimeSpan
offset_at (const MrCron *cron, gint64 time)
{
  return mr_time_zone_offset_at (cron->zone, (MrInt128) time * 1000) * G_TIME_SPAN_MINUTE;
}

/* For the change of the clocks in the day after @time. */
static void
warn_of_change (MrArena *arena, const MrCron *cron, gint64 time, GStrvBuilder *warnings)
{
  GTimeSpan before = offset_at (cron, time), after = offset_at (cron, time + G_TIME_SPAN_DAY);
  g_autoptr (GTimeZone) utc = g_time_zone_new_utc ();
  MrCron on_the_wall = *cron;

  while (offset_at (cron, time) == before)
    time += G_TIME_SPAN_MINUTE;
  on_the_wall.zone = utc;

  gint64 wall = mr_cron_next_after (&on_the_wall, time + MIN (before, after) - 1);
  if (wall >= time + MAX (before, after))
    return;

  /* Translators: a date for strftime(), as in "14 March 2027". */
  const char *date = format_time (arena, wall, gettext ("%-d %B %Y"));
  g_strv_builder_add (
      warnings,
      mr_arena_printf (
          arena,
          after > before
              ? gettext ("On %s the clocks go forward past %s, so that run does not happen.")
              : gettext ("On %s the clocks go back and %s comes twice, so it runs twice."),
          date, format_time (arena, wall, "%H:%M")));
}

static void
forecast_cron (MrArena *arena, const MrCron *cron, gint64 now, MrForecast *forecast,
               GStrvBuilder *warnings)
{
  gint64 start = now - now % G_TIME_SPAN_MINUTE;

  forecast->words = describe_cron (arena, cron);
  forecast->zone = g_time_zone_ref (cron->zone);
  for (gint64 time = now; forecast->n_firings < MR_N_FIRINGS &&
                          (time = mr_cron_next_after (cron, time)) != G_MAXINT64;)
    forecast->firings[forecast->n_firings++] = time;

  /* What fires in every hour keeps its pace through a change. */
  for (gint64 time = start;
       cron->values[HOUR] != all_values[HOUR] && time < start + 365 * G_TIME_SPAN_DAY;
       time += G_TIME_SPAN_DAY)
    if (offset_at (cron, time) != offset_at (cron, time + G_TIME_SPAN_DAY))
      warn_of_change (arena, cron, time, warnings);
}

GTimeSpan
mr_measure_duration (const char *text)
{
  GTimeSpan duration;

  return mr_duration_parse (text, &duration, NULL) ? duration : -1;
}

MrForecast *
mr_forecast_new (const char *schedule, gint64 now, gint64 next_tick, GError **error)
{
  if (!mr_task_check_schedule (schedule, error))
    return NULL;

  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autoptr (GStrvBuilder) warnings = g_strv_builder_new ();
  MrForecast *forecast = g_new0 (MrForecast, 1);
  GTimeSpan interval = mr_measure_duration (schedule);

  if (interval > 0) {
    forecast->words = g_strdup (describe_interval (arena, interval));
    forecast->zone = g_time_zone_new_local ();
    for (gint64 time = next_tick != 0 ? next_tick : now + interval;
         forecast->n_firings < MR_N_FIRINGS; time += interval)
      forecast->firings[forecast->n_firings++] = time;
  } else {
    g_autoptr (MrCron) cron = mr_cron_parse (mr_schedule_get_cron (schedule), NULL);

    forecast_cron (arena, cron, now, forecast, warnings);
  }
  forecast->warnings = g_strv_builder_end (warnings);
  return forecast;
}

void
mr_forecast_free (MrForecast *forecast)
{
  g_strfreev (forecast->warnings);
  g_time_zone_unref (forecast->zone);
  g_free (forecast->words);
  g_free (forecast);
}
