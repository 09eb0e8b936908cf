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
