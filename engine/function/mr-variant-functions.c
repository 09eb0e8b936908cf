/* Parsing JSON, looking into VARIANTs, and building OBJECTs. */

#include "function/mr-function-private.h"
#include "value/mr-json.h"
#include "value/mr-number.h"

static gboolean
resolve_parse (MrCall *call, GError **error)
{
  mr_resolve_shape (call, error);
  if (call->n_arguments == 1)
    return TRUE;

  const MrValue *option = mr_call_get_constant_text (call, 1, error);
  return option != NULL &&
         (mr_text_is_among (option, "d s") ||
          mr_call_fail_value (
              call, option, _ ("Use 'd' to allow duplicate keys, or 's' to refuse them."), error));
}

MR_SCALAR (parse_json)
{
  gboolean allows_duplicates = call->n_arguments > 1 && mr_text_is (&arguments[1], "d");

  return mr_json_parse (&arguments[0],
                        allows_duplicates ? MR_JSON_LAST_KEY_WINS : MR_JSON_UNIQUE_KEYS,
                        env->scratch, result, error);
}

MR_SCALAR (try_parse_json)
{
  return parse_json (call, arguments, env, result, NULL) || mr_give (result, MR_VALUE_NULL);
}

MR_SCALAR (check_json)
{
  g_autoptr (GError) fault = NULL;

  if (parse_json (call, arguments, env, result, &fault))
    return mr_give (result, MR_VALUE_NULL);
  return mr_give (result, mr_value_text (mr_arena_strdup (env->scratch, fault->message)));
}

MR_SCALAR (to_json)
{
  g_autoptr (GString) json = g_string_sized_new (arguments[0].bytes.size * 2);

  mr_json_write (&arguments[0], env->settings, json);
  return mr_call_give_text (call, json, env->scratch, result, error);
}

static gboolean
resolve_get (MrCall *call, GError **error)
{
  MrTypeKind key = call->types[1].kind;

  if (call->types[0].kind != MR_TYPE_NULL && !mr_type_is_semi_structured (call->types[0].kind))
    return mr_call_fail_types (call, error);
  if (key != MR_TYPE_VARIANT)
    mr_call_want (call, 1, key == MR_TYPE_NUMBER || key == MR_TYPE_FLOAT ? 'i' : 's');

  const MrValue *constant = call->constants[1];
  if (constant != NULL && constant->kind == MR_TYPE_NUMBER && constant->number < 0)
    return mr_call_fail_value (call, constant, _ ("An index counts from 0."), error);
  return mr_resolve_shape (call, error);
}

MR_SCALAR (get)
{
  MrValue key =
      arguments[1].kind == MR_TYPE_VARIANT ? mr_variant_unwrap (&arguments[1]) : arguments[1];
  MrContainer container;

  if (key.kind == MR_TYPE_VARCHAR && mr_container_open (&container, &arguments[0], MR_TYPE_OBJECT))
    return mr_give (result, mr_object_find (&container, key.bytes.data, key.bytes.size));
  if (key.kind == MR_TYPE_NUMBER && key.scale == 0 && key.number >= 0 && key.number < G_MAXUINT &&
      mr_container_open (&container, &arguments[0], MR_TYPE_ARRAY))
    return mr_give (result, mr_array_element (&container, (guint) key.number));
  return mr_give (result, MR_VALUE_NULL);
}

/* An exact match wins. */
MR_SCALAR (get_in_any_case)
{
  MrContainer object = mr_container_of (&arguments[0], MR_TYPE_OBJECT);
  const MrValue *wanted = &arguments[1];

  *result = mr_object_find (&object, wanted->bytes.data, wanted->bytes.size);
  for (guint i = 0; i < object.length && mr_value_is_null (result); i++) {
    MrValue key = mr_object_key (&object, i);
    const char *a = key.bytes.data, *a_end = a + key.bytes.size;
    const char *b = wanted->bytes.data, *b_end = b + wanted->bytes.size;
    gboolean is_same = TRUE;

    while (is_same && a < a_end && b < b_end)
      is_same = g_unichar_tolower (mr_text_next_character (&a)) ==
                g_unichar_tolower (mr_text_next_character (&b));
    if (is_same && a == a_end && b == b_end)
      *result = mr_object_member (&object, i);
  }
  return TRUE;
}

MR_SCALAR (get_path)
{
  return mr_variant_follow_path (&arguments[0], &arguments[1], result, error);
}

MR_SCALAR (extract_path_text)
{
  MrValue value;

  return mr_json_parse (&arguments[0], MR_JSON_UNIQUE_KEYS, env->scratch, &value, error) &&
         mr_variant_follow_path (&value, &arguments[1], &value, error) &&
         mr_value_cast (&value, call->result, env->settings, env->scratch, result, error);
}

MR_SCALAR (type_name)
{
  return mr_give (result, mr_value_text (mr_variant_type_name (&arguments[0])));
}

#define INTEGER (-1)

/* The variant is the kind, or INTEGER. Any NUMBER counts as a FLOAT too. */
MR_SCALAR (holds_kind)
{
  MrValue held = mr_variant_unwrap (&arguments[0]);
  int wanted = call->function->variant;
  gboolean holds = (int) held.kind == wanted ||
                   (held.kind == MR_TYPE_NUMBER &&
                    (wanted == MR_TYPE_FLOAT || (wanted == INTEGER && held.scale == 0)));

  return mr_give (result, mr_value_boolean (holds));
}

static gboolean
resolve_as_kind (MrCall *call, GError **error)
{
  int kind = call->function->variant;

  mr_resolve_shape (call, error);
  call->result = mr_type_of (kind == INTEGER ? MR_TYPE_NUMBER : (MrTypeKind) kind);
  return call->n_arguments == 1 || mr_call_read_precision (call, 1, error);
}

MR_SCALAR (as_kind)
{
  holds_kind (call, arguments, env, result, error);
  return result->boolean ? mr_value_cast (&arguments[0], call->result, env->settings, env->scratch,
                                          result, error)
                         : mr_give (result, MR_VALUE_NULL);
}

static const char *
name_storage (const MrCall *call)
{
  static const char *const integers[] = { "SB1", "SB2", "SB4", "SB8", "SB16" };
  static const char *const others[MR_TYPE_ARRAY + 1] = {
    [MR_TYPE_BOOLEAN] = "SB1",        [MR_TYPE_FLOAT] = "DOUBLE",
    [MR_TYPE_DATE] = "SB4",           [MR_TYPE_TIME] = "SB8",
    [MR_TYPE_TIMESTAMP_NTZ] = "SB16", [MR_TYPE_TIMESTAMP_LTZ] = "SB16",
    [MR_TYPE_TIMESTAMP_TZ] = "SB16",
  };
  MrType type = call->types[0];
  const MrValue *constant = call->constants[0];
  guint size = 0;

  if (type.kind != MR_TYPE_NUMBER)
    return others[type.kind] != NULL ? others[type.kind] : "LOB";

  MrUint128 most = mr_number_magnitude (constant != NULL && !mr_value_is_null (constant)
                                            ? constant->number
                                            : mr_powers_of_ten[type.precision] - 1);
  while (most >> ((8 << size) - 1) != 0)
    size++;
  return integers[size];
}

static gboolean
resolve_static_type (MrCall *call, GError **error)
{
  g_autofree char *name = mr_type_describe (call->types[0]);

  call->data = mr_arena_printf (call->arena, "%s[%s]", name, name_storage (call));
  call->result = mr_type_of (MR_TYPE_VARCHAR);
  return TRUE;
}

MR_SCALAR (static_type)
{
  return mr_give (result, mr_value_text (call->data));
}

MR_SCALAR (strip_null)
{
  MrValue held = mr_variant_unwrap (&arguments[0]);

  return mr_value_is_null (&held) ? mr_give (result, held)
                                  : mr_variant_wrap (&arguments[0], env->scratch, result, error);
}

static gboolean
resolve_construct (MrCall *call, GError **error)
{
  if (call->n_arguments % 2 != 0)
    return mr_fail (error, MR_ERROR_ARGUMENT_COUNT,
                    _ ("Function %s needs an even number of arguments: a value for each key."),
                    call->function->name);
  for (guint i = 0; i < call->n_arguments; i += 2)
    mr_call_want (call, i, 's');
  return mr_resolve_shape (call, error);
}

static void
add_pair (MrVariantBuilder *builder, const MrValue *key, const MrValue *value)
{
  MrValue null = MR_JSON_NULL;

  mr_variant_builder_add_key (builder, key->bytes.data, key->bytes.size, 0);
  mr_variant_builder_add (builder, mr_value_is_null (value) ? &null : value);
}

/* The variant says whether a NULL value is kept, as JSON null. */
MR_SCALAR (construct)
{
  MR_VARIANT_BUILDER (builder);
  MrVariantMark mark = mr_variant_builder_begin (&builder);

  for (const MrValue *pair = arguments; pair < arguments + call->n_arguments; pair += 2)
    if (!mr_value_is_null (&pair[0]) && (call->function->variant || !mr_value_is_null (&pair[1])))
      add_pair (&builder, &pair[0], &pair[1]);
  return mr_give_object (&builder, mark, env->scratch, result, error);
}

MR_SCALAR (list_keys)
{
  MR_VARIANT_BUILDER (builder);
  MrVariantMark mark = mr_variant_builder_begin (&builder);
  MrContainer object = mr_container_of (&arguments[0], MR_TYPE_OBJECT);

  for (guint i = 0; i < object.length; i++) {
    MrValue key = mr_object_key (&object, i);
    mr_variant_builder_add (&builder, &key);
  }
  return mr_give_array (&builder, mark, env->scratch, result, error);
}

static int
compare_keys (gconstpointer a, gconstpointer b)
{
  const MrValue *one = a, *other = b;

  return mr_bytes_compare (one->bytes.data, one->bytes.size, other->bytes.data, other->bytes.size);
}

/* Adds the pairs of @value, but for those under one of @keys. */
static void
add_pairs_except (MrVariantBuilder *builder, const MrValue *value, const MrValue *keys,
                  guint n_keys, MrArena *arena)
{
  MrContainer object = mr_container_of (value, MR_TYPE_OBJECT);
  MrValue *sorted = mr_arena_new0 (arena, MrValue, n_keys);
  gsize n_sorted = 0;

  for (guint i = 0; i < n_keys; i++)
    if (!mr_value_is_null (&keys[i]))
      sorted[n_sorted++] = keys[i];
  qsort (sorted, n_sorted, sizeof *sorted, compare_keys);

  for (guint i = 0; i < object.length; i++) {
    MrValue key = mr_object_key (&object, i);
    MrValue member = mr_object_member (&object, i);

    if (bsearch (&key, sorted, n_sorted, sizeof *sorted, compare_keys) == NULL)
      add_pair (builder, &key, &member);
  }
}

MR_SCALAR (insert_pair)
{
  if (mr_value_is_null (&arguments[0]))
    return mr_give (result, MR_VALUE_NULL);

  MR_VARIANT_BUILDER (builder);
  MrVariantMark mark = mr_variant_builder_begin (&builder);
  gboolean replaces =
      call->n_arguments > 3 && !mr_value_is_null (&arguments[3]) && arguments[3].boolean;

  add_pairs_except (&builder, &arguments[0], &arguments[1], replaces ? 1 : 0, env->scratch);
  if (!mr_value_is_null (&arguments[1]) && !mr_value_is_null (&arguments[2]))
    add_pair (&builder, &arguments[1], &arguments[2]);
  return mr_give_object (&builder, mark, env->scratch, result, error);
}

MR_SCALAR (delete_pairs)
{
  if (mr_value_is_null (&arguments[0]))
    return mr_give (result, MR_VALUE_NULL);

  MR_VARIANT_BUILDER (builder);
  MrVariantMark mark = mr_variant_builder_begin (&builder);

  add_pairs_except (&builder, &arguments[0], arguments + 1, call->n_arguments - 1, env->scratch);
  return mr_give_object (&builder, mark, env->scratch, result, error);
}

static gboolean
resolve_pick (MrCall *call, GError **error)
{
  if (call->n_arguments > 2 || !mr_type_is_semi_structured (call->types[1].kind))
    return mr_resolve_shape (call, error);
  mr_call_want (call, 0, 'o');
  mr_call_want (call, 1, 'a');
  call->result = call->types[0];
  return TRUE;
}

MR_SCALAR (pick_pairs)
{
  if (mr_value_is_null (&arguments[0]))
    return mr_give (result, MR_VALUE_NULL);

  MR_VARIANT_BUILDER (builder);
  MrVariantMark mark = mr_variant_builder_begin (&builder);
  MrContainer object = mr_container_of (&arguments[0], MR_TYPE_OBJECT);
  MrContainer keys;
  gboolean has_array =
      arguments[1].kind == MR_TYPE_ARRAY && mr_container_open (&keys, &arguments[1], MR_TYPE_ARRAY);

  for (guint i = 0; i < (has_array ? keys.length : call->n_arguments - 1); i++) {
    MrValue key = has_array ? mr_array_element (&keys, i) : arguments[i + 1];

    if (has_array)
      key = mr_variant_unwrap (&key);

    MrValue member = key.kind == MR_TYPE_VARCHAR
                         ? mr_object_find (&object, key.bytes.data, key.bytes.size)
                         : MR_VALUE_NULL;
    if (!mr_value_is_null (&member))
      add_pair (&builder, &key, &member);
  }
  mr_variant_builder_end_object (&builder, mark, NULL);
  return mr_variant_builder_finish (&builder, MR_TYPE_OBJECT, env->scratch, result, error);
}

MR_SCALAR (pair_arrays)
{
  MR_VARIANT_BUILDER (builder);
  MrVariantMark mark = mr_variant_builder_begin (&builder);
  MrContainer keys = mr_container_of (&arguments[0], MR_TYPE_ARRAY);
  MrContainer values = mr_container_of (&arguments[1], MR_TYPE_ARRAY);

  if (keys.length != values.length)
    return mr_call_fail_value (call, &arguments[1],
                               _ ("Key array and value array had unequal lengths."), error);
  for (guint i = 0; i < keys.length; i++) {
    MrValue element = mr_array_element (&keys, i);
    MrValue key = mr_variant_unwrap (&element);
    MrValue value = mr_array_element (&values, i);

    if (key.kind == MR_TYPE_VARCHAR)
      add_pair (&builder, &key, &value);
    else if (!mr_value_is_null (&key))
      return mr_call_fail_value (call, &element, _ ("A key is a string."), error);
  }
  return mr_give_object (&builder, mark, env->scratch, result, error);
}

/* As in Snowflake, arrays that are all empty give one empty OBJECT. */
MR_SCALAR (zip)
{
  MR_VARIANT_BUILDER (builder);
  MrVariantMark mark = mr_variant_builder_begin (&builder);
  MrContainer *arrays = mr_arena_new0 (env->scratch, MrContainer, call->n_arguments);
  MrValue *keys = mr_arena_new0 (env->scratch, MrValue, call->n_arguments);
  guint length = 0;

  for (guint i = 0; i < call->n_arguments; i++) {
    arrays[i] = mr_container_of (&arguments[i], MR_TYPE_ARRAY);
    keys[i] = mr_value_text (mr_arena_printf (env->scratch, "$%u", i + 1));
    length = MAX (length, arrays[i].length);
  }
  for (guint place = 0; place < MAX (length, 1); place++) {
    MrVariantMark object = mr_variant_builder_begin (&builder);

    for (guint i = 0; i < call->n_arguments && length > 0; i++) {
      MrValue element = mr_array_element (&arrays[i], place);
      add_pair (&builder, &keys[i], &element);
    }
    mr_variant_builder_end_object (&builder, object, NULL);
  }
  return mr_give_array (&builder, mark, env->scratch, result, error);
}

#define SAFE MR_FUNCTION_NEVER_FAILS
#define TAKES_NULL MR_FUNCTION_TAKES_NULL
/* clang-format off */
#define IS(name, aliases, kind, help) \
  { "IS_" name, aliases, "IS_" name "(variant)", help, 1, 1, SAFE, .variant = (kind), \
    MR_SHAPED ("v:b", holds_kind) }
#define AS(name, aliases, kind, help) \
  { "AS_" name, aliases, "AS_" name "(variant)", help, 1, 1, SAFE, .variant = (kind), \
    MR_RULED (resolve_as_kind, "v:?", as_kind) }
/* clang-format on */

static const MrFunction functions[] = {
  { "PARSE_JSON", NULL, "PARSE_JSON(text [, 'd'])",
    N_ ("JSON as a VARIANT. With 'd', the last of duplicate keys wins."), 1, 2,
    MR_RULED (resolve_parse, "s:v", parse_json) },
  { "TRY_PARSE_JSON", NULL, "TRY_PARSE_JSON(text [, 'd'])",
    N_ ("The same, but NULL where it would fail."), 1, 2, SAFE,
    MR_RULED (resolve_parse, "s:v", try_parse_json) },
  { "CHECK_JSON", NULL, "CHECK_JSON(text)", N_ ("What is wrong with the JSON, or NULL."), 1, 1,
    SAFE, MR_SHAPED ("s:s", check_json) },
  { "TO_JSON", NULL, "TO_JSON(variant)", N_ ("As compact JSON, with sorted keys."), 1, 1,
    MR_SHAPED ("v:s", to_json) },
  { "GET", NULL, "GET(variant, key | index)",
    N_ ("A member or an element, or NULL; also written v:key and v[index]."), 2, 2, SAFE,
    MR_RULED (resolve_get, "v?:v", get) },
  { "GET_IGNORE_CASE", NULL, "GET_IGNORE_CASE(object, key)",
    N_ ("The member under that key in any letter case."), 2, 2, SAFE,
    MR_SHAPED ("vs:v", get_in_any_case) },
  { "GET_PATH", NULL, "GET_PATH(variant, path)", N_ ("The value at a path such as 'a.b[0]'."), 2, 2,
    MR_SHAPED ("vs:v", get_path) },
  { "JSON_EXTRACT_PATH_TEXT", NULL, "JSON_EXTRACT_PATH_TEXT(text, path)",
    N_ ("The value at a path in JSON text, as text."), 2, 2, MR_SHAPED ("s:s", extract_path_text) },
  { "TYPEOF", NULL, "TYPEOF(variant)", N_ ("The name of the type that it holds."), 1, 1, SAFE,
    MR_SHAPED ("v:s", type_name) },
  IS ("NULL_VALUE", NULL, MR_TYPE_NULL, N_ ("Whether it holds JSON null.")),
  IS ("BOOLEAN", NULL, MR_TYPE_BOOLEAN, N_ ("Whether it holds a BOOLEAN.")),
  IS ("INTEGER", NULL, INTEGER, N_ ("Whether it holds an integer.")),
  IS ("DECIMAL", NULL, MR_TYPE_NUMBER, N_ ("Whether it holds an exact number.")),
  IS ("DOUBLE", "IS_REAL", MR_TYPE_FLOAT, N_ ("Whether it holds any number.")),
  IS ("VARCHAR", "IS_CHAR", MR_TYPE_VARCHAR, N_ ("Whether it holds a string.")),
  IS ("BINARY", NULL, MR_TYPE_BINARY, N_ ("Whether it holds a BINARY.")),
  IS ("DATE", "IS_DATE_VALUE", MR_TYPE_DATE, N_ ("Whether it holds a DATE.")),
  IS ("TIME", NULL, MR_TYPE_TIME, N_ ("Whether it holds a TIME.")),
  IS ("TIMESTAMP_NTZ", NULL, MR_TYPE_TIMESTAMP_NTZ, N_ ("Whether it holds a TIMESTAMP_NTZ.")),
  IS ("TIMESTAMP_LTZ", NULL, MR_TYPE_TIMESTAMP_LTZ, N_ ("Whether it holds a TIMESTAMP_LTZ.")),
  IS ("TIMESTAMP_TZ", NULL, MR_TYPE_TIMESTAMP_TZ, N_ ("Whether it holds a TIMESTAMP_TZ.")),
  IS ("OBJECT", NULL, MR_TYPE_OBJECT, N_ ("Whether it holds an OBJECT.")),
  IS ("ARRAY", NULL, MR_TYPE_ARRAY, N_ ("Whether it holds an ARRAY.")),
  AS ("BOOLEAN", NULL, MR_TYPE_BOOLEAN,
      N_ ("The BOOLEAN that it holds. Like every AS_ function, it gives NULL for another type.")),
  AS ("INTEGER", NULL, INTEGER, N_ ("The integer that it holds.")),
  { "AS_DECIMAL", "AS_NUMBER", "AS_DECIMAL(variant [, precision [, scale]])",
    N_ ("The exact number that it holds, rounded to the scale."), 1, 3, .variant = MR_TYPE_NUMBER,
    MR_RULED (resolve_as_kind, "vi:?", as_kind) },
  AS ("DOUBLE", "AS_REAL", MR_TYPE_FLOAT, N_ ("Any number that it holds, as a FLOAT.")),
  AS ("VARCHAR", "AS_CHAR", MR_TYPE_VARCHAR, N_ ("The string that it holds.")),
  AS ("BINARY", NULL, MR_TYPE_BINARY, N_ ("The BINARY that it holds.")),
  AS ("DATE", NULL, MR_TYPE_DATE, N_ ("The DATE that it holds.")),
  AS ("TIME", NULL, MR_TYPE_TIME, N_ ("The TIME that it holds.")),
  AS ("TIMESTAMP_NTZ", NULL, MR_TYPE_TIMESTAMP_NTZ, N_ ("The TIMESTAMP_NTZ that it holds.")),
  AS ("TIMESTAMP_LTZ", NULL, MR_TYPE_TIMESTAMP_LTZ, N_ ("The TIMESTAMP_LTZ that it holds.")),
  AS ("TIMESTAMP_TZ", NULL, MR_TYPE_TIMESTAMP_TZ, N_ ("The TIMESTAMP_TZ that it holds.")),
  AS ("OBJECT", NULL, MR_TYPE_OBJECT, N_ ("The OBJECT that it holds.")),
  AS ("ARRAY", NULL, MR_TYPE_ARRAY, N_ ("The ARRAY that it holds.")),
  { "SYSTEM$TYPEOF", NULL, "SYSTEM$TYPEOF(a)",
    N_ ("The SQL type of an expression, such as NUMBER(5,2)[SB4]."), 1, 1, TAKES_NULL | SAFE,
    MR_RULED (resolve_static_type, "?:s", static_type) },
  { "STRIP_NULL_VALUE", NULL, "STRIP_NULL_VALUE(variant)", N_ ("Turns JSON null into SQL NULL."), 1,
    1, SAFE, MR_SHAPED ("v:v", strip_null) },
  { "OBJECT_CONSTRUCT", NULL, "OBJECT_CONSTRUCT(key, value, …)",
    N_ ("An OBJECT of the pairs that have no NULL; also written {'key': value}."), 0, MR_ANY_COUNT,
    TAKES_NULL, MR_RULED (resolve_construct, "?:o", construct) },
  { "OBJECT_CONSTRUCT_KEEP_NULL", NULL, "OBJECT_CONSTRUCT_KEEP_NULL(key, value, …)",
    N_ ("The same, but a NULL value becomes JSON null."), 0, MR_ANY_COUNT, TAKES_NULL,
    .variant = TRUE, MR_RULED (resolve_construct, "?:o", construct) },
  { "OBJECT_KEYS", NULL, "OBJECT_KEYS(object)", N_ ("The keys, sorted, as an ARRAY."), 1, 1, SAFE,
    MR_SHAPED ("o:a", list_keys) },
  { "OBJECT_INSERT", NULL, "OBJECT_INSERT(object, key, value [, replace])",
    N_ ("With one more pair, or if replace is TRUE, with a new value for a key."), 3, 4, TAKES_NULL,
    MR_SHAPED ("os?b:o", insert_pair) },
  { "OBJECT_PICK", NULL, "OBJECT_PICK(object, key, … | array)", N_ ("With only those keys."), 2,
    MR_ANY_COUNT, TAKES_NULL | SAFE, MR_RULED (resolve_pick, "os:o", pick_pairs) },
  { "ARRAYS_TO_OBJECT", NULL, "ARRAYS_TO_OBJECT(keys, values)",
    N_ ("An OBJECT of each key with the value at its index."), 2, 2,
    MR_SHAPED ("a:o", pair_arrays) },
  { "ARRAYS_ZIP", NULL, "ARRAYS_ZIP(array, …)",
    N_ ("For each index, an OBJECT of the elements there, under \"$1\", \"$2\" and so on."), 1,
    MR_ANY_COUNT, MR_SHAPED ("a:a", zip) },
  { "OBJECT_DELETE", NULL, "OBJECT_DELETE(object, key, …)", N_ ("Without those keys."), 2,
    MR_ANY_COUNT, TAKES_NULL | SAFE, MR_SHAPED ("os:o", delete_pairs) },
};

MR_DEFINE_FAMILY (variant, N_ ("JSON, VARIANT and OBJECT"), functions);
