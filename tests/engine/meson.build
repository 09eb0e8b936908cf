engine_tests = [
  'archive',
  'assist',
  'base',
  'cast',
  'changes',
  'children',
  'cron',
  'definition',
  'export',
  'exactness',
  'function-reference',
  'functions',
  'import',
  'large-statements',
  'like',
  'limits',
  'lineage',
  'loading',
  'machine',
  'number',
  'parser',
  'planning',
  'project',
  'regex',
  'roles',
  'script',
  'scripting',
  'serve',
  'sessions',
  'shortcuts',
  'summaries',
  'sweeper',
  'targets',
  'ticks',
  'trust',
  'variant',
  'wal',
]

test_support_dep = declare_dependency(
  link_with: static_library(
    'test-support',
    'mr-test-sql.c',
    'mr-test-values.c',
    dependencies: engine_dep,
  ),
  include_directories: include_directories('.'),
  dependencies: [engine_dep, sqlite_dep],
)

reference_path = meson.project_source_root() / 'docs' / 'functions.md'

foreach name : engine_tests
  test(
    name,
    executable(
      'test-' + name,
      'test-' + name + '.c',
      c_args: [
        '-DREFERENCE_PATH="@0@"'.format(reference_path),
        '-DTESTS_FOLDER="@0@"'.format(meson.current_source_dir()),
      ],
      dependencies: [test_support_dep, name == 'exactness' ? dependency('gmp', required: false, disabler: true) : []],
      link_depends: javascript_host,
    ),
    env: test_env,
    protocol: 'tap',
    suite: 'engine',
    timeout: 180,
  )
endforeach

benchmark(
  'pipeline',
  executable('bench-pipeline', '../bench/bench-pipeline.c', dependencies: test_support_dep),
  timeout: 600,
)

benchmark(
  'javascript',
  executable(
    'bench-javascript',
    '../bench/bench-javascript.c',
    dependencies: test_support_dep,
    link_depends: javascript_host,
  ),
  timeout: 600,
)

benchmark(
  'loading',
  executable('bench-loading', '../bench/bench-loading.c', dependencies: test_support_dep),
  timeout: 600,
)

benchmark(
  'scripting',
  executable('bench-scripting', '../bench/bench-scripting.c', dependencies: test_support_dep),
  timeout: 600,
)
