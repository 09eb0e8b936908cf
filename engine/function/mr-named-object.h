/* The object that a function's argument names. */

#pragma once

#include "catalog/mr-rights.h"
#include "function/mr-function.h"

/* @text is SQL, resolved in the session's schema. The role needs @privilege; if that is NULL, it
 * needs to see the object. */
const MrObject *mr_env_find_object (MrEnv *env, MrObjectKind kind, const char *privilege,
                                    const char *text, GError **error);
