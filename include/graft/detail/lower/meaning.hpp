// Lowers a meaning, which the user gives a tag or a query for the checks, to the parts of a rule.
//
// A meaning is written as a call on captures, followed by its body.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <graft/detail/lower/types.hpp>
#include <graft/ir/detail/stack.hpp>

namespace graft::detail::resolved {

// The checks keep the arguments of a meaning in an array.
inline constexpr int max_parameters = 8;

constexpr bool is_rest_capture(const syntax& node) {
  return node.what == form::capture && node.value == static_cast<int>(capture_kind::rest);
}

// The named query or the tag that the call applies to plain captures, of which the last may be a
// rest if the tag is variadic. Else `no_symbol`.
constexpr const symbol& subject_of_call(const syntax* call, bool may_be_tag) {
  bool plain = call->arity <= max_parameters &&
               (call->what == form::function || (call->what == form::op && may_be_tag));
  for (int at = 1; at < call->size; ++at) {
    const bool may_be_rest = at + 1 == call->size && call->name->arity == variadic;
    plain = plain && call[at].what == form::capture && (may_be_rest || !is_rest_capture(call[at]));
  }
  return plain && !is_chain(*call->name) ? *call->name : no_symbol;
}

inline constexpr int meaning_slots = max_parameters + 2;

// The parameters have the first slots, then comes the answer, and then the element of a map. The
// body may be read as a guard or as a result; in a result, the root's type stands for the type that
// the body is to have.
class meaning {
 public:
  // `answer` is the capture that stands for the answer, or `no_symbol`.
  constexpr meaning(const syntax* call, const symbol& answer)
      : parameter_count(call->arity),
        has_rest(is_rest_capture(call[call->arity])),
        nodes_(call),
        answer_(answer) {
    const int body = call->size;
    const bool partial = nodes_[body].what == form::guarded;
    add(partial ? body + 1 : body);
    if (partial) domain = add(operand_at(nodes_, body, 1));
    const slot slot_table[meaning_slots]{};  // all as if matched
    typer types(slot_table, parts_.data());
    types.run(value);
    if (partial) types.run(domain);
  }

  constexpr const part* parts() const { return parts_.data(); }

  static constexpr int value = 0;  // a part
  int domain = none;               // the part for the condition of `value.when(condition)`
  int parameter_count;
  bool has_rest;    // the last parameter is one
  fault problem{};  // an unbound capture, or a misplaced word

 private:
  constexpr void fail(mistake what, std::string_view subject) {
    if (problem.what == mistake::none) problem = {what, subject};
  }

  constexpr int slot_of(const symbol& name) {
    if (name.id == element_) return parameter_count + 1;
    for (int i = 0; i < parameter_count; ++i) {
      if (nodes_[i + 1].name->id == name.id) return i;
    }
    if (name.id != answer_.id) fail(mistake::unbound_capture, name.name);
    return parameter_count;
  }

  // Returns the part for the node at `at`.
  constexpr int add(int at) {
    const syntax& node = nodes_[at];
    if (node.what == form::must_simplify) return add(at + 1);
    const std::size_t own = parts_.size();
    parts_.push(head_of(at));
    if (node.what == form::map) {
      if (element_ != 0) fail(mistake::misplaced, "a map in a map");
      element_ = nodes_[at + 2].name->id;
      add(at + 3);
      element_ = 0;
    } else {
      for (int i = 0; i < parts_[own].operand_count; ++i) add(operand_at(nodes_, at, i));
    }
    parts_[own].size = static_cast<int>(parts_.size() - own);
    return static_cast<int>(own);
  }

  constexpr part head_of(int at) {
    const syntax& node = nodes_[at];
    part made{};
    made.name = node.name;
    made.operand_count = node.arity;
    switch (node.what) {
      case form::capture:
        made.kind = is_rest_capture(node) ? part_kind::rest : part_kind::capture;
        made.slot = slot_of(*node.name);
        break;
      case form::map:
      case form::length:
        made.kind = node.what == form::map ? part_kind::map : part_kind::length;
        made.operand_count = node.what == form::map ? 1 : 0;
        made.slot = slot_of(*nodes_[at + 1].name);
        made.element = parameter_count + 1;
        break;
      case form::literal:
        made.kind = part_kind::literal;
        made.literal = literal_of(node);
        break;
      case form::op:
        made.kind = part_kind::operation;
        if (node.name->arity != node.arity && node.name->arity != variadic)
          fail(mistake::misplaced, node.name->name);
        break;
      case form::function:
        made.kind = part_kind::call;
        break;
      case form::fold:
        made.kind = part_kind::fold;
        break;
      case form::provable:
        made.kind = part_kind::proof;
        break;
      case form::with_type:
        made.kind = part_kind::with_type;
        made.stated = type_count_++;
        break;
      case form::type_of:
        made.kind = part_kind::type_of;
        made.operand_count = 0;
        made.slot = slot_of(*nodes_[at + 1].name);
        break;
      case form::root_type:
        made.kind = part_kind::root_type;
        break;
      case form::type_literal:
        made.kind = part_kind::type_literal;
        made.literal = {0, type_literal_of(node)};
        break;
      default:
        made.kind = part_kind::literal;
        made.operand_count = 0;
        fail(mistake::misplaced, node.name->id != 0 ? node.name->name : "a word for rules");
    }
    return made;
  }

  const syntax* nodes_;
  const symbol& answer_;
  stack<part, 8> parts_;
  int type_count_ = 0;
  std::uint64_t element_ = 0;  // of the map that is being read
};

}  // namespace graft::detail::resolved
