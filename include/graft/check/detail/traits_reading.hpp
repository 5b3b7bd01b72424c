// The part of `check_traits` that builds nothing: payloads, hints on sharing, uses and effects.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <graft/check/detail/sample_index.hpp>
#include <graft/ir/binders.hpp>

namespace graft::detail::check {

template <class Ir>
class reading_check {
 public:
  explicit reading_check(sample_index<Ir>& index) : ir_(index.ir), index_(index) {}

  void run() {
    for (const entry& one : index_.nodes) {
      check_handles(one);
      check_payload(one);
      check_sharing(one);
      if constexpr (use_counted_ir<Ir>) check_use_count(one);
      if constexpr (lists_users) check_users(one);
      if constexpr (effectful_ir<Ir> && !ssa_like_ir<Ir>) check_effects(one);
    }
  }

 private:
  using view = view_t<Ir>;
  using entry = typename sample_index<Ir>::entry;

  static constexpr bool lists_users =
      identity_ir<Ir> && requires(const Ir& ir, view node, void (*function)(view)) {
        ir.for_each_user(node, function);
      };
  static constexpr bool lists_operands = requires(const Ir& ir, view node, void (*function)(view)) {
    ir.for_each_operand(node, function);
  };

  const view& at(std::size_t place) const { return index_.nodes[place].node; }

  // `use_count` may stop counting at 2: rules ask only for none, one or more.
  static std::size_t capped(std::size_t uses) { return std::min<std::size_t>(uses, 2); }

  void check_handles(const entry& one) {
    if (!ir_.same_payload(one.node, one.node))
      return index_.fault("same_payload", one.node, "does not have the same payload as itself");
    if constexpr (!std::is_same_v<view, node_t<Ir>>) {
      const node_t<Ir> handle = own(ir_, one.node);
      if (!same_head(ir_, one.node, borrow(ir_, handle)))
        index_.fault("own", one.node, "is owned as", index_.sketch(borrow(ir_, handle)));
    }
    for (std::size_t i = 0; i < one.operands.size(); ++i) {
      const view by_kind = with_kind(
          ir_, one.node, [&](auto kind) -> view { return operand(ir_, kind, one.node, i); });
      const view& plain = at(one.operands[i]);
      if (has_plain_operand<Ir> && !index_.same_term(by_kind, plain) &&
          index_.same_term(plain, plain))
        index_.fault("operand", one.node, "has another operand when read by its kind:",
                     index_.sketch(by_kind) + " in place of " + index_.sketch(plain));
    }
  }

  void check_payload(const entry& one) {
    std::vector<std::size_t>& distinct = heads_[one.kind];
    const auto found = std::find_if(distinct.begin(), distinct.end(), [&](std::size_t earlier) {
      return same_head(ir_, at(earlier), one.node);
    });
    if (found == distinct.end()) return distinct.push_back(one.place);
    const view& alike = at(*found);
    if (hash_head(ir_, alike) == hash_head(ir_, one.node)) return;
    if constexpr (requires { ir_.hash_payload(one.node); }) {
      index_.fault("hash_payload", one.node, "has another hash than a node with the same payload,",
                   index_.sketch(alike));
    } else {
      index_.fault("same_payload", one.node, "is said to have the same payload as",
                   index_.sketch(alike));
    }
  }

  void check_sharing(const entry& one) {
    // It costs nothing to meet a leaf again.
    if (identity_ir<Ir> && one.uses.size() > 1 && !one.operands.empty() &&
        !may_be_shared(ir_, one.node)) {
      index_.fault("is_shared", one.node, "has several users, but is said not to be shared");
    }
    if constexpr (hash_consed_ir<Ir> && !ssa_like_ir<Ir>) {
      std::vector<std::size_t>& similar = by_content_[{hash_head(ir_, one.node), one.operands}];
      for (const std::size_t earlier : similar) {
        if (same_head(ir_, at(earlier), one.node))
          return index_.fault("hash_consed", one.node, "exists twice, with two identities");
      }
      similar.push_back(one.place);
    }
    if constexpr (requires { ir_.dense_id(one.node); }) {
      const std::size_t first = by_id_.emplace(ir_.dense_id(one.node), one.place).first->second;
      if (first != one.place && !index_.same_term(at(first), one.node))
        index_.fault("dense_id", one.node, "has the number of", index_.sketch(at(first)));
    }
  }

  void check_use_count(const entry& one) {
    const std::size_t count = ir_.use_count(one.node);
    if (count >= capped(one.uses.size())) return;
    index_.fault("use_count", one.node, "has more uses in the samples than are counted:",
                 std::to_string(one.uses.size()) + " against " + std::to_string(count));
  }

  // Nothing if the user's operands cannot be read, as those of an unlisted kind.
  std::optional<std::size_t> uses_by(const view& user, const view& value) const {
    std::size_t count = 0;
    const auto note = [&](const view& used) { count += same_node(ir_, used, value) ? 1 : 0; };
    if constexpr (lists_operands) {
      ir_.for_each_operand(user, note);
    } else {
      if (arity(ir_, user) == 0) return std::nullopt;
      for (std::size_t i = 0; i < arity(ir_, user); ++i) note(operand(ir_, user, i));
    }
    return count;
  }

  // A user that has the value twice may be listed once or twice.
  void check_users(const entry& one) {
    node_map<Ir, bool> listed;
    std::size_t uses = 0;
    ir_.for_each_user(one.node, [&](const view& user) {
      const bool is_new = listed.insert(ir_, user, true);
      const std::optional<std::size_t> own_uses = uses_by(user, one.node);
      uses += !own_uses ? 1 : is_new ? *own_uses : 0;
      if (own_uses == 0U)
        index_.fault("for_each_user", one.node, "is no operand of its user", index_.sketch(user));
    });
    for (const auto& use : one.uses) {
      const view& user = at(use.user);
      if (listed.find(ir_, user) == nullptr)
        index_.fault("for_each_user", one.node, "does not list its user", index_.sketch(user));
    }
    if constexpr (use_counted_ir<Ir>) {
      const std::size_t count = ir_.use_count(one.node);
      if (capped(count) == capped(uses)) return;
      index_.fault("use_count", one.node, "has a count of uses that its users do not bear out:",
                   std::to_string(count) + " against " + std::to_string(uses));
    }
  }

  void check_effects(const entry& one) {
    if (has_effects(ir_, one.node)) return;
    if constexpr (binder_ir<Ir>) {
      // Making a function runs nothing of its body.
      if (lexical::role_of(ir_, one.node) == lexical::role::binder) return;
    }
    for (const view& part : index_.operands_of(one)) {
      if (has_effects(ir_, part))
        index_.fault("has_effects", one.node, "is said to have no effects, unlike its operand",
                     index_.sketch(part));
    }
  }

  const Ir& ir_;
  sample_index<Ir>& index_;
  // These hold places in the index.
  std::map<std::size_t, std::vector<std::size_t>> heads_;  // by kind: one node for each payload
  std::map<std::pair<std::uint64_t, std::vector<std::size_t>>, std::vector<std::size_t>>
      by_content_;
  std::map<std::size_t, std::size_t> by_id_;
};

}  // namespace graft::detail::check
