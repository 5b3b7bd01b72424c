# A library, so that the tests share the one compiled copy of the rules.
algebra_dep = declare_dependency(
  dependencies: example_dep,
  link_with: static_library(
    'algebra',
    files('normaliser.cpp', 'order.cpp', 'parser.cpp', 'printer.cpp', 'rational.cpp', 'terms.cpp'),
    dependencies: example_dep,
    override_options: example_options,
  ),
)
graft_algebra = executable(
  'graft-algebra',
  'main.cpp',
  dependencies: algebra_dep,
  override_options: example_options,
)
