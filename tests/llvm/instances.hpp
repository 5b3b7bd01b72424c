// Makes random LLVM functions in the shape of a rule's pattern: odd types, flags and constants.
#pragma once

#include <cmath>
#include <map>
#include <vector>

#include <graft/adapt/llvm.hpp>
#include <graft/detail/lower/rule.hpp>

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
      return llvm::APInt(128, {random.next(), random.next()}).sextOrTrunc(width);
    default:
      return {width, place};
  }
}

inline llvm::Constant* telling_scalar(llvm::Type* type, support::random& random) {
  if (type->isIntegerTy())
    return llvm::ConstantInt::get(type, telling_number(type->getIntegerBitWidth(), random));
  const double size = random.pick(
      std::vector<double>{0.0, 0.0, 1.0, 0.1, 0.5, 2.5, 3.0, 200.75, 6e4, INFINITY, NAN});
  return llvm::ConstantFP::get(type, random.one_in(2) ? size : -size);
}

// A vector's lanes are mostly alike, but may differ or be poison.
inline llvm::Constant* spread(llvm::Type* type, llvm::Constant* usual, bool may_differ,
                              bool may_be_poison, support::random& random) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  if (vector == nullptr) return usual;
  std::vector<llvm::Constant*> lanes(vector->getNumElements(), usual);
  if (may_differ && random.one_in(2))
    lanes[random.below(lanes.size())] = telling_scalar(usual->getType(), random);
  if (may_be_poison && random.one_in(3))
    lanes[random.below(lanes.size())] = llvm::PoisonValue::get(usual->getType());
  return llvm::ConstantVector::get(lanes);
}

class instance_maker {
 public:
  // With no lanes, the function is on scalars.
  instance_maker(llvm::Module& module, const resolved::rule& rule, support::random& random,
                 unsigned lanes = 0)
      : module_(module),
        random_(random),
        lanes_(lanes),
        pattern_(rule.variants[random.below(static_cast<std::size_t>(rule.variant_count))]) {}

  // Null if the types that it drew do not fit the pattern.
  llvm::Function* make() {
    llvm::Type* result = is_comparison(0) || random_.one_in(8) ? integer(1)
                         : gives_real(0)                       ? some_real()
                                                               : usual_;
    if (!assign_types(0, result)) return nullptr;
    std::vector<llvm::Type*> parameters;
    for (const auto& [at, type] : types_) {
      if (pattern_.positions[at].op->id == 0 && first_like(at) == at)
        parameters.push_back(shaped(type));
    }
    auto* function =
        llvm::Function::Create(llvm::FunctionType::get(shaped(result), parameters, false),
                               llvm::Function::ExternalLinkage, "f", module_);
    for (llvm::Argument& argument : function->args()) {
      if (random_.one_in(3)) argument.addAttr(llvm::Attribute::NoUndef);
      unused_.push_back(&argument);
    }
    exit_ = llvm::ReturnInst::Create(module_.getContext(), llvm::PoisonValue::get(shaped(result)),
                                     llvm::BasicBlock::Create(module_.getContext(), "", function));
    traits_.move_to(exit_);
    llvm::Value* root = build(0);
    if (root == nullptr) return function->eraseFromParent(), nullptr;
    exit_->setOperand(0, root);
    return function;
  }

 private:
  using table = graft::detail::table_of<graft::llvm_full_traits>;

  llvm::Type* integer(unsigned width) const {
    return llvm::Type::getIntNTy(module_.getContext(), width);
  }
  llvm::Type* some_integer() {
    return integer(random_.pick(std::vector{1U, 2U, 3U, 4U, 5U, 8U, 32U, 64U, 96U, 128U}));
  }
  llvm::Type* some_real() {
    return random_.one_in(2) ? llvm::Type::getFloatTy(module_.getContext())
                             : llvm::Type::getDoubleTy(module_.getContext());
  }
  llvm::Type* shaped(llvm::Type* lane) const {
    return lanes_ == 0 ? lane : llvm::FixedVectorType::get(lane, lanes_);
  }

  std::uint64_t op_at(int at) const { return pattern_.positions[at].op->id; }
  bool is_comparison(int at) const { return pattern_.positions[at].op->has(graft::comparison); }
  bool has_real_tag(int at) const {
    using reals = graft::detail::kind_table<graft::detail::llvm_kinds::on_reals>;
    return reals::index_of(op_at(at)) != reals::size;
  }
  bool gives_real(int at) const {
    namespace fp = graft::llvm_dsl::fp;
    return has_real_tag(at) && op_at(at) != fp::to_signed.id && op_at(at) != fp::to_unsigned.id;
  }
  bool takes_reals(int at) const {
    namespace fp = graft::llvm_dsl::fp;
    return has_real_tag(at) && op_at(at) != fp::from_signed.id && op_at(at) != fp::from_unsigned.id;
  }

  // The first position of a repeated capture.
  int first_like(int at) const {
    for (int i = 0; i < pattern_.equality_count; ++i) {
      if (pattern_.equalities[i].second == at) return first_like(pattern_.equalities[i].first);
    }
    return at;
  }

  // What else does not fit is left to the adapter, which refuses to build it.
  bool assign_types(int at, llvm::Type* type) {
    const resolved::position& here = pattern_.positions[at];
    if (types_.try_emplace(first_like(at), type).first->second != type) return false;
    types_[at] = type;
    if (here.has_literal && here.literal().type.is_float() != type->isFloatingPointTy())
      return false;
    if (is_comparison(at) && type != integer(1)) return false;
    llvm::Type* inner = is_comparison(at) ? usual_ : type;
    if (here.op->has(graft::conversion)) inner = some_integer();
    if (here.op->has(graft::conversion | graft::comparison) && takes_reals(at)) inner = some_real();
    for (int i = 0; i < here.arity; ++i) {
      const bool is_condition = i == 0 && here.op->has(graft::conditional);
      if (!assign_types(here.first + i, is_condition ? integer(1) : inner)) return false;
    }
    return true;
  }

  static llvm::Constant* literal(graft::scalar written, llvm::Type* type) {
    if (written.type.is_float()) return llvm::ConstantFP::get(type, written.as_double());
    const llvm::APInt bits(64, static_cast<std::uint64_t>(written.bits));
    return llvm::ConstantInt::get(type, bits.sextOrTrunc(type->getIntegerBitWidth()));
  }

  // Some have bits that value tracking knows.
  llvm::Value* argument(llvm::Type* type) {
    const auto found =
        llvm::find_if(unused_, [&](llvm::Value* own) { return own->getType() == type; });
    llvm::Value* plain = *found;
    unused_.erase(found);
    if (!type->isIntOrIntVectorTy() || !random_.one_in(8)) return plain;
    llvm::Value* operands[] = {
        plain, llvm::ConstantInt::get(type, random_.below(type->getScalarSizeInBits()))};
    const std::size_t kind = table::index_of(graft::llvm_ops::lshr.id);
    return graft::detail::build(traits_, kind, operands, {nullptr, type}).value();
  }

  llvm::Value* build(int position) {
    const int at = first_like(position);
    llvm::Value*& value = values_[at];
    if (value != nullptr) return value;
    const resolved::position& here = pattern_.positions[at];
    llvm::Type* own = shaped(types_[at]);
    if (here.has_literal)
      return value = spread(own, literal(here.literal(), types_[at]), false, true, random_);
    if (here.op->id == graft::ops::constant.id)
      return value = spread(own, telling_scalar(types_[at], random_), true, true, random_);
    if (here.op->id == 0) return value = argument(own);
    std::vector<llvm::Value*> operands;
    for (int i = 0; i < here.arity; ++i) {
      if (operands.emplace_back(build(here.first + i)) == nullptr) return nullptr;
    }
    if (here.op->id == graft::llvm_dsl::fp::cmp.id) {
      const auto how = static_cast<llvm::CmpInst::Predicate>(random_.below(16));
      value = new llvm::FCmpInst(exit_->getIterator(), how, operands[0], operands[1]);
    } else {
      value = graft::detail::build(traits_, table::index_of(here.op->id), operands, {nullptr, own})
                  .value_or(nullptr);
    }
    if (value == nullptr) return nullptr;
    graft::detail::set_llvm_flags(*llvm::cast<llvm::Instruction>(value),
                                  static_cast<graft::llvm_flags>(random_.next() >> 48U));
    return value;
  }

  llvm::Module& module_;
  support::random& random_;
  unsigned lanes_;
  const resolved::variant& pattern_;
  llvm::Type* usual_ = some_integer();
  graft::llvm_editor editor_;
  graft::llvm_full_traits traits_{editor_};
  llvm::Instruction* exit_ = nullptr;
  std::map<int, llvm::Type*> types_;
  std::map<int, llvm::Value*> values_;
  std::vector<llvm::Value*> unused_;
};

}  // namespace llvm_tests
