/* Reads number format models, and text by them. */

#include "value/mr-number-model.h"

#include "base/mr-fail.h"
#include "value/mr-number.h"

/* Each may read the whole text. */
#define MAX_ALTERNATIVES 100

#define LONGEST_EXPONENT 7

typedef struct {
  const char *at;
  const char *end;
} Cursor;

static char
peek (const Cursor *cursor)
{
  return (char) (cursor->at < cursor->end ? *cursor->at : '\0');
}

static gboolean
take (Cursor *cursor, const char *word)
{
  gsize size = strlen (word);
  gboolean found = size <= (gsize) (cursor->end - cursor->at) &&
                   g_ascii_strncasecmp (cursor->at, word, size) == 0;

  cursor->at += found ? size : 0;
  return found;
}

static int
take_count (Cursor *cursor)
{
  int count = 0;

  while (mr_is_digit (peek (cursor)) && count < MR_LONGEST_NUMBER_MODEL)
    count = count * 10 + (*cursor->at++ - '0');
  return count;
}

static gboolean
is_digit_element (char c)
{
  return c == '0' || c == '9' || c == 'X' || c == 'x';
}

static void
count_digit (MrNumberModel *model, char letter)
{
  if (mr_number_model_has (model, MR_NUMBER_POINT)) {
    model->n_fraction++;
    if (letter == '0')
      model->fewest_fraction = model->n_fraction;
  } else {
    model->n_whole++;
    model->fewest_whole += model->fewest_whole > 0 || letter == '0';
  }
  if (!mr_is_digit (letter))
    model->hex = letter;
}

/* What follows TM, as in TM9(2,3). */
static gboolean
take_minimal (Cursor *cursor, MrNumberModel *model)
{
  model->minimal = (char) (take (cursor, "9") ? '9' : take (cursor, "E") ? 'E' : '\0');
  if (model->minimal != '9' || !take (cursor, "("))
    return TRUE;
  model->most_decimals = take (cursor, "ALL") ? -1 : take_count (cursor);
  if (take (cursor, ","))
    model->group_size = take_count (cursor);
  return take (cursor, ")");
}

static gboolean
take_element (Cursor *cursor, MrNumberModel *model, MrNumberElement *element)
{
  static const struct {
    const char *spelling;
    MrNumberField field;
  } symbols[] = { { "D", MR_NUMBER_POINT },   { "G", MR_NUMBER_GROUP }, { "$", MR_NUMBER_DOLLAR },
                  { "%", MR_NUMBER_PERCENT }, { "S", MR_NUMBER_SIGN },  { "MI", MR_NUMBER_MINUS },
                  { "_", MR_NUMBER_SPACE } };
  gboolean follows_digit = model->n_elements > 0 && element[-1].field == MR_NUMBER_DIGIT;
  char letter = element->letter;

  for (gsize i = 0; i < G_N_ELEMENTS (symbols); i++) {
    element->field = symbols[i].field;
    if (take (cursor, symbols[i].spelling))
      return TRUE;
  }
  if (take (cursor, "TM")) {
    element->field = MR_NUMBER_MINIMAL;
    return take_minimal (cursor, model);
  }
  if (take (cursor, "EE")) {
    element->field = MR_NUMBER_EXPONENT;
    element->width = 2;
    while (element->width < LONGEST_EXPONENT && take (cursor, "E"))
      element->width++;
    return TRUE;
  }

  cursor->at++;
  if (is_digit_element (letter))
    element->field = MR_NUMBER_DIGIT;
  else if (letter == '.' && (follows_digit || is_digit_element (peek (cursor))))
    element->field = MR_NUMBER_POINT;
  else
    element->field = letter == ',' && follows_digit ? MR_NUMBER_GROUP : MR_NUMBER_LITERAL;
  return element->field != MR_NUMBER_LITERAL ||
         (letter != '\0' && strchr (" .,;:-=/()", letter) != NULL);
}

static gboolean
take_model (Cursor *cursor, MrNumberModel *model)
{
  const guint repeatable = 1U << MR_NUMBER_LITERAL | 1U << MR_NUMBER_DIGIT | 1U << MR_NUMBER_GROUP |
                           1U << MR_NUMBER_SPACE;
  gboolean is_quoted = FALSE, compact = FALSE;

  while (cursor->at < cursor->end && (is_quoted || *cursor->at != '|')) {
    if (model->n_elements == MR_LONGEST_NUMBER_MODEL)
      return FALSE;

    MrNumberElement *element = &model->elements[model->n_elements];
    *element = (MrNumberElement){ MR_NUMBER_LITERAL, *cursor->at, 0, (guint8) compact };
    if (is_quoted && take (cursor, "\"\"")) {
      model->n_elements++;
    } else if (take (cursor, "\"")) {
      is_quoted = !is_quoted;
    } else if (is_quoted) {
      cursor->at++;
      model->n_elements++;
    } else if (take (cursor, "FM")) {
      compact = !compact;
    } else if (take (cursor, "FX")) {
      model->is_exact = TRUE;
    } else if (take (cursor, "B")) {
      model->blanks_zero = TRUE;
    } else if (take_element (cursor, model, element) &&
               (model->fields & ~repeatable & 1U << element->field) == 0) {
      if (element->field == MR_NUMBER_DIGIT)
        count_digit (model, element->letter);
      model->fields |= 1U << element->field;
      model->n_elements++;
    } else {
      return FALSE;
    }
  }
  return !is_quoted;
}

gboolean
mr_number_model_read (MrValue *format, MrNumberModel *model, GError **error)
{
  Cursor cursor = { format->bytes.data, format->bytes.data + format->bytes.size };

  *model = (MrNumberModel){ .most_decimals = -1 };
  if (!take_model (&cursor, model) ||
      mr_number_model_has (model, MR_NUMBER_DIGIT) ==
          mr_number_model_has (model, MR_NUMBER_MINIMAL) ||
      (mr_number_model_has (model, MR_NUMBER_SIGN) &&
       mr_number_model_has (model, MR_NUMBER_MINUS)) ||
      ((model->hex != '\0' || mr_number_model_has (model, MR_NUMBER_MINIMAL)) &&
       (mr_number_model_has (model, MR_NUMBER_POINT) ||
        mr_number_model_has (model, MR_NUMBER_EXPONENT)))) {
    g_autofree char *shown = mr_value_excerpt (format, NULL);

    return mr_fail (error, MR_ERROR_INVALID_ARGUMENT,
                    _ ("Bad format model '%s' for a number. Write one like '$9,999.00' or 'TM9', "
                       "with other text in double quotes."),
                    shown);
  }
  *format = take (&cursor, "|")
                ? mr_value_bytes (MR_TYPE_VARCHAR, cursor.at, (gsize) (cursor.end - cursor.at))
                : MR_VALUE_NULL;
  return TRUE;
}

typedef struct {
  const MrNumberModel *model;
  Cursor text;
  GString *numeral;
  gboolean negative;
  gboolean has_sign; /* one was read, or the model has a place for it */
  gboolean in_fraction;
  int n_whole;
  int n_fraction;
  gint64 exponent;
} Reader;

static gboolean
take_spaces (Cursor *text)
{
  const char *start = text->at;

  while (g_ascii_isspace (peek (text)))
    text->at++;
  return text->at > start;
}

static gboolean
take_sign (Reader *reader)
{
  reader->has_sign = TRUE;
  reader->negative = take (&reader->text, "-");
  return reader->negative || take (&reader->text, "+");
}

static void
take_start (Reader *reader)
{
  take_spaces (&reader->text);
  if (!reader->has_sign && take_sign (reader))
    take_spaces (&reader->text);
}

static gboolean
is_digit_for (const Reader *reader, char c)
{
  return mr_is_digit (c) || (reader->model->hex != '\0' && g_ascii_isxdigit (c));
}

/* The digits before the point line up with the elements from @first to @last at their right end.
 * Separators may be left out, but not moved. */
static gboolean
take_whole (Reader *reader, const MrNumberElement *first, const MrNumberElement *last)
{
  gboolean continues = reader->n_whole > 0;

  if (!continues)
    take_start (reader);

  const char *start = reader->text.at;
  for (char c; is_digit_for (reader, c = peek (&reader->text)) || c == ','; reader->text.at++) {
    if (c != ',') {
      g_string_append_c (reader->numeral, c);
      reader->n_whole++;
    }
  }

  const char *at = reader->text.at;
  for (gssize i = last - first; i >= 0; i--) {
    gboolean is_group = first[i].field == MR_NUMBER_GROUP;

    if (at > start && (at[-1] == ',') == is_group)
      at--;
    else if (!is_group && (at > start || continues))
      return FALSE;
  }
  return at == start && peek (&(Cursor){ start, reader->text.at }) != ',';
}

static gboolean
take_exponent (Reader *reader)
{
  if (!take (&reader->text, "E"))
    return FALSE;

  int sign = take (&reader->text, "-") ? -1 : 1;
  if (sign > 0)
    take (&reader->text, "+");
  if (!mr_is_digit (peek (&reader->text)))
    return FALSE;
  reader->exponent += (gint64) sign * take_count (&reader->text);
  return TRUE;
}

static gboolean
take_any_numeral (Reader *reader)
{
  const MrNumberModel *model = reader->model;
  Cursor *text = &reader->text;

  take_start (reader);
  for (char c; mr_is_digit (c = peek (text)) || c == '.' || (c == ',' && model->group_size > 0);
       text->at++)
    if (c != ',')
      g_string_append_c (reader->numeral, c);
  reader->n_whole = reader->numeral->len > 0;
  if (g_ascii_toupper (peek (text)) == 'E')
    return model->minimal != '9' && take_exponent (reader);
  return model->minimal != 'E';
}

static gboolean
take_symbol (Reader *reader, const MrNumberElement *element)
{
  Cursor *text = &reader->text;

  switch (element->field) {
  case MR_NUMBER_POINT:
    if (reader->n_whole == 0)
      take_start (reader);
    reader->in_fraction = take (text, ".");
    g_string_append_c (reader->numeral, '.');
    return TRUE;
  case MR_NUMBER_DIGIT:
    if (reader->in_fraction && mr_is_digit (peek (text))) {
      g_string_append_c (reader->numeral, *text->at++);
      reader->n_fraction++;
    }
    return TRUE;
  case MR_NUMBER_GROUP:
    take (text, ",");
    return TRUE;
  case MR_NUMBER_DOLLAR:
    if (reader->n_whole == 0)
      take_start (reader);
    return take (text, "$");
  case MR_NUMBER_PERCENT:
    reader->exponent -= 2;
    return take (text, "%");
  case MR_NUMBER_SIGN:
  case MR_NUMBER_MINUS:
    take_spaces (text);
    return take_sign (reader) || element->field == MR_NUMBER_MINUS;
  case MR_NUMBER_EXPONENT:
    return take_exponent (reader);
  case MR_NUMBER_MINIMAL:
    return take_any_numeral (reader);
  case MR_NUMBER_SPACE:
    take_spaces (text);
    return TRUE;
  default:
    if (element->letter == ' ')
      return take_spaces (text) || text->at == text->end || reader->numeral->len == 0 ||
             text->at[-1] == ' ';
    return element->letter != '\0' && take (text, (char[]){ element->letter, '\0' });
  }
}

static gboolean
take_by_model (Reader *reader)
{
  const MrNumberModel *model = reader->model;
  const MrNumberElement *end = model->elements + model->n_elements;
  gboolean past_point = FALSE;

  for (const MrNumberElement *element = model->elements; element < end; element++) {
    const MrNumberElement *first = element;

    past_point |= element->field == MR_NUMBER_POINT;
    if (past_point || element->field != MR_NUMBER_DIGIT) {
      if (!take_symbol (reader, element))
        return FALSE;
      continue;
    }
    while (element + 1 < end &&
           (element[1].field == MR_NUMBER_DIGIT || element[1].field == MR_NUMBER_GROUP))
      element++;
    if (!take_whole (reader, first, element))
      return FALSE;
  }
  return reader->text.at == reader->text.end && reader->n_whole + reader->n_fraction > 0 &&
         reader->n_whole >= MAX (model->fewest_whole, model->n_whole > 0 && !model->blanks_zero) &&
         reader->n_fraction >= model->fewest_fraction;
}

/* FALSE where no NUMBER holds it. */
static gboolean
convert_hex (GString *numeral)
{
  MrValue number = mr_value_number (0, 0);
  char text[MR_NUMBER_TEXT_SIZE];

  for (gsize i = 0; i < numeral->len; i++) {
    if (!mr_number_fits (number.number, MR_MAX_PRECISION - 1))
      return FALSE;
    number.number = number.number * 16 + g_ascii_xdigit_value (numeral->str[i]);
  }
  mr_number_format (&number, text);
  g_string_assign (numeral, text);
  return TRUE;
}

static MrValue
match (const MrNumberModel *model, MrValue text, MrArena *arena)
{
  g_autoptr (GString) digits = g_string_new (NULL);
  Reader reader = { model,
                    { text.bytes.data, text.bytes.data + text.bytes.size },
                    digits,
                    .has_sign = mr_number_model_has (model, MR_NUMBER_SIGN) ||
                                mr_number_model_has (model, MR_NUMBER_MINUS) };
  MrNumeral checked;

  if (!take_by_model (&reader) || (model->hex != '\0' && !convert_hex (digits)))
    return MR_VALUE_NULL;
  if (reader.negative)
    g_string_prepend_c (digits, '-');
  if (reader.exponent != 0)
    g_string_append_printf (digits, "e%d", (int) reader.exponent);

  MrValue numeral = mr_text_new (arena, digits->str, digits->len);
  return mr_numeral_parse (&numeral, &checked) ? numeral : MR_VALUE_NULL;
}

gboolean
mr_number_parse_as (const MrValue *text, const MrValue *format, MrArena *arena, MrValue *numeral,
                    GError **error)
{
  MrValue rest = *format, found = MR_VALUE_NULL;
  MrNumberModel model;
  MrNumeral checked;

  for (guint n_tried = 0; !mr_value_is_null (&rest) && mr_value_is_null (&found); n_tried++) {
    Cursor cursor = { rest.bytes.data, rest.bytes.data + rest.bytes.size };

    if (n_tried == MAX_ALTERNATIVES)
      return mr_fail (error, MR_ERROR_LIMIT,
                      _ ("The format has more alternatives than the limit of %d."),
                      MAX_ALTERNATIVES);
    if (take (&cursor, "AUTO|") || mr_text_is (&rest, "AUTO")) {
      found = mr_numeral_parse_loosely (text, &checked) ? *text : MR_VALUE_NULL;
      rest = cursor.at > rest.bytes.data ? mr_text_slice (&rest, strlen ("AUTO|"), rest.bytes.size)
                                         : MR_VALUE_NULL;
    } else if (!mr_number_model_read (&rest, &model, error)) {
      return FALSE;
    } else if (model.is_exact) {
      return mr_unsupported (error, MR_NO_SPAN, _ ("reading a number by a format model with FX"));
    } else {
      found = match (&model, mr_text_strip (text), arena);
    }
  }
  *numeral = found;
  return TRUE;
}
