// Goes through the cases of a rule, for the solver and the exhaustive test alike. The laws of a
// chain follow the first case that uses it at each type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <graft/check/detail/obligation.hpp>
#include <graft/ir/detail/config.hpp>

namespace graft::detail::check {

template <class = on_demand>
class basic_case_walk {
 public:
  constexpr bool is_over(const resolved::rule& rule) const {
    return !has_law_due() && next_.variant == rule.variant_count;
  }

  constexpr rule_case current() const {
    if (!has_law_due()) return next_;
    return {.law = static_cast<chain_law>(laws_done_ % laws), .chain = chains_[laws_done_ / laws]};
  }

  // `done` is the obligation of the current case.
  constexpr void advance(const resolved::rule& rule, const semantic_settings& settings,
                         const obligation& done) {
    if (has_law_due()) return void(++laws_done_);
    if (!done.gates.contradictory) note_chains(done);
    if (++next_.arm < rule.arm_count) return;
    next_.arm = 0;
    if (++next_.typing < done.typing_count) return;
    next_.typing = 0;
    if (!next_layout(rule.variants[next_.variant], rule.rests, settings.rest_limit, next_.layout))
      ++next_.variant;
  }

 private:
  static constexpr int laws = static_cast<int>(chain_law::none);

  constexpr bool has_law_due() const { return laws_done_ < laws * chain_count_; }

  constexpr void note_chains(const obligation& done) {
    // To forget some only has their laws checked again.
    if (chain_count_ > obligation::max_chains) chain_count_ = laws_done_ = 0;
    for (std::size_t i = 0; i < done.chains.size(); ++i) {
      int at = 0;
      while (at < chain_count_ && !chains_[at].claims_the_same(done.chains[i])) ++at;
      if (at == chain_count_) chains_[chain_count_++] = done.chains[i];
    }
  }

  rule_case next_;
  chain_use chains_[2 * obligation::max_chains]{};
  int chain_count_ = 0;
  int laws_done_ = 0;
};
using case_walk = basic_case_walk<>;

inline constexpr std::string_view never_applies = "it never applies under these semantics";

// What the cases leave out of the rule, or nothing.
template <class Text = std::string>
Text bound_of(const resolved::rule& rule, const semantic_settings& settings) {
  if (!rule.has_lists) return {};
  Text words = "for rests of up to ";
  append_digits(words, static_cast<std::uint64_t>(settings.rest_limit));
  return words += settings.rest_limit == 1 ? " operand in all" : " operands in all";
}

}  // namespace graft::detail::check
