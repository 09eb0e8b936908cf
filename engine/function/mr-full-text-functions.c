/* Searching for words and IP addresses in the text of several values. */

#include <unicode/ubrk.h>

#include "function/mr-function-private.h"

#define DELIMITERS " [];<>(){}|!,'\"*&?+/:=@.-$%\\_\n\r\t"

typedef enum {
  DEFAULT_ANALYZER,
  UNICODE_ANALYZER,
  NO_OP_ANALYZER,
} Analyzer;

typedef enum {
  MODE_OR,
  MODE_AND,
  MODE_PHRASE,
  MODE_EXACT,
} Mode;

typedef struct {
  Analyzer analyzer;
  Mode mode;
  UBreakIterator *breaker;
  const char *text; /* in lower case, unless it is not analyzed */
  const char *words;
  GInetAddressMask *network;
} Query;

static gboolean
is_delimiter (char c)
{
  return strchr (DELIMITERS, c) != NULL;
}

/* A NUL becomes a space. */
static char *
terminate (const MrValue *text, MrArena *arena)
{
  char *copy = mr_arena_memdup (arena, text->bytes.data, text->bytes.size);

  for (gsize i = 0; i < text->bytes.size; i++)
    if (copy[i] == '\0')
      copy[i] = ' ';
  return copy;
}

static const char *
prepare (const Query *query, const MrValue *text, MrArena *arena)
{
  const char *copy = terminate (text, arena);

  return query->analyzer == NO_OP_ANALYZER
             ? copy
             : mr_arena_adopt (arena, g_utf8_casefold (copy, -1), g_free);
}

/* The words of @text, with a space before each and after the last. */
static const char *
list_words (const Query *query, const char *text, MrArena *arena)
{
  GString *words = g_string_append_c (mr_arena_new_string (arena), ' ');
  UErrorCode status = U_ZERO_ERROR;

  if (query->breaker == NULL) {
    for (text += strspn (text, DELIMITERS); *text != '\0'; text += strspn (text, DELIMITERS)) {
      gsize size = strcspn (text, DELIMITERS);

      g_string_append_c (g_string_append_len (words, text, (gssize) size), ' ');
      text += size;
    }
    return words->str;
  }

  UText *source = utext_openUTF8 (NULL, text, -1, &status);
  ubrk_setUText (query->breaker, source, &status);
  for (int start = 0, end; (end = ubrk_next (query->breaker)) != UBRK_DONE; start = end)
    if (ubrk_getRuleStatus (query->breaker) >= UBRK_WORD_NONE_LIMIT)
      g_string_append_c (g_string_append_len (words, text + start, end - start), ' ');
  utext_close (source);
  return words->str;
}

static gboolean
has_exactly (const char *text, const char *wanted, GCancellable *cancellable)
{
  gsize size = strlen (wanted);

  for (const char *at = strstr (text, wanted);
       at != NULL && !g_cancellable_is_cancelled (cancellable); at = strstr (at + 1, wanted))
    if ((at == text || is_delimiter (at[-1]) || is_delimiter (wanted[0])) &&
        (is_delimiter (at[size]) || is_delimiter (wanted[size - 1])))
      return TRUE;
  return FALSE;
}

/* Once cancelled, it gives any answer. */
static gboolean
has_words (const Query *query, const MrValue *value, const MrEnv *env)
{
  const char *text = prepare (query, value, env->scratch);

  if (query->analyzer == NO_OP_ANALYZER)
    return g_str_equal (text, query->text);
  if (query->mode == MODE_EXACT)
    return has_exactly (text, query->text, env->cancellable);

  const char *words = list_words (query, text, env->scratch);
  gsize size = strlen (words);
  if (query->mode == MODE_PHRASE)
    return strstr (words, query->words) != NULL;

  for (const char *word = query->words, *end; (end = strchr (word + 1, ' ')) != NULL; word = end)
    if ((memmem (words, size, word, (gsize) (end - word) + 1) != NULL) ==
            (query->mode == MODE_OR) ||
        g_cancellable_is_cancelled (env->cancellable))
      return query->mode == MODE_OR;
  return query->mode == MODE_AND;
}

/* GIO takes no 192.000.002.001. */
static char *
drop_leading_zeros (char *address)
{
  char *kept = address;

  for (const char *at = address; *at != '\0'; at++)
    if (*at != '0' || !mr_is_digit (at[1]) || (kept > address && g_ascii_isxdigit (kept[-1])))
      *kept++ = *at;
  *kept = '\0';
  return address;
}

static gboolean
spells_address_in (GInetAddressMask *network, const char *text, gsize size)
{
  while (size > 0 && text[size - 1] == '.')
    size--;

  g_autofree char *word = g_strndup (text, size);
  g_autoptr (GInetAddress) address = g_inet_address_new_from_string (drop_leading_zeros (word));
  return address != NULL && g_inet_address_mask_matches (network, address);
}

static gboolean
has_address (const Query *query, const MrValue *value, MrArena *arena)
{
  const char *characters = g_inet_address_mask_get_family (query->network) == G_SOCKET_FAMILY_IPV4
                               ? G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "."
                               : G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS ".:";

  for (const char *at = terminate (value, arena); *at != '\0'; at += strcspn (at, characters)) {
    gsize size = strspn (at, characters);

    if (spells_address_in (query->network, at, size))
      return TRUE;
    at += size;
  }
  return FALSE;
}

/* Which of @names argument @index is; the first if it was left out. */
static gboolean
read_choice (const MrCall *call, guint index, const char *const *names, guint *choice,
             GError **error)
{
  *choice = 0;
  if (index >= call->n_arguments || call->types[index].kind == MR_TYPE_NULL)
    return TRUE;

  const MrValue *name = mr_call_get_constant_text (call, index, error);
  if (name == NULL)
    return FALSE;
  for (; names[*choice] != NULL; ++*choice)
    if (mr_text_is (name, names[*choice]))
      return TRUE;

  g_autofree char *all = g_strjoinv (", ", (char **) names);
  return mr_call_fail_value (call, name, mr_arena_printf (call->arena, _ ("It is one of %s."), all),
                             error);
}

static gboolean
resolve_words (MrCall *call, GError **error)
{
  static const char *const analyzers[] = { "DEFAULT_ANALYZER", "UNICODE_ANALYZER", "NO_OP_ANALYZER",
                                           NULL };
  static const char *const modes[] = { "OR", "AND", "PHRASE", "EXACT", NULL };
  guint analyzer, mode;

  if (call->types[1].kind == MR_TYPE_NULL)
    return mr_resolve_shape (call, error);

  const MrValue *wanted = mr_call_get_constant_text (call, 1, error);
  if (wanted == NULL || !read_choice (call, 2, analyzers, &analyzer, error) ||
      !read_choice (call, 3, modes, &mode, error))
    return FALSE;

  Query *query = call->data = mr_arena_new0 (call->arena, Query, 1);
  *query = (Query){ (Analyzer) analyzer, (Mode) mode };
  if (analyzer == UNICODE_ANALYZER) {
    UErrorCode status = U_ZERO_ERROR;

    if (mode == MODE_EXACT)
      return mr_call_fail_value (call, call->constants[3], _ ("It needs another analyzer."), error);
    query->breaker = mr_arena_adopt (call->arena, ubrk_open (UBRK_WORD, "", NULL, 0, &status),
                                     (GDestroyNotify) ubrk_close);
  }
  query->text = prepare (query, wanted, call->arena);
  query->words = list_words (query, query->text, call->arena);
  if (analyzer != NO_OP_ANALYZER && query->words[1] == '\0')
    return mr_call_fail_value (call, wanted, _ ("It has no words to search for."), error);
  return mr_resolve_shape (call, error);
}

static gboolean
resolve_address (MrCall *call, GError **error)
{
  if (call->types[1].kind == MR_TYPE_NULL)
    return mr_resolve_shape (call, error);

  const MrValue *wanted = mr_call_get_constant_text (call, 1, error);
  if (wanted == NULL)
    return FALSE;

  g_auto (GStrv) parts = g_strsplit (drop_leading_zeros (terminate (wanted, call->arena)), "/", 2);
  g_autoptr (GInetAddress) address =
      parts[0] != NULL ? g_inet_address_new_from_string (parts[0]) : NULL;
  guint64 width = address != NULL ? g_inet_address_get_native_size (address) * 8 : 0,
          prefix = width;

  if (address == NULL ||
      (parts[1] != NULL && !g_ascii_string_to_unsigned (parts[1], 10, 0, width, &prefix, NULL)))
    return mr_call_fail_value (call, wanted, _ ("It is one IP address, or a CIDR range."), error);

  guint8 *bytes = mr_arena_memdup (call->arena, g_inet_address_to_bytes (address), width / 8);
  for (guint64 bit = prefix; bit < width; bit++)
    bytes[bit / 8] &= (guint8) ~(0x80 >> bit % 8);

  g_autoptr (GInetAddress) first =
      g_inet_address_new_from_bytes (bytes, g_inet_address_get_family (address));
  Query *query = call->data = mr_arena_new0 (call->arena, Query, 1);
  query->network = mr_arena_adopt (
      call->arena, g_inet_address_mask_new (first, (guint) prefix, NULL), g_object_unref);
  return mr_resolve_shape (call, error);
}

/* With no match, a NULL among the values makes the answer NULL, as it would with OR. */
MR_SCALAR (search)
{
  const Query *query = call->data;

  if (query == NULL || mr_value_is_null (&arguments[0]))
    return mr_give (result, MR_VALUE_NULL);

  MrContainer values = mr_container_of (&arguments[0], MR_TYPE_ARRAY);
  *result = mr_value_boolean (FALSE);
  for (guint i = 0; i < values.length; i++) {
    MrValue text = mr_array_element (&values, i);

    if (!mr_value_cast (&text, mr_type_of (MR_TYPE_VARCHAR), env->settings, env->scratch, &text,
                        error))
      return FALSE;
    if (mr_value_is_null (&text)) {
      *result = MR_VALUE_NULL;
      continue;
    }

    gboolean found = query->network != NULL ? has_address (query, &text, env->scratch)
                                            : has_words (query, &text, env);
    if (!mr_env_check_cancelled (env, error))
      return FALSE;
    if (found)
      return mr_give (result, mr_value_boolean (TRUE));
  }
  return TRUE;
}

#define SEARCHES (MR_FUNCTION_TAKES_ROW | MR_FUNCTION_TAKES_NULL)

static const MrFunction functions[] = {
  { "SEARCH", NULL,
    "SEARCH(text | (text, …) | *, 'words' [, ANALYZER => name] [, SEARCH_MODE => mode])",
    N_ ("Whether a text has any of the words, or by the mode 'AND', 'PHRASE' or 'EXACT', all."), 2,
    4, SEARCHES, .parameters = "SEARCH_DATA SEARCH_STRING ANALYZER SEARCH_MODE",
    MR_RULED (resolve_words, "as:b", search) },
  { "SEARCH_IP", NULL, "SEARCH_IP(text | (text, …) | *, 'address')",
    N_ ("Whether a text has that IP address, or one in that CIDR range."), 2, 2, SEARCHES,
    MR_RULED (resolve_address, "as:b", search) },
};

MR_DEFINE_FAMILY (full_text, N_ ("Full-text search"), functions);
