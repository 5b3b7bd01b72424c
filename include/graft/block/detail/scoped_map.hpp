// A map from names whose newest entries can be dropped in one step, as a scope is left.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include <graft/ir/detail/flat_map.hpp>

namespace graft::block::detail {

template <class Name, class Value>
class scoped_map {
 public:
  static constexpr std::size_t absent = ~std::size_t{0};

  std::size_t size() const { return entries_.size(); }

  // Entries are numbered as they are added.
  std::size_t position(Name name) const {
    const std::size_t* at = positions_.find(name);
    // A dropped name keeps its old position, which is now past the end or another's.
    return at != nullptr && *at < size() && entries_[*at].first == name ? *at : absent;
  }

  // The pointer lasts until the next change.
  const Value* find(Name name) const {
    const std::size_t at = position(name);
    return at == absent ? nullptr : &entries_[at].second;
  }

  void set(Name name, Value value) {
    if (std::size_t* at = positions_.find(name); at == nullptr) {
      positions_.insert(name, size());
    } else if (*at < size() && entries_[*at].first == name) {
      entries_[*at].second = std::move(value);
      return;
    } else {
      *at = size();
    }
    entries_.emplace_back(name, std::move(value));
  }

  // Its position stays taken until that is truncated.
  void erase(Name name) {
    if (std::size_t* at = positions_.find(name)) *at = absent;
  }

  Name name_at(std::size_t position) const { return entries_[position].first; }

  void truncate(std::size_t count) {
    while (size() > count) entries_.pop_back();
  }

 private:
  std::vector<std::pair<Name, Value>> entries_;
  graft::detail::flat_map<Name, std::size_t> positions_;
};

// Gives a variable a value until the end of the scope, even if a hook throws.
template <class T>
class scoped_value {
 public:
  scoped_value(T& variable, T value) : variable_(variable), old_(std::exchange(variable, value)) {}
  scoped_value(const scoped_value&) = delete;
  scoped_value& operator=(const scoped_value&) = delete;
  ~scoped_value() { variable_ = old_; }

 private:
  T& variable_;
  T old_;
};

}  // namespace graft::block::detail
