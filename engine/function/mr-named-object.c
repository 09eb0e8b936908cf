#include "function/mr-named-object.h"

#include "base/mr-fail.h"
#include "syntax/mr-parser.h"

const MrObject *
mr_env_find_object (MrEnv *env, MrObjectKind kind, const char *privilege, const char *text,
                    GError **error)
{
  MrAstName name;
  const MrObject *object = NULL;

  if (mr_parse_name (text, env->scratch, &name, error))
    object = mr_catalog_resolve (env->catalog, kind, &name,
                                 (MrNamespace){ env->database, env->schema }, error);
  /* For a task that the role cannot see, the advice is the grant that suits every function. */
  if (object != NULL && privilege == NULL && kind == MR_OBJECT_TASK &&
      !mr_rights_can_see (env->rights, object))
    privilege = "OPERATE";
  if (object != NULL && !mr_rights_check (env->rights, object, privilege, error))
    object = NULL;
  if (object == NULL)
    mr_error_relocate (error, MR_NO_SPAN);
  return object;
}
