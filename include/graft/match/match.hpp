// Matches one pattern and reads its captures.
//
//   if (auto m = graft::match<x * c0 + y>(expr)) use(m[x], m.value(c0));
#pragma once

#include <bit>
#include <concepts>
#include <span>
#include <type_traits>
#include <vector>

// First, so that a compiler has few includes to list before it reports a mistake in a rule.
#include <graft/detail/lower/mistake.hpp>

#include <graft/match/bindings.hpp>
#include <graft/match/detail/search.hpp>
#include <graft/match/detail/validate.hpp>
#include <graft/match/options.hpp>

namespace graft {
namespace detail {

// The operands of each rest capture, which the search does not keep.
template <class Ir, slot_mask Rests>
struct kept_rests {
  std::vector<view_t<Ir>> operands[std::popcount(Rests)];

  constexpr void fill(const list_state<Ir>& from) {
    std::vector<view_t<Ir>>* next = operands;
    for (slot_mask left = Rests; left != 0; left &= left - 1, ++next) {
      for (const view_t<Ir> operand : from.rests[first_slot(left)]) next->push_back(operand);
    }
  }
  constexpr std::span<const view_t<Ir>> of(int slot) const {
    return operands[std::popcount(Rests & (bit(slot) - 1))];
  }
};
template <class Ir>
struct kept_rests<Ir, 0> {};

template <auto Pattern>
inline constexpr auto pattern_set = graft::rules(dsl::rule<"match">(Pattern, no_result{}));

template <class Settings, const auto& Rules, class Node>
constexpr auto match_set(const Settings& settings, const Node& node);

}  // namespace detail

/// Converts to `bool`; the captures can be read if that is true. It borrows from the subject.
template <class Ir, class Scope, int Slots, detail::slot_mask Rests = 0>
class match_result {
  using named = bindings<Ir, detail::no_context, Scope>;

 public:
  constexpr explicit operator bool() const { return matched_; }

  /// Whether the search of a list has given up at the budget, so that there may be a match after
  /// all.
  constexpr bool out_of_budget() const { return exhausted_; }

  /// The captured node as an owning handle; for a rest capture, a vector of them.
  template <detail::any_capture Capture>
  constexpr auto operator[](const Capture& capture) const {
    if constexpr (detail::rest_capture<Capture>) {
      std::vector<node_t<Ir>> operands;
      for (const view_t<Ir>& operand : view(capture)) operands.push_back(detail::own(ir_, operand));
      return operands;
    } else {
      return read()[capture];
    }
  }
  template <detail::node_capture Capture>
  constexpr view_t<Ir> view(const Capture& capture) const {
    return read().view(capture);
  }
  template <detail::rest_capture Capture>
  constexpr std::span<const view_t<Ir>> view(const Capture& /*rest*/) const {
    constexpr detail::visible_name name = Scope::template of<Capture>();
    if constexpr (name.id != 0) return rests_.of(name.index);
    return {};
  }
  template <detail::constant_capture Capture>
  constexpr value_t<Ir> value(const Capture& capture) const {
    return read().value(capture);
  }

 private:
  template <class Settings, const auto& Rules, class Node>
  friend constexpr auto detail::match_set(const Settings& settings, const Node& node);

  constexpr explicit match_result(const Ir& ir) : ir_(ir) {}
  constexpr named read() const {
    return named({&ir_, nullptr, captures_, nullptr, nullptr, nullptr, {}, {}, {}});
  }

  [[no_unique_address]] Ir ir_;
  bool matched_ = false;
  bool exhausted_ = false;
  detail::stored<view_t<Ir>> captures_[Slots + 1]{};
  [[no_unique_address]] detail::kept_rests<Ir, Rests> rests_;
};

template <class Settings, const auto& Rules, class Node>
constexpr auto detail::match_set(const Settings& settings, const Node& node) {
  using ir = typename Settings::traits;
  static_assert(!layout_of<Rules>.proves,
                "graft: provable() needs rules, and a lone pattern has none");
  constexpr int slot_count = resolved_rule<Rules, 0>.matched_slots;
  constexpr slot_mask rests = resolved_rule<Rules, 0>.always_bound & resolved_rule<Rules, 0>.rests;
  constexpr slot_mask nodes = resolved_rule<Rules, 0>.always_bound & ~rests;
  // The result is a lambda, which sees just the captures that every variant binds.
  using names = scope_for<Rules, 0, resolved_rule<Rules, 0>.arms[0].result, no_result>;
  match_result<ir, names, slot_count, rests> result(settings.ir);
  const auto keep = [&](auto /*action*/, const auto& match) GRAFT_INLINE_LAMBDA {
    copy_some<nodes>(match.nodes, result.captures_);
    if constexpr (rests != 0) result.rests_.fill(*match.lists);
    return true;
  };
  using context = typename Settings::context_type;
  try_limit tries(settings.limits.steps);
  result.matched_ = search_node<Rules, context, bool>(
      settings.ir, borrow(settings.ir, node),
      [&](const auto& search, subject<ir>& root) GRAFT_INLINE_LAMBDA {
        metered_environment<ir, context, try_limit, layout_of<Rules>.has_lists> shared(
            settings.ir, settings.context, tries);
        return search(shared, root, keep);
      });
  result.exhausted_ = tries.exhausted;
  if (tries.exhausted) result.matched_ = false;
  return result;
}

/// Options: a traits object, a budget for the search of lists, and `with_context` for the pattern's
/// lambdas.
template <auto Pattern, class Node, class... Options>
  requires detail::part<std::remove_const_t<decltype(Pattern)>>
constexpr auto match(Node&& node, const Options&... options) {
  using settings = detail::settings_for<std::remove_cvref_t<Node>, Options...>;
  using ir = typename settings::traits;
  static_assert(!detail::assumes<Options...>, "graft: `match` takes no assumptions");
  if constexpr (detail::validated<detail::pattern_set<Pattern>, ir, typename settings::context_type,
                                  false>()) {
    static_assert(std::is_lvalue_reference_v<Node> || std::same_as<node_t<ir>, view_t<ir>>,
                  "graft: the captures would outlive a temporary subject: give it a name");
    return detail::match_set<settings, detail::pattern_set<Pattern>>(settings(options...), node);
  } else {
    return false;
  }
}

}  // namespace graft
