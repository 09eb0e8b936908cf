/* The facts about objects that SHOW, DESCRIBE and the system's views list. Each is computed in one
 * place, and a listing is a string that picks and names some:
 *
 *   "name,#rows,@CREATED=created_on,is_external='N',bytes="
 *
 * A column is text, or after # a number, after @ a timestamp and after ? a BOOLEAN. Its value is
 * the fact of its own name in lower case, or what follows the =: a fact, a constant, or NULL. */

#pragma once

#include "catalog/mr-keys.h"
#include "catalog/mr-rights.h"
#include "catalog/mr-routine.h"
#include "statement/mr-execution.h"

/* What one row is about. */
typedef struct {
  const MrObject *object; /* NULL for a built-in function, or with cells */
  const MrTableColumn *column;
  guint position; /* of the column in its table or key, from 1 */
  const MrKey *key;
  const MrGrant *grant;
  const MrRoutine *routine;
  const MrFunction *built_in;
  const char *name;     /* of that */
  const MrValue *cells; /* a row of the sheet's source */
} MrSubject;

typedef struct MrFact MrFact;

typedef struct {
  MrExecution *execution;
  MrArena *arena; /* for the answer */
  const MrFact *fact;
  GError *error;
} MrInquiry;

struct MrFact {
  const char *name;
  MrValue (*get) (const MrSubject *subject, MrInquiry *inquiry);
  const char *words[3]; /* for that function */
};

#define MR_FACT(name) static MrValue name (const MrSubject *subject, MrInquiry *inquiry)

/* Each ends with a zeroed one. */
extern const MrFact mr_object_facts[];
extern const MrFact mr_column_facts[];
extern const MrFact mr_routine_facts[];
extern const MrFact mr_load_facts[];

/* The fact's last word if not @truth, else the one before. */
static inline MrValue
mr_inquiry_choose (const MrInquiry *inquiry, gboolean truth)
{
  return mr_value_text (inquiry->fact->words[truth ? 1 : 2]);
}

/* Takes @text. */
static inline MrValue
mr_inquiry_keep (const MrInquiry *inquiry, char *text)
{
  return mr_value_text (mr_arena_adopt (inquiry->arena, text, g_free));
}

/* FALSE where SECURE hides the definition of @object from all but its owner. */
gboolean mr_inquiry_may_read (const MrInquiry *inquiry, const MrObject *object);

typedef struct {
  MrColumnSpec *columns;
  guint n_columns;
  const MrFact **facts;
  int *cells; /* where there is no fact, the column of the source */
} MrFactSheet;

/* The columns of @source (nullable) go before the facts of their names. */
const MrFactSheet *mr_fact_sheet_new (MrArena *arena, const char *listing,
                                      const MrTableFunction *source);

/* Sets the cell of @row in one @column. */
gboolean mr_fact_sheet_fill (const MrFactSheet *sheet, guint column, MrExecution *execution,
                             MrArena *arena, const MrSubject *subject, MrValue *row,
                             GError **error);

/* A row of @listing for each MrSubject. */
MrResult *mr_execution_list_facts (MrExecution *execution, const char *listing,
                                   const MrList *subjects, GError **error);

/* These add to @subjects: @subject itself; one for @object; one for each of its columns; one for
 * each of its keys of @kinds, which has a bit for each MrKeyKind, or each of their columns. */
void mr_subjects_add (MrExecution *execution, MrList *subjects, MrSubject subject);
void mr_subjects_add_object (MrExecution *execution, MrList *subjects, const MrObject *object);
void mr_subjects_add_columns (MrExecution *execution, MrList *subjects, const MrObject *object);
void mr_subjects_add_keys (MrExecution *execution, MrList *subjects, const MrObject *object,
                           guint kinds, gboolean by_column);
