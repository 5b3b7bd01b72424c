executable('lists', 'lists.cpp', dependencies: benchmark_dep, build_by_default: false)
executable(
  'growth',
  'growth.cpp',
  dependencies: [benchmark_dep, blocks_dep],
  override_options: example_options,
  build_by_default: false,
)
