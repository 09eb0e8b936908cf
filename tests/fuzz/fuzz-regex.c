/* A regular expression, and from the next line on a text. The input's size chooses the flags. */

#include "function/mr-regex.h"
#include "fuzz.h"
#include "value/mr-text.h"

static void
check_groups (const MrRegex *regex, const MrValue *text, gsize start, gsize end)
{
  for (guint group = 0; group <= mr_regex_get_n_groups (regex); group++) {
    gsize from, to;

    if (!mr_regex_locate (regex, group, &from, &to))
      continue;
    g_assert_true (start <= from && from <= to && to <= end && end <= text->bytes.size);
    g_assert_true (g_utf8_validate_len (text->bytes.data + from, to - from, NULL));
  }
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree char *valid = g_utf8_make_valid ((const char *) data, (gssize) size);
  MrValue text = mr_value_text (valid);
  MrValue pattern = fuzz_take_line (&text);
  MrRegexFlags flags = size % MR_REGEX_WHOLE;
  g_autoptr (GError) error = NULL;
  g_autoptr (MrRegex) regex = mr_regex_new (&pattern, flags, &error);
  g_autoptr (MrRegex) whole =
      regex != NULL ? mr_regex_new (&pattern, flags | MR_REGEX_WHOLE, &error) : NULL;
  gboolean is_whole = whole != NULL && mr_regex_search (whole, &text, 0, NULL, &error);
  gsize start = 0, end = 0;
  gboolean is_found = error == NULL && mr_regex_search (regex, &text, 0, NULL, &error) &&
                      mr_regex_locate (regex, 0, &start, &end);

  if (error != NULL) {
    fuzz_check_error (error, &pattern);
    return 0;
  }

  /* No match is earlier or longer than the whole text. */
  g_assert_cmpint (is_whole, ==, is_found && end - start == text.bytes.size);
  if (is_found)
    check_groups (regex, &text, start, end);
  return 0;
}
