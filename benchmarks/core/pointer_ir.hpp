// The leanest IR that there could be, so that it hides none of the matcher's cost: plain nodes in
// a bump allocator, with one node for each name.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <graft/ir/traits.hpp>

namespace lean {

enum class Kind : std::uint8_t { number, name, add, sub, mul, div, mod, min, max };

struct Node {
  Kind kind;
  std::int64_t value;
  const Node* left;
  const Node* right;
};

struct Pool {
  std::vector<Node> nodes = std::vector<Node>(std::size_t{1} << 18U);
  Node* next = nodes.data();

  const Node* make(Kind kind, const Node* left, const Node* right) {
    return &(*next++ = {kind, 0, left, right});
  }
  const Node* leaf(Kind kind, std::int64_t value) {
    return &(*next++ = {kind, value, nullptr, nullptr});
  }
};

struct traits {
  using node = const Node*;
  using kinds =
      graft::kinds<graft::kind<graft::ops::constant, Kind::number>,
                   graft::kind<graft::ops::variable, Kind::name>,
                   graft::kind<graft::ops::add, Kind::add>, graft::kind<graft::ops::sub, Kind::sub>,
                   graft::kind<graft::ops::mul, Kind::mul>, graft::kind<graft::ops::div, Kind::div>,
                   graft::kind<graft::ops::mod, Kind::mod>, graft::kind<graft::ops::min, Kind::min>,
                   graft::kind<graft::ops::max, Kind::max>>;
  using arithmetic = graft::integer_arithmetic<std::int64_t, graft::division::truncating>;
  static constexpr bool pure = true;
  static constexpr bool hash_consed = true;  // both sides compare repeated captures by address

  Pool* pool;

  static Kind kind(node n) { return n->kind; }
  static node operand(node n, std::size_t index) { return index == 0 ? n->left : n->right; }
  static bool same_payload(node first, node second) { return first->value == second->value; }
  static std::int64_t value_of(node n) { return n->value; }
  static std::string label(node n) {
    return n->kind == Kind::name ? "v" + std::to_string(n->value) : "";
  }
  node build(Kind own, std::span<node> all, graft::site<node> /*where*/) const {
    return pool->make(own, all[0], all[1]);
  }
  node rebuild(node old, std::span<node> all) const {
    return pool->make(old->kind, all[0], all[1]);
  }
  node make_constant(std::int64_t value, graft::site<node> /*where*/) const {
    return pool->leaf(Kind::number, value);
  }
};

}  // namespace lean
