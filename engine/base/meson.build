engine_sources += files(
  'mr-arena.c',
  'mr-budget.c',
  'mr-clock.c',
  'mr-distance.c',
  'mr-error.c',
  'mr-files.c',
  'mr-mounts.c',
  'mr-multimap.c',
  'mr-nearest.c',
  'mr-query-id.c',
  'mr-translate.c',
)
