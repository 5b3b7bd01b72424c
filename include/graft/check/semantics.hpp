// What terms mean, for proofs and exhaustive tests of rules.
//
//   inline constexpr auto meanings = graft::unbounded_integers()
//                                        .define(distance(x, y), max(x, y) - min(x, y))
//                                        .guarantee(lower_bound(x), answer <= x);
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <graft/detail/lower/meaning.hpp>
#include <graft/ir/arithmetic.hpp>
#include <graft/ir/print.hpp>
#include <graft/pattern/dsl.hpp>

namespace graft {

namespace placeholders {

/// In a guarantee, what the query gives.
inline constexpr wildcard<"answer"> answer;

}  // namespace placeholders

/// One use of an operator, for a meaning that is written in SMT-LIB.
struct smt_call {
  std::string_view name;
  scalar_type type;
  std::vector<scalar_type> types;     ///< of the operands
  std::vector<std::string> operands;  ///< Among bit-vectors, a boolean is one bit.
  std::vector<std::string> poison;    ///< Whether each operand is poison.

  // Only for the meaning of a field.
  std::string field{};  ///< A `Bool`, or a number of 64 bits.
  std::string value{};  ///< What the node gives without this field.
  std::string other{};  ///< What `smt_meaning::alternative` is asked about.

  /// Fills in `$0` (an operand), `$p0` (its poison), `$w0` (its width) and `$w` (the result's); and
  /// `$f`, `$v` and `$o` for the three above.
  std::string format(std::string_view source) const {
    std::string out;
    for (std::size_t at = 0; at < source.size();) {
      const char letter = source[at++];
      if (letter != '$' || at == source.size()) {
        out += letter;
        continue;
      }
      if (source[at] == 'f' || source[at] == 'v' || source[at] == 'o') {
        out += source[at] == 'f' ? field : source[at] == 'v' ? value : other;
        ++at;
        continue;
      }
      const char what = source[at] == 'p' || source[at] == 'w' ? source[at++] : '\0';
      const bool numbered = at < source.size() && source[at] >= '0' && source[at] <= '9';
      const auto index = numbered ? static_cast<std::size_t>(source[at++] - '0') : operands.size();
      if (what == 'w' && (!numbered || index < operands.size())) {
        detail::append_digits(out, numbered ? types[index].bits : type.bits);
      } else if (index < operands.size()) {
        out += what == 'p' ? poison[index] : operands[index];
      } else {
        out += "no-such-operand";  // the solver then reports an error
      }
    }
    return out;
  }
};

/// SMT-LIB terms. An empty `value` says that the operator does not take these types.
struct smt_meaning {
  std::string value{};    ///< A `Bool` for a comparison.
  std::string defined{};  ///< Where this is false the operator traps, or the query has no answer.
  std::string poison{};   ///< Where the result is poison though no operand is.
  /// Only of a field: where the node is free to give `$o` in place of its value.
  std::string alternative{};
};

/// What `min` and `max` of floats give where an operand is NaN. The last two settle `0.0` against
/// `-0.0` in the same way; under the others either zero may come out.
enum class nan_policy : std::uint8_t {
  any,        ///< A rule must hold under each of those below, for `min` and for `max`.
  ignore,     ///< The other operand, as C's `fmin`.
  propagate,  ///< NaN, as IEEE 754's `minimum`.
  first,      ///< The first operand, as `std::min`.
  second,     ///< The second operand, as x86's `minss`.
};

namespace detail::check {

enum class number_model : std::uint8_t { unbounded, wrapping, trapping, floating };
enum class meaning_kind : std::uint8_t { definition, guarantee, smt, flag, field, unspecified };

struct meaning {
  std::uint64_t id;
  meaning_kind kind;
  int head = 0;  // the call, and after it the body
  smt_meaning (*write)(const smt_call&) = nullptr;
  std::string_view value{};
  std::string_view defined{};
  std::string_view poison{};
  scalar_type holds{};      // of a field: what its C++ type can
  std::string_view name{};  // of a field
};

struct semantic_settings {
  static constexpr int max_types = 8;
  static constexpr int max_meanings = 128;
  static constexpr int max_nodes = 1024;
  static constexpr int max_rest_limit = 12;

  number_model numbers;
  division dividing;
  scalar_type types[max_types];
  int type_count;
  bool has_poison;
  bool eager;
  bool wrapping_folds;
  nan_policy nans;
  std::optional<std::uint8_t> unbounded_width;
  int rest_limit;
  meaning meanings[max_meanings];
  int meaning_count;
  syntax nodes[max_nodes];
  int node_count;
  std::string_view misuse;

  constexpr bool has_vectors() const {
    return numbers == number_model::wrapping || numbers == number_model::trapping;
  }

  // The latest, or -1.
  constexpr int find(std::uint64_t id) const {
    int at = meaning_count - 1;
    while (at >= 0 && meanings[at].id != id) --at;
    return at;
  }

  constexpr bool has_fields() const {
    for (int given = 0; given < meaning_count; ++given) {
      if (meanings[given].kind == meaning_kind::field) return true;
    }
    return false;
  }

  // Whether it is the latest for a field.
  constexpr bool is_field(int given) const {
    return given >= 0 && meanings[given].kind == meaning_kind::field &&
           find(meanings[given].id) == given;
  }

  constexpr void add(const meaning& added) {
    if (meaning_count == max_meanings) {
      misuse = "semantics hold at most 128 meanings";
    } else {
      meanings[meaning_count++] = added;
    }
  }

  template <class Call, class Body>
  constexpr void add(meaning_kind kind, const Call& call, const Body& body) {
    const symbol& subject = resolved::subject_of_call(call.nodes, kind == meaning_kind::definition);
    const auto size = static_cast<int>(Call::size + nodes_in<Body>);
    if (subject.id == 0) {
      misuse = "a meaning is given to a named query, or defines a tag, applied to captures";
    } else if (node_count + size > max_nodes) {
      misuse = "the meanings have more than 1024 nodes";
    } else {
      add({subject.id, kind, node_count});
      write_part(write_part(nodes + node_count, call), body);
      node_count += size;
    }
  }

  constexpr void add(scalar_type type) {
    const bool is_vector = type.is_integer() && type.bits >= 1 && type.bits <= 64;
    // Beside floats, integers are there for conversions.
    const bool suits = numbers == number_model::floating
                           ? (is_vector && type_count != 0) ||
                                 (type.is_float() && (type.bits == 32 || type.bits == 64))
                       : numbers == number_model::unbounded ? type == int_type()
                                                            : is_vector;
    if (!suits && type != bool_type()) {
      misuse = "a type does not suit the semantics";
    } else if (type_count == max_types) {
      misuse = "semantics have at most 8 types";
    } else {
      types[type_count++] = type;
    }
  }
};

template <class T>
concept meaningful = requires { T::symbol->id; } && !is_expression<T>;

// The proofs compute with a field as a guard does, in 64 signed bits.
template <class Field>
concept small_field = meaningful<Field> && sizeof(typename Field::type) < sizeof(std::int64_t) &&
                      (std::integral<typename Field::type> || std::is_enum_v<typename Field::type>);

template <class T>
constexpr scalar_type range_of() {
  if constexpr (std::is_enum_v<T>) return range_of<std::underlying_type_t<T>>();
  if (std::same_as<T, bool>) return bool_type();
  return std::is_signed_v<T> ? int_type(8 * sizeof(T)) : uint_type(8 * sizeof(T));
}

}  // namespace detail::check

/// Each member gives a changed copy. A later meaning replaces an earlier or a ready one.
struct semantics {
  /// Rules are checked for every way to give their patterns these types.
  [[nodiscard]] constexpr semantics also(scalar_type type) const {
    semantics changed = *this;
    changed.settings.add(type);
    return changed;
  }

  /// The convention of `/` and `%`. With `cautious`, terms truncate.
  [[nodiscard]] constexpr semantics dividing(division convention) const {
    semantics changed = *this;
    changed.settings.dividing = convention;
    return changed;
  }

  /// How `min` and `max` treat NaN. The default is `nan_policy::any`.
  [[nodiscard]] constexpr semantics with_nan_policy(nan_policy policy) const {
    semantics changed = *this;
    changed.settings.nans = policy;
    return changed;
  }

  /// What `bits_of` answers for unbounded integers. They still do not overflow.
  [[nodiscard]] constexpr semantics with_width(int bits) const {
    semantics changed = *this;
    if (settings.numbers != detail::check::number_model::unbounded) {
      changed.settings.misuse = "only unbounded integers take a width: other types have their own";
    } else if (bits < 1 || bits > std::numeric_limits<std::uint8_t>::max()) {
      changed.settings.misuse = "a width is from 1 to 255 bits";
    } else {
      changed.settings.unbounded_width = std::optional(static_cast<std::uint8_t>(bits));
    }
    return changed;
  }

  /// Rules on lists and chains are checked for rests of up to this many operands in all. The
  /// default is 3.
  [[nodiscard]] constexpr semantics with_rests_up_to(int operands) const {
    semantics changed = *this;
    if (operands < 1 || operands > state::max_rest_limit) {
      changed.settings.misuse = "rests are checked for up to 1 to 12 operands";
    } else {
      changed.settings.rest_limit = operands;
    }
    return changed;
  }

  /// Wildcards may be poison, which spreads to whatever uses it. A result may replace poison.
  [[nodiscard]] constexpr semantics with_poison() const { return with(&state::has_poison); }
  /// `select`, `&&` and `||` trap if any operand does, as in an SSA form.
  [[nodiscard]] constexpr semantics eager() const { return with(&state::eager); }
  /// For an IR whose arithmetic wraps in guards and folds, where the ready ones decline.
  [[nodiscard]] constexpr semantics wrapping_folds() const { return with(&state::wrapping_folds); }

  /// The value of a tag or a query. `value.when(condition)` is undefined elsewhere. The last
  /// operand of a variadic tag may be a rest: `define(sum(xs), plus(xs))`, where `plus` is a chain.
  template <detail::is_expression Call, detail::part Value>
  [[nodiscard]] constexpr semantics define(const Call& call, const Value& value) const {
    semantics changed = *this;
    changed.settings.add(detail::check::meaning_kind::definition, call, value);
    return changed;
  }

  /// What holds of a query's `answer` and its arguments whenever it has one.
  template <detail::is_expression Call, detail::part Condition>
  [[nodiscard]] constexpr semantics guarantee(const Call& call, const Condition& condition) const {
    semantics changed = *this;
    changed.settings.add(detail::check::meaning_kind::guarantee, call, condition);
    return changed;
  }

  /// The meaning of a tag or a query in SMT-LIB, with the words of `smt_call::format`.
  template <detail::check::meaningful Subject>
  [[nodiscard]] constexpr semantics smt(Subject /*subject*/, std::string_view value,
                                        std::string_view defined = {},
                                        std::string_view poison = {}) const {
    return with({Subject::symbol->id, kind::smt, 0, nullptr, value, defined, poison});
  }
  template <detail::check::meaningful Subject>
  [[nodiscard]] constexpr semantics smt(Subject /*subject*/,
                                        smt_meaning (*write)(const smt_call&)) const {
    return with({Subject::symbol->id, kind::smt, 0, write});
  }

  /// For `where(x + y, query)`: `write` is given the tested operator and its operands, and gives
  /// the `poison` that such a node has besides.
  template <detail::check::meaningful Query>
  [[nodiscard]] constexpr semantics flag(Query /*query*/,
                                         smt_meaning (*write)(const smt_call&)) const {
    return with({Query::symbol->id, kind::flag, 0, write});
  }

  /// What a field of a payload does to its node, in a pattern and in a result. `write` is given the
  /// operator, its operands and the field. It may give the node more `poison`, another `value` or
  /// an `alternative`, and say in `defined` which values the field can have on a matched node.
  template <detail::check::small_field Field>
  [[nodiscard]] constexpr semantics field(Field /*field*/,
                                          smt_meaning (*write)(const smt_call&)) const {
    return with({.id = Field::symbol->id,
                 .kind = kind::field,
                 .write = write,
                 .holds = detail::check::range_of<typename Field::type>(),
                 .name = Field::name});
  }

  /// The tag may give any value, unless the meaning of a field says which.
  template <op_tag Op>
  [[nodiscard]] constexpr semantics unspecified(Op /*op*/) const {
    return with({Op::symbol->id, kind::unspecified});
  }

  detail::check::semantic_settings settings;

 private:
  using state = detail::check::semantic_settings;
  using kind = detail::check::meaning_kind;

  constexpr semantics with(bool state::* option) const {
    semantics changed = *this;
    changed.settings.*option = true;
    return changed;
  }
  constexpr semantics with(const detail::check::meaning& added) const {
    semantics changed = *this;
    changed.settings.add(added);
    return changed;
  }
};

namespace detail::check {

constexpr semantics semantics_of(number_model numbers, division convention, scalar_type type) {
  semantics made{};
  made.settings.numbers = numbers;
  made.settings.dividing = convention;
  made.settings.rest_limit = 3;
  made.settings.add(type);
  return made;
}

}  // namespace detail::check

/// Nothing overflows. Division is Euclidean, and a divisor of 0 gives 0.
constexpr semantics unbounded_integers() {
  return detail::check::semantics_of(detail::check::number_model::unbounded, division::euclidean,
                                     int_type());
}

/// Overflow wraps. Division truncates, and traps on 0 and on overflow.
constexpr semantics wrapping_bit_vectors(scalar_type type) {
  return detail::check::semantics_of(detail::check::number_model::wrapping, division::truncating,
                                     type);
}

/// Overflow traps too. A rule may remove a trap, and must add none.
constexpr semantics trapping_bit_vectors(scalar_type type) {
  return detail::check::semantics_of(detail::check::number_model::trapping, division::truncating,
                                     type);
}

/// Rounding to nearest. A rule must keep the sign of a zero; all NaNs are one value.
constexpr semantics ieee_floats(scalar_type type = float_type()) {
  return detail::check::semantics_of(detail::check::number_model::floating, division::truncating,
                                     type);
}

}  // namespace graft
