catch2_dep = dependency('catch2-with-main', required: false)
if not catch2_dep.found()
  catch2_v2 = dependency('catch2')
  catch2_dep = declare_dependency(
    dependencies: catch2_v2,
    link_with: static_library(
      'catch_main',
      'support/main.cpp',
      dependencies: catch2_v2,
      override_options: ['optimization=0'],
    ),
  )
endif
test_dep = declare_dependency(
  include_directories: '.',
  dependencies: [example_dep, catch2_dep, threads_dep],
)

# These suites cut across the folders:
#   quick   what `tools/test` runs by default; it must stay within four minutes of processor time
#   long    millions of nodes or steps, which would take minutes under the sanitizers
#   proofs  the verdicts on large sets of rules, most of them from z3
#   passes  the LLVM and MLIR examples on whole programs, driven by those projects' tools
subdir('quick')
subdir('match')
subdir('rewrite')
subdir('lists')
subdir('owned')
subdir('bind')
subdir('check')
subdir('block')
subdir('graph')
subdir('egraph')
subdir('adapt')
subdir('llvm')
subdir('mlir')
subdir('z3')
subdir('simplify')
subdir('lowering')
subdir('query')
subdir('algebra')
subdir('fuzz')
subdir('diagnostics')
subdir('compatibility')
subdir('docs')
subdir('package')
