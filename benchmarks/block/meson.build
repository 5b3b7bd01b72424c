executable('lists', 'lists.cpp', dependencies: benchmark_dep, build_by_default: false)
