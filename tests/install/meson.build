# Each is a tool and its arguments. Building needs none of the first two.
validators = {
  'desktop-entry': ['desktop-file-validate', desktop_entry],
  'metainfo': ['appstreamcli', 'validate', '--no-net', '--explain', metainfo],
  'schema': ['glib-compile-schemas', '--strict', '--dry-run', meson.project_source_root() / 'resources'],
}

foreach name, command : validators
  test(name, find_program('env'), args: command, env: test_env, suite: 'install')
endforeach

test('translations', find_program('test-translations'), env: test_env, protocol: 'tap', suite: 'install', timeout: 120)
test(
  'locales',
  find_program('test-locales'),
  args: [millrace_cli, executable('translate', 'translate.c', dependencies: engine_dep)],
  env: test_env,
  protocol: 'tap',
  suite: 'install',
  timeout: 120,
)

test(
  'command-help',
  find_program('test-command-help'),
  args: [millrace_cli, millrace_app],
  env: test_env,
  protocol: 'tap',
  suite: 'install',
  timeout: 120,
)
