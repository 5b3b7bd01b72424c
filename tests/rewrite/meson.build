sources = files(
  'budget.cpp',
  'depth.cpp',
  'descent.cpp',
  'drivers.cpp',
  'effects.cpp',
  'exceptions.cpp',
  'ssa.cpp',
  'strategies.cpp',
  'worklist.cpp',
)
# The tests are not optimised, and would otherwise leave out the recursive way to a normal form.
shortcuts = '-DGRAFT_DETAIL_SHORTCUTS'
test('rewrite', executable('rewrite_tests', sources, dependencies: test_dep, cpp_args: shortcuts), suite: 'rewrite', timeout: 600)

# Without Catch2, so that it is quick to build once more under ThreadSanitizer.
test(
  'threads',
  executable('threads_test', 'threads.cpp', include_directories: '..', dependencies: [graft_dep, threads_dep]),
  suite: 'rewrite',
)
