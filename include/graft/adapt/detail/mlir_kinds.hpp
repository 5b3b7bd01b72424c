// Which MLIR operation is which tag: the entries for `arith`, those that users add, and the table.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/IR/BuiltinAttributes.h>
#include <mlir/Interfaces/ControlFlowInterfaces.h>
#include <boost/mp11/algorithm.hpp>

#include <graft/adapt/detail/mlir_node.hpp>
#include <graft/adapt/mlir_ops.hpp>
#include <graft/ir/kinds.hpp>

namespace graft {
namespace detail::mlir_ir {

namespace arith = mlir::arith;
namespace mp = boost::mp11;

template <class Class>
concept operation_class =
    std::derived_from<Class, mlir::OpState> && requires { Class::getOperationName(); };

// How the types of an operation are related. `verified` leaves that to its own verifier.
enum class signature : std::uint8_t { verified, integers, floats, compare, select, cast, constant };

template <auto Tag, class Class, signature Signature>
struct entry {
  using operation = Class;
  static constexpr tag<Tag> op{};
  static constexpr signature types = Signature;

  GRAFT_INLINE static bool accepts(Class /*operation*/) { return true; }
};

}  // namespace detail::mlir_ir

/// Ties an operation class to a tag, whose operands are the operation's and then its regions. A
/// tag of fixed arity takes only the operations that have that many.
template <op_tag auto Tag, detail::mlir_ir::operation_class Class>
struct mlir_op : detail::mlir_ir::entry<Tag, Class, detail::mlir_ir::signature::verified> {
  static_assert(!(Tag == ops::constant), "graft: MLIR's constants are those of `arith.constant`");

  GRAFT_INLINE static bool accepts(Class operation) {
    return Tag.arity == variadic || operation->getNumOperands() + operation->getNumRegions() ==
                                        static_cast<unsigned>(Tag.arity);
  }
};

namespace detail::mlir_ir {

template <class T>
inline constexpr bool is_tie = false;
template <auto Tag, class Class>
inline constexpr bool is_tie<mlir_op<Tag, Class>> = true;
template <class T>
concept tie = is_tie<T>;

// Pure, so that the tests for several predicates share one call into the library.
GRAFT_PURE GRAFT_NOINLINE inline arith::CmpIPredicate predicate_of(mlir::Operation* compare) {
  const auto number =
      llvm::cast<mlir::IntegerAttr>(arith::CmpIOp(compare).getProperties().predicate);
  return static_cast<arith::CmpIPredicate>(number.getValue().getZExtValue());
}

template <auto Tag, arith::CmpIPredicate Predicate>
struct compare_entry : entry<Tag, arith::CmpIOp, signature::compare> {
  static constexpr arith::CmpIPredicate predicate = Predicate;

  GRAFT_INLINE static bool accepts(arith::CmpIOp compare) {
    return predicate_of(compare) == Predicate;
  }
};

struct constant_entry : entry<ops::constant, arith::ConstantOp, signature::constant> {
  GRAFT_INLINE static bool accepts(arith::ConstantOp constant) {
    const mlir::Attribute value = constant.getProperties().value;
    return llvm::isa<mlir::IntegerAttr>(value) || is_float_or_splat(value);
  }

  GRAFT_PURE GRAFT_NOINLINE static bool is_float_or_splat(mlir::Attribute value) {
    const auto dense = llvm::dyn_cast<mlir::DenseIntOrFPElementsAttr>(value);
    if (!dense) return llvm::isa<mlir::FloatAttr>(value);
    return dense.isSplat() && dense.getElementType().isIntOrIndexOrFloat();
  }
};

// One that rounds in a way of its own is another function, and no rule's `truncf`.
struct truncf_entry : entry<mlir_ops::truncf, arith::TruncFOp, signature::cast> {
  static bool accepts(arith::TruncFOp cast) { return !cast.getRoundingmodeAttr(); }
};

template <auto Tag, class Class>
using integers = entry<Tag, Class, signature::integers>;
template <auto Tag, class Class>
using floats = entry<Tag, Class, signature::floats>;
template <auto Tag, class Class>
using cast = entry<Tag, Class, signature::cast>;
template <auto Tag, class Class>
using verified = entry<Tag, Class, signature::verified>;

// clang-format off
using arith_entries = mp::mp_list<
    constant_entry,
    integers<ops::add, arith::AddIOp>, integers<ops::sub, arith::SubIOp>,
    integers<ops::mul, arith::MulIOp>,
    integers<ops::div, arith::DivSIOp>, integers<mlir_ops::divui, arith::DivUIOp>,
    integers<ops::mod, arith::RemSIOp>, integers<mlir_ops::remui, arith::RemUIOp>,
    integers<mlir_ops::ceildivsi, arith::CeilDivSIOp>,
    integers<mlir_ops::ceildivui, arith::CeilDivUIOp>,
    integers<mlir_ops::floordivsi, arith::FloorDivSIOp>,
    integers<ops::bit_and, arith::AndIOp>, integers<ops::bit_or, arith::OrIOp>,
    integers<ops::bit_xor, arith::XOrIOp>, integers<ops::shl, arith::ShLIOp>,
    integers<ops::shr, arith::ShRSIOp>, integers<mlir_ops::shrui, arith::ShRUIOp>,
    integers<ops::min, arith::MinSIOp>, integers<mlir_ops::minui, arith::MinUIOp>,
    integers<ops::max, arith::MaxSIOp>, integers<mlir_ops::maxui, arith::MaxUIOp>,
    compare_entry<ops::eq, arith::CmpIPredicate::eq>,
    compare_entry<ops::ne, arith::CmpIPredicate::ne>,
    compare_entry<ops::lt, arith::CmpIPredicate::slt>,
    compare_entry<ops::le, arith::CmpIPredicate::sle>,
    compare_entry<ops::gt, arith::CmpIPredicate::sgt>,
    compare_entry<ops::ge, arith::CmpIPredicate::sge>,
    compare_entry<mlir_ops::ult, arith::CmpIPredicate::ult>,
    compare_entry<mlir_ops::ule, arith::CmpIPredicate::ule>,
    compare_entry<mlir_ops::ugt, arith::CmpIPredicate::ugt>,
    compare_entry<mlir_ops::uge, arith::CmpIPredicate::uge>,
    entry<ops::select, arith::SelectOp, signature::select>,
    floats<mlir_ops::addf, arith::AddFOp>, floats<mlir_ops::subf, arith::SubFOp>,
    floats<mlir_ops::mulf, arith::MulFOp>, floats<mlir_ops::divf, arith::DivFOp>,
    floats<mlir_ops::remf, arith::RemFOp>, floats<mlir_ops::negf, arith::NegFOp>,
    floats<mlir_ops::minimumf, arith::MinimumFOp>, floats<mlir_ops::maximumf, arith::MaximumFOp>,
    floats<mlir_ops::minnumf, arith::MinNumFOp>, floats<mlir_ops::maxnumf, arith::MaxNumFOp>,
    verified<mlir_ops::cmpf, arith::CmpFOp>,
    cast<mlir_ops::extsi, arith::ExtSIOp>, cast<mlir_ops::extui, arith::ExtUIOp>,
    cast<mlir_ops::trunci, arith::TruncIOp>, cast<mlir_ops::extf, arith::ExtFOp>, truncf_entry,
    cast<mlir_ops::sitofp, arith::SIToFPOp>, cast<mlir_ops::uitofp, arith::UIToFPOp>,
    cast<mlir_ops::fptosi, arith::FPToSIOp>, cast<mlir_ops::fptoui, arith::FPToUIOp>,
    cast<mlir_ops::index_cast, arith::IndexCastOp>,
    cast<mlir_ops::index_castui, arith::IndexCastUIOp>, cast<mlir_ops::bitcast, arith::BitcastOp>,
    verified<mlir_ops::addui_extended, arith::AddUIExtendedOp>,
    verified<mlir_ops::mulsi_extended, arith::MulSIExtendedOp>,
    verified<mlir_ops::mului_extended, arith::MulUIExtendedOp>>;
// clang-format on

// The terminator of a region that is one block with no arguments, and hands its operands to its
// parent. Otherwise null.
inline mlir::Operation* yield_of(mlir::Region& region) {
  if (!region.hasOneBlock() || region.getNumArguments() != 0 || region.front().empty())
    return nullptr;
  mlir::Operation& last = region.front().back();
  return last.hasTrait<mlir::OpTrait::ReturnLike>() ? &last : nullptr;
}

// The kinds that are no operation class. They come first in the table.
enum form : std::uint16_t { result_form, yields_form, results_form, inlined_form, form_count };

// A node's form, or `form_count`. No node is an `inlined`: that builds what the region yields.
inline form form_of(mlir_node node) {
  if (mlir::Region* const region = node.region()) {
    mlir::Operation* const yield = yield_of(*region);
    const bool is_bare = region->empty() || (yield != nullptr && yield == &region->front().front());
    return is_bare ? yields_form : form_count;
  }
  if (nodes::list(node) != nullptr) return results_form;
  return node.operation() == nullptr && nodes::owner(node) != nullptr ? result_form : form_count;
}

template <class Entry, std::size_t Index>
struct class_kind : kind<Entry::op, static_cast<std::uint16_t>(Index), typename Entry::operation> {
  using entry = Entry;
};

template <class Kind>
concept is_class_kind = requires { typename Kind::entry; };

// A class that the user ties loses its ready entries.
template <class... Ties>
struct tied {
  template <class Entry>
  using fn = mp::mp_contains<mp::mp_list<typename Ties::operation...>, typename Entry::operation>;
};

template <class Entries, class Indices = std::make_index_sequence<mp::mp_size<Entries>::value>>
struct numbered;
template <class... Entries, std::size_t... Index>
struct numbered<mp::mp_list<Entries...>, std::index_sequence<Index...>> {
  using type = kinds<kind<mlir_ops::result_of, result_form>, kind<mlir_ops::yields, yields_form>,
                     kind<mlir_ops::results, results_form>, kind<mlir_ops::inlined, inlined_form>,
                     class_kind<Entries, form_count + Index>...>;
};

template <class... Ties>
using kinds_with = typename numbered<
    mp::mp_append<mp::mp_list<Ties...>, mp::mp_remove_if_q<arith_entries, tied<Ties...>>>>::type;

// Finds an operation's entry. A class's `TypeID` is an address, which is known only at run time.
class class_index {
 public:
  template <class... Kinds>
  explicit class_index(kinds<Kinds...> /*table*/) {
    (add<Kinds>(), ...);
  }

  std::uint16_t find(mlir::Operation* operation, std::uint16_t unlisted) const {
    const auto found = by_class_.find(operation->getName().getTypeID());
    if (found == by_class_.end()) return unlisted;
    for (const candidate& own : found->second) {
      if (own.accepts(operation)) return own.value;
    }
    return unlisted;
  }

 private:
  struct candidate {
    bool (*accepts)(mlir::Operation*);
    std::uint16_t value;
  };

  template <class Kind>
  void add() {
    if constexpr (is_class_kind<Kind>) {
      using operation = typename Kind::type;
      by_class_[mlir::TypeID::get<operation>()].push_back(
          {[](mlir::Operation* found) { return Kind::entry::accepts(operation(found)); },
           Kind::value});
    }
  }

  llvm::DenseMap<mlir::TypeID, llvm::SmallVector<candidate, 1>> by_class_;
};

}  // namespace detail::mlir_ir
}  // namespace graft
