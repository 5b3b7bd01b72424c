executable('graph_scaling', 'scaling.cpp', dependencies: benchmark_dep, build_by_default: false)
