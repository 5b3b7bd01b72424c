executable('egraph_workloads', 'workloads.cpp', dependencies: benchmark_dep, build_by_default: false)
