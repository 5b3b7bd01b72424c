// Rules that the checks lower for themselves, each into as much room as it needs.
#pragma once

#include <cstddef>

#include <graft/detail/lower/fit.hpp>
#include <graft/ir/detail/config.hpp>

namespace graft::detail::check {

// Unlike a vector's, its elements cost a constant evaluation nothing until they are written.
template <class T>
struct zeroed_array {
  constexpr explicit zeroed_array(int count) : first(new T[static_cast<std::size_t>(count)]()) {}
  zeroed_array(const zeroed_array&) = delete;
  zeroed_array& operator=(const zeroed_array&) = delete;
  constexpr ~zeroed_array() { delete[] first; }

  T* first;
};

template <class = on_demand>
class basic_heap_rule : public resolved::rule {
 public:
  constexpr basic_heap_rule(const syntax* nodes, int size)
      : rule{},
        room(resolved::room_for(nodes, size)),
        variants_(room.variants),
        parts_(room.parts) {
    variants = variants_.first;
    all_parts = parts_.first;
    resolved::lowering(nodes, size, *this).run();
  }

  resolved::room room;

 private:
  zeroed_array<resolved::variant> variants_;
  zeroed_array<resolved::part> parts_;
};
using heap_rule = basic_heap_rule<>;

// The pattern of an `all` or an `any`, as the rule of its own that the matcher runs.
template <class = on_demand>
class basic_lowered_fit {
  zeroed_array<syntax> nodes_;

 public:
  constexpr basic_lowered_fit(const resolved::rule& outer, const resolved::part& fit)
      : nodes_(fit_size(outer.written, fit)),
        rule(nodes_.first,
             static_cast<int>(write_fit(outer.written, outer, fit, nodes_.first) - nodes_.first)) {}

  heap_rule rule;
};
using lowered_fit = basic_lowered_fit<>;

}  // namespace graft::detail::check
