#include "blocks/printer.hpp"

#include <algorithm>
#include <cstddef>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace blocks {
namespace {

void collect_bound(const BlockNode& block, std::vector<Name>& names);

void collect_bound(std::span<const Statement> statements, std::vector<Name>& names) {
  for (const Statement& statement : statements) {
    for (const Binding& bound : statement->pattern) names.push_back(bound.name);
    for (const Block& block : statement->blocks) collect_bound(*block, names);
  }
}

void collect_bound(const BlockNode& block, std::vector<Name>& names) {
  for (const Binding& bound : block.parameters) names.push_back(bound.name);
  collect_bound(block.statements, names);
}

using Texts = std::unordered_set<std::string>;

// After `=`, a name in scope would hide what is invoked.
void collect_invoked(const BlockNode& block, Texts& invoked) {
  for (const Statement& statement : block.statements) {
    if (statement->is_invocation() && !statement->pattern.empty()) {
      invoked.emplace(statement->invoked());
    }
    for (const Block& inner : statement->blocks) collect_invoked(*inner, invoked);
  }
}

Texts spell_apart(std::vector<Name> bound, const Names& names, const Texts& global,
                  const Texts& invoked, std::vector<std::string>& spelled) {
  std::sort(bound.begin(), bound.end());
  Texts taken;
  const auto claim = [&](Name name, const std::string& text) {
    if (global.contains(text) || invoked.contains(text) || !taken.insert(text).second) return false;
    spelled[index_of(name)] = text;
    return true;
  };
  std::vector<Name> clashing;
  for (const Name name : bound) {
    if (!claim(name, names[name])) clashing.push_back(name);
  }
  std::unordered_map<std::string, std::size_t> suffixes;
  for (const Name name : clashing) {
    std::size_t& suffix = suffixes[names[name]];
    while (!claim(name, names[name] + '_' + std::to_string(++suffix))) {
    }
  }
  return taken;
}

class Printer {
 public:
  // Without `spelled`, everything goes on one line.
  Printer(const Names& names, const std::vector<std::string>* spelled)
      : names_(names), spelled_(spelled) {}

  std::string out;

  void function(const std::string& title, const BlockNode& block) {
    out += "def " + title;
    parameters(block, false);
    body(block);
    out += '\n';
  }

  void statement(const StatementNode& node) {
    for (const std::string& attribute : node.attributes) out += "#[" + attribute + "] ";
    certificates(node.certificates);
    if (node.pattern.empty() && node.is_invocation()) return expression(node);
    if (node.pattern.size() != 1) out += '(';
    list(node.pattern, [&](const Binding& bound) { binding(bound, node.kind == Kind::dummy); });
    out += node.pattern.size() != 1 ? ") = " : " = ";
    expression(node);
  }

 private:
  template <class Range, class Print>
  void list(const Range& range, const Print& print_one) {
    const char* separator = "";
    for (const auto& element : range) {
      out += std::exchange(separator, ", ");
      print_one(element);
    }
  }

  void name(Name bound) {
    out += spelled_ != nullptr ? (*spelled_)[index_of(bound)] : names_[bound];
    if (spelled_ == nullptr && index_of(bound) >= names_.written) {
      out += '\'' + std::to_string(index_of(bound) - names_.written);
    }
  }
  void constant(graft::scalar value) {
    if (!value.type.is_boolean()) {
      out += std::to_string(value.bits);
    } else {
      out += value.bits != 0 ? "true" : "false";
    }
  }
  void atom(const Atom& value) { value.name ? name(*value.name) : constant(value.value); }
  void atoms(std::span<const Atom> values) {
    list(values, [&](const Atom& value) { atom(value); });
  }
  void bracketed(const std::optional<Atom>& value) {
    out += '[';
    if (value) atom(*value);
    out += ']';
  }
  void certificates(const std::vector<Name>& proofs) {
    for (const Name proof : proofs) {
      out += '#';
      name(proof);
      out += ' ';
    }
  }

  void type(const Type& shown) {
    const std::string plain = describe(shown);
    out += plain.substr(0, plain.find('['));
    for (const auto& dimension : shown.dimensions) bracketed(dimension);
    if (!shown.place) return;
    out += '@';
    name(shown.place->memory);
    for (const Atom& dimension : shown.place->base) bracketed(dimension);
    if (!shown.place->offset) return;
    out += '+';
    atom(*shown.place->offset);
  }

  // Where the parser would infer the type, it is left out.
  void binding(const Binding& bound, bool always_typed) {
    name(bound.name);
    if (!always_typed && !bound.type.has_elements() && bound.type.space.empty()) return;
    out += ": ";
    type(bound.type);
  }
  void parameter(const Binding& bound, bool always_typed = false) {
    if (bound.consumable) out += '*';
    binding(bound, always_typed);
  }
  void parameters(const BlockNode& block, bool inferred) {
    out += '(';
    list(block.parameters, [&](const Binding& bound) {
      parameter(bound, !inferred && bound.type.sort != Sort::integer);
    });
    out += ')';
  }

  void new_line(const char* otherwise) {
    out += spelled_ != nullptr ? '\n' + std::string(2 * depth_, ' ') : otherwise;
  }

  void body(const BlockNode& block) {
    const bool brief = block.statements.empty() && depth_ != 0;
    out += " {";
    ++depth_;
    const char* separator = " ";
    for (const Statement& inner : block.statements) {
      new_line(std::exchange(separator, "; "));
      statement(*inner);
    }
    brief ? out.push_back(' ') : new_line(separator);
    out += "yield";
    for (std::size_t i = 0; i < block.results.size(); ++i) {
      out += i == 0 ? " " : ", ";
      certificates(block.result_certificates[i]);
      atom(block.results[i]);
    }
    --depth_;
    brief ? out.push_back(' ') : new_line(" ");
    out += '}';
  }

  void lambda(const BlockNode& block) {
    out += '\\';
    parameters(block, true);
    body(block);
  }

  void expression(const StatementNode& node) {
    const auto& [spelling, syntax, arity] = operation_of(node.kind);
    if (node.is_invocation()) {
      out.append(node.invoked()) += '(';
      atoms(node.operands);
      return out.push_back(')');
    }
    if (syntax == Syntax::special) return special(node);
    if (syntax == Syntax::infix) {
      atom(node.operands[0]);
      out.append(" ").append(spelling) += ' ';
      return atom(node.operands[1]);
    }
    out += spelling;
    // Without brackets, the negation of a number would read back as a constant.
    const bool bracketed_operands =
        syntax == Syntax::call || (node.kind == Kind::neg && !node.operands[0].name);
    if (bracketed_operands) out += '(';
    if (syntax == Syntax::word && arity != 0) out += ' ';
    atoms(node.operands);
    for (const Block& block : node.blocks) {
      out += ", ";
      lambda(*block);
    }
    if (bracketed_operands) out += ')';
  }

  void special(const StatementNode& node) {
    if (node.kind == Kind::match) return match(node);
    if (node.kind == Kind::accumulate) return accumulate(node);
    if (node.is_loop()) return loop(node);
    const std::size_t leading = node.kind == Kind::literal ? 0 : 1;
    atoms(std::span(node.operands).first(leading));
    if (node.kind == Kind::atom) return;
    out += '[';
    atoms(std::span(node.operands).subspan(leading));
    out += ']';
  }

  void match(const StatementNode& node) {
    using graft::block::match_sort;
    const bool plain = node.cases.size() == 1 &&
                       node.cases[0] == graft::block::case_values{graft::scalar::of(true)};
    out += plain ? "if" : "match";
    if (node.sort == match_sort::guard) out += "<guard>";
    if (node.sort == match_sort::equivalent) out += "<equivalent>";
    out += ' ';
    atoms(node.operands);
    for (std::size_t i = 0; i < node.cases.size(); ++i) {
      if (!plain) {
        out += " case ";
        list(node.cases[i],
             [&](const auto& value) { value ? constant(*value) : out.push_back('_'); });
      }
      body(*node.blocks[i]);
    }
    out += " else";
    body(*node.blocks.back());
  }

  void loop(const StatementNode& node) {
    const BlockNode& block = *node.blocks[0];
    out += "loop(";
    for (std::size_t i = 0; i < node.pattern.size(); ++i) {
      if (i != 0) out += ", ";
      parameter(block.parameters[i]);
      out += " = ";
      atom(node.operands[i]);
    }
    if (node.kind == Kind::while_loop) {
      out += ") while ";
      name(block.parameters[node.condition].name);
    } else {
      out += ") for ";
      name(block.parameters.back().name);
      out += " < ";
      atom(node.operands.back());
    }
    body(block);
  }

  void accumulate(const StatementNode& node) {
    out += "accumulate(";
    const std::size_t count = node.has_operator.size();
    for (std::size_t i = 0, operators = 0; i < count; ++i) {
      atom(node.operands[count + i]);
      bracketed(node.operands[i]);
      if (node.has_operator[i]) {
        out += " with ";
        atom(node.operands[2 * count + operators]);
        out += ' ';
        lambda(*node.blocks[operators++]);
      }
      out += ", ";
    }
    lambda(*node.blocks.back());
    out += ')';
  }

  const Names& names_;
  const std::vector<std::string>* spelled_;
  std::size_t depth_ = 0;
};

}  // namespace

std::vector<std::string> spell_names(const Program& program) {
  std::vector<std::string> spelled(program.names.texts.size());
  std::vector<Name> bound;
  collect_bound(program.constants, bound);
  Texts invoked;
  for (const Block& function : program.functions) collect_invoked(*function, invoked);
  const Texts global = spell_apart(bound, program.names, {}, invoked, spelled);
  for (const Block& function : program.functions) {
    bound.clear();
    collect_bound(*function, bound);
    Texts own;
    collect_invoked(*function, own);
    spell_apart(bound, program.names, global, own, spelled);
  }
  return spelled;
}

std::string print(const Program& program) {
  const std::vector<std::string> spelled = spell_names(program);
  Printer printer(program.names, &spelled);
  for (const Statement& constant : program.constants) {
    printer.out += "const ";
    printer.statement(*constant);
    printer.out += '\n';
  }
  for (std::size_t i = 0; i < program.functions.size(); ++i) {
    if (!printer.out.empty()) printer.out += '\n';
    printer.function(program.function_names[i], *program.functions[i]);
  }
  return printer.out;
}

std::string print_line(const StatementNode& statement, const Names& names) {
  Printer printer(names, nullptr);
  printer.statement(statement);
  return printer.out;
}

std::string describe(const Type& type) {
  if (type.is_scalar()) return type.sort == Sort::boolean ? "bool" : "i64";
  if (type.sort == Sort::token) return "token";
  if (type.sort == Sort::memory) return type.space.empty() ? "mem" : "mem<" + type.space + '>';
  std::string text = type.sort == Sort::accumulator ? "acc " : "";
  text += element_names[static_cast<std::size_t>(type.element)];
  for (std::size_t i = 0; i < type.dimensions.size(); ++i) text += "[]";
  return text;
}

}  // namespace blocks
