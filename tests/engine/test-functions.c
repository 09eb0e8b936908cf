/* Calls every function with random arguments, and checks what its entry promises. */

#include "function/mr-function-private.h"
#include "mr-test-values.h"
#include "value/mr-calendar.h"
#include "value/mr-number.h"

#define MOST_ARGUMENTS 8
#define CALLS_WANTED 400
#define MOST_TRIES 200000
#define LARGEST_COUNT 1000 /* for arguments that say how long a result is */

typedef struct {
  MrLazyArguments lazy;
  MrCall call;
  MrType types[MOST_ARGUMENTS];
  MrValue values[MOST_ARGUMENTS];
  const MrValue *constants[MOST_ARGUMENTS];
} Trial;

static gboolean
get_argument (MrLazyArguments *self, guint index, MrValue *value, GError **error)
{
  Trial *trial = (Trial *) self;

  g_assert_cmpuint (index, <, trial->call.n_arguments);
  return mr_give (value, trial->values[index]);
}

/* Usually one that the function's shape asks for, or few calls would get as far as running. */
static MrType
choose_type (Trial *trial, guint index)
{
  const char *shape = trial->call.function->shape;

  trial->types[index] =
      index > 0 && mr_test_random_below (2) == 0 ? trial->types[index - 1] : mr_test_random_type ();
  if (shape != NULL && mr_test_random_below (5) > 0) {
    char letter = shape[MIN (index, strcspn (shape, ":") - 1)];
    mr_call_want (&trial->call, index, (char) (letter == 'x' ? 's' : letter));
  }
  return trial->types[index];
}

static MrValue
choose_value (const Trial *trial, guint index, MrArena *arena)
{
  static const char *const parts[] = {
    "year", "quarter", "month", "week", "day", "hour", "ms", "ns", "doy", "tzm", "epoch_nanosecond"
  };

  if (index + 1 == trial->call.function->date_part_argument &&
      trial->types[index].kind == MR_TYPE_VARCHAR)
    return mr_value_text (parts[mr_test_random_below (G_N_ELEMENTS (parts))]);
  return mr_test_random_below (12) > 0 ? mr_test_random_value (arena, trial->types[index])
                                       : MR_VALUE_NULL;
}

/* Does the compiler's part. FALSE when it would refuse the call, or a cast would fail. */
static gboolean
prepare (Trial *trial, const MrFunction *function, MrArena *arena)
{
  guint spread = MIN (function->max_arguments, MOST_ARGUMENTS) - function->min_arguments;
  guint count = function->min_arguments + mr_test_random_below (spread + 1);
  MrType given[MOST_ARGUMENTS];

  /* The parser never writes these without their ELSE. */
  if (g_str_has_prefix (function->name, "CASE") && count % 2 != function->min_arguments % 2)
    return FALSE;

  *trial = (Trial){ .lazy = { get_argument },
                    .call = { function, count, trial->types, trial->constants,
                              .settings = mr_test_settings (), .arena = arena } };
  for (guint i = 0; i < count; i++) {
    given[i] = choose_type (trial, i);
    trial->values[i] = choose_value (trial, i, arena);
    trial->constants[i] = mr_test_random_below (3) > 0 ? &trial->values[i] : NULL;
  }
  if (!function->resolve (&trial->call, NULL))
    return FALSE;

  for (guint i = 0; i < count; i++) {
    MrValue *value = &trial->values[i];

    if (!mr_type_can_cast (given[i], trial->types[i], MR_CAST_IMPLICIT) ||
        !mr_value_cast (value, trial->types[i], mr_test_settings (), arena, value, NULL) ||
        (mr_value_is_null (value) && (function->flags & MR_FUNCTION_TAKES_NULL) == 0))
      return FALSE;
    if (value->kind == MR_TYPE_NUMBER && trial->call.result.kind != MR_TYPE_NUMBER &&
        ABS (value->number) > LARGEST_COUNT && ABS (value->number) <= G_MAXINT32)
      return FALSE;
  }
  return TRUE;
}

static void
assert_has_type (const MrValue *value, MrType type)
{
  if (mr_value_is_null (value))
    return;

  g_assert_cmpstr (mr_type_kind_name (value->kind), ==, mr_type_kind_name (type.kind));
  if (type.kind == MR_TYPE_NUMBER) {
    g_assert_cmpuint (value->scale, ==, type.scale);
    g_assert_true (mr_number_fits (value->number, type.precision));
  } else if (type.kind == MR_TYPE_VARCHAR) {
    g_assert_true (mr_text_is_utf8 (value->bytes.data, value->bytes.size));
  } else if (type.kind == MR_TYPE_TIME) {
    g_assert_true (value->time >= 0 && value->time < MR_NANOS_PER_DAY);
  } else if (mr_type_is_timestamp (type.kind)) {
    g_assert_true (mr_number_magnitude (value->timestamp) >> 71 == 0);
  }
}

static gboolean
run_aggregate (Trial *trial, MrArena *arena, MrValue *result, GError **error)
{
  MrCall *call = &trial->call;
  const MrAggregate *aggregate = call->function->aggregate;
  gpointer state = mr_arena_alloc0 (arena, aggregate->state_size);

  for (guint n = mr_test_random_below (5); n > 0; n--) {
    if (!aggregate->add (call, state, trial->values, arena, error))
      return FALSE;
    if (call->n_arguments > 0)
      trial->values[0] = mr_test_random_value (arena, call->types[0]);
  }
  return aggregate->finish (call, state, arena, result, error);
}

static void
test_promises (gconstpointer data)
{
  const MrFunction *function = data;
  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  MrEnv env = { .scratch = arena, .settings = mr_test_settings (), .random = random };
  guint n_calls = 0;

  for (int i = 0; i < MOST_TRIES && n_calls < CALLS_WANTED; i++) {
    g_autoptr (GError) error = NULL;
    MrValue result = MR_VALUE_NULL;
    gboolean succeeded = TRUE;
    Trial trial;

    mr_arena_reset (arena);
    if (!prepare (&trial, function, arena))
      continue;

    n_calls++;
    if (function->scalar != NULL)
      succeeded = function->scalar (&trial.call, trial.values, &env, &result, &error);
    else if (function->lazy != NULL)
      succeeded = function->lazy (&trial.call, &trial.lazy, &env, &result, &error);
    else
      succeeded = run_aggregate (&trial, arena, &result, &error);

    if (succeeded || function->flags & MR_FUNCTION_NEVER_FAILS)
      g_assert_no_error (error);
    if (succeeded)
      assert_has_type (&result, trial.call.result);
    else
      g_assert_true (error != NULL && g_utf8_validate (error->message, -1, NULL));
  }
  g_assert_cmpuint (n_calls, ==, CALLS_WANTED);
}

static void
test_names_are_unique (void)
{
  for (const MrFunctionFamily *const *family = mr_function_families; *family != NULL; family++) {
    for (gsize i = 0; i < (*family)->n_functions; i++) {
      const MrFunction *function = &(*family)->functions[i];
      g_auto (GStrv) aliases =
          g_strsplit (function->aliases != NULL ? function->aliases : "", " ", -1);

      g_assert_true (mr_function_find (function->name) == function);
      for (char **alias = aliases; *alias != NULL; alias++)
        g_assert_true (mr_function_find (*alias) == function);
    }
  }
}

static void
test_unsupported_names (void)
{
  g_assert_true (mr_function_is_unsupported ("MINHASH"));
  g_assert_true (mr_function_is_unsupported ("ST_AREA"));
  g_assert_true (mr_function_is_unsupported ("INFORMATION_SCHEMA.SERVERLESS_TASK_HISTORY"));
  g_assert_false (mr_function_is_unsupported ("SYSTEM$WAIT"));
  g_assert_false (mr_function_is_unsupported ("PARSE"));
}

/* The transcripts test those that cannot run without one, or on random constants. */
static gboolean
needs_session (const MrFunctionFamily *family, const MrFunction *function)
{
  return family == &mr_task_family || family == &mr_role_family ||
         g_str_has_prefix (function->name, "SYSTEM$") ||
         g_strv_contains ((const char *[]){ "GET_DDL", "SEARCH_IP", "ZIPF", NULL }, function->name);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/functions/names-are-unique", test_names_are_unique);
  g_test_add_func ("/functions/unsupported-names", test_unsupported_names);

  for (const MrFunctionFamily *const *family = mr_function_families; *family != NULL; family++) {
    for (gsize i = 0; i < (*family)->n_functions; i++) {
      const MrFunction *function = &(*family)->functions[i];
      g_autofree char *name = g_uri_escape_string (function->name, NULL, FALSE);
      g_autofree char *path = g_strconcat ("/functions/promises/", name, NULL);

      if (!needs_session (*family, function) &&
          (function->scalar != NULL || function->lazy != NULL || function->aggregate != NULL))
        g_test_add_data_func (path, function, test_promises);
    }
  }
  return g_test_run ();
}
