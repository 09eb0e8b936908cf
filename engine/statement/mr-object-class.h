/* What CREATE, ALTER, DROP, SHOW and DESCRIBE do for each kind of object. A new kind takes a row in
 * mr-object-class.c, and one in catalog/mr-kinds.c. */

#pragma once

#include "statement/mr-execution.h"

/* Every function is optional. */
typedef struct {
  MrAstObjectKind written;

  /* Of SHOW; see mr-facts.h. */
  const char *columns;

  /* Applies the properties of CREATE, SET or UNSET, in the place of mr_object_apply_properties().
   */
  gboolean (*edit) (MrExecution *execution, const MrAstObject *statement, MrObject *object,
                    GError **error);

  /* Defines @object and saves it in the place of @old (nullable). Without this it is just saved. */
  gboolean (*create) (MrExecution *execution, const MrAstObject *statement, MrObject *object,
                      const MrObject *old, GError **error);

  /* For CREATE OR ALTER: completes @object, which has the id and the engine's fields of @old, and
   * may save it. */
  gboolean (*redefine) (MrExecution *execution, const MrAstObject *statement, MrObject *object,
                        const MrObject *old, GError **error);

  /* Follows ALTER, once @object is saved. A failure undoes that. */
  gboolean (*altered) (MrExecution *execution, const char *old_name, const MrObject *object,
                       GError **error);

  /* Removes what hangs on @object, which is about to be dropped. */
  gboolean (*drop) (MrExecution *execution, const MrObject *object, GError **error);

  /* Saves @clone, as a part of a schema's, or leaves it out. Without this it is just saved. */
  gboolean (*clone) (MrExecution *execution, const MrObject *original, MrObject *clone,
                     GError **error);

  /* When its schema is dropped, the first takes the place of drop(). The second follows UNDROP,
   * once all the objects are saved again. */
  gboolean (*set_aside) (MrExecution *execution, const MrObject *object, GError **error);
  gboolean (*restore) (MrExecution *execution, const MrObject *object, GError **error);

  /* Its value is kept outside the project, so it is neither cloned nor restored. */
  gboolean stays_behind;

  /* In the place of the columns. */
  MrResult *(*show) (MrExecution *execution, const GPtrArray *objects, GError **error);

  /* Without this, DESCRIBE gives the object's row of SHOW. */
  MrResult *(*describe) (MrExecution *execution, const MrObject *object, GError **error);
} MrObjectClass;

const MrObjectClass *mr_object_class_get (MrObjectKind kind);

/* DESCRIBE of a database, schema or warehouse. */
MrResult *mr_describe_contents (MrExecution *execution, const MrObject *object, GError **error);
