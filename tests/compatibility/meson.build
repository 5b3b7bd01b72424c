releases = {
  '1.0': ['binders', 'blocks', 'checks', 'graphs', 'own_ir', 'rule_language'],
  '1.1': ['assumptions', 'lists', 'search'],
}
foreach release, programs : releases
  test(
    'unedited-' + release,
    python,
    args: ['-B', files('unedited.py'), meson.current_source_dir() / release],
    suite: 'compatibility',
  )
  foreach program : programs
    name = program + '-' + release
    test(
      name,
      executable(name.underscorify(), release / program + '.cpp', dependencies: graft_dep),
      suite: 'compatibility',
    )
  endforeach
endforeach
