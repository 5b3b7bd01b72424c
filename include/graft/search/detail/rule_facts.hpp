// Finds the analyses that a set's guards read, and answers their queries with the facts of classes.
#pragma once

#include <span>
#include <utility>

#include <boost/mp11/algorithm.hpp>

#include <graft/search/detail/class_facts.hpp>

namespace graft::detail::eqsat {

template <class Function>
struct analyses_read_by {
  using type = boost::mp11::mp_list<>;
};
template <eclass_analysis Analysis, class Function>
struct analyses_read_by<fact_reader<Analysis, Function>> {
  using type = boost::mp11::mp_list<Analysis>;
};

struct part_site {
  int rule;
  int part;
};

// One call of each named query.
template <int Capacity>
struct query_list {
  part_site at[Capacity + 1];
  std::uint64_t ids[Capacity + 1];
  int count;
};

template <const auto& Rules>
inline constexpr auto queries_in = [] {
  query_list<Rules.node_count> found{};
  for (int number = 0; number < Rules.rule_count; ++number) {
    const resolved::rule& rule = *resolved_set<Rules>::rules[number];
    if (!rule.calls_functions || rule.variant_count == 0) continue;
    const int first = rule.first_part(rule.variants[0].list_step);
    for (int at = first; at < first + rule.part_count; ++at) {
      const resolved::part& own = rule.all_parts[at];
      if (own.kind != resolved::part_kind::call || own.name->id == 0) continue;
      int seen = 0;
      while (seen < found.count && found.ids[seen] != own.name->id) ++seen;
      if (seen != found.count) continue;
      found.ids[found.count] = own.name->id;
      found.at[found.count++] = {number, at};
    }
  }
  return found;
}();

template <const auto& Rules, int Query>
struct query_at {
  static constexpr part_site at = queries_in<Rules>.at[Query];
  using type = function_type<resolved_rule<Rules, at.rule>.all_parts[at.part].name>;
};

template <const auto& Rules, class Queries = count_up<queries_in<Rules>.count>>
struct analyses_in;
template <const auto& Rules, int... Query>
struct analyses_in<Rules, std::integer_sequence<int, Query...>> {
  using type = boost::mp11::mp_unique<boost::mp11::mp_append<
      boost::mp11::mp_list<>,
      typename analyses_read_by<typename query_at<Rules, Query>::type>::type...>>;
};

template <class Ir, class Analyses>
class rule_facts;
template <class Ir, class... Analyses>
class rule_facts<Ir, boost::mp11::mp_list<Analyses...>> : class_facts<Analyses, Ir>... {
 public:
  template <class Analysis>
  static constexpr bool has = (std::same_as<Analysis, Analyses> || ...);

  template <class Context>
  constexpr explicit rule_facts([[maybe_unused]] Context* context)
      : class_facts<Analyses, Ir>(analysis_in<Analyses>(*context))... {}

  constexpr std::size_t update([[maybe_unused]] term_egraph<Ir>& graph) {
    std::size_t work = 0;
    ((work += class_facts<Analyses, Ir>::update(graph)), ...);
    return work;
  }

  // Null for a term that is no capture, such as one that a query has made.
  template <class Analysis>
  constexpr const typename Analysis::fact* find(const Ir& ir, const view_t<Ir>& term) const {
    for (const known_term<Ir>& capture : captures) {
      if (identity_ir<Ir> ? same_node(ir, capture.view, term) : equal_views(ir, capture.view, term))
        return &class_facts<Analysis, Ir>::of(capture.node);
    }
    return nullptr;
  }

  std::vector<known_term<Ir>> captures;  // of the match at hand, with their leaders

 private:
  template <class Analysis, class Context>
  static constexpr const Analysis& analysis_in(Context& context) {
    static_assert(
        requires { detail::facts_in<Analysis>(context); },
        "graft: the rule reads a fact: pass its graft::facts, or a class derived from that, in "
        "graft::with_context(...)");
    return analysis_reader::of(detail::facts_in<Analysis>(context));
  }
};

// The traits that guards and results run on. No term that they see has effects.
template <class Ir, class Facts>
struct rule_traits : Ir {
  constexpr rule_traits(const Ir& ir, const Facts& known) : Ir(ir), graft_known(&known) {}

  void sequence() = delete;
  void evaluate_once() = delete;

  const Facts* graft_known;
};

// `fact_reader` finds this by its arguments.
template <class Ir, class Facts, class Analysis, class Cached>
  requires(Facts::template has<Analysis>)
constexpr typename Analysis::fact fact_of_class(const rule_traits<Ir, Facts>& traits,
                                                facts<Analysis, Cached>& cache,
                                                const view_t<Ir>& term) {
  const auto* const found = traits.graft_known->template find<Analysis>(traits, term);
  return found != nullptr ? *found : cache.of(term);
}

}  // namespace graft::detail::eqsat
