/* All that a project defines, as the statements of definitions.sql. */

#pragma once

#include "mr-session.h"

#include "export/mr-ddl.h"
#include "export/mr-order.h"

#define MR_BLUEPRINT_OPENING "USE ROLE ACCOUNTADMIN FOR DEFINITIONS"
#define MR_BLUEPRINT_CLOSING "USE ROLE ACCOUNTADMIN"

/* The only procedure that it calls. */
#define MR_BLUEPRINT_MAPPER "SYSTEM$MAP_URL"

typedef enum {
  MR_ENTRY_OTHER,
  MR_ENTRY_KEY, /* a foreign key that has to follow both of its tables */
  MR_ENTRY_OWNER,
  MR_ENTRY_GRANT,
} MrEntryKind;

typedef struct MrEntry MrEntry;
struct MrEntry {
  const char *text;    /* one statement with its comments, or only comments */
  const char *undo;    /* nullable: what takes it back */
  gboolean holds_data; /* so nothing takes it back */

  /* Nullable: an entry that, when it is applied, may take this one back. */
  const MrEntry *undone_by;

  MrEntryKind kind;
  const MrObject *object; /* what it is about, unless its kind is MR_ENTRY_OTHER */
};

typedef struct {
  MrArena *arena;
  MrList entries; /* MrEntry */
  GString *text;
  MrOrder order; /* this and the entries' objects last only as long as the reading */
} MrBlueprint;

/* Reads what is committed. The text depends only on the definitions, and never on ids, times, the
 * language, or the order in which things were made. */
MrBlueprint *mr_blueprint_new (MrSession *session, GError **error);

/* A view of what is committed, which ends when @arena is freed. */
MrExecution *mr_begin_reading_definitions (MrSession *session, MrArena *arena, GError **error);
MrBlueprint *mr_blueprint_draft (MrExecution *reading, GError **error);

/* As mr_ddl_write(), without the foreign keys that have an entry. @object may be an edited copy. */
char *mr_blueprint_define (const MrBlueprint *blueprint, const MrCatalog *catalog,
                           const MrObject *object, MrDdlStyle style);

/* Appends @text to @script under the nullable @title, which it clears, and with empty lines around
 * it if it is long. @is_spaced remembers that. */
void mr_blueprint_lay_out (GString *script, const char **title, gboolean *is_spaced,
                           const char *text);

void mr_blueprint_free (MrBlueprint *blueprint);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrBlueprint, mr_blueprint_free)
