// Finds and replaces the memory tokens in values of the new world.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include <graft/graph/detail/memory_types.hpp>

GRAFT_BEGIN_COROUTINES
namespace graft::graph::detail {

template <class Ir>
class tokens {
 public:
  using node = node_t<Ir>;

  tokens(const Ir& ir, world_t<Ir>& world) : ir_(ir), world_(world), types_(ir) {}

  std::optional<node> first_in(node value) {
    if (!types_.holds_memory(ir_.type_of(value))) return std::nullopt;
    return types_.token_in(world_, value);
  }

  // No node if the function takes no token.
  node first_parameter(node stub) {
    const node domain = domain_of(ir_, stub);
    for (std::size_t i = 0; i < parameter_count(ir_, domain); ++i) {
      if (types_.holds_memory(parameter_type(ir_, domain, i))) {
        const node whole = ir_.variable_of(world_, stub);
        return types_.token_in(world_, parameter(ir_, world_, domain, whole, i));
      }
      if (is<ops::array_type>(ir_, domain)) break;
    }
    return {};
  }

  // The value with `memory` in the place of each of its tokens.
  task<node> replaced(node value, node memory) {
    if (is_memory_type(ir_, ir_.type_of(value))) return memory;
    if (!types_.has_token(value)) return value;
    return replaced_components(value, memory);
  }

  // The argument that passes `memory` alone. No node if the callee takes something else.
  node sole_argument(node callee, node memory) const {
    const node domain = domain_of(ir_, callee);
    if (parameter_count(ir_, domain) != 1 || !ir_.is_memory(parameter_type(ir_, domain, 0))) {
      return {};
    }
    if (ir_.is_memory(domain)) return memory;
    return ir_.make_tuple(world_, std::span<const node>(&memory, 1));
  }

 private:
  task<node> replaced_components(node value, node memory) {
    const std::size_t count = ir_.arity(is<ops::tuple>(ir_, value) ? value : ir_.type_of(value));
    operand_buffer<node> parts(operands_, count);
    bool changed = false;
    for (std::size_t i = 0; i < count; ++i) {
      const node before = component(ir_, world_, value, i);
      const node after = co_await replaced(before, memory);
      changed = changed || after != before;
      parts.set(i, after);
    }
    co_return changed ? ir_.make_tuple(world_, parts.all()) : value;
  }

  const Ir& ir_;
  world_t<Ir>& world_;
  memory_finder<Ir> types_;
  stack<node> operands_;
};

}  // namespace graft::graph::detail
GRAFT_END_COROUTINES
