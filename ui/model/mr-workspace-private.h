/* What the files of the workspace share. */

#pragma once

#include "model/mr-workspace.h"

struct _MrWorkspace {
  GObject parent_instance;
  char *folder;
  char *shelf;
  gboolean is_rehearsal;
  GPtrArray *runners;
  GListStore *activity;
  MrEditLog *edits;
  MrSelection *selection;
  GTask *closing; /* until the last runner is gone */
  gboolean closed;

  MrOverview *overview;
  GHashTable *tasks;    /* id → MrTaskInfo of the overview */
  gint64 overview_time; /* monotonic */
  gint64 fetch_time;    /* when it was asked for */
  GSource *wakeup;      /* engine threads make it ready */
  gboolean fetching;
  gboolean stale;
  guint tick_source;
  gboolean is_hidden;

  GStrv worksheets;
  GStrv drafts;
  GFileMonitor *monitor;
  /* Once it is trusted: a link in someone else's project could show any file of the user's. */
  _Atomic gboolean lists_links;
  gboolean listing;
  gboolean list_again;

  MrServer *server;
  gboolean wants_server;
  gboolean switches_server; /* a worker starts or stops it */

  GMutex lock; /* keeps the project open while a worker uses it */
  MrProject *project;
  MrArchive *archive;
};

/* Goes on with closing, if that has waited for the runners and the server. */
void mr_workspace_close_when_unused (MrWorkspace *self);

void mr_workspace_init_overview (MrWorkspace *self);
void mr_workspace_clear_overview (MrWorkspace *self);

/* Takes the first @overview, and fetches another after each change from now on. */
void mr_workspace_follow_overview (MrWorkspace *self, MrOverview *overview);

/* The first is for the worker that opens the project, the second for the GTK thread after it. */
void mr_workspace_find_worksheets (MrWorkspace *self);
void mr_workspace_follow_worksheets (MrWorkspace *self);

/* Lists them again, on a worker. */
void mr_workspace_list_worksheets (MrWorkspace *self);
