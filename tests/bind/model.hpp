// Terms as plain trees, with slow and obvious answers to hold the library's against.
//
// They are written `(kind names. operands)`: `(let a b. 1 2 (+ a b))`, `(for i. n (+ i 1))`.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

#include <graft/ir/detail/mix.hpp>

#include "support/random.hpp"

namespace bind_tests {

enum class form : std::uint8_t {
  constant,
  variable,
  add,
  select,
  let,
  letrec,
  lambda,
  loop,
  call,
  let_in_turn,  // each value sees the names before it
  tick,         // has an effect
  load,         // reads what `tick` writes
  divide,       // may trap
  store,        // a statement
  equal,
};

inline const std::vector<std::string> spellings{"",       "",       "+",   "select", "let",
                                                "letrec", "lambda", "for", "call",   "let*",
                                                "tick",   "load",   "/",   "store",  "=="};

constexpr bool is_let(form kind) { return kind == form::let || kind == form::let_in_turn; }
constexpr bool is_binder(form kind) {
  return is_let(kind) || kind == form::letrec || kind == form::lambda || kind == form::loop;
}

constexpr bool in_scope(form kind, std::size_t name, std::size_t operand, std::size_t count) {
  if (kind == form::let_in_turn) return operand > name;
  return kind == form::letrec || (is_binder(kind) && operand + 1 == count);
}

struct model {
  form kind;
  std::vector<std::string> names{};
  std::vector<model> operands{};
  int value = 0;

  bool binds(std::size_t name, std::size_t operand) const {
    return in_scope(kind, name, operand, operands.size());
  }
  bool binds(const std::string& name, std::size_t operand) const {
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (names[i] == name && binds(i, operand)) return true;
    }
    return false;
  }
};

inline std::string text(const model& term) {
  if (term.kind == form::constant) return std::to_string(term.value);
  if (term.kind == form::variable) return term.names[0];
  std::string out = "(" + spellings[static_cast<std::size_t>(term.kind)];
  for (const std::string& name : term.names) out += " " + name;
  if (is_binder(term.kind)) out += ".";
  for (const model& operand : term.operands) out += " " + text(operand);
  return out + ")";
}

inline model parse(const std::string& source) {
  std::string spaced;
  for (const char letter : source) {
    const bool alone = letter == '(' || letter == ')' || letter == '.';
    spaced += alone ? std::string{' ', letter, ' '} : std::string{letter};
  }
  std::istringstream words(spaced);
  std::vector<model> open{{form::call}};
  for (std::string word; words >> word;) {
    if (word == "(") {
      words >> word;
      open.push_back({static_cast<form>(std::find(spellings.begin(), spellings.end(), word) -
                                        spellings.begin())});
      while (is_binder(open.back().kind) && words >> word && word != ".")
        open.back().names.push_back(word);
    } else if (word == ")") {
      open[open.size() - 2].operands.push_back(open.back());
      open.pop_back();
    } else if (word[0] <= '9') {
      open.back().operands.push_back({form::constant, {}, {}, std::stoi(word)});
    } else {
      open.back().operands.push_back({form::variable, {word}});
    }
  }
  return open.at(0).operands.at(0);
}

inline std::size_t uses(const model& term, const std::string& name) {
  if (term.kind == form::variable) return term.names[0] == name ? 1 : 0;
  std::size_t count = 0;
  for (std::size_t i = 0; i < term.operands.size(); ++i)
    count += term.binds(name, i) ? 0 : uses(term.operands[i], name);
  return count;
}

// The occurrences that the binder's name number `index` binds, if no later name of it is the same.
inline std::size_t bound_uses(const model& binder, std::size_t index, const std::string& name) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < binder.operands.size(); ++i)
    count += binder.binds(index, i) ? uses(binder.operands[i], name) : 0;
  return count;
}

inline void for_each_node(const model& term, const std::function<void(const model&)>& use) {
  use(term);
  for (const model& operand : term.operands) for_each_node(operand, use);
}

// Writes terms with de Bruijn indices, and can substitute and inline lets as it goes.
struct de_bruijn {
  struct meaning;
  using scope = std::map<std::string, std::shared_ptr<const meaning>>;
  struct meaning {
    std::size_t level;
    const model* value;  // of an inlined let
    scope around;
  };

  std::vector<std::pair<model, model>> replaced{};
  bool inlines = false;

  const model* replacement(const model& term, const scope& bound) const {
    for (const auto& [from, to] : replaced) {
      const auto is_used = [key = &from](const auto& name) { return uses(*key, name.first) != 0; };
      if (from.kind == term.kind && text(from) == text(term) &&
          std::none_of(bound.begin(), bound.end(), is_used)) {
        return &to;
      }
    }
    return nullptr;
  }

  std::string operator()(const model& term, const scope& bound = {}, std::size_t depth = 0) const {
    if (const model* value = replacement(term, bound)) return de_bruijn{}(*value);
    if (term.kind == form::variable && bound.contains(term.names[0])) {
      const meaning& found = *bound.at(term.names[0]);
      if (found.value != nullptr) return (*this)(*found.value, found.around, depth);
      return "#" + std::to_string(depth - found.level);
    }
    if (term.operands.empty()) return text(term);
    if (inlines && is_let(term.kind)) {
      scope inner = bound;
      for (std::size_t i = 0; i < term.names.size(); ++i) {
        inner[term.names[i]] = std::make_shared<meaning>(
            meaning{0, &term.operands[i], term.kind == form::let ? bound : inner});
      }
      return (*this)(term.operands.back(), inner, depth);
    }
    std::string out =
        "(" + spellings[static_cast<std::size_t>(term.kind)] + std::to_string(term.names.size());
    for (std::size_t i = 0; i < term.operands.size(); ++i) {
      scope inner = bound;
      std::size_t level = depth;
      for (std::size_t name = 0; name < term.names.size(); ++name) {
        if (term.binds(name, i))
          inner[term.names[name]] = std::make_shared<meaning>(meaning{level++, nullptr, {}});
      }
      out += " " + (*this)(term.operands[i], inner, level);
    }
    return out + ")";
  }
};

// Gives every term some value, and keeps a record of the effects in their order.
struct interpreter {
  using values = std::map<std::string, std::uint64_t>;
  std::uint64_t memory = 0;

  std::uint64_t operator()(const model& term, const values& bound = {}) {
    using graft::detail::mix_hash;
    if (term.kind == form::variable) {
      const std::string& name = term.names[0];
      return bound.contains(name) ? bound.at(name) : graft::detail::hash_text(name);
    }
    if (term.kind == form::select)
      return (*this)(term.operands[1 + (*this)(term.operands[0], bound) % 2], bound);
    values inner = bound;
    if (term.kind == form::letrec) {
      // One round towards a fixed point.
      for (const std::string& name : term.names) inner[name] = 7;
    }
    if (is_let(term.kind) || term.kind == form::letrec) {
      const values start = inner;
      for (std::size_t i = 0; i < term.names.size(); ++i) {
        const auto value =
            (*this)(term.operands[i], term.kind == form::let_in_turn ? inner : start);
        inner[term.names[i]] = value;
      }
      return (*this)(term.operands.back(), inner);
    }
    auto result =
        mix_hash(static_cast<std::uint64_t>(term.kind), static_cast<unsigned>(term.value));
    for (std::size_t i = 0; i < term.operands.size(); ++i) {
      for (int turn = 0; turn < (term.binds(0, i) ? 2 : 1); ++turn) {
        for (std::size_t name = 0; name < term.names.size() && term.binds(name, i); ++name)
          inner[term.names[name]] = mix_hash(result, name);
        result = mix_hash(3 * result, (*this)(term.operands[i], inner));
      }
    }
    if (term.kind == form::tick) memory = mix_hash(3 * memory, result);
    return term.kind == form::tick || term.kind == form::load ? mix_hash(memory, result) : result;
  }
};

inline std::pair<std::uint64_t, std::uint64_t> behaviour(const model& term) {
  interpreter machine;
  const std::uint64_t value = machine(term);
  return {value, machine.memory};
}

// Few names and reused subterms, so that shadowing and sharing are everywhere.
class generator {
 public:
  static inline const std::vector<std::string> names{"a", "b", "c", "d"};

  // Kinds go up to `last`. An odd sum has one operand, or three.
  generator(std::uint64_t seed, form last, bool odd_sums = false)
      : chance(seed), last_(static_cast<int>(last)), odd_sums_(odd_sums) {}

  model operator()(int depth) {
    if (depth == 0 || chance.one_in(8)) {
      if (chance.one_in(6)) return {form::constant, {}, {}, chance.between(0, 2)};
      return {form::variable, {chance.pick(names)}};
    }
    std::vector<model>& earlier = made_[depth - (depth > 1 && chance.one_in(2) ? 1 : 0)];
    if (!earlier.empty() && chance.one_in(4)) return chance.pick(earlier);
    model term{chance.one_in(4) ? form::let : static_cast<form>(chance.between(2, last_))};
    const std::size_t first = chance.below(names.size());
    const std::size_t bound = term.kind == form::loop || !chance.one_in(3) ? 1 : 2;
    for (std::size_t i = 0; is_binder(term.kind) && i < bound; ++i) {
      const bool repeats = term.kind == form::let_in_turn && chance.one_in(3);
      term.names.push_back(names[(first + (repeats ? 0 : i)) % names.size()]);
    }
    for (std::size_t i = operand_count(term.kind, bound); i > 0; --i)
      term.operands.push_back((*this)(depth - 1));
    made_[depth].push_back(term);
    return term;
  }

  support::random chance;

 private:
  std::size_t operand_count(form kind, std::size_t bound) {
    if (kind == form::add && odd_sums_) return 1 + chance.below(3);
    if (is_let(kind) || kind == form::letrec) return bound + 1;
    if (kind == form::lambda || kind == form::tick || kind == form::load) return 1;
    return kind == form::select ? 3 : 2;
  }

  int last_;
  bool odd_sums_;
  std::map<int, std::vector<model>> made_;
};

template <class World>
generator generator_for(std::uint64_t seed, form last = World::last) {
  return generator(seed, last, requires { World::has_odd_sums; });
}

}  // namespace bind_tests
