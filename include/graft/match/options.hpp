// The options that drivers take after the node, in any order: a traits object, a `budget`,
// `with_context(...)` and `observed_by(...)`.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <boost/mp11/algorithm.hpp>

#include <graft/match/attempt.hpp>

namespace graft {

/// How much a driver may do. The default grows with the input, so only rules that loop or do vast
/// work on a small term reach it. Work that is only tried has an allowance of its own, which
/// follows from these; docs/drivers.md says how.
struct budget {
  static constexpr std::size_t default_nodes = 10'000'000;

  std::size_t steps = 5'000'000;    ///< rewrites that stand
  std::size_t steps_per_node = 64;  ///< added for each node of the input
  std::size_t proof_steps = 1'000;  ///< for each provable guard, those nested in it included
  std::size_t proof_depth = 8;      ///< how many provable guards may be open at once
  /// How many nodes the rules may add. Left at its default, it grows with the steps and the input.
  std::size_t nodes = default_nodes;
};

/// A budget of exactly this many rewrites, to bisect a miscompile.
constexpr budget max_steps(std::size_t steps) { return {.steps = steps, .steps_per_node = 0}; }

/// For rules that are known to end, such as an interpreter's. With others, the driver may not.
inline constexpr budget unlimited_budget{SIZE_MAX, 0, SIZE_MAX, SIZE_MAX, SIZE_MAX};

namespace detail {

template <class Context>
struct context_option {
  Context* context;
};
template <class Observer>
struct observer_option {
  Observer* observer;
};
struct no_observer {};

template <class Option>
using is_context = boost::mp11::mp_similar<Option, context_option<void>>;
template <class Option>
using is_observer = boost::mp11::mp_similar<Option, observer_option<void>>;
template <class Option>
using is_budget = std::is_same<Option, budget>;
template <class Option>
using is_traits = boost::mp11::mp_not<
    boost::mp11::mp_or<is_context<Option>, is_observer<Option>, is_budget<Option>>>;

template <template <class> class Is, class Default, class... Options>
using option_type = boost::mp11::mp_front<boost::mp11::mp_push_back<
    boost::mp11::mp_copy_if<boost::mp11::mp_list<Options...>, Is>, Default>>;

template <class Wanted>
constexpr Wanted pick_option() {
  static_assert(std::default_initializable<Wanted>,
                "graft: these traits have state: pass an object of them");
  return Wanted{};
}
template <class Wanted, class First, class... Others>
constexpr Wanted pick_option(const First& first, const Others&... others) {
  if constexpr (std::same_as<First, Wanted>) {
    return first;
  } else {
    return pick_option<Wanted>(others...);
  }
}

template <class Ir, class Context, class Observer>
struct settings {
  using traits = Ir;
  using context_type = Context;
  using observer_type = Observer;

  template <class... Options>
  constexpr explicit settings(const Options&... options)
      : ir(pick_option<Ir>(options...)),
        context(pick_option<context_option<Context>>(options...).context),
        observer(pick_option<observer_option<Observer>>(options...).observer),
        limits(pick_option<budget>(options...)) {
    using all = boost::mp11::mp_list<Options...>;
    static_assert(boost::mp11::mp_count_if<all, is_traits>::value <= 1 &&
                      boost::mp11::mp_count_if<all, is_context>::value <= 1 &&
                      boost::mp11::mp_count_if<all, is_observer>::value <= 1 &&
                      boost::mp11::mp_count_if<all, is_budget>::value <= 1,
                  "graft: the options are at most one each of: a traits object, a budget, "
                  "with_context(...), observed_by(...)");
  }

  template <class Other>
  constexpr auto with_traits(const Other& other) const {
    return settings<Other, Context, Observer>(other, context_option<Context>{context},
                                              observer_option<Observer>{observer}, limits);
  }

  [[no_unique_address]] Ir ir;
  Context* context;
  Observer* observer;
  budget limits;
};

template <class Node, class... Options>
using settings_for = settings<
    option_type<is_traits, typename default_traits<Node>::type, Options...>,
    boost::mp11::mp_front<option_type<is_context, context_option<no_context>, Options...>>,
    boost::mp11::mp_front<option_type<is_observer, observer_option<no_observer>, Options...>>>;

}  // namespace detail

/// Gives the lambdas in rules their `context()`.
template <class Context>
constexpr detail::context_option<Context> with_context(Context& context) {
  return {&context};
}

/// Tells the observer of each rule that fires; rewrite/observer.hpp says how.
template <class Observer>
constexpr detail::observer_option<Observer> observed_by(Observer& observer) {
  return {&observer};
}

}  // namespace graft
