// Merging and extraction, against a naive congruence closure and a trial of every choice.
#include <algorithm>
#include <cstddef>
#include <map>
#include <numeric>
#include <optional>
#include <set>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include <graft/ir/print.hpp>
#include <graft/search/egraph.hpp>

#include "support/catch.hpp"
#include "support/makers.hpp"
#include "support/random.hpp"
#include "support/small_stack.hpp"

namespace closure_test {

using namespace support;

// Terms as rows, whose operands are earlier rows, and a class number for each.
struct model {
  struct row {
    std::string head;
    std::vector<std::size_t> operands;
  };
  std::vector<row> rows;
  std::vector<std::size_t> classes;

  bool alike(const row& first, const row& second) const {
    return first.head == second.head &&
           std::ranges::equal(first.operands, second.operands,
                              [&](auto one, auto other) { return classes[one] == classes[other]; });
  }
  void merge(std::size_t first, std::size_t second) {
    std::ranges::replace(classes, std::size_t{classes[first]}, std::size_t{classes[second]});
  }
  void close() {
    for (std::vector<std::size_t> before; before != classes;) {
      before = classes;
      for (std::size_t i = 0; i < rows.size(); ++i) {
        for (std::size_t j = 0; j < i; ++j) {
          if (alike(rows[i], rows[j])) merge(i, j);
        }
      }
    }
  }
  std::size_t distinct_nodes() const {
    std::size_t count = 0;
    for (auto own = rows.begin(); own != rows.end(); ++own)
      count += std::none_of(rows.begin(), own, [&](const row& old) { return alike(old, *own); });
    return count;
  }
};

template <class Maker>
struct both {
  using traits = typename Maker::traits;

  void add(support::random& dice) {
    static const std::vector<std::pair<std::string, std::size_t>> operators{
        {"succ", 1}, {"fact", 1}, {"f", 2}, {"+", 2}, {"select", 3}};
    model::row row{std::string(1, static_cast<char>('p' + dice.below(4))), {}};
    if (terms.size() < 2 || dice.one_in(6)) {
      terms.push_back(make(row.head));
    } else {
      const auto& [name, arity] = dice.pick(operators);
      row.head = name;
      std::vector<typename Maker::node> operands;
      while (operands.size() < arity)
        operands.push_back(terms[row.operands.emplace_back(dice.below(terms.size()))]);
      terms.push_back(make.apply(name, operands));
    }
    naive.classes.push_back(naive.rows.size());
    naive.rows.push_back(row);
    ids.push_back(graph.add(terms.back()));
  }
  void merge(support::random& dice) {
    const std::size_t first = dice.below(terms.size());
    const std::size_t second = dice.below(terms.size());
    naive.merge(first, second);
    REQUIRE(graph.merge(ids[first], ids[second]));
  }

  Maker make;
  model naive;
  graft::egraph<traits> graph;
  std::vector<typename Maker::node> terms;
  std::vector<graft::eclass> ids;
};

TEMPLATE_TEST_CASE("classes are those of a naive congruence closure", "", arena_maker,
                   class_maker) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    support::random dice(seed);
    both<TestType> own;
    for (int batch = 0; batch < 4; ++batch) {
      for (int i = 0; i < 12; ++i) {
        own.add(dice);
        if (dice.one_in(7)) own.merge(dice);
      }
      own.naive.close();
      std::map<std::size_t, graft::eclass> leaders;
      std::set<graft::eclass> distinct;
      bool agree = true;
      for (std::size_t i = 0; i < own.ids.size(); ++i) {
        const graft::eclass leader = own.graph.find(own.ids[i]);
        agree = agree && leaders.emplace(own.naive.classes[i], leader).first->second == leader;
        distinct.insert(leader);
      }
      REQUIRE(agree);
      REQUIRE(distinct.size() == leaders.size());
      REQUIRE(own.graph.class_count() == leaders.size());
      REQUIRE(own.graph.node_count() == own.naive.distinct_nodes());
    }
  }
}

// Some operators are free, so that a cycle can cost nothing.
int price_of(const std::string& head) {
  static const std::map<std::string, int> prices{{"succ", 0}, {"fact", 2},   {"f", 1},
                                                 {"+", 0},    {"select", 1}, {"p", 9},
                                                 {"q", 4},    {"r", 13},     {"s", 6}};
  return prices.at(head);
}

enum class measure { tree, depth, shared };

int combined(measure how, int own, std::span<const int> operands) {
  if (how != measure::depth) return std::accumulate(operands.begin(), operands.end(), own);
  return own + (operands.empty() ? 0 : std::ranges::max(operands));
}

// Tries every choice of one row for each class.
struct brute_force {
  std::optional<int> cost_of(std::size_t own, std::set<std::size_t>& seen, std::size_t depth) {
    if (depth > naive.rows.size()) return std::nullopt;  // a cycle
    const model::row& row = naive.rows[chosen[own]];
    std::vector<int> operands;
    for (const std::size_t operand : row.operands) {
      const std::optional<int> cost = cost_of(naive.classes[operand], seen, depth + 1);
      if (!cost) return std::nullopt;
      operands.push_back(*cost);
    }
    const bool is_paid = !seen.insert(own).second && how == measure::shared;
    return combined(how, is_paid ? 0 : price_of(row.head), operands);
  }
  int least(std::size_t root, std::size_t next = 0) {
    std::set<std::size_t> seen;
    if (next == naive.rows.size()) return cost_of(root, seen, 0).value_or(INT32_MAX);
    if (std::ranges::count(naive.classes, next) == 0) return least(root, next + 1);
    int best = INT32_MAX;
    for (std::size_t row = 0; row < naive.rows.size(); ++row) {
      chosen[next] = row;
      if (naive.classes[row] == next) best = std::min(best, least(root, next + 1));
    }
    return best;
  }

  const model& naive;
  measure how;
  std::map<std::size_t, std::size_t> chosen{};
};

template <class Traits>
struct priced {
  static int own(graft::view_t<Traits> node) {
    std::string head;
    graft::detail::append_head(head, Traits{}, node);
    return price_of(head);
  }
  int operator()(graft::view_t<Traits> node, std::span<const int> operands) const {
    return combined(how, own(node), operands);
  }
  int of(const graft::node_t<Traits>& term) const {
    if (how != measure::shared) return graft::fold_up<int>(term, *this);
    std::map<std::string, int> parts;
    graft::walk(term, [&](graft::view_t<Traits> node) {
      parts[graft::to_string(graft::detail::own(Traits{}, node))] = own(node);
    });
    int total = 0;
    for (const auto& part : parts) total += part.second;
    return total;
  }

  measure how;
};

TEMPLATE_TEST_CASE("extraction finds the cheapest term, cycles or not", "", arena_maker,
                   class_maker) {
  int improved = 0;
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    CAPTURE(seed);
    support::random dice(seed);
    both<TestType> own;
    for (int i = 0; i < 12; ++i) own.add(dice);
    for (int i = 0; i < 3; ++i) own.merge(dice);
    own.naive.close();
    const graft::eclass root = own.ids.back();
    for (const measure how : {measure::tree, measure::depth, measure::shared}) {
      const priced<typename TestType::traits> cost{how};
      const auto best = how == measure::shared ? own.graph.extract(root, graft::shared_once{cost})
                                               : own.graph.extract(root, cost);
      REQUIRE(best.optimal);
      REQUIRE(best.cost == brute_force{own.naive, how}.least(own.naive.classes.back()));
      REQUIRE(best.cost == cost.of(best.node));
      REQUIRE(own.graph.find(own.graph.add(best.node)) == own.graph.find(root));
      improved += best.cost < cost.of(own.terms.back()) ? 1 : 0;
    }
    const priced<typename TestType::traits> cost{measure::shared};
    const auto hurried = own.graph.extract(root, graft::shared_once{cost, 0});
    REQUIRE_FALSE(hurried.optimal);
    REQUIRE(hurried.cost == cost.of(hurried.node));
    REQUIRE(hurried.cost <= cost.of(own.terms.back()));
  }
  CHECK(improved > 100);
}

TEST_CASE("counting shared subterms once can choose another term") {
  arena_maker make;
  graft::egraph<arena_maker::node> graph;
  const graft::eclass root = graph.add(make("(+ p (+ q r))"));
  graph.merge(root, graph.add(make("(f (f s s) (f s s))")));
  CHECK(graft::to_string(graph.extract(root).node) == "(+ p (+ q r))");
  const auto shared = graph.extract(root, graft::shared_once{});
  CHECK(graft::to_string(shared.node) == "(f (f s s) (f s s))");
  CHECK(shared.cost == 3);
}

TEST_CASE("the operands' costs may be `auto`") {
  arena_maker make;
  graft::egraph<arena_maker::traits> graph;
  const graft::eclass root = graph.add(make("(succ (succ p))"));
  graph.merge(root, graph.add(make("(+ q r)")));
  const auto halves = [](auto /*node*/, auto operands) {
    return std::accumulate(operands.begin(), operands.end(), operands.empty() ? 1.0 : 0.25);
  };
  CHECK(graph.extract(root, halves).cost == 1.5);
  const auto depth = [](auto /*node*/, const auto& operands) -> std::size_t {
    std::size_t below = 0;
    for (const auto operand : operands) below = std::max(below, operand);
    return below + 1;
  };
  CHECK(graph.extract(root, depth).cost == 2);
}

TEST_CASE("terms too large to count are still ranked, and not called optimal") {
  arena_maker make;
  // A term of 2^(levels + 1) - 1 nodes.
  const auto doubled = [&](const char* leaf, int levels) {
    auto term = make(leaf);
    for (int i = 0; i < levels; ++i) term = make.arena.make(f, term, term);
    return term;
  };
  for (const int levels : {62, 63, 64, 2000}) {
    CAPTURE(levels);
    graft::egraph<arena_maker::traits> graph;
    const graft::eclass root = graph.add(doubled("p", levels + 1));
    graph.merge(root, graph.add(doubled("q", levels)));
    graph.merge(root, graph.add(doubled("(succ r)", levels)));
    const auto best = graph.extract(root);
    CHECK((best.node == doubled("q", levels)));
    CHECK(best.cost == (levels == 62 ? SIZE_MAX / 2 : SIZE_MAX));
    CHECK(best.optimal == (levels < 64));
  }
}

TEST_CASE("a cost that breaks the contract still gives nothing dearer than the input") {
  arena_maker make;
  graft::egraph<arena_maker::traits> graph;
  const auto input = make("(succ (fact p))");
  const graft::eclass root = graph.add(input);
  graph.merge(graph.add(make("(fact p)")), graph.add(make("q")));
  const auto contrary = [](arena_maker::node node, std::span<const int> operands) {
    return node.is(succ) ? 100 - operands[0] : static_cast<int>(1 + operands.size());
  };
  CHECK(graph.extract(root, contrary).node == input);
}

void close_chains(std::size_t depth) {
  on_small_stack([depth] {
    class_maker make;
    graft::egraph<class_maker::traits> graph(graft::with_explanations{});
    const auto chain = [&](const char* leaf) {
      classes::Expr term = make(leaf);
      for (std::size_t i = 0; i < depth; ++i)
        term = classes::operation(classes::Kind::succ, {&term, 1});
      return term;
    };
    const graft::eclass first = graph.add(chain("(+ p 0)"));
    const graft::eclass second = graph.add(chain("q"));
    graph.merge(graph.add(make("(+ p 0)")), graph.add(make("q")));
    CHECK(graph.find(first) == graph.find(second));
    graph.merge(graph.add(make("q")), graph.add(make("7")));
    const auto dislikes_names = [](const classes::Node* node, std::span<const int> operands) {
      return combined(measure::tree, node->kind == classes::Kind::name ? 5 : 1, operands);
    };
    CHECK(graft::equal(graph.extract(first, dislikes_names).node, chain("7")));
    CHECK(graft::equal(graph.extract(first, graft::shared_once{dislikes_names, 20 * depth}).node,
                       chain("7")));
    const auto proof = graph.explain(first, second);
    REQUIRE(proof.steps.size() == 1);
    CHECK(proof.steps[0].rule->name == "merge");
    CHECK(proof.steps[0].path.size() == depth);
    CHECK(graft::equal(proof.steps[0].term, chain("q")));
  });
}

TEST_CASE("deep terms are merged, extracted and explained") { close_chains(20'000); }
// Quadratic work would not end in time.
TEST_CASE("so are very deep ones", "[long]") { close_chains(200'000); }

TEST_CASE("an e-graph refuses what makes no sense") {
  arena_maker make;
  graft::egraph<arena_maker::traits> graph;
  const graft::eclass number = graph.add(make("p"));
  CHECK_FALSE(graph.merge(number, graph.add(make("(< p q)"))));
  CHECK(graph.class_count() == 3);
  CHECK_THROWS_AS(graph.find(graft::eclass{3}), std::invalid_argument);
  CHECK_THROWS_AS(graph.explain(number, number), std::invalid_argument);
}

TEST_CASE("an e-graph is drawn with a box for each class") {
  arena_maker make;
  graft::egraph<arena_maker::traits> graph;
  const graft::eclass sum = graph.add(make("(+ p 0)"));
  graph.merge(sum, graph.add(make("p")));
  CHECK(graph.to_dot() == R"(digraph egraph {
  compound=true;
  subgraph cluster_0 {
    style=dashed;
    label="int64";
    n0 [label="p"];
    n2 [label="+"];
  }
  subgraph cluster_1 {
    style=dashed;
    label="int64";
    n1 [label="0"];
  }
  n2 -> n0 [taillabel=0];
  n2 -> n1 [taillabel=1, lhead=cluster_1];
}
)");
}

TEST_CASE("a label is valid UTF-8, whatever the name holds") {
  const auto [name, label] = GENERATE(table<std::string, std::string>({
      {"\xc3\xa9\xe2\x82\xac\xf0\x9f\x8c\xb3", "\xc3\xa9\xe2\x82\xac\xf0\x9f\x8c\xb3"},
      {"p\xff\"", R"(p\\xff\")"},
      {"\xc3p\xe2\x82", R"(\\xc3p\\xe2\\x82)"},        // cut short
      {"\xc0\xaf", R"(\\xc0\\xaf)"},                   // too long for its value
      {"\xed\xa0\x80", R"(\\xed\\xa0\\x80)"},          // a surrogate
      {"\xf4\x90\x80\x80", R"(\\xf4\\x90\\x80\\x80)"}  // beyond Unicode
  }));
  arena_maker make;
  graft::egraph<arena_maker::traits> graph;
  graph.add(make.arena.variable(name));
  CHECK(graph.to_dot().find("[label=\"" + label + "\"]") != std::string::npos);
}

struct with_own_types : class_maker::traits {
  using type = bool;
  static bool type_of(view node) { return node->kind == classes::Kind::number; }
};

TEST_CASE("types that have no text are drawn as numbers") {
  graft::egraph<with_own_types> graph;
  graph.add(class_maker{}("(+ p 0)"));
  const std::string dot = graph.to_dot();
  for (const char* box : {"\"type 1\";\n    n0", "\"type 2\";\n    n1", "\"type 1\";\n    n2"})
    CHECK(dot.find(box) != std::string::npos);
}

}  // namespace closure_test
