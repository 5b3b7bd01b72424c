test('variant', executable('variant_tests', 'variant.cpp', dependencies: test_dep), suite: 'adapt')
test('numbers', executable('numbers_tests', 'numbers.cpp', dependencies: [test_dep, gmp_dep]), suite: 'adapt')
test('halide', executable('halide_tests', 'halide.cpp', dependencies: [test_dep, halide_dep]), suite: 'adapt')
