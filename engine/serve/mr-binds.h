/* The values that a driver sends for ? and :1. Each is a type and a string, or for a batch of rows
 * an array of strings. */

#pragma once

#include "statement/mr-nesting.h"

typedef struct {
  MrBindRows rows;
  MrBind *row; /* the first, until another is loaded */
  guint n_binds;
  struct MrBindColumn *columns;
  MrArena *row_arena;
} MrBinds;

/* @bindings is the request's object of that name, or NULL. The result borrows from it. */
MrBinds *mr_binds_read (const MrValue *bindings, MrArena *arena, GError **error);

/* For a batch of Python's; see mr-lost-times.h. May be NULL. */
const MrTimeReader *mr_binds_find_lost_times (const MrBinds *binds, MrArena *arena);
