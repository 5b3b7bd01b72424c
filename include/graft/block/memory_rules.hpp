// The rules and blockers for an IR with explicit memory, over `memory_block_ir`.
//
//   inline constexpr auto book = block::standard_rules + block::memory_rules;
//   inline constexpr auto wary = block::without<"unexistentialise">(book);
#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <graft/block/builder.hpp>
#include <graft/block/detail/layers.hpp>
#include <graft/block/properties.hpp>
#include <graft/block/rule_book.hpp>
#include <graft/block/usage.hpp>

namespace graft::block {
namespace detail {

// Gives an array that a match returns in a block of each branch's choosing one block for all.
template <class Ir>
class unexistentialiser {
  using name = name_t<Ir>;
  using atom = atom_t<Ir>;
  using binding = binding_t<Ir>;

 public:
  unexistentialiser(const statement_t<Ir>& match, const symbol_table<Ir>& symbols, builder<Ir>& out)
      : ir_(symbols.traits()), symbols_(symbols), out_(out), parts_(parts_of(match, ir_)) {
    siblings_.add_bound(ir_, parts_.pattern);
  }

  std::optional<statement_parts<Ir>> run() {
    std::vector<moved_array> moved;
    for (std::size_t array = 0; array < parts_.pattern.size(); ++array) {
      const std::optional<placement<Ir>> placed = ir_.placement_of(parts_.pattern[array]);
      const std::optional<std::size_t> memory = placed ? qualify(array, *placed) : std::nullopt;
      if (!memory) continue;
      const std::optional<atom> size = bytes_of(*placed);
      if (!size) return std::nullopt;
      // The new block has the annotation of the old one, and so its address space.
      const std::vector<binding> block = out_.fresh_like({parts_.pattern[*memory]});
      out_.append(ops::alloc, {.pattern = block, .operands = {*size}});
      moved.push_back({array, *memory, out_.atom_of(block[0])});
    }
    if (moved.empty()) return std::nullopt;
    for (block_t<Ir>& branch : parts_.blocks) branch = with_copies(branch, moved);
    return std::move(parts_);
  }

 private:
  struct moved_array {
    std::size_t array;
    std::size_t memory;
    atom block;
  };

  // The position of the array's block in the pattern, if all conditions hold.
  std::optional<std::size_t> qualify(std::size_t array, const placement<Ir>& placed) const {
    if (placed.base.size() != placed.dimensions.size() || siblings_.among(ir_, placed.dimensions) ||
        siblings_.among(ir_, placed.base) || siblings_.among(ir_, placed.layout)) {
      return std::nullopt;
    }
    std::optional<std::size_t> memory;
    bool shared = false;
    for (std::size_t i = 0; i < parts_.pattern.size(); ++i) {
      if (ir_.bound_name(parts_.pattern[i]) == placed.memory) memory = i;
      for_each_name(ir_, detail::annotation(ir_, parts_.pattern[i]), [&](name mentioned) {
        shared = shared || (i != array && mentioned == placed.memory);
      });
    }
    if (!memory || shared) return std::nullopt;
    for (const block_t<Ir>& branch : parts_.blocks) {
      const std::size_t count = ir_.results(branch).size();
      if (*memory >= count || array >= count) return std::nullopt;
    }
    const atom usual = ir_.results(parts_.blocks.back())[*memory];
    for (const block_t<Ir>& branch : parts_.blocks) {
      if (!same_atom(ir_, ir_.results(branch)[*memory], usual)) return memory;
    }
    return std::nullopt;
  }

  std::optional<atom> widened(const atom& dimension) {
    if (const std::optional<scalar> known = constant_of(ir_, dimension)) {
      return out_.constant(known->bits);
    }
    if (symbols_.type_of(dimension) == int_type()) return dimension;
    if constexpr (lists<Ir, ops::convert>) {
      return out_.compute(ops::convert, int_type(), {dimension});
    } else {
      return std::nullopt;
    }
  }

  std::optional<atom> bytes_of(const placement<Ir>& placed) {
    atom size = out_.constant(placed.element_bytes);
    for (const atom& dimension : placed.base) {
      const std::optional<atom> factor = widened(dimension);
      if (!factor) return std::nullopt;
      size = out_.compute(ops::mul, int_type(), {size, *factor}, "s");
    }
    return size;
  }

  block_t<Ir> with_copies(const block_t<Ir>& branch, const std::vector<moved_array>& moved) {
    return out_.nest({}, [&] {
      for (const auto& statement : ir_.statements(branch)) out_.append(statement);
      std::vector<block_result<Ir>> results = results_of(ir_, branch);
      for (const auto& [array, memory, block] : moved) {
        const binding& original = parts_.pattern[array];
        auto annotation = to_vector<atom>(detail::annotation(ir_, original));
        for (atom& part : annotation) {
          if (ir_.name_of(part) == ir_.bound_name(parts_.pattern[memory])) part = block;
        }
        const name fresh = ir_.fresh_name(detail::name_text(ir_, ir_.bound_name(original)));
        out_.append(ops::copy, {.pattern = {ir_.rebind(original, fresh, annotation)},
                                .operands = {results[array].value}});
        results[array].value = ir_.make_atom(fresh);
        results[memory].value = block;
      }
      return results;
    });
  }

  const Ir& ir_;
  const symbol_table<Ir>& symbols_;
  builder<Ir>& out_;
  statement_parts<Ir> parts_;
  name_marks<name> siblings_;
};

struct unexistentialise {
  template <class Ir>
  bool operator()(const statement_t<Ir>& match, const symbol_table<Ir>& symbols,
                  builder<Ir>& out) const {
    if constexpr (has_memory_layer<Ir>()) {
      const Ir& ir = symbols.traits();
      // Where a guard is false, its dimensions may be negative and its arrays are dummies.
      if (!symbols.memory_mode() || detail::sort_of(ir, match) == match_sort::guard) return false;
      if (auto parts = unexistentialiser<Ir>(match, symbols, out).run()) {
        out.append(ir.rebuild(match, *std::move(parts)));
        return true;
      }
    }
    return false;
  }
};

struct decertify {
  template <class Ir>
  bool operator()(const statement_t<Ir>& statement, const symbol_table<Ir>& symbols,
                  builder<Ir>& out) const {
    if constexpr (has_memory_layer<Ir>()) {
      const Ir& ir = symbols.traits();
      const auto& pattern = ir.pattern(statement);
      // A copy's certificates belong to its users, and a match or a loop is no operation.
      if (is_empty(detail::certificates(ir, statement)) || pattern.size() != 1 ||
          !ir.is_memory(pattern[0]) ||
          is<ops::atom, ops::match, ops::counted_loop, ops::while_loop>(ir, statement) ||
          !block::is_safe(statement, symbols)) {
        return false;
      }
      statement_parts<Ir> parts = parts_of(statement, ir);
      parts.certificates.clear();
      out.drop_certificates();
      out.append(ir.rebuild(statement, std::move(parts)));
    }
    return true;
  }
};

template <boundary Boundary>
struct memory_blocker {
  template <class Ir>
  bool operator()(const statement_t<Ir>& statement, const symbol_table<Ir>& symbols,
                  [[maybe_unused]] const usage_table<Ir>& usage) const {
    const Ir& ir = symbols.traits();
    const bool allocates = is<ops::alloc>(ir, statement);
    if constexpr (Boundary == boundary::kernel) {
      return allocates;
    } else if constexpr (Boundary == boundary::loop) {
      return allocates && usage.is_in_result(ir.bound_name(ir.pattern(statement)[0]));
    } else {
      // Arrays of different branches may share a block.
      return allocates ? !symbols.memory_mode() : !binds_only_scalars(ir, statement);
    }
  }
};

}  // namespace detail

/// Any book for programs that allocate needs the first two of these.
inline constexpr auto memory_blockers =
    book(blocker<"kernel-allocation", boundary::kernel>(detail::memory_blocker<boundary::kernel>{}),
         blocker<"yielded-allocation", boundary::loop>(detail::memory_blocker<boundary::loop>{}),
         whole_program_blocker<"branch-memory", boundary::branch>(
             detail::memory_blocker<boundary::branch>{}));

inline constexpr auto memory_rules =
    book(top_down<"unexistentialise", ops::match>(detail::unexistentialise{}),
         top_down<"decertify">(detail::decertify{}), memory_blockers);

}  // namespace graft::block
