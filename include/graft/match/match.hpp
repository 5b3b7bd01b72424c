// Matches one pattern and reads its captures.
//
//   if (auto m = graft::match<x * c0 + y>(expr)) use(m[x], m.value(c0));
#pragma once

#include <concepts>
#include <type_traits>

// First, so that a compiler has few includes to list before it reports a mistake in a rule.
#include <graft/lower/mistake.hpp>

#include <graft/match/detail/matcher.hpp>
#include <graft/match/detail/validate.hpp>
#include <graft/match/options.hpp>

namespace graft {
namespace detail {

struct no_result {};

template <auto Pattern>
inline constexpr auto pattern_set = graft::rules(dsl::rule<"match">(Pattern, no_result{}));

template <const auto& Rules>
struct matching {
  static constexpr const auto& rules = Rules;
  template <int Rule, int Variant, class At>
  GRAFT_INLINE static constexpr bool accept(At& /*at*/, int /*arm*/) {
    return true;
  }
};

template <class Settings, const auto& Rules, class Node>
constexpr auto match_set(const Settings& settings, const Node& node);

}  // namespace detail

/// Converts to `bool`; the captures can be read if that is true. It borrows from the subject.
template <class Ir, class Scope, int Slots>
class match_result {
  using named = bindings<Ir, detail::no_context, Scope>;

 public:
  constexpr explicit operator bool() const { return matched_; }

  /// The captured node as an owning handle; for a rest capture, a vector of them.
  template <detail::any_capture Capture>
  constexpr auto operator[](const Capture& capture) const {
    return read()[capture];
  }
  template <detail::node_capture Capture>
  constexpr view_t<Ir> view(const Capture& capture) const {
    return read().view(capture);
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
    return named({&ir_, nullptr, captures_, rest_from_, nullptr, {}});
  }

  [[no_unique_address]] Ir ir_;
  bool matched_ = false;
  view_t<Ir> captures_[Slots + 1]{};
  std::uint8_t rest_from_[Slots + 1]{};
};

template <class Settings, const auto& Rules, class Node>
constexpr auto detail::match_set(const Settings& settings, const Node& node) {
  using ir = typename Settings::traits;
  static_assert(lowered<Rules, 0>.survey.proof_count == 0,
                "graft: provable() needs rules, and a lone pattern has none");
  constexpr int slots = lowered<Rules, 0>.survey.slot_count;
  constexpr slot_mask bound = lowered<Rules, 0>.always_bound;
  constexpr slot_mask rests = lowered<Rules, 0>.survey.rests;
  attempt_state<ir, typename Settings::context_type> at(settings.ir, settings.context);
  match_result<ir, scope<Rules, 0, 0, 0, bound>, slots> result(settings.ir);
  result.matched_ = search_node<matching<Rules>>(at, borrow(settings.ir, node));
  for (int slot = 0; result.matched_ && slot < slots; ++slot) {
    if ((bound & bit(slot)) != 0) result.captures_[slot] = at.captures[slot];
    if ((bound & rests & bit(slot)) != 0) result.rest_from_[slot] = at.rest_from[slot];
  }
  return result;
}

/// Options: a traits object, and `with_context` for the pattern's lambdas.
template <auto Pattern, class Node, class... Options>
  requires detail::part<std::remove_const_t<decltype(Pattern)>>
constexpr auto match(Node&& node, const Options&... options) {
  using settings = detail::settings_for<std::remove_cvref_t<Node>, Options...>;
  using ir = typename settings::traits;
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
