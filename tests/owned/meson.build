sources = files('agreement.cpp', 'hierarchy.cpp', 'moves.cpp', 'substitution.cpp')
test('owned', executable('owned_tests', sources, dependencies: test_dep), suite: 'owned', timeout: 600)
