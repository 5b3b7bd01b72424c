// Writes a formula as SMT-LIB. Gates are named by number, so no text of a user's becomes a symbol.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <graft/check/detail/formula.hpp>
#include <graft/check/semantics.hpp>

namespace graft::detail::check {

inline std::string decimal(std::uint64_t number) {
  std::string out;
  detail::append_digits(out, number);
  return out;
}

inline std::string wire_name(wire at) {
  if (at <= formula::yes) return at == formula::yes ? "true" : "false";
  return 'g' + decimal(static_cast<std::uint64_t>(at));
}

// `(head first second...)`
inline std::string applied(std::string_view head, std::initializer_list<std::string_view> parts) {
  std::string out = "(";
  out += head;
  for (const std::string_view part : parts) (out += ' ') += part;
  return out += ')';
}

inline std::string smt_comment(std::string_view words) {
  std::string out = "; ";
  for (const char letter : words) out += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
  return out += '\n';
}

class smt_writer {
 public:
  smt_writer(const formula& gates, const semantic_settings& settings)
      : gates_(gates), settings_(settings) {}

  // Declares every gate, and asserts the assumptions.
  std::string script() {
    for (wire at = formula::yes + 1; at < gates_.size(); ++at) {
      const formula_node& node = gates_[at];
      if (node.what == gate::unknown) {
        out_ += applied("declare-const", {wire_name(at), sort(node.type)});
        out_ += node.name.empty() ? "\n" : ' ' + smt_comment(node.name);
      } else {
        const std::string body = term(at);
        (out_ += applied("define-fun", {wire_name(at), "()", sort(node.type), body})) += '\n';
      }
    }
    for (std::size_t i = 0; i < gates_.assumptions.size(); ++i)
      (out_ += applied("assert", {wire_name(gates_.assumptions[i])})) += '\n';
    return out_;
  }

  // The SMT-LIB logic of the script. A user's text may be of any theory.
  std::string_view logic() const {
    bool floats = false;
    for (wire at = 0; at < gates_.size(); ++at) {
      if (gates_[at].what >= gate::written_value) return "ALL";
      floats = floats || gates_[at].type.is_float();
    }
    if (settings_.numbers == number_model::unbounded) return floats ? "ALL" : "QF_NIA";
    return floats ? "QF_BVFP" : "QF_BV";  // a float literal is written by its bits
  }

  // Whether the script needs a bitwise operator on unbounded integers.
  bool is_incomplete() const { return incomplete_; }

 private:
  bool is_vector(scalar_type type) const {
    return type.is_integer() && settings_.numbers != number_model::unbounded;
  }

  static std::string float_shape(scalar_type type) {
    return type.bits == 64 ? "11 53" : type.bits == 32 ? "8 24" : "5 11";
  }

  std::string sort(scalar_type type) const {
    if (type.is_boolean()) return "Bool";
    if (type.is_float()) return applied("_ FloatingPoint", {float_shape(type)});
    return is_vector(type) ? applied("_ BitVec", {decimal(type.bits)}) : "Int";
  }

  static std::string vector_literal(std::int64_t value, unsigned bits) {
    const std::uint64_t held = static_cast<std::uint64_t>(value) & ~std::uint64_t{0} >> (64 - bits);
    return applied("_", {"bv" + decimal(held), decimal(bits)});
  }

  static std::string to_float(scalar_type type, std::string_view from) {
    return applied(applied("_ to_fp", {float_shape(type)}), {"RNE", from});
  }

  std::string literal(std::int64_t value, scalar_type type) const {
    const auto bits = static_cast<std::uint64_t>(value);
    if (type.is_boolean()) return value != 0 ? "true" : "false";
    if (type.is_float())
      return to_float(type, applied("(_ to_fp 11 53)", {vector_literal(value, 64)}));
    if (is_vector(type)) return vector_literal(value, type.bits);
    return value < 0 && type.is_signed() ? applied("-", {decimal(0 - bits)}) : decimal(bits);
  }

  static std::string extended(wire from, scalar_type type, unsigned more) {
    return applied(applied(type.is_signed() ? "_ sign_extend" : "_ zero_extend", {decimal(more)}),
                   {wire_name(from)});
  }

  std::string resized(wire from, scalar_type to) const {
    const scalar_type type = gates_.type_of(from);
    std::string name = wire_name(from);
    if (to.is_float()) return to_float(to, name);
    if (type.is_boolean()) {
      const bool one_signed_bit = to.is_signed() && to.bits == 1;
      return applied("ite", {name, literal(one_signed_bit ? -1 : 1, to), literal(0, to)});
    }
    if (!is_vector(type))
      return to.is_boolean() ? applied("= 1", {applied("mod", {name, "2"})}) : name;
    if (to.bits >= type.bits && !to.is_boolean()) return extended(from, type, to.bits - type.bits);
    std::string low = applied(applied("_ extract", {decimal(to.bits - 1U), "0"}), {name});
    return to.is_boolean() ? applied("= #b1", {low}) : low;
  }

  // The names for unbounded integers, signed vectors, unsigned vectors and floats.
  std::string_view function_for(gate what, scalar_type type) {
    struct names {
      gate what;
      const char* by_type[4];
    };
    static constexpr names table[] = {{gate::negation, {"not", "not", "not", "not"}},
                                      {gate::both, {"and", "and", "and", "and"}},
                                      {gate::either, {"or", "or", "or", "or"}},
                                      {gate::choice, {"ite", "ite", "ite", "ite"}},
                                      {gate::same, {"=", "=", "=", "="}},
                                      {gate::less, {"<", "bvslt", "bvult", "fp.lt"}},
                                      {gate::at_most, {"<=", "bvsle", "bvule", "fp.leq"}},
                                      {gate::add, {"+", "bvadd", "bvadd", "fp.add RNE"}},
                                      {gate::subtract, {"-", "bvsub", "bvsub", "fp.sub RNE"}},
                                      {gate::multiply, {"*", "bvmul", "bvmul", "fp.mul RNE"}},
                                      {gate::quotient, {"div", "bvsdiv", "bvudiv", "fp.div RNE"}},
                                      {gate::remainder, {"mod", "bvsrem", "bvurem", ""}},
                                      {gate::bit_and, {"", "bvand", "bvand", ""}},
                                      {gate::bit_or, {"", "bvor", "bvor", ""}},
                                      {gate::bit_xor, {"", "bvxor", "bvxor", ""}},
                                      {gate::shift_left, {"", "bvshl", "bvshl", ""}},
                                      {gate::shift_right, {"", "bvashr", "bvlshr", ""}},
                                      {gate::float_equal, {"", "", "", "fp.eq"}},
                                      {gate::float_negate, {"", "", "", "fp.neg"}},
                                      {gate::float_abs, {"", "", "", "fp.abs"}},
                                      {gate::float_min, {"", "", "", "fp.min"}},
                                      {gate::float_max, {"", "", "", "fp.max"}},
                                      {gate::float_fma, {"", "", "", "fp.fma RNE"}}};
    const int column = type.is_float() ? 3 : !is_vector(type) ? 0 : type.is_signed() ? 1 : 2;
    std::string_view found;
    for (const names& row : table) {
      if (row.what == what) found = row.by_type[column];
    }
    incomplete_ = incomplete_ || found.empty();
    return found;
  }

  // The operation is done again with room to spare.
  std::string overflow(const formula_node& node) {
    const auto what = static_cast<gate>(node.value);
    const scalar_type type = gates_.type_of(node.inputs[0]);
    const std::string first = wire_name(node.inputs[0]);
    const std::string second = wire_name(node.inputs[1]);
    if (what == gate::quotient) {
      const auto least = static_cast<std::int64_t>(std::uint64_t{1} << (type.bits - 1U));
      return applied("and", {applied("=", {first, literal(least, type)}),
                             applied("=", {second, literal(-1, type)})});
    }
    const unsigned more = what == gate::multiply ? type.bits : 1;
    const std::string_view function = function_for(what, type);
    const std::string widen =
        applied(type.is_signed() ? "_ sign_extend" : "_ zero_extend", {decimal(more)});
    return applied("distinct", {applied(widen, {applied(function, {first, second})}),
                                applied(function, {extended(node.inputs[0], type, more),
                                                   extended(node.inputs[1], type, more)})});
  }

  std::string as_operand(wire at) const {
    const bool is_bit = settings_.has_vectors() && gates_.type_of(at).is_boolean();
    return is_bit ? resized(at, uint_type(1)) : wire_name(at);
  }

  smt_meaning meaning_of(const formula_node& node, scalar_type type) const {
    smt_call call{node.name, type, {}, {}, {}};
    const wire* argument = gates_.arguments.data() + node.inputs[0];
    for (int i = 0; i < node.inputs[1]; ++i, argument += 2) {
      call.types.push_back(gates_.type_of(*argument));
      call.operands.push_back(as_operand(*argument));
      call.poison.push_back(wire_name(argument[1]));
    }
    const meaning& given = settings_.meanings[node.value];
    if (given.kind == meaning_kind::field) {
      call.field = wire_name(argument[0]);
      call.value = as_operand(argument[1]);
      call.other = as_operand(argument[2]);
    }
    if (given.write != nullptr) return given.write(call);
    return {call.format(given.value), call.format(given.defined), call.format(given.poison)};
  }

  std::string written(const formula_node& node) const {
    const bool is_value = node.what == gate::written_value;
    smt_meaning given = meaning_of(node, is_value ? node.type : gates_.type_of(node.inputs[2]));
    if (node.what == gate::written_poison) return given.poison.empty() ? "false" : given.poison;
    if (node.what == gate::written_alternative)
      return given.alternative.empty() ? "false" : given.alternative;
    const bool is_field = settings_.meanings[node.value].kind == meaning_kind::field;
    if (given.value.empty() && !is_field) return literal(0, node.type);
    if (given.value.empty() && is_value)
      return wire_name(gates_.arguments.data()[node.inputs[0] + 2 * node.inputs[1] + 1]);
    if (!is_value) return given.defined.empty() ? "true" : given.defined;
    const bool is_bit = settings_.has_vectors() && node.type.is_boolean() && node.inputs[2] == 0;
    return is_bit ? applied("= #b1", {given.value}) : given.value;
  }

  std::string term(wire at) {
    const formula_node& node = gates_[at];
    if (node.what == gate::literal) return literal(node.value, node.type);
    if (node.what == gate::resize) return resized(node.inputs[0], node.type);
    if (node.what == gate::overflows) return overflow(node);
    if (node.what >= gate::written_value) return written(node);
    const std::string_view function = function_for(node.what, gates_.type_of(node.inputs[0]));
    const std::string first = wire_name(node.inputs[0]);
    const std::string second = wire_name(node.inputs[1]);
    if (node.what == gate::choice || node.what == gate::float_fma)
      return applied(function, {first, second, wire_name(node.inputs[2])});
    if (node.what == gate::negation || node.what == gate::float_negate ||
        node.what == gate::float_abs) {
      return applied(function, {first});
    }
    return applied(function, {first, second});
  }

  const formula& gates_;
  const semantic_settings& settings_;
  std::string out_;
  bool incomplete_ = false;
};

}  // namespace graft::detail::check
