// Options of the compile-time rule tests, beside a driver's `with_context` and `max_steps`. A test
// chooses its own arena, so whatever depends on that is given as a template.
//
//   template <class Term>
//   struct with_lets : graft::arena_binders<Term, graft::let_binder<graft::ops::let>> {};
//   static_assert(graft::leaves_alone<lets, a + b, graft::test_traits<with_lets>>);
#pragma once

#include <cstddef>
#include <type_traits>

#include <graft/check/detail/test_ir.hpp>
#include <graft/match/options.hpp>

namespace graft {
namespace detail::check {

template <template <class> class Traits>
struct traits_template {
  template <class Term>
  using on = Traits<Term>;
};
template <template <class> class Context>
struct context_template {};

template <class Option>
struct is_traits_template : std::false_type {};
template <template <class> class Traits>
struct is_traits_template<traits_template<Traits>> : std::true_type {};

template <class Option>
struct is_test_context : is_context<Option> {};
template <template <class> class Context>
struct is_test_context<context_template<Context>> : std::true_type {};

// Made in place: g++ 12 cannot evaluate the return of an object that points into itself.
template <class Option, class Ir>
struct held_context {
  constexpr explicit held_context(Option /*given*/) {}
  no_context value;
};
template <class Context, class Ir>
  requires(!std::is_same_v<Context, no_context>)
struct held_context<context_option<Context>, Ir> {
  constexpr explicit held_context(context_option<Context> given) : value(*given.context) {}
  std::remove_const_t<Context> value;  // a copy, so that rules may change it
};
template <template <class> class Context, class Ir>
struct held_context<context_template<Context>, Ir> {
  constexpr explicit held_context(context_template<Context> /*given*/) : value() {}
  Context<Ir> value;
};

// Few enough that a loop is reported by name before the compiler's own limit is reached.
inline constexpr std::size_t test_steps = 200;

// What a test gives its driver.
template <class Term, bool HasFields, class... Options>
class test_settings {
  template <template <class> class Is>
  static constexpr std::size_t count = (std::size_t{Is<Options>::value} + ... + 0);
  static_assert(count<is_traits_template> <= 1 && count<is_test_context> <= 1 &&
                    count<is_budget> <= 1 &&
                    count<is_traits_template> + count<is_test_context> + count<is_budget> ==
                        sizeof...(Options),
                "graft: a test's options are at most one each of: test_traits<...>, a budget, "
                "and with_context(...) or test_context<...>");

  using given_traits = typename option_type<is_traits_template, traits_template<ir_traits>,
                                            Options...>::template on<Term>;
  using traits = test_ir<given_traits, HasFields>;
  using context_source = option_type<is_test_context, context_option<no_context>, Options...>;

 public:
  constexpr explicit test_settings(const Options&... options)
      : context(pick_option<context_source>(options...)),
        limits(pick_option<budget>(options..., max_steps(test_steps))) {
    if constexpr (has_table<traits>) static_cast<table_link&>(ir) = {&table_};
  }

  traits ir{};
  held_context<context_source, traits> context;
  budget limits;

 private:
  std::conditional_t<has_table<traits>, test_values, no_context> table_;
};

}  // namespace detail::check

/// The test runs with `Traits<Term>`, which derives from `ir_traits<Term>` for any arena term.
/// Its `arithmetic` may have any constexpr `value` type with `==`: the test stores those values.
template <template <class> class Traits>
inline constexpr detail::check::traits_template<Traits> test_traits{};

/// The test's context is a new `Context<Ir>`, for one that depends on the traits, as `facts` does.
template <template <class> class Context>
inline constexpr detail::check::context_template<Context> test_context{};

}  // namespace graft
