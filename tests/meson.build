test_env = environment(
  {
    'G_DEBUG': 'fatal-warnings',
    'G_SLICE': 'always-malloc',
    'G_TEST_SRCDIR': meson.current_source_dir(),
    'G_TEST_BUILDDIR': meson.current_build_dir(),
    'GSETTINGS_BACKEND': 'memory',
    'LANGUAGE': '',
    'LC_ALL': 'C.UTF-8',
    'TZ': 'UTC',
  },
)

subdir('engine')
subdir('sql')
subdir('cli')
subdir('install')
subdir('notify')
subdir('reliability')
subdir('ui')
subdir('fuzz')
subdir('bench')
