# A library, so that the tests share the one compiled copy of the tiles.
lower_dep = declare_dependency(
  dependencies: simplify_dep,
  link_with: static_library(
    'lower',
    files('machine.cpp', 'selection.cpp'),
    dependencies: example_dep,
    override_options: example_options,
  ),
)
graft_lower = executable(
  'graft-lower',
  'main.cpp',
  dependencies: lower_dep,
  override_options: example_options,
)
