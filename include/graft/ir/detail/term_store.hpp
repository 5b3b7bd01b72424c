// The storage behind `graft::arena`: hash-consed nodes and interned names.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <graft/ir/detail/config.hpp>
#include <graft/ir/detail/mix.hpp>
#include <graft/ir/detail/stack.hpp>
#include <graft/ir/scalar.hpp>

namespace graft::detail {

class term_store;

struct term_node {
  static constexpr std::size_t inline_arity = 3;

  std::uint8_t kind;
  std::uint8_t parents;  // counts no further than 2
  scalar_type type;
  std::uint32_t arity;
  std::uint32_t id;  // in order of creation
  std::uint32_t hash;
  std::int64_t payload;  // a constant's bits, or else a name's number
  const term_node* first_operands[inline_arity];
  const term_node** more_operands;
  term_store* store;

  constexpr const term_node* operand(std::size_t index) const {
    return index < inline_arity ? first_operands[index] : more_operands[index - inline_arity];
  }
};

// Compares by address and hashes by number, which constant evaluation can do too.
struct term_identity {
  const term_node* node;

  constexpr explicit operator std::uint64_t() const { return node->id; }
  friend constexpr bool operator==(term_identity, term_identity) = default;
};

// Hands out runs of elements that never move.
template <class T>
class block_allocator {
 public:
  constexpr block_allocator() = default;
  block_allocator(const block_allocator&) = delete;
  block_allocator& operator=(const block_allocator&) = delete;
  constexpr ~block_allocator() {
    for (block* own = first_; own != nullptr; own = first_) {
      first_ = own->next;
      delete[] own->begin;
      delete own;
    }
  }

  GRAFT_INLINE constexpr T* allocate(std::size_t count) {
    if (left_ < count) [[unlikely]]
      advance(count);
    left_ -= count;
    next_ += count;
    return next_ - count;
  }
  // Keeps the memory for reuse.
  constexpr void clear() {
    current_ = nullptr;
    left_ = 0;
  }

 private:
  struct block {
    T* begin;
    std::size_t size;
    block* next;
  };

  GRAFT_NOINLINE constexpr void advance(std::size_t count) {
    block** link = current_ == nullptr ? &first_ : &current_->next;
    while (*link != nullptr && (*link)->size < count) link = &(*link)->next;
    if (*link == nullptr) {
      *link = new block{nullptr, 0, nullptr};
      (*link)->begin = new T[count + spare_];
      (*link)->size = count + spare_;
      if (spare_ < most_spare) spare_ *= 2;
    }
    current_ = *link;
    next_ = current_->begin;
    left_ = current_->size;
  }

  static constexpr std::size_t most_spare = 65536;

  block* first_ = nullptr;
  block* current_ = nullptr;
  std::size_t spare_ = 16;
  T* next_ = nullptr;
  std::size_t left_ = 0;
};

// An open-addressed set of pointers to things that carry their `hash`.
template <class T>
class intern_table {
 public:
  constexpr intern_table() = default;
  intern_table(const intern_table&) = delete;
  intern_table& operator=(const intern_table&) = delete;
  constexpr ~intern_table() { delete[] slots_; }

  // The slot with an element that `matches`, or else the empty one to `fill`.
  template <class Matches>
  GRAFT_INLINE constexpr const T*& find(std::uint32_t hash, const Matches& matches) {
    if (2 * size_ >= capacity_) [[unlikely]]
      grow();
    std::size_t at = hash & (capacity_ - 1);
    while (slots_[at] != nullptr && (slots_[at]->hash != hash || !matches(*slots_[at]))) {
      at = (at + 1) & (capacity_ - 1);
    }
    return slots_[at];
  }
  constexpr void fill(const T*& slot, const T* element) {
    slot = element;
    ++size_;
  }
  constexpr std::size_t size() const { return size_; }

  constexpr void clear() {
    // Wiping a table that once grew large must not slow down every small use after it.
    if (capacity_ > 512) capacity_ = 512;
    for (std::size_t i = 0; i < capacity_; ++i) slots_[i] = nullptr;
    size_ = 0;
  }

 private:
  GRAFT_NOINLINE constexpr void grow() {
    const std::size_t capacity = capacity_ == 0 ? 32 : 4 * capacity_;
    const T** larger = new const T* [capacity] {};
    for (std::size_t i = 0; i < capacity_; ++i) {
      if (slots_[i] == nullptr) continue;
      std::size_t at = slots_[i]->hash & (capacity - 1);
      while (larger[at] != nullptr) at = (at + 1) & (capacity - 1);
      larger[at] = slots_[i];
    }
    delete[] slots_;
    slots_ = larger;
    capacity_ = capacity;
  }

  const T** slots_ = nullptr;
  std::size_t capacity_ = 0;
  std::size_t size_ = 0;
};

class term_store {
 public:
  // `operand(index)` gives each operand's node.
  template <class Operand>
  constexpr const term_node* intern(std::uint8_t kind, scalar_type type, std::int64_t payload,
                                    std::size_t arity, const Operand& operand) {
    auto sum = static_cast<std::uint64_t>(payload) * 0x100000001b3ULL + kind;
    for (std::size_t i = 0; i < arity; ++i) sum = sum * 0x9e3779b1ULL + operand(i)->id;
    const auto hash = static_cast<std::uint32_t>(mix(0, sum) >> 16U);
    const term_node*& slot = nodes_.find(hash, [&](const term_node& node) {
      if (node.kind != kind || node.type != type || node.payload != payload) return false;
      if (node.arity != arity) return false;
      for (std::size_t i = 0; i < arity; ++i) {
        if (node.operand(i) != operand(i)) return false;
      }
      return true;
    });
    if (slot != nullptr) return slot;

    constexpr std::size_t inline_arity = term_node::inline_arity;
    term_node* node = node_memory_.allocate(1);
    *node = {kind,
             0,
             type,
             static_cast<std::uint32_t>(arity),
             static_cast<std::uint32_t>(size()),
             hash,
             payload,
             {},
             nullptr,
             this};
    if (arity > inline_arity) node->more_operands = operand_memory_.allocate(arity - inline_arity);
    for (std::size_t i = 0; i < arity; ++i) {
      const term_node* child = operand(i);
      (i < inline_arity ? node->first_operands[i] : node->more_operands[i - inline_arity]) = child;
      // The store made every node, so none is really const.
      auto& parents = const_cast<term_node*>(child)->parents;
      parents = parents == 0 ? 1 : 2;
    }
    nodes_.fill(slot, node);
    return node;
  }

  constexpr const term_node* intern_leaf(std::uint8_t kind, scalar_type type,
                                         std::int64_t payload) {
    const term_node none{};  // never read
    return intern(kind, type, payload, 0, [&](std::size_t /*index*/) { return &none; });
  }

  // Names are numbered from 1; the empty name is 0.
  constexpr std::int64_t intern(std::string_view letters) {
    if (letters.empty()) return 0;
    const auto hash = static_cast<std::uint32_t>(hash_text(letters));
    const name_entry*& slot =
        names_.find(hash, [&](const name_entry& entry) { return entry.letters == letters; });
    if (slot != nullptr) return slot->number;
    char* copy = letter_memory_.allocate(letters.size());
    for (std::size_t i = 0; i < letters.size(); ++i) copy[i] = letters[i];
    name_entry* entry = name_memory_.allocate(1);
    *entry = {{copy, letters.size()}, hash, static_cast<std::int64_t>(names_by_number_.size() + 1)};
    names_by_number_.push(entry);
    names_.fill(slot, entry);
    return entry->number;
  }

  constexpr std::string_view name(std::int64_t number) const {
    return number == 0 ? std::string_view{}
                       : names_by_number_[static_cast<std::size_t>(number - 1)]->letters;
  }

  constexpr std::size_t size() const { return nodes_.size(); }

  constexpr void clear() {
    nodes_.clear();
    names_.clear();
    names_by_number_.truncate(0);
    node_memory_.clear();
    operand_memory_.clear();
    name_memory_.clear();
    letter_memory_.clear();
  }

 private:
  struct name_entry {
    std::string_view letters;
    std::uint32_t hash;
    std::int64_t number;
  };

  intern_table<term_node> nodes_;
  intern_table<name_entry> names_;
  stack<const name_entry*, 8> names_by_number_;
  block_allocator<term_node> node_memory_;
  block_allocator<const term_node*> operand_memory_;
  block_allocator<name_entry> name_memory_;
  block_allocator<char> letter_memory_;
};

}  // namespace graft::detail
