/* What the fuzzing targets share. A target is linked with libFuzzer, or with replay.c. */

#pragma once

#include <stdint.h>

#include "millrace.h"
#include "value/mr-value.h"

/* Each target defines this. It aborts when a property does not hold. */
int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

/* A folder that is the working directory, the home and the temporary folder from the first call
 * on, and is removed at exit. */
const char *fuzz_enter_scratch (void);

/* In a zone whose offset is neither zero nor constant. */
const MrSettings *fuzz_settings (void);

/* Takes the bytes of @input up to its first line feed, or all of them. */
MrValue fuzz_take_line (MrValue *input);

/* A descriptor of a file that holds @bytes. The next call reuses it. */
int fuzz_make_file (const MrValue *bytes);

/* Asserts that @error is one that a user may see. @input is what caused it, which it may quote. */
void fuzz_check_error (const GError *error, const MrValue *input);

/* Asserts that two values, either of which may be NULL, are equal. */
void fuzz_check_same (const MrValue *a, const MrValue *b);

/* Replaces, copies or drops a few tokens of @text, so that it often stays well formed. @donor, in
 * the same language, lends words and phrases. */
void fuzz_mutate (GString *text, const char *donor, GRand *random);
