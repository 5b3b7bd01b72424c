// The two forms of an owned tree, for any `Head`: behind `std::unique_ptr`, and by value with boxed
// operands. Reading a node that has been moved away throws.
#pragma once

#include <cstddef>
#include <iterator>
#include <memory>
#include <span>
#include <stdexcept>
#include <utility>
#include <variant>
#include <vector>

namespace support::owned {

struct tally {
  std::size_t live = 0;
  std::size_t clones = 0;  // of nodes
};
inline tally& counts() {
  static tally own;
  return own;
}

struct counted {
  counted() { ++counts().live; }
  counted(counted&& /*other*/) noexcept : counted() {}
  counted& operator=(counted&& /*other*/) noexcept { return *this; }
  ~counted() { --counts().live; }
};

[[noreturn]] inline void fail_on_moved() {
  throw std::logic_error("a node was read after it was moved");
}

template <class Head>
struct pointed_node : Head {
  std::vector<std::unique_ptr<pointed_node>> operands;
  counted mark{};
};

template <class Head>
struct by_pointer {
  using node = std::unique_ptr<pointed_node<Head>>;
  using view = const node*;
  static constexpr bool owns_operands = true;

  static std::size_t arity(view n) { return (*n)->operands.size(); }
  static view operand(view n, std::size_t index) { return &(*n)->operands.at(index); }

  static bool is_gone(view n) { return *n == nullptr; }
  static Head& head(view n) {
    if (is_gone(n)) fail_on_moved();
    return **n;
  }
  static node make(Head own, std::span<node> operands) {
    return std::make_unique<pointed_node<Head>>(pointed_node<Head>{
        std::move(own),
        {std::make_move_iterator(operands.begin()), std::make_move_iterator(operands.end())}});
  }
  // Where the operands are, which a move of the node does not change.
  static const void* address(view n) { return n->get(); }
};

template <class Head>
struct valued_node {
  struct gone {};
  struct pair {
    std::unique_ptr<valued_node> left;
    std::unique_ptr<valued_node> right;
  };

  valued_node(Head own, std::variant<gone, pair, std::vector<valued_node>> below)
      : head(std::move(own)), operands(std::move(below)) {}
  valued_node(valued_node&& other) noexcept
      : head(std::move(other.head)), operands(std::exchange(other.operands, gone{})) {}
  valued_node& operator=(valued_node&& other) noexcept {
    head = std::move(other.head);
    operands = std::exchange(other.operands, gone{});
    return *this;
  }
  ~valued_node() = default;

  mutable Head head;
  std::variant<gone, pair, std::vector<valued_node>> operands;
  counted mark;
};

template <class Head>
struct by_value {
  using node = valued_node<Head>;
  using view = const node*;
  static constexpr bool owns_operands = true;

  static node placeholder() { return {{}, typename node::gone{}}; }
  static std::size_t arity(view n) {
    if (const auto* many = std::get_if<2>(&n->operands)) return many->size();
    return is_gone(n) ? 0 : 2;
  }
  static view operand(view n, std::size_t index) {
    if (const auto* two = std::get_if<1>(&n->operands))
      return (index == 0 ? two->left : two->right).get();
    return &std::get<2>(n->operands).at(index);
  }

  static bool is_gone(view n) { return n->operands.index() == 0; }
  static Head& head(view n) {
    if (is_gone(n)) fail_on_moved();
    return n->head;
  }
  static node make(Head own, std::span<node> operands) {
    if (operands.size() == 2) {
      return {std::move(own), typename node::pair{std::make_unique<node>(std::move(operands[0])),
                                                  std::make_unique<node>(std::move(operands[1]))}};
    }
    return {std::move(own), std::vector<node>(std::make_move_iterator(operands.begin()),
                                              std::make_move_iterator(operands.end()))};
  }
  static const void* address(view n) { return arity(n) == 0 ? nullptr : operand(n, 0); }
};

// For a hook that could well be written to ask the operands.
template <class Form>
auto& whole_head(typename Form::view n) {
  auto& own = Form::head(n);
  for (std::size_t i = 0; i < Form::arity(n); ++i) {
    if (Form::is_gone(Form::operand(n, i))) fail_on_moved();
  }
  return own;
}

}  // namespace support::owned
