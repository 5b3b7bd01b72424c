// The facts of one analysis under the assumptions of one run.
//
// A term that no assumption touches has the fact that it has anywhere, from the user's cache.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <graft/ir/detail/hashed_stack.hpp>
#include <graft/ir/detail/scope_tree.hpp>
#include <graft/ir/detail/table.hpp>

namespace graft::detail {

// `Cache` is the `graft::facts` of the analysis.
template <class Analysis, class Cache, class Ir>
class scoped_facts : scope_tree<Ir>::findings {
  using findings = typename scope_tree<Ir>::findings;
  using number = lexical::number;
  using view = view_t<Ir>;

 public:
  using fact = typename Analysis::fact;

  static constexpr scoped_facts& in(scope_tree<Ir>& scopes, const Ir& ir, const Analysis& analysis,
                                    Cache& cache) {
    stack<findings*, 2>& all = scopes.all_findings;
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (all[i]->owner == &cache) return static_cast<scoped_facts&>(*all[i]);
    }
    all.reserve(all.size() + 1);
    all.push(new scoped_facts(scopes, ir, analysis, cache));
    return static_cast<scoped_facts&>(*all.top());
  }

  constexpr fact of(const view& term, scope_number scope) {
    const term_summary& summary = scopes_.terms.of(term);
    const number shape = summary.shape;
    scope = scopes_.narrowed(scope, summary.atoms);
    if (scope == no_scope) return cache_.of(term);
    if (const fact* const known = find(shape, scope)) return *known;
    learn_up_to(scope);
    return compute({term, shape, scope, 0, arity(ir_, term), 0});
  }

  // What the analysis is given with an assumption.
  class learner {
   public:
    constexpr fact of(const view& term) const {
      // A later fact has a greater place.
      const std::uint64_t place =
          all_.place_of_learnt(term, all_.scopes_.terms.of(term).shape, state_);
      return place > first_place_ ? all_.facts_[static_cast<std::size_t>(place - 1)].value
                                  : all_.of(term, outer_);
    }
    constexpr void learn(const view& term, fact known) {
      state_.by_shape =
          all_.keep(state_.by_shape, all_.scopes_.terms.of(term).shape, std::move(known));
    }
    constexpr void learn_name(const auto& name, fact known)
      requires binder_ir<Ir>
    {
      state_.by_name =
          all_.keep(state_.by_name, all_.scopes_.terms.atom_of_name(lexical::key_t<Ir>(name)),
                    std::move(known));
    }

   private:
    friend scoped_facts;
    constexpr learner(scoped_facts& all, scope_number outer)
        : all_(all), outer_(outer), state_(all.learnt_[outer]), first_place_(all.facts_.size()) {}

    scoped_facts& all_;
    scope_number outer_;
    typename scoped_facts::learnt state_;
    std::size_t first_place_;
  };

 private:
  // Maps to places in `facts_`, which count from 1.
  struct learnt {
    number by_shape;
    number by_name;
    bool is_ready;
  };
  struct filed {
    number shape;
    scope_number scope;
    std::size_t place;
  };
  // Keeps a `bool` out of `std::vector<bool>`.
  struct held {
    fact value;
  };
  struct frame {
    view term;
    number shape;
    scope_number scope;
    std::size_t next;
    std::size_t count;
    int nesting;
  };

  // A query looks this many conditions deep into its term. Below that, assumptions are left out:
  // in a long chain of them, each level would go through all the rest again.
  static constexpr int deepest_nesting = 4;
  // Enough for most runs, which then allocate once.
  static constexpr std::size_t first_facts = 64;

  constexpr scoped_facts(scope_tree<Ir>& scopes, const Ir& ir, const Analysis& analysis,
                         Cache& cache)
      : findings{&cache, [](findings* own) { delete static_cast<scoped_facts*>(own); }},
        scopes_(scopes),
        ir_(ir),
        analysis_(analysis),
        cache_(cache) {
    facts_.reserve(first_facts);
    learnt_.push({lexical::name_maps::empty, lexical::name_maps::empty, true});
  }

  constexpr number keep(number map, number key, fact&& known) {
    facts_.push_back({std::move(known)});
    return places_.assign(map, key, facts_.size());
  }

  // 0 if nothing has been.
  constexpr std::uint64_t place_of_learnt([[maybe_unused]] const view& term, number shape,
                                          const learnt& state) {
    const std::uint64_t place = places_.find(state.by_shape, shape);
    if constexpr (binder_ir<Ir>) {
      if (state.by_name != lexical::name_maps::empty &&
          lexical::role_of(ir_, term) == lexical::role::variable)
        return most(place, places_.find(state.by_name, scopes_.terms.atom_of_name(
                                                           lexical::variable_name(ir_, term))));
    }
    return place;
  }

  // The analysis hears of an assumption only when some fact may depend on it.
  constexpr void learn_up_to(scope_number scope) {
    while (learnt_.size() <= scope) learnt_.push({});
    stack<scope_number> unheard;
    for (; !learnt_[scope].is_ready; scope = scopes_.parent(scope)) unheard.push(scope);
    while (!unheard.empty()) {
      const scope_number next = unheard.pop();
      learner known(*this, scopes_.parent(next));
      tell(scopes_.assumed_in(next), known);
      learnt_[next] = known.state_;
    }
  }

  constexpr void tell(const typename scope_tree<Ir>::assumption& own, learner& known) {
    const view term = scopes_.terms.model(own.term);
    if constexpr (requires { analysis_.assume(term, true, known); }) {
      if (own.what != assumed::bound) analysis_.assume(term, own.what == assumed::holds, known);
    }
    if constexpr (binder_ir<Ir> &&
                  requires { analysis_.enter(term, std::span<const view>(), known); }) {
      if (own.what != assumed::bound) return;
      stack<view, 4> operands;
      for (number i = 0; i < own.operand_count; ++i)
        operands.push(scopes_.terms.model(scopes_.operands[own.first_operand + i]));
      analysis_.enter(term, std::span<const view>(operands.data(), operands.size()), known);
    }
  }

  static constexpr std::uint32_t hash_of(number shape, scope_number scope) {
    return static_cast<std::uint32_t>(spread(std::uint64_t{scope} << 20U ^ shape) >> 32U);
  }

  GRAFT_INLINE constexpr const fact* find(number shape, scope_number scope) {
    const filed* const found = known_.find(hash_of(shape, scope), [&](const filed& own) {
      return own.shape == shape && own.scope == scope;
    });
    return found != nullptr ? &facts_[found->place - 1].value : nullptr;
  }

  GRAFT_NOINLINE constexpr fact compute(frame root) {
    stack<frame, 16> path;
    operands_.truncate(0);  // an analysis may have thrown
    for (path.push(std::move(root));;) {
      frame& top = path.top();
      if (top.next != top.count) {
        descend(path, top.next++);
        continue;
      }
      const std::size_t first = operands_.size() - top.count;
      facts_.push_back({with_learnt(
          top, analysis_(top.term, std::span<const fact>(operands_.data() + first, top.count)))});
      known_.push(hash_of(top.shape, top.scope), {top.shape, top.scope, facts_.size()});
      take_top(path);
      if (path.empty()) return facts_.back().value;
      operands_.truncate(first);
      operands_.extend() = facts_.back().value;
    }
  }

  // Pushes the fact of an operand, or else a frame to compute it.
  GRAFT_INLINE constexpr void descend(stack<frame, 16>& path, std::size_t index) {
    const frame& top = path.top();
    const view below = operand(ir_, top.term, index);
    const int nesting = top.nesting + (is_conditional(top.term, index) ? 1 : 0);
    const term_summary summary = scopes_.terms.of(below);
    const scope_number scope = nesting > deepest_nesting || is_under_binder(top, index)
                                   ? no_scope
                                   : scopes_.narrowed(top.scope, summary.atoms);
    if (scope == no_scope) {
      operands_.push(cache_.of(below));
    } else if (const fact* const known = find(summary.shape, scope)) {
      operands_.extend() = *known;
    } else {
      path.push({below, summary.shape, scope, 0, arity(ir_, below), nesting});
    }
  }

  constexpr fact with_learnt(const frame& own, fact&& computed) {
    const std::uint64_t place = place_of_learnt(own.term, own.shape, learnt_[own.scope]);
    if (place == 0) return std::move(computed);
    const fact& known = facts_[static_cast<std::size_t>(place - 1)].value;
    if constexpr (requires { analysis_.meet(computed, known); }) {
      return analysis_.meet(computed, known);
    } else {
      return known;
    }
  }

  // For each kind, the first of its operands that is a condition or a bound value, if any is.
  static constexpr auto first_sources = [] {
    table<std::size_t, table_of<Ir>::size> all{};
    for (std::size_t kind = 0; kind <= table_of<Ir>::size; ++kind) {
      all.at[kind] = SIZE_MAX;
      for (const assumption_rule& own : assumption_rules<typename Ir::assumptions>::all) {
        if (own.op == table_of<Ir>::ids[kind])
          all.at[kind] = least(all.at[kind], static_cast<std::size_t>(own.source));
      }
    }
    return all;
  }();

  constexpr bool is_conditional(const view& term, std::size_t index) const {
    return index > first_sources.at[operator_index(ir_, term)];
  }

  constexpr bool is_under_binder([[maybe_unused]] const frame& own,
                                 [[maybe_unused]] std::size_t index) const {
    if constexpr (binder_ir<Ir>) {
      return lexical::binds(lexical::role_of(ir_, own.term)) &&
             lexical::binds_any(ir_, own.term, index, own.count,
                                [](const auto& /*name*/) { return true; });
    }
    return false;
  }

  scope_tree<Ir>& scopes_;
  const Ir& ir_;
  const Analysis& analysis_;
  Cache& cache_;
  lexical::name_maps places_;
  stack<learnt, 8> learnt_;  // by scope
  std::vector<held> facts_;
  stack<fact, 8> operands_;  // those of the terms that `compute` is in
  hashed_stack<filed> known_;
};

// A class that derives from this and from an analysis has two of each member that the analysis has.
struct learning_members {
  int assume, enter, meet;
};
template <class Analysis>
struct with_learning_members : Analysis, learning_members {};

// The facts of any other analysis are the same in every scope.
template <class Analysis, class Cache, class Ir>
constexpr bool learns() {
  if constexpr (assuming_ir<Ir>) {
    using learner = typename scoped_facts<Analysis, Cache, Ir>::learner;
    constexpr bool assumes = requires(const Analysis& analysis, view_t<Ir> term, learner& known) {
      analysis.assume(term, true, known);
    };
    constexpr bool enters = requires(const Analysis& analysis, view_t<Ir> term, learner& known) {
      analysis.enter(term, std::span<const view_t<Ir>>(), known);
    };
    if constexpr (!std::is_final_v<Analysis>) {
      using both = with_learning_members<Analysis>;
      using fact = typename Analysis::fact;
      constexpr bool meets =
          requires(const Analysis& analysis, const fact& one) { analysis.meet(one, one); };
      static_assert(
          assumes || requires { &both::assume; },
          "graft: an analysis has `assume(condition, holds, known) const`, or no `assume`");
      static_assert(
          enters || requires { &both::enter; },
          "graft: an analysis has `enter(binder, operands, known) const`, or no `enter`");
      static_assert(
          meets || !(assumes || enters) || requires { &both::meet; },
          "graft: an analysis has `meet(computed, learnt) const`, or no `meet`");
    }
    return assumes || enters;
  }
  return false;
}

}  // namespace graft::detail
