# Each target, with the number of mutations that its replay tries.
fuzz_targets = {
  'cron': 2000,
  'delimited': 1000,
  'driver': 60,
  'formats': 3000,
  'json': 3000,
  'regex': 3000,
  'sql': 100,
}

fuzz_fences = []
foreach name : ['g_subprocess_launcher_new', 'mr_host_pool_take', 'mr_library_load', 'mr_stages_find_local']
  fuzz_fences += '-Wl,--wrap=' + name
endforeach

fuzz_support = static_library('fuzz-support', 'fuzz.c', 'mutate.c', dependencies: engine_dep)

foreach name, n_mutations : fuzz_targets
  runs_sql = name in ['driver', 'sql']
  fuzz_source = ['fuzz-' + name + '.c', runs_sql ? 'fuzz-fences.c' : []]
  fuzz_link_args = runs_sql ? fuzz_fences : []

  test(
    'fuzz-' + name,
    executable(
      'replay-' + name,
      [fuzz_source, 'replay.c'],
      c_args: [
        '-DCORPUS_PATH="@0@"'.format(meson.current_source_dir() / 'corpus' / name + '.txt'),
        '-DN_MUTATIONS=@0@'.format(n_mutations),
      ],
      link_args: fuzz_link_args,
      link_with: fuzz_support,
      dependencies: engine_dep,
    ),
    env: test_env,
    protocol: 'tap',
    suite: 'fuzz',
    timeout: 180,
  )

  # tests/fuzz/run builds these, with clang.
  if cc.get_id() == 'clang'
    executable(
      'fuzz-' + name,
      [fuzz_source, name == 'sql' ? 'token-mutator.c' : []],
      link_args: fuzz_link_args + '-fsanitize=fuzzer',
      link_with: fuzz_support,
      dependencies: engine_dep,
      build_by_default: false,
    )
  endif
endforeach
