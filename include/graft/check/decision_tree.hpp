// The decision tree of a rule set, for people to read. An operator with many rules runs these
// tests through an index, with the same winner.
//
//   std::puts(graft::decision_tree_of<algebra>().text().c_str());
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <graft/check/detail/merged_rows.hpp>
#include <graft/check/detail/rule_table.hpp>
#include <graft/check/detail/step_text.hpp>
#include <graft/check/dot.hpp>

namespace graft {

/// A node's children are tried in order, and the search goes on with the next if one fails. Each
/// step through a list is a node, and `#1` is the first operand that such a step has taken.
struct decision_tree {
  struct node {
    std::size_t depth;  ///< 1 for the choice of the root's operator
    std::string test;   ///< `@0.1` is the second operand of the root's first. Empty for a rule.
    std::string rule;   ///< The rule that is tried here, and `?` if it has a guard or a fold.
  };

  std::vector<node> nodes;  ///< parents first

  std::size_t size() const { return nodes.size(); }
  std::size_t depth() const {
    std::size_t deepest = 0;
    for (const node& one : nodes) deepest = one.depth > deepest ? one.depth : deepest;
    return deepest;
  }

  /// An indented line for each node, and then the size and depth.
  std::string text() const {
    std::string out;
    for (const node& one : nodes) {
      out.append(2 * (one.depth - 1), ' ');
      (out += one.test.empty() ? "-> " + one.rule : one.test) += '\n';
    }
    return out + summary() + '\n';
  }

  std::string dot() const {
    std::string out = "digraph rules {\n  label=\"" + summary() + "\";\n  ordering=out;\n";
    detail::check::append_dot_node(out, 0, "root", ", shape=diamond");
    std::vector<std::size_t> path{0};
    for (std::size_t id = 1; id <= nodes.size(); ++id) {
      const node& one = nodes[id - 1];
      std::string label = one.test;
      for (std::size_t at = label.find(", "); at != std::string::npos; at = label.find(", ", at))
        label.replace(at, 2, "\n");
      detail::check::append_dot_node(out, id, label + one.rule,
                                     one.test.empty() ? ", style=filled" : ", shape=box");
      path.resize(one.depth);
      detail::check::append_dot_edge(out, path.back(), id);
      path.push_back(id);
    }
    return out += "}\n";
  }

 private:
  std::string summary() const {
    std::string out;
    detail::append_digits(out, size());
    detail::append_digits(out += " nodes, depth ", depth());
    return out;
  }
};

namespace detail::check {

// Merges the variants with the function that the matcher uses.
class tree_reader {
 public:
  explicit tree_reader(const rule_table& rules) {
    lowering lower_rule(rules);
    for (int i = 0; i < rules.count; ++i) {
      const resolved::rule& rule = lower_rule(i);
      for (int at = 0; at < rule.variant_count; ++at) {
        patterns_.push_back(rule.variants[at]);
        list_steps_.push_back(list_step_writer(rule, rule.variants[at]).run());
        names_.push_back(std::string(rules.entries[i].info.name) +
                         (has_decision(rule, rule.variants[at]) ? "?" : ""));
      }
    }
  }

  decision_tree read() {
    std::vector<const symbol*> roots;
    for (const resolved::variant& pattern : patterns_) {
      const symbol* own = pattern.positions[0].op;
      bool seen = own->id == any_root;
      for (const symbol* root : roots) seen = seen || root->id == own->id;
      if (!seen) roots.push_back(own);
    }
    roots.push_back(&no_symbol);
    for (const symbol* root : roots) add_root(*root);
    return tree_;
  }

 private:
  void add_root(const symbol& root) {
    std::vector<tree_row> rows;
    for (std::size_t i = 0; i < patterns_.size(); ++i) {
      const std::uint64_t own = patterns_[i].positions[0].op->id;
      if (own == root.id || own == any_root) rows.push_back({&patterns_[i], static_cast<int>(i)});
    }
    if (rows.empty()) return;
    tree_.nodes.push_back({1, root.id == any_root ? "any other" : std::string(root.name), {}});
    add_children(merged_rows(rows, root, true), 0, 2);
  }

  void add_children(const merged_rows& merged, std::size_t parent, std::size_t depth) {
    const std::size_t end = parent + static_cast<std::size_t>(merged.nodes[parent].size);
    for (std::size_t at = parent + 1; at < end;
         at += static_cast<std::size_t>(merged.nodes[at].size)) {
      const tree_node& own = merged.nodes[at];
      // Any variant below a node says what its positions are.
      std::size_t leaf = at;
      while (merged.nodes[leaf].row == resolved::none) ++leaf;
      const auto row = static_cast<std::size_t>(merged.nodes[leaf].row);
      std::string test;
      for (const match_step& step : merged.steps_of(own)) {
        const std::string part = test_of(patterns_[row], step);
        if (!part.empty()) test.append(test.empty() ? "" : ", ") += part;
      }
      if (!test.empty()) tree_.nodes.push_back({depth, test, {}});
      std::size_t below = test.empty() ? depth : depth + 1;
      if (leaf == at) {
        for (const std::string& step : list_steps_[row]) tree_.nodes.push_back({below++, step, {}});
        tree_.nodes.push_back({below, {}, names_[row]});
      } else {
        add_children(merged, at, below);
      }
    }
  }

  std::vector<resolved::variant> patterns_;
  std::vector<std::vector<std::string>> list_steps_;
  std::vector<std::string> names_;
  decision_tree tree_;
};

}  // namespace detail::check

template <const auto& Rules>
  requires any_rule_set<decltype(Rules)>
decision_tree decision_tree_of() {
  static_assert(well_formed<Rules>);
  return detail::check::tree_reader(detail::check::table_for(Rules)).read();
}

}  // namespace graft
