executable(
  'llvm_match',
  'match.cpp',
  dependencies: [benchmark_dep, llvm_dep],
  build_by_default: false,
)
