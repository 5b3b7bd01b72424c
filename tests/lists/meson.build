generated = custom_target(
  input: 'generate_lists.py',
  output: 'generated_lists.hpp',
  depend_files: files('list_model.py'),
  command: [python, '-B', '@INPUT@', '@OUTPUT@'],
)
sources = [files('lists.cpp', 'reference.cpp', 'words.cpp'), generated]
test('lists', executable('list_tests', sources, dependencies: test_dep), suite: 'lists', timeout: 300)
