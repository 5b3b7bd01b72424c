// Tests rules on the user's own IR against the user's own evaluator. Terms are made from each
// rule's pattern until it has fired often enough, so lambdas run too. A failure is shrunk.
//
//   graft::check_report report = graft::random_test<algebra>(model);
#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <graft/check/detail/fire.hpp>
#include <graft/check/detail/instances.hpp>
#include <graft/check/detail/rule_table.hpp>

namespace graft {

/// `variable(index, type)` gives a term whose value depends on `values[index]`, usually a variable.
/// `evaluate(term, values)` gives an optional value with `==`; an empty one is undefined.
/// An optional `build(operator name, operands, type)` makes nodes that the traits cannot.
template <class Model>
concept test_model = requires(Model& model, std::span<const scalar> values) {
  {
    *model.evaluate(model.variable(std::size_t{}, scalar_type{}), values)
  } -> std::equality_comparable;
};

struct random_options {
  std::uint64_t seed = 1;
  std::size_t firings = 20;       ///< of each rule
  std::size_t attempts = 10'000;  ///< the most terms that are made for one rule
  std::size_t evaluations = 12;   ///< of each term
  std::size_t variables = 4;      ///< of each type
  bool extremes = true;           ///< Include the ends of each type's range.
  std::vector<scalar_type> types{int_type()};
};

namespace detail::check {

template <class Value>
bool same_value(const Value& first, const Value& second) {
  if constexpr (std::floating_point<Value>) {
    return (first != first && second != second) || scalar::of(first) == scalar::of(second);
  } else {
    return first == second;
  }
}

// `Fire` applies the rules at the root of a node.
template <class Ir, class Model, class Fire>
class random_tester {
  using term = decltype(std::declval<Model&>().variable(0, {}));
  using node = node_t<Ir>;

 public:
  random_tester(const rule_table& rules, const Ir& ir, Model& model, const Fire& fire,
                const random_options& options)
      : rules_(rules),
        ir_(ir),
        model_(model),
        fire_(fire),
        options_(options),
        maker_(options.types, options.variables, {options.seed, options.extremes}),
        firings_(static_cast<std::size_t>(rules.count)),
        failures_(firings_.size()) {
    lowering lower_rule(rules);
    for (int i = 0; i < rules.count; ++i) {
      const resolved::rule& rule = lower_rule(i);
      for (const symbol* op :
           std::span(rule.matched_ops, static_cast<std::size_t>(rule.matched_op_count)))
        for_each_entry(*op, [&](const symbol& entry) { allow(&node_op(entry)); });
    }
  }

  check_report run() {
    std::size_t index = 0;
    check_report report =
        judge_each(rules_, [&](const resolved::rule& rule, rule_verdict& verdict) {
          index = static_cast<std::size_t>(rules_.find(verdict.rule.name));
          verdict.status = rule_status::passed;
          const std::size_t wanted = firings_[index] + options_.firings;
          for (std::size_t i = 0; i < options_.attempts && rule.variant_count != 0; ++i) {
            if (firings_[index] >= wanted || !failures_[index].empty()) break;
            test(maker_.make(rule));
          }
        });
    // A term that is made for one rule may well fire another.
    for (index = 0; index < report.verdicts.size(); ++index) {
      rule_verdict& verdict = report.verdicts[index];
      if (!failures_[index].empty()) {
        verdict = {verdict.rule, rule_status::refuted, failures_[index]};
      } else if (firings_[index] == 0 && verdict.status == rule_status::passed) {
        verdict = {verdict.rule, rule_status::unknown, "it never fired on a term with a value"};
      }
    }
    return report;
  }

 private:
  struct rewritten {
    term before;
    term after;
    std::string_view rule;
  };
  enum class comparison { undefined, same, different };

  void allow(const symbol* op) {
    if (build_table<Ir>::builds[table_of<Ir>::find(op->id)]) maker_.allow(op);
  }

  type_t<Ir> type_for([[maybe_unused]] scalar_type type) const {
    if constexpr (std::same_as<type_t<Ir>, no_type>) {
      return {};
    } else if constexpr (std::same_as<type_t<Ir>, scalar_type>) {
      return type;
    } else {
      static_assert(
          requires { ir_.type_from(type); },
          "graft: random_test needs `type_from(scalar_type)` in the traits");
      return ir_.type_from(type);
    }
  }

  std::optional<node> realise(const sketch& plan, std::size_t at, view_t<Ir> origin) {
    const sketch_node& part = plan[at];
    const site_t<Ir> where{origin, type_for(part.type)};
    if (part.op->id == ops::variable.id)
      return node(model_.variable(static_cast<std::size_t>(part.payload), part.type));
    if constexpr (makes_constants<Ir>) {
      if (part.op->id == ops::constant.id) {
        const auto value = arithmetic_t<Ir>::from_literal({part.payload, part.type});
        return value ? std::optional<node>(ir_.make_constant(*value, where)) : std::nullopt;
      }
    }
    std::vector<node> operands;
    for (const std::size_t operand : part.operands) {
      std::optional<node> made = realise(plan, operand, origin);
      if (!made) return std::nullopt;
      operands.push_back(*std::move(made));
    }
    const std::span<node> all(operands);
    if constexpr (requires { model_.build(part.op->name, all, part.type); }) {
      if (std::optional<node> made = model_.build(part.op->name, all, part.type)) return made;
    }
    const std::size_t kind = table_of<Ir>::find(part.op->id);
    if (!build_table<Ir>::builds[kind]) return std::nullopt;
    return detail::build(ir_, kind, all, where);
  }

  std::optional<rewritten> rewrite(const sketch& plan) {
    const term origin = model_.variable(0, options_.types[0]);
    std::optional<node> made = realise(plan, plan.size() - 1, borrow(ir_, origin));
    if (!made) return std::nullopt;
    const term before = to_sort<term>(ir_, *std::move(made));
    const firing<term> fired = fire_(before);
    if (!fired.result) return std::nullopt;
    return rewritten{before, *fired.result, fired.rule};
  }

  // A rule may give a value to a term that has none.
  comparison compare(const rewritten& step, std::span<const scalar> values) {
    const auto before = model_.evaluate(step.before, values);
    if (!before) return comparison::undefined;
    const auto after = model_.evaluate(step.after, values);
    return after && same_value(*before, *after) ? comparison::same : comparison::different;
  }

  void test(const sketch& plan) {
    const std::optional<rewritten> step = rewrite(plan);
    if (!step) return;
    const auto index = static_cast<std::size_t>(rules_.find(step->rule));
    if (index == failures_.size() || !failures_[index].empty()) return;
    bool defined = false;
    for (std::size_t i = 0; i < options_.evaluations && failures_[index].empty(); ++i) {
      const std::vector<scalar> values = maker_.random_values();
      const comparison found = compare(*step, values);
      if (found == comparison::different) failures_[index] = shrunk(plan, *step, values);
      defined = defined || found != comparison::undefined;
    }
    firings_[index] += defined ? 1 : 0;
  }

  bool shrink_values(const rewritten& step, std::vector<scalar>& values) {
    bool changed = false;
    for (scalar& value : values) {
      const scalar held = value;
      for (const scalar smaller : instance_maker::smaller_values(held)) {
        value = smaller;
        if (compare(step, values) == comparison::different) break;
        value = held;
      }
      changed = changed || value != held;
    }
    return changed;
  }

  // A simpler term may need other values to show the fault.
  bool shrink_term(sketch& plan, rewritten& step, std::vector<scalar>& values) {
    for (const sketch& simpler : maker_.simpler(plan)) {
      const std::optional<rewritten> found = rewrite(simpler);
      if (!found || found->rule != step.rule) continue;
      for (std::size_t i = 0; i <= 4 * options_.evaluations; ++i) {
        const std::vector<scalar> tried = i == 0 ? values : maker_.random_values();
        if (compare(*found, tried) != comparison::different) continue;
        plan = simpler;
        step = *found;
        values = tried;
        return true;
      }
    }
    return false;
  }

  std::string shrunk(sketch plan, rewritten step, std::vector<scalar> values) {
    while (shrink_term(plan, step, values)) continue;
    while (shrink_values(step, values)) continue;
    std::string out = graft::to_string(step.before, ir_);
    graft::print(out += " -> ", step.after, ir_);
    std::vector<bool> used(values.size());
    mark_variables(plan, plan.size() - 1, used);
    const char* separator = " at ";
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!used[i]) continue;
      graft::print(out += std::exchange(separator, ", "), model_.variable(i, values[i].type), ir_);
      append_scalar(out += " = ", values[i]);
    }
    return out;
  }

  static void mark_variables(const sketch& plan, std::size_t at, std::vector<bool>& used) {
    if (plan[at].op->id == ops::variable.id)
      used[static_cast<std::size_t>(plan[at].payload)] = true;
    for (const std::size_t operand : plan[at].operands) mark_variables(plan, operand, used);
  }

  rule_table rules_;
  const Ir& ir_;
  Model& model_;
  const Fire& fire_;
  const random_options& options_;
  instance_maker maker_;
  std::vector<std::size_t> firings_;   // by rule
  std::vector<std::string> failures_;  // by rule
};

}  // namespace detail::check

/// Each rule passes, is refuted with a shrunk term, or is unknown because it never fired. The last
/// options are a driver's, less an observer. `Source` may be a search function with the same rules.
template <const auto& Rules, const auto& Source = Rules, test_model Model, class... Options>
  requires any_rule_set<decltype(Rules)> && detail::set_or_search<decltype(Source)>
check_report random_test(Model& model, const random_options& sampling = {},
                         const Options&... options) {
  using term = decltype(model.variable(0, {}));
  if (sampling.types.empty() || sampling.variables == 0)
    return {{}, "a random test needs a type and a variable"};
  for (const scalar_type type : sampling.types) {
    if (type.bits == 0 || type.bits > 64) return {{}, "a type has from 1 to 64 bits"};
  }
  const detail::settings_for<term, Options...> given(options...);
  const auto fire = [&](const term& root) { return detail::check::fire<Source>(root, options...); };
  return detail::check::random_tester(detail::check::table_for(Rules), given.ir, model, fire,
                                      sampling)
      .run();
}

}  // namespace graft
