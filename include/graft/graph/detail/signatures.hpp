// Adds memory to domains, arguments and parameter lists, in the new world.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <graft/graph/detail/memory_types.hpp>

namespace graft::graph::detail {

template <class Ir>
class signatures {
 public:
  using node = node_t<Ir>;

  // An array in a domain is written out, so its length needs a bound.
  static constexpr std::size_t max_parameters = std::size_t{1} << 20U;

  signatures(const Ir& ir, world_t<Ir>& world) : ir_(ir), world_(world) {}

  // The domain with memory in front.
  node widen(node domain) {
    if (is<ops::tuple_type>(ir_, domain) && ir_.is_mutable(domain)) return widen_dependent(domain);
    std::vector<node> types{ir_.memory_type(world_)};
    for (std::size_t i = 0; i < parameter_count(ir_, domain); ++i) {
      types.push_back(parameter_type(ir_, domain, i));
    }
    return ir_.make_tuple_type(world_, std::span<const node>(types));
  }

  // Completes the domain that was made from this type before it was filled, if there is one.
  bool finish(node narrow) {
    const node* wide = widened_.find(key_of(ir_, narrow));
    if (wide != nullptr && is_filled(ir_, narrow)) fill_shifted(ir_, world_, narrow, *wide);
    return wide != nullptr;
  }

  // The argument for a widened domain.
  node prepend(node memory, node old_domain, node argument) const {
    std::vector<node> values{memory};
    for (std::size_t i = 0; i < parameter_count(ir_, old_domain); ++i) {
      values.push_back(parameter(ir_, world_, old_domain, argument, i));
    }
    return ir_.make_tuple(world_, std::span<const node>(values));
  }

  node parameter_of(node stub, std::size_t index) const {
    return parameter(ir_, world_, domain_of(ir_, stub), ir_.variable_of(world_, stub), index);
  }

  // What stands for the variable of `old`, now that its stub has memory in front.
  node without_memory(node old, node stub) const {
    if (!component_count(ir_, domain_of(ir_, old))) return parameter_of(stub, 1);
    std::vector<node> values;
    values.reserve(parameter_count(ir_, domain_of(ir_, old)));
    for (std::size_t i = 0; i < parameter_count(ir_, domain_of(ir_, old)); ++i) {
      values.push_back(parameter_of(stub, i + 1));
    }
    return ir_.make_tuple(world_, std::span<const node>(values));
  }

  // Moves the names of parameters or components up by one.
  void shift_names(node old, std::size_t count, node stub) const {
    if constexpr (requires { ir_.set_parameter_name(world_, stub, count, std::string_view{}); }) {
      for (std::size_t i = 0; i < count; ++i) {
        ir_.set_parameter_name(world_, stub, i + 1, ir_.parameter_name(old, i));
      }
      ir_.set_parameter_name(world_, stub, 0, "m");
    }
  }

 private:
  node widen_dependent(node domain) {
    if (const node* known = widened_.find(key_of(ir_, domain))) return *known;
    const node wide = ir_.make_stub(world_, domain, ir_.type_of(domain), ir_.arity(domain) + 1);
    shift_names(domain, ir_.arity(domain), wide);
    widened_.insert(key_of(ir_, domain), wide);
    finish(domain);
    return wide;
  }

  const Ir& ir_;
  world_t<Ir>& world_;
  node_map<Ir, node> widened_;
};

}  // namespace graft::graph::detail
