// What memory threading asks of types: their parameters, and where they hold a memory token.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <graft/graph/substitute.hpp>

namespace graft::graph::detail {

// How many components a domain has. Nothing if it is one parameter that stands alone.
template <class Ir>
std::optional<std::size_t> component_count(const Ir& ir, node_t<Ir> type) {
  if (is<ops::tuple_type>(ir, type)) return ir.arity(type);
  if (is<ops::array_type>(ir, type)) return ir.literal_index(ir.operand(type, 0));
  return std::nullopt;
}

template <class Ir>
std::size_t parameter_count(const Ir& ir, node_t<Ir> domain) {
  return component_count(ir, domain).value_or(1);
}

template <class Ir>
node_t<Ir> parameter_type(const Ir& ir, node_t<Ir> domain, std::size_t index) {
  if (!component_count(ir, domain)) return domain;
  return ir.operand(domain, is<ops::tuple_type>(ir, domain) ? index : 1);
}

template <class Ir>
node_t<Ir> domain_of(const Ir& ir, node_t<Ir> callee) {
  return ir.operand(ir.type_of(callee), 0);
}

template <class Ir>
bool is_memory_type(const Ir& ir, node_t<Ir> type) {
  return type != node_t<Ir>{} && ir.is_memory(type);
}

template <class Ir>
bool is_continuation_type(const Ir& ir, node_t<Ir> type) {
  return type != node_t<Ir>{} && is<ops::function_type>(ir, type) && ir.is_continuation(type);
}

template <class Ir>
bool starts_with_memory(const Ir& ir, node_t<Ir> domain) {
  if (parameter_count(ir, domain) == 0) return false;
  const node_t<Ir> first = parameter_type(ir, domain, 0);
  return is_memory_type(ir, first) ||
         (first != node_t<Ir>{} && is<ops::tuple_type>(ir, first) && ir.arity(first) != 0 &&
          is_memory_type(ir, ir.operand(first, 0)));
}

template <class Ir>
bool lacks_memory(const Ir& ir, node_t<Ir> type) {
  return is_continuation_type(ir, type) && !starts_with_memory(ir, ir.operand(type, 0));
}

// Does not count on the IR to fold a projection of a literal tuple.
template <class Ir>
node_t<Ir> component(const Ir& ir, world_t<Ir>& world, node_t<Ir> whole, std::size_t index) {
  if (is<ops::tuple>(ir, whole)) return ir.operand(whole, index);
  return ir.make_projection(world, whole, index);
}

// One of the parameters for which a variable or an argument of this domain stands.
template <class Ir>
node_t<Ir> parameter(const Ir& ir, world_t<Ir>& world, node_t<Ir> domain, node_t<Ir> whole,
                     std::size_t index) {
  return component_count(ir, domain) ? component(ir, world, whole, index) : whole;
}

// Fills `wide` with the memory type and then the components of the mutable `narrow`.
template <class Ir>
void fill_shifted(const Ir& ir, world_t<Ir>& world, node_t<Ir> narrow, node_t<Ir> wide) {
  using node = node_t<Ir>;
  ir.set_operand(world, wide, 0, ir.memory_type(world));
  free_variable_cache<Ir> cache(ir);
  std::vector<node> filled;
  for (std::size_t index = 0; index < ir.arity(narrow); ++index) {
    const replacement<node> shift{ir.variable_of(world, narrow),
                                  ir.make_tuple(world, std::span<const node>(filled))};
    const node type =
        substitution<Ir>(world, cache, {&shift, 1}, filled).apply(ir.operand(narrow, index));
    ir.set_operand(world, wide, index + 1, type);
    filled.push_back(ir.make_projection(world, ir.variable_of(world, wide), index + 1));
  }
}

// The components of a tuple are evaluated by rank, and within a rank from left to right.
enum class rank : std::uint8_t { value, memory, continuation };
inline constexpr rank ranks[] = {rank::value, rank::memory, rank::continuation};

// Searches the types of one world for memory: depth first through tuple types, never in arrays.
template <class Ir>
class memory_finder {
 public:
  using node = node_t<Ir>;

  explicit memory_finder(const Ir& ir) : ir_(ir) {}

  bool holds_memory(node type) {
    if (type == node{}) return false;
    return ir_.is_memory(type) || (is<ops::tuple_type>(ir_, type) && first_holder(type) != none);
  }

  // An IR may give a literal tuple of tokens an array type, which is not searched.
  bool has_token(node value) {
    return holds_memory(ir_.type_of(value)) ||
           (is<ops::tuple>(ir_, value) && ir_.arity(value) != 0 &&
            holds_memory(ir_.type_of(ir_.operand(value, 0))));
  }

  // The first token in a value whose type holds memory.
  node token_in(world_t<Ir>& world, node value) {
    while (!ir_.is_memory(ir_.type_of(value))) {
      value = component(ir_, world, value, first_holder(ir_.type_of(value)));
    }
    return value;
  }

  rank rank_of(node value) {
    const node type = ir_.type_of(value);
    if (holds_memory(type)) return rank::memory;
    return is_continuation_type(ir_, type) ? rank::continuation : rank::value;
  }

 private:
  std::uint32_t first_holder(node type) {
    if (const std::uint32_t* known = holders_.find(key_of(ir_, type))) return *known;
    // A type counts as empty while it is searched, which ends cycles.
    std::vector<std::pair<node, std::uint32_t>> path{{type, 0}};
    holders_.insert(key_of(ir_, type), none);
    while (!path.empty()) {
      const auto [outer, index] = path.back();
      if (index == ir_.arity(outer)) {
        path.pop_back();
        continue;
      }
      const node inner = ir_.operand(outer, index);
      const bool nested = inner != node{} && is<ops::tuple_type>(ir_, inner);
      if (nested && holders_.insert(key_of(ir_, inner), none)) {
        path.emplace_back(inner, 0);
      } else if (nested ? *holders_.find(key_of(ir_, inner)) != none : is_memory_type(ir_, inner)) {
        *holders_.find(key_of(ir_, outer)) = index;
        path.pop_back();
      } else {
        ++path.back().second;
      }
    }
    return *holders_.find(key_of(ir_, type));
  }

  const Ir& ir_;
  node_map<Ir, std::uint32_t> holders_;
};

}  // namespace graft::graph::detail
