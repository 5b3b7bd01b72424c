// Takes a whole term to its normal form, innermost first and left to right, with one visit to each
// shared node. The term is the input, or one that a lambda or a normalising constructor has made.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include <graft/rewrite/detail/reduce_list.hpp>

namespace graft::detail {

// The input outlives the run, so it need not be held, and each of its nodes adds to the budget.
// Nodes that rules have made do neither, or a rule that loops could pay for itself.
enum class source : bool { input, made };

template <class Ir, class Context, class Observer>
struct traversal : engine<Ir, Context, Observer> {
  using engine<Ir, Context, Observer>::engine;

  node_map<Ir, outcome<Ir>> images;  // of the input's shared nodes
};

template <class Ir, class Context, class Observer>
GRAFT_INLINE constexpr node_map<Ir, outcome<Ir>>& images_of(engine<Ir, Context, Observer>& run) {
  return static_cast<traversal<Ir, Context, Observer>&>(run).images;
}

template <source From, class Ir>
constexpr void put_visited(const Ir& ir, shelf<Ir>& data, const view_t<Ir>& node) {
  if constexpr (From == source::input) {
    data.views.push(node);
  } else {
    data.put_node(ir, node);
  }
}

template <source From, class Ir>
constexpr void take_visited(const Ir& ir, shelf<Ir>& data, cell<Ir>& node) {
  if constexpr (From == source::input) {
    node.lend(take_top(data.views));
  } else {
    data.take_node(ir, node);
  }
}

template <source From, class Engine, class Ir>
GRAFT_INLINE constexpr void remember(Engine& run, const view_t<Ir>& node,
                                     const outcome<Ir>& image) {
  if (From == source::input && run.scopes.current() == no_scope) {
    images_of(run).insert_new(run.ir, node, image);
  } else if constexpr (From == source::made || assuming_ir<Ir>) {
    run.space().trials.normal_forms.insert(run.ir, node, image, run.scopes.current());
  }
}

template <source From, class Engine, class Ir = typename Engine::traits>
GRAFT_INLINE constexpr const outcome<Ir>* recall(Engine& run, const view_t<Ir>& node) {
  if (From == source::input && run.scopes.current() == no_scope)
    return images_of(run).find(run.ir, node);
  if constexpr (From == source::made || assuming_ir<Ir>)
    return run.space().trials.normal_forms.find(run.ir, node, run.scopes.current());
  return nullptr;
}

template <source From, class Engine, class Ir = typename Engine::traits>
constexpr outcome<Ir> resume_remembering(Engine& run, const typename Engine::frame& /*own*/,
                                         outcome<Ir>&& image) {
  cell<Ir> node;
  take_visited<From>(run.ir, run.resumed(), node);
  remember<From>(run, node.view, image);
  return std::move(image);
}

template <source From, class Engine, class Ir = typename Engine::traits>
GRAFT_COLD constexpr void suspend_remembering(Engine& run, const view_t<Ir>& node) {
  put_visited<From>(run.ir, run.suspend({&resume_remembering<From, Engine>, nullptr, 0, 0, false}),
                    node);
}

// `find_image()`, unless the node has been visited already.
template <source From, class Engine, class FindImage, class Ir = typename Engine::traits>
GRAFT_INLINE constexpr outcome<Ir> visit_once(Engine& run, const view_t<Ir>& node, bool is_leaf,
                                              const FindImage& find_image) {
  const bool shared = may_be_shared(run.ir, node);
  if (From == source::made || shared) {
    if (const outcome<Ir>* const known = recall<From>(run, node)) return *known;
  }
  outcome<Ir> image = find_image();
  if (shared && image.how == status::suspended) [[unlikely]] {
    suspend_remembering<From>(run, view_t<Ir>(node));
  } else if (shared && (!is_leaf || image.how != status::unchanged)) {
    // An untouched leaf is quicker to try again than to remember.
    remember<From>(run, node, image);
  }
  return image;
}

template <source From, class Engine, class Ir = typename Engine::traits>
constexpr outcome<Ir> resume_visit(Engine& run, const typename Engine::frame& own,
                                   outcome<Ir>&& image);

// The operand `next` waits for its normal form.
template <source From, class Engine, class Ir>
GRAFT_COLD constexpr outcome<Ir> suspend_visit(Engine& run, view_t<Ir> node, const cell<Ir>* cells,
                                               std::size_t next, bool changed,
                                               nesting place = nesting::top) {
  shelf<Ir>& data = run.suspend(
      {&resume_visit<From, Engine>, nullptr, next, static_cast<slot_mask>(place), changed});
  put_visited<From>(run.ir, data, node);
  for (std::size_t i = 0; changed && i < next; ++i) data.put_node(run.ir, cells[i].view);
  return without_node<Ir>(status::suspended);
}

// Gives an operand its normal form. In an owned tree that goes straight to the operand's slot, and
// once a node of the input is done, all else that the rules have made is garbage.
template <source From, class Ir>
GRAFT_INLINE constexpr void put_image(const Ir& ir, cell<Ir>& operand, node_t<Ir>&& image) {
  if constexpr (moves_nodes<Ir>) {
    ir.editor->replace(operand.view, image, From == source::input);
  } else {
    operand.hold(ir, std::move(image));
  }
}

// What a node is to the rules once its operands are done.
template <class Ir>
GRAFT_INLINE constexpr root_state state_after_operands([[maybe_unused]] const Ir& ir,
                                                       [[maybe_unused]] const view_t<Ir>& node,
                                                       bool changed) {
  if constexpr (moves_nodes<Ir> && refreshes<hooks_t<Ir>>) {
    if (changed) hooks(ir).refresh(slot_of(node));
  }
  return changed && !moves_nodes<Ir> ? root_state::changed : root_state::existing;
}

// Puts the normal form of each operand from `next` on in its cell. If one is suspended, this gives
// false, and `next` is that one.
template <source From, class Ir, class Read, class Visit>
GRAFT_INLINE constexpr bool visit_operands(const Ir& ir, cell<Ir>* cells, std::size_t& next,
                                           std::size_t count, bool& changed, const Read& read,
                                           const Visit& visit) {
  // An operand of an owned tree stays in its slot when something in it changes.
  constexpr bool counts = moves_nodes<Ir> && refreshes<hooks_t<Ir>>;
  [[maybe_unused]] std::size_t replacements = 0;
  if constexpr (counts) replacements = ir.editor->replacements;
  GRAFT_UNROLL
  for (; next != count; ++next) {
    cells[next].lend(read(next));
    outcome<Ir> image = visit(cells[next].view);
    if (image.how == status::unchanged) continue;
    if (image.how == status::suspended) [[unlikely]]
      return false;
    put_image<From>(ir, cells[next], image.take());
    changed = true;
  }
  if constexpr (counts) changed = changed || ir.editor->replacements != replacements;
  return true;
}

template <class Engine, class Ir = typename Engine::traits>
constexpr outcome<Ir> visit_input(Engine& run, view_t<Ir> node);

// A leaf that no rule is about has no visitor, and so needs no call. Constant evaluation uses a
// table without such gaps, since under its sanitizers g++ cannot compare a function's address with
// null.
template <class Engine, class Ir = typename Engine::traits>
GRAFT_INLINE constexpr outcome<Ir> visit_with(typename Engine::visitor own, Engine& run,
                                              const view_t<Ir>& node) {
  if (std::is_constant_evaluated() || own != nullptr) return own(run, node);
  return has_count(run.ir, node, 0) ? without_node<Ir>(status::unchanged) : visit_input(run, node);
}

// Gives `visit()` without the assumptions that do not touch the node. Its image then holds wherever
// the others do, and one that none touches is visited once.
template <class Engine, class Visit, class Ir = typename Engine::traits>
GRAFT_NOINLINE constexpr outcome<Ir> visit_narrowed(Engine& run, const view_t<Ir>& node,
                                                    const Visit& visit) {
  return in_scope(run, run.scopes.tree->narrowed(run.scopes.current(), node), visit);
}

template <class Engine, class Ir = typename Engine::traits>
GRAFT_INLINE constexpr outcome<Ir> visit(Engine& run, const view_t<Ir>& node) {
  if constexpr (assuming_ir<Ir>) {
    if (run.scopes.current() != no_scope)
      return visit_narrowed(
          run, node, [&] { return visit_with(run.visitors[kind_key(run.ir, node)], run, node); });
  }
  return visit_with(run.visitors[kind_key(run.ir, node)], run, node);
}

// Goes on with a node of any kind, whose first `next` operands are in their cells.
template <source From, class Engine, class Ir>
constexpr outcome<Ir> visit_rest(Engine& run, const view_t<Ir>& node, cell<Ir>* cells,
                                 std::size_t next, bool changed, nesting place) {
  const std::size_t count = arity(run.ir, node);
  const std::size_t kind = operator_index(run.ir, node);
  const bool is_nest = run.code.is_nest(kind);
  const auto read = [&](std::size_t index) { return operand(run.ir, node, index); };
  const auto visit_here = [&](const view_t<Ir>& child) {
    if (is_nest && same_operator<Ir>(kind, operator_index(run.ir, child)) &&
        type_of(run.ir, child) == type_of(run.ir, node))
      return (From == source::input ? run.visit_inner_input : run.visit_inner_made)(run, child);
    if constexpr (From == source::input) {
      return detail::visit(run, child);
    } else {
      return visit_made(run, child);
    }
  };
  const auto visit = [&](const view_t<Ir>& child) GRAFT_INLINE_LAMBDA {
    if constexpr (assuming_ir<Ir>) {
      // A binder binds whatever its number of operands.
      if (changes_scope<Ir>(kind_index(run.ir, node)))
        return in_scope(run, scope_of_operand(run, node, kind, cells, next),
                        [&] { return visit_here(child); });
    }
    return visit_here(child);
  };
  if (!visit_operands<From>(run.ir, cells, next, count, changed, read, visit))
    return suspend_visit<From>(run, node, cells, next, changed, place);
  subject<Ir> root{node, {}, state_after_operands(run.ir, node, changed), {kind, count}, cells};
  root.place = place;
  return reduce(run, root);
}

template <source From, class Engine, class Ir>
constexpr outcome<Ir> resume_visit(Engine& run, const typename Engine::frame& own,
                                   outcome<Ir>&& image) {
  cell<Ir> node;
  take_visited<From>(run.ir, run.resumed(), node);
  cell_buffer<Ir> buffer(arity(run.ir, node.view));
  cell<Ir>* const cells = buffer.data();
  // The first frame of all has waited only for room on the stack.
  const std::size_t done = image.how == status::suspended ? 0 : own.next + 1;
  for (std::size_t i = 0; i < done; ++i) {
    if (i == own.next && image.has_node()) {
      if constexpr (moves_nodes<Ir>) cells[i].lend(operand(run.ir, node.view, i));
      put_image<From>(run.ir, cells[i], image.take());
    } else if (i != own.next && own.flag) {
      run.resumed().take_node(run.ir, cells[i]);
    } else {
      cells[i].lend(operand(run.ir, node.view, i));
    }
  }
  return visit_rest<From>(run, node.view, cells, done,
                          own.flag || image.has_node() || moves_nodes<Ir>,
                          static_cast<nesting>(own.slot_set));
}

// At the end of a slice of visits, this is where the traversal looks at the stack.
template <source From, class Engine, class Ir = typename Engine::traits>
GRAFT_NOINLINE constexpr outcome<Ir> visit_any(Engine& run, view_t<Ir> node, bool slice_is_over,
                                               nesting place = nesting::top) {
  if (slice_is_over) {
    if (From == source::input) run.spending.renew_visits();
    if (run.gauge.read().full)
      return suspend_visit<From, Engine, Ir>(run, node, nullptr, 0, false, place);
  }
  cell_buffer<Ir> cells(arity(run.ir, node));
  return visit_rest<From>(run, node, cells.data(), 0, false, place);
}

template <class Engine, class Ir>
constexpr outcome<Ir> visit_made(Engine& run, view_t<Ir> node) {
  // A capture that a lambda has used may have been normal only as an inner node.
  if (run.code.has_nests && run.code.is_nest(operator_index(run.ir, node))) {
    const outcome<Ir>* const known = recall<source::made>(run, node);
    if (known != nullptr && known->how == status::unchanged) return reduce_existing(run, node);
  }
  const std::size_t count = arity(run.ir, node);
  const auto visit = [&]() GRAFT_INLINE_LAMBDA {
    return visit_once<source::made>(run, node, count == 0, [&] {
      run.spending.add_nodes(1 + count / operands_in_node);
      return visit_any<source::made>(run, node, count != 0);
    });
  };
  if constexpr (assuming_ir<Ir>) {
    if (run.scopes.current() != no_scope && recall<source::made>(run, node) == nullptr)
      return visit_narrowed(run, node, visit);
  }
  return visit();
}

// The inner nodes of nests. One that is shared has another image there than at the top of its own.

template <class Ir, class Context, class Observer>
struct nest_traversal : traversal<Ir, Context, Observer> {
  using traversal<Ir, Context, Observer>::traversal;

  node_map<Ir, outcome<Ir>> inner_images;
};

template <class Ir, class Context, class Observer>
constexpr node_map<Ir, outcome<Ir>>& inner_images_of(engine<Ir, Context, Observer>& run) {
  return static_cast<nest_traversal<Ir, Context, Observer>&>(run).inner_images;
}

template <class Engine, class Ir = typename Engine::traits>
constexpr outcome<Ir> resume_inner(Engine& run, const typename Engine::frame& /*own*/,
                                   outcome<Ir>&& image) {
  inner_images_of(run).insert_new(run.ir, take_top(run.resumed().views), image);
  return std::move(image);
}

template <class Engine, class Ir = typename Engine::traits>
constexpr outcome<Ir> visit_inner_input(Engine& run, view_t<Ir> node) {
  if constexpr (assuming_ir<Ir>) {
    // Under assumptions, only their limit on work ends the visits to a nest that shares its parts.
    if (run.scopes.current() != no_scope) {
      return visit_narrowed(run, node, [&] {
        return run.scopes.current() == no_scope
                   ? run.visit_inner_input(run, node)
                   : visit_any<source::input>(run, node, !run.spending.count_visits(2),
                                              nesting::inner);
      });
    }
  }
  const bool shared = may_be_shared(run.ir, node);
  if (const outcome<Ir>* known = shared ? inner_images_of(run).find(run.ir, node) : nullptr)
    return *known;
  outcome<Ir> image =
      visit_any<source::input>(run, node, !run.spending.count_visits(2), nesting::inner);
  if (shared && image.how == status::suspended) {
    run.suspend({&resume_inner<Engine>, nullptr, 0, 0, false}).views.push(node);
  } else if (shared) {
    inner_images_of(run).insert_new(run.ir, node, image);
  }
  return image;
}

// These are not remembered, so only the budget ends the visits to a nest that shares its parts.
template <class Engine, class Ir = typename Engine::traits>
constexpr outcome<Ir> visit_inner_made(Engine& run, view_t<Ir> node) {
  if (const outcome<Ir>* known = recall<source::made>(run, node)) return *known;
  if (!rewriting_target(run, true).may_add(1)) return without_node<Ir>(status::unchanged);
  return visit_any<source::made>(run, node, true, nesting::inner);
}

// The entries of the table of visitors for the input follow.

template <class Engine, class Ir>
constexpr outcome<Ir> visit_input(Engine& run, view_t<Ir> node) {
  const std::size_t count = arity(run.ir, node);
  return visit_once<source::input>(run, node, count == 0, [&] {
    return visit_any<source::input>(run, node, !run.spending.count_visits(count));
  });
}

template <const auto& Rules, class Ir, std::size_t Entry>
inline constexpr bool is_inert =
    table_of<Ir>::arities[Entry] == 0 && !may_have_rules<Rules, table_of<Ir>::ids[Entry]> &&
    (Entry != table_of<Ir>::size || !requires(const Ir& ir, view_t<Ir> view) { ir.arity(view); });

template <class Ir>
using all_entries = std::make_index_sequence<table_of<Ir>::size + 1>;

// A call costs as much as a short search, so that is inlined into the visitor. A long one would
// make every level of the traversal take too much stack.
inline constexpr int most_rows_in_visit = 16;

template <const auto& Rules, class Ir, std::size_t Entry>
constexpr bool searches_in_visit() {
  if constexpr (has_own_function<Rules, Ir, Entry>)
    return rows_for<Rules, table_of<Ir>::ids[Entry]>.count <= most_rows_in_visit;
  return false;
}

// For a kind with `Count` operands. `Entry` is its own if it has its own function, and else none.
template <const auto& Rules, std::size_t Entry, std::size_t Count, class Engine,
          class Ir = typename Engine::traits>
constexpr outcome<Ir> visit_fixed(Engine& run, view_t<Ir> node) {
  constexpr bool is_known = Entry != table_of<Ir>::size;
  if (!has_count(run.ir, node, Count)) [[unlikely]]
    return visit_input(run, node);
  return visit_once<source::input>(run, node, Count == 0, [&]() GRAFT_INLINE_LAMBDA {
    if (Count != 0 && !run.spending.count_visits(Count)) [[unlikely]]
      return visit_any<source::input>(run, node, true);
    const auto read = [&](std::size_t index) GRAFT_INLINE_LAMBDA {
      if constexpr (is_known) {
        return operand(run.ir, typename table_of<Ir>::template at<Entry>{}, node, index);
      } else {
        return operand(run.ir, node, index);
      }
    };
    cell_array<Ir, Count> cells{};
    std::size_t next = 0;
    bool changed = false;
    if (!visit_operands<source::input>(run.ir, cells.at, next, Count, changed, read,
                                       [&](const view_t<Ir>& child) GRAFT_INLINE_LAMBDA {
                                         return detail::visit(run, child);
                                       })) {
      const spilled<decltype(cells)> held = cells;
      return suspend_visit<source::input>(run, node, held.at, next, changed);
    }
    const root_state state = state_after_operands(run.ir, node, changed);
    if constexpr (searches_in_visit<Rules, Ir, Entry>()) {
      known_subject<Ir, Entry> root{node, {}, state, {}, {}};
      if constexpr (passes_by_value<Ir, Entry>) {
        root.operands = cells;
      } else {
        root.operands = cells.at;
      }
      return reduce_root<Rules, table_of<Ir>::ids[Entry]>(run, root);
    } else if constexpr (is_known) {
      return call_known<Rules, Entry>(run, node, {}, state, cells.at,
                                      std::make_index_sequence<Count>{});
    } else {
      subject<Ir> root{node, {}, state, {kind_index(run.ir, node), Count}, cells.at};
      return reducers_of<Rules, Engine>.at[root.op.kind](run, root);
    }
  });
}

// The visitors are listed by `kind_key`, and from here on by entry.
template <class Ir>
inline constexpr std::size_t first_entry_visitor = last_kind_key<Ir> + 1;

// For a kind value that several entries share.
template <class Engine, class Ir = typename Engine::traits>
constexpr outcome<Ir> visit_tested(Engine& run, view_t<Ir> node) {
  return visit_with(run.visitors[first_entry_visitor<Ir> + tested_kind_index(run.ir, node)], run,
                    node);
}

template <const auto& Rules, std::size_t Entry, class Engine, class Ir = typename Engine::traits>
constexpr typename Engine::visitor visitor_for(typename Engine::visitor for_inert) {
  constexpr int count = table_of<Ir>::arities[Entry];
  if constexpr (is_inert<Rules, Ir, Entry>) {
    return for_inert;
  } else if constexpr (count == variadic || Entry == table_of<Ir>::size ||
                       known_nests<Rules>.has(table_of<Ir>::ids[Entry]) ||
                       changes_scope<Ir>(Entry)) {
    return &visit_input<Engine>;
  } else {
    return &visit_fixed < Rules, has_own_function<Rules, Ir, Entry> ? Entry : table_of<Ir>::size,
           static_cast<std::size_t>(count), Engine > ;
  }
}

template <const auto& Rules, class Engine, std::size_t... Entry>
constexpr auto list_visitors(typename Engine::visitor for_inert, std::index_sequence<Entry...>) {
  using Ir = typename Engine::traits;
  using visitor = typename Engine::visitor;
  const table<visitor, table_of<Ir>::size> by_entry{
      {visitor_for<Rules, Entry, Engine>(for_inert)...}};
  const auto by_key = by_kind_key<Ir>(by_entry, &visit_tested<Engine>);
  table<visitor, first_entry_visitor<Ir> + table_of<Ir>::size> both{};
  visitor* next = both.at;
  for (const visitor own : by_key.at) *next++ = own;
  for (const visitor own : by_entry.at) *next++ = own;
  return both;
}

template <const auto& Rules, class Engine, bool HasGaps>
inline constexpr auto visitors_of = list_visitors<Rules, Engine>(
    HasGaps ? nullptr : &visit_input<Engine>, all_entries<typename Engine::traits>{});

}  // namespace graft::detail
