#include "function/mr-alphabet.h"

#include "value/mr-text.h"

#define LONGEST_UNINDEXED 128 /* in bytes */
#define SEARCHES_BEFORE_INDEX 64

/* Each character to its place, from 1. */
static GHashTable *
make_index (const MrValue *characters, MrArena *arena)
{
  GHashTable *places = g_hash_table_new (NULL, NULL);
  const char *at = characters->bytes.data, *end = at + characters->bytes.size;

  for (gsize place = 1; at < end; place++) {
    gpointer key = GUINT_TO_POINTER (mr_text_next_character (&at));

    if (!g_hash_table_contains (places, key))
      g_hash_table_insert (places, key, GSIZE_TO_POINTER (place));
  }
  return mr_arena_adopt (arena, places, (GDestroyNotify) g_hash_table_unref);
}

gsize
mr_alphabet_find (MrAlphabet *alphabet, const char *character)
{
  const MrValue *characters = &alphabet->characters;

  if (characters->bytes.size > LONGEST_UNINDEXED && alphabet->n_searches++ == SEARCHES_BEFORE_INDEX)
    alphabet->places = make_index (characters, alphabet->arena);
  if (alphabet->places != NULL) {
    gsize place = GPOINTER_TO_SIZE (g_hash_table_lookup (
        alphabet->places, GUINT_TO_POINTER (mr_text_next_character (&character))));

    return place > 0 ? place - 1 : MR_NOT_IN_ALPHABET;
  }

  const char *found = memmem (characters->bytes.data, characters->bytes.size, character,
                              (gsize) (g_utf8_next_char (character) - character));
  if (found == NULL)
    return MR_NOT_IN_ALPHABET;

  MrValue before = mr_text_slice (characters, 0, (gsize) (found - characters->bytes.data));
  return mr_text_length (&before);
}
