sources = files('hostile.cpp', 'saturation.cpp')
egraph_tests = executable('egraph_tests', sources, dependencies: test_dep)
test('egraph', egraph_tests, args: '~[long]', suite: 'egraph', timeout: 600)
test('egraph_long', egraph_tests, args: '[long]', suite: ['egraph', 'long'], timeout: 600)
test(
  'egraph_refusals',
  python,
  args: ['-B', files('refusals.py'), compiler.cmd_array(), '-I', meson.project_source_root() / 'include'],
  suite: 'egraph',
  timeout: 300,
)
