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
  dependencies: [test_dep, graph_dep],
)
test('graph', graph_tests, args: '~[deep]', suite: 'graph', timeout: 600)
test('graph_deep', graph_tests, args: '[deep]', suite: 'graph', timeout: 600)
test('graph_cli', python, args: [files('cli.py'), graft_graph], suite: 'graph', timeout: 300)
