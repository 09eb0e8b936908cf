/* FLOAT to and from text and NUMBER. */

#pragma once

#include "value/mr-number.h"

/* The shortest text that reads back as @real, or NaN, inf or -inf. Returns the length. */
gsize mr_float_format (double real, char text[MR_NUMBER_TEXT_SIZE]);

/* What a cast to VARCHAR gives in Snowflake: ten digits, or nine decimals up to fifteen digits. */
gsize mr_float_format_rounded (double real, char text[MR_NUMBER_TEXT_SIZE]);

/* Reads the whole of a VARCHAR: a numeral, NaN, inf or infinity. */
gboolean mr_float_parse (const MrValue *text, double *real);

/* The nearest FLOAT. */
double mr_float_from_number (const MrValue *number);

/* Rounds the decimal that mr_float_format() shows, so that 2.675 becomes 2.68. A longer @scale
 * shows the binary value's further digits, as in Snowflake. FALSE when the result needs more than
 * 38 digits or @real is not finite. */
gboolean mr_float_to_number (double real, guint scale, MrInt128 *result);

/* NaN equals itself and is above infinity. */
int mr_float_compare (double a, double b);
