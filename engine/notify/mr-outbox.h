/* Messages on their way out. They wait in the history database, so they survive a crash, and the
 * opening that holds the scheduler sends them. A message arrives at least once. */

#pragma once

#include "base/mr-clock.h"
#include "notify/mr-message.h"
#include "notify/mr-task-event.h"

/* A part of the history's format. A message has its content and a due time until its last try. */
#define MR_OUTBOX_SCHEMA                                                                           \
  "CREATE TABLE message (id INTEGER PRIMARY KEY AUTOINCREMENT, uuid, created, opening, source,"    \
  " source_info, integration, recipients, subject, excerpt, destination, timeout, attempt, due,"   \
  " content);"                                                                                     \
  "CREATE INDEX message_by_time ON message (created);"                                             \
  "CREATE INDEX waiting_message ON message (destination, due) WHERE due IS NOT NULL;"              \
  "CREATE TABLE delivery (message_id INTEGER, attempt, processed, status, error,"                  \
  " PRIMARY KEY (message_id, attempt)) WITHOUT ROWID;"

typedef struct {
  MrDatabase *history;
  GMutex *history_mutex;    /* guards that connection */
  MrClock *clock;           /* on a simulated one, messages are recorded and not sent */
  const char *secret_scope; /* see mr_secrets_new() */
  gint64 opening;
  const _Atomic gboolean *trusted;

  /* Shared by the project's openings. It grows with each message, and then @queued is called, which
   * must lead to mr_outbox_play() in the opening that holds the scheduler. */
  _Atomic guint64 *n_queued;
  void (*queued) (gpointer user_data);
  gpointer user_data;
} MrOutboxOptions;

MrOutbox *mr_outbox_new (const MrOutboxOptions *options);
void mr_outbox_free (MrOutbox *outbox);

MrSecrets *mr_outbox_get_secrets (MrOutbox *outbox);

/* Queues all of the addressed @messages or none. They are on disk when this returns. */
gboolean mr_outbox_add (MrOutbox *outbox, const MrMessage *messages, guint n_messages,
                        GError **error);

/* These two are for one thread at a time. Playing sends what waits, in the background and if the
 * project is trusted; it costs nothing when nothing is new. Stopping waits a moment for the answers
 * to messages that have left, and calls off all other tries, which do not count. */
void mr_outbox_play (MrOutbox *outbox);
void mr_outbox_stop (MrOutbox *outbox);

/* Waits until each message of this opening has had one try, or nobody seems to be sending. Adds a
 * sentence to @undelivered for the messages that have not arrived. */
gboolean mr_outbox_flush (MrOutbox *outbox, GPtrArray *undelivered, GCancellable *cancellable,
                          GError **error);

/* Sends an addressed @message with one try, and waits for the outcome. */
gboolean mr_outbox_test (MrOutbox *outbox, MrMessage *message, GCancellable *cancellable,
                         GError **error);

/* Deletes the finished messages that were made @before, in the open transaction of @history. */
gboolean mr_outbox_prune (MrDatabase *history, gint64 before, GError **error);

/* One try, made or coming. */
typedef struct {
  gint64 created;
  gint64 processed; /* or 0 */
  gint64 attempt;
  const char *uuid;
  const char *source;
  const char *source_info;
  const char *integration;
  const char *status;
  const char *error;
  const char *recipients;
  const char *subject;
  const char *excerpt;
} MrDeliveryRow;

typedef struct {
  gint64 from;
  gint64 to;
  const char *integration; /* nullable */
  gint64 limit;
  gboolean (*may_see) (const char *integration, gpointer user_data);
  gpointer user_data;
} MrDeliveryFilter;

/* Adds MrDeliveryRow to @rows, the latest first. */
gboolean mr_outbox_list (MrOutbox *outbox, const MrDeliveryFilter *filter, MrArena *arena,
                         MrList *rows, GError **error);
