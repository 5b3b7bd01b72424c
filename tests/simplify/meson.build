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
# Between them, the two patterns take every test. `test_verify` waits a minute for z3.
test(
  'simplify_cli',
  python,
  args: [files('cli.py'), graft_simplify, '-k', '*.test_[!v]*'],
  suite: 'simplify',
  timeout: 300,
)
test(
  'simplify_verify',
  python,
  args: [files('cli.py'), graft_simplify, '-k', '*.test_v*'],
  suite: ['simplify', 'proofs'],
  timeout: 300,
)
