test(
  'algebra',
  executable('algebra_tests', 'normaliser.cpp', dependencies: [test_dep, algebra_dep]),
  suite: 'algebra',
  timeout: 300,
)
test(
  'graft-algebra',
  python,
  args: [files('cli.py'), graft_algebra, files('../../examples/algebra/sample.txt')],
  suite: 'algebra',
  timeout: 120,
)
