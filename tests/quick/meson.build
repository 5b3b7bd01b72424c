# The quick files of several folders share a program, and so the cost of the headers and of the test
# IRs. No other program has them. Each program is in the suites of all its folders.
core_tests = executable(
  'core_tests',
  files(
    '../adapt/variant.cpp',
    '../ir/arena.cpp',
    '../ir/arithmetic.cpp',
    '../ir/equal.cpp',
    '../ir/print.cpp',
    '../ir/requirements.cpp',
    '../ir/visit.cpp',
    '../ir/walk.cpp',
    '../match/first_rule.cpp',
    '../match/match.cpp',
    '../pattern/guards.cpp',
    '../pattern/patterns.cpp',
    '../pattern/results.cpp',
    '../pattern/rule_sets.cpp',
    '../rewrite/budget.cpp',
    '../rewrite/strategies.cpp',
    '../rewrite/worklist.cpp',
  ),
  dependencies: test_dep,
)
test(
  'core',
  core_tests,
  args: '~[long]',
  suite: ['quick', 'core', 'adapt', 'ir', 'match', 'pattern', 'rewrite'],
  timeout: 300,
)
test('core_long', core_tests, args: '[long]', suite: ['rewrite', 'long'], timeout: 600)

extension_tests = executable(
  'extension_tests',
  files(
    '../bind/names.cpp',
    '../bind/rules.cpp',
    '../check/observers.cpp',
    '../check/random_test.cpp',
    '../check/termination.cpp',
    '../check/views.cpp',
    '../egraph/closure.cpp',
  ),
  dependencies: test_dep,
)
test('extensions', extension_tests, args: '~[long]', suite: ['quick', 'bind', 'check', 'egraph'], timeout: 300)
test('extensions_long', extension_tests, args: '[long]', suite: ['egraph', 'long'], timeout: 600)
