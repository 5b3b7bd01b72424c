// The storage behind `graft::arena`: hash-consed nodes and interned names.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include <graft/ir/detail/config.hpp>
#include <graft/ir/detail/mix.hpp>
#include <graft/ir/detail/stack.hpp>
#include <graft/ir/scalar.hpp>

namespace graft::detail {

class term_store;

// What two nodes must agree in, besides their operands and payloads.
struct term_head {
  std::uint16_t kind;
  scalar_type type;
  std::uint32_t arity;

  constexpr std::uint64_t bits() const { return std::bit_cast<std::uint64_t>(*this); }
};

struct term_notes {
  std::uint32_t id;      // in order of creation
  std::uint16_t offset;  // from the start of its block, in words
  std::uint8_t parents;  // counts no further than 2
  bool has_payload;      // a payload of 0 takes no word
};

// A node is a run of words, and is known by the address of the first:
//
//   head, notes, first parent, operands..., payload
//
// The first word of each block of nodes names the store, which saves a word in every node.
union term_word {
  term_head head;
  term_notes notes;
  term_word* node;
  std::int64_t payload;  // a constant's bits, or else a name's number
  term_store* store;
};

class term_ref {
 public:
  static constexpr std::size_t fixed_words = 3;

  term_ref() = default;
  constexpr explicit term_ref(term_word* words) : words_(words) {}

  constexpr const term_head& head() const { return words_[0].head; }
  constexpr term_notes& notes() const { return words_[1].notes; }
  constexpr term_ref operand(std::size_t index) const {
    return term_ref(words_[fixed_words + index].node);
  }
  constexpr std::int64_t payload() const {
    return notes().has_payload ? words_[fixed_words + head().arity].payload : 0;
  }
  constexpr term_store& store() const { return *(words_ - notes().offset)->store; }

  // Compares by address and hashes by number, which constant evaluation can do too.
  constexpr explicit operator std::uint64_t() const { return notes().id; }
  friend constexpr bool operator==(term_ref, term_ref) = default;

 private:
  friend term_store;

  // The first node that was made with this as its newest operand, or null.
  constexpr term_word*& first_parent() const { return words_[2].node; }

  term_word* words_;
};

// Hands out runs of elements that never move.
template <class T>
class block_allocator {
 public:
  // A run starts fewer than this many elements into its block.
  static constexpr std::size_t most_offset = std::size_t{1} << 16U;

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

  // Of the next run.
  GRAFT_INLINE constexpr std::size_t offset() const { return used_; }
  GRAFT_INLINE constexpr bool has_room(std::size_t count) const { return used_ + count <= room_; }
  // There must be room.
  GRAFT_INLINE constexpr T* take(std::size_t count) {
    return begin_ + std::exchange(used_, used_ + count);
  }
  constexpr T* allocate(std::size_t count) {
    if (!has_room(count)) start_block(count);
    return take(count);
  }

  // Goes on to a block with room for `count` elements.
  GRAFT_NOINLINE constexpr void start_block(std::size_t count) {
    block** link = current_ == nullptr ? &first_ : &current_->next;
    while (*link != nullptr && (*link)->size < count) link = &(*link)->next;
    if (*link == nullptr) {
      const std::size_t size = count < next_size_ ? next_size_ : count;
      *link = new block{nullptr, 0, nullptr};
      (*link)->begin = new T[size];
      (*link)->size = size;
      if (next_size_ < most_offset) next_size_ *= 2;
    }
    current_ = *link;
    begin_ = current_->begin;
    used_ = 0;
    room_ = current_->size < most_offset ? current_->size : most_offset;
  }

  // Keeps the memory for reuse.
  constexpr void clear() {
    current_ = nullptr;
    room_ = 0;
  }

 private:
  struct block {
    T* begin;
    std::size_t size;
    block* next;
  };

  T* begin_ = nullptr;
  std::size_t used_ = 0;
  std::size_t room_ = 0;  // less than the size of a block that was made for one long run
  block* first_ = nullptr;
  block* current_ = nullptr;
  std::size_t next_size_ = 64;  // small, as constant evaluation pays for each element
};

// An open-addressed set of pointers. The slots keep the hashes, so that neither a collision nor
// growth has to read an element.
template <class T>
class intern_table {
 public:
  constexpr intern_table() = default;
  intern_table(const intern_table&) = delete;
  intern_table& operator=(const intern_table&) = delete;
  constexpr ~intern_table() { delete[] slots_; }

  // The element with this hash that `matches`, or null.
  template <class Matches>
  GRAFT_INLINE constexpr T* find(std::uint32_t hash, const Matches& matches) const {
    if (slots_ == nullptr) return nullptr;
    for (std::size_t at = hash & mask_; is_used(slots_[at]); at = (at + 1) & mask_) {
      if (slots_[at].hash == hash && matches(slots_[at].element)) return slots_[at].element;
    }
    return nullptr;
  }
  constexpr void insert(std::uint32_t hash, T* element) {
    if (2 * size_ >= mask_) [[unlikely]]
      grow();
    place(slots_, mask_, {element, hash, generation_});
    ++size_;
  }

  constexpr void clear() {
    // A table that once grew large would spread every small use after it beyond the cache.
    constexpr std::size_t most_kept = 512;
    mask_ &= most_kept - 1;
    size_ = 0;
    if (++generation_ != 0) return;
    // The numbers have wrapped, so an old slot could seem to be used.
    delete[] std::exchange(slots_, nullptr);
    mask_ = 0;
    generation_ = 1;
  }

 private:
  struct slot {
    T* element;
    std::uint32_t hash;
    std::uint32_t generation;
  };

  // Each `clear` starts a generation, so that it need not wipe the slots.
  GRAFT_INLINE constexpr bool is_used(const slot& own) const {
    return own.generation == generation_;
  }

  GRAFT_INLINE constexpr void place(slot* buckets, std::size_t mask, slot filled) const {
    std::size_t at = filled.hash & mask;
    while (is_used(buckets[at])) at = (at + 1) & mask;
    buckets[at] = filled;
  }

  GRAFT_NOINLINE constexpr void grow() {
    const std::size_t capacity = slots_ == nullptr ? 32 : 2 * (mask_ + 1);
    slot* const larger = new slot[capacity]{};
    for (std::size_t i = 0; size_ != 0 && i <= mask_; ++i) {
      if (is_used(slots_[i])) place(larger, capacity - 1, slots_[i]);
    }
    delete[] slots_;
    slots_ = larger;
    mask_ = capacity - 1;
  }

  slot* slots_ = nullptr;
  std::size_t mask_ = 0;
  std::size_t size_ = 0;
  std::uint32_t generation_ = 1;  // a new slot has 0
};

// A node is looked for first at its newest operand, which keeps its first such parent. Only later
// parents, and leaves, are in the table. Rewriting mostly builds on a node that it has just made or
// read, so it seldom waits for the table's memory.
class term_store {
 public:
  // The one node with these parts. `Term` has a `term_ref` as its `node_`.
  template <class Term>
  constexpr term_ref intern(std::size_t kind, scalar_type type, std::int64_t payload,
                            std::span<const Term> operands) {
    const term_head head{static_cast<std::uint16_t>(kind), type,
                         static_cast<std::uint32_t>(operands.size())};
    // Few operands are passed in registers, and their loops vanish.
    if (operands.empty()) return find_in_table(head, payload, no_operands{});
    if (operands.size() == 1) return find_or_add(head, payload, std::array{operands[0].node_});
    if (operands.size() == 2)
      return find_or_add(head, payload, std::array{operands[0].node_, operands[1].node_});
    return find_or_add(head, payload, operands);
  }

  // Names are numbered from 1; the empty name is 0.
  constexpr std::int64_t intern(std::string_view letters) {
    return letters.empty() ? 0 : entry_of(letters).number;
  }

  // The one leaf with this name. Parsers ask at each use of a name, so it takes one look-up.
  constexpr term_ref intern_named(std::size_t kind, scalar_type type, std::string_view letters) {
    const term_head head{static_cast<std::uint16_t>(kind), type, 0};
    if (letters.empty()) return find_in_table(head, 0, no_operands{});
    name_entry& entry = entry_of(letters);
    if (entry.leaf == nullptr || entry.leaf->head.bits() != head.bits())
      entry.leaf = find_in_table(head, entry.number, no_operands{}).words_;
    return term_ref(entry.leaf);
  }

  constexpr std::string_view name(std::int64_t number) const {
    return number == 0 ? std::string_view{}
                       : names_by_number_[static_cast<std::size_t>(number - 1)]->letters;
  }

  constexpr std::size_t size() const { return size_; }

  constexpr void clear() {
    size_ = 0;
    nodes_.clear();
    names_.clear();
    names_by_number_.truncate(0);
    node_memory_.clear();
    name_memory_.clear();
    letter_memory_.clear();
  }

 private:
  using no_operands = std::array<term_ref, 0>;

  struct name_entry {
    std::string_view letters;
    std::int64_t number;
    term_word* leaf;  // the last that was asked for by this name, or null
  };

  GRAFT_INLINE constexpr name_entry& entry_of(std::string_view letters) {
    const auto hash = static_cast<std::uint32_t>(hash_text(letters));
    name_entry* const known =
        names_.find(hash, [&](const name_entry* entry) { return entry->letters == letters; });
    return known != nullptr ? *known : add_name(letters, hash);
  }

  GRAFT_NOINLINE constexpr name_entry& add_name(std::string_view letters, std::uint32_t hash) {
    char* copy = letter_memory_.allocate(letters.size());
    for (std::size_t i = 0; i < letters.size(); ++i) copy[i] = letters[i];
    name_entry* entry = name_memory_.allocate(1);
    *entry = {
        {copy, letters.size()}, static_cast<std::int64_t>(names_by_number_.size() + 1), nullptr};
    names_by_number_.push(entry);
    names_.insert(hash, entry);
    return *entry;
  }

  // `Operands` is an array of `term_ref`, or a span of terms.
  static constexpr term_ref node_of(term_ref node) { return node; }
  static constexpr term_ref node_of(const auto& term) { return term.node_; }

  // It makes only tail calls, so it has no registers to save.
  template <class Operands>
  GRAFT_NOINLINE constexpr term_ref find_or_add(term_head head, std::int64_t payload,
                                                Operands operands) {
    term_ref newest = node_of(operands[0]);
    for (std::size_t i = 1; i < operands.size(); ++i) {
      if (node_of(operands[i]).notes().id > newest.notes().id) newest = node_of(operands[i]);
    }
    term_word*& first = newest.first_parent();
    if (first != nullptr) {
      return is_node(term_ref(first), head, payload, operands)
                 ? term_ref(first)
                 : find_in_table(head, payload, operands);
    }
    if (!node_memory_.has_room(words_for(payload, operands.size()))) [[unlikely]]
      return add_in_next_block(head, payload, operands, first);
    return term_ref(first = write(head, payload, operands));
  }

  template <class Operands>
  GRAFT_NOINLINE constexpr term_ref find_in_table(term_head head, std::int64_t payload,
                                                  Operands operands) {
    std::uint64_t sum = static_cast<std::uint64_t>(payload) * golden_ratio + head.bits();
    for (const auto& operand : operands) sum = sum * golden_ratio + node_of(operand).notes().id;
    const auto hash = static_cast<std::uint32_t>(mix_hash(0, sum));
    term_word* const known = nodes_.find(hash, [&](term_word* other) GRAFT_INLINE_LAMBDA {
      return is_node(term_ref(other), head, payload, operands);
    });
    return known != nullptr ? term_ref(known) : add_to_table(head, payload, operands, hash);
  }

  template <class Operands>
  GRAFT_NOINLINE constexpr term_ref add_to_table(term_head head, std::int64_t payload,
                                                 Operands operands, std::uint32_t hash) {
    term_word* words = nullptr;
    if (node_memory_.has_room(words_for(payload, operands.size()))) {
      words = write(head, payload, operands);
    } else {
      add_in_next_block(head, payload, operands, words);
    }
    nodes_.insert(hash, words);
    return term_ref(words);
  }

  template <class Operands>
  GRAFT_COLD constexpr term_ref add_in_next_block(term_head head, std::int64_t payload,
                                                  Operands operands, term_word*& added) {
    node_memory_.start_block(1 + words_for(payload, operands.size()));
    *node_memory_.take(1) = {.store = this};
    return term_ref(added = write(head, payload, operands));
  }

  GRAFT_INLINE static constexpr bool is_node(term_ref node, term_head head, std::int64_t payload,
                                             const auto& operands) {
    if (node.head().bits() != head.bits()) return false;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (node.operand(i) != node_of(operands[i])) return false;
    }
    return node.payload() == payload;
  }

  static constexpr std::size_t words_for(std::int64_t payload, std::size_t arity) {
    return term_ref::fixed_words + arity + (payload != 0 ? 1 : 0);
  }

  // There must be room.
  GRAFT_INLINE constexpr term_word* write(term_head head, std::int64_t payload,
                                          const auto& operands) {
    const std::size_t count = words_for(payload, operands.size());
    const auto offset = static_cast<std::uint16_t>(node_memory_.offset());
    term_word* const words = node_memory_.take(count);
    words[0] = {.head = head};
    words[1] = {.notes = {size_++, offset, 0, payload != 0}};
    words[2] = {.node = nullptr};
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const term_ref operand = node_of(operands[i]);
      words[term_ref::fixed_words + i] = {.node = operand.words_};
      std::uint8_t& parents = operand.notes().parents;
      parents = parents == 0 ? 1 : 2;
    }
    if (payload != 0) words[count - 1] = {.payload = payload};
    return words;
  }

  std::uint32_t size_ = 0;
  block_allocator<term_word> node_memory_;
  intern_table<term_word> nodes_;
  intern_table<name_entry> names_;
  stack<const name_entry*, 8> names_by_number_;
  block_allocator<name_entry> name_memory_;
  block_allocator<char> letter_memory_;
};

}  // namespace graft::detail
