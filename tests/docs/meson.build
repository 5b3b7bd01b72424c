# The C++ of each page is one program, which must build and succeed.
pages = {
  'readme': ['../../README.md', []],
  'halide': ['../../docs/halide.md', halide_dep],
  'llvm': ['../../docs/llvm.md', llvm_dep],
}
foreach name : ['binders', 'blocks', 'drivers', 'facts', 'graphs', 'rules', 'testing', 'traits']
  pages += {name: ['../../docs/' + name + '.md', []]}
endforeach

foreach name, page : pages
  source = custom_target(
    name + '_source',
    input: ['extract.py', page[0]],
    output: name + '.cpp',
    command: [python, '-B', '@INPUT@', '@OUTPUT@'],
  )
  program = executable(
    name + '_page',
    source,
    dependencies: [example_dep, catch2_dep, page[1]],
    override_options: ['unity=off'],
    build_by_default: false,
  )
  test(name, program, suite: 'docs', timeout: 120)
endforeach
