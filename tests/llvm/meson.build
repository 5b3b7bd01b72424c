# The proofs of the plugin's rules need no LLVM.
test(
  'llvm_proofs',
  executable('llvm_proofs', 'proofs.cpp', dependencies: test_dep),
  suite: ['adapt', 'proofs'],
  timeout: 300,
)

test(
  'llvm',
  executable(
    'llvm_tests',
    files('adapter.cpp', 'soundness.cpp'),
    dependencies: [test_dep, llvm_dep],
    link_with: llvm_plugin,
  ),
  suite: 'adapt',
  timeout: 300,
)

llvm_tools = []
foreach name : ['clang-19', 'opt-19', 'lli-19']
  llvm_tools += find_program(name, required: get_option('llvm'), disabler: true).full_path()
endforeach
test(
  'llvm_plugin',
  python,
  args: [files('plugin.py'), llvm_plugin, llvm_tools],
  suite: 'adapt',
  timeout: 300,
)
