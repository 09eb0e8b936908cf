/* FLOAT to and from text and NUMBER. */

#include "value/mr-float.h"

#include <math.h>

#include "value/mr-text.h"

/* Up to these, integers and powers of ten are exact doubles. */
#define LARGEST_EXACT_INTEGER ((MrUint128) 1 << 53)
#define LARGEST_EXACT_POWER 22

static const char *
format_digits (double real, int digits, char text[MR_NUMBER_TEXT_SIZE])
{
  const char format[] = { '%', '.', (char) ('0' + digits / 10), (char) ('0' + digits % 10),
                          'g', '\0' };

  return g_ascii_formatd (text, MR_NUMBER_TEXT_SIZE, format, real);
}

gsize
mr_float_format_rounded (double real, char text[MR_NUMBER_TEXT_SIZE])
{
  int digits = 10;

  if (!isfinite (real))
    return mr_float_format (real, text);
  while (digits < DBL_DIG && fabs (real) >= (double) mr_powers_of_ten[digits - 9])
    digits++;
  return strlen (format_digits (real, digits, text));
}

gsize
mr_float_format (double real, char text[MR_NUMBER_TEXT_SIZE])
{
  if (isnan (real))
    return g_strlcpy (text, "NaN", MR_NUMBER_TEXT_SIZE);
  if (isinf (real))
    return g_strlcpy (text, real < 0 ? "-inf" : "inf", MR_NUMBER_TEXT_SIZE);
  if (real != 0 && fabs (real) < 1e15 && real == trunc (real)) {
    MrValue whole = mr_value_number ((gint64) real, 0);
    return mr_number_format (&whole, text);
  }

  /* A normal double that fewer digits would do for has zeros there, which %g drops. */
  for (int digits = isnormal (real) ? DBL_DIG : 1; digits <= DBL_DECIMAL_DIG; digits++)
    if (g_ascii_strtod (format_digits (real, digits, text), NULL) == real)
      break;
  return strlen (text);
}

static gboolean
divide_exactly (const MrValue *number, double *real)
{
  if (mr_number_magnitude (number->number) > LARGEST_EXACT_INTEGER ||
      number->scale > LARGEST_EXACT_POWER)
    return FALSE;
  *real = (double) (gint64) number->number / (double) mr_powers_of_ten[number->scale];
  return TRUE;
}

gboolean
mr_float_parse (const MrValue *text, double *real)
{
  MrValue bare = mr_text_strip (text);
  MrNumeral numeral;
  MrValue number;

  if (!mr_numeral_parse (&bare, &numeral)) {
    if (mr_text_is_among (&bare, "nan +nan -nan"))
      *real = NAN;
    else if (mr_text_is_among (&bare, "inf +inf -inf infinity +infinity -infinity"))
      *real = bare.bytes.data[0] == '-' ? -INFINITY : INFINITY;
    else
      return FALSE;
    return TRUE;
  }

  if (numeral.n_digits > 0 && mr_numeral_to_number (&numeral, &number) &&
      divide_exactly (&number, real))
    return TRUE;

  g_autofree char *terminated = g_strndup (bare.bytes.data, bare.bytes.size);
  *real = g_ascii_strtod (terminated, NULL);
  return TRUE;
}

double
mr_float_from_number (const MrValue *number)
{
  char text[MR_NUMBER_TEXT_SIZE];
  double real;

  if (divide_exactly (number, &real))
    return real;
  mr_number_format (number, text);
  return g_ascii_strtod (text, NULL);
}

gboolean
mr_float_to_number (double real, guint scale, MrInt128 *result)
{
  if (!(fabs (real) < 1e38))
    return FALSE;
  if (real == trunc (real)) {
    MrValue whole = mr_value_number ((MrInt128) real, 0);
    return mr_number_rescale (&whole, scale, result);
  }

  /* Away from a tie, the error of one multiplication cannot change the outcome. */
  double scaled = real * (double) mr_powers_of_ten[scale];
  if (fabs (scaled) < 1e12 && fabs (scaled - round (scaled)) < 0.49) {
    *result = (gint64) round (scaled);
    return TRUE;
  }

  char text[MR_NUMBER_TEXT_SIZE];
  gsize size = mr_float_format (real, text);
  MrNumeral numeral;
  if (mr_numeral_scan (text, text + size, &numeral) == NULL)
    return FALSE;
  if (mr_numeral_scale (&numeral) >= scale)
    return mr_numeral_round (&numeral, scale, result);

  char format[sizeof "%.4294967295f"], exact[2 * MR_NUMBER_TEXT_SIZE];
  g_snprintf (format, sizeof format, "%%.%uf", scale);
  g_ascii_formatd (exact, sizeof exact, format, real);
  return mr_numeral_scan (exact, exact + strlen (exact), &numeral) != NULL &&
         mr_numeral_round (&numeral, scale, result);
}

int
mr_float_compare (double a, double b)
{
  if (isnan (a) || isnan (b))
    return (isnan (a) != 0) - (isnan (b) != 0);
  return MR_COMPARE (a, b);
}
