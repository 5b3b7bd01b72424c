test('z3', executable('z3_tests', 'simplifier.cpp', dependencies: [test_dep, smt_dep]), suite: 'z3', timeout: 300)
test('z3_demo', graft_z3, suite: 'z3')
