test(
  'check',
  executable(
    'check_tests',
    files(
      'assertions.cpp',
      'list_order.cpp',
      'lists.cpp',
      'matchers.cpp',
      'semantics.cpp',
      'soundness.cpp',
      'traits.cpp',
      'why_not.cpp',
    ),
    dependencies: test_dep,
  ),
  suite: 'check',
  timeout: 300,
)
# Rules that try to win a wrong verdict.
test(
  'verdicts',
  executable(
    'verdict_tests',
    files('false_assurance.cpp', 'real_lists.cpp', 'real_soundness.cpp', 'real_termination.cpp'),
    dependencies: test_dep,
  ),
  suite: ['check', 'proofs'],
  timeout: 300,
)
test(
  'check_messages',
  python,
  args: [files('messages.py'), meson.project_source_root() / 'include', compiler.cmd_array()],
  suite: 'check',
  timeout: 300,
)
