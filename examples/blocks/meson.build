blocks_sources = files(
  'checker.cpp',
  'interpreter.cpp',
  'parser.cpp',
  'printer.cpp',
  'typing.cpp',
  'value.cpp',
)
# A library, so that the fuzz target shares the one compiled copy of the rule books.
blocks_dep = declare_dependency(
  dependencies: example_dep,
  link_with: static_library(
    'blocks',
    blocks_sources + files('simplifier.cpp'),
    dependencies: example_dep,
    override_options: example_options,
  ),
)
graft_blocks = executable(
  'graft-blocks',
  'main.cpp',
  dependencies: blocks_dep,
  override_options: example_options,
)
