reference = custom_target(
  'reference_cases',
  input: 'generate_cases.py',
  output: ['reference_rules.hpp', 'reference_cases.tsv'],
  depend_files: files('rule_model.py', 'rule_maker.py'),
  command: [python, '-B', '@INPUT@', '@OUTPUT0@', '@OUTPUT1@'],
)

# Never merged with the tests: they show that parts need not see each other's rules.
parts = static_library(
  'rule_parts',
  files('parts/first.cpp', 'parts/second.cpp'),
  include_directories: '..',
  dependencies: graft_dep,
  override_options: ['unity=off'],
)

test(
  'match',
  executable(
    'match_tests',
    files('index.cpp', 'reference.cpp', 'search.cpp'),
    reference[0],
    link_with: parts,
    dependencies: test_dep,
  ),
  env: {'GRAFT_REFERENCE_CASES': reference[1].full_path()},
  suite: 'match',
  timeout: 300,
)
