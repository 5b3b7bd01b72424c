// The traits with which the engine runs on an owned tree.
//
// To the engine, a node is a pointer to its place, which it can copy as it would a shared handle.
// Building moves the operands out of their places. detail/build/moves.hpp sees to it that no result
// reads a place after that.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

#include <graft/ir/detail/refuse.hpp>
#include <graft/ir/detail/tree_editor.hpp>
#include <graft/ir/equal.hpp>

namespace graft::detail {

template <class Traits, class Kind>
concept has_verbatim_for = requires { Traits::builds_verbatim(Kind{}); };

template <class Traits, class Kinds = typename Traits::kinds>
inline constexpr bool speaks_of_verbatim = false;
template <class Traits, class... Kinds>
inline constexpr bool speaks_of_verbatim<Traits, kinds<Kinds...>> =
    states_verbatim<Traits> ||
    boost::mp11::mp_any<boost::mp11::mp_bool<has_verbatim_for<Traits, Kinds>>...>::value;

template <class Traits>
struct verbatim_by_default : Traits {
  static constexpr bool builds_verbatim = true;
};

template <class Traits>
using with_verbatim =
    std::conditional_t<speaks_of_verbatim<Traits>, Traits, verbatim_by_default<Traits>>;

template <class Traits>
struct in_place : with_verbatim<Traits> {
  using graft_user_traits = Traits;
  using node = view_t<Traits>;

 private:
  using tree = node_t<Traits>;
  using site = graft::site<node, type_t<Traits>>;

  // What the engine gets for a hook that gives `Made`.
  template <class Made>
  using place_for =
      std::conditional_t<is_optional<Made> && !is_optional<tree>, std::optional<node>, node>;

 public:
  constexpr in_place(const Traits& traits, tree_editor<Traits>& edited)
      : with_verbatim<Traits>{traits}, editor(&edited) {}

  template <class Kind, class... Fields>
    requires requires(const Traits& ir, std::span<tree> operands, const site_t<Traits>& where,
                      const Fields&... fields) {
      { ir.build(Kind{}, operands, where, fields...) } -> gives_node<Traits>;
    }
  GRAFT_INLINE constexpr auto build(Kind kind, std::span<node> operands, const site& where,
                                    const Fields&... fields) const {
    const site_t<Traits> given = hook_site(*this, where.origin, where.type);
    return assemble < Kind::op.arity,
           sizeof...(Fields) !=
               0 > (entry_of<Kind>(), operands, [&](std::span<tree> moved) GRAFT_INLINE_LAMBDA {
                 return hooks(*this).build(kind, moved, given, fields...);
               });
  }

  // A new node like `model`, for which the traits need `rebuild`.
  template <class... Fields>
  constexpr node copy(node model, std::span<node> operands, const Fields&... fields) const {
    if constexpr (buildable_ir<Traits>) {
      return assemble < variadic,
             sizeof...(Fields) !=
                 0 > (kind_index(*this, model), operands, [&](std::span<tree> moved) -> tree {
                   return hooks(*this).rebuild(model, moved, fields...);
                 });
    } else {
      return model;  // rules with `like` are refused when compiling
    }
  }

  // Strategies put each result in its slot at once, so only `refresh` is left to do.
  constexpr node rebuild(node old, std::span<node> /*operands*/) const {
    if constexpr (refreshes<Traits>) hooks(*this).refresh(slot_of(old));
    return old;
  }
  template <class Fields>
    requires requires(const Traits& ir, node model, std::span<tree> operands,
                      const Fields& fields) { ir.rebuild(model, operands, fields); }
  constexpr node rebuild(node model, std::span<node> operands, const Fields& fields) const {
    return copy(model, operands, fields);
  }

  template <class Value>
    requires makes_constants<Traits>
  GRAFT_INLINE constexpr auto make_constant(const Value& value, const site& where) const {
    return hold([&]() GRAFT_INLINE_LAMBDA {
      return hooks(*this).make_constant(value, hook_site(*this, where.origin, where.type));
    });
  }

  // For a node that a user's function has made, of which nothing is known.
  constexpr node adopt(tree&& made) const {
    editor->verbatim = nullptr;
    return hold([&]() -> tree { return std::move(made); });
  }

  constexpr node unshare(node repeated) const {
    if constexpr (clones<Traits>) {
      return hold([&] { return clone_view(hooks(*this), repeated); });
    } else {
      return repeated;  // rules that need a clone are refused when compiling
    }
  }

  constexpr node sequence(node effect, node value, const site& where) const
    requires sequences_effects<Traits>
  {
    tree first = hand_over(effect);
    return adopt(hooks(*this).sequence(std::move(first), hand_over(value),
                                       hook_site(*this, where.origin, where.type)));
  }
  constexpr node evaluate_once(node repeated, const site& where) const
    requires evaluates_once<Traits>
  {
    return adopt(hooks(*this).evaluate_once(clone_view(hooks(*this), repeated),
                                            hook_site(*this, where.origin, where.type)));
  }

  constexpr auto checkpoint() const { return editor->here(); }
  constexpr void rollback(const typename tree_editor<Traits>::mark& to) const {
    editor->roll_back(to);
  }

  tree_editor<Traits>* editor;

 private:
  // Looking for it is slow to compile, and most traits make that needless.
  template <class Kind>
  static constexpr std::size_t entry_of() {
    if constexpr (verbatim_table<in_place>::all) {
      return 0;
    } else {
      return boost::mp11::mp_find<typename Traits::kinds, Kind>::value;
    }
  }

  template <class Make>
  GRAFT_INLINE constexpr auto hold(const Make& make) const -> place_for<decltype(make())> {
    const node made = editor->hold(make);
    if constexpr (is_optional<place_for<decltype(make())>>) {
      if (made == nullptr) return std::nullopt;
    }
    return made;
  }

  // For a hook that may do anything with a node. A trial could not get that back.
  constexpr tree hand_over(node given) const {
    return editor->in_trial() ? clone_view(hooks(*this), given) : vacate(hooks(*this), given);
  }

  // If a constructor throws, the operands go with it, and so do the places in them.
  struct unless_built {
    GRAFT_INLINE constexpr ~unless_built() {
      if (editor != nullptr) [[unlikely]]
        give_up(*editor, operands);
    }
    GRAFT_COLD static constexpr void give_up(tree_editor<Traits>& edited, std::span<tree> left) {
      edited.forget_moves();
      for (std::size_t i = 0; leaves_null<Traits> && i < left.size(); ++i)
        make_shallow(edited.tree.ir, borrow(edited.tree.ir, left[i]));
    }

    tree_editor<Traits>* editor;
    std::span<tree> operands;
  };

  // Builds a node of the kind by `make(operands)`. With `Reports`, or if the kind is not known to
  // be built verbatim, the editor is told whether it was.
  template <int Count, bool Reports, class Make>
  GRAFT_INLINE constexpr auto assemble(std::size_t kind, std::span<node> operands,
                                       const Make& make) const {
    using made_type = place_for<decltype(make(std::span<tree>()))>;
    if constexpr (!verbatim_table<in_place>::all) {
      if (!verbatim_table<in_place>::has(kind))
        return assemble_normalising<made_type>(kind, operands, make);
    }
    const auto take = [&](std::size_t index)
                          GRAFT_INLINE_LAMBDA { return vacate(hooks(*this), operands[index]); };
    const auto use = [&](std::span<tree> moved)
                         GRAFT_INLINE_LAMBDA { return construct(operands, moved, make); };
    node made = nullptr;
    if constexpr (Count == variadic) {
      made = with_operands<tree>(operands.size(), take, use);
    } else {
      made = with_operands<tree>(take, use, std::make_index_sequence<Count>{});
    }
    if constexpr (is_optional<made_type>) {
      if (made == nullptr) return made_type();
    }
    if (editor->in_trial()) [[unlikely]]
      note_moves(operands, made);
    if constexpr (Reports) editor->verbatim = made;
    return made_type(made);
  }

  // A constructor that refuses leaves the operands, which then go back to their places.
  template <class Make>
  GRAFT_INLINE constexpr node construct(std::span<node> places, std::span<tree> moved,
                                        const Make& make) const {
    unless_built guard{editor, moved};
    const node made = editor->hold([&]() GRAFT_INLINE_LAMBDA { return make(moved); });
    guard.editor = nullptr;
    if (is_optional<decltype(make(moved))> && made == nullptr) put_back(places, moved);
    return made;
  }

  static constexpr void put_back(std::span<node> places, std::span<tree> moved) {
    for (std::size_t i = 0; i < places.size(); ++i) {
      if (is_null<Traits>(GRAFT_ADDRESS_OF(moved[i])))
        refuse_argument("graft: `build` has refused, but has not left its operands in the span");
      slot_of(places[i]) = std::move(moved[i]);
    }
  }

  GRAFT_NOINLINE constexpr void note_moves(std::span<node> operands, node made) const {
    if (arity(*this, made) != operands.size()) {
      editor->forget_moves();
      refuse_argument(
          "graft: a constructor of an owned tree gave another node than was asked for: declare "
          "`builds_verbatim = false`");
    }
    for (std::size_t i = 0; i < operands.size(); ++i)
      editor->note_move(operands[i], detail::operand(*this, made, i));
  }

  template <class Made, class Make>
  constexpr Made assemble_normalising(std::size_t kind, std::span<node> operands,
                                      const Make& make) const {
    const std::uint64_t asked =
        sketch(operands.size(), [&](std::size_t index) { return operands[index]; });
    const node made = with_operands<tree>(
        operands.size(), [&](std::size_t index) { return hand_over(operands[index]); },
        [&](std::span<tree> given) {
          return construct(editor->in_trial() ? std::span<node>() : operands, given, make);
        });
    if (made == nullptr) return Made();
    const bool is_as_asked = kind_index(*this, made) == kind &&
                             asked == sketch(arity(*this, made), [&](std::size_t index) {
                               return detail::operand(*this, made, index);
                             });
    editor->verbatim = is_as_asked ? made : nullptr;
    return made;
  }

  // The operands are gone once the node is built, so a hash of the top of each has to do.
  template <class Operand>
  constexpr std::uint64_t sketch(std::size_t count, const Operand& at) const {
    constexpr std::size_t nodes_in_each = 16;
    std::uint64_t hash = count;
    for (std::size_t i = 0; i < count; ++i) {
      stack<node, nodes_in_each> met;
      met.push(at(i));
      for (std::size_t next = 0; next < met.size(); ++next) {
        const node own = met[next];
        hash = extend_hash(hash, hash_head(*this, own));
        for (std::size_t k = 0; k < arity(*this, own) && met.size() < nodes_in_each; ++k)
          met.push(detail::operand(*this, own, k));
      }
    }
    return hash;
  }
};

// The traits that the engine runs with, for those that a user has written.
template <class Ir>
using running_traits = std::conditional_t<owns_tree<Ir>, in_place<Ir>, Ir>;

}  // namespace graft::detail
