blocks_sources = files(
  'checker.cpp',
  'interpreter.cpp',
  'parser.cpp',
  'printer.cpp',
  'typing.cpp',
  'value.cpp',
)
graft_blocks = executable(
  'graft-blocks',
  blocks_sources + files('main.cpp'),
  dependencies: example_dep,
  override_options: example_options,
)
