// Checks a whole rule set, alone and against an IR. Only the first mistake is reported.
#pragma once

#include <cstddef>
#include <utility>

#include <graft/ir/detail/build.hpp>
#include <graft/lower/mistake.hpp>
#include <graft/match/bindings.hpp>
#include <graft/match/detail/shadowing.hpp>

namespace graft::detail {

// Rules are checked this many to a constant evaluation.
inline constexpr int rules_in_block = 128;

constexpr finding first_finding(std::initializer_list<finding> findings) {
  for (const finding& found : findings) {
    if (found.any()) return found;
  }
  return {};
}

template <class Check, int Block>
inline constexpr finding block_finding = [] {
  const int end = (Block + 1) * rules_in_block;
  for (int rule = Block * rules_in_block; rule < end && rule < Check::rules.rule_count; ++rule) {
    const fault problem = Check::of(rule);
    if (problem.what != mistake::none)
      return finding{Check::rules.entries[rule].info.name, problem};
  }
  return finding{};
}();

template <class Check, int... Block>
constexpr finding check_blocks(std::integer_sequence<int, Block...> /*blocks*/) {
  return first_finding({block_finding<Check, Block>...});
}

template <class Check>
constexpr finding check_rules() {
  return check_blocks<Check>(
      std::make_integer_sequence<int, Check::rules.rule_count / rules_in_block + 1>{});
}

template <const auto& Rules>
struct own_mistakes {
  static constexpr const auto& rules = Rules;
  static constexpr fault of(int rule) { return lowered_set<Rules>::rules[rule]->problem; }
};

template <const auto& Rules, class Ir>
struct dead_rules {
  static constexpr const auto& rules = Rules;
  static constexpr fault of(int rule) {
    const lowered_rule& own = *lowered_set<Rules>::rules[rule];
    int earlier = -1;
    for (int variant = own.variant_count; variant-- > 0;) {
      earlier = shadow_of<Ir>(shadows<Rules>, lowered_set<Rules>::rules, Rules.entries, rule,
                              own.variants[variant]);
      if (earlier < 0) break;
    }
    return earlier < 0 ? fault{} : fault{mistake::never_fires, Rules.entries[earlier].info.name};
  }
};

template <class Set>
constexpr finding check_names(const Set& rules) {
  if (!rules.unknown_name.empty()) return {rules.unknown_name, {mistake::unknown_name, {}}};
  constexpr std::size_t size = 4 * Set::rule_capacity + 1;
  int seen[size]{};  // one more than the rule; 0 is free
  for (int rule = 0; rule < rules.rule_count; ++rule) {
    const rule_entry& entry = rules.entries[rule];
    std::size_t at = entry.id % size;
    for (; seen[at] != 0; at = (at + 1) % size) {
      if (rules.entries[seen[at] - 1].id == entry.id)
        return {entry.info.name, {mistake::duplicate_name, entry.info.name}};
    }
    seen[at] = rule + 1;
  }
  return {};
}

template <const auto& Rules, class Ir>
inline constexpr finding set_finding = [] {
  constexpr finding own = first_finding({check_names(Rules), check_rules<own_mistakes<Rules>>()});
  if constexpr (own.any()) {
    return own;
  } else {
    return check_rules<dead_rules<Rules, Ir>>();
  }
}();

template <const auto& Rules, class Ir, bool Builds>
struct ir_mismatches {
  static constexpr const auto& rules = Rules;
  using table = table_of<Ir>;

  static constexpr fault of(int index) {
    const lowered_rule& rule = *lowered_set<Rules>::rules[index];
    const rule_survey& survey = rule.survey;
    for (int i = 0; i < survey.matched_op_count; ++i) {
      const symbol* const* op = &rule.nodes[survey.matched_ops[i]].name;
      const int entries = (*op)->entry_count;
      if (entries != 0) op = (*op)->entries;
      for (const symbol* const* end = op + (entries == 0 ? 1 : entries); op != end; ++op) {
        if (table::find((*op)->id) == table::size && (*op)->id != no_op.id)
          return {mistake::missing_operator, (*op)->name};
      }
    }
    if (survey.reads_constants &&
        (!constant_ir<Ir> || table::find(ops::constant.id) == table::size)) {
      return {mistake::missing_constants, {}};
    }
    if (survey.reads_types && !typed_ir<Ir>) return {mistake::missing_types, {}};
    if (survey.counts_uses && !use_counted_ir<Ir>) return {mistake::missing_uses, {}};
    if (survey.makes_constants && !makes_constants<Ir>) return {mistake::missing_make_constant, {}};
    return Builds ? of_results(rule) : fault{};
  }

  static constexpr fault of_results(const lowered_rule& rule) {
    const int each = rule.survey.arm_count + rule.survey.proof_count;
    for (int entry = 0; entry < rule.programs.entry_count; ++entry) {
      if (has_null_entry(rule, entry / each)) continue;
      for (const instruction* at = rule.programs.code + rule.programs.entries[entry];
           at->code != opcode::finish; ++at) {
        if (!has_boolean_type<Ir> && (at->flags & flag::boolean) != 0 &&
            at->code != opcode::literal)
          return {mistake::missing_boolean_type, {}};
        if (at->code != opcode::build) continue;
        const symbol& op = op_built_by(rule, *at);
        const std::size_t kind = table::find(op.id);
        if (kind == table::size) return {mistake::missing_operator, op.name};
        if (!build_table<Ir>::builds[kind]) return {mistake::cannot_build, op.name};
      }
    }
    return {};
  }
};

template <const auto& Rules, class Ir, bool Builds>
inline constexpr finding ir_finding = [] {
  using with_binders = std::conditional_t<binder_ir<Ir>, Ir, void>;
  if constexpr (set_finding<Rules, with_binders>.any()) {
    return set_finding<Rules, with_binders>;
  } else {
    return check_rules<ir_mismatches<Rules, Ir, Builds>>();
  }
}();

template <bool Read, bool Build, bool Effects>
void error_in_traits() {
  // clang-format off
  static_assert(Read, "graft: the traits lack the read layer: `node`, `kinds`, `kind`, `operand` and `same_payload`; with a `view`, `borrow` and `own`");
  static_assert(!Read || Build, "graft: the traits lack the build layer: `rebuild(view, operands)`");
  static_assert(!Read || !Build || Effects, "graft: the traits lack the effects layer: give `has_effects(view)`, or declare `static constexpr bool pure = true`");
  // clang-format on
}

// The lambdas that take only the bindings, as rule and node.
template <int Capacity>
struct lambda_list {
  int rules[Capacity + 1];
  int nodes[Capacity + 1];
  int count;
};

template <const auto& Rules>
inline constexpr auto lambdas_in = [] {
  constexpr int capacity =
      boost::mp11::mp_size<typename std::remove_cvref_t<decltype(Rules)>::functions>::value;
  lambda_list<capacity> found{};
  for (int index = 0; capacity != 0 && index < Rules.rule_count; ++index) {
    const lowered_rule& rule = *lowered_set<Rules>::rules[index];
    if (rule.variant_count == 0 || !(rule.survey.computes || rule.survey.needs_decision)) continue;
    for (int at = rule.nodes[0].size; at < rule.size && found.count < capacity; ++at) {
      if (rule.nodes[at].what != form::function || rule.nodes[at].arity != 0) continue;
      found.rules[found.count] = index;
      found.nodes[found.count++] = at;
    }
  }
  return found;
}();

template <const auto& Rules, int Lambda, int Rule = lambdas_in<Rules>.rules[Lambda],
          int Node = lambdas_in<Rules>.nodes[Lambda]>
using lambda_scope =
    scope<Rules, Rule, lowered<Rules, Rule>.variants[0].pattern.list_step,
          lowered<Rules, Rule>.survey.index[Node], lowered<Rules, Rule>.always_bound>;

template <const auto& Rules, int Lambda>
using lambda_at = function_at<
    Rules,
    lowered<Rules, lambdas_in<Rules>.rules[Lambda]>.nodes[lambdas_in<Rules>.nodes[Lambda]].value>;

template <class Lambda, class Bindings>
auto result_of_lambda(int) -> decltype(Lambda{}(std::declval<const Bindings&>()));
template <class Lambda, class Bindings>
void result_of_lambda(long);  // it takes no bindings

// Compiles users' lambdas here, ahead of the tree, so that an error in one has a short history.
template <const auto& Rules, class Ir, class Context, int... Lambda>
constexpr bool compile_lambdas(std::integer_sequence<int, Lambda...> /*lambdas*/) {
  using compiled = boost::mp11::mp_list<
      decltype(result_of_lambda<lambda_at<Rules, Lambda>,
                                bindings<Ir, Context, lambda_scope<Rules, Lambda>>>(0))...>;
  return boost::mp11::mp_size<compiled>::value == sizeof...(Lambda);
}

// Whether the rules can run on the IR. If not, the reason is reported, and callers compile no more,
// so that one mistake gives one error. `Rules` may be a compiled search function.
template <const auto& Rules, class Ir, class Context = void, bool Builds = true>
constexpr bool validated() {
  constexpr bool builds = !Builds || buildable_ir<Ir>;
  constexpr bool knows_effects = effectful_ir<Ir> || pure_ir<Ir>;
  if constexpr (!readable_ir<Ir> || !builds || !knows_effects) {
    static_cast<void>(&error_in_traits<readable_ir<Ir>, builds, knows_effects>);
    return false;
  } else if constexpr (any_rule_set<decltype(Rules)>) {
    if constexpr (ir_finding<Rules, Ir, Builds>.any()) {
      GRAFT_REPORT((ir_finding<Rules, Ir, Builds>));
      return false;
    } else if constexpr (!std::is_void_v<Context>) {
      return compile_lambdas<Rules, Ir, Context>(count_up<lambdas_in<Rules>.count>{});
    }
  }
  return true;
}

}  // namespace graft::detail
