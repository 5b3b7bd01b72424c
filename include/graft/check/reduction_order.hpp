// Orders on terms, for proofs of termination: every rule must make its term smaller.
//
//   inline constexpr auto order = graft::knuth_bendix_order().weight(ops::le, 3);
//
// Terms are compared by weight, then by the precedence of their roots, then operand by operand.
// All constants are equal, and less than any other term. Any settings give a sound proof.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <utility>

#include <graft/ir/ops.hpp>
#include <graft/ir/traits.hpp>

namespace graft {
namespace detail::check {

struct order_entry {
  std::uint64_t id;
  int weight = 1;
  int rank = 0;       // in the user's precedence
  int direction = 0;  // 1 from the left, -1 from the right, 0 by default
  bool by_heaviest = false;
  bool as_multiset = false;
};

struct vouched_rule {
  std::string_view name;
  std::string_view reason;
};

// The hooks of an IR's traits by which a rewrite is other than the rule writes it.
struct shaping_hooks {
  bool goes_before;
  bool look_through;
  bool sequence;
  bool evaluate_once;
};

template <class Ir>
inline constexpr shaping_hooks hooks_of{
    requires(const Ir& ir, view_t<Ir> view){ir.goes_before(view, view);
}  // namespace detail::check
, requires(const Ir& ir, view_t<Ir> view) { ir.look_through(view); },
    requires(const Ir& ir, const site_t<Ir>& where) {
      ir.sequence(std::declval<node_t<Ir>>(), std::declval<node_t<Ir>>(), where);
    }, requires(const Ir& ir, const site_t<Ir>& where) {
      ir.evaluate_once(std::declval<node_t<Ir>>(), where);
    }
};  // namespace graft

struct order_settings {
  static constexpr int capacity = 128;

  order_entry entries[capacity];
  int entry_count;
  vouched_rule vouched[capacity];
  int vouched_count;
  int top_rank;
  bool weighs;
  bool has_zero_weight;
  bool overflowed;
  shaping_hooks hooks;
  bool trusts_look_through;

  constexpr order_entry entry_of(std::uint64_t id) const {
    for (int i = 0; i < entry_count; ++i) {
      if (entries[i].id == id) return entries[i];
    }
    return {id};
  }

  constexpr order_entry& edit(std::uint64_t id) {
    for (int i = 0; i < entry_count; ++i) {
      if (entries[i].id == id) return entries[i];
    }
    overflowed = overflowed || entry_count == capacity;
    return overflowed ? entries[0] : (entries[entry_count++] = {id});
  }

  constexpr const vouched_rule* find_vouched(std::string_view name) const {
    for (int i = 0; i < vouched_count; ++i) {
      if (vouched[i].name == name) return &vouched[i];
    }
    return nullptr;
  }
};

}  // namespace detail::check

/// Each member gives a changed copy.
struct reduction_order {
  /// An operator weighs 1 unless it is set here. A constant weighs 1, and another leaf 2.
  template <op_tag Op>
  [[nodiscard]] constexpr reduction_order weight(Op /*op*/, std::uint16_t own) const {
    reduction_order changed = *this;
    changed.settings.edit(Op::id).weight = own;
    changed.settings.has_zero_weight |= own == 0;
    return changed;
  }

  /// These operators add only their heaviest operand's weight, so a result may repeat a wildcard
  /// in several of their operands.
  template <op_tag... Ops>
    requires((Ops::arity > 0) && ...)
  [[nodiscard]] constexpr reduction_order by_heaviest_operand(Ops... /*ops*/) const {
    reduction_order changed = *this;
    ((changed.settings.edit(Ops::id).by_heaviest = true), ...);
    return changed;
  }

  /// Highest first, and all above the operators that are not listed here.
  template <op_tag... Ops>
  [[nodiscard]] constexpr reduction_order precedence(Ops... /*ops*/) const {
    reduction_order changed = *this;
    int rank = changed.settings.top_rank += static_cast<int>(sizeof...(Ops));
    ((changed.settings.edit(Ops::id).rank = rank--), ...);
    return changed;
  }

  /// Commutative and conditional operators compare their last operands first, and the others their
  /// first, unless one of these two says otherwise.
  template <op_tag... Ops>
  [[nodiscard]] constexpr reduction_order left_to_right(Ops... /*ops*/) const {
    return directed({Ops::id...}, 1);
  }
  template <op_tag... Ops>
  [[nodiscard]] constexpr reduction_order right_to_left(Ops... /*ops*/) const {
    return directed({Ops::id...}, -1);
  }

  /// The operands of these are compared without regard to their order or their count: one may give
  /// way to any number of lesser ones, as when a list is flattened.
  template <op_tag... Ops>
  [[nodiscard]] constexpr reduction_order as_multiset(Ops... /*ops*/) const {
    reduction_order changed = *this;
    ((changed.settings.edit(Ops::id).as_multiset = true), ...);
    return changed;
  }

  /// Leaves a rule out of the proof, on your word that it cannot take part in a loop.
  [[nodiscard]] constexpr reduction_order vouch_for(std::string_view rule,
                                                    std::string_view reason = {}) const {
    reduction_order changed = *this;
    changed.settings.overflowed |= settings.vouched_count == settings.capacity;
    if (!changed.settings.overflowed)
      changed.settings.vouched[changed.settings.vouched_count++] = {rule, reason};
    return changed;
  }

  /// The proof is for an IR with these traits. Give them if they have `goes_before`,
  /// `look_through`, `sequence` or `evaluate_once`: each of those can make rules loop.
  template <readable_ir Ir>
  [[nodiscard]] constexpr reduction_order for_traits() const {
    reduction_order changed = *this;
    changed.settings.hooks = detail::check::hooks_of<Ir>;
    return changed;
  }

  /// Your word that `look_through` only leads from a name to the term that defines it, never in a
  /// circle, and shows a new node as it was built.
  [[nodiscard]] constexpr reduction_order trust_look_through() const {
    reduction_order changed = *this;
    changed.settings.trusts_look_through = true;
    return changed;
  }

  detail::check::order_settings settings;

 private:
  constexpr reduction_order directed(std::initializer_list<std::uint64_t> ids, int way) const {
    reduction_order changed = *this;
    for (const std::uint64_t id : ids) changed.settings.edit(id).direction = way;
    return changed;
  }
};

/// For rules that shrink a term or rearrange it.
constexpr reduction_order knuth_bendix_order() {
  reduction_order order{};
  order.settings.weighs = true;
  return order;
}

/// The lexicographic path order, which ignores weights: for rules that expand an operator into
/// lower ones, as distribution does.
constexpr reduction_order path_order() { return {}; }

}  // namespace graft
