# The examples show that the library needs neither exceptions nor RTTI.
example_options = ['cpp_eh=none', 'cpp_rtti=false']
example_dep = declare_dependency(include_directories: '.', dependencies: graft_dep)

subdir('simplify')
subdir('lower')
subdir('lambda')
subdir('blocks')
subdir('graph')
subdir('query')
subdir('algebra')
subdir('llvm_pass')
subdir('mlir')
subdir('z3')
