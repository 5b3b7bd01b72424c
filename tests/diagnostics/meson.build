# Each build checks the messages of its own compiler.
checker = [files('run.py'), '--include', meson.project_source_root() / 'include']
foreach case : run_command(python, '-B', 'run.py', '--list', check: true).stdout().split()
  test(
    case,
    python,
    args: ['-B', checker, case, '--', compiler.cmd_array()],
    suite: 'diagnostics',
    timeout: 300,
  )
endforeach
