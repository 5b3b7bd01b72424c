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
#include <graft/graph/detail/nesting.hpp>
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
  threader(rewriter<Ir>& verbatim, Hooks& own, std::span<const node> roots,
           std::optional<phase_error>& error)
      : verbatim_(verbatim),
        hooks_(own),
        ir_(verbatim.traits()),
        error_(error),
        survey_(ir_, roots),
        schedule_(ir_, survey_),
        nesting_(schedule_.functions, survey_.graph.size()),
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
    if (!preserve_) {
      if (auto crossed = boundary_.check_escape(owner_, old)) return fail(*std::move(crossed));
    }
    return operand(old);
  }

  task<node> rewrite_default(node old) {
    if (ir_.is_primitive(old)) return verbatim_.rewrite(old);
    if (ir_.is_mutable(old)) {
      return is<ops::function>(ir_, old) ? function_stub(old) : mutable_type(old);
    }
    if (is<ops::call>(ir_, old)) return call_of(old);
    if (is<ops::tuple>(ir_, old)) return tuple_of(old, {});
    if (is<ops::projection>(ir_, old)) return projection_of(old);
    if (is<ops::variable>(ir_, old)) return variable(old);
    if (!preserve_ && lacks_memory(ir_, old)) return continuation_type(old);
    return rebuild(*this, operands_, old, type_of(old));
  }

 private:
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
  task<node> fail(node culprit, const char* what) {
    const std::string name = shown_name(ir_, culprit);
    return fail({"function '" + name + "' " + what, name, {}});
  }
  static task<node> stop() {
    co_await abandon{};
    co_return node{};
  }

  task<node> thread_root(node root) {
    if (survey_.unbound_variable != node{}) {
      co_await fail(ir_.binder_of(survey_.unbound_variable), "has a parameter used outside it");
    }
    if (facts_of(root).open) co_await fail(root, "is a root, but has a free variable");
    const node result = co_await image(root);
    while (nesting_.enter_next()) co_await fill_current();
    co_return result;
  }

  // The image in its place as an operand: any memory in it is the current memory.
  task<node> operand(node old) {
    if (preserve_ && in_pinned_) {
      if (auto crossed = boundary_.check_capture(owner_, old)) return fail(*std::move(crossed));
    }
    if (!survey_.memory.holds_memory(ir_.type_of(old)) || ir_.is_mutable(old)) return image(old);
    depend_on_position();
    return splicing() && !is<ops::tuple>(ir_, old) ? memory_operand(old) : image(old);
  }

  task<node> memory_operand(node old) {
    const node stale = co_await image(old);
    co_return co_await tokens_.replaced(stale, memory_);
  }

  task<node> image(node old) {
    const std::uint32_t index = survey_.graph.index_of(old);
    if (index == none) return fail(owner_, "has a hook that rewrites an unreachable node");
    if (!bypasses_memo(old)) {
      if (const node known = recall(index); known != node{}) return known;
    }
    return make_image(old, index);
  }

  bool bypasses_memo(node old) {
    return splicing() && is<ops::tuple>(ir_, old) && survey_.memory.has_token(old);
  }

  node recall(std::uint32_t index) {
    // Pinned code that captures the result of an effect must not perform it again.
    if (preserve_ && survey_.facts[index].effect) {
      if (const node known = nesting_.recall(false, index, needs_); known != node{}) return known;
    }
    return nesting_.recall(preserve_, index, needs_);
  }

  task<node> make_image(node old, std::uint32_t index) {
    const dependence outer = std::exchange(needs_, {});
    const node result = co_await dispatch(hooks_, *this, old);
    if (survey_.facts[index].effect) needs_ = {nesting_.depth(), false};
    if (!bypasses_memo(old)) nesting_.remember(preserve_, index, result, needs_);
    needs_.add(outer);
    co_return result;
  }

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
    nesting_.remember(preserve_, index, stub, needs_);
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
    const std::uint32_t index = survey_.graph.index_of(old);
    const std::uint32_t original = schedule_.number_of(index);
    const std::optional<std::uint32_t> depth = nesting_.depth_for(original);
    if (!depth) co_await fail(old, "is used outside the function whose parameter it captures");
    node stub = nesting_.stub_at(*depth, original);
    if (stub == node{}) {
      const node type = co_await in_mode(facts_of(old).pinned, ir_.type_of(old));
      stub = nesting_.stub_at(*depth, original);  // the type may have led back here
      if (stub == node{}) stub = add_stub(old, type, *depth, original);
      if (nesting_.size() > copies_per_function * schedule_.functions.size() + spare_copies) {
        co_await fail(old, "needs too many copies to keep its effects from repeating");
      }
    }
    // A function that runs before this body ends needs the effects that it captures done first.
    if (splicing() && !scheduled_effects().empty() &&
        (facts_of(old).pinned || !is_continuation_type(ir_, ir_.type_of(old)))) {
      co_await perform(captured_effects(survey_, schedule_, nesting_, index, searched_));
    }
    needs_.add({*depth, !schedule_.functions[original].contested.empty()});
    co_return stub;
  }

  node add_stub(node old, node type, std::uint32_t depth, std::uint32_t original) {
    const node stub = make_stub(ir_, target(), old, type);
    if (is_widened(old)) {
      signatures_.shift_names(old, parameter_count(ir_, domain_of(ir_, old)), stub);
    }
    nesting_.add_stub(depth, original, stub);
    return stub;
  }

  bool is_widened(node old) const {
    return lacks_memory(ir_, ir_.type_of(old)) && !facts_of(old).pinned;
  }

  const std::vector<std::uint32_t>& scheduled_effects() const {
    return schedule_.functions[nesting_.current().original].effects;
  }

  task<node> perform(std::vector<std::uint32_t> effects) {
    const scoped_mode unrelated(needs_, dependence{});
    for (const std::uint32_t effect : effects) {
      if (recall(effect) == node{}) co_await make_image(survey_.graph[effect], effect);
    }
    co_return memory_;
  }

  task<node> fill_current() {
    const node stub = nesting_.current().stub;
    const std::uint32_t index = schedule_.functions[nesting_.current().original].index;
    const bool pinned = survey_.facts[index].pinned;
    const scoped_mode owner(owner_, survey_.graph[index]);
    const scoped_mode preserve(preserve_, pinned);
    const scoped_mode in_pinned(in_pinned_, pinned);
    const scoped_mode memory(memory_, pinned ? node{} : tokens_.first_parameter(stub));
    searched_.clear();
    for (std::size_t i = 0; i < ir_.arity(owner_); ++i) {
      const node part = co_await rewrite(ir_.operand(owner_, i));
      if (part != node{}) ir_.set_operand(target(), stub, i, part);
    }
    co_return stub;
  }

  node stub_in_scope(node old) {
    const auto* copy = nesting_.find(schedule_.number_of(survey_.graph.index_of(old)));
    if (copy == nullptr) return {};
    needs_.add({copy->depth});
    return copy->stub;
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
    if (const node only = selected_component(ir_, old); only != node{}) {
      co_return co_await operand(only);
    }
    const node source = ir_.operand(old, 0);
    const std::optional<std::size_t> position = ir_.literal_index(ir_.operand(old, 1));
    const node index = co_await rewrite(ir_.operand(old, 1));
    const node whole = co_await image(source);
    if (position) {
      co_return named_after(ir_, target(), old, component(ir_, target(), whole, *position));
    }
    const node type = co_await type_of(old);
    const node operands[] = {whole, index};
    co_return rebuilt(old, type, operands);
  }

  // `receiver` is the pinned function or primitive whose argument the tuple is, if any.
  task<node> tuple_of(node old, node receiver) {
    const std::size_t count = ir_.arity(old);
    const bool ranked = splicing();
    operand_buffer<node> parts(operands_, count);
    node first_memory{};
    for (int rank = 0; rank < (ranked ? 3 : 1); ++rank) {
      for (std::size_t i = 0; i < count; ++i) {
        if (parts.get(i) != node{}) continue;
        if (ranked && survey_.memory.rank(ir_.operand(old, i)) != rank) continue;
        const node part = co_await passed(ir_.operand(old, i), receiver);
        parts.set(i, part);
        if (rank == 1 && first_memory == node{}) first_memory = memory_;
      }
    }
    const node result = named_after(ir_, target(), old, ir_.make_tuple(target(), parts.all()));
    // A later component may have had an effect since the first memory operand was read.
    if (first_memory == node{} || first_memory == memory_) co_return result;
    co_return co_await tokens_.replaced(result, memory_);
  }

  task<node> passed(node old, node receiver) {
    if (receiver == node{}) return rewrite(old);
    if (auto crossed = boundary_.check_passed(owner_, old, receiver)) {
      return fail(*std::move(crossed));
    }
    return operand(old);
  }

  task<node> argument_of(node old) {
    const node argument = ir_.operand(old, 1);
    if (preserve_ || !survey_.has_continuation(ir_.type_of(argument))) return rewrite(argument);
    if (is_fresh(ir_, ir_.operand(old, 0))) return rewrite(argument);
    const node receiver = boundary_.fixed_by(ir_.operand(old, 0));
    if (receiver != node{} && is<ops::tuple>(ir_, argument)) return tuple_of(argument, receiver);
    return passed(argument, receiver);
  }

  task<node> call_of(node old) {
    const node old_callee = ir_.operand(old, 0);
    node argument = co_await argument_of(old);
    const node memory_read = memory_;
    node callee = co_await operand(old_callee);
    const node type = co_await type_of(old);
    if (splicing()) {
      // A function that it names may capture this very effect, and so have threaded it.
      if (const node known = recall(survey_.graph.index_of(old)); known != node{}) co_return known;
      const bool jumps = is_continuation_type(ir_, ir_.type_of(old_callee));
      if (jumps) co_await perform(scheduled_effects());
      // An inner function with the same body has other memory to pass.
      if (jumps) needs_.add({nesting_.depth(), true});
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

  rewriter<Ir>& verbatim_;
  Hooks& hooks_;
  const Ir& ir_;
  std::optional<phase_error>& error_;
  survey<Ir> survey_;
  schedule<Ir> schedule_;
  nesting<node> nesting_;
  boundary<Ir> boundary_;
  signatures<Ir> signatures_;
  tokens<Ir> tokens_;
  free_variable_cache<Ir> free_;
  stack<node> operands_;
  flat_map<std::uint32_t, bool> searched_;  // for captured effects, in this body

  node owner_{};  // the old function whose body is being made
  node memory_{};
  bool preserve_ = false;
  bool in_pinned_ = false;
  dependence needs_;  // of the image being made
};

}  // namespace graft::graph::detail
GRAFT_END_COROUTINES
