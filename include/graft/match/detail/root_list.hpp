// The root's operands while rules edit them in place, and what each variant has learnt of them.
//
// A search after an edit finds the same match as a search from scratch. It only leaves out the
// first operands that have started no match, and that nothing has happened to since.
#pragma once

#include <cstddef>
#include <cstdint>

#include <graft/detail/build/list_state.hpp>
#include <graft/detail/build/subject.hpp>
#include <graft/match/detail/operand_index.hpp>

namespace graft::detail {

template <class Ir>
class search_memory {
 public:
  constexpr search_memory(int first_action, const editable_list<Ir>& root)
      : row(first_action),
        generation(root.operands.generation()),
        index(root.operands),
        known_places(root.operands.places_used()),
        known_joins(root.joins.size()),
        list_(root.operands),
        untried_(list_.first()) {}

  // Call it after an edit, and before `try_again`.
  constexpr void drop_erased() {
    while (!list_.has(untried_)) untried_ = list_.next(untried_);
    std::size_t kept = 0;
    for (std::size_t i = 0; i < retries_.size(); ++i) {
      if (list_.has(retries_[i])) retries_[kept++] = retries_[i];
    }
    retries_.truncate(kept);
  }

  constexpr void try_again(list_place place) {
    if (!list_.has(place) || !list_.comes_before(place, untried_)) return;
    if (retries_.size() >= most_retries) {
      untried_ = list_.comes_before(place, retries_[0]) ? place : retries_[0];
      return retries_.truncate(0);
    }
    std::size_t at = 0;
    while (at < retries_.size() && list_.comes_before(retries_[at], place)) ++at;
    if (at < retries_.size() && retries_[at] == place) return;
    for (; at < retries_.size(); ++at) std::swap(place, retries_[at]);
    retries_.push(place);
  }

  enum class attempt : std::uint8_t {
    failed,   // and would again, whatever else is in the list
    unsure,   // failed, but may not with another rest
    stopped,  // the search is over
  };

  // Gives `start` each operand that may start a match, in order. True if it stops.
  template <class Start>
  constexpr bool search(const Start& start) {
    bool stopped = false;
    std::size_t kept = 0;
    for (std::size_t i = 0; i < retries_.size(); ++i) {
      const attempt made = stopped ? attempt::stopped : start(retries_[i]);
      stopped = made == attempt::stopped;
      if (made != attempt::failed) retries_[kept++] = retries_[i];
    }
    retries_.truncate(kept);
    for (; !stopped && untried_ != list_.end(); untried_ = list_.next(untried_)) {
      const attempt made = start(untried_);
      if (made == attempt::stopped) return true;
      if (made == attempt::unsure) retries_.push(untried_);
    }
    return stopped;
  }

  int row;
  std::size_t generation;  // the list's
  operand_index<Ir> index;
  list_place known_places;
  std::size_t known_joins;

 private:
  // They are sorted by insertion. With more, going through the list again is as quick.
  static constexpr std::size_t most_retries = 64;

  const operand_list<Ir>& list_;
  list_place untried_;            // all from here on
  stack<list_place, 8> retries_;  // those before it, in order
};

template <class Ir>
class root_list : public editable_list<Ir> {
 public:
  constexpr root_list(std::size_t root_kind, const type_t<Ir>& root_type) {
    this->kind = root_kind;
    this->type = root_type;
  }
  constexpr ~root_list() {
    while (!memories_.empty()) delete memories_.pop();
  }

  // That of the variant whose first action is `row`.
  constexpr search_memory<Ir>& memory_of(int row) {
    std::size_t at = 0;
    while (at < memories_.size() && memories_[at]->row != row) ++at;
    if (at < memories_.size()) {
      if (memories_[at]->generation == this->operands.generation()) return *memories_[at];
      std::swap(memories_[at], memories_.top());
      delete memories_.pop();
    }
    memories_.reserve(memories_.size() + 1);
    memories_.push(new search_memory<Ir>(row, *this));
    return *memories_.top();
  }

  bool is_open = false;  // `operands` are there
  bool is_edited = false;

 private:
  stack<search_memory<Ir>*, 4> memories_;
};

// What a subject that `has_list` is.
template <class Ir>
struct list_subject : subject<Ir> {
  root_list<Ir>* list;
};

}  // namespace graft::detail
