graft_mlir_opt = executable(
  'graft-mlir-opt',
  'main.cpp',
  dependencies: [example_dep, mlir_dep],
  override_options: example_options,
)
