engine_sources += files(
  'mr-catalog.c',
  'mr-confinement.c',
  'mr-dropped.c',
  'mr-grants.c',
  'mr-keys.c',
  'mr-kinds.c',
  'mr-names.c',
  'mr-object.c',
  'mr-retention.c',
  'mr-rights.c',
  'mr-routine.c',
  'mr-suggestions.c',
)
