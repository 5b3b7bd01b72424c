// The memory of the hostile test IR. A freed address is the next to be handed out, a rollback frees
// nodes whoever holds them, and reading a freed node throws.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <graft/ir/scalar.hpp>

namespace support::hostile {

struct Node;

// A pointer that can tell whether its node has been freed. It owns nothing.
struct Borrowed {
  Node* address = nullptr;
  std::uint64_t serial = 0;

  bool is_alive() const;
  const Node* operator->() const {
    if (!is_alive()) throw std::logic_error("a node was used after it was freed or moved from");
    return address;
  }
};

// Counts a reference. Once a rollback has freed its node, it can only be copied and destroyed.
class Expr {
 public:
  Expr() = default;
  explicit Expr(Borrowed node);
  Expr(const Expr& other) : Expr(other.node_) {}
  Expr(Expr&& other) noexcept : node_(std::exchange(other.node_, {})) {}
  Expr& operator=(Expr other) noexcept {
    std::swap(node_, other.node_);
    return *this;
  }
  ~Expr();

  Borrowed get() const { return node_; }
  const Node* operator->() const { return node_.operator->(); }
  bool operator==(const Expr& other) const { return node_.serial == other.node_.serial; }

 private:
  Borrowed node_;
};

// What a node is, apart from its operands.
struct Head {
  std::size_t kind = 0;
  graft::scalar_type type = graft::int_type();
  std::int64_t bits = 0;
  std::string label{};               // a variable's name, a callee, or `names` with dots between
  std::vector<std::string> names{};  // those that a binder binds
  int line = 0;
  bool effects = false;  // of the whole subterm
};

struct Node : Head {
  std::vector<Expr> operands;
  Expr wrapped;  // A wrapper has a copy of this node's head, and no operands of its own.
  std::size_t users = 0;
  std::size_t references = 0;
  std::uint64_t serial = 0;  // counts the nodes of a thread from 1; 0 while the node is free
  // The live nodes other than wrappers form a list, for rollbacks.
  Node* older = nullptr;
  Node* newer = nullptr;
};

class node_heap {
 public:
  node_heap() = default;
  node_heap(const node_heap&) = delete;
  node_heap& operator=(const node_heap&) = delete;
  // The handles in leaked nodes must not read nodes that are already destroyed.
  ~node_heap() { rollback(0); }

  std::size_t live_nodes() const { return nodes_.size() - free_.size(); }
  std::uint64_t nodes_made() const { return made_; }

  Expr make(Head head, std::vector<Expr> operands, std::size_t outside_users = 0) {
    for (Expr& operand : operands) {
      operand = unwrapped(operand);
      head.effects = head.effects || operand->effects;
    }
    for (const Expr& operand : operands) ++operand.get().address->users;
    Node& node = allocate(std::move(head));
    node.operands = std::move(operands);
    node.users = outside_users;
    node.older = std::exchange(newest_, &node);
    if (node.older != nullptr) node.older->newer = &node;
    return Expr({&node, node.serial});
  }

  // A new node that stands for another, as a binding to another language makes one for each access.
  Expr wrap(const Expr& inner) {
    Node& node = allocate(*inner.operator->());
    node.wrapped = inner;
    return Expr({&node, node.serial});
  }

  static const Expr& unwrapped(const Expr& node) {
    return node->wrapped.get().address != nullptr ? node->wrapped : node;
  }

  // Frees every node after the first `kept` that were made. Wrappers are only ways to read a node,
  // so they stay.
  void rollback(std::uint64_t kept) {
    while (newest_ != nullptr && newest_->serial > kept) free(*newest_);
  }

  static void set_operand(const Expr& user, std::size_t index, Expr operand) {
    Expr& place = user.get().address->operands.at(index);
    --place.get().address->users;
    ++operand.get().address->users;
    place = std::move(operand);
  }

  // Through a list, so that freeing a deep term needs no stack.
  void free(Node& node) {
    node.serial = 0;
    if (node.wrapped.get().address == nullptr) {
      (node.newer != nullptr ? node.newer->older : newest_) = node.older;
      if (node.older != nullptr) node.older->newer = node.newer;
    }
    dying_.push_back(&node);
    if (std::exchange(freeing_, true)) return;
    while (!dying_.empty()) {
      Node* const next = dying_.back();
      dying_.pop_back();
      empty(*next);
      free_.push_back(next);
    }
    freeing_ = false;
  }

 private:
  Node& allocate(Head head) {
    if (free_.empty()) free_.push_back(&nodes_.emplace_back());
    Node& node = *free_.back();
    free_.pop_back();
    node = {std::move(head), {}, {}};
    node.serial = ++made_;
    return node;
  }

  static void empty(Node& node) {
    // A view of a name that outlives its node then reads as no name of any test.
    std::fill(node.label.begin(), node.label.end(), '#');
    for (std::string& name : node.names) std::fill(name.begin(), name.end(), '#');
    for (const Expr& operand : node.operands) {
      if (operand.get().is_alive()) --operand.get().address->users;
    }
    node.operands.clear();
    node.wrapped = {};
  }

  std::deque<Node> nodes_;
  std::vector<Node*> free_;
  std::vector<Node*> dying_;
  Node* newest_ = nullptr;
  std::uint64_t made_ = 0;
  bool freeing_ = false;
};

inline node_heap& heap() {
  static thread_local node_heap own;
  return own;
}

inline bool Borrowed::is_alive() const { return address != nullptr && address->serial == serial; }

inline Expr::Expr(Borrowed node) : node_(node) {
  if (node_.is_alive()) ++node_.address->references;
}
inline Expr::~Expr() {
  if (node_.is_alive() && --node_.address->references == 0) heap().free(*node_.address);
}

}  // namespace support::hostile
