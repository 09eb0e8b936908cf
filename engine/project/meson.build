engine_sources += files(
  'mr-backup.c',
  'mr-consent.c',
  'mr-folder.c',
  'mr-keeper.c',
  'mr-lease.c',
  'mr-project.c',
  'mr-restore.c',
)

engine_sources += custom_target(
  output: 'mr-build-mark.c',
  depfile: 'mr-build-mark.d',
  command: [find_program('../../build-aux/mark-build'), '@OUTPUT@', '@DEPFILE@'],
)
