test('variant', executable('variant_tests', 'variant.cpp', dependencies: test_dep), suite: 'adapt')
test('halide', executable('halide_tests', 'halide.cpp', dependencies: [test_dep, halide_dep]), suite: 'adapt')
