/* Changing parts of a user's SQL for another engine, and leaving every other byte as it is. */

#pragma once

#include "export/mr-exporting.h"
#include "export/mr-reach.h"
#include "syntax/mr-mentions.h"

typedef struct {
  MrExporting *exporting;
  const MrObject *subject; /* of any caveat */
  const char *text;
  MrMentions mentions;
  gboolean is_in_string; /* of an EXECUTE IMMEDIATE */
  GArray *splices;
} MrRewrite;

typedef void (*MrRewriter) (MrRewrite *rewrite);

/* The spans of one text must not overlap. */
void mr_rewrite_replace (MrRewrite *rewrite, MrSpan span, const char *text);

/* Whether nothing reads the rows of @statement, so that another may take its place. */
gboolean mr_rewrite_stands_alone (const MrRewrite *rewrite, const MrAstStatement *statement);

/* Calls @rewriter for @text, and for each literal that it executes. */
const char *mr_rewrite (MrExporting *exporting, const MrObject *subject, const char *text,
                        MrSqlForm form, MrRewriter rewriter);

/* Makes a transaction of each SYSTEM$RUN_QUERIES whose statements are literals. */
void mr_rewrite_run_queries (MrRewrite *rewrite);

/* @definition, the DDL of a routine, with @body in quotes. */
const char *mr_replace_routine_body (const char *definition, const char *body, MrArena *arena);

const char *mr_quote_sql_in (MrArena *arena, const char *text);

/* The statement of a task's callback, without a semicolon or comments around it; NULL for none. */
const char *mr_get_callback (const MrObject *task, const MrObject *root, const char *name,
                             MrArena *arena);
