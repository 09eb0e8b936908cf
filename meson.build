project(
  'millrace',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

app_id = 'io.github.millrace.Millrace'
cc = meson.get_compiler('c')

config = configuration_data()
config.set_quoted('APP_ID', app_id)
config.set_quoted('PACKAGE_VERSION', meson.project_version())
config.set_quoted('LOCALEDIR', get_option('prefix') / get_option('localedir'))
config.set_quoted('PROGRAM_BUILD_FOLDER', meson.project_build_root() / 'app')
configure_file(output: 'config.h', configuration: config)

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGETTEXT_PACKAGE="millrace"',
  '-DG_LOG_DOMAIN="Millrace"',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  cc.get_supported_arguments(
    '-Wno-unused-parameter',
    '-Wno-missing-field-initializers',
    '-Wduplicated-cond',
    '-Wformat=2',
    '-Wimplicit-fallthrough',
    '-Wlogical-op',
    '-Wmissing-prototypes',
    '-Wold-style-definition',
    '-Wpointer-arith',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wundef',
    '-Wvla',
    '-Wwrite-strings',
  ),
  language: 'c',
)

gio_dep = dependency('gio-2.0', version: '>= 2.74', include_type: 'system')
sqlite_dep = dependency('sqlite3', version: '>= 3.40')
math_dep = cc.find_library('m')

# Not linked: the engine loads them at their first use.
lazy_deps = [
  dependency('libcurl', version: '>= 7.87').partial_dependency(compile_args: true),
  dependency('libsecret-1').partial_dependency(compile_args: true),
]
root_include = include_directories('.')

subdir('engine')
subdir('resources')
subdir('ui')
subdir('po')
subdir('app')
if get_option('tests')
  subdir('tests')
endif
