#include "simplify/simplifier.hpp"

#include <numeric>
#include <span>
#include <string>

#include <graft/bind/lets.hpp>
#include <graft/ir/print.hpp>
#include <graft/ir/walk.hpp>
#include <graft/rewrite/drivers.hpp>

#include "simplify/search.hpp"

namespace simplify {
namespace {

// Written out as a tree, a term whose lets were inlined can be exponentially long.
struct shown_with_lets {
  term node;

  std::string text() const { return graft::to_string(graft::introduce_lets(node, traits{})); }
};

struct relay {
  observers to;

  void on_rewrite(const graft::rule_info& rule) const {
    if (to.counts != nullptr) to.counts->on_rewrite(rule);
  }
  void on_rewrite(const graft::rule_info& rule, const graft::shown_term<traits>& before,
                  const graft::shown_term<traits>& after) const {
    if (to.trace == nullptr) return;
    to.trace->on_rewrite(rule, shown_with_lets{before.view}, shown_with_lets{after.view});
  }
};

}  // namespace

std::size_t node_count(term root) {
  return graft::fold_up<std::size_t>(root, [](term /*node*/, std::span<std::size_t> counts) {
    return std::accumulate(counts.begin(), counts.end(), std::size_t{1});
  });
}

void simplifier::clear() {
  facts_.clear();
  terms_.clear();
}

graft::rewrite_result<term> simplifier::run(term input, const graft::budget& limits,
                                            observers watching) {
  const std::size_t terms_before = terms_.size();
  const term shared = graft::inline_lets(input, traits{});
  const auto rewrite = [&](const auto&... observer) {
    return graft::rewrite<search_rules>(shared, traits{}, limits, graft::with_context(facts_),
                                        observer...);
  };
  relay observer{watching};
  const bool watched = watching.trace != nullptr || watching.counts != nullptr;
  graft::rewrite_result<term> result = watched ? rewrite(graft::observed_by(observer)) : rewrite();
  result.node = graft::introduce_lets(result.node, traits{});

  // Every rule shrinks a tree, but one that looks inside a shared term can undo the sharing. That
  // takes many new terms, so only then are the nodes counted.
  const bool suspect = terms_.size() > 4 * terms_before + 1000;
  if (suspect && node_count(result.node) > node_count(input)) result.node = input;
  return result;
}

}  // namespace simplify
