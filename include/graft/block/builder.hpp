// The builder through which a rule emits its replacement, and ways to take statements apart.
//
//   const auto twice = out.compute(ops::mul, graft::int_type(), {x, out.constant(2)});
//   out.bind(pattern[0], twice);
//
// Unless its statements are taken, a builder leaves no trace: fresh names are handed back too.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <graft/block/detail/layers.hpp>
#include <graft/block/names.hpp>
#include <graft/ir/detail/config.hpp>

namespace graft::block {

/// The parts of a statement, to change and hand to `rebuild`.
template <buildable_block_ir Ir>
statement_parts<Ir> parts_of(const statement_t<Ir>& statement, const Ir& ir) {
  statement_parts<Ir> parts{detail::to_vector<binding_t<Ir>>(ir.pattern(statement)),
                            detail::to_vector<atom_t<Ir>>(ir.operands(statement)),
                            detail::to_vector<block_t<Ir>>(ir.blocks(statement)),
                            detail::to_vector<name_t<Ir>>(detail::certificates(ir, statement))};
  parts.condition = detail::condition(ir, statement).value_or(0);
  if (!detail::is<ops::match>(ir, statement)) return parts;
  parts.sort = detail::sort_of(ir, statement);
  for (std::size_t branch = 0; branch + 1 < parts.blocks.size(); ++branch) {
    case_values& values = parts.cases.emplace_back();
    for (std::size_t i = 0; i < parts.operands.size(); ++i) {
      values.push_back(detail::case_value(ir, statement, branch, i));
    }
  }
  return parts;
}

namespace detail {

template <class Ir>
std::vector<block_result<Ir>> results_of(const Ir& ir, const block_t<Ir>& block) {
  std::vector<block_result<Ir>> results;
  for (const auto& value : ir.results(block)) {
    auto certificates = to_vector<name_t<Ir>>(result_certificates(ir, block, results.size()));
    results.push_back({value, std::move(certificates)});
  }
  return results;
}

// The statement of the kind at this position in `kinds`.
template <class Ir>
statement_t<Ir> build_kind(const Ir& ir, std::size_t index, statement_parts<Ir>&& parts) {
  using kind = std::remove_cvref_t<decltype(ir.kind(std::declval<const statement_t<Ir>&>()))>;
  return ir.build(static_cast<kind>(kind_table<Ir>::values[index]), std::move(parts));
}

// These two are out of line to keep their temporaries off the stack of a recursive pass.

template <class Ir>
GRAFT_NOINLINE void replace_blocks(const Ir& ir, statement_t<Ir>& owner,
                                   std::vector<block_t<Ir>>& blocks,
                                   const std::vector<name_t<Ir>>& more_certificates) {
  statement_parts<Ir> parts = parts_of(owner, ir);
  parts.blocks = std::move(blocks);
  add_missing(parts.certificates, more_certificates);
  owner = ir.rebuild(owner, std::move(parts));
}

template <class Ir>
GRAFT_NOINLINE void replace_block(const Ir& ir, block_t<Ir>& block, block_parts<Ir>& parts) {
  block = ir.make_block(std::move(parts));
}

}  // namespace detail

/// The parts of a block, to change and hand to `make_block`.
template <buildable_block_ir Ir>
block_parts<Ir> parts_of_block(const block_t<Ir>& block, const Ir& ir) {
  return {detail::to_vector<binding_t<Ir>>(ir.parameters(block)),
          detail::to_vector<statement_t<Ir>>(ir.statements(block)), detail::results_of(ir, block)};
}

template <class Ir>
  requires(detail::has_build_layer<Ir>())
class builder {
  using name = name_t<Ir>;
  using atom = atom_t<Ir>;
  using binding = binding_t<Ir>;
  using statement = statement_t<Ir>;

 public:
  explicit builder(const Ir& ir) : ir_(ir), start_(ir.checkpoint()) {}
  builder(const builder&) = delete;
  builder& operator=(const builder&) = delete;
  ~builder() {
    emitted_.clear();
    if (!taken_) ir_.rollback(start_);
  }

  const Ir& traits() const { return ir_; }

  template <class Number>
    requires std::is_arithmetic_v<Number>
  atom constant(Number value) const {
    return ir_.make_constant(scalar::of(value));
  }
  atom atom_of(const binding& bound) const { return ir_.make_atom(ir_.bound_name(bound)); }

  /// A new scalar name.
  binding fresh(scalar_type type, std::string_view hint = "t") {
    return ir_.make_binding(ir_.fresh_name(hint), type);
  }
  /// New names with the same annotations. Where one mentions a sibling, it mentions the new one.
  std::vector<binding> fresh_like(const std::vector<binding>& bindings) {
    graft::detail::flat_map<name, name> renamed;
    for (const binding& old : bindings) {
      const name old_name = ir_.bound_name(old);
      renamed.insert(old_name, ir_.fresh_name(detail::name_text(ir_, old_name)));
    }
    std::vector<binding> made;
    for (const binding& old : bindings) {
      std::vector<atom> annotation = detail::to_vector<atom>(detail::annotation(ir_, old));
      for (atom& part : annotation) {
        const std::optional<name> mentioned = ir_.name_of(part);
        const name* sibling = mentioned ? renamed.find(*mentioned) : nullptr;
        if (sibling != nullptr) part = ir_.make_atom(*sibling);
      }
      made.push_back(ir_.rebind(old, *renamed.find(ir_.bound_name(old)), annotation));
    }
    return made;
  }

  void append(statement next) { emitted_.push_back(std::move(next)); }
  /// A new statement with this tag.
  template <op_tag Op>
    requires detail::lists<Ir, Op{}>
  void append(Op /*op*/, statement_parts<Ir> parts) {
    constexpr std::size_t index = detail::kind_table<Ir>::index_of(Op::id);
    append(detail::build_kind(ir_, index, std::move(parts)));
  }

#pragma push_macro("emit")
#undef emit
  /// Both are also called `emit`, which a file that has Qt's macro of that name cannot spell.
  void emit(statement next) { append(std::move(next)); }
  template <op_tag Op>
    requires detail::lists<Ir, Op{}>
  void emit(Op op, statement_parts<Ir> parts) {
    append(op, std::move(parts));
  }
#pragma pop_macro("emit")

  /// Emits a scalar operation under a fresh name, and returns that.
  template <op_tag Op>
    requires detail::lists<Ir, Op{}>
  atom compute(Op op, scalar_type type, std::vector<atom> operands, std::string_view hint = "t") {
    const binding bound = fresh(type, hint);
    append(op, {.pattern = {bound}, .operands = std::move(operands)});
    return atom_of(bound);
  }

  /// Emits `bound = value`.
  void bind(const binding& bound, const atom& value, std::vector<name> certificates = {}) {
    append(ops::atom,
           {.pattern = {bound}, .operands = {value}, .certificates = std::move(certificates)});
  }
  /// The same for a whole pattern. Names come before the annotations that mention them.
  void bind_all(const std::vector<binding>& pattern, const std::vector<block_result<Ir>>& values) {
    for (const std::size_t i : binding_order(pattern)) {
      bind(pattern[i], values[i].value, values[i].certificates);
    }
  }
  /// The positions of a pattern, with those that annotations mention first.
  std::vector<std::size_t> binding_order(const std::vector<binding>& pattern) const {
    detail::name_marks<name> siblings;
    detail::name_marks<name> bound;
    siblings.add_bound(ir_, pattern);
    std::vector<std::size_t> order;
    // A pass that places nothing has met a cycle, and the next takes what is left as it comes.
    for (bool stuck = false; order.size() < pattern.size();) {
      const std::size_t before = order.size();
      for (std::size_t i = 0; i < pattern.size(); ++i) {
        bool ready = true;
        detail::for_each_name(ir_, detail::annotation(ir_, pattern[i]), [&](name mentioned) {
          ready = ready && (!siblings.contains(mentioned) || bound.contains(mentioned));
        });
        if ((ready || stuck) && bound.add(ir_.bound_name(pattern[i]))) order.push_back(i);
      }
      if (std::exchange(stuck, order.size() == before)) break;
    }
    return order;
  }

  /// A block of what `fill()` emits, which returns its results.
  template <class Fill>
    requires std::convertible_to<std::invoke_result_t<Fill&>, std::vector<block_result<Ir>>>
  block_t<Ir> nest(std::vector<binding> parameters, Fill fill) {
    std::vector<statement> outer = std::exchange(emitted_, {});
    std::vector<block_result<Ir>> results = fill();
    return ir_.make_block(
        {std::move(parameters), std::exchange(emitted_, std::move(outer)), std::move(results)});
  }

  /// Every statement of the replacement gets these certificates too.
  template <detail::list_of<name> Names>
  void certify(const Names& certificates) {
    detail::add_missing(certificates_, certificates);
  }
  /// The replacement does not get the certificates of the statement that it replaces.
  void drop_certificates() { keeps_certificates_ = false; }

  /// What was emitted, which now stays.
  std::vector<statement> take() {
    for (statement& next : emitted_) {
      const auto& own = detail::certificates(ir_, next);
      std::vector<name> all = detail::to_vector<name>(own);
      detail::add_missing(all, certificates_);
      if (all.size() == own.size()) continue;
      statement_parts<Ir> parts = parts_of(next, ir_);
      parts.certificates = std::move(all);
      next = ir_.rebuild(next, std::move(parts));
    }
    taken_ = true;
    return std::exchange(emitted_, {});
  }
  /// The same, with the certificates and attributes of the statement that it replaces.
  std::vector<statement> take_in_place_of(const statement& replaced) {
    if (keeps_certificates_) certify(detail::certificates(ir_, replaced));
    if constexpr (requires { ir_.inherit_attributes(replaced, replaced); }) {
      for (statement& next : emitted_) next = ir_.inherit_attributes(next, replaced);
    }
    return take();
  }

 private:
  [[no_unique_address]] Ir ir_;
  decltype(std::declval<const Ir&>().checkpoint()) start_;
  std::vector<statement> emitted_;
  std::vector<name> certificates_;
  bool keeps_certificates_ = true;
  bool taken_ = false;
};

}  // namespace graft::block
