project(
  'graft',
  'cpp',
  version: '1.1.0',
  meson_version: '>= 1.0',
  default_options: [
    'cpp_std=c++20',
    'warning_level=3',
    'buildtype=plain',
    'pkgconfig.relocatable=true',
  ],
)

# Only Boost's headers are used, but Meson finds no Boost that lacks libraries. So look for the
# headers where BOOST_INCLUDEDIR or BOOST_ROOT says, which Meson keeps as these properties, or else
# on the compiler's own path.
boost_dep = dependency('boost', version: '>= 1.74', required: false)
if not boost_dep.found()
  boost_flags = []
  boost_roots = []
  boost_roots += meson.get_external_property('boost_includedir', [])
  boost_roots += meson.get_external_property('boost_root', [])
  foreach root : boost_roots
    foreach folder : [root / 'include', root]
      if boost_flags == [] and import('fs').is_file(folder / 'boost' / 'version.hpp')
        boost_flags = ['-isystem' + folder]
      endif
    endforeach
  endforeach
  if not meson.get_compiler('cpp').compiles(
    '#include <boost/version.hpp>\nstatic_assert(BOOST_VERSION >= 107400, "");',
    args: boost_flags,
    name: 'the headers of Boost 1.74 or later',
  )
    error('graft needs the headers of Boost 1.74 or later. Set BOOST_ROOT to the folder that holds boost/.')
  endif
  boost_dep = declare_dependency(compile_args: boost_flags)
endif
graft_dep = declare_dependency(include_directories: 'include', dependencies: boost_dep)
meson.override_dependency('graft', graft_dep)

if meson.is_subproject()
  subdir_done()
endif

subdir('packaging')

# `meson install` first builds every test, so nothing is declared unless it is asked for.
with_examples = get_option('examples') or get_option('tests') or get_option('benchmarks')
summary(
  {
    'examples': with_examples,
    'tests': get_option('tests'),
    'benchmarks': get_option('benchmarks'),
  },
  section: 'Built on request, as with -Dtests=true',
  bool_yn: true,
)
if not with_examples
  subdir_done()
endif

compiler = meson.get_compiler('cpp')
python = find_program('python3')
threads_dep = dependency('threads')

# Both are found by header and library name: their CMake packages need cmake and a C compiler.
halide_dep = disabler()
if get_option('halide').allowed()
  halide_flags = ['-isystem', get_option('halide_include')]
  halide_library = compiler.find_library(get_option('halide_library'), required: get_option('halide'))
  if halide_library.found() and compiler.has_header('Halide.h', args: halide_flags, required: get_option('halide'))
    halide_dep = declare_dependency(compile_args: halide_flags, dependencies: halide_library)
  endif
endif
llvm_dep = disabler()
llvm_config = find_program('llvm-config-19', required: get_option('llvm'))
if llvm_config.found()
  llvm_include = run_command(llvm_config, '--includedir', check: true).stdout().strip()
  llvm_libdir = run_command(llvm_config, '--libdir', check: true).stdout().strip()
  llvm_flags = ['-isystem', llvm_include]
  if compiler.has_header('llvm/IR/Value.h', args: llvm_flags, required: get_option('llvm'))
    llvm_dep = declare_dependency(
      compile_args: llvm_flags,
      dependencies: compiler.find_library('LLVM-19', dirs: llvm_libdir),
    )
  endif
endif
# MLIR is installed beside its LLVM.
mlir_dep = disabler()
mlir_config = find_program('llvm-config-19', required: get_option('mlir'))
if mlir_config.found()
  mlir_libdir = run_command(mlir_config, '--libdir', check: true).stdout().strip()
  mlir_flags = ['-isystem', run_command(mlir_config, '--includedir', check: true).stdout().strip()]
  if compiler.has_header('mlir/IR/Value.h', args: mlir_flags, required: get_option('mlir'))
    mlir_dep = declare_dependency(
      compile_args: mlir_flags,
      link_args: '-Wl,-rpath,' + mlir_libdir,
      dependencies: [
        compiler.find_library('MLIR', dirs: mlir_libdir, required: get_option('mlir'), disabler: true),
        compiler.find_library('LLVM-19', dirs: mlir_libdir),
      ],
    )
  endif
endif
z3_dep = dependency('z3', required: get_option('z3'), disabler: true)
gmp_dep = dependency('gmpxx', required: get_option('gmp'), disabler: true)

subdir('examples')
if get_option('tests')
  subdir('tests')
endif
if get_option('benchmarks')
  subdir('benchmarks')
endif
