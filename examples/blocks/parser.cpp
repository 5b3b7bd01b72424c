#include "blocks/parser.hpp"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "blocks/tokens.hpp"
#include "blocks/typing.hpp"

namespace blocks {
namespace {

// An annotation may mention a later sibling, so its names are looked up once all are bound. Until
// then each is its position in `mentioned`.
struct Declaration {
  Token name;
  bool consumable = false;
  std::optional<Type> type{};
  std::vector<Token> mentioned{};
};
using Declarations = std::vector<Declaration>;

class Parser {
 public:
  Parser(std::string_view text, Program& program) : in_(text), program_(program) {}

  std::optional<Problem> run() {
    while (!in_.at_end()) {
      if (in_.accept("const")) {
        in_function_ = false;
        program_.constants.push_back(statement());
      } else if (in_.accept("def")) {
        function();
      } else {
        in_.unexpected("'def' or 'const'");
      }
    }
    program_.names.written = program_.names.texts.size();
    return in_.problem();
  }

 private:
  bool failed() const { return in_.problem().has_value(); }

  Name look_up(const Token& token) {
    const auto found = scope_.find(token.text);
    if (found != scope_.end()) return found->second;
    in_.fail(token.where, support::quoted(token.text) + " is not in scope");
    return {};
  }

  Atom atom() {
    if (in_.at_name()) return {look_up(in_.take())};
    return {std::nullopt, in_.constant()};
  }

  std::vector<Name> certificates(std::vector<std::string>* attributes = nullptr) {
    std::vector<Name> names;
    while (in_.accept("#")) {
      if (attributes != nullptr && in_.accept("[")) {
        attributes->emplace_back(in_.word("an attribute").text);
        in_.expect("]");
      } else {
        names.push_back(look_up(in_.name()));
      }
    }
    return names;
  }

  static Name defer(Declaration& declared, const Token& name) {
    declared.mentioned.push_back(name);
    return static_cast<Name>(declared.mentioned.size() - 1);
  }
  Atom size(Declaration& declared) {
    if (in_.at_name()) return {defer(declared, in_.take())};
    return {std::nullopt, in_.constant()};
  }

  Place place(Declaration& declared) {
    Place placed{defer(declared, in_.name())};
    for (; in_.accept("["); in_.expect("]")) placed.base.push_back(size(declared));
    if (in_.accept("+")) placed.offset = size(declared);
    return placed;
  }

  Type type(Declaration& declared) {
    if (in_.accept("token")) return {Sort::token};
    if (in_.accept("mem")) {
      Type memory{Sort::memory};
      if (!in_.accept("<")) return memory;
      memory.space = in_.word("an address space").text;
      in_.expect(">");
      return memory;
    }
    const Location where = in_.peek().where;
    Type made{in_.accept("acc") ? Sort::accumulator : Sort::array};
    std::size_t element = 0;
    while (element < std::size(element_names) && !in_.accept(element_names[element])) ++element;
    if (element == std::size(element_names)) in_.unexpected("a type");
    made.element = static_cast<Element>(element);
    for (; in_.accept("["); in_.expect("]")) {
      made.dimensions.push_back(in_.at("]") ? std::nullopt : std::optional(size(declared)));
    }
    if (made.dimensions.empty()) {
      if (made.sort != Sort::array || made.element < Element::i64) {
        in_.fail(where, "this type needs a dimension: scalars are i64 or bool");
      }
      return {made.element == Element::boolean ? Sort::boolean : Sort::integer};
    }
    if (in_.accept("@")) made.place = place(declared);
    return made;
  }

  Declaration declaration(bool may_consume = false) {
    const bool consumable = may_consume && in_.accept("*");
    Declaration declared{in_.name(), consumable};
    if (in_.accept(":")) declared.type = type(declared);
    return declared;
  }

  Declarations declarations_in_parentheses(bool may_consume = false) {
    Declarations list;
    in_.expect("(");
    in_.list_until(")", [&] { list.push_back(declaration(may_consume)); });
    return list;
  }

  // Brings names into scope. Those without an annotation get the inferred type.
  std::vector<Binding> bind(Declarations& list, const Typed& inferred, Location where) {
    if (!inferred.error.empty()) in_.fail(where, inferred.error);
    if (list.size() != inferred.types.size()) {
      in_.fail(where, std::to_string(list.size()) + " names are bound to " +
                          std::to_string(inferred.types.size()) + " values");
    }
    std::vector<Binding> bound;
    for (std::size_t i = 0; !failed() && i < list.size(); ++i) {
      const Token& token = list[i].name;
      const Name name = program_.names.add(token.text);
      if (!scope_.emplace(token.text, name).second) {
        in_.fail(token.where, support::quoted(token.text) + " is already bound");
      }
      bound_.push_back(token.text);
      bound.push_back({name, list[i].type.value_or(inferred.types[i]), list[i].consumable});
      if (bound.back().type.dimensions.size() > max_rank) {
        in_.fail(token.where, "an array may have " + std::to_string(max_rank) + " dimensions");
      }
      typing_.declare(bound.back());
    }
    for (std::size_t i = 0; !failed() && i < list.size(); ++i) {
      for_each_atom(bound[i].type, [&](Atom& part) {
        if (part.name) part.name = look_up(list[i].mentioned[index_of(*part.name)]);
      });
    }
    return bound;
  }

  Block body(Declarations declared, const Typed& inferred, Location where) {
    const auto made = std::make_shared<BlockNode>();
    if (++depth_ > graft::block::max_nesting) too_deep();
    const std::size_t outer = bound_.size();
    made->parameters = bind(declared, inferred, where);
    in_.expect("{");
    while (!in_.at_end() && !in_.at("yield") && !in_.at("}")) {
      made->statements.push_back(statement());
    }
    results(*made);
    for (; bound_.size() > outer; bound_.pop_back()) scope_.erase(bound_.back());
    --depth_;
    return made;
  }

  void too_deep() {
    in_.fail(in_.peek().where,
             "blocks are nested more than " + std::to_string(graft::block::max_nesting) + " deep");
  }

  void results(BlockNode& block) {
    block.where = in_.peek().where;
    in_.expect("yield");
    if (!in_.at("}") && !in_.at(";")) {
      in_.list([&] {
        block.result_certificates.push_back(certificates());
        block.results.push_back(atom());
      });
    }
    in_.accept(";");
    in_.expect("}");
  }

  void function() {
    const Token title = in_.name();
    if (functions_.contains(title.text)) {
      in_.fail(title.where, "there is already a function " + support::quoted(title.text));
    }
    Declarations declared = declarations_in_parentheses(true);
    const Typed integers{std::vector<Type>(declared.size())};
    in_function_ = true;
    effect_ = graft::block::effect::none;
    const Block made = body(std::move(declared), integers, title.where);
    if (failed()) return;
    Signature signature{std::string(title.text), program_.functions.size(), {}, {}, effect_};
    for (const Binding& bound : made->parameters) signature.parameters.push_back(bound.type);
    for (const Atom& result : made->results) signature.results.push_back(typing_.type_of(result));
    functions_.emplace(title.text, std::make_shared<Signature>(std::move(signature)));
    program_.function_names.emplace_back(title.text);
    program_.functions.push_back(made);
  }

  Statement statement() {
    const auto node = std::make_shared<StatementNode>();
    node->where = in_.peek().where;
    node->certificates = certificates(&node->attributes);
    const bool is_list = in_.at("(");
    Declarations pattern = is_list ? declarations_in_parentheses() : Declarations{declaration()};
    if (!is_list && !pattern[0].type && in_.at("(")) {
      invocation(*node, pattern[0].name);
      pattern.clear();
    } else {
      in_.expect("=");
      expression(*node);
    }
    if (!failed()) node->pattern = bind(pattern, result_types(*node, pattern), node->where);
    in_.accept(";");
    return node;
  }

  // A function can call only those before it, so its signature needs no declaration.
  void invocation(StatementNode& node, const Token& invoked) {
    node.kind = Kind::call;
    if (const auto found = functions_.find(invoked.text); found != functions_.end()) {
      node.callee = found->second;
    } else {
      for (const Kind builtin : {Kind::print, Kind::load, Kind::store}) {
        if (operation_of(builtin).spelling == invoked.text) node.kind = builtin;
      }
    }
    if (node.kind == Kind::call && !node.callee) {
      return in_.fail(invoked.where,
                      "there is no earlier function " + support::quoted(invoked.text));
    }
    if (!in_function_) in_.fail(invoked.where, "a constant cannot print, load, store or call");
    effect_ = std::max(effect_, node.effect());
    in_.expect("(");
    operands_until(")", node);
    require_arity(node, node.callee ? node.callee->parameters.size()
                                    : static_cast<std::size_t>(operation_of(node.kind).arity));
  }

  void require_arity(const StatementNode& node, std::size_t arity) {
    if (node.operands.size() == arity) return;
    in_.fail(node.where, std::string(node.invoked()) + " takes " + std::to_string(arity) +
                             " operands, not " + std::to_string(node.operands.size()));
  }

  Typed result_types(const StatementNode& node, const Declarations& pattern) const {
    if (node.kind != Kind::dummy) return typing_.results(node);
    if (pattern.size() == 1 && pattern[0].type) return {{*pattern[0].type}};
    return {{}, "dummy binds one name, which needs an annotation"};
  }

  std::optional<Kind> accept_operation(bool infix) {
    if (in_.at_name()) return std::nullopt;
    for (std::size_t i = 0; i < std::size(operations); ++i) {
      const auto& [spelling, syntax, arity] = operations[i];
      if (syntax != Syntax::special && (syntax == Syntax::infix) == infix && in_.accept(spelling)) {
        return static_cast<Kind>(i);
      }
    }
    return std::nullopt;
  }

  void operands_until(std::string_view closer, StatementNode& node) {
    in_.list_until(closer, [&] { node.operands.push_back(atom()); });
  }

  void expression(StatementNode& node) {
    if (in_.at("if") || in_.at("match")) return match(node);
    if (in_.accept("loop")) return loop(node);
    if (in_.accept("accumulate")) return accumulate(node);
    if (in_.accept("[")) {
      node.kind = Kind::literal;
      return operands_until("]", node);
    }
    // A name in scope is never called: a bracket after it opens the next statement's pattern.
    if (in_.at_name() && !scope_.contains(in_.peek().text)) {
      const Token unbound = in_.take();
      return in_.at("(") ? invocation(node, unbound) : static_cast<void>(look_up(unbound));
    }
    const std::optional<Kind> leading = accept_operation(false);
    if (leading == Kind::neg && in_.peek().what == Token::number) {
      node.operands.push_back({std::nullopt, in_.constant(true)});
    } else if (leading) {
      node.kind = *leading;
      return arguments(node);
    } else {
      node.operands.push_back(atom());
    }
    if (in_.accept("[")) {
      node.kind = Kind::index;
      operands_until("]", node);
    } else if (const std::optional<Kind> infix = accept_operation(true)) {
      node.kind = *infix;
      node.operands.push_back(atom());
    }
  }

  bool at_lambda() const { return in_.at("\\") || in_.at("\xCE\xBB"); }

  void nested(StatementNode& node, Declarations declared, Location where) {
    if (failed()) return;
    const Typed inferred = typing_.parameters(node, node.blocks.size());
    node.blocks.push_back(body(std::move(declared), inferred, where));
  }

  void lambda(StatementNode& node) {
    if (!at_lambda()) in_.unexpected("a lambda, such as '\\(a) { yield a }'");
    const Location where = in_.take().where;
    nested(node, declarations_in_parentheses(), where);
  }

  void arguments(StatementNode& node) {
    const auto& [spelling, syntax, arity] = operation_of(node.kind);
    if (arity == 0) return;
    if (syntax != Syntax::call && !in_.at("(")) return node.operands.push_back(atom());
    in_.expect("(");
    if (node.is_kernel()) {
      for (; !in_.at_end() && !at_lambda(); in_.expect(",")) node.operands.push_back(atom());
      lambda(node);
      return in_.expect(")");
    }
    operands_until(")", node);
    require_arity(node, static_cast<std::size_t>(arity));
  }

  void match(StatementNode& node) {
    using graft::block::match_sort;
    node.kind = Kind::match;
    const bool plain = in_.take().text == "if";
    if (in_.accept("<")) {
      node.sort = in_.at("guard") ? match_sort::guard : match_sort::equivalent;
      if (!in_.accept("guard") && !in_.accept("equivalent"))
        in_.unexpected("'guard' or 'equivalent'");
      in_.expect(">");
    }
    in_.list([&] { node.operands.push_back(atom()); });
    if (plain) {
      node.cases.push_back({graft::scalar::of(true)});
      nested(node, {}, node.where);
    }
    while (!plain && in_.accept("case")) {
      graft::block::case_values& values = node.cases.emplace_back();
      in_.list([&] {
        values.push_back(in_.accept("_") ? std::nullopt : std::optional(in_.constant()));
      });
      nested(node, {}, node.where);
    }
    in_.expect("else");
    nested(node, {}, node.where);
  }

  Declarations loop_header(StatementNode& node) {
    Declarations declared;
    in_.expect("(");
    in_.list_until(")", [&] {
      declared.push_back(declaration(true));
      in_.expect("=");
      node.operands.push_back(atom());
    });
    if (in_.accept("for")) {
      node.kind = Kind::counted_loop;
      declared.push_back({in_.name()});
      in_.expect("<");
      node.operands.push_back(atom());
      return declared;
    }
    if (!in_.accept("while")) in_.unexpected("'for' or 'while'");
    node.kind = Kind::while_loop;
    const Token tested = in_.name();
    for (; node.condition < declared.size(); ++node.condition) {
      if (declared[node.condition].name.text == tested.text) return declared;
    }
    in_.fail(tested.where, support::quoted(tested.text) + " is not a parameter of this loop");
    return declared;
  }

  void loop(StatementNode& node) { nested(node, loop_header(node), node.where); }

  void accumulate(StatementNode& node) {
    node.kind = Kind::accumulate;
    in_.expect("(");
    do {
      const auto inputs = static_cast<std::ptrdiff_t>(node.has_operator.size());
      node.operands.insert(node.operands.begin() + 2 * inputs, atom());
      in_.expect("[");
      node.operands.insert(node.operands.begin() + inputs, atom());
      in_.expect("]");
      node.has_operator.push_back(in_.accept("with"));
      if (node.has_operator.back()) {
        node.operands.push_back(atom());
        lambda(node);
      }
      in_.expect(",");
    } while (!in_.at_end() && !at_lambda());
    lambda(node);
    in_.expect(")");
  }

  Tokens in_;
  Program& program_;
  Typing typing_;
  std::unordered_map<std::string_view, Name> scope_;
  std::vector<std::string_view> bound_;  // the scope, oldest first
  std::unordered_map<std::string_view, std::shared_ptr<const Signature>> functions_;
  bool in_function_ = false;
  graft::block::effect effect_{};  // of the function so far
  std::size_t depth_ = 0;
};

}  // namespace

std::optional<Problem> parse(std::string_view text, Program& program) {
  return Parser(text, program).run();
}

}  // namespace blocks
