// The worklist on instructions with no result, several results and regions.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <graft/rewrite/worklist.hpp>

#include "support/catch.hpp"

namespace several_results_tests {

using namespace graft::dsl;
using namespace graft::placeholders;

inline constexpr graft::op<"divmod", 2> divmod;
inline constexpr graft::op<"second", 1> second;
inline constexpr graft::op<"print", 1> print;
inline constexpr graft::op<"results", graft::variadic, graft::multiple_results> results;

// `first` and `second` are the results of a `divmod`, and no instructions. Nor is a `list`.
enum class Op { input, constant, add, divmod, first, second, print, block, list };
using Id = std::size_t;
inline constexpr Id nowhere = ~Id{0};

struct Node {
  Op op;
  std::vector<Id> operands;
  std::string type;  // a letter for each result
  std::int64_t number = 0;
  Id parent = nowhere;  // the block that holds it
  bool erased = false;
};

// Instructions have no order here: the tests look only at what is left, and what that uses.
struct Code {
  std::vector<Node> nodes;

  Id add(const Node& node) {
    nodes.push_back(node);
    const Id made = nodes.size() - 1;
    if (node.op == Op::divmod) {
      nodes.push_back({Op::first, {made}, "q"});
      nodes.push_back({Op::second, {made}, "r"});
    }
    return made;
  }
  Id constant(std::int64_t number) { return add({Op::constant, {}, "q", number}); }

  bool is_instruction(Id id) const {
    const Op op = nodes[id].op;
    return !nodes[id].erased && op != Op::input && op != Op::first && op != Op::second &&
           op != Op::list;
  }
  std::vector<Id> instructions() const {
    std::vector<Id> all;
    for (Id id = 0; id < nodes.size(); ++id) {
      if (is_instruction(id)) all.push_back(id);
    }
    return all;
  }
};

struct traits {
  using node = Id;
  using type = std::string;
  using kinds = graft::kinds<graft::kind<graft::ops::constant, Op::constant>,
                             graft::kind<graft::ops::add, Op::add>, graft::kind<divmod, Op::divmod>,
                             graft::kind<second, Op::second>, graft::kind<print, Op::print>,
                             graft::kind<results, Op::list>>;
  static constexpr bool pure = true;
  static constexpr bool hash_consed = true;
  static constexpr bool duplicates_constants = true;
  static constexpr bool replaces_instructions = true;

  Code* code;
  std::size_t* kind_tests;

  Node& at(Id id) const {
    REQUIRE_FALSE(code->nodes[id].erased);
    return code->nodes[id];
  }
  Op kind(Id id) const { return at(id).op; }
  bool is_kind(Op op, Id id) const { return ++*kind_tests, kind(id) == op; }
  std::size_t arity(Id id) const { return at(id).operands.size(); }
  Id operand(Id id, std::size_t index) const { return at(id).operands[index]; }
  bool same_payload(Id one, Id other) const { return at(one).number == at(other).number; }
  static Id identity(Id id) { return id; }
  std::int64_t value_of(Id id) const { return at(id).number; }
  type type_of(Id id) const { return at(id).type; }
  static type type_at(const type& joint, std::size_t index) { return joint.substr(index, 1); }

  Id make_constant(std::int64_t number, const graft::site<Id, type>& where) const {
    return code->add({Op::constant, {}, where.type, number});
  }
  Id build(Op op, std::span<Id> operands, const graft::site<Id, type>& where) const {
    type made = op == Op::add ? where.type : "";
    for (const Id part : operands) made += op == Op::list ? type_of(part) : "";
    return code->add({op, {operands.begin(), operands.end()}, made});
  }
  Id rebuild(Id id, std::span<Id> operands) const {
    return build(kind(id), operands, {id, type_of(id)});
  }
  bool can_replace(Id root, Id result) const { return type_of(root) == type_of(result); }

  std::size_t checkpoint() const { return code->nodes.size(); }
  void rollback(std::size_t point) const { code->nodes.resize(point); }
  void for_each_new(std::size_t point, const auto& function) const {
    for (const Id id : code->instructions()) {
      if (id >= point) function(id);
    }
  }

  Id definition(Id value) const {
    return kind(value) == Op::first || kind(value) == Op::second ? operand(value, 0) : value;
  }
  void for_each_user(Id id, const auto& function) const {
    for (const Id user : code->instructions()) {
      for (const Id used : at(user).operands) {
        if (used == id || definition(used) == id) function(user);
      }
    }
  }
  std::size_t use_count(Id id) const {
    std::size_t count = 0;
    for_each_user(id, [&](Id) { ++count; });
    return count;
  }
  void for_each_operand(Id id, const auto& function) const {
    for (const Id used : at(id).operands) function(definition(used));
  }
  void for_each_result(Id id, const auto& function) const {
    if (kind(id) == Op::divmod) function(id + 1), function(id + 2);
  }
  void for_each_nested(Id id, const auto& function) const {
    for (const Id nested : code->instructions()) {
      if (at(nested).parent == id) function(nested);
    }
  }

  void replace_uses(Id id, Id replacement) const {
    if (kind(replacement) == Op::list) {
      for (std::size_t i = 0; i < arity(replacement); ++i)
        replace_uses(id + 1 + i, operand(replacement, i));
      return;
    }
    for (const Id user : code->instructions())
      std::ranges::replace(at(user).operands, id, replacement);
  }
  bool is_removable(Id id) const {
    bool prints = kind(id) == Op::print;
    for_each_nested(id, [&](Id nested) { prints = prints || kind(nested) == Op::print; });
    return !prints;
  }
  void erase(Id id) const {
    for_each_nested(id, [&](Id nested) { at(nested).erased = true; });
    at(id).erased = true;
  }
};

inline constexpr auto rules = graft::rules(
    rule<"too-few">(divmod(x, c0), results(x + 1)), rule<"by-one">(divmod(x, 1), results(x, 0)),
    rule<"by-itself">(divmod(x, x), results(1, 0)), rule<"even">(second(divmod(x + x, 2)), 0),
    rule<"silent">(print(7), results()));

struct fixture : Code {
  Id input = add({Op::input, {}, "q"});
  std::size_t kind_tests = 0;

  Id show(Id value, Id parent = nowhere) { return add({Op::print, {value}, "", 0, parent}); }
  const Node& shown_by(Id id) const { return nodes[nodes[id].operands[0]]; }
  graft::in_place_result simplify() {
    return graft::rewrite_in_place<rules>(instructions(), traits{this, &kind_tests});
  }
};

TEST_CASE("a rule replaces all results at once, after one whose result is refused") {
  fixture code;
  const Id both = code.add({Op::divmod, {code.input, code.constant(1)}, "qr"});
  const Id quotient = code.show(both + 1);
  const Id remainder = code.show(both + 2);
  CHECK(code.simplify().steps == 1);
  CHECK(code.shown_by(quotient).op == Op::input);
  CHECK(code.shown_by(remainder).op == Op::constant);
  CHECK(code.shown_by(remainder).type == "r");
  CHECK(code.instructions().size() == 3);
  CHECK(code.kind_tests != 0);
}

TEST_CASE("a repeated capture takes equal constants that are two instructions") {
  for (const std::int64_t divisor : {5, 6}) {
    fixture code;
    const Id dividend = code.constant(5);
    const Id quotient =
        code.show(code.add({Op::divmod, {dividend, code.constant(divisor)}, "qr"}) + 1);
    code.simplify();
    CHECK(code.shown_by(quotient).op == (divisor == 5 ? Op::constant : Op::first));
  }
}

TEST_CASE("a rule replaces one result, and the instruction stays while another is used") {
  for (const bool shows_quotient : {false, true}) {
    fixture code;
    const Id twice = code.add({Op::add, {code.input, code.input}, "q"});
    const Id both = code.add({Op::divmod, {twice, code.constant(2)}, "qr"});
    const Id remainder = code.show(both + 2);
    if (shows_quotient) code.show(both + 1);
    CHECK(code.simplify().steps == 1);
    CHECK(code.shown_by(remainder).op == Op::constant);
    CHECK(code.is_instruction(both) == shows_quotient);
    CHECK(code.is_instruction(twice) == shows_quotient);
  }
}

TEST_CASE("a rule erases an effect, and then its block goes with all that only it used") {
  for (const std::int64_t number : {7, 8}) {
    fixture code;
    const Id outside = code.constant(number);
    const Id block = code.add({Op::block, {}, ""});
    code.show(outside, block);
    const Id inside = code.add({Op::add, {outside, outside}, "q", 0, block});
    code.nodes[block].operands.push_back(inside);  // as if it were yielded
    CHECK(code.simplify().erased == (number == 7 ? 4 : 0));
    CHECK(code.instructions().size() == (number == 7 ? 0 : 4));
  }
}

}  // namespace several_results_tests
