# Graphviz is loaded at its first use, by a name that differs between its versions.
graphviz = dependency('libgvc', include_type: 'system')
lazy_deps += graphviz.partial_dependency(compile_args: true, includes: true)
graphviz_name = run_command(
  'readelf',
  '--dynamic',
  graphviz.get_variable('libdir') / 'libgvc.so',
  env: {'LC_ALL': 'C'},
  check: true,
).stdout().split('soname: [')[1].split(']')[0]
configure_file(
  output: 'mr-graphviz-name.h',
  configuration: {'GRAPHVIZ_LIBRARY': '"@0@"'.format(graphviz_name)},
)

engine_sources += import('gnome').compile_resources(
  'mr-export-resources',
  'export.gresource.xml',
  c_name: 'mr_export',
)

engine_sources += files(
  'mr-airflow-sql.c',
  'mr-airflow.c',
  'mr-blueprint.c',
  'mr-compare-lines.c',
  'mr-ddl-files.c',
  'mr-ddl-integration.c',
  'mr-ddl-relations.c',
  'mr-ddl-worded.c',
  'mr-ddl.c',
  'mr-diagram.c',
  'mr-drift.c',
  'mr-exporting.c',
  'mr-get-ddl.c',
  'mr-order.c',
  'mr-reach.c',
  'mr-rewrite.c',
  'mr-snowflake-task.c',
  'mr-snowflake.c',
  'mr-targets.c',
)
