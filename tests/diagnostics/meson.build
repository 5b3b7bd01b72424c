include = meson.project_source_root() / 'include'

# g++ says the same with a precompiled header. Clang would add a line, and lengthen every path.
head_start = []
head_start_flags = []
if compiler.get_id() == 'gcc'
  head_start = custom_target(
    input: 'head_start.hpp',
    output: 'head_start.hpp.gch',
    depfile: 'head_start.d',
    command: [
      compiler.cmd_array(),
      ['-std=c++20', '-I', '@SOURCE_ROOT@/include', '-MD', '-MF', '@DEPFILE@', '-MT', '@OUTPUT@'],
      ['@INPUT@', '-o', '@OUTPUT@'],
    ],
  )
  head_start_flags = ['-include', meson.current_build_dir() / 'head_start.hpp']
endif

# Each build checks the messages of its own compiler.
foreach case : run_command(python, '-B', 'run.py', '--list', check: true).stdout().split()
  test(
    case,
    python,
    args: ['-B', files('run.py'), '--include', include, case, '--', compiler.cmd_array(), head_start_flags],
    depends: head_start,
    suite: 'diagnostics',
    timeout: 300,
  )
endforeach
