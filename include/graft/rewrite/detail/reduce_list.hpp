// Reduces a root whose own operands a list pattern searches.
//
// Most such rules give the list again, with a few operands taken out or put in. On a long list the
// builder makes that edit in place, and the search goes on here with what it has learnt.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <graft/rewrite/detail/nests.hpp>
#include <graft/rewrite/detail/reduce.hpp>

namespace graft::detail {

// The root as a subject, between edits. Its cells are filled only as far as they will be read.
template <class Ir>
class edited_root {
 public:
  constexpr edited_root(const Ir& ir, const subject<Ir>& given)
      : list(given.op.kind, given.type(ir)), root{given, &list} {}
  constexpr ~edited_root() { delete[] cells_; }

  constexpr void note_edit(bool is_chain) {
    list.is_edited = true;
    root.state = root_state::fresh;
    root.fresh_type = list.type;
    root.op.count = list.operands.size();
    root.place = is_chain ? nesting::flat : nesting::top;
    shown_ = 0;
  }

  constexpr void show(std::size_t count) {
    count = least(count, root.op.count);
    if (!list.is_edited || count <= shown_) return;
    if (count > capacity_) delete[] std::exchange(cells_, new cell<Ir>[capacity_ = count]);
    list_place at = list.operands.first();
    for (std::size_t i = 0; i < count; ++i, at = list.operands.next(at))
      cells_[i].lend(list.operands[at]);
    root.operands = cells_;
    shown_ = count;
  }

  root_list<Ir> list;
  list_subject<Ir> root;

 private:
  cell<Ir>* cells_ = nullptr;
  std::size_t capacity_ = 0;
  std::size_t shown_ = 0;
};

template <const auto& Rules, class Engine, class Ir = typename Engine::traits>
struct list_firing {
  template <class Action>
  GRAFT_INLINE constexpr bool operator()(const Action& result,
                                         match_state<Ir, typename Engine::context_type>& match) {
    if (result.shape.trial || result.shape.checks_root || Engine::announcer_type::shows)
      edited.show(SIZE_MAX);
    return first(result, match);
  }

  first_firing<Rules, Engine, subject<Ir>, false> first;
  edited_root<Ir>& edited;
};

// The chain patterns of a root, in source order. No other pattern can match a flat chain.
template <const auto& Rules, std::uint64_t Root, class Ir, class Context, int... Row>
constexpr bool search_chains(environment<Ir, Context>& shared, subject<Ir>& root,
                             any_handler<Ir, Context>& handler,
                             std::integer_sequence<int, Row...> /*rows*/) {
  [[maybe_unused]] const auto search = [&]<int Index>(std::integral_constant<int, Index>) {
    constexpr int at = chain_row(rows_for<Rules, Root>.rows, Index);
    constexpr int rule = rows_for<Rules, Root>.rows[at].rule;
    constexpr int number = rows_for<Rules, Root>.rows[at].number;
    if constexpr (needs_root<Ir>(resolved_rule<Rules, rule>.variants[number])) {
      return true;
    } else {
      return search_lists<list_variant<Rules, rule, number, Ir, Context>, own_registers, Ir,
                          Context>(shared, root, nullptr, handler);
    }
  };
  return (search(std::integral_constant<int, Row>{}) || ...);
}

template <const auto& Rules, std::uint64_t Root, class Engine, class Ir>
constexpr outcome<Ir> reduce_list_in_scope(Engine& run, subject<Ir>& given) {
  using context = typename Engine::context_type;
  constexpr list_rows_summary rows = list_rows_of<Rules, Root>;
  edited_root<Ir> edited(run.ir, given);
  subject<Ir>& root = edited.root;
  // A binder's operands are known by their index.
  root.has_list = !is_binder_op<Ir>(Root) && (rows.chains != 0 || root.count(run.ir) > short_list);
  while (true) {
    outcome<Ir> out = without_node<Ir>(status::unchanged);
    using handler = by_action<Rules, Ir, context, list_firing<Rules, Engine>>;
    handler fires{{{run, root, out, std::exchange(run.trials_to_skip, 0)}, edited}};
    if (root.place == nesting::flat) {
      erased_handler<Ir, context, handler> erased(fires);
      search_chains<Rules, Root, Ir, context>(run, root, erased, count_up<rows.chains>{});
    } else {
      search_root<Rules, Root>(run, root, fires);
    }
    if (!fires.on_match.first.has_fired) break;
    if (out.how != status::unchanged) return out;
    edited.note_edit(rows.chains != 0);
    edited.show(
        most(rows.fixed_operands, std::size_t{1}));  // without cells, it would seem to exist
    run.news.catch_up();
  }
  edited.show(SIZE_MAX);
  return root.place == nesting::flat ? bracket(run, root) : settle_apart(run, root);
}

template <const auto& Rules, std::uint64_t Root, class Engine, class Ir>
constexpr outcome<Ir> reduce_list(Engine& run, subject<Ir>& given) {
  if constexpr (drops_bound_names<Ir>) {
    return in_scope(run, scope_of_subject(run, given),
                    [&] { return reduce_list_in_scope<Rules, Root>(run, given); });
  } else {
    return reduce_list_in_scope<Rules, Root>(run, given);
  }
}

}  // namespace graft::detail
