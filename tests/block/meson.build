block_tests = executable(
  'block_tests',
  files(
    'array_rules.cpp',
    'behaviour.cpp',
    'dependencies.cpp',
    'effects.cpp',
    'engine.cpp',
    'exceptions.cpp',
    'growth.cpp',
    'hoisting.cpp',
    'language.cpp',
    'memory_rules.cpp',
    'properties.cpp',
    'standard_rules.cpp',
  ),
  # The example is built without RTTI, and this check needs it in every file that has a vtable.
  cpp_args: '-fno-sanitize=vptr',
  dependencies: [test_dep, blocks_dep],
)
test('block', block_tests, suite: ['quick', 'block'], timeout: 300)
test(
  'graft-blocks',
  python,
  args: [files('cli.py'), graft_blocks, meson.project_source_root() / 'examples' / 'blocks'],
  suite: ['quick', 'block'],
  timeout: 120,
)
test(
  'missing-hooks',
  python,
  args: [files('missing_hooks.py'), meson.project_source_root() / 'include', compiler.cmd_array()],
  suite: 'block',
  timeout: 120,
)
