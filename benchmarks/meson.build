benchmark_dep = declare_dependency(
  include_directories: ['.', '../tests'],
  dependencies: [example_dep, threads_dep],
)

subdir('core')
subdir('maude')
subdir('lists')
subdir('bind')
subdir('block')
subdir('graph')
subdir('egraph')
subdir('simplify')
subdir('halide')
subdir('llvm')
subdir('mlir')
