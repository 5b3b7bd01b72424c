// The in-place layer of the hostile IR. An erased instruction is freed at once, whoever holds it,
// so reading it throws and the next new node gets its address.
//
//   hostile::function body(hostile::parse("(+ p 0)"));
//   const hostile::in_place_traits<with::views> traits{{}, &body};
//   graft::rewrite_in_place<rules>(traits.instructions(), traits);
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include "support/hostile_ir.hpp"

namespace support::hostile {

// Each node of a term is an instruction, leaves too. One more, which must stay, returns the term.
class function {
 public:
  explicit function(Expr term) : end_(make_node({kind_of<list>}, {&term, 1})) { adopt(end_); }

  const Expr& result() const { return end_->operands.front(); }
  bool is_end(Borrowed node) const { return node.serial == end_.get().serial; }
  std::size_t size() const { return since(0).size(); }

  // A constructor may have made several nodes, or none.
  void adopt(const Expr& node) {
    if (!owned_.emplace(node->serial, node).second) return;
    for (const Expr& operand : node->operands) adopt(operand);
  }

  // Those made after the checkpoint, oldest first.
  std::vector<Expr> since(std::uint64_t point) const {
    std::vector<Expr> found;
    for (auto at = owned_.upper_bound(point); at != owned_.end(); ++at) {
      if (at->second.get().is_alive()) found.push_back(at->second);
    }
    return found;
  }

  std::size_t count_needed() const {
    std::set<std::uint64_t> seen;
    for (std::vector<Expr> left{end_}; !left.empty();) {
      const Expr next = std::move(left.back());
      left.pop_back();
      if (seen.insert(next->serial).second)
        left.insert(left.end(), next->operands.begin(), next->operands.end());
    }
    return seen.size();
  }

 private:
  Expr end_;
  std::map<std::uint64_t, Expr> owned_;  // by serial number; some may have been freed
};

template <layers Layers,
          class Base = traits<Layers | with::identity | with::use_count | with::rollback>>
struct in_place_traits : Base {
  static_assert((Layers & (with::wrappers | with::handle_views | with::effects)) == 0,
                "an instruction has one identity, outlives its users, and has run already");
  using view = typename Base::view;

  function* body;

  std::vector<Expr> instructions() const { return body->since(0); }

  Expr rebuild(const view& old, std::span<Expr> operands) const {
    return adopted(Base::rebuild(old, operands));
  }
  auto build(std::size_t kind, std::span<Expr> operands, const typename Base::place& where) const {
    return adopted(Base::build(kind, operands, where));
  }
  auto make_constant(const typename Base::value& number, const typename Base::place& where) const {
    return adopted(Base::make_constant(number, where));
  }

  // The newest come first, here and in `for_each_new`. A user comes once for each use.
  void for_each_user(const view& value, const auto& callback) const {
    const std::vector<Expr> all = instructions();
    for (auto user = all.rbegin(); user != all.rend(); ++user) {
      for (const Expr& operand : (*user)->operands) {
        if (operand->serial == borrowed(value)->serial) callback(viewed(*user));
      }
    }
  }
  void for_each_new(std::uint64_t point, const auto& callback) const {
    const std::vector<Expr> all = body->since(point);
    for (auto made = all.rbegin(); made != all.rend(); ++made) callback(viewed(*made));
  }
  void replace_uses(const view& old, const view& replacement) const {
    for (const Expr& user : instructions()) {
      for (std::size_t i = 0; i < user->operands.size(); ++i) {
        if (user->operands[i]->serial == borrowed(old)->serial)
          node_heap::set_operand(user, i, Expr(borrowed(replacement)));
      }
    }
  }
  bool is_removable(const view& n) const { return !body->is_end(borrowed(n)); }
  static void erase(const view& n) {
    if (!borrowed(n).is_alive()) throw std::logic_error("an instruction was erased twice");
    heap().free(*borrowed(n).address);
  }

 private:
  static view viewed(const Expr& node) { return view(node.get()); }

  Expr adopted(Expr made) const { return body->adopt(made), made; }
  std::optional<Expr> adopted(std::optional<Expr> made) const {
    if (made) body->adopt(*made);
    return made;
  }
};

}  // namespace support::hostile
