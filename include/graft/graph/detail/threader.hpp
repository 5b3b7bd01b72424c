// The walk of memory threading. A function gets its stub when it is first named, and its body once
// the enclosing body is complete, so that it finds every effect of that body in place.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <graft/graph/detail/boundary.hpp>
#include <graft/graph/detail/callbacks.hpp>
#include <graft/graph/detail/images.hpp>
#include <graft/graph/detail/signatures.hpp>
#include <graft/graph/detail/tokens.hpp>

GRAFT_BEGIN_COROUTINES
namespace graft::graph::detail {

template <class Ir, class Hooks>
class threader {
 public:
  using node = node_t<Ir>;
  using world = world_t<Ir>;

  // `verbatim` has made the bootstrap images. Only what no mode can change is taken from it.
  threader(rewriter<Ir>& verbatim, Hooks& own, survey<Ir>& surveyed, const schedule& plan,
           std::optional<phase_error>& error)
      : verbatim_(verbatim),
        hooks_(own),
        ir_(verbatim.traits()),
        error_(error),
        survey_(surveyed),
        schedule_(plan),
        nesting_(plan),
        threaded_(survey_, nesting_),
        preserved_(survey_, nesting_),
        callbacks_(ir_, survey_, plan, nesting_),
        boundary_(ir_, survey_),
        signatures_(ir_, target()),
        tokens_(ir_, target()),
        free_(ir_) {}

  node operator()(node root) { return thread_root(root).run().value_or(node{}); }

  // What hooks may use.
  world& target() const { return verbatim_.target(); }
  const Ir& traits() const { return ir_; }
  bool preserving() const { return preserve_; }
  node current_memory() const { return memory_; }
  void request_round() { verbatim_.request_round(); }

  task<node> rewrite(node old) {
    if (old == node{}) return old;
    return passed(old, {});
  }

  task<node> rewrite_default(node old) {
    if (ir_.is_primitive(old)) return verbatim_.rewrite(old);
    if (ir_.is_mutable(old)) {
      return is<ops::function>(ir_, old) ? function_stub(old) : mutable_type(old);
    }
    if (const std::optional<closure> known = callbacks_.known_parameter(old)) {
      return copy_of(*known, callbacks_.arguments_for(old));
    }
    if (is<ops::call>(ir_, old)) return call_of(old);
    if (is<ops::tuple>(ir_, old)) return tuple_of(old);
    if (is<ops::projection>(ir_, old)) return projection_of(old);
    if (is<ops::variable>(ir_, old)) return variable(old);
    if (!preserve_ && lacks_memory(ir_, old)) return continuation_type(old);
    return stepwise<node>(rebuilding<threader>{this, old});
  }

 private:
  friend struct rebuilding<threader>;

  operand_request<node> request(node old) { return {rewrite(old)}; }

  bool splicing() const { return !preserve_ && memory_ != node{}; }
  void depend_on_position() { needs_.add({nesting_.depth()}); }
  const node_facts& facts_of(node old) const { return survey_.facts[survey_.graph.index_of(old)]; }
  node rebuilt(node old, node type, std::span<const node> operands) const {
    return named_after(ir_, target(), old, ir_.rebuild(target(), old, type, operands));
  }

  task<node> fail(phase_error error) {
    error_ = std::move(error);
    return stop();
  }
  task<node> fail(node culprit, const char* what) { return fail(fault_of(ir_, culprit, what)); }
  task<node> fail_unreachable() {
    return fail(owner_, "has a hook that rewrites an unreachable node");
  }
  static task<node> stop() {
    co_await abandon{};
    co_return node{};
  }

  task<node> thread_root(node root) {
    const node result = co_await image(root);
    while (nesting_.enter_next()) co_await fill_current();
    co_return result;
  }

  // The image in its place as an operand: any memory in it is the current memory.
  task<node> operand(node old) {
    if (!splicing() || !holds_token(old) || is<ops::tuple>(ir_, old)) return stale_operand(old);
    return then(
        old, [](threader& self, node at) { return self.stale_operand(at); },
        [](threader& self, node, node stale) {
          return self.tokens_.replaced(stale, self.memory_);
        });
  }

  task<node> stale_operand(node old) {
    if (preserve_ && in_pinned_) {
      if (auto crossed = boundary_.check_capture(owner_, old)) return fail(*std::move(crossed));
    }
    if (holds_token(old)) depend_on_position();
    return image(old);
  }

  bool holds_token(node old) { return survey_.memory.has_token(old) && !ir_.is_mutable(old); }

  // `second` of the result of `first`. A frame that holds the node's number is the smallest.
  template <class First, class Second>
  task<node> then(node old, First /*first*/, Second /*second*/) {
    const std::uint32_t index = survey_.graph.index_of(old);
    if (index == none) return fail_unreachable();
    return stepwise<node>([this, index, started = false](node result) mutable {
      if (!std::exchange(started, true)) return wait_for(First{}(*this, survey_.graph[index]));
      return finish_with(Second{}(*this, survey_.graph[index], result));
    });
  }

  task<node> image(node old) {
    const std::uint32_t index = survey_.graph.index_of(old);
    if (index == none) return fail_unreachable();
    if (bypasses_memo(old, index)) {
      return stepwise<node>(
          [this, old](node /*none*/) { return finish_with(dispatch(hooks_, *this, old)); });
    }
    if (const node known = recall(index); known != node{}) return known;
    return make_image(index);
  }

  bool bypasses_memo(node old, std::uint32_t index) {
    if (!splicing()) return false;
    if (is<ops::tuple>(ir_, old) && survey_.memory.has_token(old)) return true;
    return callbacks_.following() && survey_.has_continuation(ir_.type_of(old)) &&
           !survey_.facts[index].effect;
  }

  // There is a memo for each mode, since one type can need an image in both.
  images<Ir>& memo() { return preserve_ ? preserved_ : threaded_; }

  node recall(std::uint32_t index) {
    // Pinned code that captures the result of an effect must not perform it again.
    if (preserve_ && survey_.facts[index].effect) {
      if (const node known = threaded_.recall(index, needs_); known != node{}) return known;
    }
    return memo().recall(index, needs_);
  }

  struct image_steps {
    step<node> operator()(node result) {
      if (!started) {
        started = true;
        outer_depth = self->needs_.depth & ((1U << 30U) - 1);  // the field's width
        outer_local = std::exchange(self->needs_, {}).local;
        return wait_for(dispatch(self->hooks_, *self, self->survey_.graph[index]));
      }
      if (self->survey_.facts[index].effect) self->needs_ = {self->nesting_.depth(), false};
      self->memo().remember(index, result, self->needs_);
      self->needs_.add({outer_depth, outer_local});
      return finish_with<node>(result);
    }

    threader* self;
    std::uint32_t index;
    // What the node that asks for this one depends on so far.
    std::uint32_t outer_depth : 30 = 0;
    bool outer_local : 1 = false;
    bool started : 1 = false;
  };

  task<node> make_image(std::uint32_t index) { return stepwise<node>(image_steps{this, index}); }

  task<node> in_mode(bool preserve, node old) {
    const scoped_mode mode(preserve_, preserve);
    co_return co_await rewrite(old);
  }

  task<node> type_of(node old) {
    if (!preserve_ && boundary_.fixed_by(old) != node{}) return in_mode(true, ir_.type_of(old));
    return rewrite(ir_.type_of(old));
  }

  // Types.

  task<node> type_operand(node old, std::size_t index) {
    if (index != 0 || preserve_ || !lacks_memory(ir_, old)) return rewrite(ir_.operand(old, index));
    if (parameter_count(ir_, ir_.operand(old, 0)) > signatures<Ir>::max_parameters) {
      return fail(owner_, "uses a continuation with too many parameters");
    }
    return wide_domain(ir_.operand(old, 0));
  }

  task<node> wide_domain(node old) {
    const node domain = co_await rewrite(old);
    co_return signatures_.widen(domain);
  }

  task<node> continuation_type(node old) {
    const node type = co_await rewrite(ir_.type_of(old));
    operand_buffer<node> operands(operands_, ir_.arity(old));
    for (std::size_t i = 0; i < ir_.arity(old); ++i) {
      const node part = co_await type_operand(old, i);
      operands.set(i, part);
    }
    co_return rebuilt(old, type, operands.all());
  }

  // Any mutable node but a function. It has identity, so where the modes agree they share it.
  task<node> mutable_type(node old) {
    const node_facts& facts = facts_of(old);
    if (!preserve_ && !depends_on_mode(old)) return in_mode(true, old);
    if (preserve_ && !facts.open && !facts.reaches_function) return verbatim_.rewrite(old);
    return copy_mutable_type(old);
  }

  bool depends_on_mode(node old) {
    if (facts_of(old).has_continuation) return true;
    if (!facts_of(old).open) return false;
    for (const node variable : free_.of(old)) {
      if (facts_of(ir_.binder_of(variable)).has_continuation) return true;
    }
    return false;
  }

  task<node> copy_mutable_type(node old) {
    const std::uint32_t index = survey_.graph.index_of(old);
    const node type = co_await rewrite(ir_.type_of(old));
    if (const node known = recall(index); known != node{}) co_return known;
    // A stub is memoised before its operands are known, so their depth is worked out ahead.
    if (facts_of(old).open) depend_on_variables(old);
    const node stub = make_stub(ir_, target(), old, type);
    memo().remember(index, stub, needs_);
    for (std::size_t i = 0; i < ir_.arity(old); ++i) {
      const node part = co_await type_operand(old, i);
      if (part != node{}) ir_.set_operand(target(), stub, i, part);
    }
    if (signatures_.finish(stub)) co_return stub;
    co_return collapse(ir_, target(), stub, true);
  }

  void depend_on_variables(node old) {
    if (facts_of(old).reaches_effect || facts_of(old).reaches_function) depend_on_position();
    for (const node variable : free_.of(old)) {
      const node binder = ir_.binder_of(variable);
      if (facts_of(binder).function) {
        stub_in_scope(binder);
      } else {
        recall(survey_.graph.index_of(binder));
      }
    }
  }

  // Functions and their variables.

  task<node> function_stub(node old) {
    const std::optional<closure> named =
        nesting_.close(survey_.number_of(survey_.graph.index_of(old)));
    if (!named) return fail(old, "is used outside the function whose parameter it captures");
    return copy_of(*named, callbacks_.arguments_for(old));
  }

  task<node> copy_of(closure named, known_arguments arguments) {
    const node old = function_node(named.function);
    const node_facts& facts = survey_.function_facts(named.function);
    const std::uint32_t depth = nesting_.depth_for(named, arguments);
    node stub = nesting_.stub_at(depth, named, arguments);
    if (stub == node{}) {
      const node type = co_await type_of_copy(named);
      stub = nesting_.stub_at(depth, named, arguments);  // the type may have led back here
      if (stub == node{}) {
        stub = make_stub(ir_, target(), old, type);
        if (is_widened(old)) {
          signatures_.shift_names(old, parameter_count(ir_, domain_of(ir_, old)), stub);
        }
        if (nesting_.add_stub(depth, named, arguments, stub).wrapping > max_wrapping ||
            nesting_.size() > copies_per_function * schedule_.functions.size() + spare_copies) {
          co_await fail(old, "needs too many copies to keep its effects from repeating");
        }
      }
    }
    if (callbacks_.following()) {
      argument_types_.insert({named.function, named.outer}, ir_.type_of(stub));
    }
    if (splicing() && !facts.block) {
      const scoped_mode unrelated(needs_, dependence{});
      for (const std::uint32_t effect : schedule_.ahead_of(current().original, named.function)) {
        co_await perform(effect);
      }
    }
    needs_.add({depth, facts.block && (facts.open || depth != 0)});
    co_return stub;
  }

  // A known argument may be used where the variables in its type are not in scope. It then has the
  // type that it had where it was passed.
  task<node> type_of_copy(closure named) {
    if (const node* known = argument_types_.find({named.function, named.outer})) return *known;
    return in_mode(survey_.function_facts(named.function).pinned,
                   ir_.type_of(function_node(named.function)));
  }

  node function_node(std::uint32_t number) const {
    return survey_.graph[survey_.functions[number]];
  }
  const auto& current() const { return nesting_[nesting_.current()]; }

  bool is_widened(node old) const {
    return lacks_memory(ir_, ir_.type_of(old)) && !facts_of(old).pinned;
  }

  const std::vector<scheduled_effect>& scheduled_effects() const {
    return schedule_.functions[current().original].effects;
  }

  task<node> perform(std::uint32_t effect) {
    const node known = recall(effect);
    return known != node{} ? task<node>(known) : make_image(effect);
  }

  // A function may be named before an effect of this body that it needs is reached.
  void announce_effects() {
    dependence unused;
    for (const auto [effect, group] : scheduled_effects()) {
      if (group == none || threaded_.recall(effect, unused) != node{}) continue;
      nesting_.note_performance(group, survey_.home[effect]);
    }
  }

  task<node> fill_current() {
    const node stub = current().stub;
    const bool never_called = current().arguments == known_arguments::never_called;
    const bool pinned = survey_.function_facts(current().original).pinned;
    const scoped_mode owner(owner_, function_node(current().original));
    const scoped_mode preserve(preserve_, pinned);
    const scoped_mode in_pinned(in_pinned_, pinned);
    const scoped_mode memory(memory_, pinned ? node{} : tokens_.first_parameter(stub));
    if (splicing() && !never_called) announce_effects();
    if (const auto lost = callbacks_.begin_body(never_called ? node{} : owner_)) {
      co_await fail(function_node(lost->function),
                    "may repeat an effect, and is passed on in a way that cannot be followed");
    }
    for (std::size_t i = 0, count = ir_.arity(owner_); i < count; ++i) {
      task<node> work =
          never_called && i + 1 == count ? call_of_itself(stub) : rewrite(ir_.operand(owner_, i));
      const node part = co_await std::move(work);
      if (part != node{}) ir_.set_operand(target(), stub, i, part);
    }
    co_return stub;
  }

  // The shortest body that a continuation can have.
  task<node> call_of_itself(node stub) {
    const node old = jump_of(ir_, owner_).call;
    const node type = co_await rewrite(ir_.type_of(old));
    const node operands[] = {stub, ir_.variable_of(target(), stub)};
    co_return ir_.rebuild(target(), old, type, std::span<const node>(operands));
  }

  node stub_in_scope(node old) {
    const std::uint32_t copy = nesting_.find(survey_.number_of(survey_.graph.index_of(old)));
    if (copy == none) return {};
    needs_.add({nesting_[copy].depth});
    return nesting_[copy].stub;
  }

  task<node> variable(node old) {
    const node binder = ir_.binder_of(old);
    node owner{};
    if (facts_of(binder).function) {
      owner = stub_in_scope(binder);
      if (owner == node{}) co_await fail(binder, "has a parameter used outside it");
      if (is_widened(binder)) co_return signatures_.without_memory(binder, owner);
    } else {
      owner = co_await image(binder);
    }
    co_return named_after(ir_, target(), old, ir_.variable_of(target(), owner));
  }

  // Expressions.

  task<node> projection_of(node old) {
    if (const node only = selected_component(ir_, old); only != node{}) return operand(only);
    return stepwise<node>([this, old, asked = 0](node result) mutable {
      const std::optional<std::size_t> position = ir_.literal_index(ir_.operand(old, 1));
      if (asked++ == 0) return wait_for(rewrite(ir_.operand(old, 1)));
      if (!position) return finish_with(selection(old, result));
      if (asked == 2) return wait_for(image(ir_.operand(old, 0)));
      const node part = component(ir_, target(), result, *position);
      return finish_with<node>(named_after(ir_, target(), old, part));
    });
  }

  task<node> selection(node old, node index) {
    const node whole = co_await image(ir_.operand(old, 0));
    const node type = co_await type_of(old);
    const node operands[] = {whole, index};
    co_return rebuilt(old, type, operands);
  }

  task<node> tuple_of(node old) {
    const std::uint32_t index = survey_.graph.index_of(old);
    if (index == none) return fail_unreachable();
    return stepwise<node>([this, index, turn = std::uint32_t{0}](node previous) mutable {
      return tuple_step(survey_.graph[index], {}, turn, previous);
    });
  }

  // `receiver` is the pinned function or primitive whose argument the tuple is.
  task<node> tuple_for(node receiver, node old) {
    return stepwise<node>([this, old, receiver, turn = std::uint32_t{0}](node previous) mutable {
      return tuple_step(old, receiver, turn, previous);
    });
  }

  // Each rank gives each position a turn. The images so far wait on `operands_`, in that order.
  step<node> tuple_step(node old, node receiver, std::uint32_t& turn, node previous) {
    if (turn != 0) operands_.push(previous);
    const std::optional<std::size_t> position = next_position(old, turn);
    if (!position) return finish_with(finish_tuple(old));
    const node part = ir_.operand(old, *position);
    if (auto crossed = check_use(part, receiver)) return finish_with(fail(*std::move(crossed)));
    return wait_for(stale_operand(part));
  }

  std::optional<std::size_t> next_position(node tuple, std::uint32_t& turn) {
    for (const std::size_t count = ir_.arity(tuple); turn < std::size(ranks) * count;) {
      const std::size_t position = turn % count;
      const node part = ir_.operand(tuple, position);
      if (ranks[turn++ / count] == (splicing() ? survey_.memory.rank_of(part) : rank::value)) {
        return position;
      }
    }
    return std::nullopt;
  }

  // Tokens are read last, since any component may have had an effect.
  task<node> finish_tuple(node old) {
    const std::size_t count = ir_.arity(old);
    const std::size_t base = operands_.size() - count;
    node result{};
    {
      operand_buffer<node> parts(operands_, count);
      std::uint32_t turn = 0;
      for (std::size_t i = 0; i < count; ++i) {
        const std::size_t position = *next_position(old, turn);
        node part = operands_[base + i];
        if (splicing() && holds_token(ir_.operand(old, position))) {
          part = co_await tokens_.replaced(part, memory_);
        }
        parts.set(position, part);
      }
      result = ir_.make_tuple(target(), parts.all());
    }
    operands_.truncate(base);
    co_return named_after(ir_, target(), old, result);
  }

  std::optional<phase_error> check_use(node old, node receiver) const {
    if (receiver != node{}) return boundary_.check_passed(owner_, old, receiver);
    return preserve_ ? std::nullopt : boundary_.check_escape(owner_, old);
  }

  task<node> passed(node old, node receiver) {
    if (auto crossed = check_use(old, receiver)) return fail(*std::move(crossed));
    return operand(old);
  }

  task<node> argument_of(node old) {
    const node argument = ir_.operand(old, 1);
    if (preserve_ || !survey_.has_continuation(ir_.type_of(argument))) return rewrite(argument);
    if (is_fresh(ir_, ir_.operand(old, 0))) return rewrite(argument);
    const node receiver = boundary_.fixed_by(ir_.operand(old, 0));
    if (receiver != node{} && is<ops::tuple>(ir_, argument)) return tuple_for(receiver, argument);
    return passed(argument, receiver);
  }

  task<node> call_of(node old) {
    return then(
        old, [](threader& self, node at) { return self.argument_of(at); },
        [](threader& self, node at, node argument) { return self.finish_call(at, argument); });
  }

  task<node> finish_call(node old, node argument) {
    const node old_callee = ir_.operand(old, 0);
    const node memory_read = memory_;
    callbacks_.begin_callee(old);
    node callee = co_await operand(old_callee);
    const node type = co_await type_of(old);
    if (splicing()) {
      // A function that it names may capture this very effect, and so have threaded it.
      if (const node known = recall(survey_.graph.index_of(old)); known != node{}) co_return known;
      const bool jumps = is_continuation_type(ir_, ir_.type_of(old_callee));
      if (jumps) {
        for (const scheduled_effect& effect : scheduled_effects()) co_await perform(effect.node);
        // An inner function with the same body has other memory to pass.
        needs_.add({nesting_.depth(), true});
      }
      if (is_fresh(ir_, old_callee)) {
        callee = component(ir_, target(), argument, 1);
        argument = tokens_.sole_argument(callee, memory_);
        if (argument == node{}) co_await fail(owner_, "asks for fresh memory of another space");
      } else if (memory_ != memory_read) {
        argument = co_await tokens_.replaced(argument, memory_);
      }
      if (lacks_memory(ir_, ir_.type_of(old_callee)) && !is_fresh(ir_, old_callee) &&
          !lacks_memory(ir_, ir_.type_of(callee))) {
        argument = signatures_.prepend(memory_, domain_of(ir_, old_callee), argument);
      }
    }
    const node operands[] = {callee, argument};
    const node result = rebuilt(old, type, operands);
    if (splicing()) memory_ = tokens_.first_in(result).value_or(memory_);
    co_return result;
  }

  // Copies of joins can multiply. This bound turns that into an error.
  static constexpr std::size_t copies_per_function = 64;
  static constexpr std::size_t spare_copies = 10'000;
  // Recursion can wrap a known argument in ever more continuations. Without it a few levels do.
  static constexpr std::uint32_t max_wrapping = 64;

  rewriter<Ir>& verbatim_;
  Hooks& hooks_;
  const Ir& ir_;
  std::optional<phase_error>& error_;
  survey<Ir>& survey_;
  const schedule& schedule_;
  nesting<Ir> nesting_;
  images<Ir> threaded_;
  images<Ir> preserved_;
  callbacks<Ir> callbacks_;
  boundary<Ir> boundary_;
  signatures<Ir> signatures_;
  tokens<Ir> tokens_;
  free_variable_cache<Ir> free_;
  stack<node> operands_;
  flat_map<std::pair<std::uint32_t, std::uint32_t>, node> argument_types_;  // by closure

  node owner_{};  // the old function whose body is being made
  node memory_{};
  bool preserve_ = false;
  bool in_pinned_ = false;
  dependence needs_;  // of the image being made
};

}  // namespace graft::graph::detail
GRAFT_END_COROUTINES
