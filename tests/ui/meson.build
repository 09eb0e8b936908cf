test_schema = custom_target(
  output: 'gschemas.compiled',
  input: settings_schema,
  command: compile_schema,
)

# It points at widgets by their X11 window, which only Xvfb has to offer.
harness_dep = declare_dependency(
  sources: [files('harness.c'), test_schema],
  include_directories: include_directories('.'),
  dependencies: [ui_dep, dependency('gtk4-x11', include_type: 'system')],
)

programs_dep = declare_dependency(
  compile_args: [
    '-DAPP_PATH="@0@"'.format(millrace_app.full_path()),
    '-DCLI_PATH="@0@"'.format(millrace_cli.full_path()),
  ],
)

# The libraries have no frame pointers, so only the slow unwinder sees whose leak it is.
ui_test_env = test_env
ui_test_env.set(
  'LSAN_OPTIONS',
  'fast_unwind_on_malloc=0',
  'malloc_context_size=11',
  'print_suppressions=0',
  'suppressions=' + meson.current_source_dir() / 'leaks.supp',
  separator: ':',
)

# The tour's views are checked for leaks by the other suites, so it is spared the slow unwinder. The
# backups go through GTK's own file chooser, which leaks in functions that have no symbol.
unchecked_for_leaks = ['accessibility', 'backups']
unchecked_env = test_env
unchecked_env.set('LSAN_OPTIONS', 'detect_leaks=0', 'fast_unwind_on_malloc=1', separator: ':')

foreach name, dependency : {
  'accessibility': declare_dependency(sources: 'tour.c', dependencies: harness_dep),
  'alerts': [harness_dep, test_support_dep],
  'backups': harness_dep,
  'closing': harness_dep,
  'commands': harness_dep,
  'editor': [harness_dep, programs_dep],
  'exporting': harness_dep,
  'git': harness_dep,
  'graph': declare_dependency(sources: 'graph-driver.c', dependencies: harness_dep),
  'history': harness_dep,
  'import': harness_dep,
  'inspector': [harness_dep, test_support_dep],
  'parts': [ui_dep, test_support_dep],
  'pipelines': harness_dep,
  'results': harness_dep,
  'server': harness_dep,
  'shell': harness_dep,
  'text': [harness_dep, test_support_dep],
}
  test(
    name,
    executable(
      'test-' + name,
      'test-' + name + '.c',
      'thread-guard.c',
      dependencies: [dependency, sqlite_dep],
    ),
    depends: [millrace_app, millrace_cli],
    env: name in unchecked_for_leaks ? unchecked_env : ui_test_env,
    protocol: 'tap',
    suite: 'ui',
    timeout: 600,
  )
endforeach

foreach name : ['graph', 'history', 'window']
  benchmark(
    name,
    executable(
      'bench-' + name,
      '../bench/bench-' + name + '.c',
      '../bench/stalls.c',
      dependencies: [harness_dep, test_support_dep],
    ),
    timeout: 600,
  )
endforeach
