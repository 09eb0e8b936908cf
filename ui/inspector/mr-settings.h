/* What a field shows of a definition, and the SQL that changes it. A setting is the name of a
 * task's property, or one of the three in mr-edit.h. */

#pragma once

#include "inspector/mr-watch.h"

/* The text of MR_SETTING_BODY starts with one of these lines. */
#define MR_ALL_OR_NOTHING "all or nothing\n"
#define MR_ONE_BY_ONE "one by one\n"

/* Empty where the task does not set it. */
char *mr_setting_read (const MrDefinition *definition, const char *setting);

/* What is in force while it is empty, or NULL. */
char *mr_setting_read_fallback (const MrDefinition *task, const char *setting);

/* The task's own text, else that. */
char *mr_setting_read_in_force (const MrDefinition *task, const char *setting);

/* The edit that gives the watched object @text. NULL without an error if it has that already. */
MrEdit *mr_setting_write (MrWatch *watch, const char *setting, const char *title, const char *text,
                          GError **error);

/* @typed as a SCHEDULE: a bare cron expression gets its USING CRON, and the local zone. */
char *mr_schedule_complete (const char *typed);
