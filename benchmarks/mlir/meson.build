executable(
  'mlir_patterns',
  'patterns.cpp',
  dependencies: [benchmark_dep, mlir_dep],
  build_by_default: false,
)
