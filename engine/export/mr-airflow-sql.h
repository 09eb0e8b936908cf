/* A task's SQL as a DAG sends it, from an ordinary session. See airflow_dag.py for the other half.
 */

#pragma once

#include "export/mr-rewrite.h"

/* @sql with DAGRUN$ in the place of what works only inside a task. Notes what has no equal. */
const char *mr_airflow_translate (MrExporting *exporting, const MrObject *subject, const char *sql,
                                  MrSqlForm form);

/* The statement for a temporary, translated copy of @user, which is of an MrReach. NULL if the
 * stored one will do, or has to. */
const char *mr_airflow_copy_routine (MrExporting *exporting, const MrObject *user);
