// The root that rules are tried on. It is often not built yet, and need never be if a rule applies.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

#include <graft/detail/build/cell.hpp>
#include <graft/ir/equal.hpp>

namespace graft::detail {

enum class root_state : std::uint8_t {
  existing,  // `origin` itself
  changed,   // `origin` with other operands
  fresh,     // a new operator, at the location of `origin`
};

// Where a subject is in a nest of its operator; rewrite/detail/nests.hpp says what follows from it.
enum class nesting : std::uint8_t {
  top,
  inner,
  flat,  // it is the whole nest, with any number of operands, and cannot be built as it is
};

template <class Ir>
constexpr bool same_operator(std::size_t first_kind, std::size_t second_kind) {
  return table_of<Ir>::ids[first_kind] == table_of<Ir>::ids[second_kind];
}

// Where the operator is known when compiling. It has the members of `any_operator`, as constants.
template <class Ir, std::size_t Entry>
struct known_operator {
  using entry = typename table_of<Ir>::template at<Entry>;
  static constexpr std::size_t kind = Entry;
  static constexpr std::size_t count = static_cast<std::size_t>(entry::op.arity);
};

struct any_operator {
  std::size_t kind;   // its entry in the IR's table
  std::size_t count;  // of operands, unless the subject is `existing`
};

template <class Ir, class Operator = any_operator, class Operands = cell<Ir>*>
struct subject {
  static constexpr bool is_known = !std::same_as<Operator, any_operator>;

  GRAFT_INLINE constexpr bool exists() const { return state == root_state::existing; }
  GRAFT_INLINE constexpr type_t<Ir> type(const Ir& ir) const {
    // In an owned tree, the origin of a copy may be in pieces.
    const bool is_given = moves_nodes<Ir> ? !exists() : state == root_state::fresh;
    return is_given ? fresh_type : type_of(ir, origin);
  }
  GRAFT_INLINE constexpr std::size_t count(const Ir& ir) const {
    return !is_known && exists() ? arity(ir, origin) : op.count;
  }
  // `entry`, if given, is the root's in the IR's table. With `auto`, no symbol spells the view.
  template <class... Entry>
  GRAFT_INLINE constexpr auto operand(const Ir& ir, std::size_t index, Entry... entry) const {
    if (std::is_pointer_v<Operands> && exists())
      return detail::operand(ir, entry..., origin, index);
    return loaded(operands[index].view);
  }

  view_t<Ir> origin;
  [[no_unique_address]] type_t<Ir> fresh_type;
  root_state state;
  [[no_unique_address]] Operator op;
  Operands operands;    // behind a pointer, those of an existing root need not be there
  bool wanted = false;  // a search has stopped at a rule that needs the root as a node
  nesting place = nesting::top;
  bool has_list = false;  // it is a `list_subject`
};

template <class Ir>
GRAFT_INLINE constexpr subject<Ir> existing_root(view_t<Ir> node, std::size_t kind) {
  return {std::move(node), {}, root_state::existing, {kind, 0}, nullptr};
}

// A subject for code that knows no operator. The original's address is not taken, which lets the
// optimiser keep it in registers wherever this is not reached.
template <class Ir, class Operator, class Operands>
struct spilled_subject {
  GRAFT_INLINE constexpr explicit spilled_subject(const subject<Ir, Operator, Operands>& from)
      : operands(from.operands),
        root{from.origin, from.fresh_type, from.state, {from.op.kind, from.op.count}, nullptr} {
    if constexpr (!subject<Ir, Operator, Operands>::is_known) root.place = from.place;
    if constexpr (std::is_pointer_v<Operands>) {
      root.operands = operands;
    } else {
      root.operands = operands.at;
    }
  }

  Operands operands;
  subject<Ir> root;
};

template <class Ir, class Subject>
GRAFT_INLINE constexpr outcome<Ir> construct(const Ir& ir, const Subject& root,
                                             std::span<node_t<Ir>> operands) {
  if (root.state == root_state::changed) {
    if constexpr (moves_nodes<Ir>) {
      return newly_built<Ir>(ir.copy(root.origin, operands));
    } else {
      return newly_built<Ir>(ir.rebuild(root.origin, operands));
    }
  }
  const site_t<Ir> where{root.origin, root.fresh_type};
  if constexpr (!Subject::is_known) {
    return newly_built<Ir>(build(ir, root.op.kind, operands, where));
  } else if constexpr (builds_kind<Ir, typename decltype(root.op)::entry>) {
    return newly_built<Ir>(ir.build(typename decltype(root.op)::entry{}, operands, where));
  } else {
    return without_node<Ir>(status::declined);  // rules that build it are refused when compiling
  }
}

template <class Ir>
GRAFT_INLINE constexpr node_t<Ir> handle_of(const Ir& ir, cell<Ir>& operand, bool keep) {
  return keep ? own(ir, operand.view) : operand.take(ir);
}

template <class Ir>
GRAFT_NOINLINE constexpr outcome<Ir> make_of_any_count(const Ir& ir, const subject<Ir>& root,
                                                       bool keep) {
  return with_other_operands<node_t<Ir>>(
      root.op.count, [&](std::size_t index) { return handle_of(ir, root.operands[index], keep); },
      [&](std::span<node_t<Ir>> operands) { return construct(ir, root, operands); });
}

// Builds a subject that does not exist. Unless `keep` is set, that uses up its cells.
template <class Ir, class Subject>
GRAFT_INLINE constexpr outcome<Ir> make(const Ir& ir, Subject& root, bool keep = false) {
  const auto with_count = [&](auto indices) GRAFT_INLINE_LAMBDA {
    return with_operands<node_t<Ir>>(
        [&](std::size_t index)
            GRAFT_INLINE_LAMBDA { return handle_of(ir, root.operands[index], keep); },
        [&](std::span<node_t<Ir>> operands)
            GRAFT_INLINE_LAMBDA { return construct(ir, root, operands); },
        indices);
  };
  if constexpr (Subject::is_known) {
    return with_count(std::make_index_sequence<decltype(root.op)::count>{});
  } else {
    if (root.op.count == 2) [[likely]]
      return with_count(std::make_index_sequence<2>{});
    return make_of_any_count(ir, spilled_subject(root).root, keep);
  }
}

// Builds a chain of two operands or more, bracketed from the left.
template <class Ir>
constexpr outcome<Ir> make_chain(const Ir& ir, const subject<Ir>& chain) {
  outcome<Ir> so_far{own(ir, chain.operands->view), status::reused};
  for (std::size_t i = 1; i < chain.op.count && so_far.has_node(); ++i) {
    node_t<Ir> pair[] = {so_far.take(), own(ir, chain.operands[i].view)};
    so_far = construct(ir, chain, std::span<node_t<Ir>>(pair));
  }
  return so_far;
}

// Whether two terms are equal, or too large to tell quickly.
template <class Ir>
GRAFT_INLINE constexpr bool seem_equal(const Ir& ir, view_t<Ir> first, view_t<Ir> second) {
  if (same_node(ir, first, second)) [[likely]]
    return true;
  const int found = compare_small(ir, first, second, small_term_fuel);
  // With identity there is no need to guess.
  return found >= 0 || (found == out_of_fuel && !identity_ir<Ir>);
}

// Whether a constructor gave just the node that it was asked for.
template <class Ir, class Subject>
GRAFT_INLINE constexpr bool is_verbatim(const Ir& ir, const Subject& root, view_t<Ir> made) {
  if constexpr (moves_nodes<Ir>) return ir.editor->verbatim == made;
  if (kind_index(ir, made) != root.op.kind || arity(ir, made) != root.op.count) return false;
  GRAFT_UNROLL
  for (std::size_t i = 0; i < root.op.count; ++i) {
    if (!seem_equal(ir, root.operands[i].view, operand(ir, made, i))) return false;
  }
  return true;
}

// Whether a lambda has only given back its subject. Only a small difference is looked for, so that
// a long chain is not compared at each step. A clone has cost as much as comparing all of it.
template <class Ir>
constexpr bool repeats_subject(const Ir& ir, const subject<Ir>& root, view_t<Ir> made) {
  int fuel = small_term_fuel;
  const auto is_same = [&](const view_t<Ir>& first, const view_t<Ir>& second) {
    if constexpr (moves_nodes<Ir>) return equal_views(ir, first, second);
    return (fuel = compare_small(ir, first, second, fuel)) >= 0;
  };
  if (root.exists()) return is_same(root.origin, made);
  if (kind_index(ir, made) != root.op.kind || arity(ir, made) != root.op.count ||
      !(type_of(ir, made) == root.type(ir)))
    return false;
  for (std::size_t i = 0; i < root.op.count; ++i) {
    if (!is_same(root.operands[i].view, operand(ir, made, i))) return false;
  }
  // Only a node can say what payload the subject would have.
  const transaction<Ir> scratch(ir);
  subject<Ir> copy = root;
  outcome<Ir> built = make(ir, copy, true);
  if (!built.has_node()) return false;
  const view_t<Ir> model = borrow(ir, built.take());
  return kind_value(ir, model) == kind_value(ir, made) && ir.same_payload(model, made);
}

// The same in an owned tree, where the subject's own operands have been moved into `made`.
template <moves_nodes Ir>
constexpr bool repeats_moved_subject(const Ir& ir, subject<Ir> root, const type_t<Ir>& root_type,
                                     view_t<Ir> made) {
  if (root.exists()) {
    return kind_value(ir, root.origin) == kind_value(ir, made) &&
           arity(ir, root.origin) == arity(ir, made) && type_of(ir, made) == root_type &&
           ir.same_payload(root.origin, made);
  }
  if (arity(ir, made) != root.op.count) return false;
  cell_buffer<Ir> moved(root.op.count);
  root.operands = moved.data();
  for (std::size_t i = 0; i < root.op.count; ++i) root.operands[i].lend(operand(ir, made, i));
  return repeats_subject(ir, root, made);
}

}  // namespace graft::detail
