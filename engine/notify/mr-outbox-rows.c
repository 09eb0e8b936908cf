/* The outbox's two tables. */

#include "base/mr-fail.h"
#include "notify/mr-outbox-private.h"

#define MAX_WAITING 10000
#define TEST_SOURCE "TEST"
#define EXCERPT_LENGTH "4096"
#define FLUSH_POLL_INTERVAL (5 * G_TIME_SPAN_MILLISECOND)
#define FLUSH_PATIENCE (3 * G_TIME_SPAN_SECOND)

/* After the first try, the second, and so on. */
static const GTimeSpan retry_waits[] = {
  G_TIME_SPAN_SECOND,     10 * G_TIME_SPAN_SECOND, G_TIME_SPAN_MINUTE,
  5 * G_TIME_SPAN_MINUTE, 30 * G_TIME_SPAN_MINUTE, MR_MAX_RETRY_WAIT,
};

static const char *
copy_text (MrQuery *row, int column, MrArena *arena)
{
  const char *text = (const char *) sqlite3_column_text (row, column);

  return text != NULL ? mr_arena_adopt (arena, g_utf8_make_valid (text, -1), g_free) : NULL;
}

static gboolean
add_delivery (MrDatabase *history, gint64 id, gint64 now, const char *status, const GError *fault,
              gint64 next_time, GError **error)
{
  return mr_database_run (history, error,
                          "REPLACE INTO delivery SELECT id, attempt, ?, ?, ? FROM message "
                          "WHERE id = ?",
                          "issi", now, status, fault != NULL ? fault->message : NULL, id) &&
         mr_database_run (history, error,
                          "UPDATE message SET attempt = attempt + 1, due = nullif(?1, 0), "
                          "content = iif(?1, content, NULL) WHERE id = ?2",
                          "ii", next_time, id);
}

gboolean
mr_outbox_admit (MrOutbox *outbox, MrDatabase *history, const MrMessage *message, GError **error)
{
  gint64 n_waiting;

  if (mr_clock_is_simulated (outbox->options.clock))
    return TRUE;
  if (!*outbox->options.trusted)
    return mr_fail (error, MR_ERROR_NOTIFICATION,
                    _ ("This project is not trusted, so it sends nothing. Trust it in the app, or "
                       "pass --trust."));
  if (message->url == NULL)
    return mr_fail (error, MR_ERROR_NOTIFICATION,
                    _ ("This project has no mail server. Name one with ALTER ACCOUNT SET SMTP_HOST "
                       "= '…' SMTP_FROM = '…'."));
  return mr_database_read (history, error, &n_waiting, 1,
                           "SELECT count(*) FROM message WHERE due IS NOT NULL", "") &&
         (n_waiting < MAX_WAITING ||
          mr_fail (error, MR_ERROR_LIMIT,
                   _ ("The outbox holds at most %d messages. NOTIFICATION_HISTORY tells why they "
                      "wait."),
                   MAX_WAITING));
}

static char *
list_recipients (const MrEnvelope *envelope)
{
  const char *lists[] = { envelope->to, envelope->cc, envelope->bcc };
  GString *all = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    if (lists[i] != NULL)
      g_string_append_printf (all, "%s%s", all->len > 0 ? "," : "", lists[i]);
  return g_string_free (all, all->len == 0);
}

gboolean
mr_outbox_insert (MrOutbox *outbox, MrDatabase *history, const MrMessage *message, gint64 opening,
                  const GError *fault, GError **error)
{
  const MrOutboxOptions *options = &outbox->options;
  gint64 now = mr_clock_now (options->clock);
  g_autoptr (GBytes) content = mr_message_serialize (message);
  g_autofree char *recipients = list_recipients (&message->envelope);
  g_autofree char *place =
      g_strconcat (message->url != NULL ? message->url : "", " ", message->secret.entry, NULL);
  g_autofree char *destination = g_compute_checksum_for_string (G_CHECKSUM_SHA256, place, -1);

  if (!mr_database_run (history, error,
                        "INSERT INTO message VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, "
                        "substr(?, 1, " EXCERPT_LENGTH "), ?, ?, 1, 0, ?)",
                        "siisssssssib", message->uuid, now, opening, message->source,
                        message->source_info, message->integration, recipients,
                        message->envelope.subject, mr_content_get_text (&message->content),
                        destination, mr_message_get_timeout (message), content))
    return FALSE;

  return (fault == NULL && !mr_clock_is_simulated (options->clock)) ||
         add_delivery (history, sqlite3_last_insert_rowid (mr_database_get_handle (history)), now,
                       fault != NULL ? "FAILURE" : "RECORDED", fault, 0, error);
}

gboolean
mr_outbox_add (MrOutbox *outbox, const MrMessage *messages, guint n_messages, GError **error)
{
  const MrOutboxOptions *options = &outbox->options;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (options->history_mutex);
  gboolean added = mr_database_begin_write (options->history, error);

  for (guint i = 0; added && i < n_messages; i++)
    added =
        mr_outbox_admit (outbox, options->history, &messages[i], error) &&
        mr_outbox_insert (outbox, options->history, &messages[i], options->opening, NULL, error);
  if (!mr_database_end_write (options->history, added, error))
    return FALSE;

  ++*options->n_queued;
  options->queued (options->user_data);
  return TRUE;
}

gboolean
mr_outbox_list_heads (MrOutbox *outbox, MrArena *arena, MrList *heads, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (outbox->options.history_mutex);
  MrDatabase *history = outbox->options.history;
  gboolean found = TRUE;

  for (const char *last = ""; found;) {
    g_autoptr (MrQuery) row = mr_database_query (
        history, error,
        "SELECT destination, id, due FROM message WHERE due IS NOT NULL AND destination > ? "
        "ORDER BY destination, due, id LIMIT 1",
        "s", last);

    if (row == NULL || !mr_database_step (history, row, &found, error))
      return FALSE;

    /* Only a damaged row has a destination of another type, and it would be found for ever. */
    found = found && sqlite3_column_type (row, 0) == SQLITE_TEXT &&
            strcmp ((const char *) sqlite3_column_text (row, 0), last) > 0;
    if (found) {
      MrQueueHead *head = mr_arena_new0 (arena, MrQueueHead, 1);

      last = mr_arena_strdup (arena, (const char *) sqlite3_column_text (row, 0));
      *head = (MrQueueHead){ last, sqlite3_column_int64 (row, 1), sqlite3_column_int64 (row, 2) };
      mr_list_add (arena, heads, head);
    }
  }
  return TRUE;
}

gboolean
mr_outbox_load (MrOutbox *outbox, MrTry *try, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (outbox->options.history_mutex);
  MrDatabase *history = outbox->options.history;
  g_autoptr (MrQuery) row = mr_database_query (
      history, error, "SELECT created, content FROM message WHERE id = ?", "i", try->id);
  gboolean found;

  if (row == NULL || !mr_database_step (history, row, &found, error) || !found)
    return FALSE;

  const void *blob = sqlite3_column_blob (row, 1);
  g_autoptr (GBytes) content = g_bytes_new (blob, (gsize) sqlite3_column_bytes (row, 1));

  try->created = sqlite3_column_int64 (row, 0);
  try->is_sound = mr_message_deserialize (&try->message, content, try->arena);
  return TRUE;
}

/* A test counts as having no tries left. */
static gboolean
record_verdict (MrDatabase *history, gint64 id, const MrTry *try, gint64 now, GError **error)
{
  gint64 attempt;

  if (!mr_database_read (history, error, &attempt, 1,
                         "SELECT attempt FROM message WHERE id = ? AND source <> '" TEST_SOURCE "'",
                         "i", id))
    return FALSE;
  if (try->verdict == MR_DELIVERED)
    return add_delivery (history, id, now, "SUCCESS", NULL, 0, error);
  if (try->verdict == MR_REFUSED || attempt < 1 || attempt > (gint64) G_N_ELEMENTS (retry_waits))
    return add_delivery (history, id, now, "FAILURE", try->error, 0, error);
  return add_delivery (history, id, now, "RETRIABLE_FAILURE", try->error,
                       now + retry_waits[attempt - 1], error);
}

/* The messages behind one that timed out share its fate, so that a server that hangs costs one
 * time-out and not one for each. */
static gboolean
record_for_queue (MrDatabase *history, const MrTry *try, gint64 now, GError **error)
{
  for (gint64 id = 0;;) {
    if (!mr_database_read (history, error, &id, 1,
                           "SELECT id FROM message WHERE destination = ? AND due <= ? "
                           "ORDER BY due LIMIT 1",
                           "si", try->destination, now))
      return FALSE;
    if (id == 0)
      return TRUE;
    if (!record_verdict (history, id, try, now, error))
      return FALSE;
  }
}

gboolean
mr_outbox_record (MrOutbox *outbox, const MrTry *try, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (outbox->options.history_mutex);
  MrDatabase *history = outbox->options.history;
  gint64 now = mr_clock_now (outbox->options.clock);

  return mr_database_end_write (
      history,
      mr_database_begin_write (history, error) &&
          record_verdict (history, try->id, try, now, error) &&
          (!try->timed_out || record_for_queue (history, try, now, error)),
      error);
}

enum {
  N_UNTRIED,
  LONGEST_TIMEOUT,
  N_BACKLOG_VALUES
};

static gboolean
read_backlog (MrOutbox *outbox, gint64 *backlog, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (outbox->options.history_mutex);

  return mr_database_read (outbox->options.history, error, backlog, N_BACKLOG_VALUES,
                           "SELECT sum(opening = ? AND due = 0), max(timeout) FROM message "
                           "WHERE due IS NOT NULL",
                           "i", outbox->options.opening);
}

static gboolean
list_undelivered (MrOutbox *outbox, GPtrArray *undelivered, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (outbox->options.history_mutex);
  MrDatabase *history = outbox->options.history;
  g_autoptr (MrQuery) rows = mr_database_query (
      history, error,
      "SELECT count(*), coalesce(m.integration, 'EMAIL'), d.error FROM message m "
      "LEFT JOIN delivery d ON d.message_id = m.id AND d.attempt = m.attempt - 1 "
      "WHERE m.opening = ? AND (m.due IS NOT NULL OR d.status = 'FAILURE') GROUP BY 2, 3",
      "i", outbox->options.opening);
  gboolean found;

  while (rows != NULL && mr_database_step (history, rows, &found, error)) {
    if (!found)
      return TRUE;

    int count = sqlite3_column_int (rows, 0);
    const char *reason = (const char *) sqlite3_column_text (rows, 2);

    /* Translators: a count, the name of an integration, and a sentence that gives the reason. */
    g_ptr_array_add (undelivered,
                     g_strdup_printf (count == 1
                                          ? _ ("%d notification through %s was not sent. %s")
                                          : _ ("%d notifications through %s were not sent. %s"),
                                      count, (const char *) sqlite3_column_text (rows, 1),
                                      reason != NULL ? reason : _ ("It waits in the outbox.")));
  }
  return FALSE;
}

/* The sender may be in another process, and this happens once, so it simply looks again. */
gboolean
mr_outbox_flush (MrOutbox *outbox, GPtrArray *undelivered, GCancellable *cancellable,
                 GError **error)
{
  gint64 fewest = G_MAXINT64;
  gint64 progressed_at = 0;
  gint64 backlog[N_BACKLOG_VALUES];

  if (*outbox->options.n_queued == outbox->n_queued_at_opening)
    return TRUE;

  while (!g_cancellable_is_cancelled (cancellable)) {
    if (!read_backlog (outbox, backlog, error))
      return FALSE;
    if (backlog[N_UNTRIED] < fewest) {
      fewest = backlog[N_UNTRIED];
      progressed_at = g_get_monotonic_time ();
    }
    if (fewest == 0 ||
        g_get_monotonic_time () - progressed_at - FLUSH_PATIENCE > backlog[LONGEST_TIMEOUT])
      break;
    g_usleep ((gulong) (FLUSH_POLL_INTERVAL + 10 * fewest));
  }
  return list_undelivered (outbox, undelivered, error);
}

static gboolean
read_outcome (MrOutbox *outbox, const MrMessage *message, gint64 since, gboolean *has_ended,
              GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (outbox->options.history_mutex);
  MrDatabase *history = outbox->options.history;
  g_autoptr (MrQuery) row = mr_database_query (history, error,
                                               "SELECT error FROM message CROSS JOIN delivery ON "
                                               "message_id = id WHERE created >= ? AND uuid = ?",
                                               "is", since, message->uuid);

  if (row == NULL || !mr_database_step (history, row, has_ended, error))
    return FALSE;

  const char *reason = *has_ended ? (const char *) sqlite3_column_text (row, 0) : NULL;
  return reason == NULL || mr_fail (error, MR_ERROR_NOTIFICATION, "%s", reason);
}

/* It goes through the outbox, since the sender's variables and keyring are a part of the test. One
 * try may be under way before its own. */
gboolean
mr_outbox_test (MrOutbox *outbox, MrMessage *message, GCancellable *cancellable, GError **error)
{
  gint64 since = mr_clock_now (outbox->options.clock) - G_TIME_SPAN_DAY;
  gint64 deadline = g_get_monotonic_time () + 2 * mr_message_get_timeout (message) + FLUSH_PATIENCE;
  gboolean has_ended = FALSE;

  message->source = TEST_SOURCE;
  if (!mr_outbox_add (outbox, message, 1, error))
    return FALSE;

  while (read_outcome (outbox, message, since, &has_ended, error)) {
    if (has_ended)
      return TRUE;
    if (g_cancellable_is_cancelled (cancellable))
      return mr_fail (error, MR_ERROR_CANCELLED, _ ("SQL execution canceled."));
    if (g_get_monotonic_time () > deadline)
      return mr_fail (error, MR_ERROR_NOTIFICATION,
                      _ ("The email still waits in the outbox. NOTIFICATION_HISTORY will tell what "
                         "becomes of it."));
    g_usleep (FLUSH_POLL_INTERVAL);
  }
  return FALSE;
}

gboolean
mr_outbox_prune (MrDatabase *history, gint64 before, GError **error)
{
  return mr_database_run (history, error,
                          "DELETE FROM delivery WHERE message_id IN "
                          "(SELECT id FROM message WHERE created < ? AND due IS NULL)",
                          "i", before) &&
         mr_database_run (history, error, "DELETE FROM message WHERE created < ? AND due IS NULL",
                          "i", before);
}

static void
add_row (MrQuery *query, MrArena *arena, MrList *rows)
{
  MrDeliveryRow *row = mr_arena_new0 (arena, MrDeliveryRow, 1);
  const char **texts[] = { &row->status,     &row->error,       &row->uuid,
                           &row->source,     &row->source_info, &row->integration,
                           &row->recipients, &row->subject,     &row->excerpt };

  row->created = sqlite3_column_int64 (query, 0);
  row->attempt = sqlite3_column_int64 (query, 2);
  row->processed = sqlite3_column_int64 (query, 3);
  for (int i = 0; i < (int) G_N_ELEMENTS (texts); i++)
    *texts[i] = copy_text (query, 4 + i, arena);
  mr_list_add (arena, rows, row);
}

#define MESSAGE_COLUMNS "uuid, source, source_info, integration, recipients, subject, excerpt"
#define INTEGRATION_COLUMN 9
#define SELECTED "created BETWEEN ?1 AND ?2 AND (?3 IS NULL OR integration = ?3 COLLATE NOCASE)"

gboolean
mr_outbox_list (MrOutbox *outbox, const MrDeliveryFilter *filter, MrArena *arena, MrList *rows,
                GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (outbox->options.history_mutex);
  MrDatabase *history = outbox->options.history;
  g_autoptr (MrQuery) query = mr_database_query (
      history, error,
      "SELECT created, id, d.attempt, processed, status, error, " MESSAGE_COLUMNS
      " FROM message CROSS JOIN delivery d ON message_id = id WHERE " SELECTED " UNION ALL "
      "SELECT created, id, attempt, 0, 'QUEUED', NULL, " MESSAGE_COLUMNS
      " FROM message WHERE due IS NOT NULL AND " SELECTED " ORDER BY 1 DESC, 2 DESC, 3 DESC",
      "iis", filter->from, filter->to, filter->integration);
  gboolean found;

  while (query != NULL && mr_database_step (history, query, &found, error)) {
    if (!found || rows->len == filter->limit)
      return TRUE;
    if (filter->may_see ((const char *) sqlite3_column_text (query, INTEGRATION_COLUMN),
                         filter->user_data))
      add_row (query, arena, rows);
  }
  return FALSE;
}
