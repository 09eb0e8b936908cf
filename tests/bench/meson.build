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
