// What assumptions need to know of a term, cached: which terms equal it, and which leaves and bound
// names it holds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <graft/ir/detail/atom_sets.hpp>
#include <graft/ir/equal.hpp>

namespace graft::detail {

// An *atom* is a name, or another leaf that is no constant. Atoms are numbered as they are met.
struct term_summary {
  lexical::number shape;  // the same for equal terms
  atom_set atoms;
  atom_set bound;  // the names that a binder in the term binds
};

template <class Ir>
struct names_if_any {};
template <binder_ir Ir>
struct names_if_any<Ir> : lexical::name_table<name_t<Ir>> {};

template <class Ir>
class term_summaries {
  using number = lexical::number;

 public:
  constexpr explicit term_summaries(const Ir& ir) : ir_(ir), models_(ir) {}

  // How many different terms there have been.
  constexpr std::size_t size() const { return summaries_.size(); }
  // One of those that have the shape.
  constexpr view_t<Ir> model(number shape) const { return models_[shape]; }

  // The reference lasts until the next call.
  GRAFT_INLINE constexpr const term_summary& of(const view_t<Ir>& term) {
    const number* const known = shapes_.find(ir_, term);
    return summaries_[known != nullptr ? *known : compute(term)];
  }

  constexpr number atom_of_name(const auto& name) {
    const number found = names_.find(name);
    if (found != lexical::none) return atoms_of_names_[found];
    atoms_of_names_.reserve(atoms_of_names_.size() + 1);
    names_.adopt(name_t<Ir>(name));
    atoms_of_names_.push(atom_count_);
    return atom_count_++;
  }

  atom_sets sets;

 private:
  struct frame {
    view_t<Ir> term;
    std::size_t next;
    std::size_t count;
  };
  struct entry {
    number shape;
    std::size_t first_operand;
  };

  GRAFT_NOINLINE constexpr number compute(const view_t<Ir>& root) {
    stack<frame, 16> path;
    stack<number> done;
    for (path.push({root, 0, arity(ir_, root)}); !path.empty();) {
      frame& top = path.top();
      if (top.next != top.count) {
        const view_t<Ir> below = operand(ir_, top.term, top.next++);
        if (const number* const known = shapes_.find(ir_, below)) {
          done.push(*known);
        } else {
          path.push({below, 0, arity(ir_, below)});
        }
        continue;
      }
      const std::size_t first = done.size() - top.count;
      const number shape = shape_of(top.term, {done.data() + first, top.count});
      shapes_.insert(ir_, top.term, shape);
      done.truncate(first);
      done.push(shape);
      take_top(path);
    }
    if (!shapes_.keeps_nodes_alive()) shapes_.clear();
    return done.top();
  }

  constexpr number shape_of(const view_t<Ir>& term, std::span<const number> operands) {
    // The term is new to `shapes_`, so with hash-consing no earlier one can equal it.
    if constexpr (hash_consed_ir<Ir> && !duplicates_constants<Ir>) return add_shape(term, operands);
    std::uint64_t hash = hash_head(ir_, term);
    for (const number operand : operands) hash = extend_hash(hash, operand);
    if constexpr (binder_ir<Ir>) {
      if (is_variable(term)) hash = mix_hash(hash, atom_of_name(lexical::variable_name(ir_, term)));
    }
    const entry* const found = table_.find(static_cast<std::uint32_t>(hash), [&](const entry& own) {
      bool same = same_head(ir_, model(own.shape), term);
      for (std::size_t i = 0; same && i < operands.size(); ++i)
        same = operands_[own.first_operand + i] == operands[i];
      return same;
    });
    if (found != nullptr) return found->shape;
    const number shape = add_shape(term, operands);
    const std::size_t first = operands_.size();
    for (const number operand : operands) operands_.push(operand);
    table_.push(static_cast<std::uint32_t>(hash), {shape, first});
    return shape;
  }

  constexpr number add_shape(const view_t<Ir>& term, std::span<const number> operands) {
    const auto shape = static_cast<number>(size());
    const term_summary summary = summarise(term, shape, operands);
    models_.push_owned(own(ir_, term));
    summaries_.push(summary);
    return shape;
  }

  constexpr bool is_variable(const view_t<Ir>& term) const {
    return lexical::role_of(ir_, term) == lexical::role::variable;
  }

  constexpr term_summary summarise(const view_t<Ir>& term, number shape,
                                   std::span<const number> operands) {
    term_summary all{shape, {}, {}};
    for (const number operand : operands) {
      all.atoms = sets.sum(all.atoms, summaries_[operand].atoms);
      all.bound = sets.sum(all.bound, summaries_[operand].bound);
    }
    if constexpr (binder_ir<Ir>) {
      const lexical::role what = lexical::role_of(ir_, term);
      lexical::for_each_used_name(ir_, term, what, [&](lexical::key_t<Ir> name) {
        all.atoms = sets.sum(all.atoms, sets.single(atom_of_name(name)));
      });
      const bool is_binder = lexical::binds(what);
      for (std::size_t i = 0; is_binder && i < lexical::bound_count(ir_, term); ++i)
        all.bound =
            sets.sum(all.bound, sets.single(atom_of_name(lexical::bound_name(ir_, term, i))));
    }
    if (operands.empty() && all.atoms.empty() && !is_constant(ir_, term))
      all.atoms = sets.single(atom_count_++);
    return all;
  }

  const Ir& ir_;
  [[no_unique_address]] names_if_any<Ir> names_;
  stack<number> atoms_of_names_;
  number atom_count_ = 0;
  node_stack<Ir> models_;  // by shape
  node_map<Ir, number, node_lifetime::unknown> shapes_;
  hashed_stack<entry> table_;
  stack<number> operands_;
  stack<term_summary> summaries_;  // by shape
};

}  // namespace graft::detail
