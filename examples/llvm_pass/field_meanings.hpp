// What LLVM's flags and predicates mean, in SMT-LIB.
#pragma once

#include <string>
#include <string_view>

#include <graft/adapt/llvm_dsl.hpp>
#include <graft/check/semantics.hpp>

namespace llvm_pass::smt {

namespace own = graft::llvm_dsl;
using graft::llvm_flags;
using graft::llvm_predicate;
using graft::smt_call;
using graft::smt_meaning;

// An instruction wraps if computing it with more bits gives another number.
inline std::string wraps(std::string_view name, bool is_signed) {
  if (name == "<<")
    return std::string("(distinct (") + (is_signed ? "bvashr" : "bvlshr") +
           " (bvshl $0 $1) $1) $0)";
  if (name != "+" && name != "-" && name != "*") return {};
  const auto wide = [&](const std::string& term) {
    return std::string(is_signed ? "((_ sign_extend " : "((_ zero_extend ") +
           (name == "*" ? "$w0) " : "1) ") + term + ')';
  };
  const std::string op = name == "+" ? "(bvadd " : name == "-" ? "(bvsub " : "(bvmul ";
  return "(distinct " + op + wide("$0") + ' ' + wide("$1") + ") " + wide(op + "$0 $1)") + ')';
}

inline std::string cuts_off(const smt_call& call, bool is_signed) {
  const int lost = call.types[0].bits - call.type.bits;
  if (lost <= 0) return {};
  return std::string("(distinct $0 ((_ ") + (is_signed ? "sign" : "zero") + "_extend " +
         std::to_string(lost) + ") ((_ extract " + std::to_string(call.type.bits - 1) + " 0) $0)))";
}

// Where the flag gives poison on an integer instruction. Empty if that cannot have the flag.
inline std::string integer_poison(llvm_flags flag, const smt_call& call) {
  const std::string_view name = call.name;
  switch (flag) {
    case llvm_flags::nsw:
    case llvm_flags::nuw:
      return name == "trunc" ? cuts_off(call, flag == llvm_flags::nsw)
                             : wraps(name, flag == llvm_flags::nsw);
    case llvm_flags::exact:
      if (name == "/") return "(distinct (bvsrem $0 $1) (_ bv0 $w))";
      if (name == "udiv") return "(distinct (bvurem $0 $1) (_ bv0 $w))";
      return name == ">>" || name == "lshr" ? "(distinct (bvshl (bvlshr $0 $1) $1) $0)" : "";
    case llvm_flags::disjoint:
      return name == "|" ? "(distinct (bvand $0 $1) (_ bv0 $w))" : "";
    case llvm_flags::nneg:
      return name == "zext" || name == "uitofp" ? "(bvslt $0 (_ bv0 $w0))" : "";
    case llvm_flags::poison_arg:
      if (name == "abs") return "(and (= $0 (bvneg $0)) (distinct $0 (_ bv0 $w)))";
      return name == "ctlz" || name == "cttz" ? "(= $0 (_ bv0 $w))" : "";
    default:
      return {};
  }
}

inline std::string real_poison(llvm_flags flag, const smt_call& call) {
  if (flag == llvm_flags::nnan || flag == llvm_flags::ninf) {
    const std::string test = flag == llvm_flags::nnan ? " (fp.isNaN " : " (fp.isInfinite ";
    std::string any = "(or false" + (call.type.is_float() ? test + "$v)" : "");
    // A select ignores the arm that it does not choose.
    for (std::size_t i = 0; i < call.types.size() && call.name != "select"; ++i) {
      if (call.types[i].is_float()) any += test + call.operands[i] + ')';
    }
    return any + ')';
  }
  if (flag < llvm_flags::arcp) return {};
  // The other flags permit rewrites that no formula describes. So a proof gains nothing from one,
  // and must hold if it gives poison too, which keeps a result from making one up. SMT-LIB leaves
  // this conversion of NaN open: each bit of it says which of the two it is for one flag.
  return "(distinct (_ bv0 16) (bvand ((_ fp.to_ubv 16) RNE (_ NaN 8 24)) (_ bv" +
         std::to_string(static_cast<unsigned>(flag)) + " 16)))";
}

// Among floats a boolean is a `Bool`, which is written as a name. Among bit-vectors it is a bit.
inline bool is_plain_bool(const smt_call& call, std::size_t index) {
  return call.types[index].is_boolean() && !call.operands[index].starts_with('(');
}

// Adds what the flag does where `is_set` holds.
inline void add_flag(smt_meaning& all, llvm_flags flag, const std::string& is_set,
                     const smt_call& call) {
  if (call.types.empty()) return;
  const bool is_fast = (flag & llvm_flags::fast) != llvm_flags::none;
  if (is_fast != call.types.back().is_float() || call.name == "fptosi" || call.name == "fptoui")
    return;
  if (!is_fast && is_plain_bool(call, 0)) return;
  const std::string poison = is_fast ? real_poison(flag, call) : integer_poison(flag, call);
  if (!poison.empty()) {
    all.poison = "(or " + (all.poison.empty() ? "false" : all.poison) + " (and " + is_set + ' ' +
                 call.format(poison) + "))";
  }
  if (flag != llvm_flags::nsz || !call.type.is_float()) return;
  // The sign of a zero operand is open too, and with it that of these two results.
  const bool takes_sign = call.name == "fdiv" || call.name == "copysign";
  all.alternative = call.format("(and " + is_set + " (= $o (fp.neg $v)) (or (fp.isZero $v) " +
                                (takes_sign ? "(fp.isZero $1)" : "false") + "))");
}

template <llvm_flags Flag>
smt_meaning tested_flag(const smt_call& call) {
  smt_meaning found;
  add_flag(found, Flag, "true", call);
  return found;
}

template <llvm_flags Flag>
smt_meaning one_flag(const smt_call& call) {
  smt_meaning found;
  add_flag(found, Flag, call.field, call);
  return found;
}

inline std::string number(auto value) {
  return "(_ bv" + std::to_string(static_cast<unsigned>(value)) + " 64)";
}
inline std::string has_bits(const std::string& set, auto bits) {
  return "(distinct (bvand " + set + ' ' + number(bits) + ") (_ bv0 64))";
}

inline smt_meaning all_flags(const smt_call& call) {
  smt_meaning found;
  for (unsigned flag = 1; flag <= static_cast<unsigned>(llvm_flags::reassoc); flag *= 2)
    add_flag(found, static_cast<llvm_flags>(flag), has_bits(call.field, flag), call);
  return found;
}

struct integer_predicate {
  llvm_predicate own;
  std::string_view tag;
  std::string_view function;
};
inline constexpr integer_predicate integer_predicates[] = {
    {llvm_predicate::eq, "==", "="},       {llvm_predicate::ne, "!=", "distinct"},
    {llvm_predicate::ugt, "ugt", "bvugt"}, {llvm_predicate::uge, "uge", "bvuge"},
    {llvm_predicate::ult, "ult", "bvult"}, {llvm_predicate::ule, "ule", "bvule"},
    {llvm_predicate::sgt, ">", "bvsgt"},   {llvm_predicate::sge, ">=", "bvsge"},
    {llvm_predicate::slt, "<", "bvslt"},   {llvm_predicate::sle, "<=", "bvsle"}};

inline std::string holds(const std::string& how, const std::string& first,
                         const std::string& second, bool are_real) {
  const std::string both = ' ' + first + ' ' + second + ')';
  if (are_real) {
    return "(ite (fp.eq" + both + ' ' + has_bits(how, llvm_predicate::oeq) + " (ite (fp.gt" + both +
           ' ' + has_bits(how, llvm_predicate::ogt) + " (ite (fp.lt" + both + ' ' +
           has_bits(how, llvm_predicate::olt) + ' ' + has_bits(how, llvm_predicate::uno) + ")))";
  }
  std::string any = "(or";
  for (const integer_predicate& one : integer_predicates) {
    any.append(" (and (= ").append(how).append(" ").append(number(one.own)).append(") (");
    any.append(one.function).append(both).append(")");
  }
  return any + ')';
}

inline smt_meaning by_predicate(const smt_call& call) {
  if (call.name == "fcmp") {
    if (!call.types[0].is_float()) return {.defined = "false"};
    return {holds(call.field, call.operands[0], call.operands[1], true),
            "(bvule " + call.field + ' ' + number(llvm_predicate::always) + ')'};
  }
  for (const integer_predicate& one : integer_predicates) {
    if (one.tag != call.name) continue;
    return {holds(call.field, call.operands[0], call.operands[1], false),
            "(= " + call.field + ' ' + number(one.own) + ')'};
  }
  return {};
}

inline smt_meaning compare_constants(const smt_call& call) {
  const bool are_real = call.types[1].is_float();
  const std::string answer = holds(call.operands[0], call.operands[1], call.operands[2], are_real);
  if (is_plain_bool(call, 1)) return {};
  return {are_real ? answer : "(ite " + answer + " #b1 #b0)"};
}

// A table of the function that the rules run.
template <auto Query>
smt_meaning tabulate(const smt_call& call) {
  std::string table;
  const auto last = static_cast<unsigned>(llvm_predicate::sle);
  for (unsigned given = 0; given <= last; ++given) {
    table.append("(ite (= $0 ").append(number(given)).append(") ");
    table.append(number(Query(static_cast<llvm_predicate>(given)))).append(" ");
  }
  return {call.format(table + "$0" + std::string(last + 1, ')'))};
}

// The predicate comes first, since the others speak of the value that it decides.
constexpr graft::semantics with_fields(const graft::semantics& plain) {
  using enum llvm_flags;
  return plain.unspecified(own::fp::cmp)
      .field(own::predicate, by_predicate)
      .field(own::flags, all_flags)
      .field(own::nsw, one_flag<nsw>)
      .field(own::nuw, one_flag<nuw>)
      .field(own::exact, one_flag<exact>)
      .field(own::disjoint, one_flag<disjoint>)
      .field(own::nneg, one_flag<nneg>)
      .field(own::poison_arg, one_flag<poison_arg>)
      .field(own::nnan, one_flag<nnan>)
      .field(own::ninf, one_flag<ninf>)
      .field(own::nsz, one_flag<nsz>)
      .field(own::arcp, one_flag<arcp>)
      .field(own::contract, one_flag<contract>)
      .field(own::afn, one_flag<afn>)
      .field(own::reassoc, one_flag<reassoc>)
      .smt(own::inverse, tabulate<graft::llvm_inverse>)
      .smt(own::swapped, tabulate<graft::llvm_swapped>)
      .smt(own::compared, compare_constants);
}

}  // namespace llvm_pass::smt
