benchmark(
  'peers',
  find_program('peers/compare.py'),
  args: meson.project_build_root(),
  depends: [
    executable('bare-window', 'peers/bare-window.c', dependencies: toolkit_dep),
    millrace_app,
    millrace_cli,
  ],
  timeout: 1800,
)

benchmark(
  'breadth',
  find_program('breadth/run.py'),
  args: millrace_cli,
  env: test_env,
  timeout: 1200,
)

benchmark(
  'daemon',
  executable(
    'bench-daemon',
    'bench-daemon.c',
    c_args: '-DCLI_PATH="@0@"'.format(millrace_cli.full_path()),
    link_depends: millrace_cli,
    dependencies: test_support_dep,
  ),
  env: test_env,
  timeout: 600,
)
