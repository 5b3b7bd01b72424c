// A *trial* is work that may yet be taken back: a result that can decline after it has built or
// rewritten something, or a proof. This keeps the open ones, and remembers how others have ended,
// so that a shared term is tried once.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>

#include <graft/rewrite/detail/memo.hpp>
#include <graft/rewrite/detail/progress.hpp>

namespace graft::detail {

template <class Ir, class Context>
class trial_memo {
 public:
  constexpr std::size_t size() const { return known_.size(); }

  constexpr std::optional<bool> find(const action<Ir, Context>& result,
                                     const match_state<Ir, Context>& match) {
    const inputs key(result, match);
    if (key.is_too_long()) return std::nullopt;
    const verdict* found =
        known_.find(match.ir(), key.nodes(), salt_of(result, match), [&](const verdict& own) {
          return own.steps == result.steps && own.root_type == match.type &&
                 own.lengths == key.lengths && own.scope == match.shared->scopes.current();
        });
    return found == nullptr ? std::nullopt : std::optional(found->succeeded);
  }

  constexpr void insert(const action<Ir, Context>& result, const match_state<Ir, Context>& match,
                        bool succeeded) {
    const inputs key(result, match);
    if (key.is_too_long()) return;
    known_.insert(match.ir(), key.nodes(), salt_of(result, match),
                  {result.steps, key.lengths, match.type, checkpoint(match.ir()),
                   match.shared->scopes.current(), succeeded});
  }

  // Before a rollback to `start`, when this had `size` entries. Those that were made with nothing
  // built since then hold no node that will go, and can stay.
  constexpr void forget_since(std::size_t size, [[maybe_unused]] const checkpoint_t<Ir>& start) {
    while (transactional_ir<Ir> && known_.size() > size) {
      if constexpr (std::equality_comparable<checkpoint_t<Ir>>) {
        if (*known_.newest().built == start) return;
      }
      known_.drop_newest();
    }
  }

 private:
  struct verdict {
    const build_step* steps;  // the variants of a rule share these
    std::uint64_t lengths;
    [[no_unique_address]] type_t<Ir> root_type;
    std::optional<checkpoint_t<Ir>> built;
    scope_number scope;
    bool succeeded;
  };

  class inputs {
   public:
    constexpr inputs(const action<Ir, Context>& result, const match_state<Ir, Context>& match) {
      for (slot_mask left = result.shape.inputs; left != 0; left &= left - 1)
        nodes_.push(match.nodes[first_slot(left)]);
      // A lambda may also read the root, through `origin`.
      if (result.shape.calls) nodes_.push(match.origin);
      for (slot_mask left = result.shape.rests; left != 0; left &= left - 1) {
        const operand_range<Ir>& rest = match.lists->rests[first_slot(left)];
        for (auto at = rest.begin(); at != rest.end() && !is_too_long(); ++at) nodes_.push(*at);
        lengths = extend_hash(lengths, nodes_.size());
      }
    }
    // An entry holds its nodes, and each match in a long list could make one.
    constexpr bool is_too_long() const { return nodes_.size() > 2 * max_slots; }
    constexpr std::span<const view_t<Ir>> nodes() const { return {nodes_.data(), nodes_.size()}; }

    std::uint64_t lengths = 0;  // a hash of where the rests end

   private:
    stack<view_t<Ir>, 4> nodes_;
  };

  static constexpr std::uint64_t salt_of(const action<Ir, Context>& result,
                                         const match_state<Ir, Context>& match) {
    return std::uint64_t{match.shared->scopes.current()} << 32U | result.rule->line;
  }

  node_memo<Ir, verdict> known_;
};

// The normal form of a node that a lambda or a normalising constructor has made or used, or that
// has been met under assumptions.
template <class Ir>
class normal_form_memo {
 public:
  constexpr std::size_t size() const { return known_.size(); }

  constexpr const outcome<Ir>* find(const Ir& ir, const view_t<Ir>& node,
                                    scope_number scope = no_scope) {
    const entry* const found =
        known_.find(ir, {&node, 1}, scope, [&](const entry& own) { return own.scope == scope; });
    return found == nullptr ? nullptr : &found->image;
  }
  constexpr void insert(const Ir& ir, const view_t<Ir>& node, const outcome<Ir>& image,
                        scope_number scope = no_scope) {
    known_.insert(ir, {&node, 1}, scope, {image, scope});
  }
  constexpr void note_normal(const Ir& ir, const view_t<Ir>& node, scope_number scope) {
    if (find(ir, node, scope) == nullptr)
      insert(ir, node, without_node<Ir>(status::unchanged), scope);
  }
  constexpr void forget_since(std::size_t size) {
    while (known_.size() > size) known_.drop_newest();
  }

 private:
  struct entry {
    outcome<Ir> image;
    scope_number scope;
  };

  node_memo<Ir, entry> known_;
};

template <class Ir, class Context, class Announcer>
class trial_stack {
 public:
  trial_memo<Ir, Context> failures;
  trial_memo<Ir, Context> proofs;
  normal_form_memo<Ir> normal_forms;

  constexpr bool any_open() const { return !open_.empty(); }

  constexpr void open(const Ir& ir, const progress& spending, Announcer& news) {
    open_.push({spending.here(), spending.work_done(), spending.interruptions(), news.open_trial(),
                checkpoint(ir), failures.size(), proofs.size(), normal_forms.size()});
    start_noting_moves(ir);
  }

  constexpr void keep(const Ir& ir, Announcer& news) {
    open_.drop();
    stop_noting_moves(ir);
    news.keep_trial();
  }

  // Whether the innermost trial would end the same way again, and is dear enough to remember. Each
  // that is not costs only a few steps, so leaving it out keeps a run linear.
  constexpr bool is_worth_remembering(const progress& spending) const {
    constexpr std::size_t cheap = 8;
    return spending.interruptions() == open_.top().interruptions &&
           spending.work_done() > open_.top().work + cheap;
  }

  constexpr progress::mark start() const { return open_.top().spending; }

  // Takes back all that the innermost trial has built and announced.
  constexpr void drop(const Ir& ir, Announcer& news) {
    const trial own = open_.pop();
    news.drop_trial(own.news);
    // A normal form from the trial rests on rewrites that no longer stand.
    normal_forms.forget_since(own.normal_forms);
    failures.forget_since(own.failures, *own.built);
    proofs.forget_since(own.proofs, *own.built);
    rollback(ir, *own.built);
    stop_noting_moves(ir);
  }

 private:
  struct trial {
    progress::mark spending;
    std::size_t work;
    std::size_t interruptions;
    [[no_unique_address]] typename Announcer::mark news;
    std::optional<checkpoint_t<Ir>> built;  // a checkpoint need have no default
    std::size_t failures;
    std::size_t proofs;
    std::size_t normal_forms;
  };

  stack<trial, 4> open_;
};

}  // namespace graft::detail
