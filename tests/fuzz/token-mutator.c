/* Has libFuzzer mutate mostly by tokens. */

#include "fuzz.h"

size_t LLVMFuzzerMutate (uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator (uint8_t *data, size_t size, size_t capacity, unsigned seed);

#define N_DONORS 1024

size_t
LLVMFuzzerCustomMutator (uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
  static char *donors[N_DONORS]; /* inputs that came by earlier */
  static guint n_seen;

  if (seed % 5 == 0)
    return LLVMFuzzerMutate (data, size, capacity);

  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  g_autoptr (GString) text = g_string_new_len ((const char *) data, (gssize) size);
  char **slot = &donors[n_seen++ % N_DONORS];

  g_free (*slot);
  *slot = g_strdup (text->str);
  fuzz_mutate (text, donors[g_rand_int (random) % MIN (n_seen, N_DONORS)], random);
  size = MIN (text->len, capacity);
  memcpy (data, text->str, size);
  return size;
}
