// A second graph IR, unlike the example's in all but its kinds: nodes are rows of a table, handles
// are row numbers, nothing is normalised or named, and the traits are an object with state.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <graft/graph/substitute.hpp>

#include "graph/world.hpp"

namespace table {

using cps::base;
using cps::kind;

struct sheet;

struct node {
  const sheet* home = nullptr;
  std::uint32_t row = 0;  // row 0 is no node

  friend bool operator==(node, node) = default;
};

struct sheet {
  struct record {
    kind what;
    bool is_mutable;
    std::uint32_t arity;
    std::uint32_t first_cell;  // the type, then the operands
    std::int64_t payload;      // of a variable: the row of its binder
  };

  // The slot of an equal row, or else the free one for this row.
  std::uint32_t& slot_for(std::uint32_t row) {
    using graft::detail::mix_hash;
    const record* const all = rows.data();
    const record& own = all[row];
    const std::uint32_t* const parts = cells.data();
    std::uint64_t hash = mix_hash(std::uint64_t(own.what) << 32U, std::uint64_t(own.payload));
    for (std::uint32_t i = 0; i <= own.arity; ++i) hash = mix_hash(hash, parts[own.first_cell + i]);
    for (std::uint32_t* const slots = by_hash.data();; ++hash) {
      std::uint32_t& slot = slots[hash & (by_hash.size() - 1)];
      const record& held = all[slot];
      bool same = held.what == own.what && held.payload == own.payload && held.arity == own.arity;
      for (std::uint32_t i = 0; slot != 0 && same && i <= own.arity; ++i) {
        same = parts[held.first_cell + i] == parts[own.first_cell + i];
      }
      if (slot == 0 || same) return slot;
    }
  }

  // The last row, or else an equal one, which then takes its place.
  std::uint32_t intern_last() {
    const auto last = std::uint32_t(rows.size() - 1);
    if (2 * rows.size() > by_hash.size()) {
      by_hash.assign(std::bit_ceil(2 * rows.size()), 0);
      for (std::uint32_t row = 1; row < last; ++row) {
        if (!rows[row].is_mutable) slot_for(row) = row;
      }
    }
    std::uint32_t& slot = slot_for(last);
    if (slot == 0) return slot = last;
    cells.truncate(rows.pop().first_cell);
    return slot;
  }

  std::uint32_t row_of(node any) const {
    if (any.row != 0 && any.home != this) std::abort();  // an edge into another world
    return any.row;
  }

  graft::detail::stack<record> rows;
  graft::detail::stack<std::uint32_t> cells;  // rows of this sheet
  std::vector<std::uint32_t> by_hash;         // rows; at most half full
  std::vector<node> roots;
};

inline const sheet::record& read(node any) { return any.home->rows[any.row]; }
inline node cell(node any, std::size_t index) {
  const std::uint32_t row = any.home->cells[read(any).first_cell + index];
  return {row == 0 ? nullptr : any.home, row};
}

struct world {
  using node = table::node;

  world() { data->rows.push({}); }

  node append(kind what, node type, std::size_t arity, std::int64_t payload, bool is_mutable) {
    sheet& own = *data;
    own.rows.push(
        {what, is_mutable, std::uint32_t(arity), std::uint32_t(own.cells.size()), payload});
    own.cells.push(own.row_of(type));
    for (std::size_t i = 0; i < arity; ++i) own.cells.push(0);
    return {&own, std::uint32_t(own.rows.size() - 1)};
  }
  void set(node owner, std::size_t index, node operand) {
    sheet& own = *data;
    own.cells[read(owner).first_cell + 1 + index] = own.row_of(operand);
  }

  node make(kind what, node type, std::span<const node> operands, std::int64_t payload = 0) {
    sheet& own = *data;
    const node* const parts = operands.data();
    const std::size_t count = operands.size();
    const std::size_t first = read(append(what, type, count, payload, false)).first_cell + 1;
    for (std::size_t i = 0; i < count; ++i) own.cells[first + i] = own.row_of(parts[i]);
    return {&own, own.intern_last()};
  }
  node make(kind what, node type, std::initializer_list<node> operands, std::int64_t payload = 0) {
    return make(what, type, std::span(operands.begin(), operands.size()), payload);
  }
  node type(base which) { return make(kind::base_type, {}, {}, int(which)); }

  std::unique_ptr<sheet> data = std::make_unique<sheet>();
};

struct traits {
  using node = table::node;
  using world = table::world;
  using kinds =
      graft::kinds<graft::kind<graft::graph::ops::call, cps::kind::call>,
                   graft::kind<graft::graph::ops::function, cps::kind::function>,
                   graft::kind<graft::graph::ops::tuple, cps::kind::tuple>,
                   graft::kind<graft::graph::ops::projection, cps::kind::projection>,
                   graft::kind<graft::graph::ops::tuple_type, cps::kind::tuple_type>,
                   graft::kind<graft::graph::ops::array_type, cps::kind::array_type>,
                   graft::kind<graft::graph::ops::function_type, cps::kind::function_type>,
                   graft::kind<graft::ops::variable, cps::kind::variable>>;

  explicit traits(std::size_t& stub_count) : stubs(&stub_count) {}

  static table::kind kind(node any) { return read(any).what; }
  static std::pair<const sheet*, std::uint32_t> identity(node any) { return {any.home, any.row}; }
  static std::size_t arity(node any) { return read(any).arity; }
  static node operand(node any, std::size_t index) { return cell(any, index + 1); }
  static node type_of(node any) { return cell(any, 0); }
  static bool is_mutable(node any) { return read(any).is_mutable; }
  static node binder_of(node variable) {
    return {variable.home, std::uint32_t(read(variable).payload)};
  }
  static node variable_of(world& in, node binder) {
    const node type = kind(binder) == kind::function ? operand(type_of(binder), 0) : binder;
    return in.make(kind::variable, type, {}, binder.row);
  }
  static node rebuild(world& in, node old, node type, std::span<const node> operands) {
    return in.make(kind(old), type, operands, read(old).payload);
  }
  node make_stub(world& in, node old, node type, std::size_t arity) const {
    ++*stubs;
    return in.append(kind(old), type, arity, 0, true);
  }
  static void set_operand(world& in, node stub, std::size_t index, node operand) {
    in.set(stub, index, operand);
  }

  static const std::vector<node>& roots(const world& in) { return in.data->roots; }
  static void add_root(world& in, node root) { in.data->roots.push_back(root); }

  static bool is_base(node type, base wanted) {
    return kind(type) == kind::base_type && read(type).payload == int(wanted);
  }
  static bool is_memory(node type) { return is_base(type, base::memory); }
  static bool is_continuation(node type) { return is_base(operand(type, 1), base::never); }
  static bool is_primitive(node any) { return kind(any) == kind::primitive; }
  static bool is_fresh(node any) { return read(any).payload == int(cps::primitive::fresh); }
  static std::optional<std::size_t> literal_index(node any) {
    if (kind(any) != kind::literal) return std::nullopt;
    return std::size_t(read(any).payload);
  }
  static node memory_type(world& in) { return in.type(base::memory); }
  static node make_tuple_type(world& in, std::span<const node> parts) {
    return in.make(kind::tuple_type, {}, parts);
  }
  static node make_tuple(world& in, std::span<const node> parts) {
    graft::detail::stack<node, 8> types;
    for (const node part : parts) types.push(type_of(part));
    return in.make(kind::tuple, make_tuple_type(in, {types.data(), types.size()}), parts);
  }
  node make_projection(world& in, node whole, std::size_t index) const;

  std::size_t* stubs;
};

inline node traits::make_projection(world& in, node whole, std::size_t index) const {
  const node outer = type_of(whole);
  node type = operand(outer, kind(outer) == kind::array_type ? 1 : index);
  if (is_mutable(outer) && whole != variable_of(in, outer)) {
    type = graft::graph::substitute(in, type, {{variable_of(in, outer), whole}}, *this);
  }
  const node position = in.make(kind::literal, in.type(base::natural), {}, std::int64_t(index));
  return in.make(kind::projection, type, {whole, position});
}

}  // namespace table
