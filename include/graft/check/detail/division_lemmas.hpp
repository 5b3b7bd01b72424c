// Facts about division by an unknown integer, which solvers rarely find by themselves.
//
// Such proofs turn on one step: a multiple of the divisor that is not 0 is at least as large as the
// divisor. It is stated for small sums of the quotients and cofactors at hand. Every lemma holds
// for all integers, so none can make a wrong rule pass.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <graft/check/detail/smt_writer.hpp>

namespace graft::detail::check {

class division_lemmas {
 public:
  explicit division_lemmas(const formula& gates) {
    for (wire at = 0; at < gates.size(); ++at) {
      const formula_node& node = gates[at];
      if ((node.what == gate::quotient || node.what == gate::remainder) &&
          gates[node.inputs[1]].what != gate::literal && node.type.is_integer()) {
        divisions_.push_back({node.inputs[0], node.inputs[1]});
        products_.push_back({node.inputs[1], divisions_.back().part("div")});
      } else if (node.what == gate::multiply) {
        for (int i = 0; i < 2; ++i)
          products_.push_back({node.inputs[i], wire_name(node.inputs[1 - i])});
      }
    }
  }

  std::string script() {
    std::vector<std::string> done;
    for (const division& one : divisions_) {
      if (add_new(done, wire_name(one.divisor))) write_for(one.divisor);
    }
    return out_.empty() ? out_ : smt_comment("true of all integers") + out_;
  }

 private:
  struct division {
    wire dividend;
    wire divisor;

    std::string part(const char* function) const {
      return applied(function, {wire_name(dividend), wire_name(divisor)});
    }
  };

  struct scaling {
    wire scaled;
    std::string scale;
  };

  // Their sums grow with the cube of this.
  static constexpr std::size_t max_factors = 7;

  static bool add_new(std::vector<std::string>& list, const std::string& item) {
    for (const std::string& known : list) {
      if (known == item) return false;
    }
    list.push_back(item);
    return true;
  }

  void write_for(wire divisor) {
    const std::string name = wire_name(divisor);
    std::vector<std::string> factors;
    for (const division& one : divisions_) {
      if (one.divisor != divisor || !add_new(factors, one.part("div"))) continue;
      const std::string whole =
          applied("+", {applied("*", {name, one.part("div")}), one.part("mod")});
      state(
          applied("or", {applied("= 0", {name}), applied("=", {wire_name(one.dividend), whole})}));
    }
    const std::size_t quotients = factors.size();
    factors.emplace_back("1");
    for (const scaling& one : products_) {
      if (one.scaled == divisor) add_new(factors, one.scale);
      for (const division& inner : divisions_) {
        if (inner.divisor != divisor || inner.dividend != one.scaled) continue;
        // A multiple of a multiple of the divisor.
        const std::string factor = applied("*", {one.scale, inner.part("div")});
        if (!add_new(factors, factor)) continue;
        const std::string whole = applied("*", {one.scale, wire_name(one.scaled)});
        state(applied("or", {applied("= 0", {name}), applied("distinct 0", {inner.part("mod")}),
                             applied("=", {whole, applied("*", {name, factor})})}));
      }
    }
    if (factors.size() > max_factors) factors.resize(max_factors);
    for (std::size_t i = 0; i < quotients && i < factors.size(); ++i)
      write_sums(name, factors, i + 1, factors[i], applied("*", {name, factors[i]}), 2);
  }

  // `product` is the divisor times `sum`, multiplied out.
  void write_sums(const std::string& divisor, const std::vector<std::string>& factors,
                  std::size_t next, const std::string& sum, const std::string& product, int more) {
    state("(let ((k " + sum + ") (d " + divisor + ") (p " + product +
          ")) (and (=> (= k 0) (= p 0))" + " (=> (> k 0) (ite (> d 0) (>= p d) (<= p d)))" +
          " (=> (< k 0) (ite (> d 0) (<= p (- d)) (>= p (- d))))))");
    for (; more > 0 && next < factors.size(); ++next) {
      const std::string multiple = applied("*", {divisor, factors[next]});
      for (const char* sign : {"+", "-"}) {
        write_sums(divisor, factors, next + 1, applied(sign, {sum, factors[next]}),
                   applied(sign, {product, multiple}), more - 1);
      }
    }
  }

  void state(const std::string& fact) { (out_ += applied("assert", {fact})) += '\n'; }

  std::vector<division> divisions_;
  std::vector<scaling> products_;
  std::string out_;
};

}  // namespace graft::detail::check
