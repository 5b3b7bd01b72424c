#include "blocks/checker.hpp"

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <graft/block/names.hpp>

#include "blocks/printer.hpp"
#include "blocks/typing.hpp"

namespace blocks {
namespace {

// Each array that is made has a number. A name's origins are the arrays that it may be a view of.
using Origins = graft::block::name_set<std::size_t>;

class Checker {
 public:
  explicit Checker(const Program& program)
      : program_(program), facts_(program.names.texts.size()) {}

  std::optional<Problem> run() {
    for (const Statement& constant : program_.constants) statement(*constant);
    for (const Block& function : program_.functions) {
      ++level_;
      if (!function->statements.empty()) where_ = function->statements[0]->where;
      block(*function);
      --level_;
    }
    return problem_;
  }

 private:
  struct Facts {
    bool bound = false;
    bool in_scope = false;
    bool chosen_by_match = false;  // a memory block of unknown size
    Origins origins{};
  };
  struct Origin {
    std::size_t level;  // only code at this level may consume it
    bool consumed = false;
  };
  static constexpr std::size_t borrowed = ~std::size_t{0};

  void fail(const std::string& cause) {
    if (!problem_) problem_ = {where_, cause};
  }
  void fail(Name name, const std::string& cause) {
    fail('\'' + program_.names[name] + "' " + cause);
  }
  Facts& facts(Name name) { return facts_[index_of(name)]; }
  Origins origins(const Atom& atom) { return atom.name ? facts(*atom.name).origins : Origins{}; }

  Origins new_origin(std::size_t level) {
    origins_.push_back({level});
    return {origins_.size() - 1};
  }

  void use(const Atom& atom) {
    if (!atom.name) return;
    if (!facts(*atom.name).in_scope) fail(*atom.name, "is not in scope");
    for (const std::size_t origin : facts(*atom.name).origins) {
      if (origins_[origin].consumed) fail(*atom.name, "is used after it was consumed");
    }
  }
  void use_certificates(const std::vector<Name>& names) {
    for (const Name name : names) use({name});
  }

  void consume(const Atom& atom) {
    use(atom);
    for (const std::size_t origin : origins(atom)) {
      if (origins_[origin].level != level_) {
        fail(*atom.name, "cannot be consumed here: copy it, or make it a parameter marked with *");
      }
      origins_[origin].consumed = true;
      consumed_.push_back(origin);
    }
  }

  void declare(const std::vector<Binding>& bindings) {
    for (const Binding& bound : bindings) {
      if (std::exchange(facts(bound.name).bound, true)) fail(bound.name, "is bound twice");
      facts(bound.name).in_scope = true;
      scope_.push_back(bound.name);
      typing_.declare(bound);
    }
    for (const Binding& bound : bindings) annotation(bound);
  }

  void annotation(const Binding& bound) {
    const Type& type = bound.type;
    std::size_t blocks = 0;
    for_each_atom(type, [&](const Atom& part) {
      use(part);
      if (problem_) return;
      const Sort sort = typing_.type_of(part).sort;
      const bool is_block = type.place && part.name == type.place->memory && blocks++ == 0;
      if (sort != (is_block ? Sort::memory : Sort::integer)) {
        fail(bound.name, "needs integers as sizes, and a memory block after @");
      }
    });
    for (const auto& dimension : type.dimensions) {
      if (type.place && !dimension)
        fail(bound.name, "is in a memory block, and so needs its sizes");
    }
  }

  void compare(const std::vector<Binding>& bindings, const Typed& typed, bool are_new) {
    if (!typed.error.empty()) return fail(typed.error);
    if (bindings.size() != typed.types.size()) return fail("there must be one name for each value");
    for (std::size_t i = 0; i < bindings.size(); ++i) {
      if (fits(typed.types[i], bindings[i].type, are_new)) continue;
      fail(bindings[i].name,
           "is " + describe(typed.types[i]) + ", not " + describe(bindings[i].type));
    }
  }

  // The origins of its results. A loop's body consumes what it yields to a consumable parameter.
  std::vector<Origins> block(const BlockNode& node, const StatementNode* owner = nullptr) {
    const std::size_t outer = scope_.size();
    declare(node.parameters);
    for (const Binding& bound : node.parameters) {
      if (bound.consumable && !bound.type.has_elements())
        fail(bound.name, "is no array to consume");
      if (!bound.type.has_elements()) continue;
      const bool lent = owner != nullptr && owner->kind == Kind::accumulate;
      facts(bound.name).origins = new_origin(bound.consumable || lent ? level_ : borrowed);
    }
    for (const Statement& inner : node.statements) statement(*inner);
    if (node.where.line != 0) where_ = node.where;
    const auto hands_on = [&](std::size_t i) {
      if (owner != nullptr && owner->is_loop()) return owner->consumes(i);
      return owner != nullptr && owner->kind == Kind::accumulate;
    };
    std::vector<Origins> results;
    for (std::size_t i = 0; i < node.results.size(); ++i) {
      if (hands_on(i)) consume(node.results[i]);
    }
    for (std::size_t i = 0; i < node.results.size(); ++i) {
      use_certificates(node.result_certificates[i]);
      if (!hands_on(i)) use(node.results[i]);
      results.push_back(hands_on(i) ? Origins{} : origins(node.results[i]));
    }
    for (; scope_.size() > outer; scope_.pop_back()) facts(scope_.back()).in_scope = false;
    return results;
  }

  // Each branch starts from the same state. What any of them consumes is then gone, but lives on
  // in the results of the others.
  std::vector<Origins> branches(const StatementNode& node) {
    const std::size_t first_consumed = consumed_.size();
    const std::size_t first_inner = origins_.size();
    std::vector<std::size_t> gone;
    std::vector<std::vector<std::size_t>> yielded(node.pattern.size());
    for (const Block& branch : node.blocks) {
      const std::vector<Origins> own = block(*branch);
      for (std::size_t i = 0; i < own.size() && i < yielded.size(); ++i) {
        yielded[i].insert(yielded[i].end(), own[i].begin(), own[i].end());
      }
      for (; consumed_.size() > first_consumed; consumed_.pop_back()) {
        gone.push_back(consumed_.back());
        origins_[gone.back()].consumed = false;
      }
    }
    for (const std::size_t origin : Origins(gone)) {
      if (origin >= first_inner) continue;
      origins_[origin].consumed = true;
      consumed_.push_back(origin);
    }
    return merge_private(yielded, first_inner);
  }

  // An array that a match made or consumed can be reached only through its results, so all that
  // matters is which of them share it. Without this, the sets would grow along a chain of matches.
  std::vector<Origins> merge_private(const std::vector<std::vector<std::size_t>>& yielded,
                                     std::size_t first_inner) {
    std::vector<std::vector<std::size_t>> kept(yielded.size());
    std::map<std::size_t, std::vector<std::size_t>> holders;
    for (std::size_t i = 0; i < yielded.size(); ++i) {
      for (const std::size_t origin : Origins(yielded[i])) {
        if (origin >= first_inner || origins_[origin].consumed) {
          holders[origin].push_back(i);
        } else {
          kept[i].push_back(origin);
        }
      }
    }
    std::set<std::vector<std::size_t>> groups;
    for (auto& [origin, results] : holders) groups.insert(std::move(results));
    for (const std::vector<std::size_t>& results : groups) {
      if (results.size() == 1 && !kept[results[0]].empty()) continue;
      const std::size_t merged = *new_origin(level_).begin();
      for (const std::size_t result : results) kept[result].push_back(merged);
    }
    return {kept.begin(), kept.end()};
  }

  // The parameters that are not consumed may end up with one another's arrays.
  std::vector<Origins> loop(const StatementNode& node) {
    const std::size_t first_inner = origins_.size();
    ++level_;
    const std::vector<Origins> yielded = block(*node.blocks[0], &node);
    --level_;
    std::vector<std::size_t> outer;
    for (std::size_t i = 0; i < yielded.size() && i < node.pattern.size(); ++i) {
      if (node.consumes(i)) continue;
      for (const std::size_t origin : origins(node.operands[i]) | yielded[i]) {
        if (origin < first_inner) outer.push_back(origin);
      }
    }
    const Origins shared(outer);
    std::vector<Origins> results;
    results.reserve(node.pattern.size());
    for (std::size_t i = 0; i < node.pattern.size(); ++i) {
      const bool is_shared = !node.consumes(i) && node.pattern[i].type.has_elements();
      results.push_back(is_shared ? shared : new_origin(level_));
    }
    return results;
  }

  std::vector<Origins> expression(const StatementNode& node) {
    if (node.kind == Kind::match) return branches(node);
    if (node.is_loop()) return loop(node);
    for (const Block& lambda : node.blocks) {
      ++level_;
      block(*lambda, &node);
      --level_;
    }
    const bool is_view = node.kind == Kind::atom || node.kind == Kind::index ||
                         node.kind == Kind::slice || node.kind == Kind::flatten;
    std::vector<Origins> results;
    while (results.size() < node.pattern.size()) {
      results.push_back(is_view ? origins(node.operands[0]) : new_origin(level_));
    }
    return results;
  }

  void operands(const StatementNode& node) {
    for (const Atom& operand : node.operands) use(operand);
    for (std::size_t i = 0; !problem_ && i < node.blocks.size(); ++i) {
      compare(node.blocks[i]->parameters, typing_.parameters(node, i), false);
    }
    for (std::size_t i = 0; !problem_ && i < node.operands.size(); ++i) {
      if (node.consumes(i)) consume(node.operands[i]);
    }
    for (std::size_t i = 0; !problem_ && i < node.operands.size(); ++i) {
      if (!node.consumes(i)) use(node.operands[i]);
    }
  }

  // The memory rules may shrink a block that a match returns to the size of its array.
  void placement(const StatementNode& node, const Binding& bound) {
    const bool copies_choice = node.kind == Kind::atom && node.operands[0].name &&
                               facts(*node.operands[0].name).chosen_by_match;
    facts(bound.name).chosen_by_match = node.kind == Kind::match || copies_choice;
    if (node.makes_arrays() && bound.type.place &&
        facts(bound.type.place->memory).chosen_by_match) {
      fail(bound.name, "is a new array, and cannot go in a block that a match returned");
    }
  }

  void statement(const StatementNode& node) {
    if (node.where.line != 0) where_ = node.where;
    const Location where = where_;
    use_certificates(node.certificates);
    operands(node);
    if (problem_) return;
    std::vector<Origins> results = expression(node);
    if (problem_) return;
    where_ = where;
    compare(node.pattern, typing_.results(node), node.makes_arrays() || node.kind == Kind::alloc);
    declare(node.pattern);
    for (std::size_t i = 0; !problem_ && i < node.pattern.size(); ++i) {
      const Binding& bound = node.pattern[i];
      if (bound.type.has_elements()) facts(bound.name).origins = std::move(results[i]);
      placement(node, bound);
    }
  }

  const Program& program_;
  Typing typing_;
  std::vector<Facts> facts_;
  std::vector<Name> scope_;
  std::vector<Origin> origins_;
  std::vector<std::size_t> consumed_;
  std::size_t level_ = 0;  // how many functions, loops and lambdas are around the statement
  Location where_{1, 1};
  std::optional<Problem> problem_;
};

}  // namespace

std::optional<Problem> check(const Program& program) { return Checker(program).run(); }

}  // namespace blocks
