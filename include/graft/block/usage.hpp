// The usage table: how the code after a statement uses each name.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include <graft/block/detail/layers.hpp>
#include <graft/block/symbols.hpp>

namespace graft::block {
namespace detail {

template <class Ir>
class usage_recorder;

using use_flags = unsigned;

namespace use {
inline constexpr use_flags direct = 1;
inline constexpr use_flags consumed = 2;
inline constexpr use_flags size = 4;
}  // namespace use

struct name_uses {
  static constexpr unsigned not_yielded = ~0U;

  use_flags flags = 0;
  unsigned yielded_at = not_yielded;  // the depth of the outermost block that yields it

  name_uses of_aliases() const { return {flags & ~use::direct, yielded_at}; }
  friend name_uses operator|(name_uses first, name_uses second) {
    return {first.flags | second.flags,
            first.yielded_at < second.yielded_at ? first.yielded_at : second.yielded_at};
  }
  friend bool operator==(name_uses, name_uses) = default;
};

}  // namespace detail

/// All flags but the first spread from a name to those that it may alias. In a block of a
/// statement, that statement's operands and its later blocks count as later code.
template <class Ir>
  requires(detail::has_build_layer<Ir>())
class usage_table {
 public:
  /// Later code mentions the name itself.
  bool is_used(name_t<Ir> name) const { return has(name, detail::use::direct); }
  bool is_consumed(name_t<Ir> name) const { return has(name, detail::use::consumed); }
  /// This block or one around it yields it, or an array in it if it is a memory block.
  bool is_in_result(name_t<Ir> name) const { return uses_of(name).yielded_at <= depth_; }
  /// It is a dimension or an offset in an annotation, or the size of an allocation or operation.
  bool is_size(name_t<Ir> name) const { return has(name, detail::use::size); }

 private:
  friend class detail::usage_recorder<Ir>;

  detail::name_uses uses_of(name_t<Ir> name) const {
    const detail::name_uses* found = uses_.find(name);
    return found != nullptr ? *found : detail::name_uses{};
  }
  bool has(name_t<Ir> name, detail::use_flags flag) const {
    return (uses_of(name).flags & flag) != 0;
  }

  graft::detail::flat_map<name_t<Ir>, detail::name_uses> uses_;
  std::size_t depth_ = 0;
};

namespace detail {

// Fills a table from the end of a function to its start. Names are unique, so nothing is taken back
// when a block is left, and a use costs the same at any depth.
template <class Ir>
class usage_recorder {
  using name = name_t<Ir>;
  using statement = statement_t<Ir>;

 public:
  template <class Statements>
  usage_recorder(const Ir& ir, usage_table<Ir>& table, const Statements& list)
      : ir_(ir), table_(table) {
    table_.uses_.clear();
    table_.depth_ = 0;
    for (const auto& next : list) definitions_.add(ir_, next);
  }

  // How many blocks are around the statement that the table is asked about.
  static std::size_t& depth_of(usage_table<Ir>& table) { return table.depth_; }

  void add(name used, use_flags flags) {
    mark(used, {flags});
    spread();
  }

  void add_result(const block_result<Ir>& result) {
    for (const name certificate : result.certificates) add(certificate, use::direct);
    if (const std::optional<name> used = ir_.name_of(result.value)) {
      mark(*used, {use::direct, static_cast<unsigned>(table_.depth_)});
      spread();
    }
  }

  template <class Bindings>
  void add_annotations(const Bindings& bindings) {
    for (const auto& binding : bindings) {
      for_each_name(ir_, detail::annotation(ir_, binding), [&](name used) {
        add(used, used == memory_of(ir_, binding) ? use::direct : use::direct | use::size);
      });
    }
  }

  // What a statement uses outside its blocks, once it is known to stay.
  void add_statement(const statement& kept) {
    add_annotations(ir_.pattern(kept));
    for (const name certificate : detail::certificates(ir_, kept)) add(certificate, use::direct);
    const auto& operands = ir_.operands(kept);
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const bool consumed = detail::consumes(ir_, kept, i);
      add_atom(operands[i], consumed ? use::direct | use::consumed : use::direct);
      // The next trip consumes what this one yields.
      if (consumed && is_loop(ir_, kept)) {
        add_atom(ir_.results(ir_.blocks(kept)[0])[i], use::consumed);
      }
    }
    if (is<ops::alloc>(ir_, kept)) add_atom(operands[0], use::size);
    if (const auto uses = detail::uses_of(ir_, kept)) {
      for (const std::size_t size : uses->sizes) add_atom(operands[size], use::size);
    }
    // A rule may have made the statement since the definitions were listed.
    for (std::size_t i = 0; i < ir_.pattern(kept).size(); ++i) pass_on(kept, i);
    spread();
  }

 private:
  void add_atom(const atom_t<Ir>& atom, use_flags flags) {
    if (const std::optional<name> used = ir_.name_of(atom)) add(*used, flags);
  }

  void mark(name used, name_uses more) {
    name_uses* known = table_.uses_.find(used);
    const name_uses before = known != nullptr ? *known : name_uses{};
    if (known != nullptr) {
      *known = before | more;
    } else {
      table_.uses_.insert(used, more);
    }
    if ((before | more).of_aliases() != before.of_aliases()) unspread_.push_back(used);
  }

  void pass_on(const statement& definition, std::size_t result) {
    const auto& pattern = ir_.pattern(definition);
    const name_uses passed = table_.uses_of(ir_.bound_name(pattern[result])).of_aliases();
    if (passed == name_uses{}) return;
    for_each_source(ir_, definition, result, [&](name source) { mark(source, passed); });
    // An array cannot leave a block without its memory.
    if (const auto memory = memory_of(ir_, pattern[result])) mark(*memory, {0, passed.yielded_at});
  }

  void spread() {
    while (!unspread_.empty()) {
      const auto* defined = definitions_.find(unspread_.back());
      unspread_.pop_back();
      if (defined != nullptr) pass_on(defined->statement, defined->result);
    }
  }

  const Ir& ir_;
  usage_table<Ir>& table_;
  alias_index<Ir> definitions_;
  std::vector<name> unspread_;
};

}  // namespace detail
}  // namespace graft::block
