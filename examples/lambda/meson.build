# A library, so that the fuzz target shares the one compiled copy of the reducer.
lambda_dep = declare_dependency(
  dependencies: example_dep,
  link_with: static_library(
    'lambda',
    'reducer.cpp',
    dependencies: example_dep,
    override_options: example_options,
  ),
)
graft_lambda = executable(
  'graft-lambda',
  'main.cpp',
  dependencies: lambda_dep,
  override_options: example_options,
)
