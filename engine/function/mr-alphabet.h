/* A string taken as a set of characters, as TRIM and TRANSLATE take theirs. */

#pragma once

#include "value/mr-value.h"

#define MR_NOT_IN_ALPHABET G_MAXSIZE

/* Start with { characters, arena }. A long one that is asked often gets an index in the arena, so
 * that the work grows with the sum of its length and the text's, not with their product. */
typedef struct {
  MrValue characters;
  MrArena *arena;
  guint n_searches;
  GHashTable *places;
} MrAlphabet;

/* How many characters come before the first that equals the one at @character. */
gsize mr_alphabet_find (MrAlphabet *alphabet, const char *character);

static inline gboolean
mr_alphabet_has (MrAlphabet *alphabet, const char *character)
{
  return mr_alphabet_find (alphabet, character) != MR_NOT_IN_ALPHABET;
}
