# The targets without libFuzzer, on their seeds and finds. `run` in this folder fuzzes them.
# The entry point is here only so that it keeps compiling.
fuzz_replay = executable(
  'fuzz_replay',
  files('blocks.cpp', 'entry.cpp', 'graph.cpp', 'lambda.cpp', 'replay.cpp', 'simplify.cpp'),
  cpp_args: '-DGRAFT_FUZZ_TARGET=lambda_target',
  include_directories: '..',
  dependencies: [blocks_dep, graph_dep, lambda_dep, simplify_dep],
  override_options: example_options,
)
test('fuzz_replay', fuzz_replay, args: meson.current_source_dir(), suite: 'fuzz', timeout: 120)
