/* Copies the data file's log back into it on another thread, so that commits don't wait for that.
 */

#pragma once

#include "store/mr-connection.h"

typedef struct MrCheckpointer MrCheckpointer;

MrCheckpointer *mr_checkpointer_new (MrStore *store);
void mr_checkpointer_free (MrCheckpointer *checkpointer);

/* Takes over the checkpoints of @database, whose commits must hold the store's write lock. */
void mr_checkpointer_attach (MrCheckpointer *checkpointer, MrDatabase *database);
