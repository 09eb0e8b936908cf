/* Finds the format that an English message was printed from, and fills in its translation. */

#include "mr-translate.h"

#include <string.h>

#define MAX_ARGUMENTS 12
#define MAX_DEPTH 4
/* A longer line is mostly the user's data. */
#define MAX_LINE_SIZE 8192

static const char *const formats[] = {
#include "mr-message-list.h"
};

typedef struct {
  const char *start;
  gsize size;
  gboolean is_quoted;
} Argument;

typedef struct {
  const char *format;
  gsize n_fixed; /* bytes that the format itself accounts for */
  Argument arguments[MAX_ARGUMENTS];
} Match;

static void append_translation (GString *out, const char *text, guint depth);

/* Reads the conversion at @at, and returns what follows it. @number, counted from 1, goes from the
 * previous conversion's argument to this one's. */
static const char *
read_conversion (const char *at, guint *number)
{
  char *end = NULL;
  guint position = (guint) g_ascii_strtoull (at + 1, &end, 10);
  gsize size = 1 + strspn (at + 1, "0123456789$.*-+'lzh");

  *number = *end == '$' ? position : *number + 1 + (memchr (at, '*', size) != NULL);
  return at[size] != '\0' ? at + size + 1 : at + size;
}

/* Where the argument that starts @text ends, given the @size fixed bytes at @next that follow. */
static const char *
find_argument_end (const char *text, const char *next, gsize size, char conversion)
{
  gsize left = strlen (text);

  if (conversion == 'd' || conversion == 'u') {
    gsize n_digits = strspn (text, "-0123456789");

    return n_digits > 0 ? text + n_digits : NULL;
  }
  if (next[size] == '\0')
    return left >= size ? text + left - size : NULL;
  return memmem (text, left, next, size);
}

static gboolean
match_format (const char *format, const char *text, Match *match)
{
  guint number = 0;

  *match = (Match){ format };
  for (const char *at = format; *at != '\0';) {
    if (at[0] != '%' || at[1] == '%') {
      if (*text++ != *at)
        return FALSE;
      at += *at == '%' ? 2 : 1;
      match->n_fixed++;
      continue;
    }

    at = read_conversion (at, &number);

    const char *end = find_argument_end (text, at, strcspn (at, "%"), at[-1]);
    if (end == NULL || number >= MAX_ARGUMENTS)
      return FALSE;
    match->arguments[number] =
        (Argument){ text, (gsize) (end - text),
                    *at == '\'' || *at == '"' || g_str_has_prefix (at, "”") };
    text = end;
  }
  return *text == '\0';
}

/* Of the formats that fit, the one that explains most of @text. */
static Match
find_format (const char *text)
{
  Match best = { 0 }, match;

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    if ((formats[i][0] == text[0] || formats[i][0] == '%') &&
        match_format (formats[i], text, &match) && match.n_fixed > best.n_fixed)
      best = match;
  return best;
}

/* In quotes stands the user's own text. Any other argument may be a phrase of the engine's. */
static void
append_argument (GString *out, const Argument *argument, guint depth)
{
  g_autofree char *text = g_strndup (argument->start, argument->size);

  if (text != NULL && argument->is_quoted)
    g_string_append (out, text);
  else if (text != NULL)
    append_translation (out, text, depth + 1);
}

static void
append_filled (GString *out, const Match *match, guint depth)
{
  const char *at = g_dgettext (GETTEXT_PACKAGE, match->format);
  gboolean is_format = strchr (match->format, '%') != NULL;
  guint number = 0;

  while (*at != '\0') {
    if (!is_format || at[0] != '%' || at[1] == '%') {
      g_string_append_c (out, *at);
      at += is_format && *at == '%' ? 2 : 1;
    } else {
      at = read_conversion (at, &number);
      if (number < MAX_ARGUMENTS)
        append_argument (out, &match->arguments[number], depth);
    }
  }
}

/* A message may be put together from an origin and a cause, or from several sentences. */
static gboolean
append_in_parts (GString *out, const char *text, guint depth)
{
  for (const char *at = strpbrk (text, ":."); at != NULL; at = strpbrk (at + 1, ":.")) {
    if (at[1] != ' ')
      continue;

    /* Some formats are a prefix, and end with the separator. */
    g_autofree char *prefix = g_strndup (text, (gsize) (at + 2 - text));
    g_autofree char *head = g_strndup (text, (gsize) (at - text) + (*at == '.'));
    Match whole = find_format (prefix), bare = find_format (head);

    if (whole.n_fixed > bare.n_fixed) {
      append_filled (out, &whole, depth);
    } else if (bare.format != NULL) {
      append_filled (out, &bare, depth);
      g_string_append (out, prefix + strlen (head));
    } else if (find_format (at + 2).format != NULL) {
      g_string_append (out, prefix);
    } else {
      continue;
    }
    append_translation (out, at + 2, depth + 1);
    return TRUE;
  }
  return FALSE;
}

static void
append_translation (GString *out, const char *text, guint depth)
{
  if (depth > MAX_DEPTH || strlen (text) > MAX_LINE_SIZE) {
    g_string_append (out, text);
    return;
  }

  Match match = find_format (text);

  if (match.format != NULL)
    append_filled (out, &match, depth);
  else if (!append_in_parts (out, text, depth))
    g_string_append (out, text);
}

char *
mr_translate (const char *message)
{
  /* The translation of the empty text is a catalog's header. */
  if (*g_dgettext (GETTEXT_PACKAGE, "") == '\0')
    return g_strdup (message);

  g_auto (GStrv) lines = g_strsplit (message, "\n", -1);
  GString *out = g_string_new (NULL);

  for (guint i = 0; lines[i] != NULL; i++)
    append_translation (i > 0 ? g_string_append_c (out, '\n') : out, lines[i], 0);
  return g_string_free (out, FALSE);
}
