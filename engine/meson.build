# Layers, lowest first. Each includes only the public headers and the layers before it.
engine_sources = []
subdir('base')
subdir('value')
subdir('syntax')
subdir('store')
subdir('catalog')
subdir('notify')
subdir('load')
subdir('function')
subdir('query')
subdir('statement')
subdir('export')
subdir('import')
subdir('assist')
subdir('script')
subdir('schedule')
subdir('project')
subdir('serve')

engine_include = include_directories('.')

message_list = custom_target(
  output: 'mr-message-list.h',
  input: engine_sources,
  command: [find_program('../build-aux/list-messages'), '@INPUT@'],
  capture: true,
)

engine_library = static_library(
  'millrace-engine',
  engine_sources,
  message_list,
  include_directories: [root_include, engine_include],
  dependencies: [
    gio_dep,
    sqlite_dep,
    math_dep,
    dependency('icu-i18n'),
    dependency('icu-uc'),
    dependency('libpcre2-8', version: '>= 10.42'),
    lazy_deps,
  ],
)

engine_dep = declare_dependency(
  link_with: engine_library,
  include_directories: [root_include, engine_include],
  dependencies: [gio_dep, math_dep],
)
