// Finds traits that contradict themselves, by trying their hooks on sample terms. For test
// programs.
//
//   const graft::traits_report report = graft::check_traits({sum, call, let});
//   if (!report.passed()) std::fputs(report.text().c_str(), stderr);
#pragma once

#include <initializer_list>
#include <iterator>
#include <type_traits>

#include <graft/check/detail/traits_binding.hpp>
#include <graft/check/detail/traits_building.hpp>
#include <graft/check/detail/traits_cloning.hpp>
#include <graft/check/detail/traits_reading.hpp>
#include <graft/check/traits_report.hpp>

namespace graft {
namespace detail::check {

// The check borrows the samples, so the range must hold them.
template <class Range>
concept sample_range = std::is_lvalue_reference_v<
    std::iter_reference_t<decltype(std::begin(std::declval<const Range&>()))>>;

template <class Range>
using sample_of = std::remove_cvref_t<decltype(*std::begin(std::declval<const Range&>()))>;

}  // namespace detail::check

/// Checks each layer that the traits have, on every node of the samples. It builds nodes beside
/// them, and takes those back if the traits have a `rollback`.
template <detail::check::sample_range Samples,
          readable_ir Ir = ir_traits<detail::check::sample_of<Samples>>>
traits_report check_traits(const Samples& samples, const Ir& ir = {}) {
  using namespace detail::check;
  sample_index<Ir> index(ir);
  for (const auto& sample : samples) index.add(sample);
  // Past a wrong kind or arity, a hook could read out of bounds. Past two nodes with one identity,
  // other findings would be echoes.
  if (index.is_safe_to_read()) {
    // Building changes the counts of uses, so reading goes first.
    reading_check<Ir>(index).run();
    if constexpr (buildable_ir<Ir>) building_check<Ir>(index).run();
    if constexpr (binder_ir<Ir>) binding_check<Ir>(index).run();
  }
  traits_report report = index.report();
  if constexpr (!typed_ir<Ir> && requires { requires Ir::keeps_root_type; }) {
    report.findings.push_back(
        {"keeps_root_type", "has no effect without the types layer: `type` and `type_of`"});
  }
  return report;
}

/// An owned tree's traits must be able to clone. A faulty clone is reported as `own`.
template <detail::check::sample_range Samples,
          readable_ir Ir = ir_traits<detail::check::sample_of<Samples>>>
  requires owned_ir<Ir>
traits_report check_traits(const Samples& samples, const Ir& ir = {}) {
  return graft::check_traits(samples, detail::check::cloning_traits<Ir>{{ir}});
}

template <class Node, readable_ir Ir = ir_traits<Node>>
traits_report check_traits(std::initializer_list<Node> samples, const Ir& ir = {}) {
  return graft::check_traits<std::initializer_list<Node>, Ir>(samples, ir);
}

}  // namespace graft
