// Rules and rule sets.
//
//   inline constexpr auto algebra = graft::rules(
//       rule<"add-zero">(x + 0, x),
//       rule<"cancel">(x * c0 / c0, x).when(c0 != 0));
//
// Give a set a name with static storage: algorithms take it as a template argument, by reference.
// Mistakes in it are reported where it is first used.
#pragma once

#include <cstddef>
#include <cstdint>
#include <source_location>
#include <string_view>

#include <graft/pattern/dsl.hpp>

namespace graft {

/// How a rule is known to people.
struct rule_info {
  std::string_view name;
  const char* file;
  unsigned line;
};

/// What a set's code is made for. It changes no result.
enum class optimise : std::uint8_t {
  automatic,  ///< Speed for an operator with few rules, and size for one with many.
  speed,      ///< Every test and result becomes straight-line code.
  size,       ///< Rules become rows of tables, which are quicker to compile too.
};

namespace detail {

template <text Name>
inline constexpr std::uint64_t name_id = hash_text(Name.view());

// A rule's nodes are its pattern, its result, and then its clauses.
struct rule_entry {
  rule_info info;
  std::uint64_t id;
  int first;
  int size;
  int list;  // rules written in one `rules(...)` call share this
  optimise goal;
};

template <class T>
concept is_rule = requires { T::is_one_rule; };

template <class T>
concept is_rule_set = requires { T::rule_capacity; };

template <std::size_t Size>
struct rule_definition {
  static constexpr bool is_one_rule = true;
  static constexpr std::size_t node_capacity = Size;

  rule_info info;
  std::uint64_t id;
  syntax nodes[Size];

  /// The rule applies only if the guard holds: an expression, or a lambda given the bindings.
  template <part Guard>
  constexpr auto when(const Guard& guard) const {
    return with_clause(detail::wrap(form::guard, guard));
  }

  /// Computes a constant, a type or a node once, for later guards and the result. Clauses run in
  /// the order written.
  template <local_capture Local, part Value>
  constexpr auto with(const Local& local, const Value& value) const {
    return with_clause(detail::wrap(form::local, local, value));
  }

 private:
  template <std::size_t More>
  constexpr auto with_clause(const expression<More>& clause) const {
    rule_definition<Size + More> longer{info, id, {}};
    syntax* out = longer.nodes;
    for (const syntax& node : nodes) *out++ = node;
    detail::write_part(out, clause);
    return longer;
  }
};

/// An ordered list of rules. The first that applies wins.
template <std::size_t Rules, std::size_t Nodes>
struct rule_set {
  static constexpr std::size_t rule_capacity = Rules;
  static constexpr std::size_t node_capacity = Nodes;

  rule_entry entries[Rules + 1];
  syntax nodes[Nodes + 1];
  int rule_count;
  int node_count;
  int list_count;
  std::string_view unknown_name;  // asked of `without`, and reported with the other mistakes

  constexpr std::size_t size() const { return static_cast<std::size_t>(rule_count); }
  constexpr const rule_info& operator[](std::size_t index) const { return entries[index].info; }

  /// The rules, each under one more guard, which runs before its own.
  template <part Guard>
  constexpr auto when(const Guard& guard) const {
    const auto clause = detail::wrap(form::guard, guard);
    rule_set<Rules, Nodes + Rules* decltype(clause)::size> guarded{{}, {},         rule_count,
                                                                   0,  list_count, unknown_name};
    for (int i = 0; i < rule_count; ++i) {
      rule_entry& entry = guarded.entries[i] = entries[i];
      const syntax* own = nodes + entry.first;
      const int sides = own[0].size + own[own[0].size].size;
      syntax* out = guarded.nodes + guarded.node_count;
      for (int at = 0; at < sides; ++at) *out++ = own[at];
      out = detail::write_part(out, clause);
      for (int at = sides; at < entry.size; ++at) *out++ = own[at];
      entry.first = guarded.node_count;
      entry.size += static_cast<int>(clause.size);
      guarded.node_count += entry.size;
    }
    return guarded;
  }

  /// The same rules, compiled for speed or for size. They keep that in any set that they join.
  constexpr rule_set optimised_for(optimise goal) const {
    rule_set changed = *this;
    for (int i = 0; i < rule_count; ++i) changed.entries[i].goal = goal;
    return changed;
  }
};

template <class T>
inline constexpr std::size_t rules_in = 1;
template <is_rule_set T>
inline constexpr std::size_t rules_in<T> = T::rule_capacity;

// What `rules` needs of one argument, without its type.
struct set_part {
  const syntax* nodes;
  int node_count;
  const rule_info* info;  // of one rule
  std::uint64_t id;
  const rule_entry* entries;  // of a set
  int rule_count;             // negative for one rule
  int list_count;
  std::string_view unknown_name;
};

template <class Part>
constexpr set_part source_of(const Part& part) {
  if constexpr (is_rule<Part>) {
    return {part.nodes, Part::node_capacity, &part.info, part.id, nullptr, -1, 0, {}};
  } else {
    return {part.nodes,   part.node_count, nullptr,         0,
            part.entries, part.rule_count, part.list_count, part.unknown_name};
  }
}

template <class Set>
constexpr Set gather(std::initializer_list<set_part> sources) {
  Set set{};
  int rules = 0;
  int lists = 1;
  int first = 0;
  for (const set_part& source : sources) {
    syntax* const nodes = set.nodes + first;
    for (int i = 0; i < source.node_count; ++i) nodes[i] = source.nodes[i];
    if (source.rule_count < 0) {
      set.entries[rules++] = {*source.info, source.id, first, source.node_count, 0, {}};
    } else {
      for (int i = 0; i < source.rule_count; ++i) {
        rule_entry& entry = set.entries[rules++] = source.entries[i];
        entry.first += first;
        entry.list += lists;
      }
      lists += source.list_count;
      if (!source.unknown_name.empty()) set.unknown_name = source.unknown_name;
    }
    first += source.node_count;
  }
  set.rule_count = rules;
  set.node_count = first;
  set.list_count = lists;
  return set;
}

// Not constexpr, or clang would follow the error with more.
template <class Pattern>
void error_unnamed_rule() {
  static_assert(sizeof(Pattern) == 0, "graft: a rule needs a name: rule<\"name\">(...)");
}

template <part Pattern, part Result>
constexpr auto define_rule(const rule_info& info, std::uint64_t id, const Pattern& pattern,
                           const Result& result) {
  rule_definition<nodes_in<Pattern> + nodes_in<Result>> defined{info, id, {}};
  write_part(write_part(defined.nodes, pattern), result);
  return defined;
}

// A set this large already takes minutes and gigabytes to compile.
inline constexpr std::size_t max_rules = 4096;

// It cannot be a constant, and the compiler prints its name to say so. A `static_assert` would also
// print the type of every rule.
struct a_set_holds_at_most_4096_rules {
  ~a_set_holds_at_most_4096_rules();
};

template <class... Parts>
inline constexpr std::size_t rules_among = sum_of({rules_in<Parts>...});

}  // namespace detail

/// What `graft::rules` gives, whatever its size.
template <class T>
concept any_rule_set = detail::is_rule_set<std::remove_cvref_t<T>>;

/// A set of the given rules and sets, in order.
template <class... Parts>
constexpr auto rules(const Parts&... parts)
  requires(detail::sum_of({std::size_t{!detail::is_rule<Parts> &&
                                       !detail::is_rule_set<Parts>}...}) == 0 &&
           detail::rules_among<Parts...> <= detail::max_rules)
{
  using set =
      detail::rule_set<detail::rules_among<Parts...>, detail::sum_of({Parts::node_capacity...})>;
  return detail::gather<set>({detail::source_of(parts)...});
}

// Only to report the limit.
template <class... Parts>
  requires(detail::rules_among<Parts...> > detail::max_rules)
detail::a_set_holds_at_most_4096_rules rules(const Parts&... parts);

namespace detail {

// Found by argument-dependent lookup. Rules of the first set may shadow those of the second.
template <any_rule_set First, any_rule_set Second>
constexpr auto operator+(const First& first, const Second& second) {
  return graft::rules(first, second);
}

}  // namespace detail

/// The set less the rules with these names.
template <text... Names, any_rule_set Set>
constexpr Set without(Set set) {
  for (const std::string_view name : {Names.view()...}) {
    int at = 0;
    while (at < set.rule_count && set.entries[at].info.name != name) ++at;
    if (at == set.rule_count) {
      set.unknown_name = name;
      continue;
    }
    for (--set.rule_count; at < set.rule_count; ++at) set.entries[at] = set.entries[at + 1];
  }
  return set;
}

namespace dsl {

/// Where `pattern` matches, put `result`: an expression, or a lambda that builds a node.
template <text Name, detail::part Pattern, detail::part Result>
constexpr auto rule(const Pattern& pattern, const Result& result,
                    std::source_location where = std::source_location::current()) {
  return detail::define_rule(
      {{Name.letters, sizeof Name.letters - 1}, where.file_name(), where.line()},
      detail::name_id<Name>, pattern, result);
}

// Only to report the missing name.
template <detail::part Pattern, detail::part Result>
constexpr auto rule(const Pattern& pattern, const Result& result) {
  static_cast<void>(&detail::error_unnamed_rule<Pattern>);
  return detail::define_rule({}, 0, pattern, result);
}

}  // namespace dsl
}  // namespace graft
