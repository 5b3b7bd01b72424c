// The plugin's rules, compiled once, for programs that link to it.
#pragma once

#include <graft/adapt/llvm.hpp>

namespace llvm_pass {

bool search_peepholes(graft::attempt<graft::llvm_full_traits>& attempt);

}  // namespace llvm_pass
