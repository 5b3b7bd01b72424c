executable(
  'twenty_rules',
  'twenty_rules.cpp',
  dependencies: [benchmark_dep, dependency('benchmark')],
  build_by_default: false,
)

# rows.py compiles rules.cpp itself, with sets of several sizes. This small one is for the linter.
generated_rules = custom_target(
  'generated_rules',
  input: 'generate_rules.py',
  output: 'generated_rules.hpp',
  command: [python, '-B', '@INPUT@', '10', '@OUTPUT@'],
)
static_library('generated_rules', 'rules.cpp', generated_rules, dependencies: benchmark_dep, build_by_default: false)
