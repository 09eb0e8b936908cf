/* The ways to print what statements return. */

#pragma once

#include "millrace.h"
#include "mr-output.h"

typedef struct {
  const char *name;
  void (*write_result) (MrOutput *output, const MrStatement *statement, const MrResult *result);

  /* NULL if errors and notices go to standard error instead. */
  void (*write_error) (MrOutput *output, const MrStatement *statement, const GError *error);
} MrFormat;

extern const MrFormat mr_format_table;
extern const MrFormat mr_format_csv;
extern const MrFormat mr_format_exact_csv;
extern const MrFormat mr_format_json;
