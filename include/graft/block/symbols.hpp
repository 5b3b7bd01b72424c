// The symbol table: what is known of the names in scope at a statement.
//
// Rules read one. To simplify statements in a scope of your own, fill one in first.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include <graft/block/detail/aliases.hpp>
#include <graft/block/detail/scoped_map.hpp>
#include <graft/block/names.hpp>

namespace graft::block {
namespace detail {
template <class Ir>
class symbol_scope;
}

/// Pointers into the table last until it next changes, which it never does while a rule runs.
template <buildable_block_ir Ir>
class symbol_table {
  using name = name_t<Ir>;

 public:
  explicit symbol_table(const Ir& ir = {}) : ir_(ir) {}

  const Ir& traits() const { return ir_; }

  /// Adds a name that has no definition, such as a parameter.
  void declare(const binding_t<Ir>& bound) {
    entries_.set(ir_.bound_name(bound), {bound, std::nullopt, loop_depth_});
  }
  /// Adds the names that the statement binds.
  void define(const statement_t<Ir>& statement) {
    for (const auto& bound : ir_.pattern(statement)) {
      entries_.set(ir_.bound_name(bound), {bound, statement, loop_depth_});
    }
  }
  /// What follows is inside one more loop.
  void enter_loop() { ++loop_depth_; }
  /// What follows is inside a parallel kernel: a loop, with memory mode on.
  void enter_kernel() {
    enter_loop();
    memory_mode_ = true;
  }

  bool contains(name bound) const { return entries_.find(bound) != nullptr; }
  /// The name with its annotation; null if it is not in scope.
  const binding_t<Ir>* binding(name bound) const {
    const entry* found = entries_.find(bound);
    return found != nullptr ? &found->binding : nullptr;
  }
  /// The statement that binds the name; null for a parameter, or a name that is not in scope.
  const statement_t<Ir>* definition(name bound) const {
    const entry* found = entries_.find(bound);
    return found != nullptr && found->definition ? &*found->definition : nullptr;
  }
  /// Nothing unless the atom is a constant or a scalar in scope.
  std::optional<scalar_type> type_of(const atom_t<Ir>& atom) const {
    const std::optional<name> bound = ir_.name_of(atom);
    if (!bound) return scalar(ir_.value_of(atom)).type;
    const binding_t<Ir>* found = binding(*bound);
    return found != nullptr ? ir_.type_of(*found) : std::nullopt;
  }

  /// The earlier names in scope with which this one may share its storage. Scalars have none.
  name_set<name> aliases(name bound) const {
    alias_search search;
    search.add(bound, detail::use::consumed);
    std::vector<name> found;
    for (std::size_t next = 0; next < search.reached.size();) {
      const name member = search.reached[next++];
      const entry* known = entries_.find(member);
      if (known == nullptr || ir_.type_of(known->binding)) continue;
      if (member != bound) found.push_back(member);
      if (known->definition) detail::alias_flow(ir_, search).run(*known->definition);
    }
    return name_set<name>(found);
  }

  /// How many loops and kernels are around the statement.
  std::size_t loop_depth() const { return loop_depth_; }
  /// Whether the name is bound outside the nearest loop or kernel. False if there is none.
  bool available_outside_loop(name bound) const {
    const entry* found = entries_.find(bound);
    return found != nullptr && found->loop_depth < loop_depth_;
  }
  /// On inside parallel kernels.
  bool memory_mode() const { return memory_mode_; }

 private:
  friend class detail::symbol_scope<Ir>;

  struct entry {
    binding_t<Ir> binding;
    std::optional<statement_t<Ir>> definition;
    std::size_t loop_depth;
  };

  struct alias_search {
    detail::name_marks<name> marks;
    std::vector<name> reached;

    detail::use_flags flags(name member) const {
      return marks.contains(member) ? detail::use::consumed : 0;
    }
    void add(name member, detail::use_flags /*flags*/) {
      if (marks.add(member)) reached.push_back(member);
    }
  };

  [[no_unique_address]] Ir ir_;
  detail::scoped_map<name, entry> entries_;
  std::size_t loop_depth_ = 0;
  bool memory_mode_ = false;
};

// Puts the table back as it was.
template <class Ir>
class detail::symbol_scope {
 public:
  explicit symbol_scope(symbol_table<Ir>& table)
      : table_(table),
        first_(table.entries_.size()),
        loop_depth_(table.loop_depth_, table.loop_depth_),
        memory_mode_(table.memory_mode_, table.memory_mode_) {}
  ~symbol_scope() { table_.entries_.truncate(first_); }

  // The name's definition, if it was added in this scope.
  const statement_t<Ir>* own_definition(name_t<Ir> name) const {
    return table_.entries_.position(name) >= first_ ? table_.definition(name) : nullptr;
  }

 private:
  symbol_table<Ir>& table_;
  std::size_t first_;
  scoped_value<std::size_t> loop_depth_;
  scoped_value<bool> memory_mode_;
};

}  // namespace graft::block
