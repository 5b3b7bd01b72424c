// All the words of rules for LLVM IR: those of llvm_ops.hpp, and floating point, flags, predicates
// and value tracking. This header includes nothing of LLVM, so rules can be proved without it.
//
//   using namespace graft::llvm_dsl;
//   rule<"double">((x * 2)[nsw(f)], (x << 1)[nsw(f)])
//   rule<"add-zero">(fp::add(x, 0.0)[nsz(true)], x)
#pragma once

#include <cstdint>
#include <iterator>
#include <string_view>

#include <graft/adapt/llvm_ops.hpp>
#include <graft/pattern/field.hpp>
#include <graft/pattern/op_list.hpp>

namespace graft {

/// A set of an instruction's flags. `poison_arg` is the last argument of `abs`, `ctlz` and `cttz`.
enum class llvm_flags : std::uint16_t {
  none = 0,
  nsw = 1U << 0U,
  nuw = 1U << 1U,
  exact = 1U << 2U,
  disjoint = 1U << 3U,
  nneg = 1U << 4U,
  poison_arg = 1U << 5U,
  nnan = 1U << 6U,
  ninf = 1U << 7U,
  nsz = 1U << 8U,
  arcp = 1U << 9U,
  contract = 1U << 10U,
  afn = 1U << 11U,
  reassoc = 1U << 12U,
  fast = nnan | ninf | nsz | arcp | contract | afn | reassoc,
};

constexpr llvm_flags operator|(llvm_flags first, llvm_flags second) {
  return static_cast<llvm_flags>(static_cast<unsigned>(first) | static_cast<unsigned>(second));
}
constexpr llvm_flags operator&(llvm_flags first, llvm_flags second) {
  return static_cast<llvm_flags>(static_cast<unsigned>(first) & static_cast<unsigned>(second));
}

/// With LLVM's numbers. Those of `fcmp` have a bit each for equal, greater, less and unordered.
// clang-format off
enum class llvm_predicate : std::uint8_t {
  never, oeq, ogt, oge, olt, ole, one, ord, uno, ueq, fugt, fuge, fult, fule, une, always,
  eq = 32, ne, ugt, uge, ult, ule, sgt, sge, slt, sle,
};
// clang-format on

/// Holds where the given one does not.
constexpr llvm_predicate llvm_inverse(llvm_predicate given) {
  using enum llvm_predicate;
  const auto number = static_cast<unsigned>(given);
  if (given <= always) return static_cast<llvm_predicate>(number ^ static_cast<unsigned>(always));
  if (given > sle || given < eq) return given;
  constexpr llvm_predicate inverses[] = {ne, eq, ule, ult, uge, ugt, sle, slt, sge, sgt};
  return inverses[number - static_cast<unsigned>(eq)];
}

/// Says the same of exchanged operands.
constexpr llvm_predicate llvm_swapped(llvm_predicate given) {
  using enum llvm_predicate;
  const auto number = static_cast<unsigned>(given);
  if (given <= always) {
    constexpr unsigned orders = static_cast<unsigned>(one);  // greater and less
    const bool has_one_order = (number & orders) != 0 && (number & orders) != orders;
    return has_one_order ? static_cast<llvm_predicate>(number ^ orders) : given;
  }
  if (given > sle || given < eq) return given;
  constexpr llvm_predicate mirrors[] = {eq, ne, ult, ule, ugt, uge, slt, sle, sgt, sge};
  return mirrors[number - static_cast<unsigned>(eq)];
}

namespace detail {

// In the order of their bits.
inline constexpr std::string_view llvm_flag_names[] = {
    "nsw",  "nuw", "exact", "disjoint", "nneg", "poison_arg", "nnan",
    "ninf", "nsz", "arcp",  "contract", "afn",  "reassoc"};

constexpr llvm_flags llvm_flag_named(std::string_view name) {
  for (unsigned place = 0; place < std::size(llvm_flag_names); ++place) {
    if (llvm_flag_names[place] == name) return static_cast<llvm_flags>(1U << place);
  }
  return llvm_flags::none;
}

// `Ask` is given the traits, their view of the program at the root, and the query's arguments.
template <class Ask>
struct llvm_analysis_query {
  static constexpr bool names_no_capture = true;

  template <class Match, class... Views>
    requires requires(const Match& match) { match.traits(); }
  GRAFT_INLINE constexpr auto operator()(const Match& match, const Views&... views) const {
    if constexpr (requires { match.traits().analysis_at(match.origin()); }) {
      return Ask{}(match.traits(), match.traits().analysis_at(match.origin()), views...);
    } else {
      static_assert(sizeof(Match) == 0,
                    "graft: a query of LLVM's value tracking needs llvm_full_traits or "
                    "llvm_full_reader, in place of llvm_traits or llvm_reader");
      return false;
    }
  }
};

template <text Name, class Ask>
constexpr auto llvm_analysis(Ask /*ask*/) {
  return query<Name>(llvm_analysis_query<Ask>{});
}

template <op_tag auto Op, bool Signed>
struct llvm_fits_query {
  template <class Value>
  constexpr bool operator()(const Value& first, const Value& second) const {
    return Value::in_all_lanes({first, second}, [](auto lane) {
      bool wraps = false;
      if constexpr (Op == ops::add) {
        static_cast<void>(Signed ? lane[0].sadd_ov(lane[1], wraps)
                                 : lane[0].uadd_ov(lane[1], wraps));
      } else if constexpr (Op == ops::sub) {
        static_cast<void>(Signed ? lane[0].ssub_ov(lane[1], wraps)
                                 : lane[0].usub_ov(lane[1], wraps));
      } else {
        static_cast<void>(Signed ? lane[0].smul_ov(lane[1], wraps)
                                 : lane[0].umul_ov(lane[1], wraps));
      }
      return !wraps;
    });
  }
};

}  // namespace detail

namespace llvm_dsl {

using namespace llvm_ops;

/// Write these with their `fp::`, since the C library has most of the names, and `fadd` too.
namespace fp {

inline constexpr op<"fadd", 2, commutative> add;
inline constexpr op<"fsub", 2> sub;
inline constexpr op<"fmul", 2, commutative> mul;
inline constexpr op<"fdiv", 2> div;
inline constexpr op<"frem", 2> rem;
inline constexpr op<"fneg", 1> neg;
/// With any `predicate`. A result must give one.
inline constexpr op<"fcmp", 2, comparison> cmp;

inline constexpr op<"fpext", 1, conversion> extend;
inline constexpr op<"fptrunc", 1, conversion> narrow;
inline constexpr op<"fptosi", 1, conversion> to_signed;
inline constexpr op<"fptoui", 1, conversion> to_unsigned;
inline constexpr op<"sitofp", 1, conversion> from_signed;
inline constexpr op<"uitofp", 1, conversion> from_unsigned;

inline constexpr op<"fabs", 1> abs;
inline constexpr op<"copysign", 2> copysign;
inline constexpr op<"minnum", 2, commutative> minnum;
inline constexpr op<"maxnum", 2, commutative> maxnum;
inline constexpr op<"minimum", 2, commutative> minimum;
inline constexpr op<"maximum", 2, commutative> maximum;
inline constexpr op<"ffma", 3, commutative> fma;
inline constexpr op<"fmuladd", 3, commutative> muladd;
inline constexpr op<"floor", 1> floor;
inline constexpr op<"ceil", 1> ceil;
inline constexpr op<"ftrunc", 1> trunc;
inline constexpr op<"round", 1> round;
inline constexpr op<"roundeven", 1> roundeven;
inline constexpr op<"rint", 1> rint;
inline constexpr op<"nearbyint", 1> nearbyint;
inline constexpr op<"sqrt", 1> sqrt;
inline constexpr op<"fpow", 2> pow;
inline constexpr op<"exp", 1> exp;
inline constexpr op<"exp2", 1> exp2;
inline constexpr op<"log", 1> log;
inline constexpr op<"log2", 1> log2;
inline constexpr op<"log10", 1> log10;
inline constexpr op<"sin", 1> sin;
inline constexpr op<"cos", 1> cos;

}  // namespace fp

// Fields. A value has no flag that its instruction cannot have, and giving it one does nothing.
inline constexpr field<"flags", llvm_flags> flags;
inline constexpr field<"nsw", bool> nsw;
inline constexpr field<"nuw", bool> nuw;
inline constexpr field<"exact", bool> exact;
inline constexpr field<"disjoint", bool> disjoint;
inline constexpr field<"nneg", bool> nneg;
inline constexpr field<"poison_arg", bool> poison_arg;
inline constexpr field<"nnan", bool> nnan;
inline constexpr field<"ninf", bool> ninf;
inline constexpr field<"nsz", bool> nsz;
inline constexpr field<"arcp", bool> arcp;
inline constexpr field<"contract", bool> contract;
inline constexpr field<"afn", bool> afn;
inline constexpr field<"reassoc", bool> reassoc;

/// Of `icmp` and `fp::cmp`. In a result it takes the place of the one that the tag stands for.
inline constexpr field<"predicate", llvm_predicate> predicate;

/// Any integer comparison. Two in one pattern have one predicate, unless their groups differ.
template <text Group>
inline constexpr op_list<Group, ops::eq, ops::ne, ugt, uge, ult, ule, ops::gt, ops::ge, ops::lt,
                         ops::le>
    icmp_in;
inline constexpr auto icmp = icmp_in<"icmp">;

inline constexpr auto inverse =
    query<"inverse">([](llvm_predicate given) { return llvm_inverse(given); });
inline constexpr auto swapped =
    query<"swapped">([](llvm_predicate given) { return llvm_swapped(given); });
/// What a comparison of two constants gives, lane by lane.
inline constexpr auto compared =
    query<"compared">([]<class Value>(llvm_predicate how, const Value& first, const Value& second) {
      return Value::compared(how, first, second);
    });

// Of two constants: whether the operation wraps in no lane.
inline constexpr auto sadd_fits = query<"sadd_fits">(detail::llvm_fits_query<ops::add, true>{});
inline constexpr auto uadd_fits = query<"uadd_fits">(detail::llvm_fits_query<ops::add, false>{});
inline constexpr auto ssub_fits = query<"ssub_fits">(detail::llvm_fits_query<ops::sub, true>{});
inline constexpr auto usub_fits = query<"usub_fits">(detail::llvm_fits_query<ops::sub, false>{});
inline constexpr auto smul_fits = query<"smul_fits">(detail::llvm_fits_query<ops::mul, true>{});
inline constexpr auto umul_fits = query<"umul_fits">(detail::llvm_fits_query<ops::mul, false>{});

// What LLVM's value tracking shows of every lane, where the root is. False means "not known".
inline constexpr auto known_zeros = detail::llvm_analysis<"known_zeros">(
    [](const auto& ir, const auto& at, auto view) { return ir.known_mask(at, view, false); });
inline constexpr auto known_ones = detail::llvm_analysis<"known_ones">(
    [](const auto& ir, const auto& at, auto view) { return ir.known_mask(at, view, true); });
inline constexpr auto sign_bits = detail::llvm_analysis<"sign_bits">(
    [](const auto& ir, const auto& at, auto view) { return ir.sign_bits(at, view); });
inline constexpr auto known_negative = detail::llvm_analysis<"known_negative">(
    [](const auto& ir, const auto& at, auto view) { return ir.known_sign(at, view, true); });
inline constexpr auto known_non_negative = detail::llvm_analysis<"known_non_negative">(
    [](const auto& ir, const auto& at, auto view) { return ir.known_sign(at, view, false); });
inline constexpr auto known_non_zero = detail::llvm_analysis<"known_non_zero">(
    [](const auto& ir, const auto& at, auto view) { return ir.known_non_zero(at, view); });
inline constexpr auto no_common_bits = detail::llvm_analysis<"no_common_bits">(
    [](const auto& ir, const auto& at, auto first, auto second) {
      return ir.no_common_bits(at, first, second);
    });
inline constexpr auto never_nan = detail::llvm_analysis<"never_nan">(
    [](const auto& ir, const auto& at, auto view) { return ir.never_nan(at, view); });

}  // namespace llvm_dsl
}  // namespace graft
