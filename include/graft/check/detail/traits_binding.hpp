// The part of `check_traits` for the binder hooks.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <graft/bind/lets.hpp>
#include <graft/check/detail/sample_index.hpp>

namespace graft::detail::check {

template <class Ir>
class binding_check {
 public:
  explicit binding_check(sample_index<Ir>& index) : ir_(index.ir), index_(index) {}

  void run() {
    for (std::size_t place = 0; place < index_.nodes.size(); ++place) {
      const view& at = index_.nodes[place].node;
      for (const name& one : names_of(at)) take(one);
      if (role_of(at) >= role::let) check_let(at);
      if (role_of(at) == role::variable) check_free(place);
    }
    if constexpr (renaming_ir<Ir> && can_make_names) {
      // The search for an unused name would not end otherwise.
      if (!gives_distinct_names()) return;
      for (const entry& one : index_.nodes) {
        const scratch_scope<Ir> scratch(ir_, one.node);
        check_renaming(one);
        if constexpr (let_making_ir<Ir>) check_new_let(one.node);
        if constexpr (lexical::drops_bindings<Ir>) check_shortening(one);
      }
    }
  }

 private:
  using view = view_t<Ir>;
  using node = node_t<Ir>;
  using name = name_t<Ir>;
  using key = lexical::key_t<Ir>;
  using role = lexical::role;
  using entry = typename sample_index<Ir>::entry;

  static constexpr bool has_fresh_name =
      requires(const Ir& ir, key base) { ir.fresh_name(base, std::size_t{1}); };
  static constexpr bool can_make_names =
      has_fresh_name || std::integral<name> || std::is_enum_v<name> ||
      (std::same_as<key, std::string_view> && !std::is_trivially_copyable_v<name>);

  role role_of(const view& at) const { return lexical::role_of(ir_, at); }

  // Those that a binder binds, or that another node uses.
  std::vector<name> names_of(const view& at) const {
    std::vector<name> names;
    lexical::for_each_used_name(ir_, at, role_of(at), [&](key used) { names.emplace_back(used); });
    const std::size_t count = lexical::binds(role_of(at)) ? lexical::bound_count(ir_, at) : 0;
    // `check_let` reports a let with more names than values. The last of them may not exist.
    const std::size_t readable =
        role_of(at) >= role::let ? std::min(count, arity(ir_, at) - 1) : count;
    for (std::size_t i = 0; i < readable; ++i) names.emplace_back(lexical::bound_name(ir_, at, i));
    return names;
  }

  void take(const name& used) {
    if (taken_.find(used) == lexical::none) taken_.adopt(used);
  }

  name unused_name(key base) { return name(taken_[taken_.fresh(ir_, base)]); }

  bool is_whole_let(const view& at) const {
    return lexical::bound_count(ir_, at) + 1 == arity(ir_, at);
  }

  void check_let(const view& let) {
    const std::size_t count = arity(ir_, let);
    if (!is_whole_let(let)) {
      return index_.fault("bound_count", let, "does not have one value for each name, and a body:",
                          "it counts " + std::to_string(lexical::bound_count(ir_, let)) + " names");
    }
    for (std::size_t i = 0; i + 1 < count; ++i) {
      if (!lexical::binds_in(ir_, let, i, count - 1, count))
        index_.fault("binds_in", let, "does not bind its name in its body");
      for (std::size_t value = 0; value <= i && role_of(let) == role::let; ++value) {
        if (lexical::binds_in(ir_, let, i, value, count))
          index_.fault("binds_in", let, "is not recursive, but binds a name before it has a value");
      }
    }
  }

  // Follows a variable up to each term in which it is free.
  void check_free(std::size_t variable) {
    const key sought = lexical::variable_name(ir_, index_.nodes[variable].node);
    const lexical::number id = taken_.find(sought);
    for (std::vector<std::size_t> pending{variable}; !pending.empty();) {
      const entry& holder = index_.nodes[pending.back()];
      pending.pop_back();
      if (!holder.operands.empty() && !lexical::may_be_free(ir_, holder.node, sought)) {
        index_.fault("may_be_free", holder.node, "is said not to have the free variable",
                     index_.sketch(index_.nodes[variable].node));
      }
      for (const auto& use : holder.uses) {
        if (!hides(index_.nodes[use.user], use.operand, sought) &&
            free_.emplace(use.user, id).second)
          pending.push_back(use.user);
      }
    }
  }

  bool hides(const entry& user, std::size_t operand, key sought) const {
    if (!lexical::binds(role_of(user.node))) return false;
    const std::vector<name> bound = names_of(user.node);
    for (std::size_t i = 0; i < bound.size(); ++i) {
      if (key(bound[i]) == sought &&
          lexical::binds_in(ir_, user.node, i, operand, user.operands.size())) {
        return true;
      }
    }
    return false;
  }

  bool gives_distinct_names() {
    if constexpr (has_fresh_name) {
      for (const entry& one : index_.nodes) {
        const std::vector<name> own = names_of(one.node);
        if (own.empty()) continue;
        // One more than the samples have names, so that one of them must be unused.
        std::vector<name> tried;
        for (std::size_t attempt = 1; attempt <= std::size_t{taken_.size()} + 1; ++attempt) {
          name candidate = ir_.fresh_name(key(own[0]), attempt);
          if (std::find(tried.begin(), tried.end(), candidate) != tried.end()) {
            index_.fault("fresh_name", one.node, "gets the same new name on two attempts");
            return false;
          }
          tried.push_back(std::move(candidate));
        }
        break;
      }
    }
    return true;
  }

  node renamed(const view& old, const std::vector<name>& names, const std::vector<view>& operands) {
    std::vector<node> handles = index_.handles_of(operands);
    return lexical::with_own_names(ir_, old, std::span<const name>(names),
                                   std::span<node>(handles));
  }

  void check_renaming(const entry& one) {
    const view& old = one.node;
    const std::vector<name> before = names_of(old);
    if (before.empty() || (role_of(old) >= role::let && !is_whole_let(old))) return;
    const std::string_view hook = role_of(old) == role::variable ? "rename_variable"
                                  : role_of(old) == role::plain  ? "rename_references"
                                                                 : "rename_binder";
    const std::vector<view> operands = index_.operands_of(one);
    std::vector<name> after;
    after.reserve(before.size());
    for (const name& base : before) after.push_back(unused_name(base));

    const node made = renamed(old, after, operands);
    const view result = borrow(ir_, made);
    if (kind_index(ir_, result) != one.kind || !index_.has_operands(result, operands))
      return index_.fault(hook, old, "changes in more than names:", index_.sketch(result));
    if (names_of(result) != after)
      return index_.fault(hook, old, "does not read back with the names that it was given");
    if (!(type_of(ir_, result) == type_of(ir_, old)))
      return index_.fault(hook, old, "comes back with another type");
    if (ir_.same_payload(result, old))
      index_.fault("same_payload", old, "has the same payload under another name");
    if constexpr (lexical::compares_apart_from_names<Ir>) {
      if (!ir_.same_apart_from_names(result, old))
        index_.fault("same_apart_from_names", old, "is said to differ from a renamed copy");
    }
    const node restored = renamed(result, before, operands);
    if (!ir_.same_payload(borrow(ir_, restored), old) && ir_.same_payload(old, old))
      index_.fault(hook, old, "loses its payload when it is renamed and renamed back");
  }

  void check_new_let(const view& value) {
    if constexpr (requires { ir_.can_bind(value); }) {
      if (!ir_.can_bind(value)) return;
    }
    if (arity(ir_, value) == 0) return;  // no leaf gets a let
    const std::vector<name> bound{unused_name(lexical::let_base_name<Ir>())};
    const node variable = ir_.make_variable(bound[0], value);
    const view use = borrow(ir_, variable);
    if (role_of(use) != role::variable || names_of(use) != bound)
      return fault_once("make_variable", value, "gets no variable of the given name, but", use);
    if (!(type_of(ir_, use) == type_of(ir_, value)))
      return fault_once("make_variable", value, "gets a variable of another type,", use);
    const node made = ir_.make_let(bound[0], own(ir_, value), own(ir_, use));
    const view let = borrow(ir_, made);
    if (index_.same_term(let, value)) return;  // the normal form of `let t = value in t`
    if (role_of(let) != role::let || names_of(let) != bound ||
        !index_.has_operands(let, {value, use}))
      fault_once("make_let", value, "gets no let of the given name, value and body, but", let);
  }

  // These hooks do the same for every kind of value, so one finding is enough.
  void fault_once(std::string_view hook, const view& value, std::string_view problem,
                  const view& result) {
    if (failed_hooks_.insert(hook).second)
      index_.fault(hook, value, problem, index_.sketch(result));
  }

  void check_shortening(const entry& one) {
    if (role_of(one.node) < role::let || !is_whole_let(one.node)) return;
    // A let that loses its only name is replaced by its body, without the hook.
    for (std::size_t i = 0; one.operands.size() > 2 && i + 1 < one.operands.size(); ++i) {
      std::vector<name> names = names_of(one.node);
      std::vector<view> operands = index_.operands_of(one);
      names.erase(names.begin() + static_cast<std::ptrdiff_t>(i));
      operands.erase(operands.begin() + static_cast<std::ptrdiff_t>(i));
      const node made = ir_.without_binding(one.node, i);
      const view result = borrow(ir_, made);
      if (role_of(result) != role_of(one.node) || !index_.has_operands(result, operands) ||
          names_of(result) != names) {
        index_.fault("without_binding", one.node,
                     "does not lose just the one name and its value:", index_.sketch(result));
      }
    }
  }

  const Ir& ir_;
  sample_index<Ir>& index_;
  lexical::name_table<name> taken_;
  std::set<std::pair<std::size_t, lexical::number>> free_;  // a node's place, and a name free in it
  std::set<std::string_view> failed_hooks_;
};

}  // namespace graft::detail::check
