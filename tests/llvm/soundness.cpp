// The proofs speak of the rules. These tests run the adapter: its kinds, folds and constants.
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include <llvm/Analysis/ConstantFolding.h>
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

// All NaNs are one value, and so are the zeros where the root says `nsz`.
bool is_allowed(const llvm::Function& before, const APInt& expected, const datum& actual) {
  if (!actual || !before.getReturnType()->isFPOrFPVectorTy()) return actual == expected;
  const auto* root = llvm::dyn_cast<llvm::FPMathOperator>(before.front().back().getOperand(0));
  return actual == expected || (std::isnan(real_in(expected)) && std::isnan(real_in(*actual))) ||
         (root != nullptr && root->hasNoSignedZeros() && real_in(expected) == real_in(*actual));
}

constexpr unsigned lane_count = 3;

// Whether `after` does what `before` does, wherever that is defined and not poison.
bool refines(const llvm::Function& before, const llvm::Function& after, support::random& random) {
  for (unsigned trial = 0; trial < 24; ++trial) {
    std::vector<datum> arguments;
    for (const llvm::Argument& argument : before.args()) {
      const datum number = lane_of(telling_scalar(argument.getType()->getScalarType(), random), 0);
      arguments.push_back(random.one_in(8) ? datum{} : number);
    }
    const std::optional<datum> expected = run(before, arguments, trial % lane_count);
    const std::optional<datum> actual = run(after, arguments, trial % lane_count);
    if (expected && (!actual || (*expected && !is_allowed(before, **expected, *actual))))
      return false;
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
      llvm::Function* before =
          instance_maker(module, rule, random, random.one_in(3) ? lane_count : 0).make();
      if (before == nullptr) continue;
      llvm::ValueToValueMapTy copies;
      llvm::Function* after = llvm::CloneFunction(before, copies);
      fired_rules fired;
      graft::llvm_editor editor;
      const graft::in_place_result result = graft::rewrite_in_place<Search>(
          graft::llvm_instructions(*after), graft::llvm_full_traits(editor),
          graft::observed_by(fired), graft::max_steps(50));
      if (result.steps == 0) continue;
      if (result.reason != graft::stop_reason::done || llvm::verifyModule(module, &llvm::errs()) ||
          !refines(*before, *after, random))
        return text_of(module);
      hits += static_cast<int>(fired.names.count(Rules[index].name));
    }
  }
  return "";
}

TEST_CASE("each rule of the plugin fires, stops and keeps the meaning, on scalars and vectors") {
  STATIC_REQUIRE(llvm_pass::peepholes.size() >= 90);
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

using full_fold = std::optional<graft::llvm_constant> (*)(std::span<llvm::Value*>);

template <class Kind, std::size_t... Index>
constexpr full_fold full_fold_of(std::index_sequence<Index...> /*indices*/) {
  using arithmetic = graft::llvm_full_arithmetic;
  using reader = graft::llvm_full_reader;
  if constexpr (graft::detail::relation<graft::tag<Kind::op>>) {
    return [](std::span<llvm::Value*> in) {
      return arithmetic::fold_comparison(Kind::op, reader::value_of(in[Index])...);
    };
  } else if constexpr (requires(llvm::Value* in[]) {
                         arithmetic::apply(Kind::op, reader::value_of(in[Index])...);
                       }) {
    return [](std::span<llvm::Value*> in) {
      return arithmetic::apply(Kind::op, reader::value_of(in[Index])...);
    };
  } else {
    return nullptr;
  }
}

// A lane that is poison has no value, and the sign and payload of a NaN are open.
bool agree(const llvm::Constant* ours, const llvm::Constant* theirs) {
  if (llvm::isa<llvm::UndefValue>(theirs) || theirs->containsUndefOrPoisonElement())
    return ours == nullptr;
  if (ours == nullptr || ours == theirs) return ours == theirs;
  if (!ours->getType()->isVectorTy()) return ours->isNaN() && theirs->isNaN();
  for (unsigned lane = 0; lane < lane_count; ++lane) {
    if (!agree(ours->getAggregateElement(lane), theirs->getAggregateElement(lane))) return false;
  }
  return true;
}

// Gives the number of folds that LLVM's own constant folder could confirm.
int compare_folds(std::size_t kind, full_fold fold, support::random& random) {
  parsed subject("define void @f() { ret void }");
  llvm::LLVMContext& context = subject.context;
  std::vector<llvm::Type*> types = {llvm::Type::getHalfTy(context), llvm::Type::getFloatTy(context),
                                    llvm::Type::getDoubleTy(context)};
  for (const unsigned width : {1U, 7U, 64U, 65U, 128U, 304U})
    types.push_back(llvm::Type::getIntNTy(context, width));
  const graft::llvm_full_traits traits(subject.editor);
  traits.move_to(&subject.function->front().back());
  const graft::detail::symbol& op =
      *graft::detail::table_of<graft::llvm_full_traits>::symbols[kind];
  int confirmed = 0;
  for (int trial = 0; trial < 600; ++trial, traits.rollback(0)) {
    llvm::Type* from = random.pick(types);
    llvm::Type* to = op.has(graft::conversion) ? random.pick(types) : from;
    if (random.one_in(2)) {
      from = llvm::FixedVectorType::get(from, lane_count);
      to = llvm::FixedVectorType::get(to, lane_count);
    }
    std::vector<llvm::Value*> operands(static_cast<std::size_t>(op.arity));
    for (llvm::Value*& operand : operands)
      operand = spread(from, telling_scalar(from->getScalarType(), random), true, false, random);
    llvm::Value* made =
        graft::detail::build(traits, kind, operands, {nullptr, to}).value_or(nullptr);
    if (made == nullptr) continue;
    REQUIRE(graft::detail::symbol_of(traits, made).id == op.id);
    if (fold == nullptr) return 1;
    const llvm::Constant* theirs = llvm::ConstantFoldInstruction(
        llvm::cast<llvm::Instruction>(made), subject.module->getDataLayout());
    // LLVM gives -1 / -1 a value on i1, though it overflows.
    if (theirs == nullptr ||
        (llvm::cast<llvm::Instruction>(made)->isIntDivRem() && to->isIntOrIntVectorTy(1)))
      continue;
    const std::optional<graft::llvm_constant> ours = fold(operands);
    if (!agree(ours ? ours->as(made->getType()) : nullptr, theirs))
      FAIL(text_of(*made) << " is " << text_of(*theirs));
    ++confirmed;
  }
  return confirmed;
}

TEST_CASE("wide integers, floats and vectors fold as LLVM folds them") {
  support::random random(11);
  std::size_t kind = 0;
  boost::mp11::mp_for_each<graft::llvm_full_reader::kinds>([&]<class Kind>(Kind /*kind*/) {
    if constexpr (Kind::op.arity != 0 && Kind::op != graft::ops::select &&
                  Kind::op != graft::llvm_dsl::fp::cmp) {
      constexpr full_fold fold = full_fold_of<Kind>(std::make_index_sequence<Kind::op.arity>{});
      INFO(Kind::op.symbol->name);
      CHECK(compare_folds(kind, fold, random) > (fold == nullptr ? 0 : 10));
    }
    ++kind;
  });
}

TEST_CASE("predicates are inverted and mirrored as LLVM does it") {
  for (const auto& range : {llvm::CmpInst::FCmpPredicates(), llvm::CmpInst::ICmpPredicates()}) {
    for (const llvm::CmpInst::Predicate theirs : range) {
      const auto ours = static_cast<graft::llvm_predicate>(theirs);
      CHECK(static_cast<unsigned>(llvm_inverse(ours)) ==
            llvm::CmpInst::getInversePredicate(theirs));
      CHECK(static_cast<unsigned>(llvm_swapped(ours)) ==
            llvm::CmpInst::getSwappedPredicate(theirs));
    }
  }
}

}  // namespace llvm_tests::soundness
