test(
  'query',
  executable('query_tests', 'optimiser.cpp', dependencies: [test_dep, query_dep]),
  suite: 'query',
  timeout: 300,
)
test('query_demo', graft_query, suite: 'query')
