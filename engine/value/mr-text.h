/* Text and bytes that have a size and no terminator, and may hold NULs. */

#pragma once

#include "value/mr-value.h"

static inline gboolean
mr_is_digit (char c)
{
  return c >= '0' && c <= '9';
}

static inline gboolean
mr_is_continuation_byte (char c)
{
  return (c & 0xC0) == 0x80;
}

static inline MrValue
mr_text_slice (const MrValue *text, gsize start, gsize end)
{
  return mr_value_bytes (text->kind, text->bytes.data + start, end - start);
}

static inline int
mr_bytes_compare (const void *a, gsize a_size, const void *b, gsize b_size)
{
  int order = memcmp (a, b, MIN (a_size, b_size));

  return order != 0 ? order : MR_COMPARE (a_size, b_size);
}

static inline GString *
mr_text_append (GString *string, const MrValue *text)
{
  return g_string_append_len (string, text->bytes.data, (gssize) text->bytes.size);
}

/* Reads one character of a VARCHAR, and moves past it. */
static inline gunichar
mr_text_next_character (const char **at)
{
  if ((guchar) * *at < 0x80)
    return (guchar) * (*at)++;

  gunichar character = g_utf8_get_char (*at);
  *at = g_utf8_next_char (*at);
  return character;
}

/* A VARCHAR with a copy of @size bytes. */
MrValue mr_text_new (MrArena *arena, const char *data, gsize size);

/* Without the ASCII white space around it. */
MrValue mr_text_strip (const MrValue *text);

/* Whether @text is @word, in any letter case. */
gboolean mr_text_is (const MrValue *text, const char *word);

/* Whether @text is one of @words, which are one space apart, in any letter case. */
gboolean mr_text_is_among (const MrValue *text, const char *words);

gboolean mr_text_is_ascii (const char *data, gsize size);
gboolean mr_text_is_utf8 (const char *data, gsize size);

/* These count the characters of a VARCHAR, and the bytes of a BINARY. */
gsize mr_text_length (const MrValue *text);
/* The byte offset @count characters after byte @start, or the size if there are fewer. */
gsize mr_text_advance (const MrValue *text, gsize start, guint64 count);

/* Every bit of the result depends on every bit of @bits: the last step of SplitMix64. */
static inline guint64
mr_bits_mix (guint64 bits)
{
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9ULL;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBULL;
  return bits ^ (bits >> 31);
}

/* The same on every machine. Users store what HASH makes of it, so it must not change. */
guint64 mr_bytes_hash (const char *data, gsize size);

/* A VARCHAR of two digits for each byte. */
MrValue mr_hex_encode (const MrValue *bytes, gboolean upper_case, MrArena *arena);
gboolean mr_hex_decode (const MrValue *text, MrArena *arena, MrValue *bytes, GError **error);
