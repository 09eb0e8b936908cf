/* QUERY_HISTORY and its kin. */

#include "base/mr-query-id.h"
#include "catalog/mr-rights.h"
#include "function/mr-query-log.h"
#include "function/mr-task-private.h"

#define DEFAULT_LIMIT 100

/* clang-format off */
static const MrColumnSpec columns[] = {
  MR_TEXT_COLUMN ("QUERY_ID"), MR_TEXT_COLUMN ("QUERY_TEXT"), MR_TEXT_COLUMN ("DATABASE_NAME"),
  MR_TEXT_COLUMN ("SCHEMA_NAME"), MR_TEXT_COLUMN ("QUERY_TYPE"), MR_INTEGER_COLUMN ("SESSION_ID"),
  MR_TEXT_COLUMN ("USER_NAME"), MR_TEXT_COLUMN ("ROLE_NAME"), MR_TEXT_COLUMN ("WAREHOUSE_NAME"),
  MR_TEXT_COLUMN ("QUERY_TAG"), MR_TEXT_COLUMN ("EXECUTION_STATUS"),
  MR_INTEGER_COLUMN ("ERROR_CODE"), MR_TEXT_COLUMN ("ERROR_MESSAGE"),
  MR_INSTANT_COLUMN ("START_TIME"), MR_INSTANT_COLUMN ("END_TIME"),
  MR_INTEGER_COLUMN ("TOTAL_ELAPSED_TIME"), MR_INTEGER_COLUMN ("ROWS_PRODUCED"),
  MR_INTEGER_COLUMN ("EXECUTION_TIME"),

  /* These measure a cloud, and are NULL. */
  MR_TEXT_COLUMN ("WAREHOUSE_SIZE"), MR_TEXT_COLUMN ("WAREHOUSE_TYPE"),
  MR_INTEGER_COLUMN ("CLUSTER_NUMBER"), MR_INTEGER_COLUMN ("BYTES_SCANNED"),
  MR_INTEGER_COLUMN ("COMPILATION_TIME"), MR_INTEGER_COLUMN ("QUEUED_PROVISIONING_TIME"),
  MR_INTEGER_COLUMN ("QUEUED_REPAIR_TIME"), MR_INTEGER_COLUMN ("QUEUED_OVERLOAD_TIME"),
  MR_INTEGER_COLUMN ("TRANSACTION_BLOCKED_TIME"), MR_INTEGER_COLUMN ("CREDITS_USED_CLOUD_SERVICES"),
};
/* clang-format on */

typedef enum {
  BY_NOTHING,
  BY_SESSION,
  BY_USER,
  BY_WAREHOUSE,
} Dimension;

typedef struct {
  MrEnv *env;
  MrListing *listing;
  gint64 from;
  gint64 to;
  guint limit;
  const char *failure; /* as EXECUTION_STATUS words it */
  Dimension dimension;
  gint64 session_id;
  const char *name;
} Search;

static gboolean
is_selected (const Search *search, const MrLoggedQuery *query)
{
  MrRights *rights = search->env->rights;

  if (query->end_time < search->from || query->end_time > search->to ||
      (search->dimension == BY_SESSION && query->session_id != search->session_id) ||
      (search->dimension == BY_USER && g_strcmp0 (query->user, search->name) != 0) ||
      (search->dimension == BY_WAREHOUSE && g_strcmp0 (query->warehouse, search->name) != 0))
    return FALSE;

  /* A task or a procedure with its owner's rights does not get to read what the user typed. */
  return (!query->is_owners && !mr_rights_get_identity (rights).is_owner) ||
         mr_rights_have_role (rights, query->role) ||
         mr_rights_have_on_account (rights, "MONITOR EXECUTION");
}

static gboolean
add_row (const MrLoggedQuery *query, gpointer data)
{
  Search *search = data;
  MrArena *arena = search->listing->arena;
  char id[MR_QUERY_ID_SIZE];

  if (!is_selected (search, query))
    return TRUE;

  gboolean failed = query->error_code != NULL;
  MrValue elapsed =
      mr_value_integer ((query->end_time - query->start_time) / G_TIME_SPAN_MILLISECOND);
  MrValue cells[G_N_ELEMENTS (columns)] = {
    mr_value_text (query->attempt_id != 0 ? mr_format_query_id (query->attempt_id, arena)
                                          : mr_query_id_format (query->stamp, id)),
    mr_value_text (query->text),
    mr_value_text (query->database),
    mr_value_text (query->schema),
    mr_value_text (query->type),
    mr_value_integer (query->session_id),
    mr_value_text (query->user),
    mr_value_text (query->role),
    mr_value_text (query->warehouse),
    mr_value_text (query->tag != NULL ? query->tag : ""),
    mr_value_text (failed ? search->failure : "SUCCESS"),
    failed ? mr_value_integer (g_ascii_strtoll (query->error_code, NULL, 10)) : MR_VALUE_NULL,
    mr_value_text (query->error_message),
    mr_value_instant (query->start_time),
    mr_value_instant (query->end_time),
    elapsed,
    failed ? MR_VALUE_NULL : mr_value_integer (query->n_rows),
    elapsed,
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cells); i++)
    cells[i] = mr_value_copy (&cells[i], arena);
  mr_list_add (arena, &search->listing->rows, mr_arena_memdup (arena, cells, sizeof cells));
  return search->listing->rows.len < search->limit;
}

void
mr_list_all_queries (MrEnv *env, MrListing *listing)
{
  mr_query_log_visit (env->queries, add_row,
                      &(Search){ env, listing, 0, G_MAXINT64, G_MAXUINT, "FAIL" });
}

static gboolean
open_history (MrCall *call, const MrValue *arguments, MrEnv *env, MrArena *arena, gpointer *cursor,
              GError **error)
{
  Dimension dimension = (Dimension) call->function->variant;
  const MrValue *session = mr_call_find_argument (call, arguments, "SESSION_ID");
  Search search = {
    env,
    mr_arena_memdup (arena, &(MrListing){ columns, G_N_ELEMENTS (columns), arena },
                     sizeof (MrListing)),
    mr_call_get_time (call, arguments, "END_TIME_RANGE_START", 0),
    mr_call_get_time (call, arguments, "END_TIME_RANGE_END", G_MAXINT64),
    .failure = "FAILED_WITH_ERROR",
    .dimension = dimension,
    .session_id = mr_value_is_null (session) ? env->session_id : mr_value_get_integer (session),
  };

  if (!mr_call_read_limit (call, arguments, DEFAULT_LIMIT, &search.limit, error) ||
      !mr_call_read_identifier (
          call,
          mr_call_find_argument (call, arguments,
                                 dimension == BY_USER ? "USER_NAME" : "WAREHOUSE_NAME"),
          arena, &search.name, error))
    return FALSE;

  if (search.name == NULL)
    search.name = dimension == BY_USER ? env->user : env->warehouse;
  mr_query_log_visit (env->queries, add_row, &search);
  *cursor = search.listing;
  return TRUE;
}

MR_SCALAR (read_session_id)
{
  return mr_give (
      result, mr_value_text (mr_arena_printf (env->scratch, "%" G_GINT64_FORMAT, env->session_id)));
}

#define HISTORY(name, help, dimension, letter, parameter)                                          \
  MR_LISTING_FUNCTION (name, help, dimension, columns, open_history, letter "LLib",                \
                       parameter "END_TIME_RANGE_START END_TIME_RANGE_END RESULT_LIMIT "           \
                                 "INCLUDE_CLIENT_GENERATED_STATEMENT")

static const MrFunction functions[] = {
  { "CURRENT_SESSION", NULL, "CURRENT_SESSION()", N_ ("The session's number, as text."), 0, 0,
    MR_FUNCTION_STABLE | MR_FUNCTION_NEVER_FAILS, MR_SHAPED (":s", read_session_id) },
  HISTORY ("QUERY_HISTORY", N_ ("The statements that ended since the project was opened."),
           BY_NOTHING, "", ""),
  HISTORY ("QUERY_HISTORY_BY_SESSION", N_ ("The same for one session, by default this one."),
           BY_SESSION, "i", "SESSION_ID "),
  HISTORY ("QUERY_HISTORY_BY_USER", N_ ("The same for one user, by default the session's."),
           BY_USER, "s", "USER_NAME "),
  HISTORY ("QUERY_HISTORY_BY_WAREHOUSE",
           N_ ("The same for one warehouse, by default the one in use."), BY_WAREHOUSE, "s",
           "WAREHOUSE_NAME "),
};

MR_DEFINE_FAMILY (query, N_ ("Statements' history"), functions);
