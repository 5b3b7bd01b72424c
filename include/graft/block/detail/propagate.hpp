// Copy and constant propagation. Whoever used a copy inherits its certificates.
#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <graft/block/builder.hpp>
#include <graft/block/symbols.hpp>

namespace graft::block::detail {

template <class Ir>
class propagator {
  using name = name_t<Ir>;
  using names = std::vector<name>;

 public:
  explicit propagator(const symbol_table<Ir>& symbols) : ir_(symbols.traits()), symbols_(symbols) {}

  // How many names have been replaced so far.
  std::size_t replaced() const { return replaced_; }

  // Not into its blocks.
  void into_statement(statement_t<Ir>& statement) {
    bool needed = false;
    for_each_own_mention(ir_, statement, [&](name used) { needed = needed || copy_of(used); });
    if (!needed) return;
    statement_parts<Ir> parts = parts_of(statement, ir_);
    into_certificates(parts.certificates);
    for (atom_t<Ir>& operand : parts.operands) into_atom(operand, &parts.certificates);
    into_annotations(parts.pattern, &parts.certificates);
    statement = ir_.rebuild(statement, std::move(parts));
  }

  void into_result(block_result<Ir>& result) {
    into_certificates(result.certificates);
    into_atom(result.value, &result.certificates);
  }

  // With nothing to inherit the certificates, certified copies stay.
  void into_annotations(std::vector<binding_t<Ir>>& bindings, names* inherited) {
    for (binding_t<Ir>& binding : bindings) {
      const std::size_t before = replaced_;
      auto atoms = to_vector<atom_t<Ir>>(detail::annotation(ir_, binding));
      for (atom_t<Ir>& atom : atoms) into_atom(atom, inherited);
      if (replaced_ != before) binding = ir_.rebind(binding, ir_.bound_name(binding), atoms);
    }
  }

 private:
  const statement_t<Ir>* copy_of(name used) const {
    const statement_t<Ir>* definition = symbols_.definition(used);
    return definition != nullptr && is<ops::atom>(ir_, *definition) ? definition : nullptr;
  }

  void into_atom(atom_t<Ir>& atom, names* inherited) {
    while (const std::optional<name> used = ir_.name_of(atom)) {
      const statement_t<Ir>* copy = copy_of(*used);
      if (copy == nullptr) return;
      if (inherited != nullptr) {
        add_missing(*inherited, detail::certificates(ir_, *copy));
      } else if (!is_empty(detail::certificates(ir_, *copy))) {
        return;
      }
      atom = ir_.operands(*copy)[0];
      ++replaced_;
    }
  }

  // A certificate that has become a constant proves nothing more, and goes.
  void into_certificates(names& certificates) {
    for (const name old : std::exchange(certificates, {})) {
      atom_t<Ir> atom = ir_.make_atom(old);
      into_atom(atom, &certificates);
      if (const std::optional<name> kept = ir_.name_of(atom)) {
        add_missing(certificates, std::span(&*kept, 1));
      }
    }
  }

  const Ir& ir_;
  const symbol_table<Ir>& symbols_;
  std::size_t replaced_ = 0;
};

}  // namespace graft::block::detail
