/* Writing to standard output. */

#include "mr-output.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <unistd.h>

#include "mr-diagnostic.h"
#include "mr-terminal-text.h"

#define BLOCK_SIZE ((gsize) 64 * 1024)

/* CSV and exported scripts hold users' text as it is. Tabs and the ends of lines do no harm. */
static void
disarm (GString *text)
{
  g_autoptr (GString) shown = g_string_sized_new (text->len);
  const char *end = text->str + text->len;

  for (const char *at = text->str; at < end;) {
    if (*at == '\n' || *at == '\t' || (at[0] == '\r' && at[1] == '\n'))
      g_string_append_c (shown, *at++);
    else
      mr_append_character_for_terminal (shown, &at, end);
  }
  g_string_append_len (g_string_truncate (text, 0), shown->str, (gssize) shown->len);
}

gboolean
mr_output_flush (MrOutput *output)
{
  GPollFD writable = { STDOUT_FILENO, G_IO_OUT, 0 };

  if (isatty (STDOUT_FILENO))
    disarm (output->text);

  for (gsize written = 0; written < output->text->len && output->failure == 0;) {
    gssize size = write (STDOUT_FILENO, output->text->str + written, output->text->len - written);

    if (size >= 0)
      written += (gsize) size;
    else if (errno == EAGAIN)
      g_poll (&writable, 1, -1);
    else if (errno != EINTR)
      output->failure = errno;
  }
  g_string_truncate (output->text, 0);
  return output->failure == 0;
}

gboolean
mr_output_proceed (MrOutput *output)
{
  return output->text->len < BLOCK_SIZE ||
         (mr_output_flush (output) && !g_cancellable_is_cancelled (output->cancellable));
}

void
mr_output_report_failure (const MrOutput *output)
{
  if (output->failure == 0 || output->failure == EPIPE)
    return;

  g_autofree char *message =
      g_strdup_printf (_ ("Cannot write the output: %s."), g_strerror (output->failure));
  mr_complain (message);
}

void
mr_output_clear (MrOutput *output)
{
  g_string_free (output->text, TRUE);
}
