/* Exact decimal arithmetic. A number is its digits without the point, and a scale. */

#pragma once

#include "value/mr-value.h"

extern const MrInt128 mr_powers_of_ten[MR_MAX_PRECISION + 1];

static inline gboolean
mr_number_fits (MrInt128 digits, guint precision)
{
  return digits < mr_powers_of_ten[precision] && digits > -mr_powers_of_ten[precision];
}

static inline MrUint128
mr_number_magnitude (MrInt128 digits)
{
  return digits < 0 ? -(MrUint128) digits : (MrUint128) digits;
}

/* At least 1. */
guint mr_number_count_digits (MrInt128 digits);

/* Drops zeros from the end of the fraction. */
MrValue mr_number_trim (const MrValue *number);

typedef enum {
  MR_ROUND_HALF_AWAY,
  MR_ROUND_HALF_EVEN,
  MR_ROUND_FLOOR,
  MR_ROUND_CEILING,
  MR_ROUND_TRUNCATE,
} MrRounding;

/* @digits divided by 10 to the power of @places, which may be any size. */
MrInt128 mr_number_drop_digits (MrInt128 digits, guint places, MrRounding rounding);

/* These give the digits of the result at @scale, rounded half away from zero, or FALSE when it
 * needs more than 38. A divisor is not zero. Only mr_number_rescale() takes a @scale below that of
 * @a, and only it and mr_number_divide() one below that of @b. */
gboolean mr_number_rescale (const MrValue *a, guint scale, MrInt128 *result);
gboolean mr_number_add (const MrValue *a, const MrValue *b, guint scale, MrInt128 *result);
gboolean mr_number_subtract (const MrValue *a, const MrValue *b, guint scale, MrInt128 *result);
gboolean mr_number_multiply (const MrValue *a, const MrValue *b, guint scale, MrInt128 *result);
gboolean mr_number_divide (const MrValue *a, const MrValue *b, guint scale, MrInt128 *result);
gboolean mr_number_remainder (const MrValue *a, const MrValue *b, guint scale, MrInt128 *result);

int mr_number_compare (const MrValue *a, const MrValue *b);

#define MR_NUMBER_TEXT_SIZE 48

/* Writes every digit of the scale and a NUL. Returns the length. */
gsize mr_number_format (const MrValue *number, char text[MR_NUMBER_TEXT_SIZE]);

/* A decimal number as written. Its value is 0.DIGITS times 10 to the power of @point. */
typedef struct {
  const char *digits; /* from the first that is not 0; a '.' may come among them */
  gint64 n_digits;    /* up to the last that is not 0, so none for zero */
  gint64 point;
  gboolean negative;
  gboolean has_point;
  gboolean has_exponent;
} MrNumeral;

/* Reads [sign] digits [. digits] [e [sign] digits]. Returns where it ends, or NULL. */
const char *mr_numeral_scan (const char *text, const char *end, MrNumeral *numeral);

/* The same for the whole of a VARCHAR, but for white space around it. */
gboolean mr_numeral_parse (const MrValue *text, MrNumeral *numeral);

/* As Snowflake casts to NUMBER: the digits on either side of an E may be left out, and count as 0.
 */
gboolean mr_numeral_parse_loosely (const MrValue *text, MrNumeral *numeral);

/* The smallest scale that loses nothing. */
static inline gint64
mr_numeral_scale (const MrNumeral *numeral)
{
  return MAX (numeral->n_digits - numeral->point, 0);
}

/* Like mr_number_rescale(). */
gboolean mr_numeral_round (const MrNumeral *numeral, guint scale, MrInt128 *result);

/* FALSE when no NUMBER holds it exactly. */
gboolean mr_numeral_to_number (const MrNumeral *numeral, MrValue *number);

/* The narrowest type for @number at its scale, with a digit before the point. */
MrType mr_number_get_type (const MrValue *number);
