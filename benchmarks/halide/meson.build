both_rules = custom_target(
  'halide_rules',
  input: 'generate.py',
  output: ['graft_rules.hpp', 'halide_rules.hpp'],
  depend_files: files('schemas.txt'),
  command: [python, '-B', '@INPUT@', '@OUTPUT0@', '@OUTPUT1@'],
)
executable(
  'halide_bench',
  files('main.cpp', 'ours.cpp', 'theirs.cpp'),
  both_rules,
  dependencies: [benchmark_dep, halide_dep],
  override_options: ['unity=off'],
  build_by_default: false,
)
