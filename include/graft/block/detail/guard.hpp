// Makes a statement harmless where the block that it came from would not have run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <graft/block/builder.hpp>
#include <graft/block/symbols.hpp>

namespace graft::block::detail {

// Whether a division cannot fail if the condition holds. Signed division also fails on the least
// integer over -1, so a divisor that is only known not to be zero is not always enough.
template <class Ir>
bool covers_divisor(const symbol_table<Ir>& symbols, const atom_t<Ir>& condition,
                    const statement_t<Ir>& division) {
  const Ir& ir = symbols.traits();
  const std::optional<name_t<Ir>> name = ir.name_of(condition);
  const statement_t<Ir>* test = name ? symbols.definition(*name) : nullptr;
  if (test == nullptr || !is<ops::ne, ops::lt, ops::le, ops::gt, ops::ge>(ir, *test)) return false;
  const auto& sides = ir.operands(*test);
  const bool divisor_first = same_atom(ir, sides[0], ir.operands(division)[1]);
  if (!divisor_first && !same_atom(ir, sides[1], ir.operands(division)[1])) return false;
  const std::optional<scalar> bound = constant_of(ir, sides[divisor_first ? 1 : 0]);
  if (!bound || !bound->type.is_integer()) return false;
  if (!is<ops::ne>(ir, *test)) {
    const bool from_below = is<ops::gt, ops::ge>(ir, *test) == divisor_first;
    return from_below && bound->as_double() >= (is<ops::lt, ops::gt>(ir, *test) ? 0 : 1);
  }
  const std::optional<scalar> dividend = constant_of(ir, ir.operands(division)[0]);
  const auto least = static_cast<std::int64_t>(~std::uint64_t{0} << (bound->type.bits - 1U));
  return bound->bits == 0 && (bound->type.is_unsigned() || (dividend && dividend->bits != least));
}

// The position in `kinds` of the form of `/` or `%` that cannot fail, if the IR has it.
template <class Ir>
std::optional<std::size_t> total_kind(const Ir& ir, const statement_t<Ir>& statement) {
  if (!is<ops::div, ops::mod>(ir, statement)) return std::nullopt;
  const std::size_t kind =
      kind_table<Ir>::index_of(is<ops::div>(ir, statement) ? ops::total_div.id : ops::total_mod.id);
  return kind != kind_table<Ir>::size ? std::optional(kind) : std::nullopt;
}

template <class Ir>
statement_t<Ir> made_total(const Ir& ir, const statement_t<Ir>& division) {
  statement_t<Ir> made = build_kind(ir, *total_kind(ir, division), parts_of(division, ir));
  if constexpr (requires { ir.inherit_attributes(made, division); }) {
    made = ir.inherit_attributes(made, division);
  }
  return made;
}

template <class Ir>
class guard_builder {
  using atom = atom_t<Ir>;
  using binding = binding_t<Ir>;
  using statement = statement_t<Ir>;

 public:
  guard_builder(const symbol_table<Ir>& symbols, builder<Ir>& out)
      : ir_(symbols.traits()), symbols_(symbols), out_(out) {}

  // Whether the IR has the statements that `protect` needs.
  static bool can_protect(const symbol_table<Ir>& symbols, const statement& subject) {
    const Ir& ir = symbols.traits();
    if (weakens_assertions && is<ops::assertion>(ir, subject)) return true;
    if (!lists<Ir, ops::match>) return false;
    if (is<ops::alloc>(ir, subject)) return symbols.type_of(ir.operands(subject)[0]).has_value();
    return makes_dummies || binds_only_scalars(ir, subject);
  }

  // Emits a form of the statement that neither fails nor takes long unless `guard` is true.
  void protect(const statement& subject, const atom& guard) {
    statement_parts<Ir> parts = parts_of(subject, ir_);
    if (weakens_assertions && is<ops::assertion>(ir_, subject)) {
      parts.operands[0] = implication(guard, parts.operands[0]);
    } else if (is<ops::alloc>(ir_, subject)) {
      parts.operands[0] = size_or_zero(parts.operands[0], guard);
    } else {
      return protect_whole(subject, std::move(parts), guard);
    }
    out_.append(ir_.rebuild(subject, std::move(parts)));
  }

 private:
  static constexpr bool weakens_assertions =
      lists<Ir, ops::logical_not> && lists<Ir, ops::logical_or>;
  static constexpr bool makes_dummies =
      requires(const Ir& ir, const binding& bound) { ir.make_dummy(bound); };

  atom implication([[maybe_unused]] const atom& premise, atom conclusion) {
    if constexpr (weakens_assertions) {
      const atom idle = out_.compute(ops::logical_not, bool_type(), {premise}, "g");
      conclusion = out_.compute(ops::logical_or, bool_type(), {idle, conclusion}, "g");
    }
    return conclusion;
  }

  void emit_if([[maybe_unused]] statement_parts<Ir> parts) {
    if constexpr (lists<Ir, ops::match>) {
      parts.cases = {case_values{scalar::of(true)}};
      parts.sort = match_sort::guard;
      out_.append(ops::match, std::move(parts));
    }
  }

  atom size_or_zero(const atom& size, const atom& guard) {
    const scalar_type type = *symbols_.type_of(size);
    const binding chosen = out_.fresh(type, "s");
    block_t<Ir> taken = ir_.make_block({.results = {{size}}});
    block_t<Ir> otherwise = ir_.make_block({.results = {{ir_.make_constant({0, type})}}});
    emit_if({{chosen}, {guard}, {std::move(taken), std::move(otherwise)}});
    return out_.atom_of(chosen);
  }

  void protect_whole(const statement& subject, statement_parts<Ir> parts, const atom& guard) {
    std::vector<binding> pattern = std::exchange(parts.pattern, out_.fresh_like(parts.pattern));
    block_parts<Ir> body;
    for (const binding& inner : parts.pattern) body.results.push_back({out_.atom_of(inner)});
    body.statements.push_back(ir_.rebuild(subject, std::move(parts)));
    block_t<Ir> taken = ir_.make_block(std::move(body));
    block_t<Ir> otherwise = binds_only_scalars(ir_, subject) ? zeros(pattern) : dummies(pattern);
    emit_if({std::move(pattern), {guard}, {std::move(taken), std::move(otherwise)}});
  }

  block_t<Ir> zeros(const std::vector<binding>& pattern) {
    block_parts<Ir> block;
    for (const binding& bound : pattern) {
      block.results.push_back({ir_.make_constant({0, *ir_.type_of(bound)})});
    }
    return ir_.make_block(std::move(block));
  }

  // An array's annotation may mention its siblings, so here the scalars need names too.
  block_t<Ir> dummies(const std::vector<binding>& pattern) {
    const std::vector<binding> inner = out_.fresh_like(pattern);
    return out_.nest({}, [&] {
      std::vector<block_result<Ir>> results(inner.size());
      for (const std::size_t i : out_.binding_order(inner)) {
        if (const std::optional<scalar_type> type = ir_.type_of(inner[i])) {
          out_.bind(inner[i], ir_.make_constant({0, *type}));
        } else if constexpr (makes_dummies) {
          out_.append(ir_.make_dummy(inner[i]));
        }
        results[i].value = out_.atom_of(inner[i]);
      }
      return results;
    });
  }

  const Ir& ir_;
  const symbol_table<Ir>& symbols_;
  builder<Ir>& out_;
};

}  // namespace graft::block::detail
