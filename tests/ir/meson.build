sources = files(
  'arena.cpp',
  'arithmetic.cpp',
  'equal.cpp',
  'hostile.cpp',
  'print.cpp',
  'requirements.cpp',
  'visit.cpp',
  'walk.cpp',
)
test('ir', executable('ir_tests', sources, dependencies: test_dep), suite: 'ir', timeout: 300)
