/* ALTER … SET and UNSET of TAG and CONTACT, which change single entries of a stored list. */

#pragma once

#include "statement/mr-execution.h"

/* FALSE, and nothing is done, unless @statement is one of those. */
gboolean mr_object_relabel (MrObject *object, const MrAstObject *statement, MrArena *arena);
