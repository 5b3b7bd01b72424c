// Builds the term of a compile-time test in its arena.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <graft/check/detail/test_ir.hpp>
#include <graft/detail/lower/term.hpp>
#include <graft/match/detail/given_fields.hpp>

namespace graft::detail::check {

// Not constexpr: reaching one stops the compiler, which then prints its name.
inline void the_arithmetic_makes_no_constant_of_a_literal_in_a_test_term() {}
inline void a_field_in_a_test_term_cannot_hold_its_value() {}
inline void a_constant_in_a_test_term_can_have_no_field() {}

template <std::size_t Size>
struct lowered_term {
  constexpr explicit lowered_term(const expression<Size>& written) {
    resolved::term_lowering(written.nodes, parts).run();
  }

  resolved::term_part parts[Size]{};
};

template <auto Term>
inline constexpr lowered_term<decltype(as_expression(Term))::size> lowered{as_expression(Term)};

template <class Arena, class Ir>
class test_term_builder {
 public:
  using term = typename Arena::term;

  // What is made ahead for a part, as only a template can find its type.
  struct prepared {
    term literal;
    std::size_t field;  // in the table of values
  };

  // `ahead` has an element for each part.
  constexpr test_term_builder(Arena& arena, const Ir& ir, const resolved::term_part* parts,
                              prepared* ahead)
      : arena_(arena), ir_(ir), parts_(parts), ahead_(ahead) {}

  template <auto Term, int At = 0>
  constexpr void prepare() {
    constexpr resolved::term_part own = lowered<Term>.parts[At];
    if constexpr (own.kind == resolved::term_kind::literal) {
      ahead_[At].literal = constant(function_type<own.name>{}(), own.value.type);
    } else if constexpr (own.kind == resolved::term_kind::field) {
      prepare<Term, At + 1>();
      ahead_[At].field = field<function_type<own.name>, Term, At + own.size - 1>();
    } else {
      prepare_operands<Term, At + 1, At + own.size>();
    }
  }

  // `fields` are those that enclosing parts give it.
  constexpr term build(int at, std::string_view fields = {}) {
    using resolved::term_kind;
    const resolved::term_part& own = parts_[at];
    if constexpr (has_table<Ir>) {
      if (own.kind == term_kind::field)
        return build(at + 1, values_of(ir_).with_field(fields, ahead_[at].field).view());
      if (own.kind == term_kind::leaf)
        return arena_.variable((message(own.name->name) += fields).view(), own.value.type);
    }
    if (own.kind == term_kind::leaf) return arena_.variable(own.name->name, own.value.type);
    if (own.kind == term_kind::operation) return operation(at, fields);
    if (!fields.empty()) a_constant_in_a_test_term_can_have_no_field();
    if (own.kind == term_kind::literal) return ahead_[at].literal;
    if constexpr (has_own_constants<Ir>) return constant(own.value, own.value.type);
    return arena_.constant(own.value);
  }

 private:
  template <auto Term, int At, int End>
  constexpr void prepare_operands() {
    if constexpr (At != End) {
      prepare<Term, At>();
      prepare_operands<Term, At + lowered<Term>.parts[At].size, End>();
    }
  }

  template <class Literal>
  constexpr term constant(const Literal& written, scalar_type type) {
    std::optional<term> made;
    if constexpr (number<Literal>) {
      return constant(scalar_for(written), type);
    } else if constexpr (std::same_as<Literal, value_t<Ir>> && !std::same_as<Literal, scalar>) {
      made = std::optional<term>(ir_.make_constant(written, {arena_.constant(0), type}));
    } else {
      static_assert(
          requires { arithmetic_t<Ir>::from_literal(written); },
          "graft: a test with a graft::literal needs test_traits whose arithmetic has "
          "`from_literal` for it");
      if (const auto value = arithmetic_t<Ir>::from_literal(written))
        made = std::optional<term>(ir_.make_constant(*value, {arena_.constant(0), type}));
    }
    if (!made) the_arithmetic_makes_no_constant_of_a_literal_in_a_test_term();
    return *made;
  }

  template <class Field, auto Term, int At>
  constexpr std::size_t field() {
    using type = typename Field::type;
    constexpr resolved::term_part given = lowered<Term>.parts[At];
    const std::optional<type> value = [&] {
      if constexpr (given.kind == resolved::term_kind::number) {
        return as_field<type>(untyped{given.value});
      } else {
        using literal = function_type<given.name>;
        return as_field<type>(opaque<decltype(literal{}())>{literal{}()});
      }
    }();
    if (!value) a_field_in_a_test_term_cannot_hold_its_value();
    return values_of(ir_).template intern_field<Field>(*value);
  }

  constexpr term operation(int at, std::string_view fields) {
    const resolved::term_part& own = parts_[at];
    std::vector<term> operands;  // with libstdc++ 12, clang cannot evaluate the sizing constructor
    while (std::cmp_less(operands.size(), own.operand_count)) operands.emplace_back();
    // Numbers come last. Rules can see the order, through `term::id`.
    for (const bool numbers : {false, true}) {
      int child = at + 1;
      for (term& operand : operands) {
        if ((parts_[child].kind == resolved::term_kind::number) == numbers) operand = build(child);
        child += parts_[child].size;
      }
    }
    return named_node<term>(arena_.constant(0), table_of<ir_traits<term>>::find(own.name->id),
                            own.value.type, fields, operands);
  }

  Arena& arena_;
  const Ir& ir_;
  const resolved::term_part* parts_;
  prepared* ahead_;
};

template <auto Term, class Arena, class Ir>
  requires detail::part<decltype(Term)>
constexpr typename Arena::term build_test_term(Arena& arena, const Ir& ir) {
  constexpr auto whole = as_expression(Term);
  const lowered_term<whole.size> own(whole);
  typename test_term_builder<Arena, Ir>::prepared ahead[whole.size]{};
  test_term_builder<Arena, Ir> builder(arena, ir, own.parts, ahead);
  if constexpr (resolved::has_fields(whole.nodes, whole.size) ||
                resolved::has_other_literals(whole.nodes, whole.size))
    builder.template prepare<Term>();
  return builder.build(0);
}

}  // namespace graft::detail::check
