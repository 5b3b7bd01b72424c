test('variant', executable('variant_tests', 'variant.cpp', dependencies: test_dep), suite: 'adapt')
