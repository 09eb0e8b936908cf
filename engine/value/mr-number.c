/* Exact decimal arithmetic on 128 bits, with 256 for products and dividends. */

#include "value/mr-number.h"

#include "value/mr-text.h"

#define E19 ((MrInt128) 10000000000000000000ULL)
#define POWERS_FROM(n)                                                                             \
  (n), (n) *10, (n) *100, (n) *1000, (n) *10000, (n) *100000, (n) *1000000, (n) *10000000,         \
      (n) *100000000

const MrInt128 mr_powers_of_ten[MR_MAX_PRECISION + 1] = {
  POWERS_FROM ((MrInt128) 1),
  POWERS_FROM ((MrInt128) 1000000000),
  E19 / 10,
  POWERS_FROM (E19),
  POWERS_FROM (E19 * 1000000000),
  (E19 / 10) * E19,
  (E19 * E19),
};

#define LIMIT ((MrUint128) mr_powers_of_ten[MR_MAX_PRECISION])
#define LARGEST_EXPONENT 1000000000

typedef struct {
  MrUint128 high;
  MrUint128 low;
} Wide;

static Wide
wide_multiply (MrUint128 a, MrUint128 b)
{
  MrUint128 a_low = (guint64) a, a_high = a >> 64;
  MrUint128 b_low = (guint64) b, b_high = b >> 64;
  MrUint128 low = a_low * b_low;

  if (G_LIKELY ((a_high | b_high) == 0))
    return (Wide){ 0, low };

  MrUint128 middle = a_high * b_low + (low >> 64);
  MrUint128 other_middle = a_low * b_high + (guint64) middle;
  return (Wide){ a_high * b_high + (middle >> 64) + (other_middle >> 64),
                 other_middle << 64 | (guint64) low };
}

/* Needs dividend.high < divisor < 2^127, so that the quotient fits. */
static MrUint128
wide_divide (Wide dividend, MrUint128 divisor, MrUint128 *remainder)
{
  if (G_LIKELY (dividend.high == 0)) {
    gboolean is_small = (dividend.low | divisor) >> 64 == 0;
    MrUint128 quotient =
        is_small ? (guint64) dividend.low / (guint64) divisor : dividend.low / divisor;

    *remainder = dividend.low - quotient * divisor;
    return quotient;
  }

  for (int bit = 0; bit < 128; bit++) {
    dividend.high = dividend.high << 1 | dividend.low >> 127;
    dividend.low <<= 1;
    if (dividend.high >= divisor) {
      dividend.high -= divisor;
      dividend.low |= 1;
    }
  }
  *remainder = dividend.high;
  return dividend.low;
}

static gboolean
give_sign (MrUint128 magnitude, gboolean negative, MrInt128 *result)
{
  if (magnitude >= LIMIT)
    return FALSE;
  *result = negative ? -(MrInt128) magnitude : (MrInt128) magnitude;
  return TRUE;
}

static gboolean
round_quotient (Wide dividend, MrUint128 divisor, gboolean negative, MrInt128 *result)
{
  if (dividend.high >= divisor)
    return FALSE;

  MrUint128 remainder;
  MrUint128 quotient = wide_divide (dividend, divisor, &remainder);
  return quotient < LIMIT &&
         give_sign (quotient + (remainder >= divisor - remainder), negative, result);
}

/* The magnitude of @number at a scale no smaller than its own. */
static Wide
magnitude_at (const MrValue *number, guint scale)
{
  return wide_multiply (mr_number_magnitude (number->number),
                        (MrUint128) mr_powers_of_ten[scale - number->scale]);
}

guint
mr_number_count_digits (MrInt128 digits)
{
  guint count = 1;

  while (count < MR_MAX_PRECISION && !mr_number_fits (digits, count))
    count++;
  return count;
}

MrValue
mr_number_trim (const MrValue *number)
{
  MrValue trimmed = *number;

  while (trimmed.scale > 0 && trimmed.number % 10 == 0) {
    trimmed.number /= 10;
    trimmed.scale--;
  }
  return trimmed;
}

MrInt128
mr_number_drop_digits (MrInt128 digits, guint places, MrRounding rounding)
{
  MrUint128 quotient = 0;
  MrUint128 remainder = mr_number_magnitude (digits);
  int against_half = -1;

  if (places <= MR_MAX_PRECISION) {
    MrUint128 unit = (MrUint128) mr_powers_of_ten[places];

    quotient = wide_divide ((Wide){ 0, remainder }, unit, &remainder);
    against_half = MR_COMPARE (remainder, unit - remainder);
  }

  if (rounding == MR_ROUND_HALF_AWAY)
    quotient += against_half >= 0;
  else if (rounding == MR_ROUND_HALF_EVEN)
    quotient += against_half > 0 || (against_half == 0 && (quotient & 1) != 0);
  else if (rounding == (digits < 0 ? MR_ROUND_FLOOR : MR_ROUND_CEILING))
    quotient += remainder != 0;
  return digits < 0 ? -(MrInt128) quotient : (MrInt128) quotient;
}

gboolean
mr_number_rescale (const MrValue *a, guint scale, MrInt128 *result)
{
  if (scale < a->scale) {
    *result = mr_number_drop_digits (a->number, a->scale - scale, MR_ROUND_HALF_AWAY);
    return TRUE;
  }

  Wide magnitude = magnitude_at (a, scale);
  return magnitude.high == 0 && give_sign (magnitude.low, a->number < 0, result);
}

gboolean
mr_number_add (const MrValue *a, const MrValue *b, guint scale, MrInt128 *result)
{
  if (G_LIKELY (a->scale == scale && b->scale == scale))
    return !__builtin_add_overflow (a->number, b->number, result) &&
           mr_number_fits (*result, MR_MAX_PRECISION);

  Wide left = magnitude_at (a, scale);
  Wide right = magnitude_at (b, scale);
  MrUint128 sum;

  if ((left.high | right.high) != 0)
    return FALSE;
  if ((a->number < 0) == (b->number < 0))
    return !__builtin_add_overflow (left.low, right.low, &sum) &&
           give_sign (sum, a->number < 0, result);
  if (left.low >= right.low)
    return give_sign (left.low - right.low, a->number < 0, result);
  return give_sign (right.low - left.low, b->number < 0, result);
}

gboolean
mr_number_subtract (const MrValue *a, const MrValue *b, guint scale, MrInt128 *result)
{
  MrValue negated = mr_value_number (-b->number, b->scale);

  return mr_number_add (a, &negated, scale, result);
}

gboolean
mr_number_multiply (const MrValue *a, const MrValue *b, guint scale, MrInt128 *result)
{
  Wide product = wide_multiply (mr_number_magnitude (a->number), mr_number_magnitude (b->number));
  gboolean negative = (a->number < 0) != (b->number < 0);
  guint exact_scale = a->scale + b->scale;

  if (exact_scale > scale)
    return round_quotient (product, (MrUint128) mr_powers_of_ten[exact_scale - scale], negative,
                           result);

  MrValue exact = mr_value_number (0, exact_scale);
  return product.high == 0 && give_sign (product.low, negative, &exact.number) &&
         mr_number_rescale (&exact, scale, result);
}

gboolean
mr_number_divide (const MrValue *a, const MrValue *b, guint scale, MrInt128 *result)
{
  Wide scaled = magnitude_at (a, scale);
  MrUint128 unit = (MrUint128) mr_powers_of_ten[b->scale];
  Wide dividend = wide_multiply (scaled.low, unit);
  MrUint128 carried;

  /* A dividend beyond 256 bits has a quotient beyond 38 digits. */
  if (scaled.high != 0 && (__builtin_mul_overflow (scaled.high, unit, &carried) ||
                           __builtin_add_overflow (dividend.high, carried, &dividend.high)))
    return FALSE;
  return round_quotient (dividend, mr_number_magnitude (b->number),
                         (a->number < 0) != (b->number < 0), result);
}

gboolean
mr_number_remainder (const MrValue *a, const MrValue *b, guint scale, MrInt128 *result)
{
  Wide dividend = magnitude_at (a, scale);
  Wide divisor = magnitude_at (b, scale);
  MrUint128 remainder;

  /* Only one of them was scaled up, so this divisor is the larger. */
  if (divisor.high != 0 || divisor.low >= LIMIT)
    return mr_number_rescale (a, scale, result);

  if (dividend.high != 0)
    dividend.high %= divisor.low;
  wide_divide (dividend, divisor.low, &remainder);
  return give_sign (remainder, a->number < 0, result);
}

int
mr_number_compare (const MrValue *a, const MrValue *b)
{
  if (G_LIKELY (a->scale == b->scale) || (a->number < 0) != (b->number < 0))
    return MR_COMPARE (a->number, b->number);

  guint scale = MAX (a->scale, b->scale);
  Wide left = magnitude_at (a, scale);
  Wide right = magnitude_at (b, scale);
  int order = left.high != right.high ? MR_COMPARE (left.high, right.high)
                                      : MR_COMPARE (left.low, right.low);
  return a->number < 0 ? -order : order;
}

gsize
mr_number_format (const MrValue *number, char text[MR_NUMBER_TEXT_SIZE])
{
  char reversed[MR_NUMBER_TEXT_SIZE];
  MrUint128 magnitude = mr_number_magnitude (number->number);
  guint count = 0;
  gsize size = 0;

  for (; magnitude >> 64 != 0; magnitude /= 10)
    reversed[count++] = (char) ('0' + (int) (magnitude % 10));
  for (guint64 rest = (guint64) magnitude; rest != 0 || count <= number->scale; rest /= 10)
    reversed[count++] = (char) ('0' + rest % 10);

  if (number->number < 0)
    text[size++] = '-';
  while (count > 0) {
    if (count == number->scale)
      text[size++] = '.';
    text[size++] = reversed[--count];
  }
  text[size] = '\0';
  return size;
}

static const char *
scan_sign (const char *text, const char *end, gboolean *negative)
{
  *negative = text < end && *text == '-';
  return text < end && (*text == '-' || *text == '+') ? text + 1 : text;
}

static const char *
scan_exponent (const char *text, const char *end, MrNumeral *numeral)
{
  gboolean negative;
  const char *start = scan_sign (text, end, &negative);
  gint64 exponent = 0;

  for (text = start; text < end && mr_is_digit (*text); text++)
    exponent = MIN (exponent * 10 + (*text - '0'), LARGEST_EXPONENT);
  numeral->has_exponent = TRUE;
  numeral->point += negative ? -exponent : exponent;
  return text > start ? text : NULL;
}

const char *
mr_numeral_scan (const char *text, const char *end, MrNumeral *numeral)
{
  MrNumeral read = { 0 };
  const char *start = scan_sign (text, end, &read.negative);
  gint64 seen = 0;

  for (text = start; text < end; text++) {
    if (*text == '.' && !read.has_point) {
      read.has_point = TRUE;
    } else if (!mr_is_digit (*text)) {
      break;
    } else if (seen == 0 && *text == '0') {
      read.point -= read.has_point;
    } else {
      if (seen++ == 0)
        read.digits = text;
      if (*text != '0')
        read.n_digits = seen;
      read.point += !read.has_point;
    }
  }
  if (text - start == read.has_point)
    return NULL;
  if (text < end && (*text == 'e' || *text == 'E'))
    text = scan_exponent (text + 1, end, &read);
  if (read.n_digits == 0)
    read.point = 0;
  *numeral = read;
  return text;
}

gboolean
mr_numeral_parse (const MrValue *text, MrNumeral *numeral)
{
  MrValue bare = mr_text_strip (text);
  const char *end = bare.bytes.data + bare.bytes.size;
  const char *stop = mr_numeral_scan (bare.bytes.data, end, numeral);

  return stop != NULL && stop == end;
}

gboolean
mr_numeral_parse_loosely (const MrValue *text, MrNumeral *numeral)
{
  if (G_LIKELY (mr_numeral_parse (text, numeral)))
    return TRUE;

  MrValue bare = mr_text_strip (text);
  const char *start = bare.bytes.data, *end = start + bare.bytes.size, *mark = start;
  gboolean negative;

  while (mark < end && *mark != 'e' && *mark != 'E')
    mark++;
  if (mark == end)
    return FALSE;

  const char *exponent = scan_sign (mark + 1, end, &negative);
  if (scan_sign (start, mark, &negative) < mark)
    return exponent == end && mr_numeral_scan (start, mark, numeral) == mark;

  while (exponent < end && mr_is_digit (*exponent))
    exponent++;
  *numeral = (MrNumeral){ .has_exponent = TRUE };
  return exponent == end;
}

gboolean
mr_numeral_round (const MrNumeral *numeral, guint scale, MrInt128 *result)
{
  gint64 wanted = numeral->point + scale;
  gint64 taken = MIN (wanted, numeral->n_digits);
  const char *at = numeral->digits;
  MrUint128 magnitude = 0;

  *result = 0;
  if (numeral->n_digits == 0 || wanted < 0)
    return TRUE;
  if (wanted > MR_MAX_PRECISION)
    return FALSE;

  for (gint64 i = 0; i < taken; i++, at++) {
    at += *at == '.';
    magnitude = magnitude * 10 + (guint) (*at - '0');
  }
  if (taken < numeral->n_digits)
    magnitude += at[*at == '.'] >= '5';
  else
    magnitude *= (MrUint128) mr_powers_of_ten[wanted - taken];
  return give_sign (magnitude, numeral->negative, result);
}

gboolean
mr_numeral_to_number (const MrNumeral *numeral, MrValue *number)
{
  gint64 scale = mr_numeral_scale (numeral);

  *number = mr_value_number (0, (guint) scale);
  return scale <= MR_MAX_SCALE && mr_numeral_round (numeral, (guint) scale, &number->number);
}

MrType
mr_number_get_type (const MrValue *number)
{
  guint digits = mr_number_count_digits (number->number);

  return mr_type_number (MAX (digits, number->scale + 1U), number->scale);
}
