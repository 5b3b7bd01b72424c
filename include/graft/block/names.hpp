// Sets of names, and the free names of statements and blocks.
#pragma once

#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <utility>
#include <vector>

#include <graft/block/detail/walk.hpp>
#include <graft/ir/detail/flat_map.hpp>

namespace graft::block {

/// A set that lists its names in ascending order.
template <std::totally_ordered Name>
class name_set {
 public:
  name_set() = default;
  name_set(std::initializer_list<Name> names) : name_set(std::vector<Name>(names)) {}
  /// In any order, with or without repeats.
  explicit name_set(const std::vector<Name>& names) : names_(sorted(names)) {}

  auto begin() const { return names_.begin(); }
  auto end() const { return names_.end(); }
  std::size_t size() const { return names_.size(); }
  bool empty() const { return names_.empty(); }

  bool contains(Name name) const {
    std::size_t low = 0;
    for (std::size_t high = names_.size(); low < high;) {
      const std::size_t middle = low + (high - low) / 2;
      if (names_[middle] < name) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low < names_.size() && names_[low] == name;
  }

  name_set& operator|=(const name_set& other) {
    names_ = merged(names_, other.names_);
    return *this;
  }
  friend name_set operator|(name_set first, const name_set& second) { return first |= second; }
  friend bool operator==(const name_set&, const name_set&) = default;

 private:
  using list = std::span<const Name>;

  static std::vector<Name> merged(list first, list second) {
    std::vector<Name> both;
    both.reserve(first.size() + second.size());
    for (std::size_t i = 0, j = 0; i < first.size() || j < second.size();) {
      const bool from_first = j == second.size() || (i < first.size() && first[i] < second[j]);
      const Name next = from_first ? first[i++] : second[j++];
      if (both.empty() || both.back() != next) both.push_back(next);
    }
    return both;
  }

  static std::vector<Name> sorted(list names) {
    const list front = names.first(names.size() / 2);
    const list back = names.subspan(front.size());
    return names.size() <= 2 ? merged(front, back) : merged(sorted(front), sorted(back));
  }

  std::vector<Name> names_;
};

namespace detail {

// Names that have been seen, for walks that need no order.
template <class Name>
class name_marks {
 public:
  bool add(Name name) { return marks_.insert(name, true); }
  bool contains(Name name) const { return marks_.find(name) != nullptr; }
  template <class Ir, class Bindings>
  void add_bound(const Ir& ir, const Bindings& bindings) {
    for (const auto& binding : bindings) add(ir.bound_name(binding));
  }
  template <class Ir, class Blocks>
  void add_bound_within(const Ir& ir, const Blocks& blocks) {
    for_each_block(ir, blocks, [&](const block_t<Ir>& block, std::size_t /*depth*/) {
      for_each_binding(ir, block, [&](const binding_t<Ir>& bound) { add(ir.bound_name(bound)); });
    });
  }
  // Whether any of the atoms is a marked name.
  template <class Ir, class Atoms>
  bool among(const Ir& ir, const Atoms& atoms) const {
    bool found = false;
    for_each_name(ir, atoms, [&](Name name) { found = found || contains(name); });
    return found;
  }

 private:
  graft::detail::flat_map<Name, bool> marks_;
};

// Perhaps more than once for a name.
template <class Ir, class Visit>
void for_each_free_name(const Ir& ir, const statement_t<Ir>& statement, const Visit& visit) {
  const auto& pattern = ir.pattern(statement);
  name_marks<name_t<Ir>> bound;
  // A lone name cannot mention itself, and so most statements need no table.
  if (pattern.size() > 1) bound.add_bound(ir, pattern);
  bound.add_bound_within(ir, ir.blocks(statement));
  for_each_mention(ir, statement, [&](name_t<Ir> name) {
    if (!bound.contains(name)) visit(name);
  });
}

}  // namespace detail

/// What the statement's operands, certificates, annotations and blocks take from outside it.
template <readable_block_ir Ir>
name_set<name_t<Ir>> free_variables(const statement_t<Ir>& statement, const Ir& ir) {
  std::vector<name_t<Ir>> names;
  detail::for_each_free_name(ir, statement, [&](name_t<Ir> name) { names.push_back(name); });
  return name_set<name_t<Ir>>(names);
}

template <readable_block_ir Ir>
name_set<name_t<Ir>> free_variables_of_block(const block_t<Ir>& block, const Ir& ir) {
  const std::span<const block_t<Ir>> blocks(&block, 1);
  detail::name_marks<name_t<Ir>> seen;
  seen.add_bound_within(ir, blocks);
  std::vector<name_t<Ir>> names;
  detail::for_each_mention_within(ir, blocks, [&](name_t<Ir> name) {
    if (seen.add(name)) names.push_back(name);
  });
  return name_set<name_t<Ir>>(names);
}

}  // namespace graft::block
