// The builder's steps for what a result cannot lay out when compiling: operands that come from
// rests and maps, chains, families of kinds, and the nodes of a nest. Only sets with such steps
// compile this.
#pragma once

#include <cstddef>
#include <span>
#include <utility>

#include <graft/detail/build/builder.hpp>
#include <graft/ir/family.hpp>

namespace graft::detail {

template <class Ir, class Context, class Target>
class list_builder : builder<Ir, Context, Target> {
  using base = builder<Ir, Context, Target>;
  using built = typename Target::traits;
  using base::action_, base::cells_, base::ir, base::match_, base::same_ir, base::target_;

 public:
  using base::base;
  using base::is_new_;

  constexpr flow run(const build_step* row) {
    row_ = row;
    if (row->code == build_code::start_map) return start_map();
    if (row->code == build_code::end_map) return end_map();
    if (row->code == build_code::reopen) return reopen();
    if constexpr (same_ir) {
      if (row->edits && edit_root())
        return this->commit(), this->conclude(without_node<Ir>(status::unchanged));
    }
    return assemble();
  }

 private:
  constexpr list_state<Ir>& lists() const { return *match_.lists; }

  // Maps. The step before the first is the rest's.

  constexpr flow start_map() {
    lists().map_starts.push(lists().mapped.size());
    lists().rests[row_->item] = lists().rests[row_[-1].item];
    lists().open_maps |= bit(row_->item);
    return next_element(lists().rests[row_->item].begin().place()) ? flow::next : flow::jump;
  }

  constexpr flow end_map() {
    if constexpr (same_ir) lists().mapped.push(cells_[row_->cell].take(ir()));
    if (!same_ir || !target_.may_add(row_->count)) return flow::declined;
    return next_element((++lists().rests[row_->item].begin()).place()) ? flow::jump : flow::next;
  }

  constexpr bool next_element(list_place at) {
    operand_range<Ir>& left = lists().rests[row_->item];
    if (at != left.last) {
      match_.nodes[row_->item] = (*left.list)[left.first = at];
      if constexpr (saves_types<Ir>)
        match_.saved.of[row_->item] = type_of(ir(), match_.nodes[row_->item]);
      return true;
    }
    lists().open_maps &= ~bit(row_->item);
    this->mark_splice(*row_);
    return false;
  }

  // Nests.

  // A step that `inherits` gives the node that replaces the root.
  constexpr nesting nesting_of(std::size_t kind) const {
    const bool inner = row_->inner || (row_->inherits && match_.root->place == nesting::inner &&
                                       same_operator<Ir>(kind, match_.root->op.kind));
    return inner ? nesting::inner : nesting::top;
  }

  constexpr flow reopen() {
    if constexpr (Target::suspends) {
      cell<Ir>& capture = cells_[row_->cell];
      const std::size_t kind = operator_index(ir(), capture.view);
      if (target_.is_nest(kind, row_->rewrites) && nesting_of(kind) == nesting::top &&
          (row_->item == no_item || !same_operator<Ir>(kind, row_->item)))
        return this->deliver(*row_, target_.offer_nest(capture.take(ir())));
    }
    return flow::next;
  }

  // Operands.

  constexpr int first_cell() const { return row_->cell + (row_->code == build_code::copy ? 1 : 0); }
  constexpr const build_step& source(int index) const {
    return action_.steps[source_of_cell(action_.steps, this->index_of(row_), first_cell() + index)];
  }

  // What this step's maps have made lies last, so that says how many operands there are.
  constexpr std::size_t count_operands(std::size_t& maps) const {
    std::size_t count = 0;
    for (int i = 0; i < row_->count; ++i) {
      const build_step& given = source(i);
      if (given.code == build_code::end_map) {
        ++maps;
      } else {
        count += given.code == build_code::rest ? lists().rests[given.item].size() : 1;
      }
    }
    if (maps == 0) return count;
    return count + lists().mapped.size() - lists().map_starts[lists().map_starts.size() - maps];
  }

  constexpr flow gather(cell<built>* next, std::size_t maps) {
    const std::size_t first_map = maps == 0 ? 0 : lists().map_starts.size() - maps;
    for (std::size_t i = 0, map = first_map; i < row_->count; ++i) {
      const build_step& given = source(static_cast<int>(i));
      if (given.code == build_code::end_map) {
        next = take_mapped(next, map++);
      } else if (given.code != build_code::rest) {
        next++->hold(target_.ir(), cells_[first_cell() + static_cast<int>(i)].take(target_.ir()));
      } else {
        [[maybe_unused]] std::size_t index = 0;
        for ([[maybe_unused]] const view_t<Ir> element : lists().rests[given.item]) {
          if constexpr (same_ir) {
            next->lend(element);
          } else {
            next->hold(target_.ir(), target_.translate(given.item, index++).take());
          }
          if (given.unshares && this->unshare(*next) == flow::declined) return flow::declined;
          ++next;
        }
      }
    }
    if (maps == 0) return flow::next;
    while (lists().mapped.size() > lists().map_starts[first_map]) take_top(lists().mapped);
    lists().map_starts.truncate(first_map);
    return flow::next;
  }

  constexpr cell<built>* take_mapped(cell<built>* next, [[maybe_unused]] std::size_t map) {
    if constexpr (same_ir) {
      list_state<Ir>& own = lists();
      const std::size_t end =
          map + 1 == own.map_starts.size() ? own.mapped.size() : own.map_starts[map + 1];
      for (std::size_t i = own.map_starts[map]; i < end; ++i)
        next++->hold(ir(), outcome<Ir>{std::move(own.mapped[i]), status::built}.take());
    }
    return next;
  }

  constexpr flow assemble() {
    std::size_t maps = 0;
    const std::size_t count = count_operands(maps);
    cell_buffer<built> operands(count);
    if (gather(operands.data(), maps) == flow::declined) return flow::declined;
    target_.count_operands(count);
    if constexpr (same_ir) {
      if (row_->code == build_code::call)
        return this->call_function(*row_, row_, operands.data(), count);
      if (row_->code == build_code::copy)
        return this->copy_with(*row_, row_, operands.data(), count);
    }
    if (row_->chain && count < 2) return collapse(operands.data(), count);
    return operation(operands.data(), count);
  }

  // Each further operand of a chain must give the type that the first two do.
  constexpr bool settle_types(const cell<built>* operands, std::size_t count, type_t<Ir>& type) {
    [[maybe_unused]] const type_t<Ir> expected = type;
    if (!this->settle_type(*row_, operands, count, type)) return false;
    if constexpr (same_ir && types_new_nodes<Ir>) {
      for (std::size_t i = 2; table_of<Ir>::arities[row_->item] == 2 && i < count; ++i) {
        cell<Ir> pair[2];
        pair[0].lend(operands[0].view);
        pair[1].lend(operands[i].view);
        type_t<Ir> found = expected;
        if (!this->settle_type(*row_, pair, 2, found) || !(found == type)) return false;
      }
    }
    return true;
  }

  constexpr flow operation(cell<built>* operands, std::size_t count) {
    site_t<Ir> where{match_.origin, this->type_for(*row_, row_)};
    if (!settle_types(operands, count, where.type)) return flow::declined;
    std::size_t kind = row_->item;
    if constexpr (same_ir) {
      kind = choose_member(ir(), kind, where.type, count,
                           [&](std::size_t index) { return loaded(operands[index].view); });
      if (kind == table_of<Ir>::size) return flow::declined;
    }
    return this->offer(*row_, !row_->refusable, [&] {
      if constexpr (same_ir) {
        subject<Ir> root{where.origin, where.type, root_state::fresh, {kind, count}, operands};
        root.place = nesting_of(kind);
        return target_.general_operation(root, row_->chain, row_->rewrites);
      } else {
        return target_.operation(any_operator{kind, count}, where, root_state::fresh, operands,
                                 row_->rewrites);
      }
    });
  }

  // A chain of one operand is that operand. The step before it has the identity, if there is one.
  constexpr flow collapse(cell<built>* operands, std::size_t count) {
    if constexpr (same_ir && types_new_nodes<Ir>) {
      const type_t<Ir> type =
          count == 1 ? type_of(ir(), operands->view) : this->type_for(*row_, row_);
      if (row_->checks_type && !(type == match_.type)) return flow::declined;
    }
    if (count == 1) return this->deliver(*row_, {operands->take(target_.ir()), status::reused});
    if constexpr (constant_ir<Ir> && makes_constants<built>) {
      if (row_ == action_.steps || row_[-1].code != build_code::identity) return flow::declined;
      const auto value = arithmetic_t<Ir>::from_literal(action_.tables->literals[row_[-1].item]);
      build_step step = *row_;
      step.refusable = true;
      if (value) return this->make_constant(step, row_, *value);
    }
    return flow::declined;
  }

  // Editing.

  // A run of the root's operands that stays, and how many new operands go before it.
  struct kept_run {
    list_place first;
    std::size_t added_before;
  };
  struct edit {
    stack<kept_run, 4> runs;  // the last is the empty one at the end
    stack<view_t<Ir>, 4> added;
    stack<list_place, 8> dropped;
  };

  // Where the result is the root's list again, with runs of it in their order, this makes it so
  // without touching those runs. False if that is not so, or not worth it.
  constexpr bool edit_root() {
    editable_list<Ir>* const root = lists().editable;
    if (root == nullptr || root->kind != row_->item || !(root->type == this->type_for(*row_, row_)))
      return false;
    operand_list<Ir>& list = root->operands;
    edit plan;
    // Links that are erased take up room until the list is copied.
    if (list.places_used() > 4 * list.size() || !plan_edit(list, plan) ||
        list.size() + plan.added.size() - plan.dropped.size() <= short_list)
      return false;
    for (std::size_t i = 0; types_new_nodes<Ir> && i < plan.added.size(); ++i) {
      if (!(type_of(ir(), plan.added[i]) == root->type)) return false;
    }
    target_.count_operands(plan.added.size());
    for (std::size_t run = 0, next = 0; run < plan.runs.size(); ++run) {
      const list_place before = plan.runs[run].first;
      if (plan.runs[run].added_before != 0) root->joins.push(list.previous(before));
      for (std::size_t left = plan.runs[run].added_before; left-- != 0;)
        list.insert(before, list.keep(own(ir(), plan.added[next++])), left);
    }
    for (std::size_t i = 0; i < plan.dropped.size(); ++i) {
      root->joins.push(list.previous(plan.dropped[i]));
      list.erase(plan.dropped[i]);
    }
    return true;
  }

  constexpr bool plan_edit(const operand_list<Ir>& list, edit& plan) const {
    list_place at = list.first();
    std::size_t placed = 0;
    const auto keep_from = [&](list_place first) {
      for (; at != first; at = list.next(at)) plan.dropped.push(at);
      plan.runs.push({first, plan.added.size() - std::exchange(placed, plan.added.size())});
    };
    for (int i = 0; i < row_->count; ++i) {
      const build_step& given = source(i);
      if (given.code == build_code::end_map) return false;
      if (given.code != build_code::rest) {
        plan.added.push(cells_[row_->cell + i].view);
      } else if (const operand_range<Ir>& run = lists().rests[given.item]; run.list != &list) {
        for (const view_t<Ir> operand : run) plan.added.push(operand);
      } else if (list.comes_before(run.first, at)) {
        return false;
      } else {
        keep_from(run.first);
        for (std::size_t k = 0; k < run.taken_count; ++k) plan.dropped.push(run.taken[k]);
        at = run.last;
      }
    }
    keep_from(list.end());
    // A chain would have to flatten those.
    for (std::size_t i = 0; row_->chain && i < plan.added.size(); ++i) {
      if (same_operator<Ir>(operator_index(ir(), seen_through(plan.added[i])), row_->item))
        return false;
    }
    return true;
  }

  constexpr view_t<Ir> seen_through(const view_t<Ir>& operand) const {
    if constexpr (looks_through<Ir>) return ir().look_through(operand).value_or(operand);
    return operand;
  }

  const build_step* row_ = nullptr;
};

template <class Ir, class Context, class Target>
GRAFT_NOINLINE constexpr flow run_general_step(Target target, const action<Ir, Context>& result,
                                               match_state<Ir, Context>& match,
                                               cell<typename Target::traits>* cells,
                                               outcome<typename Target::traits>& out,
                                               const build_step* row, bool& is_new) {
  list_builder<Ir, Context, Target> steps(target, result, match, cells, out);
  steps.is_new_ = is_new;
  const flow went = steps.run(row);
  is_new = steps.is_new_;
  return went;
}

}  // namespace graft::detail
