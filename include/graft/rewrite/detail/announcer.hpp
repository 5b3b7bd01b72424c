// Tells an observer of the rewrites that stand, and of no others. While a trial is open, what
// happens in it waits in a queue, and is dropped if the trial fails.
#pragma once

#include <concepts>
#include <cstddef>
#include <type_traits>

#include <graft/build/run_steps.hpp>
#include <graft/match/options.hpp>
#include <graft/rewrite/detail/shelf.hpp>
#include <graft/rewrite/observer.hpp>

namespace graft::detail {

// Showing a rewrite builds nodes. On such an IR nothing takes them back or frees them, and they
// change the use counts or the numbers of others.
template <class Ir>
concept keeps_spare_nodes =
    !transactional_ir<Ir> && std::is_trivially_destructible_v<node_t<Ir>> &&
    (use_counted_ir<Ir> || requires(const Ir& ir, view_t<Ir> view) { ir.dense_id(view); });

template <class Ir, class Context, class Observer>
class announcer {
  static constexpr bool names = observes_rules<Observer>;

 public:
  static constexpr bool shows = observes_changes<Observer, shown_term<Ir>>;
  static_assert(names || shows,
                "graft: an observer needs `on_rewrite(rule)` or `on_rewrite(rule, before, after)`");

  struct mark {
    std::size_t events;
    typename shelf<Ir>::level matches;
  };

  // If the rules could tell that nodes were built to be shown, that waits until `finish`.
  constexpr announcer(const settings<Ir, Context, Observer>& given, bool sees_spare_nodes)
      : given_(given),
        observer_(given.observer),
        holds_(shows && keeps_spare_nodes<Ir> && sees_spare_nodes ? 1 : 0) {}

  // A rule starts to fire. If it declines outside a trial, `withdraw` takes that back.
  constexpr void begin([[maybe_unused]] const action<Ir, Context>& result,
                       [[maybe_unused]] const match_state<Ir, Context>& match,
                       [[maybe_unused]] const subject<Ir>& root) {
    if constexpr (shows) {
      latest_ = here();
      events_.push({&result, true});
      matches_.put_subject(given_.ir, root);
      matches_.put_match(match, result.shape, result.shape.inputs);
    }
  }
  constexpr void withdraw() {
    if constexpr (shows) drop_since(latest_);
  }

  // The rule can no longer decline.
  GRAFT_INLINE constexpr void stands(const action<Ir, Context>& result) {
    catch_up();
    if constexpr (names) {
      if (holds_ != 0) [[unlikely]]
        return queue_name(result);
      observer_->on_rewrite(*result.rule);
    }
  }

  // The queue holds nodes, which a use count could notice. So it is emptied before each search.
  GRAFT_INLINE constexpr void catch_up() {
    if (shows && holds_ == 0 && !events_.empty()) deliver();
  }

  constexpr mark open_trial() {
    ++holds_;
    return here();
  }
  constexpr void keep_trial() {
    if (--holds_ == 0 && !events_.empty()) deliver();
  }
  constexpr void drop_trial(const mark& start) {
    --holds_;
    drop_since(start);
  }

  constexpr void finish() {
    if (!events_.empty()) deliver();
  }

 private:
  struct event {
    const action<Ir, Context>* result;
    bool is_shown;  // else only its name is told
  };

  constexpr mark here() const { return {events_.size(), matches_.height()}; }
  constexpr void drop_since(const mark& start) {
    events_.truncate(start.events);
    if constexpr (shows) matches_.lower_to(start.matches);
  }

  GRAFT_COLD constexpr void queue_name(const action<Ir, Context>& result) {
    events_.push({&result, false});
  }

  GRAFT_NOINLINE constexpr void deliver() {
    shelf<Ir> waiting;
    if constexpr (shows) matches_.turn_onto(waiting);
    const std::size_t count = events_.size();
    events_.truncate(0);
    for (std::size_t i = 0; i < count; ++i) {
      const event own = events_[i];
      if constexpr (shows) {
        if (own.is_shown) show(*own.result, waiting);
      }
      if constexpr (names) {
        if (!own.is_shown) observer_->on_rewrite(*own.result->rule);
      }
    }
  }

  // Builds the result as it is written. No rule runs for that, so it needs no budget.
  constexpr void show(const action<Ir, Context>& result, shelf<Ir>& waiting) {
    environment<Ir, Context> shared(given_.ir, given_.context);
    const Ir& ir = shared.ir;
    shelved_subject<Ir> before(ir, waiting);
    shelved_match<Ir, Context> found(shared, waiting, result.shape, result.shape.inputs);
    found.match.root = &before.root;
    const transaction<Ir> scratch(ir);
    outcome<Ir> old = before.root.exists()                 ? without_node<Ir>(status::unchanged)
                      : before.root.place == nesting::flat ? make_chain(ir, before.root)
                                                           : make(ir, before.root, true);
    outcome<Ir> made = without_node<Ir>(status::declined);
    run_steps(plain_target<Ir, true>{&ir}, result, found.match, made);
    // What the IR refuses to build is shown as the node that it came from.
    const auto view_of = [&](outcome<Ir>& term) {
      return term.has_node() ? borrow(ir, term.take()) : before.root.origin;
    };
    observer_->on_rewrite(*result.rule, shown_term<Ir>{ir, view_of(old)},
                          shown_term<Ir>{ir, view_of(made)});
  }

  const settings<Ir, Context, Observer>& given_;
  Observer* observer_;
  std::size_t holds_;  // the reasons to wait
  stack<event, 4> events_;
  shelf<Ir> matches_;
  mark latest_{};
};

template <class Ir, class Context>
class announcer<Ir, Context, no_observer> {
 public:
  static constexpr bool shows = false;
  struct mark {};

  GRAFT_INLINE constexpr announcer(const settings<Ir, Context, no_observer>& /*given*/,
                                   bool /*sees_spare_nodes*/) {}

  GRAFT_INLINE static constexpr void begin(const auto&... /*rewrite*/) {}
  GRAFT_INLINE static constexpr void withdraw() {}
  GRAFT_INLINE static constexpr void stands(const action<Ir, Context>& /*result*/) {}
  GRAFT_INLINE static constexpr void catch_up() {}
  GRAFT_INLINE static constexpr mark open_trial() { return {}; }
  GRAFT_INLINE static constexpr void keep_trial() {}
  GRAFT_INLINE static constexpr void drop_trial(mark /*start*/) {}
  GRAFT_INLINE static constexpr void finish() {}
};

}  // namespace graft::detail
