#include "catalog/mr-confinement.h"

#include "base/mr-fail.h"

gboolean
mr_object_is_confined (const MrObject *object)
{
  return mr_object_has_flag (object, MR_CONFINED);
}

void
mr_object_confine_new_sql (MrObject *object, const MrObject *old)
{
  static const char *const fields[] = { "body", "condition", "ON_SUCCESS", "ON_RETRY",
                                        "ON_FAILURE" };

  if (object->kind != MR_OBJECT_TASK && object->kind != MR_OBJECT_PROCEDURE)
    return;

  for (gsize i = 0; i < G_N_ELEMENTS (fields); i++)
    if (old == NULL || mr_object_is_confined (old) ||
        g_strcmp0 (mr_object_get_string (object, fields[i]),
                   mr_object_get_string (old, fields[i])) != 0)
      mr_object_set_string (object, MR_CONFINED, "TRUE");
}

gboolean
mr_check_unconfined (const MrCatalog *catalog, const char *what, GError **error)
{
  return !mr_catalog_is_confined (catalog) ||
         mr_fail (
             error, MR_ERROR_ACCESS,
             _ ("%s is not allowed to a driver, nor to a task or procedure that a driver has "
                "written. Run it, or replace that object, in the app or with millrace-cli run."),
             what);
}
