/* Bitmaps, for counting distinct integers in a way that can be rolled up.
 *
 * As a BINARY, a bitmap is two bytes of count, high byte first, and then its positions in order,
 * two bytes each and low byte first. Where that would be longer, the count is DENSE and the bits
 * follow. */

#include "function/mr-function-private.h"

#define N_BITS 32768
#define N_BYTES (N_BITS / 8)
#define HEAD_SIZE 2
#define SMALLEST_SIZE 10
#define DENSE 0xFFFF

typedef struct {
  guint8 bits[N_BYTES];
} Bitmap;

static inline gboolean
has_bit (const Bitmap *bitmap, guint position)
{
  return bitmap->bits[position / 8] >> position % 8 & 1;
}

static inline void
set_bit (Bitmap *bitmap, guint position)
{
  bitmap->bits[position / 8] |= 1U << position % 8;
}

static guint
count_bits (const Bitmap *bitmap)
{
  guint count = 0;

  for (guint i = 0; i < N_BYTES; i++)
    count += bitmap->bits[i] != 0 ? (guint) __builtin_popcount (bitmap->bits[i]) : 0;
  return count;
}

static gboolean
read_bitmap (const MrCall *call, const MrValue *value, Bitmap *bitmap, GError **error)
{
  const guint8 *at = (const guint8 *) value->bytes.data;
  gsize size = value->bytes.size;
  gsize count = size >= SMALLEST_SIZE ? (gsize) at[0] << 8 | at[1] : 0;
  gboolean is_valid =
      size == (count == DENSE ? HEAD_SIZE + N_BYTES : MAX (HEAD_SIZE + 2 * count, SMALLEST_SIZE));

  *bitmap = (Bitmap){ 0 };
  if (is_valid && count == DENSE)
    memcpy (bitmap->bits, at + HEAD_SIZE, N_BYTES);
  for (gsize i = 0; is_valid && count != DENSE && i < count; i++) {
    guint position = (guint) at[HEAD_SIZE + 2 * i + 1] << 8 | at[HEAD_SIZE + 2 * i];

    is_valid = position < N_BITS;
    set_bit (bitmap, position % N_BITS);
  }
  return is_valid ||
         mr_call_fail_value (call, value, _ ("Make a bitmap with BITMAP_CONSTRUCT_AGG."), error);
}

static MrValue
write_bitmap (const Bitmap *bitmap, MrArena *arena)
{
  guint count = count_bits (bitmap);
  gboolean is_dense = 2 * count > N_BYTES;
  gsize size = MAX (HEAD_SIZE + (is_dense ? N_BYTES : 2 * (gsize) count), SMALLEST_SIZE);
  guint8 *data = mr_arena_new0 (arena, guint8, size);
  guint8 *at = data;

  *at++ = (guint8) ((is_dense ? DENSE : count) >> 8);
  *at++ = (guint8) (is_dense ? DENSE : count);
  if (is_dense)
    memcpy (at, bitmap->bits, N_BYTES);
  for (guint position = 0; !is_dense && count > 0; position++) {
    if (has_bit (bitmap, position)) {
      *at++ = (guint8) position;
      *at++ = (guint8) (position >> 8);
      count--;
    }
  }
  return mr_value_bytes (MR_TYPE_BINARY, (const char *) data, size);
}

static void
combine (Bitmap *bitmap, const Bitmap *other, gboolean intersects)
{
  for (guint i = 0; i < N_BYTES; i++)
    bitmap->bits[i] =
        intersects ? bitmap->bits[i] & other->bits[i] : bitmap->bits[i] | other->bits[i];
}

static gboolean
resolve_to_number (MrCall *call, GError **error)
{
  mr_resolve_shape (call, error);
  call->result = mr_type_of (MR_TYPE_NUMBER);
  return TRUE;
}

/* Bucket 1 holds 1 to 32768, and bucket 0 holds 0 down to -32767. */
MR_SCALAR (find_bucket)
{
  MrInt128 number = arguments[0].number;

  return mr_give (result,
                  mr_value_integer (number > 0 ? (number - 1) / N_BITS + 1 : number / N_BITS));
}

MR_SCALAR (find_position)
{
  MrInt128 number = arguments[0].number;

  return mr_give (result, mr_value_integer ((number > 0 ? number - 1 : -number) % N_BITS));
}

static MrValue
to_number (MrInt128 bucket, MrInt128 position)
{
  return mr_value_integer (bucket > 0 ? (bucket - 1) * N_BITS + position + 1
                                      : bucket * N_BITS - position);
}

MR_SCALAR (find_number)
{
  return mr_give (result, to_number (mr_value_get_integer (&arguments[0]),
                                     mr_value_get_integer (&arguments[1])));
}

MR_SCALAR (count_bitmap)
{
  Bitmap bitmap = { 0 };

  return (mr_value_is_null (&arguments[0]) || read_bitmap (call, &arguments[0], &bitmap, error)) &&
         mr_give (result, mr_value_integer (count_bits (&bitmap)));
}

/* The variant is TRUE to intersect. */
MR_SCALAR (combine_two)
{
  Bitmap one, other;

  if (!read_bitmap (call, &arguments[0], &one, error) ||
      !read_bitmap (call, &arguments[1], &other, error))
    return FALSE;

  combine (&one, &other, call->function->variant);
  return mr_give (result, write_bitmap (&one, env->scratch));
}

MR_SCALAR (list_numbers)
{
  MrInt128 bucket = mr_call_get_integer (call, arguments, 1, 1);
  Bitmap bitmap;

  if (!read_bitmap (call, &arguments[0], &bitmap, error))
    return FALSE;

  MR_VARIANT_BUILDER (builder);
  MrVariantMark mark = mr_variant_builder_begin (&builder);
  for (guint position = 0; position < N_BITS; position++) {
    if (has_bit (&bitmap, position)) {
      MrValue number = to_number (bucket, position);

      mr_variant_builder_add (&builder, &number);
    }
  }
  return mr_give_array (&builder, mark, env->scratch, result, error);
}

/* The state is a pointer to a Bitmap, which the first row makes. */
MR_AGGREGATE_ADD (add_position)
{
  Bitmap **bitmap = state;

  if (arguments[0].number < 0 || arguments[0].number >= N_BITS)
    return mr_call_fail_value (
        call, &arguments[0], _ ("A position is from 0 to 32767, as BITMAP_BIT_POSITION gives it."),
        error);
  if (*bitmap == NULL)
    *bitmap = mr_arena_new0 (arena, Bitmap, 1);
  set_bit (*bitmap, (guint) arguments[0].number);
  return TRUE;
}

MR_AGGREGATE_ADD (add_bitmap)
{
  Bitmap **bitmap = state;
  Bitmap other;

  if (!read_bitmap (call, &arguments[0], &other, error))
    return FALSE;
  if (*bitmap == NULL)
    *bitmap = mr_arena_memdup (arena, &other, sizeof other);
  combine (*bitmap, &other, call->function->variant);
  return TRUE;
}

MR_AGGREGATE_FINISH (finish_bitmap)
{
  const Bitmap *bitmap = *(Bitmap *const *) state;

  return mr_give (result, bitmap != NULL ? write_bitmap (bitmap, scratch) : MR_VALUE_NULL);
}

static const MrAggregate construction = { sizeof (Bitmap *), add_position, NULL, finish_bitmap };
static const MrAggregate combination = { sizeof (Bitmap *), add_bitmap, NULL, finish_bitmap };

static const MrFunction functions[] = {
  { "BITMAP_BUCKET_NUMBER", NULL, "BITMAP_BUCKET_NUMBER(integer)",
    N_ ("Which bitmap holds the integer: 1 for 1 to 32768."), 1, 1, MR_FUNCTION_NEVER_FAILS,
    MR_RULED (resolve_to_number, "i:i", find_bucket) },
  { "BITMAP_BIT_POSITION", NULL, "BITMAP_BIT_POSITION(integer)",
    N_ ("Its position in that bitmap, from 0."), 1, 1, MR_FUNCTION_NEVER_FAILS,
    MR_SHAPED ("i:i", find_position) },
  { "BITMAP_ABSOLUTE_POSITION", NULL, "BITMAP_ABSOLUTE_POSITION(bucket, position)",
    N_ ("The integer again."), 2, 2, MR_FUNCTION_NEVER_FAILS,
    MR_RULED (resolve_to_number, "i:i", find_number) },
  { "BITMAP_CONSTRUCT_AGG", NULL, "BITMAP_CONSTRUCT_AGG(position)",
    N_ ("A bitmap of the group's positions, as a BINARY."), 1, 1,
    MR_AGGREGATED ("i:y", construction) },
  { "BITMAP_OR_AGG", NULL, "BITMAP_OR_AGG(bitmap)", N_ ("The union of the group's bitmaps."), 1, 1,
    MR_AGGREGATED ("y:y", combination) },
  { "BITMAP_AND_AGG", NULL, "BITMAP_AND_AGG(bitmap)", N_ ("Their intersection."), 1, 1,
    .variant = TRUE, MR_AGGREGATED ("y:y", combination) },
  { "BITMAP_OR", NULL, "BITMAP_OR(a, b)", N_ ("The union of two bitmaps."), 2, 2,
    MR_SHAPED ("y:y", combine_two) },
  { "BITMAP_AND", NULL, "BITMAP_AND(a, b)", N_ ("Their intersection."), 2, 2, .variant = TRUE,
    MR_SHAPED ("y:y", combine_two) },
  { "BITMAP_COUNT", NULL, "BITMAP_COUNT(bitmap)", N_ ("How many positions it has; 0 for NULL."), 1,
    1, MR_FUNCTION_TAKES_NULL, MR_SHAPED ("y:i", count_bitmap) },
  { "BITMAP_TO_ARRAY", NULL, "BITMAP_TO_ARRAY(bitmap [, bucket])",
    N_ ("The integers that it stands for."), 1, 2, MR_SHAPED ("yi:a", list_numbers) },
};

MR_DEFINE_FAMILY (bitmap, N_ ("Bitmaps"), functions);
