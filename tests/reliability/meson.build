reliability_arguments = [
  '-DTESTS_FOLDER="@0@"'.format(meson.current_source_dir()),
  '-DCLI_PATH="@0@"'.format(millrace_cli.full_path()),
]

reliability_library = static_library(
  'reliability',
  'pipeline.c',
  c_args: reliability_arguments,
  dependencies: test_support_dep,
)

foreach name, sources : {
  'backup': [],
  'crashes': [],
  'disk': ['faulty-disk.c'],
  'races': [],
  'soak': [],
  'stores': [],
}
  test(
    name,
    executable(
      'test-' + name,
      'test-' + name + '.c',
      sources,
      c_args: reliability_arguments,
      link_with: reliability_library,
      link_depends: millrace_cli,
      dependencies: test_support_dep,
    ),
    env: test_env,
    protocol: 'tap',
    suite: 'reliability',
    timeout: 300,
  )
endforeach

shared_module(
  'tsan-glib',
  'tsan-glib.c',
  dependencies: gio_dep,
  override_options: ['b_sanitize=none'],
)
