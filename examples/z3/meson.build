# A library, so that the tests share the one compiled copy of the rules. It keeps exceptions, by
# which Z3 and Boost.Multiprecision report errors.
smt_dep = declare_dependency(
  dependencies: [example_dep, z3_dep],
  link_with: static_library('smt', 'simplifier.cpp', dependencies: [example_dep, z3_dep]),
)
graft_z3 = executable('graft-z3', 'main.cpp', dependencies: smt_dep)
