test(
  'check',
  executable(
    'check_tests',
    files(
      'assertions.cpp',
      'false_assurance.cpp',
      'list_order.cpp',
      'lists.cpp',
      'matchers.cpp',
      'real_lists.cpp',
      'real_soundness.cpp',
      'real_termination.cpp',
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
test(
  'check_messages',
  python,
  args: [files('messages.py'), meson.project_source_root() / 'include', compiler.cmd_array()],
  suite: 'check',
  timeout: 300,
)
