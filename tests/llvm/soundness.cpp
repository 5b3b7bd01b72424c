// The proofs speak of the rules. These tests run the adapter: its kinds, folds and constants.
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include <llvm/Transforms/Utils/Cloning.h>

#include <graft/check/detail/rule_table.hpp>

#include "instances.hpp"
#include "interpreter.hpp"
#include "llvm_pass/plugin.hpp"
#include "llvm_pass/rules.hpp"
#include "parsed.hpp"

namespace llvm_tests::soundness {

using namespace graft::dsl;
using namespace graft::placeholders;

struct fired_rules {
  std::set<std::string_view> names;
  void on_rewrite(const graft::rule_info& rule) { names.insert(rule.name); }
};

// Whether `after` does what `before` does, wherever that is defined and not poison.
bool refines(const llvm::Function& before, const llvm::Function& after, support::random& random) {
  for (int trial = 0; trial < 24; ++trial) {
    std::vector<datum> arguments;
    for (const llvm::Argument& argument : before.args()) {
      const APInt number = telling_number(argument.getType()->getIntegerBitWidth(), random);
      arguments.push_back(unless(random.one_in(8), number));
    }
    const std::optional<datum> expected = run(before, arguments);
    const std::optional<datum> actual = run(after, arguments);
    if (expected && (!actual || (*expected && *expected != *actual))) return false;
  }
  return true;
}

// Rewrites instances of each rule until that has fired often. Gives the first that goes wrong.
template <const auto& Rules, const auto& Search>
std::string find_miscompile() {
  llvm::LLVMContext context;
  support::random random(19);
  graft::detail::check::lowering lower_rule(graft::detail::check::table_for(Rules));
  for (std::size_t index = 0; index < Rules.size(); ++index) {
    const resolved::rule& rule = lower_rule(static_cast<int>(index));
    const int wanted = 24 + 4 * rule.variant_count;
    for (int tries = 0, hits = 0; hits < wanted; ++tries) {
      if (tries == 400 * wanted) return std::string(Rules[index].name) + " hardly fires";
      llvm::Module module("instance", context);
      llvm::Function* before = instance_maker(module, rule, random).make();
      if (before == nullptr) continue;
      llvm::ValueToValueMapTy copies;
      llvm::Function* after = llvm::CloneFunction(before, copies);
      fired_rules fired;
      graft::llvm_editor editor;
      const graft::in_place_result result = graft::rewrite_in_place<Search>(
          graft::llvm_instructions(*after), graft::llvm_traits(editor), graft::observed_by(fired),
          graft::max_steps(50));
      if (result.steps == 0) continue;
      if (result.reason != graft::stop_reason::done || llvm::verifyModule(module, &llvm::errs()) ||
          !refines(*before, *after, random))
        return text_of(module);
      hits += static_cast<int>(fired.names.count(Rules[index].name));
    }
  }
  return "";
}

TEST_CASE("each rule of the plugin fires, stops and keeps the meaning, from 1 to 96 bits") {
  STATIC_REQUIRE(llvm_pass::peepholes.size() >= 68);
  const std::string fault = find_miscompile<llvm_pass::peepholes, llvm_pass::search_peepholes>();
  INFO(fault);
  REQUIRE(fault.empty());
}

inline constexpr auto spreads_poison = graft::rules(rule<"and">(select(x, y, false), x& y));

TEST_CASE("the search for miscompiles sees a fault that only poison shows") {
  REQUIRE_THAT((find_miscompile<spreads_poison, spreads_poison>()),
               Catch::Matchers::StartsWith("; ModuleID"));
}

template <class Kind, std::size_t... Index>
std::optional<graft::llvm_integer> fold_kind(std::span<llvm::Value*> operands,
                                             std::index_sequence<Index...> /*indices*/) {
  using graft::llvm_arithmetic;
  if constexpr (graft::detail::relation<graft::tag<Kind::op>>) {
    const bool holds =
        llvm_arithmetic::compare(Kind::op, graft::llvm_reader::value_of(operands[Index])...)
            .value();
    return graft::llvm_integer{holds ? 1U : 0U, 1};
  } else {
    return llvm_arithmetic::apply(Kind::op, graft::llvm_reader::value_of(operands[Index])...);
  }
}

template <class Kind>
void check_folds(unsigned width, support::random& random) {
  const std::string result_type =
      "i" + std::to_string(Kind::op.symbol->has(graft::comparison) ? 1 : width);
  parsed subject("define " + result_type + " @f() { ret " + result_type + " 0 }");
  llvm::Instruction& exit = subject.function->front().back();
  const graft::llvm_traits traits(subject.editor);
  traits.move_to(&exit);
  for (int trial = 0; trial < 30; ++trial) {
    const bool converts = Kind::op.symbol->has(graft::conversion);
    const unsigned from = converts ? static_cast<unsigned>(random.between(1, 64)) : width;
    llvm::Value* operands[Kind::op.arity];
    for (llvm::Value*& operand : operands)
      operand = llvm::ConstantInt::get(subject.context, telling_number(from, random));
    llvm::Value* made =
        traits.build(Kind{}, operands, {&exit, exit.getOperand(0)->getType()}).value_or(nullptr);
    if (made == nullptr) continue;
    llvm::Value* zero = exit.getOperand(0);
    exit.setOperand(0, made);
    const datum expected = run(*subject.function, {}).value_or(datum{});
    const auto folded = fold_kind<Kind>(operands, std::make_index_sequence<Kind::op.arity>{});
    const auto constant =
        folded ? traits.make_constant(*folded, {&exit, made->getType()}) : std::nullopt;
    if (constant.value_or(nullptr) !=
        (expected ? llvm::ConstantInt::get(subject.context, *expected) : nullptr))
      FAIL("wrong fold of " << text_of(*made));
    REQUIRE(graft::detail::symbol_of(traits, made).id == Kind::op.id);
    exit.setOperand(0, zero);
    traits.rollback(0);
  }
}

TEST_CASE("every operator reads back as built, and folds to what its instruction computes") {
  support::random random(7);
  boost::mp11::mp_for_each<graft::llvm_reader::kinds>([&]<class Kind>(Kind /*kind*/) {
    if constexpr (Kind::op.arity != 0 && Kind::op != graft::ops::select) {
      for (const unsigned width : {1U, 3U, 8U, 16U, 48U, 64U}) check_folds<Kind>(width, random);
    }
  });
}

}  // namespace llvm_tests::soundness
