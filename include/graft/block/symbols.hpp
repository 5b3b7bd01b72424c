// The symbol table: what is known of the names in scope at a statement.
//
// Rules read one. To simplify statements in a scope of your own, fill one in first.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include <graft/block/detail/history.hpp>
#include <graft/block/detail/layers.hpp>
#include <graft/block/detail/path_facts.hpp>
#include <graft/block/detail/scoped_map.hpp>
#include <graft/block/detail/storage.hpp>
#include <graft/block/names.hpp>

namespace graft::block {
namespace detail {
template <class Ir>
class symbol_scope;
struct symbol_access;

// Where a statement is.
struct surroundings {
  std::size_t loop_depth = 0;
  bool memory_mode = false;
};
}  // namespace detail

/// Pointers into the table last until it next changes, which it never does while a rule runs.
template <class Ir>
  requires(detail::has_build_layer<Ir>())
class symbol_table {
  using name = name_t<Ir>;
  using atom = atom_t<Ir>;

 public:
  explicit symbol_table(const Ir& ir = {}) : ir_(ir) {}

  const Ir& traits() const { return ir_; }

  /// Adds a name that has no definition, such as a parameter.
  void declare(const binding_t<Ir>& bound) {
    entries_.set(ir_.bound_name(bound), {bound, std::nullopt, around_.loop_depth});
  }
  /// Adds the names that the statement binds. Give it the statements that write, too.
  void define(const statement_t<Ir>& statement) {
    history_.add(statement);
    for (const auto& bound : ir_.pattern(statement)) {
      entries_.set(ir_.bound_name(bound), {bound, statement, around_.loop_depth});
    }
  }
  /// What follows is inside one more loop.
  void enter_loop() {
    ++around_.loop_depth;
    history_.repeat(std::nullopt);
  }
  /// What follows is inside a parallel kernel: a loop, with memory mode on.
  void enter_kernel() {
    enter_loop();
    around_.memory_mode = true;
  }

  bool contains(name bound) const { return find(bound) != nullptr; }
  /// The name with its annotation; null if it is not in scope.
  const binding_t<Ir>* binding(name bound) const {
    const entry* found = find(bound);
    return found != nullptr ? &found->binding : nullptr;
  }
  /// The statement that binds the name; null for a parameter, or a name that is not in scope.
  const statement_t<Ir>* definition(name bound) const {
    const entry* found = find(bound);
    return found != nullptr && found->definition ? &*found->definition : nullptr;
  }
  /// Nothing unless the atom is a constant or a scalar in scope.
  std::optional<scalar_type> type_of(const atom& value) const {
    const std::optional<name> bound = ir_.name_of(value);
    if (!bound) return scalar(ir_.value_of(value)).type;
    const binding_t<Ir>* found = binding(*bound);
    return found != nullptr ? ir_.type_of(*found) : std::nullopt;
  }

  /// The earlier names in scope with which this one may share its storage. Scalars have none.
  name_set<name> aliases(name bound) const {
    detail::alias_index<Ir> definitions;
    detail::name_marks<name> seen;
    std::vector<name> found;
    seen.add(bound);
    for (std::vector<name> pending = {bound}; !pending.empty();) {
      const name member = pending.back();
      pending.pop_back();
      if (const entry* known = find(member)) {
        if (ir_.type_of(known->binding)) continue;
        if (member != bound) found.push_back(member);
        if (known->definition && !definitions.find(member))
          definitions.add(ir_, *known->definition);
      }
      const auto* defined = definitions.find(member);
      if (defined == nullptr) continue;
      detail::for_each_source(ir_, defined->statement, defined->result, [&](name source) {
        if (seen.add(source)) pending.push_back(source);
      });
    }
    return name_set<name>(found);
  }

  /// How many loops and kernels are around the statement.
  std::size_t loop_depth() const { return around_.loop_depth; }
  /// Whether the name is bound outside the nearest loop or kernel. False if there is none.
  bool available_outside_loop(name bound) const {
    const entry* found = find(bound);
    return found != nullptr && found->loop_depth < around_.loop_depth;
  }
  /// On inside parallel kernels.
  bool memory_mode() const { return around_.memory_mode; }

  // The rest is for top-down rules. Elsewhere it may know less.

  /// A constant's value, or the one that the enclosing branches leave a name.
  std::optional<scalar> known_value(const atom& value) const { return facts_.value_of(value); }
  /// Whether the atom has this value, if the enclosing branches decide that.
  std::optional<bool> known_equal(const atom& subject, scalar value) const {
    return facts_.equals(subject, value);
  }
  /// The bound of the enclosing counted loop that has this index; null for other names.
  const atom* trip_count(name index) const { return facts_.trip_count(index); }
  /// Whether the value is the same wherever the name is in scope: it is a scalar, or an array
  /// that shares no storage with one that the function consumes or puts in a memory block.
  bool is_stable(const atom& value) const {
    if (type_of(value)) return true;
    if (!function_) return false;
    if (!storage_) storage_.emplace(ir_, *function_, [&](name used) { return binding(used); });
    return storage_->is_stable(*ir_.name_of(value));
  }

 private:
  friend class detail::symbol_scope<Ir>;
  friend struct detail::symbol_access;

  struct entry {
    binding_t<Ir> binding;
    std::optional<statement_t<Ir>> definition;
    std::size_t loop_depth;
  };

  const entry* find(name bound) const {
    const entry* own = entries_.find(bound);
    return own != nullptr || outer_ == nullptr ? own : outer_->find(bound);
  }

  [[no_unique_address]] Ir ir_;
  const symbol_table* outer_ = nullptr;  // has the names that this table lacks
  detail::scoped_map<name, entry> entries_;
  detail::surroundings around_;
  detail::path_facts<Ir, symbol_table> facts_{ir_, *this};
  std::optional<block_t<Ir>> function_;  // what `is_stable` speaks of
  // These work out their answers when first asked.
  mutable detail::history<Ir> history_;
  mutable std::optional<detail::storage_classes<Ir>> storage_;
};

namespace detail {

// Puts the table back as it was.
template <class Ir>
class symbol_scope {
 public:
  explicit symbol_scope(symbol_table<Ir>& table)
      : table_(table),
        entries_(table.entries_.size()),
        around_(table.around_),
        history_(table.history_.position()),
        facts_(table.facts_.position()) {}
  symbol_scope(const symbol_scope&) = delete;
  symbol_scope& operator=(const symbol_scope&) = delete;
  ~symbol_scope() {
    table_.entries_.truncate(entries_);
    table_.around_ = around_;
    table_.history_.truncate(history_);
    table_.facts_.truncate(facts_);
    if (!is_function_) return;
    table_.function_.reset();
    table_.storage_.reset();
  }

  void enter_function(const block_t<Ir>& function) {
    table_.function_.emplace(function);
    table_.history_.repeat(std::nullopt);  // anything may have run since the constants
    is_function_ = true;
  }

 private:
  symbol_table<Ir>& table_;
  std::size_t entries_;
  surroundings around_;
  typename history<Ir>::mark history_;
  typename path_facts<Ir, symbol_table<Ir>>::mark facts_;
  bool is_function_ = false;
};

// What the engine and its own rules do to a table, and users do not.
struct symbol_access {
  // What follows is in a block of this statement.
  template <class Ir>
  static void enter(symbol_table<Ir>& table, const statement_t<Ir>& owner) {
    if (is<ops::match>(table.ir_, owner)) return;
    table.history_.repeat(owner);
    const bool kernel = !is_loop(table.ir_, owner) && detail::is_kernel(table.ir_, owner);
    if (kernel || is_loop(table.ir_, owner)) ++table.around_.loop_depth;
    if (kernel) table.around_.memory_mode = true;
  }
  template <class Ir>
  static surroundings& surroundings_of(symbol_table<Ir>& table) {
    return table.around_;
  }
  template <class Table>
  static auto& facts_of(Table& table) {
    return table.facts_;
  }
  template <class Ir>
  static history<Ir>& history_of(const symbol_table<Ir>& table) {
    return table.history_;
  }
  template <class Ir>
  static bool is_bound_outside(const symbol_table<Ir>& table, name_t<Ir> name,
                               std::size_t loop_depth) {
    const auto* found = table.find(name);
    return found != nullptr && found->loop_depth < loop_depth;
  }
  template <class Ir>
  static void forget(symbol_table<Ir>& table, name_t<Ir> name) {
    table.entries_.erase(name);
  }
  // Makes an empty table show the names of another, under its own.
  template <class Ir>
  static void extend(symbol_table<Ir>& table, const symbol_table<Ir>& outer) {
    table.outer_ = &outer;
    table.around_ = outer.around_;
  }
};

}  // namespace detail
}  // namespace graft::block
