// The usage table: how the code after a statement uses each name.
#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <graft/block/symbols.hpp>

namespace graft::block {
namespace detail {
template <class Ir>
class usage_scope;
}

/// All flags but the first spread from a name to those that it may alias.
template <buildable_block_ir Ir>
class usage_table {
 public:
  /// Later code mentions the name itself.
  bool is_used(name_t<Ir> name) const { return has(name, detail::use::direct); }
  bool is_consumed(name_t<Ir> name) const { return has(name, detail::use::consumed); }
  /// A block yields it, or an array in it if it is a memory block.
  bool is_in_result(name_t<Ir> name) const { return has(name, detail::use::in_result); }
  /// It is a dimension or an offset in an annotation, or the size of an allocation.
  bool is_size(name_t<Ir> name) const { return has(name, detail::use::size); }

 private:
  friend class detail::usage_scope<Ir>;

  bool has(name_t<Ir> name, detail::use_flags flag) const {
    const detail::use_flags* found = flags_.find(name);
    return found != nullptr && (*found & flag) != 0;
  }

  graft::detail::flat_map<name_t<Ir>, detail::use_flags> flags_;
};

namespace detail {

// Records the uses in one block, and takes them back when the block is left: what its statement
// uses is known only after hoisting and the bottom-up rules.
template <class Ir>
class usage_scope {
  using name = name_t<Ir>;

 public:
  usage_scope(const Ir& ir, usage_table<Ir>& table, const symbol_scope<Ir>& symbols)
      : ir_(ir), table_(table), symbols_(symbols) {}
  usage_scope(const usage_scope&) = delete;
  usage_scope& operator=(const usage_scope&) = delete;
  ~usage_scope() {
    for (; !undo_.empty(); undo_.pop_back()) {
      *table_.flags_.find(undo_.back().first) = undo_.back().second;
    }
  }

  use_flags flags(name used) const {
    const use_flags* found = table_.flags_.find(used);
    return found != nullptr ? *found : 0;
  }

  void add(name used, use_flags more) {
    use_flags* found = table_.flags_.find(used);
    const use_flags old = found != nullptr ? *found : 0;
    if ((more & ~old) == 0) return;
    if (found == nullptr) table_.flags_.insert(used, 0);
    undo_.emplace_back(used, old);
    *table_.flags_.find(used) = old | more;
    if ((more & ~old & use::spreading) != 0) unspread_.push_back(used);
  }

  void add_result(const block_result<Ir>& result, use_flags more) {
    if (const std::optional<name> used = ir_.name_of(result.value)) {
      add(*used, use::direct | use::in_result | more);
    }
    for (const name certificate : result.certificates) add(certificate, use::direct);
  }

  // All that a statement uses, once it is known to stay.
  void add_statement(const statement_t<Ir>& statement) {
    for_each_mention(ir_, statement, [&](name used) { add(used, use::direct); });
    add_special_uses(statement);
    for_each_block(ir_, ir_.blocks(statement), [&](const block_t<Ir>& block, std::size_t) {
      add_sizes(ir_.parameters(block));
      for (const auto& inner : ir_.statements(block)) add_special_uses(inner);
    });
    alias_flow(ir_, *this).run(statement);
  }

  // Stops at the edge of the block. Going on would walk a chain of aliases once for each block
  // nested along it.
  void spread() {
    while (!unspread_.empty()) {
      const statement_t<Ir>* definition = symbols_.own_definition(unspread_.back());
      unspread_.pop_back();
      if (definition != nullptr) alias_flow(ir_, *this).run(*definition);
    }
  }

  // What the later code does with each result of the statement's blocks.
  std::vector<use_flags> result_flags(const statement_t<Ir>& statement) {
    const bool loop = is_loop(ir_, statement);
    if (!loop && !is<ops::match>(ir_, statement)) return {};
    std::vector<use_flags> all = alias_flow(ir_, *this).result_flags(statement);
    for (std::size_t i = 0; loop && i < all.size(); ++i) {
      if (detail::consumes(ir_, statement, i)) all[i] |= use::consumed;
    }
    return all;
  }

 private:
  void add_atom(const atom_t<Ir>& atom, use_flags more) {
    if (const std::optional<name> used = ir_.name_of(atom)) add(*used, more);
  }

  template <class Bindings>
  void add_sizes(const Bindings& bindings) {
    for (const auto& binding : bindings) {
      for_each_name(ir_, detail::annotation(ir_, binding), [&](name used) {
        if (used != memory_of(ir_, binding)) add(used, use::size);
      });
    }
  }

  void add_special_uses(const statement_t<Ir>& statement) {
    add_sizes(ir_.pattern(statement));
    const auto& operands = ir_.operands(statement);
    if (is<ops::alloc>(ir_, statement)) add_atom(operands[0], use::size);
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (!detail::consumes(ir_, statement, i)) continue;
      add_atom(operands[i], use::consumed);
      // The next trip consumes what this one yields.
      if (is_loop(ir_, statement))
        add_atom(ir_.results(ir_.blocks(statement)[0])[i], use::consumed);
    }
  }

  const Ir& ir_;
  usage_table<Ir>& table_;
  const symbol_scope<Ir>& symbols_;
  std::vector<std::pair<name, use_flags>> undo_;
  std::vector<name> unspread_;
};

}  // namespace detail
}  // namespace graft::block
