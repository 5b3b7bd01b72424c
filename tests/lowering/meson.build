test(
  'lowering',
  executable(
    'lowering_tests',
    files('covers.cpp', 'example.cpp', 'results.cpp'),
    dependencies: [test_dep, lower_dep],
  ),
  suite: 'lowering',
  timeout: 300,
)
test('lower_cli', python, args: [files('cli.py'), graft_lower], suite: 'lowering', timeout: 300)
test(
  'tile_mistakes',
  python,
  args: [
    files('mistakes.py'),
    meson.project_source_root() / 'include',
    compiler.cmd_array(),
    compiler.get_supported_arguments('-ferror-limit=0'),  # clang would stop at 20
  ],
  suite: 'lowering',
  timeout: 300,
)
