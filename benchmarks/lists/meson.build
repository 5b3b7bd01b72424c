executable('list_cancel', 'cancel.cpp', dependencies: benchmark_dep, build_by_default: false)
executable('list_collect', 'collect.cpp', dependencies: benchmark_dep, build_by_default: false)
