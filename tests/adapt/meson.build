# Slow to compile, for Boost.Multiprecision.
test(
  'numbers',
  executable('numbers_tests', 'numbers.cpp', dependencies: [test_dep, gmp_dep], build_by_default: false),
  suite: ['adapt', 'long'],
)
test(
  'halide',
  executable(
    'halide_tests',
    files('halide.cpp', 'halide_pipelines.cpp', 'halide_vectors.cpp'),
    dependencies: [test_dep, halide_dep],
  ),
  suite: 'adapt',
  timeout: 300,
)
test(
  'halide_version',
  python,
  args: [files('halide_version.py'), meson.project_source_root() / 'include', compiler.cmd_array()],
  suite: 'adapt',
)
