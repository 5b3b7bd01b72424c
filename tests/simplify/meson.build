test(
  'simplify',
  executable(
    'simplify_tests',
    files(
      'analysis.cpp',
      'deciding.cpp',
      'exceptions.cpp',
      'facts.cpp',
      'parser.cpp',
      'simplifier.cpp',
    ),
    dependencies: [test_dep, simplify_dep],
  ),
  suite: 'simplify',
  timeout: 300,
)
test(
  'simplify_cli',
  python,
  args: [files('cli.py'), graft_simplify],
  suite: 'simplify',
  timeout: 300,
)
