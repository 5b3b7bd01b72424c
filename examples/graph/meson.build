# A library, so that the tests and the benchmark share one compiled copy.
graph_dep = declare_dependency(
  dependencies: example_dep,
  link_with: static_library(
    'cps',
    files(
      'checker.cpp',
      'interpreter.cpp',
      'parser.cpp',
      'passes.cpp',
      'printer.cpp',
      'syntax.cpp',
      'world.cpp',
    ),
    dependencies: example_dep,
    override_options: example_options,
  ),
)
graft_graph = executable(
  'graft-graph',
  'main.cpp',
  dependencies: graph_dep,
  override_options: example_options,
)
