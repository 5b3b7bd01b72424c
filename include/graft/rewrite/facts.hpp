// Per-node analyses: a fact that you compute bottom-up, that is cached, and that guards read.
//
//   struct parity {
//     using fact = bool;  // known to be even
//     fact operator()(View node, std::span<const fact> operands) const;
//   };
//   inline constexpr auto is_even = graft::fact_query<"is_even", parity>([](bool even) { ... });
//   rule<"halve">(x / 2 * 2, x).when(is_even(x))
//
//   graft::facts<parity, graft::ir_traits<Expr>> known;
//   graft::rewrite<rules>(expr, graft::with_context(known));
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <graft/ir/detail/node_map.hpp>
#include <graft/ir/detail/stack.hpp>
#include <graft/match/detail/evaluate.hpp>
#include <graft/pattern/query.hpp>
#include <graft/rewrite/detail/scoped_facts.hpp>

namespace graft {

/// Gives a node's `fact` from the node and the facts of its operands, and from nothing above it.
template <class Analysis, class Ir>
concept analysis_for = readable_ir<Ir> && std::semiregular<typename Analysis::fact> &&
                       std::is_invocable_r_v<typename Analysis::fact, const Analysis&, view_t<Ir>,
                                             std::span<const typename Analysis::fact>>;

namespace detail {

template <class Ir>
concept densely_numbered_ir = requires(const Ir& ir, view_t<Ir> view) {
  { ir.dense_id(view) } -> std::convertible_to<std::size_t>;
};

// Says where each node's fact is kept, counting from 1; 0 if it has none. Without identity, none.
template <class Ir>
class fact_places {
 public:
  constexpr bool outlasts_query() const { return places_.keeps_nodes_alive(); }

  constexpr std::size_t find(const Ir& ir, const view_t<Ir>& view) const {
    const std::size_t* place = places_.find(ir, view);
    return place != nullptr ? *place : 0;
  }
  constexpr void insert(const Ir& ir, const view_t<Ir>& view, std::size_t place) {
    places_.insert(ir, view, place);
  }
  constexpr void clear() { places_.clear(); }

 private:
  node_map<Ir, std::size_t, node_lifetime::unknown> places_;
};

template <densely_numbered_ir Ir>
class fact_places<Ir> {
 public:
  static constexpr bool outlasts_query() { return true; }

  GRAFT_INLINE constexpr std::size_t find(const Ir& ir, view_t<Ir> view) const {
    const std::size_t id = ir.dense_id(view);
    return id < places_.size() ? places_[id] : 0;
  }
  constexpr void insert(const Ir& ir, view_t<Ir> view, std::size_t place) {
    const std::size_t id = ir.dense_id(view);
    if (id >= places_.size()) grow(id + id / 2 + 64);
    places_[id] = place;
  }
  constexpr void clear() { places_.clear(); }

 private:
  GRAFT_NOINLINE constexpr void grow(std::size_t size) {
    // clang cannot run the other `resize` of libstdc++ 12 at compile time. That one is a `memset`.
    std::is_constant_evaluated() ? places_.resize(size, 0) : places_.resize(size);
  }

  std::vector<std::size_t> places_;
};

template <class Analysis, class Function>
struct fact_reader;

// Lets an e-graph run the analysis of a cache on its classes.
struct analysis_reader {
  template <class Facts>
  static constexpr const auto& of(const Facts& cache) {
    return cache.analysis_;
  }
};

// Null unless something is assumed at the match.
template <class Bindings>
GRAFT_INLINE constexpr auto* open_scopes(const Bindings& match) {
  auto* const scopes = scopes_reader::of(match);
  return scopes != nullptr && scopes->current != no_scope ? scopes : nullptr;
}

}  // namespace detail

/// The cache of one analysis. It computes a fact when first asked, at any depth, once for each
/// node. It holds the handles of the nodes that it knows. Where those do not own their nodes,
/// `clear` it when a node is freed or changed. Pass it to a driver as the context, or as a base of
/// the context.
template <class Analysis, readable_ir Ir>
  requires analysis_for<Analysis, Ir>
class facts {
 public:
  using fact = typename Analysis::fact;

  // Asked here first, where a mistake in the analysis gets a short error.
  constexpr facts()
    requires std::default_initializable<Analysis> && std::default_initializable<Ir>
  {
    detail::learns<Analysis, facts, Ir>();
  }
  constexpr explicit facts(Analysis analysis, Ir ir = {})
      : analysis_(std::move(analysis)), ir_(std::move(ir)) {
    detail::learns<Analysis, facts, Ir>();
  }

  template <class Node>
    requires std::convertible_to<Node, node_t<Ir>> || std::same_as<Node, view_t<Ir>>
  constexpr fact of(const Node& node) {
    const query_scope scope(*this);
    if constexpr (std::same_as<Node, view_t<Ir>>) {
      return at(place_of(node));
    } else {
      return at(place_of(detail::borrow(ir_, node)));
    }
  }

  /// The same in a rule's lambda, under what is assumed where the rule is tried.
  template <class Bindings>
  constexpr fact of(const Bindings& match, const view_t<Ir>& node) {
    using traits = std::remove_cvref_t<decltype(match.traits())>;
    if constexpr (detail::learns<Analysis, facts, traits>()) {
      if (auto* const scopes = detail::open_scopes(match))
        return under(*scopes, match.traits()).of(node, scopes->current);
    }
    return of(node);
  }

  /// Forgets every fact.
  constexpr void clear() {
    places_.clear();
    known_.clear();
  }

 private:
  template <class, class>
  friend struct detail::fact_reader;
  friend detail::analysis_reader;

  // Has the analysis write its answer in place, and keeps a `bool` out of `std::vector<bool>`.
  struct entry {
    constexpr entry(const Analysis& analysis, view_t<Ir> view, std::span<const fact> operands)
        : value(analysis(view, operands)) {}

    fact value;
  };
  struct frame {
    view_t<Ir> view;
    std::size_t next;
    std::size_t arity;
  };

  // Nodes may be freed between queries, so what cannot be held is forgotten as each one ends.
  class query_scope {
   public:
    GRAFT_INLINE constexpr explicit query_scope(facts& cache) : cache_(cache) {}
    query_scope(const query_scope&) = delete;
    query_scope& operator=(const query_scope&) = delete;
    GRAFT_INLINE constexpr ~query_scope() {
      if (!cache_.places_.outlasts_query()) cache_.clear();
    }

   private:
    facts& cache_;
  };

  template <class Traits>
  GRAFT_INLINE constexpr auto& under(detail::scope_tree<Traits>& scopes, const Traits& ir) {
    return detail::scoped_facts<Analysis, facts, Traits>::in(scopes, ir, analysis_, *this);
  }

  GRAFT_INLINE constexpr const fact& at(std::size_t place) const { return known_[place - 1].value; }
  GRAFT_INLINE constexpr std::size_t place_of(view_t<Ir> view) {
    const std::size_t place = places_.find(ir_, view);
    return place != 0 ? place : compute(view);
  }

  GRAFT_NOINLINE constexpr std::size_t compute(view_t<Ir> root) {
    detail::stack<frame, 16> frames;  // not a member, which would keep views that own
    operands_.truncate(0);            // an analysis may have thrown
    // The innermost frame is kept apart, so that it can stay in registers.
    frame top{root, 0, detail::arity(ir_, root)};
    while (true) {
      if (top.next < top.arity) {
        const view_t<Ir> child = detail::operand(ir_, top.view, top.next++);
        if (const std::size_t place = places_.find(ir_, child); place != 0) {
          operands_.extend() = at(place);
        } else {
          frames.push(std::exchange(top, frame{child, 0, detail::arity(ir_, child)}));
        }
        continue;
      }
      const entry& made = known_.emplace_back(analysis_, top.view, operands_.last(top.arity));
      const std::size_t place = known_.size();
      places_.insert(ir_, top.view, place);
      if (frames.empty()) return place;
      operands_.drop(top.arity);
      operands_.extend() = made.value;
      top = frames.pop();
    }
  }

  [[no_unique_address]] Analysis analysis_{};
  [[no_unique_address]] Ir ir_{};
  detail::fact_places<Ir> places_;
  std::vector<entry> known_;
  detail::stack<fact, 8> operands_;
};

namespace detail {

template <class Analysis, class Ir>
constexpr facts<Analysis, Ir>& facts_in(facts<Analysis, Ir>& context) {
  return context;
}

// The answer of a query on its way out of a call.
template <class Answer>
struct returned {
  GRAFT_INLINE constexpr explicit returned(Answer given) : answer(std::move(given)) {}
  GRAFT_INLINE constexpr Answer get() { return std::move(answer); }

  Answer answer;
};

// g++ passes an optional through memory, writing a byte and reading a word, which stalls the
// processor. These fields stay in registers.
template <std::integral Number>
struct returned<std::optional<Number>> {
  GRAFT_INLINE constexpr explicit returned(std::optional<Number> given)
      : number(given.value_or(Number{})), is_known(given.has_value() ? 1 : 0) {}
  GRAFT_INLINE constexpr std::optional<Number> get() const {
    if (is_known == 0) return std::nullopt;
    return number;
  }

  Number number;
  std::size_t is_known;
};

template <class Bindings, class Analysis>
concept has_facts_of =
    requires(const Bindings& bindings) { detail::facts_in<Analysis>(bindings.context()); };

template <class Analysis, class Function>
struct fact_reader {
  static constexpr bool names_no_capture = true;

  // Only to report that there are none.
  template <class Bindings, class... Arguments>
    requires(!has_facts_of<Bindings, Analysis>) &&
            requires(const Bindings& bindings) { bindings.traits(); }
  constexpr auto operator()(const Bindings& /*bindings*/, const Arguments&... /*arguments*/) const {
    static_assert(has_facts_of<Bindings, Analysis>,
                  "graft: the rule reads a fact: pass its graft::facts, or a class derived from "
                  "that, in graft::with_context(...)");
    return false;
  }

  template <has_facts_of<Analysis> Bindings, class... Arguments>
  GRAFT_INLINE constexpr auto operator()(const Bindings& bindings,
                                         const Arguments&... arguments) const {
    auto& known = detail::facts_in<Analysis>(bindings.context());
    using traits = std::remove_cvref_t<decltype(bindings.traits())>;
    if constexpr (requires(view_t<traits> node) {
                    fact_of_class(bindings.traits(), known, node);
                  }) {
      const auto of_class = [&](const auto& node) {
        return fact_of_class(bindings.traits(), known, node);
      };
      return read_classes<traits>(of_class, arguments...).get();
    } else {
      if constexpr (learns<Analysis, std::remove_reference_t<decltype(known)>, traits>()) {
        if (auto* const scopes = open_scopes(bindings))
          return read_assumed(known, *scopes, bindings.traits(), arguments...).get();
      }
      return read(known, std::index_sequence_for<Arguments...>{}, arguments...).get();
    }
  }

 private:
  // These calls are given copies and not the bindings, all of which would have to be in memory.

  template <class Ir, class Source, class... Arguments>
  GRAFT_NOINLINE static constexpr auto read_classes(Source fact_of, Arguments... arguments) {
    return read_from<Ir>(fact_of, arguments...);
  }

  template <class Cache, class Ir, class... Arguments>
  GRAFT_NOINLINE static constexpr auto read_assumed(Cache& known, scope_tree<Ir>& scopes,
                                                    const Ir& ir, Arguments... arguments) {
    auto& assumed = known.under(scopes, ir);
    return read_from<Ir>([&](const auto& node) { return assumed.of(node, scopes.current); },
                         arguments...);
  }

  // For facts that are not the cache's.
  template <class Ir, class Source, class... Arguments>
  GRAFT_INLINE static constexpr auto read_from(Source fact_of, const Arguments&... arguments) {
    const auto present = [&]<class Argument>(const Argument& argument) {
      if constexpr (std::same_as<Argument, view_t<Ir>>) {
        return fact_of(argument);
      } else {
        return argument;
      }
    };
    return returned(in_order(Function{}, [&] { return present(arguments); }...));
  }

  // Computing one fact can move the others, so all are computed before any is referred to.
  template <class Ir, std::size_t... Index, class... Arguments>
  GRAFT_NOINLINE static constexpr auto read(facts<Analysis, Ir>& known,
                                            std::index_sequence<Index...> /*indices*/,
                                            Arguments... arguments) {
    const typename facts<Analysis, Ir>::query_scope scope(known);
    const std::size_t places[] = {locate(known, arguments)..., 0};
    return returned(Function{}(present(known, places[Index], arguments)...));
  }

  template <class Ir, class Argument>
  GRAFT_INLINE static constexpr std::size_t locate(facts<Analysis, Ir>& known,
                                                   const Argument& argument) {
    if constexpr (std::same_as<Argument, view_t<Ir>>) {
      return known.place_of(argument);
    } else {
      return 0;
    }
  }

  template <class Ir, class Argument>
  GRAFT_INLINE static constexpr const auto& present(const facts<Analysis, Ir>& known,
                                                    [[maybe_unused]] std::size_t place,
                                                    const Argument& argument) {
    if constexpr (std::same_as<Argument, view_t<Ir>>) {
      return known.at(place);
    } else {
      return argument;
    }
  }
};

}  // namespace detail

/// A `query` whose function gets the fact of each wildcard, in place of its view.
template <text Name, class Analysis, detail::stateless_function Function>
constexpr auto fact_query(Function /*function*/) {
  return query<Name>(detail::fact_reader<Analysis, Function>{});
}

}  // namespace graft
