// Rules for statements, and the books that hold them.
//
//   inline constexpr auto book = block::standard_rules + block::book(
//       block::patterns<algebra>,
//       block::top_down<"my-rule", ops::add>([](const auto& statement, const auto& symbols,
//                                               auto& out) { ...; return true; }));
//
// Give a book a name with static storage: algorithms take it as a template argument, by reference.
// The functions capture nothing. With `with_context(c)` they may take `c` as a last parameter.
#pragma once

#include <cstddef>
#include <cstdint>
#include <source_location>
#include <string_view>
#include <type_traits>

#include <boost/mp11/algorithm.hpp>

#include <graft/block/ops.hpp>
#include <graft/pattern/rule.hpp>

namespace graft::block {

/// What a statement is hoisted out of.
enum class boundary : std::uint8_t { loop, kernel, branch };

namespace detail {

enum class role : std::uint8_t { top_down, bottom_up, blocker };

template <class Function>
concept stateless = std::is_empty_v<Function> && std::default_initializable<Function>;

template <role Role, text Name, class Function, std::uint64_t... Ops>
struct function_entry {
  static constexpr role part = Role;
  static constexpr std::string_view name{Name.letters, sizeof Name.letters - 1};
  static constexpr std::size_t rule_count = Role == role::blocker ? 0 : 1;
  using function = Function;

  static constexpr bool applies_to([[maybe_unused]] std::uint64_t op) {
    return sizeof...(Ops) == 0 || ((op == Ops) || ...);
  }
  static constexpr const rule_info& rule(const rule_info* own, std::size_t /*index*/) {
    return *own;
  }
};

template <text Name, boundary Boundary, bool WholeProgram, class Function>
struct blocker_entry : function_entry<role::blocker, Name, Function> {
  static constexpr boundary guards = Boundary;
  static constexpr bool whole_program_only = WholeProgram;
};

template <const auto& Rules>
struct pattern_entry {
  static constexpr role part = role::top_down;
  static constexpr std::string_view name{};
  static constexpr std::size_t rule_count = Rules.size();
  static constexpr const auto& rules = Rules;

  // The set's own decision tree dispatches on the kind.
  static constexpr bool applies_to(std::uint64_t /*op*/) { return true; }
  static constexpr const rule_info& rule(const rule_info* /*own*/, std::size_t index) {
    return Rules[index];
  }
};

// Rules and blockers, in order. A single one is a book too.
template <class... Entries>
struct rule_book {
  rule_info infos[sizeof...(Entries) + 1];

  /// The rules, with those of pattern sets and without the blockers.
  constexpr std::size_t size() const { return (Entries::rule_count + ... + 0); }
  constexpr const rule_info& operator[](std::size_t index) const {
    constexpr std::size_t counts[] = {Entries::rule_count..., 0};
    constexpr const rule_info& (*rules[])(const rule_info*, std::size_t) = {&Entries::rule...,
                                                                            nullptr};
    std::size_t entry = 0;
    while (index >= counts[entry]) index -= counts[entry++];
    return rules[entry](infos + entry, index);
  }
};

template <class T>
inline constexpr bool is_book = false;
template <class... Entries>
inline constexpr bool is_book<rule_book<Entries...>> = true;

template <class Entry>
constexpr rule_book<Entry> book_of(const std::source_location& where) {
  return {{{Entry::name, where.file_name(), where.line()}, {}}};
}

constexpr rule_info* copy_infos(const rule_info* from, std::size_t count, rule_info* out) {
  for (std::size_t i = 0; i != count; ++i) *out++ = from[i];
  return out;
}

template <class... Books>
constexpr auto joined(const Books&... books) {
  boost::mp11::mp_append<rule_book<>, Books...> all{};
  [[maybe_unused]] rule_info* out = all.infos;
  ((out = copy_infos(books.infos, boost::mp11::mp_size<Books>::value, out)), ...);
  return all;
}

// Concatenation: the rules of the first book are tried first.
template <class... First, class... Second>
constexpr rule_book<First..., Second...> operator+(const rule_book<First...>& first,
                                                   const rule_book<Second...>& second) {
  return joined(first, second);
}

}  // namespace detail

/// A book of rules, whatever it holds.
template <class T>
concept any_rule_book = detail::is_book<std::remove_cvref_t<T>>;

/// The rules and blockers of these books, in order.
template <any_rule_book... Books>
constexpr auto book(const Books&... books) {
  return detail::joined(books...);
}

/// `bool(statement, symbols, builder&)`, for statements with these tags; with none, for all.
template <text Name, op_tag auto... Ops, detail::stateless Function>
constexpr auto top_down(Function /*rule*/,
                        std::source_location where = std::source_location::current()) {
  return detail::book_of<detail::function_entry<detail::role::top_down, Name, Function, Ops.id...>>(
      where);
}

/// `bool(statement, symbols, usage, builder&)`, after the later code has been simplified.
template <text Name, op_tag auto... Ops, detail::stateless Function>
constexpr auto bottom_up(Function /*rule*/,
                         std::source_location where = std::source_location::current()) {
  using entry = detail::function_entry<detail::role::bottom_up, Name, Function, Ops.id...>;
  return detail::book_of<entry>(where);
}

/// An ordinary rule set, as top-down rules for scalar statements. Patterns see through names to
/// their definitions.
template <const auto& Rules>
  requires any_rule_set<decltype(Rules)>
inline constexpr detail::rule_book<detail::pattern_entry<Rules>> patterns{};

/// `bool(statement, symbols, usage)`: true keeps the statement inside the boundary.
template <text Name, boundary Boundary, detail::stateless Function>
constexpr auto blocker(Function /*objects*/,
                       std::source_location where = std::source_location::current()) {
  return detail::book_of<detail::blocker_entry<Name, Boundary, false, Function>>(where);
}

/// A blocker that `simplify_statements` does not install.
template <text Name, boundary Boundary, detail::stateless Function>
constexpr auto whole_program_blocker(Function /*objects*/,
                                     std::source_location where = std::source_location::current()) {
  return detail::book_of<detail::blocker_entry<Name, Boundary, true, Function>>(where);
}

namespace detail {

template <class Entry, text... Names>
constexpr auto unless_named(const rule_info& info) {
  if constexpr (((Entry::name == Names.view()) || ...)) {
    return rule_book<>{};
  } else {
    return rule_book<Entry>{{info, {}}};
  }
}

template <text Name, class... Entries>
inline constexpr bool names_an_entry = ((Entries::name == Name.view()) || ...);

}  // namespace detail

/// The book less the rules and blockers with these names. Pattern sets have `graft::without`.
template <text... Names, class... Entries>
constexpr auto without(const detail::rule_book<Entries...>& whole) {
  static_assert((detail::names_an_entry<Names, Entries...> && ...),
                "graft: `without` was given a name that is not in the book");
  return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
    return block::book(detail::unless_named<Entries, Names...>(whole.infos[Index])...);
  }(std::index_sequence_for<Entries...>{});
}

}  // namespace graft::block
