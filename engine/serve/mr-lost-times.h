/* Python's connector calls a batch's column TEXT as soon as its values differ in type, which one
 * None does, but still sends a date as milliseconds, and a time or a datetime as nanoseconds. A
 * cast would guess the unit from the size of each. Here the whole column and the wanted type tell
 * it. */

#pragma once

#include "value/mr-variables.h"
#include "value/mr-variant.h"

typedef struct MrLostTimes MrLostTimes;

/* For the @n_binds binds of @row, whose values change as the batch goes on. */
MrLostTimes *mr_lost_times_new (const MrBind *row, guint n_binds, MrArena *arena);

/* Looks at all @values of the TEXT column at @index. */
void mr_lost_times_survey (MrLostTimes *times, guint index, const MrContainer *values);

/* NULL if no column can hold any. */
const MrTimeReader *mr_lost_times_get_reader (const MrLostTimes *times);
