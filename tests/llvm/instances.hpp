// Makes random LLVM functions in the shape of a rule's pattern: odd widths, flags and constants.
#pragma once

#include <map>
#include <vector>

#include <graft/adapt/llvm.hpp>
#include <graft/lower/rule.hpp>

#include "support/random.hpp"

namespace llvm_tests {

namespace resolved = graft::detail::resolved;

// Small numbers, powers of two and the extremes, which guards ask for and faults hide behind.
inline llvm::APInt telling_number(unsigned width, support::random& random) {
  const auto place = static_cast<unsigned>(random.below(width));
  switch (random.below(6)) {
    case 0:
      return llvm::APInt::getOneBitSet(width, place);
    case 1:
      return llvm::APInt::getSignedMinValue(width) - random.below(2);
    case 2:
      return llvm::APInt(64, static_cast<std::uint64_t>(random.between(-2, 2))).sextOrTrunc(width);
    case 3:
      return llvm::APInt(64, random.next()).sextOrTrunc(width);
    default:
      return {width, place};
  }
}

inline void set_random_flags(llvm::Instruction& own, support::random& random) {
  if (llvm::isa<llvm::OverflowingBinaryOperator, llvm::TruncInst>(own)) {
    own.setHasNoSignedWrap(random.one_in(2));
    own.setHasNoUnsignedWrap(random.one_in(3));
  }
  if (llvm::isa<llvm::PossiblyExactOperator>(own)) own.setIsExact(random.one_in(2));
  if (llvm::isa<llvm::ZExtInst>(own)) own.setNonNeg(random.one_in(3));
  if (auto* either = llvm::dyn_cast<llvm::PossiblyDisjointInst>(&own))
    either->setIsDisjoint(random.one_in(3));
  if (auto* call = llvm::dyn_cast<llvm::CallInst>(&own);
      call != nullptr && graft::detail::llvm_kinds::takes_poison_flag(call->getIntrinsicID()))
    call->setArgOperand(1, llvm::ConstantInt::getBool(own.getContext(), random.one_in(2)));
}

class instance_maker {
 public:
  instance_maker(llvm::Module& module, const resolved::rule& rule, support::random& random,
                 unsigned widest = 96)
      : module_(module),
        random_(random),
        widest_(widest),
        pattern_(rule.variants[random.below(static_cast<std::size_t>(rule.variant_count))]) {}

  // Null if the widths that it drew do not fit the pattern.
  llvm::Function* make() {
    const unsigned result = is_comparison(0) || random_.one_in(8) ? 1 : width_;
    if (!assign_widths(0, result)) return nullptr;
    std::vector<llvm::Type*> parameters;
    for (const auto& [at, width] : widths_) {
      if (pattern_.positions[at].op->id == 0 && first_like(at) == at)
        parameters.push_back(type(width));
    }
    auto* function =
        llvm::Function::Create(llvm::FunctionType::get(type(result), parameters, false),
                               llvm::Function::ExternalLinkage, "f", module_);
    for (llvm::Argument& argument : function->args()) {
      if (random_.one_in(3)) argument.addAttr(llvm::Attribute::NoUndef);
      unused_.push_back(&argument);
    }
    auto* exit =
        llvm::ReturnInst::Create(module_.getContext(), llvm::PoisonValue::get(type(result)),
                                 llvm::BasicBlock::Create(module_.getContext(), "", function));
    traits_.move_to(exit);
    exit->setOperand(0, build(0));
    return function;
  }

 private:
  llvm::Type* type(unsigned width) const {
    return llvm::Type::getIntNTy(module_.getContext(), width);
  }
  unsigned some_width() {
    return random_.pick(std::vector{1U, 2U, 3U, 4U, 5U, 8U, 32U, 64U, widest_});
  }
  bool is_comparison(int at) const { return pattern_.positions[at].op->has(graft::comparison); }

  // The first position of a repeated capture.
  int first_like(int at) const {
    for (int i = 0; i < pattern_.equality_count; ++i) {
      if (pattern_.equalities[i].second == at) return first_like(pattern_.equalities[i].first);
    }
    return at;
  }

  bool assign_widths(int at, unsigned width) {
    const resolved::position& here = pattern_.positions[at];
    if (widths_.try_emplace(first_like(at), width).first->second != width) return false;
    widths_[at] = width;
    if (is_comparison(at) && width != 1) return false;
    unsigned inner = is_comparison(at) ? width_ : width;
    if (here.op->has(graft::conversion)) {
      inner = some_width();
      if (inner == width || (inner > width) != (here.op->id == graft::llvm_ops::trunc.id))
        return false;
    }
    for (int i = 0; i < here.arity; ++i) {
      if (!assign_widths(here.first + i, i == 0 && here.op->has(graft::conditional) ? 1 : inner))
        return false;
    }
    return true;
  }

  llvm::Value* build(int position) {
    const int at = first_like(position);
    llvm::Value*& value = values_[at];
    if (value != nullptr) return value;
    const resolved::position& here = pattern_.positions[at];
    llvm::Type* own = type(widths_[at]);
    if (here.has_literal) return value = llvm::ConstantInt::getSigned(own, here.literal().bits);
    if (here.op->id == graft::ops::constant.id)
      return value = llvm::ConstantInt::get(own, telling_number(widths_[at], random_));
    if (here.op->id == 0) {
      const auto found =
          llvm::find_if(unused_, [&](llvm::Value* argument) { return argument->getType() == own; });
      value = *found;
      unused_.erase(found);
      return value;
    }
    std::vector<llvm::Value*> operands(static_cast<std::size_t>(here.arity));
    int next = here.first;
    for (llvm::Value*& operand : operands) operand = build(next++);
    const std::size_t kind = graft::detail::table_of<graft::llvm_traits>::index_of(here.op->id);
    value = graft::detail::build(traits_, kind, operands, {nullptr, own}).value();
    set_random_flags(*llvm::cast<llvm::Instruction>(value), random_);
    return value;
  }

  llvm::Module& module_;
  support::random& random_;
  unsigned widest_;
  const resolved::variant& pattern_;
  unsigned width_ = some_width();
  graft::llvm_editor editor_;
  graft::llvm_traits traits_{editor_};
  std::map<int, unsigned> widths_;
  std::map<int, llvm::Value*> values_;
  std::vector<llvm::Value*> unused_;
};

}  // namespace llvm_tests
