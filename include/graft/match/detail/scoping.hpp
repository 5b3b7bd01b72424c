// Keeps a rule from moving a capture across a binder in a way that changes what its names mean.
#pragma once

#include <graft/match/detail/run_step.hpp>

namespace graft::detail {

// Whether a root of this kind must exist as a node before rules are tried on it.
template <class Ir, class Kind>
inline constexpr bool root_binds = false;

// Whether `scopes_allow` has anything to check for the variant.
template <const auto& Rules, int Rule, int Variant, class Ir>
inline constexpr bool crosses_binders = false;

// Runs after the guards. Every position that the variant tests or binds is in `regs`.
template <const auto& Rules, int Rule, int Variant, class At, class Ir>
constexpr bool scopes_allow(const At& at, const registers<Ir>& regs, int arm);

}  // namespace graft::detail
