root = meson.project_source_root()
pages = run_command(python, '-B', files('pages.py'), 'list', root, check: true).stdout().split()
test('pages', python, args: ['-B', files('pages.py'), 'check', root, pages], suite: 'docs')

# The C++ of each page is one program, which must build and succeed.
foreach page : pages
  name = page.replace('docs/', '').replace('/', '_').split('.')[0].to_lower()
  peer_dep = []
  if name == 'halide'
    peer_dep = halide_dep
  elif name == 'llvm'
    peer_dep = llvm_dep
  elif name == 'mlir'
    peer_dep = mlir_dep
  endif
  source = custom_target(
    name + '_source',
    input: ['extract.py', '../..' / page],
    output: name + '.cpp',
    command: [python, '-B', '@INPUT@', '@OUTPUT@'],
  )
  program = executable(
    name + '_page',
    source,
    dependencies: [example_dep, catch2_dep, peer_dep],
    override_options: ['unity=off'],
    build_by_default: false,
  )
  test(name, program, suite: 'docs', timeout: 120)
endforeach

test('reference_signatures', python, args: ['-B', files('reference.py'), 'signatures', root], suite: 'docs')
test('signature_drift', python, args: ['-B', files('signature_drift.py')], suite: 'docs')

# The names in an adapter's header are compared only where its library is installed.
peer_flags = [get_variable('halide_flags', []), get_variable('llvm_flags', []), get_variable('mlir_flags', [])]
test(
  'reference_names',
  python,
  args: ['-B', files('reference.py'), 'names', root, peer_flags],
  suite: 'docs',
  timeout: 120,
)
