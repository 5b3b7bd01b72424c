// Keeps the terms of the user's IR that an e-graph refers to, and says how it copies them.
#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <graft/ir/detail/config.hpp>
#include <graft/ir/detail/subtree.hpp>
#include <graft/search/detail/groups.hpp>

namespace graft::detail::eqsat {

// An owned tree as an IR whose nodes are values: to own one is to clone it.
template <class Ir>
struct cloning_traits : Ir {
  using where = site<view_t<Ir>, type_t<Ir>>;
  static constexpr bool owns_operands = false;

  constexpr explicit cloning_traits(const Ir& tree) : Ir(tree) {}

  static constexpr view_t<Ir> borrow(const node_t<Ir>& node) { return GRAFT_ADDRESS_OF(node); }
  constexpr node_t<Ir> own(view_t<Ir> view) const { return clone_view<Ir>(*this, view); }

  template <class Kind, class... Fields>
  constexpr auto build(Kind kind, std::span<node_t<Ir>> operands, const where& at,
                       const Fields&... fields) const
      -> decltype(std::declval<const Ir&>().build(kind, operands, std::declval<site_t<Ir>>(),
                                                  fields...)) {
    return Ir::build(kind, operands, hook_site<Ir>(*this, at.origin, at.type), fields...);
  }
  constexpr auto make_constant(const value_t<Ir>& value, const where& at) const
    requires makes_constants<Ir>
  {
    return Ir::make_constant(value, hook_site<Ir>(*this, at.origin, at.type));
  }
};

template <class Ir>
using term_traits = std::conditional_t<owns_tree<Ir>, cloning_traits<Ir>, Ir>;

// A handle that may be given to a constructor while the term has other uses.
template <class Ir>
constexpr node_t<Ir> operand_copy(const Ir& ir, const view_t<Ir>& view) {
  if constexpr (forbids_sharing<Ir>) {
    return ir.unshare(view);
  } else {
    return own(ir, view);
  }
}

// Both lists let go of the newest first, so that no destructor has a long chain to free.
template <class Ir>
class term_shelf {
 public:
  constexpr term_shelf() = default;
  term_shelf(const term_shelf&) = delete;
  term_shelf& operator=(const term_shelf&) = delete;
  constexpr ~term_shelf() {
    while (!views_.empty()) views_.pop_back();
    while (!handles_.empty()) drop_handle();
  }

  // Gives `use(view)`. The term stays alive if that has remembered any part of it.
  template <class Use>
  constexpr auto with_kept(const Ir& ir, node_t<Ir>&& term, const Use& use) {
    if (handles_.empty() || handles_.back().size() == handles_in_block) {
      handles_.emplace_back();
      handles_.back().reserve(handles_in_block);
    }
    handles_.back().push_back(std::move(term));
    const std::size_t before = views_.size();
    const auto result = use(borrow(ir, handles_.back().back()));
    if (views_.size() == before) handles_.back().pop_back();
    return result;
  }

  // For a part of a kept term.
  constexpr id remember(const view_t<Ir>& view) {
    views_.push_back(view);
    return static_cast<id>(views_.size() - 1);
  }
  constexpr view_t<Ir> operator[](id term) const { return views_[term]; }

 private:
  // A view may point to its handle, so handles lie in blocks that never move.
  static constexpr std::size_t handles_in_block = 64;

  constexpr void drop_handle() {
    if (handles_.back().empty()) return handles_.pop_back();
    handles_.back().pop_back();
  }

  std::vector<std::vector<node_t<Ir>>> handles_;
  std::vector<view_t<Ir>> views_;
};

}  // namespace graft::detail::eqsat
