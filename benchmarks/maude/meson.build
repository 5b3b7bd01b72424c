executable('maude_systems', 'systems.cpp', dependencies: benchmark_dep, build_by_default: false)
