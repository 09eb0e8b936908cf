/* Type rules, casts, the calendar and time zones. */

#include "mr-error.h"
#include "mr-test-values.h"
#include "value/mr-time-format.h"

typedef struct {
  const char *text;
  const char *from;
  const char *to;
  const char *expected; /* or '!' and part of the error */
} CastCase;

#define NTZ "TIMESTAMP_NTZ"
#define LTZ "TIMESTAMP_LTZ"
#define TZ "TIMESTAMP_TZ"

static const CastCase casts[] = {
  { " -98.5 ", "TEXT", "INT", "-99" },
  { "1.5e2", "TEXT", "NUMBER(5,2)", "150.00" },
  { "0.004", "TEXT", "NUMBER(3,2)", "0.00" },
  { "9.995", "TEXT", "NUMBER(3,2)", "!'9.995' is out of range" },
  { "", "TEXT", "INT", "!Numeric value '' is not recognized" },
  { "1e", "TEXT", "INT", "1" },
  { "1e", "TEXT", "FLOAT", "!not recognized" },
  { ".", "TEXT", "FLOAT", "!not recognized" },
  { "0x10", "TEXT", "FLOAT", "!not recognized" },
  { "-Infinity", "TEXT", "FLOAT", "-inf" },
  { "2.675", "FLOAT", "NUMBER(5,2)", "2.68" },
  { "9223372036854775808", "FLOAT", "INT", "9223372036854775808" },
  { "nan", "FLOAT", "INT", "!out of representable range" },
  { "0.1", "FLOAT", "TEXT", "0.1" },
  { "1e15", "FLOAT", "TEXT", "1e+15" },
  { "5e-324", "FLOAT", "TEXT", "4.940656458e-324" },
  { "-0.5", "NUMBER(4,2)", "TEXT", "-0.50" },
  { "Off", "TEXT", "BOOLEAN", "false" },
  { "2", "TEXT", "BOOLEAN", "!Boolean value '2' is not recognized" },
  { "éé", "TEXT", "VARCHAR(2)", "éé" },
  { "123", "INT", "VARCHAR(2)", "!String '123' is too long and would be truncated" },
  { "0aFf", "TEXT", "BINARY", "0AFF" },
  { "0aF", "TEXT", "BINARY", "!not a legal hex" },

  { "17-dec-1980", "TEXT", "DATE", "1980-12-17" },
  { "2/18/2008 02:36:48", "TEXT", NTZ, "2008-02-18T02:36:48" },
  { "2019/01/02", "TEXT", "DATE", "!Date '2019/01/02' is not recognized" },
  { "01-02-2019", "TEXT", "DATE", "!not recognized" },
  { "1900-02-29", "TEXT", "DATE", "!not recognized" },
  { "2024-01-01 24:00", "TEXT", NTZ, "!not recognized" },
  { "2013-04-28T20", "TEXT", NTZ, "2013-04-28T20:00:00" },
  { "2013-04-28T20:57:01.1+07:00", "TEXT", NTZ, "2013-04-28T20:57:01.1" },
  { "2013-04-28T20:57:01Z", "TEXT", LTZ, "2013-04-28T13:57:01-07:00" },
  { "Thu, 21 Dec 2000 04:01:07 PM +0200", "TEXT", TZ, "2000-12-21T16:01:07+02:00" },
  { "Mon Jul 08 18:09:51 -0030 2013", "TEXT", TZ, "2013-07-08T18:09:51-00:30" },
  { "12:01 AM", "TEXT", "TIME", "00:01:00" },
  { "2024-01-01", "TEXT", "TIME", "!Time '2024-01-01' is not recognized" },
  { "1487654321321", "TEXT", NTZ, "2017-02-21T05:18:41.321" },
  { "-1.5", "NUMBER(2,1)", NTZ, "1969-12-31T23:59:58.5" },
  { "1e30", "INT", NTZ, "!out of range" },
  { "1969-12-31 23:59:59.999", NTZ, NTZ "(1)", "1969-12-31T23:59:59.9" },
  { "2024-05-09 14:32:29.1359", LTZ, "TEXT", "2024-05-09 14:32:29.135 -0700" },
  { "2024-05-09 23:00 -10:00", TZ, "DATE", "2024-05-09" },
  { "2024-05-09 23:00 -10:00", TZ, LTZ, "2024-05-10T02:00:00-07:00" },
  { "08:00:00.5", "TIME", "TEXT", "08:00:00" },

  /* A gap, an overlap, before zones, after the zone file's list, and after GLib's rules. */
  { "2027-03-14 02:30", NTZ, TZ, "2027-03-14T03:30:00-07:00" },
  { "2027-11-07 01:30", NTZ, TZ, "2027-11-07T01:30:00-07:00" },
  { "2027-11-07 02:00", NTZ, TZ, "2027-11-07T02:00:00-08:00" },
  { "1850-07-01", "DATE", LTZ, "1850-07-01T00:00:00-07:53" },
  { "1890-07-01", "DATE", LTZ, "1890-07-01T00:00:00-08:00" },
  { "2040-03-11 01:59", NTZ, LTZ, "2040-03-11T01:59:00-08:00" },
  { "2040-03-11 03:00", NTZ, LTZ, "2040-03-11T03:00:00-07:00" },
  { "9999-07-01", "DATE", LTZ, "9999-07-01T00:00:00-07:00" },
  { "9999-12-31 23:59:59.999999999", NTZ, LTZ, "9999-12-31T23:59:59.999999999-08:00" },

  { "null", "VARIANT", "TEXT", "NULL" },
  { "\"a\\n\"", "VARIANT", "TEXT", "a\n" },
  { "[1, \"a\"]", "VARIANT", "TEXT", "[1,\"a\"]" },
  { "1.5e0", "VARIANT", "TEXT", "1.5" },
  { "\"19.995\"", "VARIANT", "NUMBER(10,2)", "20.00" },
  { "\"n/a\"", "VARIANT", "INT", "!Failed to cast variant value \"n/a\" to NUMBER" },
  { "{}", "VARIANT", "DATE", "!Failed to cast variant value {} to DATE" },
  { "[]", "VARIANT", "OBJECT", "!Failed to cast" },
  { "\"abc\"", "VARIANT", "CHAR", "!too long" },
  { "{}", "VARIANT", "ARRAY", "[{}]" },
  { "0", "VARIANT", NTZ, "1969-12-31T16:00:00" },
  { "1487654321321", "VARIANT", LTZ, "2017-02-20T21:18:41.321-08:00" },
  { "5.000", "NUMBER(4,3)", "VARIANT", "5" },
  { "2024-01-01 10:00 +01:00", TZ, "VARIANT", "\"2024-01-01 10:00:00.000 +0100\"" },
};

static void
test_casts (void)
{
  g_autoptr (MrArena) arena = mr_arena_new ();

  for (const CastCase *c = casts; c < casts + G_N_ELEMENTS (casts); c++) {
    g_autoptr (GError) error = NULL;
    MrValue value = mr_test_value (arena, c->text, c->from);

    g_test_message ("%s::%s::%s", c->text, c->from, c->to);
    mr_value_cast (&value, mr_test_type (c->to), mr_test_settings (), arena, &value, &error);
    if (c->expected[0] == '!') {
      g_assert_nonnull (error);
      g_assert_nonnull (strstr (error->message, c->expected + 1));
    } else {
      g_assert_no_error (error);
      g_assert_cmpstr (mr_test_show (arena, &value), ==, c->expected);
    }
  }
}

static void
test_contexts (void)
{
  static const struct {
    const char *from;
    const char *to;
    MrCastContext first_allowed;
  } cases[] = {
    { "TEXT", "DATE", MR_CAST_IMPLICIT },    { "INT", "VARIANT", MR_CAST_IMPLICIT },
    { "VARIANT", "TIME", MR_CAST_IMPLICIT }, { "TEXT", "BINARY", MR_CAST_ASSIGNMENT },
    { "TEXT", "VARIANT", MR_CAST_EXPLICIT }, { "BOOLEAN", "INT", MR_CAST_EXPLICIT },
    { "OBJECT", "TEXT", MR_CAST_EXPLICIT },  { "DATE", "INT", MR_CAST_EXPLICIT + 1 },
    { "TIME", NTZ, MR_CAST_EXPLICIT + 1 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    for (MrCastContext context = 0; context <= MR_CAST_EXPLICIT; context++)
      g_assert_cmpint (
          mr_type_can_cast (mr_test_type (cases[i].from), mr_test_type (cases[i].to), context), ==,
          context >= cases[i].first_allowed);
}

static void
test_unify (void)
{
  static const char *const cases[][3] = {
    { "NUMBER(5,2)", "NUMBER(7,0)", "NUMBER(9,2)" },
    { "INT", "NUMBER(3,2)", "NUMBER(38,2)" },
    { "INT", "FLOAT", "FLOAT" },
    { "CHAR", "VARCHAR(4)", "VARCHAR(4)" },
    { "DATE", NTZ "(3)", NTZ "(3)" },
    { "TEXT", "DATE", "DATE" },
    { "OBJECT", "VARIANT", "VARIANT" },
  };
  MrType common;

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_assert_true (
        mr_type_unify (mr_test_type (cases[i][0]), mr_test_type (cases[i][1]), &common, NULL));
    g_assert_true (mr_type_equal (common, mr_test_type (cases[i][2])));
  }

  for (int i = 0; i < 2000; i++) {
    MrType a = mr_test_random_type (), b = mr_test_random_type (), reversed;
    gboolean unified = mr_type_unify (a, b, &common, NULL);

    g_assert_cmpint (mr_type_unify (b, a, &reversed, NULL), ==, unified);
    g_assert_true (!unified || (mr_type_equal (common, reversed) &&
                                mr_type_can_cast (a, common, MR_CAST_IMPLICIT)));
  }
}

static void
test_text_among_numbers_is_not_rounded (void)
{
  g_autoptr (GError) error = NULL;
  MrValue text = mr_value_text ("0.1234567");
  MrType common;

  g_assert_true (mr_type_unify (mr_test_type ("TEXT"), mr_test_type ("INT"), &common, NULL));
  mr_value_cast (&text, common, mr_test_settings (), NULL, &text, &error);
  g_assert_error (error, MR_ERROR, MR_ERROR_OUT_OF_RANGE);
}

static void
test_calendar_agrees_with_glib (void)
{
  GDate reference;

  g_date_clear (&reference, 1);
  for (guint32 julian = 1; julian < 3652060; julian += 1 + mr_test_random_below (60)) {
    gint64 days = (gint64) julian - 719163;
    MrDate date = mr_date_from_days (days);

    g_date_set_julian (&reference, julian);
    g_assert_cmpint (date.year, ==, g_date_get_year (&reference));
    g_assert_cmpint (date.month, ==, g_date_get_month (&reference));
    g_assert_cmpint (date.day, ==, g_date_get_day (&reference));
    g_assert_cmpint (mr_weekday (days) + 1, ==, g_date_get_weekday (&reference));
  }
  for (gint64 days = -MR_MAX_DAYS; days <= MR_MAX_DAYS; days += 1 + mr_test_random_below (999))
    g_assert_cmpint (mr_date_to_days (mr_date_from_days (days)), ==, days);
}

static void
test_times_read_back (void)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  GTimeZone *zone = mr_test_settings ()->zone;
  MrValue model = mr_value_text ("DY DD MMMM YYYY \"at\" HH12:MI:SS.FF9 AM TZH:TZM");

  for (int i = 0; i < 5000; i++) {
    MrTypeKind kind = MR_TYPE_DATE + mr_test_random_below (5);
    MrValue value = mr_temporal_from_instant (kind, mr_test_random_digits (19) * 5, zone);
    MrValue text = mr_value_text (mr_test_show (arena, &value));
    g_autoptr (GString) modelled = g_string_new (NULL);
    MrValue read;

    g_assert_true (mr_time_parse (&text, NULL, kind, zone, &read, NULL));
    g_assert_cmpint (mr_value_compare (&read, &value), ==, 0);

    mr_time_format_as (&value, &model, zone, modelled);
    text = mr_value_text (modelled->str);
    g_assert_true (mr_time_parse (&text, &model, kind, zone, &read, NULL));
    g_assert_cmpint (mr_value_compare (&read, &value), ==, 0);
  }
}

static void
test_zone_names (void)
{
  static const char *const unknown[] = {
    "", "Europe", "Mars/Olympus", "+01:00", "ABC3", "leapseconds", "../zoneinfo/UTC", "/UTC",
  };
  g_autoptr (GTimeZone) zone = mr_time_zone_find ("europe/LISBON", NULL);

  g_assert_cmpstr (g_time_zone_get_identifier (zone), ==, "Europe/Lisbon");
  for (gsize i = 0; i < G_N_ELEMENTS (unknown); i++)
    g_assert_null (mr_time_zone_find (unknown[i], NULL));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/cast/values", test_casts);
  g_test_add_func ("/cast/contexts", test_contexts);
  g_test_add_func ("/cast/unify", test_unify);
  g_test_add_func ("/cast/text-among-numbers", test_text_among_numbers_is_not_rounded);
  g_test_add_func ("/cast/calendar", test_calendar_agrees_with_glib);
  g_test_add_func ("/cast/times-read-back", test_times_read_back);
  g_test_add_func ("/cast/zone-names", test_zone_names);
  return g_test_run ();
}
