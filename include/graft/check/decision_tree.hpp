// The decision tree of a rule set, for people to read. Large sets run it as tables of masks.
//
//   std::puts(graft::decision_tree_of<algebra>().text().c_str());
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <graft/check/detail/plain_pattern.hpp>
#include <graft/check/detail/rule_table.hpp>
#include <graft/check/dot.hpp>
#include <graft/match/detail/tree.hpp>

namespace graft {

/// A node's children are tried in order, and the search goes on with the next if one fails.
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

inline std::string path_to(const variant& pattern, int at) {
  if (at == 0) return "root";
  const position& here = pattern.positions[at];
  std::string path = here.parent == 0 ? "@" : path_to(pattern, here.parent) + '.';
  append_digits(path, static_cast<std::uint64_t>(here.index));
  return path;
}

// Empty for a step that tests nothing.
inline std::string test_of(const lowered_rule& rule, const variant& pattern, std::uint32_t word) {
  const position& here = pattern.positions[position_of(word)];
  std::string test = path_to(pattern, position_of(word));
  switch (code_of(word)) {
    case step_code::is:
      return test.append(" is ").append(here.op->name);
    case step_code::arity:
      append_digits(test += here.open_ended ? " has at least " : " has ",
                    static_cast<std::uint64_t>(here.arity));
      return test += " operands";
    case step_code::literal:
      append_scalar(test += " = ", literal_of(rule.nodes[here.literal]));
      return test;
    case step_code::equal:
      return test + " = " + path_to(pattern, first_of(word));
    case step_code::pure:
      return test += " has no effects";
    default:
      return {};
  }
}

// Splits the variants with the function that the matcher's templates use.
class tree_reader {
 public:
  explicit tree_reader(const rule_table& rules) {
    lowering lower_rule(rules);
    for (int i = 0; i < rules.count; ++i) {
      const lowered_rule& rule = lower_rule(i);
      for (int at = 0; at < rule.variant_count; ++at)
        add(rules.entries[i].info, rule, rule.variants[at]);
    }
  }

  decision_tree read() {
    std::vector<const symbol*> roots;
    for (const leaf& one : leaves_) {
      bool seen = one.root->id == 0;
      for (const symbol* root : roots) seen = seen || root->id == one.root->id;
      if (!seen) roots.push_back(one.root);
    }
    roots.push_back(&no_symbol);
    for (const symbol* root : roots) {
      std::vector<tree_row> rows;
      for (std::size_t i = 0; i < leaves_.size(); ++i) {
        const step_list& code = leaves_[i].code;
        if (code.root == root->id || code.root == 0)
          rows.push_back({static_cast<int>(i), 0, &code});
      }
      if (rows.empty()) continue;
      tree_.nodes.push_back({1, root->id == 0 ? "any other" : std::string(root->name), {}});
      descend(rows.data(), static_cast<int>(rows.size()), 0, 2);
    }
    return tree_;
  }

 private:
  struct leaf {
    step_list code;
    const symbol* root;
    std::vector<std::string> tests;  // by step
    std::string name;
  };

  void add(const rule_info& info, const lowered_rule& rule, const lowered_variant& one) {
    const step_list code = steps_for(rule, one.pattern);
    leaves_.push_back({code, one.pattern.positions[0].op, {}, std::string(info.name)});
    if (rule.survey.needs_decision || one.pattern.guard_count != 0) leaves_.back().name += '?';
    for (int i = 0; i < code.step_count; ++i)
      leaves_.back().tests.push_back(test_of(rule, one.pattern, code.steps[i].word));
  }

  void descend(const tree_row* rows, int count, int level, std::size_t depth) {
    const auto size = static_cast<std::size_t>(count);
    std::vector<tree_row> sorted(size);
    std::vector<group> groups(size);
    std::vector<int> scratch(size);
    groups.resize(static_cast<std::size_t>(
        split_rows(rows, count, level, sorted.data(), groups.data(), scratch.data())));
    for (const group& own : groups) {
      const tree_row* first = sorted.data() + own.first;
      const leaf& sample = leaves_[static_cast<std::size_t>(first->rule)];
      const int end = own.count == 1 ? sample.code.step_count : sample.code.levels[level].end;
      std::string test;
      for (int i = level == 0 ? 0 : sample.code.levels[level - 1].end; i < end; ++i) {
        const std::string& part = sample.tests[static_cast<std::size_t>(i)];
        if (!part.empty()) test.append(test.empty() ? "" : ", ") += part;
      }
      if (!test.empty()) tree_.nodes.push_back({depth, test, {}});
      const std::size_t below = test.empty() ? depth : depth + 1;
      if (own.count == 1) {
        tree_.nodes.push_back({below, {}, sample.name});
      } else {
        descend(first, own.count, level + 1, below);
      }
    }
  }

  std::vector<leaf> leaves_;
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
