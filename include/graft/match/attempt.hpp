// One attempt to find a rule for a root. Users meet it only as the parameter of a search function,
// through which rules compiled in one source file are used from others:
//
//   bool algebra(graft::attempt<Traits>& attempt) { return graft::search<algebra_rules>(attempt); }
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>

#include <graft/ir/detail/read.hpp>
#include <graft/match/detail/effects.hpp>

namespace graft {
namespace detail {

// The context of rules that were given none.
struct no_context {};

}  // namespace detail

template <class Ir, class Context = detail::no_context>
struct attempt;

namespace detail {

struct progress;

// Limits on a plain rule, whose result is only captures, constants and operators.
inline constexpr int max_plain_operands = 3;
inline constexpr int max_plain_slots = 8;
inline constexpr int max_plain_constants = 4;

// What running a rule needs to know, besides its program.
struct compiled_rule {
  rule_info info;
  slot_mask bound;  // captures that hold a node in every variant
  std::uint8_t slot_count;
  std::uint8_t constant_count;
  std::uint8_t arm_count;
  std::uint8_t type_count : 4;
  bool has_rest : 1;
  bool computes : 1;
  bool plain : 1;
};

// A match as a lambda sees it.
template <class Ir, class Context>
struct captured {
  const Ir* ir;
  Context* context;
  const view_t<Ir>* captures;
  const std::uint8_t* rest_from;
  const value_t<Ir>* constants;
  site_t<Ir> where;
};

template <class Ir, class Context>
using result_function = std::optional<node_t<Ir>> (*)(const captured<Ir, Context>&,
                                                      std::span<node_t<Ir>>);

template <class Ir, class Context>
using search_function = bool (*)(attempt<Ir, Context>&);

// Variants are ordered by this number across a whole set.
constexpr std::int32_t ordinal(int rule, int variant) { return rule * max_variants + variant; }

// What stays the same for all attempts of one run.
template <class Ir, class Context>
struct environment {
  constexpr environment(const Ir& given, Context* shared) : ir(given), context(shared) {}
  constexpr environment(const Ir& given, Context* shared, search_function<Ir, Context> rules,
                        std::size_t steps, progress* served)
      : ir(given), context(shared), search(rules), proof_steps(steps), proof(served) {}

  [[no_unique_address]] Ir ir;
  Context* context;
  search_function<Ir, Context> search;
  std::size_t proof_steps;
  progress* proof;  // of the provable guard that this run serves, if any
};

// Arrays are left uninitialised at run time: a failed attempt should cost next to nothing.
template <class Ir, class Context>
struct attempt_state : environment<Ir, Context> {
  using traits = Ir;
  using context_type = Context;

  constexpr explicit attempt_state(const environment<Ir, Context>& shared)
      : attempt_state(shared.ir, shared.context) {
    complete(shared);
  }

  // Enough for a search that proves no guard.
  constexpr attempt_state(const Ir& given, Context* shared)
      : environment<Ir, Context>(given, shared) {
    if (std::is_constant_evaluated()) {
      for (auto& held : registers) held = {};
      for (auto& capture : captures) capture = {};
      for (auto& from : rest_from) from = 0;
      for (auto& constant : constants) constant = {};
      for (auto& stated : types) stated = {};
      plan = nullptr;
      calls = nullptr;
    }
  }

  constexpr void complete(const environment<Ir, Context>& shared) {
    this->search = shared.search;
    this->proof_steps = shared.proof_steps;
    this->proof = shared.proof;
  }

  // Makes an existing node the root.
  GRAFT_INLINE constexpr void aim_at(view_t<Ir> root) {
    real = true;
    self = origin = root;
  }

  GRAFT_INLINE constexpr captured<Ir, Context> as_captured() const {
    return {&this->ir, this->context, captures, rest_from, constants, {origin, root_type()}};
  }

  GRAFT_INLINE constexpr type_t<Ir> root_type() const {
    return real ? type_of(this->ir, self) : type;
  }

  GRAFT_INLINE constexpr const instruction* program() const { return result + 1 - result->length; }

  // The root. One that is not `real` has not been built: only its kind, type and operands are
  // known.
  std::size_t kind;
  view_t<Ir> self;
  const view_t<Ir>* operands;
  std::size_t operand_count;
  view_t<Ir> origin;
  [[no_unique_address]] type_t<Ir> type;
  bool real;
  bool had_rules;       // set by a search with any rule for this kind, if that can be a leaf
  std::int32_t resume;  // earlier variants have declined already

  // The answer. A search that succeeds with a negative `found` asks for the root to be built first.
  std::int32_t found;
  int arm;
  const compiled_rule* rule;
  const instruction* result;                  // the instruction that gives it, which is its last
  const effect_plan* plan;                    // on an IR with effects
  const result_function<Ir, Context>* calls;  // beside its program, if that has calls
  view_t<Ir> registers[max_registers];
  view_t<Ir> captures[max_slots];
  std::uint8_t rest_from[max_slots];
  value_t<Ir> constants[max_constants];
  type_t<Ir> types[max_types];
};

}  // namespace detail

/// Opaque: pass it on to `graft::search`.
template <class Ir, class Context>
struct attempt : detail::attempt_state<Ir, Context> {
  using detail::attempt_state<Ir, Context>::attempt_state;
};

}  // namespace graft
