# A library, so that the tests share the one compiled copy of the rules.
query_dep = declare_dependency(
  dependencies: example_dep,
  link_with: static_library(
    'query',
    files('optimiser.cpp', 'plan.cpp', 'rule_tests.cpp'),
    dependencies: example_dep,
    override_options: example_options,
  ),
)
graft_query = executable(
  'graft-query',
  'main.cpp',
  dependencies: query_dep,
  override_options: example_options,
)
