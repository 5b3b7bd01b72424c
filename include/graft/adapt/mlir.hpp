// Rules on MLIR 19's operations: as ordinary rewrite patterns for MLIR's own drivers, or in graft's
// worklist. `arith` has tags in mlir_ops.hpp, and one `mlir_op` ties any other class to a tag.
// docs/mlir.md says how attributes, several results and regions are written.
//
//   using traits = graft::mlir_traits<graft::mlir_op<load, mlir::memref::LoadOp>>;
//   graft::add_mlir_patterns<rules, traits>(patterns);
#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

#include <graft/adapt/detail/mlir_traits.hpp>
#include <graft/rewrite/worklist.hpp>

namespace graft {
namespace detail::mlir_ir {

// A search function may have rules for any kind.
template <const auto& Rules, class Kind>
inline constexpr bool is_root = true;
template <const auto& Rules, class Kind>
  requires any_rule_set<decltype(Rules)>
inline constexpr bool is_root<Rules, Kind> = all_rows<Rules>.has_root(Kind::op.id);

// Which classes get a pattern, and which of their kinds it tries.
template <const auto& Rules, class Traits>
struct roots {
  using all = mp::mp_rename<typename Traits::kinds, mp::mp_list>;
  template <class Kind>
  using has_class = mp::mp_bool<is_class_kind<Kind>>;
  template <class Kind>
  using class_of = typename Kind::type;
  using class_kinds = mp::mp_copy_if<all, has_class>;

  template <class Class>
  static constexpr bool tries_results =
      is_root<Rules, mp::mp_at_c<all, result_form>> && !nodes::has_one_result<Class> &&
      !Class::template hasTrait<mlir::OpTrait::ZeroResults>();

  template <class Kind>
  using is_tried = mp::mp_bool<is_root<Rules, Kind> || tries_results<typename Kind::type>>;
  using classes = mp::mp_unique<mp::mp_transform<class_of, mp::mp_copy_if<class_kinds, is_tried>>>;

  template <class Class>
  struct is_root_in {
    template <class Kind>
    using fn = mp::mp_bool<std::same_as<typename Kind::type, Class> && is_root<Rules, Kind>>;
  };
  template <class Class>
  using kinds_of = mp::mp_copy_if_q<class_kinds, is_root_in<Class>>;
};

// All the rules whose root is of one class. MLIR's drivers pick patterns by the name of the
// operation, so each enters the search below its root.
template <const auto& Rules, class Traits, class Class, class... Options>
class pattern final : public mlir::RewritePattern {
 public:
  pattern(mlir::MLIRContext* context, mlir::PatternBenefit priority, const Options&... options)
      : RewritePattern(Class::getOperationName(), priority, context), options_(options...) {}

  mlir::LogicalResult matchAndRewrite(mlir::Operation* operation,
                                      mlir::PatternRewriter& rewriter) const override {
    mlir_editor editor(rewriter);
    const Traits traits(editor);
    const mlir_node root = nodes::of_class<Class>(operation);
    traits.move_to(root);
    if (replace_as_any(traits, root, typename roots<Rules, Traits>::template kinds_of<Class>{}))
      return mlir::success();
    if constexpr (roots<Rules, Traits>::template tries_results<Class>) {
      if (nodes::is_value(root)) return mlir::failure();
      for (const mlir::Value result : operation->getResults()) {
        if (!result.use_empty() && replace<result_form>(traits, result)) return mlir::success();
      }
    }
    return mlir::failure();
  }

 private:
  template <class... Kinds>
  GRAFT_INLINE bool replace_as_any([[maybe_unused]] const Traits& traits,
                                   [[maybe_unused]] mlir_node root,
                                   mp::mp_list<Kinds...> /*kinds*/) const {
    return ((traits.is_kind(Kinds{}, root) && replace<Kinds::value>(traits, root)) || ...);
  }

  template <std::size_t Entry>
  GRAFT_INLINE bool replace(const Traits& traits, mlir_node root) const {
    auto given = std::apply(
        [&](const Options&... options) GRAFT_INLINE_LAMBDA {
          return settings_for<mlir_node, Traits, Options...>(traits, options...);
        },
        options_);
    outcome<Traits> out = apply_once<Rules, Entry>(given, root);
    if (!out.has_node()) return false;
    // A result that runs the rules on its parts has not been shown to the traits yet.
    if (needs_of<Rules>.nests && !traits.can_replace(root, out.held))
      return traits.rollback(0), false;
    traits.replace(root, out.held);
    return true;
  }

  [[no_unique_address]] std::tuple<Options...> options_;
};

}  // namespace detail::mlir_ir

/// Adds the rules as ordinary patterns, one for each operation class that is the root of a rule.
/// The options are a context, an observer and a budget for each attempt, as in match/options.hpp.
template <const auto& Rules, std::constructible_from<mlir_editor&> Traits = mlir_traits<>,
          class... Options>
  requires detail::set_or_search<decltype(Rules)>
void add_mlir_patterns(mlir::RewritePatternSet& patterns, mlir::PatternBenefit benefit = 1,
                       const Options&... options) {
  namespace own = detail::mlir_ir;
  using context = typename detail::settings_for<mlir_node, Traits, Options...>::context_type;
  if constexpr (detail::validated<Rules, Traits, context>()) {
    static_assert(detail::names_every_root<Rules>());
    [&]<class... Classes>(boost::mp11::mp_list<Classes...> /*classes*/) {
      (patterns.add<own::pattern<Rules, Traits, Classes, Options...>>(patterns.getContext(),
                                                                      benefit, options...),
       ...);
    }(typename own::roots<Rules, Traits>::classes{});
  }
}

/// The operations inside `parent` at any depth, each after those in its regions: the list for
/// `rewrite_in_place`.
inline std::vector<mlir_node> mlir_operations(mlir::Operation* parent) {
  std::vector<mlir_node> operations;
  for (mlir::Region& region : parent->getRegions())
    region.walk([&](mlir::Operation* nested) { operations.emplace_back(nested); });
  return operations;
}

}  // namespace graft
