/* What a driver's login and its queries do to a session. */

#pragma once

#include "mr-project.h"
#include "serve/mr-ledger.h"
#include "value/mr-value.h"

typedef struct {
  const char *role; /* each is nullable */
  const char *warehouse;
  const char *database;
  const char *schema;
  MrValue parameters; /* an OBJECT, or NULL */
} MrLogin;

/* A confined session, whose RESULT_SCAN also reads the results in @ledger. */
MrSession *mr_client_session_new (MrProject *project, MrLedger *ledger, const MrLogin *login,
                                  GError **error);

/* Appends the members of the reply to a login. */
void mr_client_session_describe (MrSession *session, GString *json);

/* Runs the @request of a driver, and leaves the outcome in @ticket. */
void mr_client_session_run (MrSession *session, const MrValue *request, gboolean is_from_python,
                            MrTicket *ticket);
