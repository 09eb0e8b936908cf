# The engine starts it, so whatever runs SQL has it built first.
javascript_host = []
if javascript_dep.found()
  subdir('javascript')
endif

millrace_cli = executable(
  'millrace-cli',
  files(
    'cli/main.c',
    'cli/mr-attempt-log.c',
    'cli/mr-backup-command.c',
    'cli/mr-daemon.c',
    'cli/mr-diagnostic.c',
    'cli/mr-export-command.c',
    'cli/mr-format-csv.c',
    'cli/mr-format-json.c',
    'cli/mr-format-table.c',
    'cli/mr-import-command.c',
    'cli/mr-import-options.c',
    'cli/mr-input.c',
    'cli/mr-output.c',
    'cli/mr-run-options.c',
    'cli/mr-run.c',
    'cli/mr-serving.c',
    'cli/mr-terminal-text.c',
    'mr-locale.c',
    'mr-signals.c',
  ),
  dependencies: engine_dep,
  link_depends: [catalogs, javascript_host],
  install: true,
)

app_schema = custom_target(
  output: 'gschemas.compiled',
  input: settings_schema,
  command: compile_schema,
)

millrace_app = executable(
  'millrace',
  files('desktop/main.c', 'mr-locale.c', 'mr-signals.c'),
  dependencies: ui_dep,
  link_depends: [app_schema, catalogs, javascript_host],
  install: true,
)
