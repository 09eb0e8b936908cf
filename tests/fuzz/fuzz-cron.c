/* A cron expression, and on the next line a time in seconds since 1970. */

#include "fuzz.h"
#include "value/mr-cron.h"
#include "value/mr-text.h"

#define YEAR_3000 G_GINT64_CONSTANT (32503680000)
#define N_TICKS 3

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  MrValue input = mr_value_bytes (MR_TYPE_VARCHAR, (const char *) data, size);
  MrValue line = fuzz_take_line (&input);
  g_autofree char *text = g_utf8_make_valid (line.bytes.data, (gssize) line.bytes.size);
  g_autofree char *seconds = g_strndup (input.bytes.data, input.bytes.size);
  g_autoptr (GError) error = NULL;
  g_autoptr (MrCron) cron = mr_cron_parse (text, &error);
  gint64 time = (gint64) (g_ascii_strtoull (seconds, NULL, 10) % YEAR_3000) * G_USEC_PER_SEC;

  if (cron == NULL) {
    fuzz_check_error (error, &line);
    return 0;
  }

  /* The two searches agree: no tick lies between a time and the next tick after it. */
  for (int i = 0; i < N_TICKS; i++) {
    gint64 next = mr_cron_next_after (cron, time);

    if (next == G_MAXINT64)
      break;
    g_assert_cmpint (next, >, time);
    g_assert_cmpint (mr_cron_latest_until (cron, next), ==, next);
    g_assert_cmpint (mr_cron_latest_until (cron, next - 1), <=, time);
    time = next;
  }
  return 0;
}
