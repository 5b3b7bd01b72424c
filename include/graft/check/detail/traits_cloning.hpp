// Shows an owned tree to `check_traits` as an immutable one, by giving each hook clones.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <graft/ir/binders.hpp>
#include <graft/ir/detail/in_place.hpp>

namespace graft::detail::check {

template <class Traits>
struct cloning_traits : with_verbatim<Traits> {
  using tree = node_t<Traits>;
  using node = std::shared_ptr<const tree>;
  using view = view_t<Traits>;
  using site = graft::site<view, type_t<Traits>>;
  static constexpr bool owns_operands = false;

  static view borrow(const node& handle) { return handle.get(); }
  static view borrow(const tree& sample) { return std::addressof(sample); }
  node own(view given) const { return shared(clone_view(base(), given)); }

  node rebuild(view old, std::span<node> operands) const
    requires buildable_ir<Traits>
  {
    return shared(base().rebuild(old, clones_of(operands).span()));
  }
  template <class Kind>
    requires builds_kind<Traits, Kind>
  auto build(Kind kind, std::span<node> operands, const site& where) const {
    return shared(base().build(kind, clones_of(operands).span(),
                               hook_site(base(), where.origin, where.type)));
  }
  auto make_constant(const value_t<Traits>& value, const site& where) const
    requires makes_constants<Traits>
  {
    return shared(base().make_constant(value, hook_site(base(), where.origin, where.type)));
  }
  node rename_variable(view old, const auto& name) const
    requires renaming_ir<Traits>
  {
    return shared(base().rename_variable(old, name));
  }
  node rename_binder(view old, auto names, std::span<node> operands) const
    requires renaming_ir<Traits>
  {
    return shared(base().rename_binder(old, names, clones_of(operands).span()));
  }
  node rename_references(view old, auto names, std::span<node> operands) const
    requires renaming_ir<Traits> && lexical::has_references<Traits>
  {
    return shared(base().rename_references(old, names, clones_of(operands).span()));
  }

 private:
  struct operand_copies {
    std::span<tree> span() { return all; }
    std::vector<tree> all;
  };

  const Traits& base() const { return *this; }

  operand_copies clones_of(std::span<node> operands) const {
    operand_copies copies;
    for (const node& operand : operands) copies.all.push_back(clone_view(base(), operand.get()));
    return copies;
  }
  static node shared(tree&& made) { return std::make_shared<const tree>(std::move(made)); }
  static std::optional<node> shared(std::optional<tree>&& made) {
    return made ? std::optional(shared(*std::move(made))) : std::nullopt;
  }
};

}  // namespace graft::detail::check
