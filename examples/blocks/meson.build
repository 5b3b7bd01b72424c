# A library, so that the tests and the fuzz target share one compiled copy.
blocks_dep = declare_dependency(
  dependencies: example_dep,
  link_with: static_library(
    'blocks',
    files(
      'checker.cpp',
      'interpreter.cpp',
      'parser.cpp',
      'printer.cpp',
      'simplifier.cpp',
      'typing.cpp',
      'value.cpp',
    ),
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
