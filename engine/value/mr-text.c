/* Counting, matching and hex-coding sized text. */

#include "value/mr-text.h"

#include "base/mr-fail.h"

MrValue
mr_text_new (MrArena *arena, const char *data, gsize size)
{
  return mr_value_bytes (MR_TYPE_VARCHAR, mr_arena_memdup (arena, data, size), size);
}

MrValue
mr_text_strip (const MrValue *text)
{
  gsize start = 0;
  gsize end = text->bytes.size;

  while (start < end && g_ascii_isspace (text->bytes.data[start]))
    start++;
  while (start < end && g_ascii_isspace (text->bytes.data[end - 1]))
    end--;
  return mr_text_slice (text, start, end);
}

static gboolean
equals_word (const MrValue *text, const char *word, gsize size)
{
  return text->bytes.size == size && g_ascii_strncasecmp (text->bytes.data, word, size) == 0;
}

gboolean
mr_text_is (const MrValue *text, const char *word)
{
  return equals_word (text, word, strlen (word));
}

gboolean
mr_text_is_among (const MrValue *text, const char *words)
{
  while (*words != '\0') {
    gsize size = strcspn (words, " ");

    if (equals_word (text, words, size))
      return TRUE;
    words += size + (words[size] == ' ');
  }
  return FALSE;
}

gboolean
mr_text_is_ascii (const char *data, gsize size)
{
  guint64 seen = 0;
  gsize i = 0;

  for (guint64 word; i + sizeof word <= size; i += sizeof word) {
    memcpy (&word, data + i, sizeof word);
    seen |= word;
  }
  for (; i < size; i++)
    seen |= (guchar) data[i];
  return (seen & 0x8080808080808080ULL) == 0;
}

gboolean
mr_text_is_utf8 (const char *data, gsize size)
{
  const char *end = data + size;

  if (mr_text_is_ascii (data, size))
    return TRUE;

  /* GLib stops at a NUL, which a VARCHAR may hold. */
  for (; !g_utf8_validate_len (data, (gsize) (end - data), &data); data++)
    if (*data != '\0')
      return FALSE;
  return TRUE;
}

gsize
mr_text_length (const MrValue *text)
{
  gsize length = text->bytes.size;

  if (text->kind == MR_TYPE_VARCHAR && !mr_text_is_ascii (text->bytes.data, text->bytes.size))
    for (gsize i = 0; i < text->bytes.size; i++)
      length -= (gsize) mr_is_continuation_byte (text->bytes.data[i]);
  return length;
}

gsize
mr_text_advance (const MrValue *text, gsize start, guint64 count)
{
  gsize size = text->bytes.size;

  if (count >= size - start)
    return size;
  if (text->kind != MR_TYPE_VARCHAR)
    return start + count;

  for (; count > 0 && start < size; count--) {
    start++;
    while (start < size && mr_is_continuation_byte (text->bytes.data[start]))
      start++;
  }
  return start;
}

MrValue
mr_hex_encode (const MrValue *bytes, gboolean upper_case, MrArena *arena)
{
  const char *digits = upper_case ? "0123456789ABCDEF" : "0123456789abcdef";
  char *text = mr_arena_alloc (arena, bytes->bytes.size * 2);

  for (gsize i = 0; i < bytes->bytes.size; i++) {
    guchar byte = (guchar) bytes->bytes.data[i];

    text[2 * i] = digits[byte >> 4];
    text[2 * i + 1] = digits[byte & 15];
  }
  return mr_value_bytes (MR_TYPE_VARCHAR, text, bytes->bytes.size * 2);
}

gboolean
mr_hex_decode (const MrValue *text, MrArena *arena, MrValue *bytes, GError **error)
{
  gsize size = text->bytes.size / 2;
  char *data = mr_arena_alloc (arena, size);
  gboolean valid = text->bytes.size % 2 == 0;

  for (gsize i = 0; i < size && valid; i++) {
    int high = g_ascii_xdigit_value (text->bytes.data[2 * i]);
    int low = g_ascii_xdigit_value (text->bytes.data[2 * i + 1]);

    valid = high >= 0 && low >= 0;
    data[i] = (char) (high * 16 + low);
  }
  if (!valid) {
    g_autofree char *shown = mr_value_excerpt (text, NULL);
    return mr_fail (error, MR_ERROR_BAD_BINARY,
                    _ ("The following string is not a legal hex-encoded value: '%s'"), shown);
  }
  *bytes = mr_value_bytes (MR_TYPE_BINARY, data, size);
  return TRUE;
}

guint64
mr_bytes_hash (const char *data, gsize size)
{
  guint64 hash = mr_bits_mix (size + 1);

  for (gsize at = 0; at < size; at += sizeof (guint64)) {
    guint64 word = 0;

    memcpy (&word, data + at, MIN (sizeof word, size - at));
    hash = mr_bits_mix (hash ^ GUINT64_FROM_LE (word));
  }
  return hash;
}
