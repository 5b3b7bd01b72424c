// The binders layer for the arena IR, in which a binder is a named node.
//
//   using arena = graft::arena<graft::ops::let>;
//   using traits = graft::arena_binders<arena::term, graft::let_binder<graft::ops::let>>;
//   arena::term flat = graft::inline_lets(term, traits{});
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <graft/ir/arena.hpp>
#include <graft/ir/binders.hpp>

namespace graft {
namespace ops {

/// The operands are the value and the body.
inline constexpr op<"let", 2> let;
inline constexpr op<"lambda", 1> lambda;

}  // namespace ops

/// Traits for `Term` with the given binders, each of one name. New lets are of the first
/// `let_binder`.
template <std::constructible_from<detail::term_ref> Term, detail::lexical::listed_binder... Binders>
struct arena_binders : ir_traits<Term> {
  using name = std::string;
  using binders = graft::binders<Binders...>;

  static constexpr std::string_view variable_name(Term view) { return view.name(); }
  static constexpr std::string_view bound_name(Term view, std::size_t /*index*/) {
    return view.name();
  }
  static constexpr bool same_apart_from_names(Term /*first*/, Term /*second*/) { return true; }

  static constexpr Term rename_variable(Term old, std::string_view to) {
    return named(old, base::kind(old), to, {});
  }
  static constexpr Term rename_binder(Term old, std::span<const name> to,
                                      std::span<Term> operands) {
    return named(old, base::kind(old), to[0], operands);
  }

 private:
  using base = ir_traits<Term>;
  using table = detail::kind_table<typename base::kinds>;

  static constexpr std::size_t let_kind = [] {
    std::size_t found = table::size;
    ((found = found == table::size && Binders::scope.what == detail::lexical::role::let
                  ? table::index_of(Binders::op.id)
                  : found),
     ...);
    return found;
  }();

  // In the arena of `typed_like`.
  static constexpr Term named(Term typed_like, std::size_t kind, std::string_view letters,
                              std::span<const Term> operands) {
    detail::term_store& store = base::identity(typed_like).store();
    return Term(store.intern(kind, typed_like.type(), store.intern(letters), operands));
  }

 public:
  static constexpr Term make_variable(std::string_view called, Term value) {
    return named(value, table::index_of(ops::variable.id), called, {});
  }
  static constexpr Term make_let(std::string_view called, Term value, Term body)
    requires(let_kind != table::size)
  {
    const Term operands[] = {value, body};
    return named(body, let_kind, called, operands);
  }
};

}  // namespace graft
