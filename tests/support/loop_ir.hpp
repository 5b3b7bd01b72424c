// A small SSA form to rewrite in place: the body of one loop, with numbers for handles, lists
// of users, and no types. A phi is its first operand in the first turn, and then its second.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <list>
#include <optional>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include <graft/ir/traits.hpp>

namespace loop_ir {

enum class Op { constant, input, add, sub, mul, bit_xor, phi, print };
using Id = std::uint32_t;

struct Value {
  Op op;
  std::int64_t number;
  std::vector<Id> operands;
  std::vector<Id> users;  // one for each use
  std::list<Id>::iterator place;
};

struct Loop {
  std::vector<Value> values;
  std::list<Id> body;
  std::list<Id>::iterator position = body.end();
  std::vector<Id> built;
  std::size_t builds_left = ~std::size_t{0};  // before building throws

  Id leaf(Op op, std::int64_t number) {
    values.push_back({op, number, {}, {}, {}});
    return static_cast<Id>(values.size() - 1);
  }
  Id constant(std::int64_t number) { return leaf(Op::constant, number); }
  Id input(std::int64_t number) { return leaf(Op::input, number); }

  Id emit(Op op, const std::vector<Id>& operands) {
    const Id made = leaf(op, 0);
    values[made].place = body.insert(position, made);
    for (const Id operand : operands) add_operand(made, operand);
    return made;
  }
  void add_operand(Id user, Id operand) {
    values[user].operands.push_back(operand);
    values[operand].users.push_back(user);
  }

  void erase(Id instruction) {
    for (const Id operand : values[instruction].operands) {
      std::vector<Id>& users = values[operand].users;
      users.erase(std::find(users.begin(), users.end(), instruction));
    }
    values[instruction].operands.clear();
    body.erase(values[instruction].place);
  }

  std::vector<Id> instructions() const { return {body.begin(), body.end()}; }

  // What the loop prints. It throws on a use of a value that has not been computed.
  std::vector<std::uint64_t> run(int turns = 3) const {
    std::vector<std::uint64_t> printed;
    std::vector<std::optional<std::uint64_t>> before;
    for (int turn = 0; turn < turns; ++turn) {
      std::vector<std::optional<std::uint64_t>> now(values.size());
      for (const Id id : body) {
        const Value& own = values[id];
        const auto read = [&](std::size_t index, const auto& computed) {
          const Id operand = own.operands[index];
          if (values[operand].op > Op::input) return computed[operand].value();
          return static_cast<std::uint64_t>(values[operand].number);
        };
        if (own.op == Op::print) printed.push_back(read(0, now));
        if (own.op == Op::phi) now[id] = turn == 0 ? read(0, now) : read(1, before);
        if (own.op == Op::add) now[id] = read(0, now) + read(1, now);
        if (own.op == Op::sub) now[id] = read(0, now) - read(1, now);
        if (own.op == Op::mul) now[id] = read(0, now) * read(1, now);
        if (own.op == Op::bit_xor) now[id] = read(0, now) ^ read(1, now);
      }
      before = std::move(now);
    }
    return printed;
  }
};

struct traits {
  using node = Id;
  using kinds =
      graft::kinds<graft::kind<graft::ops::constant, Op::constant>,
                   graft::kind<graft::ops::add, Op::add>, graft::kind<graft::ops::sub, Op::sub>,
                   graft::kind<graft::ops::mul, Op::mul>,
                   graft::kind<graft::ops::bit_xor, Op::bit_xor>>;
  static constexpr bool pure = true;
  static constexpr bool hash_consed = true;

  Loop* loop;

  Value& at(Id id) const { return loop->values[id]; }
  Op kind(Id id) const { return at(id).op; }
  Id operand(Id id, std::size_t index) const { return at(id).operands[index]; }
  static std::optional<Id> look_through(Id id) { return id; }
  bool same_payload(Id first, Id second) const { return at(first).number == at(second).number; }
  static Id identity(Id id) { return id; }
  std::int64_t value_of(Id id) const { return at(id).number; }
  std::size_t use_count(Id id) const { return at(id).users.size(); }

  Id make_constant(std::int64_t number, graft::site<Id> /*where*/) const {
    return loop->constant(number);
  }
  Id build(Op op, std::span<Id> operands, graft::site<Id> /*where*/) const {
    if (loop->builds_left-- == 0) throw std::runtime_error("no more instructions");
    return loop->built.emplace_back(loop->emit(op, {operands.begin(), operands.end()}));
  }
  Id rebuild(Id id, std::span<Id> operands) const { return build(kind(id), operands, {id, {}}); }

  void move_to(Id id) const { loop->position = at(id).place; }
  std::size_t checkpoint() const { return loop->built.size(); }
  void rollback(std::size_t point) const {
    for (; loop->built.size() > point; loop->built.pop_back()) loop->erase(loop->built.back());
  }
  void for_each_new(std::size_t point, const auto& function) const {
    for (const Id made : std::span(loop->built).subspan(point)) function(made);
  }
  void for_each_user(Id id, const auto& function) const {
    for (const Id user : at(id).users) function(user);
  }
  void for_each_operand(Id id, const auto& function) const {
    for (const Id used : at(id).operands) function(used);
  }
  void replace_uses(Id id, Id replacement) const {
    for (const Id user : std::exchange(at(id).users, {})) {
      *std::find(at(user).operands.begin(), at(user).operands.end(), id) = replacement;
      at(replacement).users.push_back(user);
    }
  }
  bool is_removable(Id id) const { return kind(id) != Op::print; }
  void erase(Id id) const { loop->erase(id); }
};

}  // namespace loop_ir
