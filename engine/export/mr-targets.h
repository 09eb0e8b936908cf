/* What a project can be exported as. A new target takes a row in mr-targets.c. */

#pragma once

#include "mr-export.h"
#include "mr-lineage.h"
#include "mr-session.h"

/* As mr_project_export(). */
MrExport *mr_export (MrSession *session, const MrLineage *lineage, const char *target,
                     const char *root_task, GError **error);
