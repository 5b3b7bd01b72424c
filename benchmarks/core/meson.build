executable(
  'twenty_rules',
  'twenty_rules.cpp',
  dependencies: [benchmark_dep, dependency('benchmark')],
  build_by_default: false,
)
executable('normal_form', 'normal_form.cpp', dependencies: benchmark_dep, build_by_default: false)
executable('owned_tree', 'owned_tree.cpp', dependencies: benchmark_dep, build_by_default: false)

# compile_costs.py compiles these itself, rules.cpp with sets of several sizes. They are here for the linter.
static_library('ten_rules', 'ten_rules.cpp', dependencies: benchmark_dep, build_by_default: false)
generated_rules = custom_target(
  'generated_rules',
  input: 'generate_rules.py',
  output: 'generated_rules.hpp',
  command: [python, '-B', '@INPUT@', '10', '@OUTPUT@'],
)
static_library('generated_rules', 'rules.cpp', generated_rules, dependencies: benchmark_dep, build_by_default: false)
