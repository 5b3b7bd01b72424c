// The part of `check_traits` that makes each sample node again, and reads the result back.
//
// A constructor may normalise unless the traits say `builds_verbatim`, so another result than was
// asked for is not in itself a fault. It is one if it cannot be a normal form.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <graft/check/detail/sample_index.hpp>
#include <graft/ir/binders.hpp>

namespace graft::detail::check {

template <auto... Ops>
bool is_among(const symbol& op) {
  return ((op.id == Ops.id) || ...);
}

// Whether the operator is one of the ready-made ones that any integers suit.
inline bool takes_integers(const symbol& op) {
  return is_among<ops::add, ops::sub, ops::mul, ops::div, ops::mod, ops::neg, ops::abs, ops::min,
                  ops::max, ops::lt, ops::le, ops::gt, ops::ge, ops::eq, ops::ne, ops::bit_and,
                  ops::bit_or, ops::bit_xor, ops::bit_not, ops::shl, ops::shr>(op);
}

// The ready-made operators take numbers or truths, so an operand can give way to another of its
// type. In a user's operator that could mix two sorts of node.
inline bool takes_any_values(const symbol& op) {
  return takes_integers(op) || is_among<ops::fma, ops::logical_and, ops::logical_or,
                                        ops::logical_not, ops::select, ops::convert>(op);
}

template <class Ir, class Kind>
bool claims_verbatim_for() {
  if constexpr (requires { Ir::builds_verbatim(Kind{}); }) {
    return Ir::builds_verbatim(Kind{});
  } else if constexpr (requires {
                         { Ir::builds_verbatim } -> std::same_as<const bool&>;
                       }) {
    return Ir::builds_verbatim;
  } else {
    return false;
  }
}

// `kind` is a place in the table.
template <class Ir, class... Kinds>
bool claims_verbatim(kinds<Kinds...> /*table*/, std::size_t kind) {
  const bool claims[] = {claims_verbatim_for<Ir, Kinds>()...,
                         claims_verbatim_for<Ir, unlisted_kind>()};
  return claims[kind];
}

// What one hook has made for one kind, over all samples.
struct build_history {
  std::size_t example;       // the place of the first sample of the kind
  std::string relabelled{};  // the first call for which `is_relabelled` holds
  std::string old_order{};   // the first call that undid an exchange of the sample's operands
  bool kept_operator = false;
  std::size_t new_operands_ignored = 0;
  bool took_new_operands = false;
};

template <class Ir>
class building_check {
 public:
  explicit building_check(sample_index<Ir>& index) : ir_(index.ir), index_(index) {}

  void run() {
    for (const entry& one : index_.nodes) {
      const std::vector<std::size_t> before = operand_use_counts(one);
      {
        const scratch_scope<Ir> scratch(ir_, one.node);
        if (is_constant(ir_, one.node)) check_constant(one.node);
        if (!one.operands.empty()) check_operator(one);
      }
      if (transactional_ir<Ir> && operand_use_counts(one) != before)
        index_.fault("rollback", one.node, "has operands that keep the uses of nodes taken back");
    }
    for (const auto& [key, record] : records_) conclude(key.first, record);
    const auto donor = std::find_if(index_.nodes.begin(), index_.nodes.end(),
                                    [&](const entry& one) { return has_integer_operands(one); });
    for (std::size_t kind = 0; kind < table::size && donor != index_.nodes.end(); ++kind) {
      if (build_table<Ir>::builds[kind] && takes_integers(*table::symbols[kind]) &&
          !records_.contains({"build", kind})) {
        check_unsampled(kind, *donor);
      }
    }
  }

 private:
  using view = view_t<Ir>;
  using node = node_t<Ir>;
  using entry = typename sample_index<Ir>::entry;
  using table = table_of<Ir>;
  using operand_list = std::vector<view>;

  std::vector<std::size_t> operand_use_counts([[maybe_unused]] const entry& one) const {
    std::vector<std::size_t> counts;
    if constexpr (use_counted_ir<Ir>) {
      for (const view& part : index_.operands_of(one)) counts.push_back(ir_.use_count(part));
    }
    return counts;
  }

  site_t<Ir> site_of(const view& model) const { return {model, type_of(ir_, model)}; }
  bool same_type(const view& first, const view& second) const {
    return type_of(ir_, first) == type_of(ir_, second);
  }

  // Results get their binders from `like`, since `build` is given no names.
  bool can_build(const entry& one) const {
    if constexpr (binder_ir<Ir>) {
      if (lexical::binds(lexical::role_of(ir_, one.node))) return false;
    }
    return build_table<Ir>::builds[one.kind];
  }

  void check_constant([[maybe_unused]] const view& model) {
    if constexpr (makes_constants<Ir>) {
      const std::optional<node> made = ir_.make_constant(ir_.value_of(model), site_of(model));
      if (!made) return;
      const view result = borrow(ir_, *made);
      bool same = is_constant(ir_, result);
      if (same && !same_type(result, model))
        return index_.fault("make_constant", model, "is made again with another type");
      if constexpr (std::equality_comparable<value_t<Ir>>) {
        const bool is_nan = !(ir_.value_of(model) == ir_.value_of(model));
        same = same && (is_nan || ir_.value_of(result) == ir_.value_of(model));
      }
      if (!same) index_.fault("make_constant", model, "is made again as", index_.sketch(result));
      check_unique(model, result);
    }
  }

  void check_unique(const view& model, const view& copy) {
    if (hash_consed_ir<Ir> && !ssa_like_ir<Ir> && !same_node(ir_, model, copy) &&
        index_.same_term(model, copy)) {
      index_.fault("hash_consed", model, "gets a new identity when it is made again");
    }
  }

  void check_operator(const entry& one) {
    const operand_list usual = index_.operands_of(one);
    try_operands(one, usual);
    std::deque<node> constants;  // views may point to these handles
    for (const operand_list& other : variations(one.node, usual, constants)) {
      if (!index_.has_operands(one.node, other)) try_operands(one, other);
    }
    if constexpr (requires { ir_.unshare(one.node); }) {
      const node copy = ir_.unshare(one.node);
      if (!index_.same_term(one.node, borrow(ir_, copy)))
        index_.fault("unshare", one.node, "is not equal to its copy",
                     index_.sketch(borrow(ir_, copy)));
    }
  }

  // Samples come from the IR's own constructors, so they are normal already. These are the
  // operands that constructors most often change: exchanged, repeated, nested or constant.
  std::vector<operand_list> variations(const view& model, const operand_list& usual,
                                       std::deque<node>& constants) const {
    std::vector<operand_list> found;
    const symbol& op = symbol_of(ir_, model);
    const bool is_free = takes_any_values(op);
    const auto replace = [&](operand_list operands, std::size_t place, const view& with) {
      if (same_type(operands[place], with)) operands[place] = with;
      return operands;
    };
    for (std::size_t i = 0; i < usual.size(); ++i) {
      for (std::size_t j = i + 1; j < usual.size() && (is_free || op.commutes()); ++j) {
        if (!is_free && (std::cmp_not_equal(i, op.first_swapped()) ||
                         std::cmp_not_equal(j, op.second_swapped()))) {
          continue;
        }
        found.push_back(replace(usual, j, usual[i]));
        found.push_back(replace(found.back(), i, usual[j]));
      }
      if (is_free) found.push_back(replace(usual, i, model));
    }
    if constexpr (makes_constants<Ir>) {
      for (int number = 0; is_free && number <= 1; ++number) {
        const auto value = arithmetic_t<Ir>::from_literal(scalar::of(number));
        operand_list all = usual;
        for (std::size_t i = 0; value && i < usual.size(); ++i) {
          std::optional<node> made =
              ir_.make_constant(*value, site_t<Ir>{model, type_of(ir_, usual[i])});
          if (!made) continue;
          const view constant = borrow(ir_, constants.emplace_back(*std::move(made)));
          found.push_back(replace(usual, i, constant));
          all = replace(std::move(all), i, constant);
        }
        if (usual.size() > 1) found.push_back(std::move(all));
      }
    }
    return found;
  }

  void try_operands(const entry& one, const operand_list& operands) {
    std::vector<node> handles = index_.handles_of(operands);
    const node rebuilt = ir_.rebuild(one.node, std::span<node>(handles));
    handles.clear();  // so that only users count as references
    if (judge("rebuild", one, operands, borrow(ir_, rebuilt)))
      check_rebuilt(one, borrow(ir_, rebuilt));
    if (!can_build(one)) return;
    handles = index_.handles_of(operands);
    const std::optional<node> built =
        build(ir_, one.kind, std::span<node>(handles), site_of(one.node));
    if (built && judge("build", one, operands, borrow(ir_, *built)))
      check_unique(one.node, borrow(ir_, *built));
  }

  // True if the result is just what was asked for.
  bool judge(std::string_view hook, const entry& one, const operand_list& operands,
             const view& result) {
    const symbol& op = symbol_of(ir_, one.node);
    const bool same_operator = symbol_of(ir_, result).id == op.id;
    const bool same_operands = index_.has_operands(result, operands);
    const auto outcome = [&] {
      return describe_call(op, operands) + " gives " + index_.sketch(result);
    };

    build_history& record =
        records_.try_emplace({hook, one.kind}, build_history{one.place}).first->second;
    record.kept_operator |= same_operator;
    if (record.relabelled.empty() && is_relabelled(op, operands, result))
      record.relabelled = outcome();
    bool ignored = false;
    if (!index_.has_operands(one.node, operands)) {
      ignored = same_operator && index_.has_operands(result, index_.operands_of(one));
      record.new_operands_ignored += ignored ? 1 : 0;
      record.took_new_operands |= !ignored;
    }

    if (same_operator && same_operands) {
      if (!same_type(result, one.node))
        index_.fault(hook, one.node, "comes back with another type");
      return true;
    }
    if (same_operator && op.arity >= 0 && std::cmp_not_equal(arity(ir_, result), op.arity)) {
      index_.fault(hook, one.node, "comes back with another arity:", outcome());
    } else if (same_operator && !op.commutes() && operands.size() == 2 &&
               index_.has_operands(result, {operands[1], operands[0]})) {
      // Asked to exchange them, a hook that ignores its operands gives the same.
      if (!ignored) {
        index_.fault(hook, one.node, "comes back with its operands exchanged:", outcome());
      } else if (record.old_order.empty()) {
        record.old_order = outcome();
      }
    } else if (claims_verbatim<Ir>(typename Ir::kinds{}, one.kind)) {
      index_.fault("builds_verbatim", one.node,
                   "is of a kind that is not made verbatim:", outcome());
    }
    return false;
  }

  // No normal form differs in its operator alone, or leaves the kinds that rules know. `x > x` may
  // well be `x < x`, though.
  bool is_relabelled(const symbol& op, const operand_list& operands, const view& result) const {
    if (symbol_of(ir_, result).id == op.id) return false;
    if (operands.size() == 2 && index_.same_term(operands[0], operands[1])) return false;
    const auto is_result = [&](const view& part) { return index_.same_term(part, result); };
    return index_.has_operands(result, operands) ||
           (kind_index(ir_, result) == table::size &&
            std::none_of(operands.begin(), operands.end(), is_result));
  }

  bool is_integer([[maybe_unused]] const type_t<Ir>& type) const {
    if constexpr (std::same_as<type_t<Ir>, scalar_type>) {
      return type.is_integer();
    } else if constexpr (requires { ir_.describe(type); }) {
      const std::optional<scalar_type> described = ir_.describe(type);
      return described && described->is_integer();
    } else {
      return std::same_as<type_t<Ir>, no_type>;
    }
  }

  bool has_integer_operands(const entry& one) const {
    const operand_list operands = index_.operands_of(one);
    return takes_integers(symbol_of(ir_, one.node)) && operands.size() == 2 &&
           is_integer(type_of(ir_, operands[0])) && same_type(operands[0], operands[1]) &&
           !is_constant(ir_, operands[0]) && !index_.same_term(operands[0], operands[1]);
  }

  // If `kind` misreads an operator, no sample seems to have it. So it is built from the operands of
  // another.
  void check_unsampled(std::size_t kind, const entry& donor) {
    const symbol& op = *table::symbols[kind];
    if (op.has(comparison) && !has_boolean_type<Ir>) return;
    operand_list operands = index_.operands_of(donor);
    operands.resize(static_cast<std::size_t>(op.arity), donor.node);
    const type_t<Ir> type = type_of(ir_, operands[0]);
    const scratch_scope<Ir> scratch(ir_, donor.node);
    std::vector<node> handles = index_.handles_of(operands);
    const std::optional<node> built =
        build(ir_, kind, std::span<node>(handles),
              {donor.node, op.has(comparison) ? boolean_type(ir_, type) : type});
    if (!built) return;
    const view result = borrow(ir_, *built);
    if (symbol_of(ir_, result).id == op.id && index_.has_operands(result, operands)) return;
    const bool relabelled = is_relabelled(op, operands, result);
    if (relabelled || claims_verbatim<Ir>(typename Ir::kinds{}, kind)) {
      index_.fault(relabelled ? "build" : "builds_verbatim", result,
                   "is what reads back after building", describe_call(op, operands));
    }
  }

  void check_rebuilt(const entry& one, const view& result) {
    constexpr bool may_drop = requires { requires Ir::rebuild_drops_payload; };
    if (kind_value(ir_, result) != kind_value(ir_, one.node) ||
        (!may_drop && !ir_.same_payload(result, one.node)))
      index_.fault("rebuild", one.node, "loses its payload, and comes back as",
                   index_.sketch(result));
    check_unique(one.node, result);
    if (!identity_ir<Ir> || same_node(ir_, result, one.node)) return;
    for (std::size_t i = 0; i < one.operands.size(); ++i) {
      const view part = operand(ir_, result, i);
      if (same_node(ir_, part, index_.nodes[one.operands[i]].node) && arity(ir_, part) != 0 &&
          !may_be_shared(ir_, part)) {
        index_.fault("is_shared", part, "has several users, but is said not to be shared");
      }
    }
  }

  void conclude(std::string_view hook, const build_history& record) {
    const view& example = index_.nodes[record.example].node;
    if (!record.kept_operator && !record.relabelled.empty())
      index_.fault(hook, example, "always reads back as another operator:", record.relabelled);
    // Once may be a normal form, as `abs(x)` is of `abs(abs(x))`.
    if (!record.took_new_operands && record.new_operands_ignored > 1) {
      index_.fault(hook, example, "keeps its old operands, whichever it is given");
    } else if (!record.old_order.empty()) {
      index_.fault(hook, example,
                   "does not keep the order of the operands that it is given:", record.old_order);
    }
  }

  std::string describe_call(const symbol& op, const operand_list& operands) const {
    std::string text = '(' + std::string(op.name);
    for (const view& part : operands) text += ' ' + index_.sketch(part, 1);
    return text + ')';
  }

  const Ir& ir_;
  sample_index<Ir>& index_;
  std::map<std::pair<std::string_view, std::size_t>, build_history> records_;  // by hook and kind
};

}  // namespace graft::detail::check
