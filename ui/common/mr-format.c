/* Times, counts and users' text as the window writes them. */

#include "common/mr-format.h"

#include <glib/gi18n.h>

#include "model/mr-workspace.h"

#define MINUTE 60
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

char *
mr_format_duration (gint64 duration)
{
  int seconds = (int) (duration / G_USEC_PER_SEC);

  if (duration < 1000)
    return g_strdup (_ ("<1 ms"));
  if (seconds < 1)
    return g_strdup_printf (_ ("%d ms"), (int) (duration / 1000));
  if (seconds < MINUTE)
    return g_strdup_printf (_ ("%.1f s"), (double) duration / G_USEC_PER_SEC);
  if (seconds < HOUR)
    return g_strdup_printf (_ ("%d min %d s"), seconds / MINUTE, seconds % MINUTE);
  return g_strdup_printf (_ ("%d h %d min"), seconds / HOUR, seconds % HOUR / MINUTE);
}

char *
mr_format_stopwatch (int seconds)
{
  if (seconds >= HOUR)
    return g_strdup_printf ("%d:%02d:%02d", seconds / HOUR, seconds % HOUR / MINUTE,
                            seconds % MINUTE);
  return g_strdup_printf ("%d:%02d", seconds / MINUTE, seconds % MINUTE);
}

char *
mr_format_countdown (gint64 remaining)
{
  int seconds = (int) CLAMP ((remaining + G_USEC_PER_SEC - 1) / G_USEC_PER_SEC, 0, G_MAXINT);
  int days = seconds / DAY;

  if (days >= 2)
    return g_strdup_printf (ngettext ("%d day", "%d days", days), days);
  if (remaining <= MR_LONGEST_COUNT_IN_SECONDS)
    return mr_format_stopwatch (seconds);

  int rounded = (seconds + MINUTE - 1) / MINUTE * MINUTE;
  if (rounded < HOUR)
    return g_strdup_printf (_ ("%d min"), rounded / MINUTE);
  if (rounded % HOUR == 0)
    return g_strdup_printf (_ ("%d h"), rounded / HOUR);
  return mr_format_duration (rounded * G_TIME_SPAN_SECOND);
}

char *
mr_format_interval (const char *interval)
{
  g_autofree char *lower = g_ascii_strdown (interval, -1);
  char *unit = NULL;
  guint count = (guint) g_ascii_strtoull (lower, &unit, 10);
  gboolean has_count = unit > lower;

  unit += strspn (unit, " ");
  if (has_count && (g_str_has_prefix (unit, "min") || g_str_equal (unit, "m")))
    return g_strdup_printf (ngettext ("%u minute", "%u minutes", count), count);
  if (has_count && *unit == 's')
    return g_strdup_printf (ngettext ("%u second", "%u seconds", count), count);
  if (has_count && *unit == 'h')
    return g_strdup_printf (ngettext ("%u hour", "%u hours", count), count);
  if (has_count && *unit == 'd')
    return g_strdup_printf (ngettext ("%d day", "%d days", count), (int) count);
  return g_steal_pointer (&lower);
}

char *
mr_format_time (gint64 time)
{
  g_autoptr (GDateTime) then = g_date_time_new_from_unix_local (time / G_USEC_PER_SEC);
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();

  if (then == NULL)
    return g_strdup ("");
  if (g_date_time_get_year (then) == g_date_time_get_year (now) &&
      g_date_time_get_day_of_year (then) == g_date_time_get_day_of_year (now))
    return g_date_time_format (then, "%T");
  /* Translators: a day and a time, as g_date_time_format() takes them. */
  return g_date_time_format (then, _ ("%b %-d %T"));
}

char *
mr_format_count (guint64 count)
{
  return g_strdup_printf ("%'" G_GUINT64_FORMAT, count);
}

static char *
cut (const char *text, guint max_chars, gboolean fold_spaces)
{
  GString *kept = g_string_new (NULL);
  guint n_chars = 0;

  for (const char *at = text; *at != '\0';) {
    gunichar c = g_utf8_get_char_validated (at, -1);
    gboolean valid = g_unichar_validate (c);

    at = valid ? g_utf8_next_char (at) : at + 1;
    if (fold_spaces && valid && g_unichar_isspace (c)) {
      if (kept->len == 0 || kept->str[kept->len - 1] == ' ')
        continue;
      c = ' ';
    }
    if (n_chars++ == max_chars) {
      g_string_append (kept, "…");
      break;
    }
    g_string_append_unichar (kept, valid ? c : 0xFFFD);
  }
  return g_string_free (kept, FALSE);
}

char *
mr_format_excerpt (const char *text, guint max_chars)
{
  return cut (text, max_chars, TRUE);
}

char *
mr_format_shorten (const char *text, guint max_chars)
{
  return cut (text, max_chars, FALSE);
}

char *
mr_format_message (const char *message, guint max_chars)
{
  g_autofree char *local = mr_translate (message);

  return mr_format_shorten (local, max_chars);
}

char *
mr_format_cause (const char *message, guint max_chars)
{
  const char *end =
      g_str_has_prefix (message, "Uncaught exception of type '") ? strstr (message, ": ") : NULL;
  g_autofree char *local = mr_translate (end != NULL ? end + 2 : message);

  return mr_format_excerpt (local, max_chars);
}

char *
mr_format_path (const char *path)
{
  const char *home = g_get_home_dir ();
  gsize size = strlen (home);

  if (!g_str_has_prefix (path, home) || (path[size] != G_DIR_SEPARATOR && path[size] != '\0'))
    return g_filename_display_name (path);

  g_autofree char *rest = g_filename_display_name (path + size);
  return g_strconcat ("~", rest, NULL);
}

void
mr_format_add_part (GString *line, const char *format, ...)
{
  va_list arguments;

  if (line->len > 0)
    g_string_append (line, " · ");
  va_start (arguments, format);
  g_string_append_vprintf (line, format, arguments);
  va_end (arguments);
}
