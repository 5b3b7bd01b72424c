// Finds continuations that cross between threaded code and code whose types are fixed: pinned
// functions and primitives. One side would pass memory, and the other would not expect it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <graft/graph/detail/survey.hpp>
#include <graft/graph/phase.hpp>

namespace graft::graph::detail {

template <class Ir>
std::string shown_name(const Ir& ir, node_t<Ir> node) {
  if (node == node_t<Ir>{} || name_of(ir, node).empty()) return "(unnamed)";
  return std::string(name_of(ir, node));
}

template <class Ir>
phase_error fault_of(const Ir& ir, node_t<Ir> culprit, const char* what) {
  const std::string name = shown_name(ir, culprit);
  return {"function '" + name + "' " + what, name, {}};
}

// The analyses count on each variable being used inside its binder.
template <class Ir>
std::optional<phase_error> check_scopes(const Ir& ir, const survey<Ir>& surveyed) {
  for (std::uint32_t root = 0; root < surveyed.graph.root_count(); ++root) {
    if (surveyed.facts[root].open || surveyed.home[root] != whole_world) {
      return fault_of(ir, surveyed.graph[root], "is a root, but has a free variable");
    }
  }
  if (surveyed.stray_variable == node_t<Ir>{}) return std::nullopt;
  return fault_of(ir, ir.binder_of(surveyed.stray_variable), "has a parameter used outside it");
}

template <class Ir>
class boundary {
 public:
  using node = node_t<Ir>;

  boundary(const Ir& ir, const survey<Ir>& surveyed) : ir_(ir), survey_(surveyed) {}

  // The pinned function or primitive that dictates the type of a value, if that matters.
  node fixed_by(node value) const {
    if (!survey_.has_continuation(ir_.type_of(value))) return {};
    while (is<ops::call>(ir_, value) || is<ops::projection>(ir_, value)) {
      const node only = selected_component(ir_, value);
      value = only != node{} ? only : ir_.operand(value, 0);
    }
    return is_pinned(value) || ir_.is_primitive(value) ? value : node{};
  }

  // `value` is used in the pinned function `owner`.
  std::optional<phase_error> check_capture(node owner, node value) const {
    if (!survey_.has_continuation(ir_.type_of(value))) return std::nullopt;
    while (is<ops::projection>(ir_, value)) value = ir_.operand(value, 0);
    if (!is<ops::variable>(ir_, value)) return std::nullopt;
    const node binder = ir_.binder_of(value);
    if (!is<ops::function>(ir_, binder) || is_pinned(binder)) return std::nullopt;
    return crossing("pinned function '", owner, "' captures a continuation of threaded function '",
                    binder);
  }

  // Threaded code in `owner` uses `value` other than by calling it or giving it to a primitive.
  std::optional<phase_error> check_escape(node owner, node value) const {
    const node source = fixed_by(value);
    if (source == node{}) return std::nullopt;
    if (ir_.is_primitive(source) && !would_change(ir_.type_of(value))) return std::nullopt;
    return crossing("threaded function '", owner,
                    ir_.is_primitive(source) ? "' passes on a continuation from primitive '"
                                             : "' passes on a continuation from pinned function '",
                    source);
  }

  // Threaded code in `owner` gives `value` to `receiver`, a pinned function or a primitive.
  std::optional<phase_error> check_passed(node owner, node value, node receiver) const {
    if (!survey_.has_continuation(ir_.type_of(value)) || fixed_by(value) != node{}) {
      return std::nullopt;
    }
    if (ir_.is_primitive(receiver) && !would_change(ir_.type_of(value))) return std::nullopt;
    return crossing("threaded function '", owner,
                    ir_.is_primitive(receiver) ? "' passes a continuation to primitive '"
                                               : "' passes a continuation to pinned function '",
                    receiver);
  }

 private:
  bool is_pinned(node value) const {
    const node_facts& facts = survey_.facts[survey_.graph.index_of(value)];
    return facts.function && facts.pinned;
  }

  // Whether threading adds memory anywhere in a type.
  bool would_change(node type) const {
    bool found = false;
    search_from(ir_, type, [&](node part) {
      found = found || lacks_memory(ir_, part);
      return !found && survey_.has_continuation(part);
    });
    return found;
  }

  phase_error crossing(const char* before, node first, const char* between, node second) const {
    phase_error error{before, shown_name(ir_, first), shown_name(ir_, second)};
    error.message.append(error.function).append(between).append(error.other).append("'");
    return error;
  }

  const Ir& ir_;
  const survey<Ir>& survey_;
};

}  // namespace graft::graph::detail
