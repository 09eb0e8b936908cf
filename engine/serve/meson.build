engine_sources += files(
  'mr-arrow.c',
  'mr-binds.c',
  'mr-client-session.c',
  'mr-client.c',
  'mr-gateway.c',
  'mr-ledger.c',
  'mr-lost-times.c',
  'mr-protocol.c',
  'mr-replies.c',
  'mr-rowset.c',
  'mr-server.c',
  'mr-snippets.c',
)

lazy_deps += dependency('libsoup-3.0', version: '>= 3.2').partial_dependency(compile_args: true)
