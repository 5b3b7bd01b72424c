graft_lambda = executable(
  'graft-lambda',
  'main.cpp',
  dependencies: example_dep,
  override_options: example_options,
)
