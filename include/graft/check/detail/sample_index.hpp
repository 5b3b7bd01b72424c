// The nodes of the samples that `check_traits` is given, and the faults found in them. Indexing
// trusts the traits as little as it can, and itself checks kinds, arities and identities.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <graft/check/traits_report.hpp>
#include <graft/ir/equal.hpp>
#include <graft/ir/print.hpp>

namespace graft::detail::check {

// An operand is a value that exists already, and two instructions that look alike are two values.
template <class Ir>
concept ssa_like_ir = requires(const Ir& ir, view_t<Ir> view) { ir.look_through(view); } ||
                      requires(const Ir& ir, view_t<Ir> view) { ir.erase(view); };

// Takes back what is built while it lives, if the IR can.
template <class Ir>
class scratch_scope {
 public:
  scratch_scope(const Ir& ir, const view_t<Ir>& beside) : ir_(ir), point_(start(ir, beside)) {}
  scratch_scope(const scratch_scope&) = delete;
  scratch_scope& operator=(const scratch_scope&) = delete;
  ~scratch_scope() { rollback(ir_, point_); }

 private:
  static checkpoint_t<Ir> start(const Ir& ir, [[maybe_unused]] const view_t<Ir>& beside) {
    if constexpr (requires { ir.move_to(beside); }) {
      if (arity(ir, beside) != 0) ir.move_to(beside);  // a leaf may be no instruction
    }
    return checkpoint(ir);
  }

  const Ir& ir_;
  checkpoint_t<Ir> point_;
};

struct sample_use {
  std::size_t user;  // its place among the nodes
  std::size_t operand;
};

template <class Ir>
class sample_index {
 public:
  using view = view_t<Ir>;

  struct entry {
    view node;
    std::size_t place;                    // in `nodes`
    std::size_t kind;                     // its place in the table of kinds
    std::vector<std::size_t> operands{};  // their places in `nodes`
    std::vector<sample_use> uses{};
  };

  explicit sample_index(const Ir& traits) : ir(traits) {}

  template <class Node>
  void add(const Node& sample) {
    std::size_t next = nodes.size();
    enter(borrow(ir, sample), borrow(ir, sample));
    for (; next < nodes.size(); ++next) {
      const view& parent = nodes[next].node;
      for (std::size_t i = 0, count = readable_operands(parent); i < count; ++i) {
        const std::size_t place = enter(operand(ir, parent, i), operand(ir, parent, i));
        nodes[next].operands.push_back(place);
        nodes[place].uses.push_back({next, i});
      }
    }
  }

  bool is_safe_to_read() const { return safe_; }

  // Says "`subject` `problem` `evidence`", unless that problem is known for this kind of node.
  void fault(std::string_view hook, const view& subject, std::string_view problem,
             const std::string& evidence = {}) {
    if (!reported_.emplace(hook, problem, kind_value(ir, subject)).second) return;
    std::string text = sketch(subject);
    (text += ' ') += problem;
    findings_.push_back({hook, evidence.empty() ? text : text + ' ' + evidence});
  }

  // The top of a term. It reads no operand that a wrong arity makes doubtful.
  std::string sketch(const view& node, int levels = 2) const {
    if (!has_valid_kind(node)) return "a node of kind " + std::to_string(kind_value(ir, node));
    std::string text;
    append_head(text, ir, node);
    if (arity(ir, node) == 0) return text;
    const std::size_t shown = levels == 0 ? 0 : std::min(readable_operands(node), widest_sketch);
    for (std::size_t i = 0; i < shown; ++i) text += ' ' + sketch(operand(ir, node, i), levels - 1);
    return '(' + text + (shown < arity(ir, node) ? " ...)" : ")");
  }

  bool same_term(const view& first, const view& second) const {
    return equal_by_structure(ir, first, second);
  }

  bool has_operands(const view& node, const std::vector<view>& expected) const {
    if (arity(ir, node) != expected.size()) return false;
    for (std::size_t i = 0; i < expected.size(); ++i) {
      if (!same_term(operand(ir, node, i), expected[i])) return false;
    }
    return true;
  }

  std::vector<view> operands_of(const entry& parent) const {
    std::vector<view> views;
    views.reserve(parent.operands.size());
    for (const std::size_t place : parent.operands) views.push_back(nodes[place].node);
    return views;
  }

  std::vector<node_t<Ir>> handles_of(const std::vector<view>& views) const {
    std::vector<node_t<Ir>> handles;
    handles.reserve(views.size());
    for (const view& one : views) handles.push_back(own(ir, one));
    return handles;
  }

  traits_report report() const {
    traits_report made{findings_, {}, nodes.size()};
    std::set<std::uint64_t> covered;
    for (const entry& one : nodes) covered.insert(table::ids[one.kind]);
    for (std::size_t kind = 0; kind < table::size; ++kind) {
      if (covered.insert(table::ids[kind]).second)
        made.unsampled.push_back(table::symbols[kind]->name);
    }
    return made;
  }

  const Ir& ir;
  std::deque<entry> nodes;  // a shared node is here once; a deque, so that adding moves none

 private:
  using table = table_of<Ir>;

  static constexpr std::size_t widest_sketch = 4;  // keeps a finding to about one line

  bool has_valid_kind([[maybe_unused]] const view& node) const {
    if constexpr (requires { Ir::kind_count; }) {
      return kind_value(ir, node) < static_cast<std::size_t>(Ir::kind_count);
    } else {
      return true;
    }
  }

  // Negative if any count will do.
  int tag_arity(const view& node) const { return symbol_of(ir, node).arity; }

  std::size_t readable_operands(const view& node) const {
    if (!has_valid_kind(node)) return 0;
    const std::size_t count = arity(ir, node);
    return tag_arity(node) < 0 ? count : std::min(count, static_cast<std::size_t>(tag_arity(node)));
  }

  // The two views come from asking twice for the same node. Gives its place.
  std::size_t enter(const view& node, const view& again) {
    if (identity_ir<Ir> && !same_node(ir, node, again))
      fault("identity", node, "has another identity each time it is read, so no sharing is seen");
    const bool is_valid = has_valid_kind(node);
    if (const std::size_t* known = places_.find(ir, node)) {
      if (!is_valid || !has_valid_kind(nodes[*known].node) || look_alike(nodes[*known].node, node))
        return *known;
      safe_ = false;
      fault("identity", node, "has the identity of another node,", sketch(nodes[*known].node));
    }
    places_.insert(ir, node, nodes.size());
    nodes.push_back({node, nodes.size(), is_valid ? kind_index(ir, node) : table::size});
    if (!is_valid) {
      safe_ = false;
      fault("kind_count", node, "is not below `kind_count`");
    } else if (tag_arity(node) >= 0 &&
               arity(ir, node) != static_cast<std::size_t>(tag_arity(node))) {
      safe_ = false;
      fault("arity", node, "has an arity that no pattern can match:",
            std::to_string(arity(ir, node)) + ", where its tag has " +
                std::to_string(tag_arity(node)));
    }
    return nodes.size() - 1;
  }

  // As far as one node tells. A `same_payload` that denies a node itself is another fault.
  bool look_alike(const view& first, const view& second) const {
    if (kind_value(ir, first) != kind_value(ir, second)) return false;
    if (!same_head(ir, first, second) && same_head(ir, first, first)) return false;
    for (std::size_t i = 0, count = readable_operands(first); i < count; ++i) {
      const view own_operand = operand(ir, first, i);
      const bool is_stable = same_node(ir, own_operand, operand(ir, first, i));
      if (is_stable && !same_node(ir, own_operand, operand(ir, second, i))) return false;
    }
    return true;
  }

  node_map<Ir, std::size_t> places_;
  std::set<std::tuple<std::string_view, std::string_view, std::uint32_t>> reported_;
  std::vector<traits_finding> findings_;
  bool safe_ = true;
};

}  // namespace graft::detail::check
