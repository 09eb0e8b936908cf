/* Errors and notices, laid out as compilers do. */

#include "mr-diagnostic.h"

#include <glib/gi18n.h>
#include <stdio.h>
#include <string.h>

#include "mr-terminal-text.h"

/* In characters. A longer line is cut down to this many around the error. */
#define LONGEST_LINE 120
#define LEAD_IN 60
#define TAB_WIDTH 4
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static void
print_line (const char *before, const char *text)
{
  g_autoptr (GString) line = g_string_new (NULL);

  mr_append_for_terminal (line, before, strlen (before));
  mr_append_for_terminal (line, text, strlen (text));
  (void) fprintf (stderr, "%s\n", line->str);
}

void
mr_complain (const char *message)
{
  g_autofree char *local = mr_translate (message);

  print_line ("millrace-cli: ", local);
}

static void
print_located (const MrInput *input, MrPosition position, const char *text)
{
  g_autofree char *place =
      g_strdup_printf ("%s:%u:%u: ", mr_input_get_name (input), position.line, position.column);

  print_line (place, text);
}

static gboolean
is_line_break (char byte)
{
  return byte == '\n' || byte == '\r';
}

static gboolean
continues_character (char byte)
{
  return (byte & 0xC0) == 0x80;
}

/* Both move @at by up to @most characters within its line, and return how many it was. */
static int
walk_back (const char **at, const char *start, int most)
{
  int count = 0;

  while (count<most && * at> start && !is_line_break ((*at)[-1]))
    count += !continues_character (*--*at);
  return count;
}

static int
walk_on (const char **at, const char *end, int most)
{
  int count = 0;

  while (*at < end && !is_line_break (**at) && (count < most || continues_character (**at)))
    count += !continues_character (*(*at)++);
  return count;
}

/* Appends source text that begins at @column, and returns the column after it. */
static gsize
append_source (GString *line, const char *at, const char *end, gsize column)
{
  while (at < end) {
    if (*at == '\t') {
      gsize width = TAB_WIDTH - column % TAB_WIDTH;

      mr_append_repeated (line, ' ', width);
      column += width;
      at++;
    } else if (end - at >= 3 && memcmp (at, BYTE_ORDER_MARK, 3) == 0) {
      at += 3;
    } else {
      column += mr_append_character_for_terminal (line, &at, end);
    }
  }
  return column;
}

static void
print_excerpt (MrContext context, gsize marked_size, guint line_number)
{
  const char *start = context.place;
  const char *end = context.place;
  int before = walk_back (&start, context.start, LEAD_IN);
  int after = walk_on (&end, context.end, LONGEST_LINE - before);

  walk_back (&start, context.start, LONGEST_LINE - before - after);

  gboolean is_cut_before = start > context.start && !is_line_break (start[-1]);
  gboolean is_cut_after = end < context.end && !is_line_break (*end);
  const char *mark_end = context.place + MIN (marked_size, (gsize) (end - context.place));
  g_autoptr (GString) line = g_string_new (is_cut_before ? "..." : "");
  g_autoptr (GString) mark = g_string_new (NULL);

  gsize caret = append_source (line, start, context.place, line->len);
  gsize column = append_source (line, context.place, mark_end, caret);
  append_source (line, mark_end, end, column);
  mr_append_repeated (mark, ' ', caret);
  mr_append_repeated (g_string_append_c (mark, '^'), '~', MAX (column - caret, 1) - 1);

  g_autofree char *number = g_strdup_printf ("%5u", line_number);
  (void) fprintf (stderr, "%s | %s%s\n%*s | %s\n", number, line->str, is_cut_after ? "..." : "",
                  (int) strlen (number), "", mark->str);
}

/* A copy of @context, whose place is at @offset in @statement. It may begin inside a string, so the
 * statement is masked from its own start. */
static char *
mask_context (MrContext context, const MrStatement *statement, gsize offset)
{
  gsize n_inside = MIN (offset, (gsize) (context.place - context.start));
  gsize n_before = (gsize) (context.place - context.start) - n_inside;
  gsize n_after = (gsize) (context.end - context.place);
  g_autoptr (GString) rest = g_string_new_len (statement->text, (gssize) offset);

  g_string_append_len (rest, context.place, (gssize) n_after);

  g_autofree char *before = mr_mask_secrets (context.start, n_before);
  g_autofree char *after = mr_mask_secrets (rest->str, rest->len);
  GString *masked = g_string_new_len (before, (gssize) n_before);

  g_string_append_len (masked, after + offset - n_inside, (gssize) (n_inside + n_after));
  return g_string_free (masked, FALSE);
}

void
mr_report_error (MrInput *input, const MrStatement *statement, const GError *error)
{
  MrPosition position = mr_error_get_position (error);
  MrSpan span = mr_error_get_span (error);
  g_autofree char *message = mr_translate (error->message);

  /* Translators: a vendor code, a SQLSTATE and a message. */
  g_autofree char *text = g_strdup_printf (_ ("error %s (%s): %s"), mr_error_get_code (error),
                                           mr_error_get_sqlstate (error), message);

  print_located (input, position, text);
  gsize offset = MIN (span.start, statement->size);
  MrContext context = mr_input_get_context (input, statement->offset + offset);
  g_autofree char *masked = mask_context (context, statement, offset);

  print_excerpt ((MrContext){ masked, masked + (context.place - context.start),
                              masked + (context.end - context.start) },
                 span.end - span.start, position.line);
}

void
mr_report_notices (const MrInput *input, const MrStatement *statement, const MrResult *result)
{
  for (const char *const *notice = mr_result_get_notices (result); *notice != NULL; notice++) {
    g_autofree char *message = mr_translate (*notice);
    g_autofree char *text = g_strdup_printf (_ ("notice: %s"), message);

    print_located (input, statement->position, text);
  }
}
