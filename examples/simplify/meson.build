# A library, so that the tests share the one compiled copy of the rules.
simplify_dep = declare_dependency(
  dependencies: example_dep,
  link_with: static_library(
    'simplify',
    files(
      'analysis.cpp',
      'assuming.cpp',
      'gathering.cpp',
      'hunches.cpp',
      'inspect.cpp',
      'parser.cpp',
      'passes.cpp',
      'saturating.cpp',
      'search.cpp',
      'simplifier.cpp',
    ),
    dependencies: example_dep,
    override_options: example_options,
    pic: false,  # position-independent code could not inline one function into another
  ),
)
graft_simplify = executable(
  'graft-simplify',
  'main.cpp',
  dependencies: simplify_dep,
  override_options: example_options,
)
