// The C++ values that a compile-time test's nodes stand for. An arena node holds only a number and
// a name, so a constant holds its index here, and a node's name lists its fields.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <graft/check/detail/message.hpp>
#include <graft/ir/detail/config.hpp>
#include <graft/ir/detail/stack.hpp>
#include <graft/ir/print.hpp>
#include <graft/pattern/expression.hpp>

namespace graft::detail::check {

// A value that has no short text is shown by its index.
template <class T>
constexpr void append_value(message& out, const T& value, std::size_t index) {
  if constexpr (number<T>) {
    return append_scalar(out, scalar_for(value));
  } else if constexpr (std::convertible_to<const T&, std::string_view>) {
    const std::string_view letters = value;
    if (letters.size() <= 40 && letters.find_first_of("[]") == std::string_view::npos)
      return void(((out += '"') += letters) += '"');
  }
  append_digits(out += '#', index);
}

template <class = on_demand>
class basic_test_values {
 public:
  static constexpr std::uint64_t constants = 0;  // in place of a field's id

  constexpr basic_test_values() = default;
  constexpr ~basic_test_values() {
    while (!entries_.empty()) delete entries_.pop();
  }

  // Equal values get one index, so that equal terms stay one node.
  template <std::equality_comparable T>
  constexpr std::size_t intern(std::uint64_t kind, const T& value) {
    std::size_t at = 0;
    while (at < entries_.size() && (entries_[at]->kind != kind || !(get<T>(at) == value))) ++at;
    if (at == entries_.size()) entries_.push(new entry_of<T>(kind, value));
    return at;
  }

  template <class T>
  constexpr const T& get(std::size_t index) const {
    return static_cast<const entry_of<T>*>(entries_[index])->value;
  }

  // A field that is not given has its type's default, so that value is not listed.
  template <class Field>
  constexpr std::size_t intern_field(const typename Field::type& value) {
    const std::size_t index = intern(Field::symbol->id, value);
    message& label = entries_[index]->label;
    if (label.size() != 0 || value == typename Field::type{}) return index;
    // Floats are shown roughly, and two labels must differ.
    append_value(((label += '[') += Field::name) += ' ', value, index);
    if constexpr (std::floating_point<typename Field::type>) append_digits(label += " #", index);
    label += ']';
    return index;
  }

  template <class Field>
  constexpr typename Field::type field_in(std::string_view name) const {
    for (std::size_t at = 0; at < entries_.size(); ++at) {
      if (entries_[at]->kind == Field::symbol->id && lists(name, at))
        return get<typename Field::type>(at);
    }
    return {};
  }

  // The name with that value in place of any other of its field. The order is the table's.
  constexpr message with_field(std::string_view name, std::size_t index) const {
    message changed(name.substr(0, name.find('[')));
    for (std::size_t at = 0; at < entries_.size(); ++at) {
      if (entries_[at]->kind == entries_[index]->kind ? at == index : lists(name, at))
        changed += entries_[at]->label.view();
    }
    if (changed.size() == message::capacity) a_test_node_has_too_many_fields();
    return changed;
  }

 private:
  struct entry {
    constexpr explicit entry(std::uint64_t own) : kind(own) {}
    // NOLINTNEXTLINE(modernize-use-equals-default): g++ 12 cannot evaluate a defaulted one
    constexpr virtual ~entry() {}

    std::uint64_t kind;
    message label;
  };

  template <class T>
  struct entry_of final : entry {
    constexpr entry_of(std::uint64_t own, const T& held) : entry(own), value(held) {}
    constexpr ~entry_of() override {}

    T value;
  };

  // Not constexpr: reaching it stops the compiler, which then prints its name.
  static void a_test_node_has_too_many_fields() {}

  constexpr bool lists(std::string_view name, std::size_t index) const {
    const std::string_view label = entries_[index]->label.view();
    for (; !label.empty() && !name.empty(); name.remove_prefix(1)) {
      if (name.starts_with(label)) return true;
    }
    return false;
  }

  stack<entry*, 4> entries_;
};
using test_values = basic_test_values<>;

}  // namespace graft::detail::check
