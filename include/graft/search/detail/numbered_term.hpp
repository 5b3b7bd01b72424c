// Numbers the distinct nodes of a term, at any depth, with their operands as patterns see them. A
// capture is then found by its path, so an IR needs no identity.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <graft/ir/detail/node_map.hpp>
#include <graft/match/detail/steps.hpp>

namespace graft::detail {

using node_number = std::uint32_t;

template <class Ir>
class numbered_term {
 public:
  struct entry {
    view_t<Ir> view;
    node_number first_operand;
    node_number arity;
    bool is_shared;  // within this term
    bool is_open;    // patterns may look into it; if not, it counts as a leaf
  };

  static constexpr node_number root = 0;

  numbered_term(const Ir& ir, const view_t<Ir>& whole) {
    struct frame {
      node_number node;
      node_number next;
    };
    node_map<Ir, node_number> known;
    std::vector<frame> open{{add(ir, whole, true), 0}};
    while (!open.empty()) {
      const auto [parent, index] = open.back();
      if (index == nodes_[parent].arity) {
        bottom_up_.push_back(parent);
        open.pop_back();
        continue;
      }
      ++open.back().next;
      const view_t<Ir>& user = nodes_[parent].view;
      match_register<Ir> seen =
          seen_operand(ir, *table_of<Ir>::symbols[operator_index(ir, user)], index,
                       [&](std::size_t at) -> view_t<Ir> { return detail::operand(ir, user, at); });
      const view_t<Ir>& view = loaded(seen.node);
      // The hint does not count the users that see a node through another.
      const bool may_recur = looks_through<Ir> || may_be_shared(ir, view);
      const node_number* const earlier = may_recur ? known.find(ir, view) : nullptr;
      const node_number number = earlier != nullptr ? *earlier : add(ir, view, seen.open);
      operands_[nodes_[parent].first_operand + index] = number;
      if (earlier != nullptr) {
        nodes_[number].is_shared = true;
        continue;
      }
      if (may_recur) known.insert_new(ir, view, number);
      open.push_back({number, 0});
    }
  }

  std::size_t size() const { return nodes_.size(); }
  const entry& operator[](node_number node) const { return nodes_[node]; }
  node_number operand(node_number node, std::size_t index) const {
    return operands_[nodes_[node].first_operand + index];
  }
  // Each node comes after its operands.
  const std::vector<node_number>& bottom_up() const { return bottom_up_; }

 private:
  node_number add(const Ir& ir, const view_t<Ir>& view, bool is_open) {
    const auto count = static_cast<node_number>(is_open ? arity(ir, view) : 0);
    nodes_.push_back({view, static_cast<node_number>(operands_.size()), count, false, is_open});
    for (node_number i = 0; i < count; ++i) operands_.push_back(root);
    return static_cast<node_number>(nodes_.size() - 1);
  }

  std::vector<entry> nodes_;
  std::vector<node_number> operands_;
  std::vector<node_number> bottom_up_;
};

}  // namespace graft::detail
