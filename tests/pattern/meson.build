sources = files('guards.cpp', 'patterns.cpp', 'results.cpp', 'rule_sets.cpp')
test('pattern', executable('pattern_tests', sources, dependencies: test_dep), suite: 'pattern')
