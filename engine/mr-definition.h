/* One object as a form or a definition tab shows it, and the SQL that such a form writes. */

#pragma once

#include "mr-session.h"

typedef enum {
  MR_DEFINES_TASK,
  MR_DEFINES_VIEW,
  MR_DEFINES_PROCEDURE,
  MR_DEFINES_FUNCTION,
  MR_DEFINES_TABLE,
  MR_DEFINES_STREAM,
  MR_DEFINES_STAGE,
  MR_DEFINES_PIPE,
} MrDefinitionKind;

/* A property of a task. Each value is nullable. */
typedef struct {
  const char *own;
  const char *fallback; /* what is in force without one: its root's, a parameter or the default */
  gboolean fallback_is_roots;
} MrSetting;

typedef struct {
  const char *name;
  const char *type;
} MrDefinedColumn;

/* Immutable, and safe on any thread. */
typedef struct {
  gint64 id;
  MrDefinitionKind kind;
  const char *key; /* its kind and its sql_name, as in "VIEW MAIN.PUBLIC.V"; outlasts the id */
  const char *name;
  const char *sql_name;
  const char *database;
  const char *schema;
  const char *owner;
  const char *comment; /* nullable */

  /* A CREATE OR ALTER statement: its author's text, with all that has been altered since. */
  const char *text;

  /* Of a task. The first two have the comments around them. */
  const char *body;
  const char *condition; /* nullable */
  gboolean is_root;
  GPtrArray *warehouses;   /* the names that it can choose from */
  GPtrArray *integrations; /* likewise */

  GPtrArray *columns; /* MrDefinedColumn, of a table, a view or a stream's table */
  gint64 n_rows;      /* of a table, or pending in a stream; -1 if not known */
  const char *source; /* a stream's table; NULL if that has gone */
  gboolean append_only;
} MrDefinition;

/* Finds the object by its @key or, where that is NULL, by its @id. NULL if there is none. May
 * block. */
MrDefinition *mr_session_read_definition (MrSession *session, const char *key, gint64 id);

MrDefinition *mr_definition_ref (MrDefinition *definition);
void mr_definition_unref (MrDefinition *definition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrDefinition, mr_definition_unref)

MrSetting mr_definition_get_setting (const MrDefinition *task, const char *name);

/* Fails, with a span, unless @text is one CREATE OR ALTER statement for the object with @key. Sets
 * @is_root to whether it would make a task with no parent. */
gboolean mr_definition_check_text (const char *key, const char *text, gboolean *is_root,
                                   GError **error);

/* "NAME = value", for ALTER TASK … SET. Any @value stays one token. */
char *mr_write_task_setting (const char *name, const char *value);

/* The length of @text, such as "90 SECONDS", or -1 if it is none. */
GTimeSpan mr_measure_duration (const char *text);

/* A task runs one statement. This makes one of @statements, with their comments: a block if there
 * are several, and with @all_or_nothing a transaction. */
char *mr_body_compose (const char *statements, gboolean all_or_nothing, GError **error);

/* The inverse. A body that the above would not have written is returned as it is. */
char *mr_body_decompose (const char *body, gboolean *all_or_nothing);

/* Whether @statements are more than one. */
gboolean mr_body_is_plural (const char *statements);

#define MR_N_FIRINGS 5

/* What a SCHEDULE would do. Times are microseconds since 1970. */
typedef struct {
  char *words;
  GTimeZone *zone; /* a cron expression's, else the local one */
  gint64 firings[MR_N_FIRINGS];
  guint n_firings;
  GStrv warnings; /* a sentence for each change of the clocks that affects it within a year */
} MrForecast;

/* An interval's first firing is @next_tick or, where that is 0, one interval from @now. */
MrForecast *mr_forecast_new (const char *schedule, gint64 now, gint64 next_tick, GError **error);
void mr_forecast_free (MrForecast *forecast);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrForecast, mr_forecast_free)
