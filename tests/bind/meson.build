test(
  'bind',
  executable(
    'bind_tests',
    files(
      'depth.cpp',
      'exceptions.cpp',
      'hostile.cpp',
      'lets.cpp',
      'references.cpp',
      'substitute.cpp',
    ),
    dependencies: test_dep,
  ),
  suite: 'bind',
  timeout: 300,
)
test('graft-lambda', python, args: [files('cli.py'), graft_lambda], suite: 'bind', timeout: 120)
