sources = files(
  'assumptions.cpp',
  'depth.cpp',
  'drivers.cpp',
  'effects.cpp',
  'exceptions.cpp',
  'many_operators.cpp',
  'several_results.cpp',
  'speed_or_size.cpp',
  'ssa.cpp',
)
rewrite_tests = executable('rewrite_tests', sources, dependencies: test_dep)
test('rewrite', rewrite_tests, args: '~[long]', suite: 'rewrite', timeout: 600)
# Millions of steps, which take minutes under the sanitizers.
test('rewrite_long', rewrite_tests, args: '[long]', suite: ['rewrite', 'long'], timeout: 600)

# A program of their own, since one file with all the drivers' tests takes too much memory to compile.
systems = custom_target(
  input: 'generate_systems.py',
  output: 'generated_systems.hpp',
  command: [python, '-B', '@INPUT@', '@OUTPUT@'],
)
sources = [files('every_match.cpp', 'hostile.cpp', 'results.cpp', 'systems.cpp', 'work.cpp'), systems]
test('engine', executable('engine_tests', sources, dependencies: test_dep), suite: 'engine', timeout: 600)

sources = files('../ir/hostile.cpp', 'bare_handles.cpp', 'layers.cpp')
test('layers', executable('layers_tests', sources, dependencies: test_dep), suite: ['rewrite', 'ir'], timeout: 600)

# A program of its own, since it measures the memory of its process.
test(
  'growth',
  executable('growth_tests', 'growth.cpp', dependencies: test_dep, build_by_default: false),
  suite: ['rewrite', 'long'],
  timeout: 600,
)

# Without Catch2, so that it is quick to build once more under ThreadSanitizer.
test(
  'threads',
  executable('threads_test', 'threads.cpp', include_directories: '..', dependencies: [graft_dep, threads_dep]),
  suite: 'rewrite',
)
