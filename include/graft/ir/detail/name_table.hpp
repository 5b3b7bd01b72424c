// Numbers names from 0 as they are met, and makes names that it has not met.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <graft/ir/binders.hpp>
#include <graft/ir/detail/node_stack.hpp>

namespace graft::detail::lexical {

// The number of a name, a node or a map.
using number = std::uint32_t;
inline constexpr number none = ~number{0};

// An array that reads as `Default` wherever it has not been written.
template <number Default>
class number_array {
 public:
  constexpr number get(std::size_t index) const {
    return index < values_.size() ? values_[index] : Default;
  }
  constexpr number& operator[](std::size_t index) {
    while (values_.size() <= index) values_.push(Default);
    return values_[index];
  }

 private:
  stack<number, 64> values_;
};

// For look-up only: it may differ between machines.
template <class Key>
GRAFT_INLINE constexpr std::uint32_t hash_name(const Key& name) {
  if constexpr (std::same_as<Key, std::string_view>) {
    if (std::is_constant_evaluated() || name.size() < 8)
      return static_cast<std::uint32_t>(hash_text(name));
    const auto word = [&](std::size_t at) {
      std::uint64_t letters = 0;
      std::memcpy(&letters, name.data() + at, 8);
      return letters;
    };
    std::uint64_t hash = name.size();
    for (std::size_t at = 0; at + 8 < name.size(); at += 8) hash = mix_hash(hash, word(at));
    return static_cast<std::uint32_t>(mix_hash(0, mix_hash(hash, word(name.size() - 8))));
  } else {
    return static_cast<std::uint32_t>(key_hash{}(name));
  }
}

// `base`, with `_attempt` in place of any such ending that it has.
constexpr std::string numbered_name(std::string_view base, std::size_t attempt) {
  std::size_t stem = base.size();
  while (stem > 0 && base[stem - 1] >= '0' && base[stem - 1] <= '9') --stem;
  if (stem > 1 && stem < base.size() && base[stem - 1] == '_') base = base.substr(0, stem - 1);
  char ending[24]{};
  std::size_t first = sizeof ending;
  for (; attempt != 0; attempt /= 10) ending[--first] = static_cast<char>('0' + attempt % 10);
  ending[--first] = '_';
  std::string name(base);
  name.append(ending + first, sizeof ending - first);
  return name;
}

template <class Name>
class name_table {
 public:
  using key = name_view<Name>;

  constexpr name_table() {
    for (std::size_t i = 0; i < first_capacity; ++i) buckets_.push(none);
  }

  constexpr number size() const { return static_cast<number>(entries_.size()); }
  constexpr key operator[](number id) const { return entries_[id].name; }

  constexpr number find(key name) const { return find(name, hash_name(name)); }

  // The name must outlive the table.
  constexpr number intern(key name) {
    const std::uint32_t hash = hash_name(name);
    const number found = find(name, hash);
    return found != none ? found : add(name, hash);
  }

  // The table keeps the name, which must be new to it.
  constexpr number adopt(Name name) {
    auto* held = owned_.hold(std::move(name));
    owned_.pin(held);
    return add(held->node, hash_name<key>(held->node));
  }

  // Attempts are counted over all calls, so that no taken name is tried twice.
  template <class Ir>
  constexpr number fresh(const Ir& ir, key base) {
    while (true) {
      Name candidate = propose(ir, base, ++attempts_);
      if (find(candidate) == none) return adopt(std::move(candidate));
    }
  }

 private:
  static constexpr std::size_t first_capacity = 16;

  struct entry {
    key name;
    std::uint32_t hash;
    number next;  // in its bucket
  };

  template <class Ir>
  static constexpr Name propose(const Ir& ir, key base, std::size_t attempt) {
    if constexpr (requires { ir.fresh_name(base, attempt); }) {
      return ir.fresh_name(base, attempt);
    } else if constexpr (std::same_as<key, std::string_view> &&
                         !std::is_trivially_copyable_v<Name>) {
      return Name(numbered_name(base, attempt));
    } else {
      static_assert(std::integral<Name> || std::is_enum_v<Name>,
                    "graft: names of this type need `fresh_name(name, attempt)` in the traits");
      return static_cast<Name>(attempt);
    }
  }

  constexpr number find(key name, std::uint32_t hash) const {
    number at = buckets_[hash & (buckets_.size() - 1)];
    while (at != none && !(entries_[at].hash == hash && entries_[at].name == name))
      at = entries_[at].next;
    return at;
  }

  constexpr number add(key name, std::uint32_t hash) {
    if (size() == buckets_.size()) {
      buckets_.truncate(0);
      for (std::size_t i = 0; i < 2 * entries_.size(); ++i) buckets_.push(none);
      for (number id = 0; id < size(); ++id) link(id);
    }
    entries_.push({name, hash, none});
    link(size() - 1);
    return size() - 1;
  }

  constexpr void link(number id) {
    entries_[id].next = std::exchange(buckets_[entries_[id].hash & (buckets_.size() - 1)], id);
  }

  stack<entry, first_capacity> entries_;
  stack<number, 2 * first_capacity> buckets_;
  handle_pool<Name> owned_;
  std::size_t attempts_ = 0;
};

// Numbers a name that was read from a view, and copies it unless it is sure to belong to the term.
template <class Ir>
GRAFT_INLINE constexpr number intern_read(name_table<name_t<Ir>>& names, key_t<Ir> name) {
  if constexpr (has_plain_views<Ir> || std::same_as<key_t<Ir>, name_t<Ir>>) {
    return names.intern(name);
  } else {
    const number found = names.find(name);
    return found != none ? found : names.adopt(name_t<Ir>(name));
  }
}

}  // namespace graft::detail::lexical
