// Reaches a normal form by native recursion, which costs far less than the engine's stacks. It does
// only the common cases, and only to a fixed depth: the engine takes over any subterm or subject
// that is deeper, has many operands, or meets a rule that is not plain.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include <graft/rewrite/detail/engine.hpp>
#include <graft/rewrite/detail/owners.hpp>

namespace graft::detail {

// Without constructors that return what is asked of them, the engine would get every new node.
template <class Ir, class Observer>
concept can_descend = std::same_as<Observer, no_observer> && builds_plainly<Ir> &&
                      !build_table<Ir>::may_refuse && verbatim_table<Ir>::any;

inline constexpr int max_descent = 64;

template <class Ir, class Context>
class descent : public engine<Ir, Context> {
  using base = engine<Ir, Context>;
  using base::at_;
  using base::ir;
  using base::nodes;
  using base::progress_;
  using node = node_t<Ir>;
  using view = view_t<Ir>;
  using holder = owners<Ir, max_plain_operands>;

 public:
  using base::base;

  constexpr void normalise(view term) {
    holder held;
    const view result = descend(term, {&held, 0});
    progress_.earn_for_nodes(unpaid_);
    nodes.push_owned(held.take(ir, 0, result));
  }

 private:
  // Functions here return a view. If nothing else keeps its node alive, its handle goes here.
  struct place {
    holder* in;
    std::size_t index;
  };

  // What rules are tried on: a `subject`, with what that would have on the node stack.
  struct root {
    constexpr explicit root(view from) : origin(from) {}

    view origin;
    std::size_t count;
    std::size_t kind;
    root_state state;
    [[no_unique_address]] type_t<Ir> type;
    view parts[max_plain_operands];  // its operands, or itself if it is real
    [[no_unique_address]] holder held;
  };

  struct match {
    view captures[max_plain_slots];
    value_t<Ir> constants[max_plain_constants];
    const root* subject;
    bool refused;
  };

  enum class stage : std::uint8_t { match, fire, settle };

  GRAFT_INLINE constexpr view hold(place out, node&& made) const {
    return out.in->hold(ir, out.index, std::move(made));
  }

  // Whether the node is a leaf that no rule is for. Only small kind values are remembered.
  GRAFT_INLINE constexpr bool is_inert(view term) const {
    const std::uint32_t value = kind_value(ir, term);
    return value < 64 && (inert_values_ >> value & 1U) != 0;
  }

  constexpr void note_if_inert(view term) {
    const std::uint32_t value = kind_value(ir, term);
    if (value < 64 && arity_by_value(ir, term) == 0 && this->has_no_rules(kind_index(ir, term)))
      inert_values_ |= std::uint64_t{1} << value;
  }

  // Gives the subject the normal form of an operand, and says whether that is another node.
  GRAFT_INLINE constexpr bool visit(root& subject, std::size_t index, view term) {
    if (is_inert(term)) {
      ++unpaid_;
      subject.parts[index] = term;
      return false;
    }
    subject.parts[index] = descend(term, {&subject.held, index});
    return !same_node(ir, term, subject.parts[index]);
  }

  GRAFT_INLINE constexpr view descend(view term, place out) {
    if (may_be_shared(ir, term) || this->noted) return descend_shared(term, out);
    return descend_once(term, out);
  }

  GRAFT_NOINLINE constexpr view descend_shared(view term, place out) {
    if (const view* known = this->normal_forms.find(identity(ir, term))) return *known;
    view result = descend_once(term, out);
    // An untouched leaf is quicker to try again than to remember.
    if (!may_be_shared(ir, term) || (same_node(ir, term, result) && arity(ir, term) == 0))
      return result;
    if (out.in->has(out.index)) {
      nodes.push_owned(out.in->take(ir, out.index, result));
      nodes.pin_top();
      result = nodes.top();
      nodes.truncate(0);
    }
    this->normal_forms.insert(identity(ir, term), result);
    return result;
  }

  GRAFT_NOINLINE constexpr view descend_once(view term, place out) {
    const int fixed = arity_by_value(ir, term);
    const std::size_t count = fixed >= 0 ? static_cast<std::size_t>(fixed) : arity(ir, term);
    if (count > max_plain_operands || room_ <= 0) return leave_to_engine(term, out);
    root subject(term);
    [[maybe_unused]] const std::size_t steps_before = progress_.steps;
    bool changed = false;
    ++unpaid_;
    --room_;
    if (count == 2) {
      const view second = operand(ir, term, 1);
      changed = visit(subject, 0, operand(ir, term, 0));
      changed |= visit(subject, 1, second);
    } else {
      for (std::size_t i = 0; i < count; ++i) changed |= visit(subject, i, operand(ir, term, i));
    }
    ++room_;
    at_.kind = kind_index(ir, term);
    if (identity_ir<Ir> ? changed : progress_.steps != steps_before) {
      subject.count = count;
      subject.kind = at_.kind;
      subject.state = root_state::changed;
      return reduce(subject, type_of(ir, term), out);
    }
    at_.real = true;
    at_.self = term;
    if (count == 0 ? !base::search(at_.kind, term, 0) : !search(term)) {
      if (count == 0) note_if_inert(term);
      return term;
    }
    make_real(subject, term, root_state::existing);
    return fire(subject, out);
  }

  GRAFT_INLINE constexpr bool search(view origin) {
    at_.origin = origin;
    at_.resume = 0;
    return at_.search(at_);
  }

  GRAFT_INLINE constexpr void make_real(root& subject, view term, root_state state) const {
    subject.count = 1;
    subject.kind = kind_index(ir, term);
    subject.state = state;
    subject.type = type_of(ir, term);
    subject.parts[0] = term;
  }

  // For a subject that is not real. The attempt has its kind already.
  GRAFT_INLINE constexpr view reduce(root& subject, type_t<Ir> type, place out) {
    at_.real = false;
    at_.operands = subject.parts;
    at_.operand_count = subject.count;
    at_.type = subject.type = type;
    return search(subject.origin) ? fire(subject, out) : settle(subject, out);
  }

  GRAFT_INLINE constexpr view settle(root& subject, place out) {
    if (!verbatim_table<Ir>::has(subject.kind)) return hand_over(subject, 0, stage::settle, out);
    const auto part = [&](std::size_t index) GRAFT_INLINE_LAMBDA {
      return subject.held.take(ir, index, subject.parts[index]);
    };
    const auto make = [&](std::span<node> operands) GRAFT_INLINE_LAMBDA -> node {
      if (subject.state == root_state::changed) return ir.rebuild(subject.origin, operands);
      return build(ir, subject.kind, operands, {subject.origin, subject.type});
    };
    return hold(out, with_operands<node>(subject.count, part, make));
  }

  // The attempt holds a match for the subject, or asks for it to be built.
  GRAFT_NOINLINE constexpr view fire(root& subject, place out) {
    if (at_.found < 0) return hand_over(subject, 0, stage::match, out);
    const compiled_rule& rule = *at_.rule;
    if (!rule.plain || room_ <= 0 || progress_.remaining == 0 || progress_.exhausted)
      return hand_over(subject, 0, stage::fire, out);
    const std::size_t spent_before = progress_.spent;
    progress_.spend(rule.info);
    view result{};
    if (at_.result->code == opcode::capture) {
      result = at_.captures[at_.result->data];
    } else {
      const std::size_t steps_before = progress_.steps;
      const std::int32_t resume = at_.found + 1 - at_.resume;
      match found;
      found.subject = &subject;
      found.refused = false;
      for (std::size_t i = rule.slot_count; i-- > 0;) found.captures[i] = at_.captures[i];
      for (std::size_t i = rule.constant_count; i-- > 0;) found.constants[i] = at_.constants[i];
      result = part(found, at_.result, out);
      if (found.refused) [[unlikely]] {
        progress_.steps = steps_before;
        progress_.refund(spent_before);
        return hand_over(subject, resume, stage::match, out);
      }
    }
    ++progress_.steps;
    return outlive(subject, result, out);
  }

  // A result that is borrowed from the subject's parts must not die with them.
  GRAFT_INLINE constexpr view outlive(const root& subject, view result, place out) const {
    return subject.held.any() && !out.in->has(out.index) ? hold(out, own(ir, result)) : result;
  }

  // The normal form of what the instruction gives. After a refusal it is a stand-in.
  GRAFT_INLINE constexpr view part(match& found, const instruction* at, place out) {
    if (at->code == opcode::capture) return found.captures[at->data];
    return at->code == opcode::build ? new_operator(found, at, out) : new_constant(found, at, out);
  }

  GRAFT_INLINE constexpr type_t<Ir> type_for(const match& found, const instruction* at) const {
    return result_types<Ir>{ir, found.subject->type, found.captures, nullptr}.of(at);
  }

  GRAFT_NOINLINE constexpr view new_operator(match& found, const instruction* at, place out) {
    root subject(found.subject->origin);
    subject.count = at->arity;
    --room_;
    if (subject.count == 2) {
      subject.parts[0] = part(found, at - 1 - at[-1].length, {&subject.held, 0});
      if (!found.refused) subject.parts[1] = part(found, at - 1, {&subject.held, 1});
    } else {
      for (std::size_t i = 0; i < subject.count && !found.refused; ++i)
        subject.parts[i] = part(found, operand_code(at, i), {&subject.held, i});
    }
    at_.kind = subject.kind = at->data;
    subject.state = root_state::fresh;
    const view result = found.refused ? subject.origin : reduce(subject, type_for(found, at), out);
    ++room_;
    return result;
  }

  GRAFT_NOINLINE constexpr view new_constant(match& found, const instruction* at, place out) {
    const view origin = found.subject->origin;
    std::optional<node> made =
        make_constant_for(ir, at, found.constants, {origin, type_for(found, at)});
    found.refused = !made;
    if (!made) return origin;
    if (this->has_no_rules(kind_index(ir, borrow(ir, *made)))) return hold(out, *std::move(made));
    root subject(origin);
    make_real(subject, hold({&subject.held, 0}, *std::move(made)), root_state::built);
    return hand_over(subject, 0, stage::match, out);
  }

  GRAFT_NOINLINE constexpr view hand_over(root& subject, std::int32_t resume, stage from,
                                          place out) {
    progress_.earn_for_nodes(std::exchange(unpaid_, 0));
    for (std::size_t i = 0; i < subject.count; ++i) nodes.push_borrowed(subject.parts[i]);
    this->subject_ = {subject.origin, 0,           static_cast<std::uint32_t>(subject.kind), resume,
                      subject.state,  subject.type};
    this->normalise_subject(from == stage::match  ? phase::match
                            : from == stage::fire ? base::fire()
                                                  : base::settle(!progress_.exhausted));
    return outlive(subject, take_back(out), out);
  }

  GRAFT_NOINLINE constexpr view leave_to_engine(view term, place out) {
    progress_.earn_for_nodes(std::exchange(unpaid_, 0));
    base::normalise(term);
    return take_back(out);
  }

  constexpr view take_back(place out) {
    const view result = nodes.owns_from(0) ? hold(out, nodes.take(0)) : nodes[0];
    nodes.truncate(0);
    return result;
  }

  std::uint64_t inert_values_ = 0;
  std::size_t unpaid_ = 0;  // nodes of the input that have yet to earn their steps
  int room_ = max_descent;
};

}  // namespace graft::detail
