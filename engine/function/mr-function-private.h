/* What the families of functions share: the list of them, and help with type rules. */

#pragma once

#include "base/mr-fail.h"
#include "function/mr-function.h"
#include "value/mr-variant-builder.h"

typedef struct {
  const char *title; /* marked with N_() */
  const MrFunction *functions;
  gsize n_functions;
} MrFunctionFamily;

/* In the order of the reference. A file defines its own with MR_DEFINE_FAMILY(). */
/* clang-format off */
#define MR_FOR_EACH_FAMILY(X) \
  X (arithmetic) \
  X (comparison) \
  X (conditional) \
  X (numeric) \
  X (bit) \
  X (string) \
  X (search) \
  X (similarity) \
  X (full_text) \
  X (address) \
  X (like) \
  X (regexp) \
  X (collation) \
  X (encoding) \
  X (compression) \
  X (date_part) \
  X (date) \
  X (conversion) \
  X (variant) \
  X (xml) \
  X (array) \
  X (set) \
  X (aggregate) \
  X (statistic) \
  X (distribution) \
  X (moment) \
  X (bitmap) \
  X (window) \
  X (clause) \
  X (table) \
  X (random) \
  X (context) \
  X (definition) \
  X (object) \
  X (query) \
  X (role) \
  X (notification) \
  X (task) \
  X (task_run) \
  X (task_table) \
  X (load)
/* clang-format on */

#define MR_DECLARE_FAMILY(name) extern const MrFunctionFamily mr_##name##_family;
MR_FOR_EACH_FAMILY (MR_DECLARE_FAMILY)

#define MR_DEFINE_FAMILY(name, title, table)                                                       \
  const MrFunctionFamily mr_##name##_family = { title, table, G_N_ELEMENTS (table) }

/* Ends with NULL. */
extern const MrFunctionFamily *const mr_function_families[];

/* The type rule for a function with a shape: a letter for each argument, the last of which
 * repeats, then ':' and a letter for the result. "sii:s" takes a string and two integers.
 *
 *   b BOOLEAN   f FLOAT   s VARCHAR   y BINARY   v VARIANT   o OBJECT   a ARRAY
 *   D DATE      T TIME    N, L, Z  TIMESTAMP_NTZ, _LTZ, _TZ
 *   i  an integer; as a result, NUMBER(18,0)
 *   x  VARCHAR, or BINARY if any x is
 *   n  NUMBER or FLOAT                 d  DATE or a timestamp       t  the same, or TIME
 *   ?  any argument, as it is          1  the result has the first argument's type */
gboolean mr_resolve_shape (MrCall *call, GError **error);

/* Has argument @index cast as a shape's @letter says. */
void mr_call_want (MrCall *call, guint index, char letter);

/* Sets "Invalid argument types for function …" and returns FALSE. */
gboolean mr_call_fail_types (const MrCall *call, GError **error);

/* Sets "Invalid value [@value] for function …", followed by @advice, and returns FALSE. */
gboolean mr_call_fail_value (const MrCall *call, const MrValue *value, const char *advice,
                             GError **error);

/* For resolve(): argument @index if it is a constant VARCHAR, else NULL and an error. */
const MrValue *mr_call_get_constant_text (const MrCall *call, guint index, GError **error);

/* For resolve(): fails unless argument @index is a constant integer within the bounds. */
gboolean mr_call_check_constant_integer (const MrCall *call, guint index, gint64 lowest,
                                         gint64 highest, GError **error);

/* The type that holds the arguments @first, @first + @step, … before @end, unified with what
 * @common is already. A constant string among numbers counts as the number that it spells. */
gboolean mr_call_unify (const MrCall *call, guint first, guint step, guint end, MrType *common,
                        GError **error);

/* Has the same arguments cast to @type. */
void mr_call_want_each (MrCall *call, guint first, guint step, guint end, MrType type);

/* Has the arguments 0, @first, @first + @step, … before @end cast to one kind, as little as
 * mr_value_compare() needs. */
gboolean mr_call_want_comparable (MrCall *call, guint first, guint step, guint end, GError **error);

/* Has the first @count arguments be NUMBERs, or FLOATs if one is. Returns that kind. */
MrTypeKind mr_call_want_numbers (MrCall *call, guint count);

/* NUMBER with that many digits before and after the point, as far as 38 allow. */
static inline MrType
mr_type_with_digits (int whole_digits, int scale)
{
  return mr_type_number ((guint) CLAMP (whole_digits + scale, 1, MR_MAX_PRECISION), (guint) scale);
}

static inline int
mr_type_whole_digits (MrType type)
{
  return type.precision - type.scale;
}

static inline int
mr_quotient_scale (int dividend_scale)
{
  return MAX (dividend_scale, MIN (dividend_scale + 6, 12));
}

/* That of a median or a percentile, and of a mean over a window. */
static inline int
mr_finer_scale (int scale)
{
  return MAX (scale, MIN (scale + 3, MR_MAX_SCALE));
}

/* For resolve(): makes the result the NUMBER whose precision and scale are the arguments from
 * @first on, as far as there are any. */
gboolean mr_call_read_precision (MrCall *call, guint first, GError **error);

/* Gives an ARRAY of a list of anything that starts with an MrValue. */
gboolean mr_give_list (const MrList *list, MrArena *arena, MrValue *result, GError **error);

/* Gives @digits as the call's result. Fails if they were not @computed, or are too many for it. */
gboolean mr_call_give_number (const MrCall *call, gboolean computed, MrInt128 digits,
                              MrValue *result, GError **error);

/* Gives a copy of @text as the call's result, a VARCHAR or a BINARY, unless it is too large. */
gboolean mr_call_give_text (const MrCall *call, const GString *text, MrArena *arena,
                            MrValue *result, GError **error);

/* These end the container that was begun first in @builder, and give it. A repeated key is an
 * error. */
gboolean mr_give_array (MrVariantBuilder *builder, MrVariantMark mark, MrArena *arena,
                        MrValue *result, GError **error);
gboolean mr_give_object (MrVariantBuilder *builder, MrVariantMark mark, MrArena *arena,
                         MrValue *result, GError **error);

/* Argument @index, of shape i, or @otherwise if the call has no such argument. */
gint64 mr_call_get_integer (const MrCall *call, const MrValue *arguments, guint index,
                            gint64 otherwise);

/* An empty string that @arena frees. */
GString *mr_arena_new_string (MrArena *arena);

/* An empty array of MrValue that @arena frees. */
GArray *mr_arena_new_values (MrArena *arena);

/* How often this was called for @call since the statement began to run. It takes call->data. */
guint64 mr_call_count_up (MrCall *call);

/* For work that can grow faster than the arguments do. */
static inline gboolean
mr_env_check_cancelled (const MrEnv *env, GError **error)
{
  return !g_cancellable_is_cancelled (env->cancellable) ||
         mr_fail (error, MR_ERROR_CANCELLED, _ ("SQL execution canceled."));
}

/* An argument of shape i. What does not fit is held at ±2^62, so that two can be added. */
static inline gint64
mr_value_get_integer (const MrValue *value)
{
  const gint64 limit = G_GINT64_CONSTANT (1) << 62;

  return (gint64) CLAMP (value->number, 1 - limit, limit - 1);
}

static inline MrValue
mr_value_integer (MrInt128 integer)
{
  return mr_value_number (integer, 0);
}

/* These two are for NUMBER and FLOAT. */
static inline MrValue
mr_value_zero (MrType type)
{
  return type.kind == MR_TYPE_FLOAT ? mr_value_float (0) : mr_value_number (0, type.scale);
}

static inline gboolean
mr_value_is_zero (const MrValue *value)
{
  return value->kind == MR_TYPE_FLOAT ? value->real == 0 : value->number == 0;
}

/* Stores @value and returns TRUE, so that a function can `return mr_give (result, …)`. */
static inline gboolean
mr_give (MrValue *result, MrValue value)
{
  mr_value_set (result, value);
  return TRUE;
}

/* The head of a function for MrFunction's scalar, or its lazy. */
#define MR_SCALAR(name)                                                                            \
  static gboolean name (MrCall *call, const MrValue *arguments, MrEnv *env, MrValue *result,       \
                        GError **error)
#define MR_LAZY(name)                                                                              \
  static gboolean name (MrCall *call, MrLazyArguments *arguments, MrEnv *env, MrValue *result,     \
                        GError **error)

/* The heads of an MrAggregate's add and finish. */
#define MR_AGGREGATE_ADD(name)                                                                     \
  static gboolean name (MrCall *call, gpointer state, const MrValue *arguments, MrArena *arena,    \
                        GError **error)
#define MR_AGGREGATE_FINISH(name)                                                                  \
  static gboolean name (MrCall *call, gconstpointer state, MrArena *scratch, MrValue *result,      \
                        GError **error)

/* The end of a table's entry for a scalar function with a shape, and perhaps a rule of its own. */
#define MR_RULED(rule, letters, function)                                                          \
  .resolve = (rule), .scalar = (function), .shape = (letters)
#define MR_SHAPED(letters, function) MR_RULED (mr_resolve_shape, letters, function)
#define MR_AGGREGATED(letters, methods)                                                            \
  .resolve = mr_resolve_shape, .aggregate = &(methods), .shape = (letters)
