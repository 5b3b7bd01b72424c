executable(
  'halide_simplify',
  'halide_simplify.cpp',
  dependencies: [benchmark_dep, halide_dep],
  build_by_default: false,
)
