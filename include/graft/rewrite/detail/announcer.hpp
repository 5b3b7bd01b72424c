// Tells an observer of the rewrites that stand, and of no others. While a trial is open, what
// happens in it waits in a queue, and is dropped if the trial fails.
#pragma once

#include <concepts>
#include <cstddef>
#include <type_traits>

#include <graft/match/options.hpp>
#include <graft/rewrite/detail/recorded_rewrites.hpp>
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
  using shown = shown_term<hooks_t<Ir>>;
  using recorder = recorded_rewrites<Ir, Context>;

 public:
  static constexpr bool shows = observes_changes<Observer, shown>;
  static_assert(names || shows,
                "graft: an observer needs `on_rewrite(rule)` or `on_rewrite(rule, before, after)`");

  struct mark {
    std::size_t events;
    typename recorder::level matches;
  };

  // If the rules could tell that nodes were built to be shown, that waits until `finish`.
  constexpr announcer(const settings<Ir, Context, Observer>& given, bool sees_spare_nodes)
      : given_(given),
        observer_(given.observer),
        holds_(shows && keeps_spare_nodes<Ir> && sees_spare_nodes ? 1 : 0),
        matches_(given.ir, given.context) {}

  // A rule starts to fire. If it declines outside a trial, `withdraw` takes that back.
  constexpr void begin([[maybe_unused]] const action<Ir, Context>& result,
                       [[maybe_unused]] match_state<Ir, Context>& match,
                       [[maybe_unused]] const subject<Ir>& root) {
    if constexpr (shows) {
      latest_ = here();
      events_.push({&result, true});
      matches_.record(result, match, root);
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
    [[maybe_unused]] typename recorder::replay waiting(matches_);
    const std::size_t count = events_.size();
    events_.truncate(0);
    for (std::size_t i = 0; i < count; ++i) {
      const event own = events_[i];
      if constexpr (shows) {
        const auto show = [&](const view_t<Ir>& before, const view_t<Ir>& after) {
          observer_->on_rewrite(*own.result->rule, shown{given_.ir, before},
                                shown{given_.ir, after});
        };
        if (own.is_shown) waiting.next(*own.result, show);
      }
      if constexpr (names) {
        if (!own.is_shown) observer_->on_rewrite(*own.result->rule);
      }
    }
  }

  const settings<Ir, Context, Observer>& given_;
  Observer* observer_;
  std::size_t holds_;  // the reasons to wait
  stack<event, 4> events_;
  recorder matches_;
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
