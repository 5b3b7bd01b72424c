// Room for a view or a constant that is written before it is read. This is how the engine does
// without their default constructors: a type that has one is stored as itself, at no cost.
#pragma once

#include <optional>
#include <type_traits>
#include <utility>

#include <graft/ir/detail/config.hpp>

namespace graft::detail {

// It converts to a `T` for graft's own functions. A user's function may be a template, or take
// something that a `T` converts to, so it must be given `loaded(...)`.
template <class T>
class late {
 public:
  constexpr late() = default;
  constexpr late(T value) : held_(std::move(value)) {}
  constexpr late& operator=(T value) {
    held_.emplace(std::move(value));
    return *this;
  }

  constexpr operator const T&() const { return *held_; }
  constexpr T& get() { return *held_; }

 private:
  std::optional<T> held_;
};

template <class T>
using stored = std::conditional_t<std::is_default_constructible_v<T>, T, late<T>>;

// A match has room for many constants, and making even an empty big number may allocate.
template <class T>
using stored_constant = std::conditional_t<std::is_trivially_destructible_v<T>, stored<T>, late<T>>;

template <class T>
GRAFT_INLINE constexpr T& loaded(T& place) {
  return place;  // NOLINT(bugprone-return-const-ref-from-parameter): no temporary is passed
}
template <class T>
constexpr T& loaded(late<T>& place) {
  return place.get();
}
template <class T>
constexpr const T& loaded(const late<T>& place) {
  return static_cast<const T&>(place);
}

}  // namespace graft::detail
