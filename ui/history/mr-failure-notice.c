/* The desktop's notification of failures. */

#include "history/mr-failure-notice.h"

#include <glib/gi18n.h>

#include "common/mr-format.h"

#define MAX_NAME_CHARS 60
#define MAX_MESSAGE_CHARS 200

/* NULL without a session bus, where GLib has no desktop to ask. */
static GApplication *
get_messenger (void)
{
  GApplication *application = g_application_get_default ();

  return g_application_get_dbus_connection (application) != NULL ? application : NULL;
}

static char *
get_id (guint window_id)
{
  return g_strdup_printf ("failures-%u", window_id);
}

/* Some desktops read a body as markup and some don't, so escaping would suit only half of them. */
static void
defuse_markup (GString *text)
{
  g_string_replace (text, "<", "‹", 0);
  g_string_replace (text, ">", "›", 0);
  g_string_replace (text, "&", "＆", 0);
}

void
mr_failure_notice_send (guint window_id, const char *folder, const MrDigest *digest)
{
  if (get_messenger () == NULL)
    return;

  const MrAttemptInfo *last = ((const MrTaskFailures *) digest->failures->pdata[0])->last;
  guint n_tasks = digest->failures->len;
  g_autofree char *id = get_id (window_id);
  g_autofree char *project = g_filename_display_basename (folder);
  g_autofree char *name = mr_format_excerpt (last->task_name, MAX_NAME_CHARS);
  g_autofree char *message =
      mr_format_cause (last->error_message != NULL ? last->error_message : "", MAX_MESSAGE_CHARS);
  g_autofree char *title =
      n_tasks == 1
          /* Translators: a task, and a project. */
          ? g_strdup_printf (_ ("%s failed in %s"), name, project)
          : g_strdup_printf (ngettext ("%u task failed in %s", "%u tasks failed in %s", n_tasks),
                             n_tasks, project);
  g_autoptr (GNotification) notification = g_notification_new (title);
  g_autoptr (GString) body = g_string_new (message);

  if (n_tasks > 1)
    g_string_printf (body, "%s: %s", name, message);
  defuse_markup (body);
  g_notification_set_body (notification, body->str);
  g_notification_set_default_action_and_target (notification, "app.show-attempt", "(ux)", window_id,
                                                last->id);
  g_application_send_notification (get_messenger (), id, notification);
}

void
mr_failure_notice_withdraw (guint window_id)
{
  g_autofree char *id = get_id (window_id);

  if (get_messenger () != NULL)
    g_application_withdraw_notification (get_messenger (), id);
}
