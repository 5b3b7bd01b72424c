# opt has no sanitizer runtime, so it could not load a plugin that needs one.
llvm_plugin = shared_library(
  'graft-peephole',
  'plugin.cpp',
  dependencies: [example_dep, llvm_dep],
  override_options: example_options + ['b_sanitize=none'],
)
