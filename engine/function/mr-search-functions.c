/* Finding, replacing and splitting at one string inside another. */

#include "function/mr-alphabet.h"
#include "function/mr-function-private.h"

#define NOT_FOUND G_MAXSIZE

/* The byte offset of @needle in @text, at or after @start. */
static gsize
find (const MrValue *text, gsize start, const MrValue *needle)
{
  const char *found = memmem (text->bytes.data + start, text->bytes.size - start,
                              needle->bytes.data, needle->bytes.size);

  return found != NULL ? (gsize) (found - text->bytes.data) : NOT_FOUND;
}

MR_SCALAR (contains)
{
  return mr_give (result, mr_value_boolean (find (&arguments[0], 0, &arguments[1]) != NOT_FOUND));
}

/* The variant is TRUE for the end. */
MR_SCALAR (has_affix)
{
  const MrValue *text = &arguments[0];
  gsize size = arguments[1].bytes.size;

  if (size > text->bytes.size)
    return mr_give (result, mr_value_boolean (FALSE));

  const char *place = text->bytes.data + (call->function->variant ? text->bytes.size - size : 0);
  return mr_give (result, mr_value_boolean (memcmp (place, arguments[1].bytes.data, size) == 0));
}

MR_SCALAR (position)
{
  const MrValue *text = &arguments[1];
  gint64 skipped = MAX (mr_call_get_integer (call, arguments, 2, 1) - 1, 0);
  gsize found = find (text, mr_text_advance (text, 0, (guint64) skipped), &arguments[0]);

  if (found == NOT_FOUND)
    return mr_give (result, mr_value_integer (0));

  MrValue before = mr_text_slice (text, 0, found);
  gint64 place = (gint64) mr_text_length (&before);
  return mr_give (result, mr_value_integer (place >= skipped ? place + 1 : 0));
}

/* The pieces of a text between its separators. An empty separator occurs nowhere. */
typedef struct {
  const MrValue *text;
  const MrValue *separator;
  gsize next;            /* NOT_FOUND after the last piece */
  gboolean finds_tokens; /* each character of the separator is one, and no piece is empty */
  MrAlphabet delimiters; /* those characters */
} Splitter;

static gboolean
next_token (Splitter *self, MrValue *token)
{
  const MrValue *text = self->text;
  gsize start = self->next;

  while (self->next < text->bytes.size) {
    MrValue character = mr_text_slice (text, self->next, mr_text_advance (text, self->next, 1));

    if (mr_alphabet_has (&self->delimiters, character.bytes.data)) {
      if (start < self->next)
        break;
      start += character.bytes.size;
    }
    self->next += character.bytes.size;
  }
  *token = mr_text_slice (text, start, self->next);
  return token->bytes.size > 0;
}

static gboolean
next_piece (Splitter *self, MrValue *piece)
{
  if (self->finds_tokens)
    return next_token (self, piece);
  if (self->next == NOT_FOUND)
    return FALSE;

  gsize size = self->separator->bytes.size;
  gsize found = size > 0 ? find (self->text, self->next, self->separator) : NOT_FOUND;
  *piece = mr_text_slice (self->text, self->next, MIN (found, self->text->bytes.size));
  self->next = found != NOT_FOUND ? found + size : NOT_FOUND;
  return TRUE;
}

MR_SCALAR (replace)
{
  Splitter splitter = { &arguments[0], &arguments[1], 0 };
  g_autoptr (GString) replaced = g_string_sized_new (arguments[0].bytes.size);
  MrValue piece;

  while (replaced->len <= MR_MAX_VALUE_SIZE && next_piece (&splitter, &piece)) {
    mr_text_append (replaced, &piece);
    if (splitter.next != NOT_FOUND && call->n_arguments > 2)
      mr_text_append (replaced, &arguments[2]);
  }
  return mr_call_give_text (call, replaced, env->scratch, result, error);
}

/* The byte offset of each of the @length characters of @text, and then its size. */
static const guint32 *
list_starts (const MrValue *text, gsize length, MrArena *arena)
{
  guint32 *starts = mr_arena_new0 (arena, guint32, length + 1);

  for (gsize i = 0; i < length; i++)
    starts[i + 1] = (guint32) mr_text_advance (text, starts[i], 1);
  return starts;
}

MR_SCALAR (translate)
{
  const char *at = arguments[0].bytes.data, *end = at + arguments[0].bytes.size;
  MrAlphabet sources = { arguments[1], env->scratch };
  const MrValue *targets = &arguments[2];
  gsize n_targets = mr_text_length (targets);

  if (n_targets > mr_text_length (&arguments[1]))
    return mr_call_fail_value (
        call, targets, _ ("The target alphabet is longer than the source alphabet."), error);

  g_autoptr (GString) translated = g_string_sized_new (arguments[0].bytes.size);
  const guint32 *starts = list_starts (targets, n_targets, env->scratch);
  for (; at < end; at = g_utf8_next_char (at)) {
    gsize place = mr_alphabet_find (&sources, at);

    if (place == MR_NOT_IN_ALPHABET)
      g_string_append_len (translated, at, g_utf8_next_char (at) - at);
    else if (place < n_targets)
      g_string_append_len (translated, targets->bytes.data + starts[place],
                           starts[place + 1] - starts[place]);
  }
  return mr_call_give_text (call, translated, env->scratch, result, error);
}

/* The variant says whether it finds tokens, which a space parts by default. */
static Splitter
splitter_new (const MrCall *call, const MrValue *arguments, MrArena *arena)
{
  static const MrValue space = { .kind = MR_TYPE_VARCHAR, .bytes = { " ", 1 } };
  const MrValue *separator = call->n_arguments > 1 ? &arguments[1] : &space;

  return (Splitter){ &arguments[0], separator, 0, call->function->variant, { *separator, arena } };
}

MR_SCALAR (pick_token)
{
  Splitter splitter = splitter_new (call, arguments, env->scratch);
  gint64 number = mr_call_get_integer (call, arguments, 2, 1);

  if (number < 1)
    return mr_call_fail_value (call, &arguments[2], _ ("It must be positive."), error);
  while (next_token (&splitter, result))
    if (--number == 0)
      return TRUE;
  return mr_give (result, MR_VALUE_NULL);
}

typedef struct {
  Splitter splitter;
  MrValue sequence;
  gint64 index;
} Pieces;

static gboolean
pieces_open (MrCall *call, const MrValue *arguments, MrEnv *env, MrArena *arena, gpointer *cursor,
             GError **error)
{
  Pieces *pieces = *cursor = mr_arena_new0 (arena, Pieces, 1);

  *pieces = (Pieces){ splitter_new (call, arguments, arena),
                      mr_value_integer ((MrInt128) mr_call_count_up (call) + 1) };
  return TRUE;
}

static gboolean
pieces_next (gpointer cursor, MrArena *row_arena, MrValue *row, gboolean *found, GError **error)
{
  Pieces *pieces = cursor;

  *found = !mr_value_is_null (pieces->splitter.text) &&
           !mr_value_is_null (pieces->splitter.separator) &&
           next_piece (&pieces->splitter, &row[2]);
  row[0] = pieces->sequence;
  row[1] = mr_value_integer (++pieces->index);
  return TRUE;
}

static const MrColumnSpec piece_columns[] = {
  { "SEQ", { MR_TYPE_NUMBER, 18 } },
  { "INDEX", { MR_TYPE_NUMBER, 18 } },
  { "VALUE", { MR_TYPE_VARCHAR } },
};

static const MrTableFunction piece_rows = { piece_columns, G_N_ELEMENTS (piece_columns),
                                            pieces_open, pieces_next };

MR_SCALAR (split)
{
  MR_VARIANT_BUILDER (builder);
  MrVariantMark mark = mr_variant_builder_begin (&builder);
  Splitter splitter = splitter_new (call, arguments, env->scratch);
  MrValue piece;

  while (next_piece (&splitter, &piece))
    mr_variant_builder_add (&builder, &piece);
  return mr_give_array (&builder, mark, env->scratch, result, error);
}

MR_SCALAR (split_part)
{
  Splitter splitter = { &arguments[0], &arguments[1], 0 };
  gint64 number = mr_value_get_integer (&arguments[2]);
  gint64 skipped = number > 0 ? number - 1 : number;
  MrValue piece;

  if (number < 0)
    for (Splitter counter = splitter; next_piece (&counter, &piece);)
      skipped++;

  while (skipped >= 0 && next_piece (&splitter, &piece))
    if (skipped-- == 0)
      return mr_give (result, piece);
  return mr_give (result, mr_value_text (""));
}

#define FINDS (MR_FUNCTION_NEVER_FAILS | MR_FUNCTION_FINDS_TEXT)
#define EXACT MR_FUNCTION_MATCHES_EXACTLY

static const MrFunction functions[] = {
  { "CONTAINS", NULL, "CONTAINS(text, part)", N_ ("Whether the part occurs in the text."), 2, 2,
    FINDS, MR_SHAPED ("x:b", contains) },
  { "STARTSWITH", NULL, "STARTSWITH(text, part)", N_ ("Whether the text starts with the part."), 2,
    2, FINDS, MR_SHAPED ("x:b", has_affix) },
  { "ENDSWITH", NULL, "ENDSWITH(text, part)", N_ ("Whether the text ends with the part."), 2, 2,
    FINDS, .variant = TRUE, MR_SHAPED ("x:b", has_affix) },
  { "POSITION", "CHARINDEX", "POSITION(part, text [, start])",
    N_ ("Where the part first occurs, or 0; also written POSITION(part IN text)."), 2, 3, FINDS,
    MR_SHAPED ("xxi:i", position) },
  { "REPLACE", NULL, "REPLACE(text, part [, replacement])",
    N_ ("Replaces or removes every occurrence of the part."), 2, 3, EXACT,
    MR_SHAPED ("s:s", replace) },
  { "TRANSLATE", NULL, "TRANSLATE(text, source, target)",
    N_ ("Replaces each character of source with the one at its place in target."), 3, 3, EXACT,
    MR_SHAPED ("s:s", translate) },
  { "SPLIT", NULL, "SPLIT(text, separator)", N_ ("The pieces between separators, as an ARRAY."), 2,
    2, EXACT, MR_SHAPED ("s:a", split) },
  { "SPLIT_TO_TABLE", NULL, "SPLIT_TO_TABLE(text, separator)",
    N_ ("A row of SEQ, INDEX and VALUE for each piece."), 2, 2, MR_FUNCTION_TAKES_NULL | EXACT,
    .resolve = mr_resolve_shape, .table = &piece_rows, .shape = "s:?" },
  { "STRTOK", NULL, "STRTOK(text [, delimiters [, n]])",
    N_ ("Token n, from 1, or NULL. Any of the delimiters ends a token, and none is empty."), 1, 3,
    .variant = TRUE, MR_SHAPED ("ssi:s", pick_token) },
  { "STRTOK_TO_ARRAY", NULL, "STRTOK_TO_ARRAY(text [, delimiters])", N_ ("The tokens as an ARRAY."),
    1, 2, .variant = TRUE, MR_SHAPED ("s:a", split) },
  { "STRTOK_SPLIT_TO_TABLE", NULL, "STRTOK_SPLIT_TO_TABLE(text [, delimiters])",
    N_ ("A row of SEQ, INDEX and VALUE for each token."), 1, 2, MR_FUNCTION_TAKES_NULL,
    .variant = TRUE, .resolve = mr_resolve_shape, .table = &piece_rows, .shape = "s:?" },
  { "SPLIT_PART", NULL, "SPLIT_PART(text, separator, n)",
    N_ ("Piece n, from 1; a negative n counts from the end."), 3, 3,
    MR_FUNCTION_NEVER_FAILS | EXACT, MR_SHAPED ("ssi:s", split_part) },
};

MR_DEFINE_FAMILY (search, N_ ("Searching strings"), functions);
