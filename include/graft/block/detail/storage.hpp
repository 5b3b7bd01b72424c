// Finds the arrays of a function whose elements never change. Arrays that may share storage form
// one class (union-find), and a class changes if any member is consumed or lies in a memory block.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include <graft/block/detail/aliases.hpp>

namespace graft::block::detail {

template <class Ir>
class storage_classes {
  using name = name_t<Ir>;

 public:
  // `outside(name)` points to the binding of a name that the function does not bind, or is null.
  template <class Lookup>
  storage_classes(const Ir& ir, const block_t<Ir>& function, const Lookup& outside) : ir_(ir) {
    const std::span<const block_t<Ir>> whole(&function, 1);
    for_each_block(ir_, whole, [&](const block_t<Ir>& block, std::size_t /*depth*/) {
      for_each_binding(ir_, block, [&](const binding_t<Ir>& bound) { declare(bound); });
    });
    for_each_mention_within(ir_, whole, [&](name used) {
      if (const binding_t<Ir>* bound = outside(used)) declare(*bound);
    });
    for_each_block(ir_, whole, [&](const block_t<Ir>& block, std::size_t /*depth*/) {
      for (const auto& statement : ir_.statements(block)) connect(statement);
    });
  }

  // False for a name that is newer than the analysis.
  bool is_stable(name array) {
    const member* root = root_of(array);
    return root != nullptr && !root->changes;
  }

 private:
  struct member {
    std::size_t parent;
    bool changes;  // of a root, for its class
  };

  void declare(const binding_t<Ir>& bound) {
    if (ir_.type_of(bound) || !positions_.insert(ir_.bound_name(bound), members_.size())) return;
    members_.push_back({members_.size(), detail::is_memory(ir_, bound) || memory_of(ir_, bound)});
  }

  // Null for a constant or a scalar.
  member* root_of(std::optional<name> array) {
    const std::size_t* position = array ? positions_.find(*array) : nullptr;
    if (position == nullptr) return nullptr;
    std::size_t at = *position;
    while (members_[at].parent != at) {
      members_[at].parent = members_[members_[at].parent].parent;
      at = members_[at].parent;
    }
    return &members_[at];
  }

  void unite(const binding_t<Ir>& bound, std::optional<name> source) {
    member* joining = root_of(ir_.bound_name(bound));
    member* root = root_of(source);
    if (joining == nullptr || root == nullptr) return;
    root->changes = root->changes || joining->changes;
    joining->parent = root->parent;
  }

  void consume(const atom_t<Ir>& array) {
    if (member* root = root_of(ir_.name_of(array))) root->changes = true;
  }

  void connect(const statement_t<Ir>& statement) {
    const auto& pattern = ir_.pattern(statement);
    const auto& operands = ir_.operands(statement);
    bool in_place = false;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (!detail::consumes(ir_, statement, i)) continue;
      consume(operands[i]);
      in_place = true;
    }
    for (std::size_t i = 0; i < pattern.size(); ++i) {
      for_each_source(ir_, statement, i, [&](name source) { unite(pattern[i], source); });
    }
    for (const auto& block : ir_.blocks(statement)) {
      if (!is_loop(ir_, statement)) {
        connect_operation(statement, block, in_place);
        continue;
      }
      for (std::size_t i = 0; i < pattern.size(); ++i) {
        unite(ir_.parameters(block)[i], ir_.bound_name(pattern[i]));
      }
    }
  }

  // Any parameter may be part of any operand, and an update in place may keep what a block yields.
  void connect_operation(const statement_t<Ir>& statement, const block_t<Ir>& block,
                         bool in_place) {
    for (const auto& parameter : ir_.parameters(block)) {
      if (ir_.type_of(parameter)) continue;
      for (const auto& operand : ir_.operands(statement)) unite(parameter, ir_.name_of(operand));
    }
    if (!in_place) return;
    for (const auto& result : ir_.results(block)) consume(result);
  }

  const Ir& ir_;
  graft::detail::flat_map<name, std::size_t> positions_;
  std::vector<member> members_;
};

}  // namespace graft::block::detail
