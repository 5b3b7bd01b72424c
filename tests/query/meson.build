test(
  'query',
  executable(
    'query_tests',
    'optimiser.cpp',
    dependencies: [test_dep, query_dep],
    # This check needs RTTI, and the example makes its shared pointers without.
    cpp_args: '-fno-sanitize=vptr',
  ),
  suite: 'query',
  timeout: 300,
)
test('query_demo', graft_query, suite: 'query')
