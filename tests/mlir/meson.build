# The proofs of the example's rules need no MLIR.
test(
  'mlir_proofs',
  executable('mlir_proofs', 'proofs.cpp', dependencies: test_dep),
  suite: ['adapt', 'proofs'],
  timeout: 300,
)

test('mlir', executable('mlir_tests', 'adapter.cpp', dependencies: [test_dep, mlir_dep]), suite: 'adapt', timeout: 300)

mlir_opt = find_program('mlir-opt-19', required: get_option('mlir'), disabler: true)
test(
  'mlir_tool',
  python,
  args: ['-B', files('tool.py'), graft_mlir_opt, mlir_opt.full_path(), meson.project_source_root() / 'examples/mlir'],
  suite: 'adapt',
  timeout: 300,
)
