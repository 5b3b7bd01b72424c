graph_tests = executable(
  'graph_tests',
  files(
    'deep.cpp',
    'effects.cpp',
    'exceptions.cpp',
    'memory.cpp',
    'phase.cpp',
    'placement.cpp',
    'properties.cpp',
    'rewriter.cpp',
    'substitute.cpp',
  ),
  # The example is built without RTTI, and this check needs it in every file that has a vtable.
  cpp_args: '-fno-sanitize=vptr',
  dependencies: [test_dep, graph_dep],
)
test('graph', graph_tests, args: '~[deep]~[random]', suite: ['quick', 'graph'], timeout: 300)
test('graph_random', graph_tests, args: '[random]', suite: 'graph', timeout: 600)
test('graph_deep', graph_tests, args: '[deep]', suite: ['graph', 'long'], timeout: 600)
test('graph_cli', python, args: [files('cli.py'), graft_graph], suite: 'graph', timeout: 300)
