// Phases, which rewrite a whole world into a new one, and pipelines of them.
//
//   auto result = graph::run_phase(world, graph::pipeline(my_hooks{}, other{}).until_stable());
//
// Any set of hooks is a phase. If it has `bool analyse(const World&)`, that is called first, and
// again for as long as it returns true. The options are those of match/options.hpp.
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>

#include <boost/hana/basic_tuple.hpp>
#include <boost/hana/unpack.hpp>

#include <graft/graph/rewriter.hpp>
#include <graft/rewrite/detail/progress.hpp>

namespace graft::graph {

/// Why a phase gave up. It leaves the world as it found it.
struct phase_error {
  std::string message;
  std::string function;  ///< the name of the function at fault, if there is one
  std::string other;     ///< the name of the second function, if there is one
};

struct phase_result {
  stop_reason reason = stop_reason::done;
  std::size_t steps = 0;  ///< rules applied
  recent_rules last_rules;
  std::size_t rounds = 0;  ///< of the outermost pipeline, or 1
  bool round_requested = false;
  std::optional<phase_error> error;
};

namespace detail {

// What the phases of one run share.
template <class Settings>
struct phase_run {
  using traits = typename Settings::traits;

  explicit phase_run(const Settings& options) : given(options), spending(options.limits) {}

  // Repeating an analysis or a pipeline costs one step.
  bool pay_for_round() { return spending.forfeit_step(); }

  const Settings& given;
  graft::detail::progress spending;
  std::size_t rounds = 1;
  std::optional<phase_error> error;
};

// False if the budget ran out first: half an analysis is no ground for rewriting.
template <class Hooks, class World, class Run>
bool analyse(Hooks& own, const World& world, Run& run) {
  if constexpr (requires { own.analyse(world); }) {
    while (own.analyse(world)) {
      if (!run.pay_for_round()) return false;
    }
  }
  return true;
}

template <class Ir>
world_t<Ir> make_world(const Ir& ir, const world_t<Ir>& old) {
  if constexpr (requires { ir.make_world(old); }) {
    return ir.make_world(old);
  } else {
    return world_t<Ir>{};
  }
}

template <class Ir, class Hooks>
bool copy_builtins(rewriter<Ir, Hooks>& self, world_t<Ir>& old) {
  if constexpr (requires { self.traits().builtins(old); }) {
    const auto mode = self.bootstrap();
    for (const node_t<Ir> builtin : self.traits().builtins(old)) {
      const node_t<Ir> image = self(builtin);
      if (image == node_t<Ir>{}) return false;
      self.traits().add_builtin(self.target(), image);
    }
  }
  return true;
}

// Rewrites the roots and swaps the worlds, unless a hook abandons the run.
template <class Rewriter, class Run>
void replace_world(Rewriter& self, bool bootstrapped, world_t<typename Run::traits>& world,
                   Run& run) {
  bool complete = bootstrapped;
  for (const typename Rewriter::node root : self.traits().roots(world)) {
    if (!complete) break;
    const typename Rewriter::node image = self(root);
    complete = image != typename Rewriter::node{};
    if (complete) self.traits().add_root(self.target(), image);
  }
  if (complete) {
    using std::swap;
    swap(world, self.target());
  } else if (!run.error) {
    run.error = {"a hook abandoned the phase", {}, {}};
  }
}

// Runs a set of hooks; the library's own phases specialise this. The result is whether the phase
// asks for another round.
template <class Phase>
struct phase_runner {
  template <class World, class Run>
  static bool run(Phase own, World& world, Run& run) {
    if (!analyse(own, std::as_const(world), run)) return false;
    World target = make_world(run.given.ir, world);
    rewriter<typename Run::traits, Phase&> self(target, own, run.given.ir);
    replace_world(self, copy_builtins(self, world), world, run);
    return self.round_requested();
  }
};

}  // namespace detail

/// Phases in order, each on a fresh copy of its state. A pipeline is a phase too.
template <std::copy_constructible... Phases>
class pipeline {
 public:
  explicit pipeline(Phases... phases) : phases_(std::move(phases)...) {}

  /// The same pipeline, repeated until no phase requests another round.
  pipeline until_stable(std::size_t max_rounds = 1'000) const {
    pipeline repeated = *this;
    repeated.max_rounds_ = max_rounds;
    return repeated;
  }

 private:
  friend struct detail::phase_runner<pipeline>;

  boost::hana::basic_tuple<Phases...> phases_;
  std::optional<std::size_t> max_rounds_;
};

template <class... Phases>
struct detail::phase_runner<pipeline<Phases...>> {
  template <class World, class Run>
  static bool run(const pipeline<Phases...>& all, World& world, Run& run) {
    for (std::size_t round = 1;; ++round) {
      bool again = false;
      const auto run_one = [&]<class Phase>(const Phase& phase) {
        if (!run.error && phase_runner<Phase>::run(phase, world, run)) again = true;
      };
      boost::hana::unpack(all.phases_, [&](const Phases&... phases) { (run_one(phases), ...); });
      run.rounds = round;
      if (!again || !all.max_rounds_ || run.error) return again;
      if (round >= *all.max_rounds_) run.spending.stop();
      if (!run.pay_for_round()) return true;
    }
  }
};

/// Replaces the world by its image. Nodes of the old world are gone afterwards.
template <class World, std::move_constructible Phase, class... Options>
  requires rooted_graph_ir<
      typename graft::detail::settings_for<typename World::node, Options...>::traits>
phase_result run_phase(World& world, Phase phase, const Options&... options) {
  const graft::detail::settings_for<typename World::node, Options...> given(options...);
  detail::phase_run run(given);
  const bool again = detail::phase_runner<Phase>::run(std::move(phase), world, run);
  return {run.spending.reason(), run.spending.steps(), run.spending.last_rules(), run.rounds, again,
          std::move(run.error)};
}

}  // namespace graft::graph
