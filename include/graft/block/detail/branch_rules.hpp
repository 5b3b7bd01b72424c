// The standard rules for matches.
#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <graft/block/builder.hpp>
#include <graft/block/usage.hpp>
#include <graft/ir/arithmetic.hpp>

namespace graft::block::detail {

// Whether the result, with its certificates, can be written before the statement that yields it.
template <class Ir>
bool is_outside(const symbol_table<Ir>& symbols, const block_t<Ir>& block, std::size_t position) {
  bool outside = true;
  for_each_result_mention(symbols.traits(), block, position,
                          [&](name_t<Ir> name) { outside = outside && symbols.contains(name); });
  return outside;
}

template <class Ir>
name_set<name_t<Ir>> kept_names(const Ir& ir, const std::vector<binding_t<Ir>>& bindings,
                                const std::vector<bool>& keep) {
  std::vector<name_t<Ir>> names;
  for (std::size_t i = 0; i < keep.size(); ++i) {
    if (keep[i]) names.push_back(ir.bound_name(bindings[i]));
  }
  return name_set<name_t<Ir>>(names);
}

template <class Ir, class Names>
bool mentions_any(const Ir& ir, const binding_t<Ir>& binding, const Names& names) {
  bool found = false;
  for_each_name(ir, detail::annotation(ir, binding),
                [&](name_t<Ir> name) { found = found || names.contains(name); });
  return found;
}

// Binds the names that are not kept to values from outside. An annotation that mentions a kept
// sibling would be out of scope, and gives way to that of the value.
template <class Ir>
void bind_dropped(const symbol_table<Ir>& symbols, builder<Ir>& out,
                  std::vector<binding_t<Ir>> bindings, std::vector<block_result<Ir>> values,
                  std::vector<bool> keep) {
  const Ir& ir = symbols.traits();
  const name_set<name_t<Ir>> kept = kept_names(ir, bindings, keep);
  bindings.erase(bindings.begin() + static_cast<std::ptrdiff_t>(keep.size()), bindings.end());
  keep.flip();
  keep_only(bindings, keep);
  keep_only(values, keep);
  for (std::size_t i = 0; i < bindings.size(); ++i) {
    const std::optional<name_t<Ir>> name = ir.name_of(values[i].value);
    const binding_t<Ir>* source = name ? symbols.binding(*name) : nullptr;
    if (source == nullptr || !mentions_any(ir, bindings[i], kept)) continue;
    bindings[i] = ir.rebind(*source, ir.bound_name(bindings[i]),
                            to_vector<atom_t<Ir>>(detail::annotation(ir, *source)));
  }
  out.bind_all(bindings, values);
}

// The match with only some of its results.
template <class Ir>
statement_t<Ir> keep_results(const Ir& ir, const statement_t<Ir>& match, statement_parts<Ir> parts,
                             const std::vector<bool>& keep) {
  keep_only(parts.pattern, keep);
  for (block_t<Ir>& branch : parts.blocks) {
    block_parts<Ir> body = parts_of_block(branch, ir);
    keep_only(body.results, keep);
    branch = ir.make_block(std::move(body));
  }
  return ir.rebuild(match, std::move(parts));
}

template <class Ir>
void inline_block(builder<Ir>& out, const std::vector<binding_t<Ir>>& pattern,
                  const block_t<Ir>& block) {
  for (const auto& statement : out.traits().statements(block)) out.emit(statement);
  out.bind_all(pattern, results_of(out.traits(), block));
}

enum class chance { never, perhaps, always };

template <class Ir>
chance chance_of(const Ir& ir, const statement_t<Ir>& match, std::size_t branch) {
  chance found = chance::always;
  const auto& scrutinees = ir.operands(match);
  for (std::size_t i = 0; i < scrutinees.size(); ++i) {
    const std::optional<scalar> wanted = detail::case_value(ir, match, branch, i);
    if (!wanted) continue;
    const std::optional<scalar> known = constant_of(ir, scrutinees[i]);
    if (!known) {
      found = chance::perhaps;
    } else if (!scalar_arithmetic<>::compare(ops::eq, *known, *wanted).value_or(false)) {
      return chance::never;
    }
  }
  return found;
}

struct impossible_case {
  template <class Ir>
  bool operator()(const statement_t<Ir>& match, const symbol_table<Ir>& symbols,
                  builder<Ir>& out) const {
    const Ir& ir = symbols.traits();
    std::vector<bool> keep;
    while (keep.size() + 1 < ir.blocks(match).size()) {
      keep.push_back(chance_of(ir, match, keep.size()) != chance::never);
    }
    if (all_set(keep)) return false;
    statement_parts<Ir> parts = parts_of(match, ir);
    keep_only(parts.cases, keep);
    keep_only(parts.blocks, keep);
    out.emit(ir.rebuild(match, std::move(parts)));
    return true;
  }
};

struct certain_case {
  template <class Ir>
  bool operator()(const statement_t<Ir>& match, const symbol_table<Ir>& symbols,
                  builder<Ir>& out) const {
    const Ir& ir = symbols.traits();
    for (std::size_t branch = 0; branch + 1 < ir.blocks(match).size(); ++branch) {
      if (chance_of(ir, match, branch) != chance::always) continue;
      statement_parts<Ir> parts = parts_of(match, ir);
      parts.cases.resize(branch);
      while (parts.blocks.size() > branch + 1) parts.blocks.pop_back();
      out.emit(ir.rebuild(match, std::move(parts)));
      return true;
    }
    return false;
  }
};

struct caseless_match {
  template <class Ir>
  bool operator()(const statement_t<Ir>& match, const symbol_table<Ir>& symbols,
                  builder<Ir>& out) const {
    const Ir& ir = symbols.traits();
    if (ir.blocks(match).size() != 1) return false;
    inline_block(out, to_vector<binding_t<Ir>>(ir.pattern(match)), ir.blocks(match)[0]);
    return true;
  }
};

struct invariant_result {
  template <class Ir>
  bool operator()(const statement_t<Ir>& match, const symbol_table<Ir>& symbols,
                  builder<Ir>& out) const {
    const Ir& ir = symbols.traits();
    const auto& branches = ir.blocks(match);
    std::vector<bool> keep(ir.pattern(match).size());
    for (std::size_t i = 0; i < keep.size(); ++i) {
      for (const auto& branch : branches) {
        keep[i] = keep[i] || i >= ir.results(branch).size() || !is_outside(symbols, branch, i) ||
                  !same_atom(ir, ir.results(branch)[i], ir.results(branches[0])[i]);
      }
    }
    if (all_set(keep)) return false;
    std::vector<block_result<Ir>> values = results_of(ir, branches[0]);
    for (std::size_t i = 0; i < keep.size(); ++i) {
      for (std::size_t j = 1; !keep[i] && j < branches.size(); ++j) {
        add_missing(values[i].certificates, detail::result_certificates(ir, branches[j], i));
      }
    }
    statement_parts<Ir> parts = parts_of(match, ir);
    bind_dropped(symbols, out, parts.pattern, std::move(values), keep);
    out.emit(keep_results(ir, match, std::move(parts), keep));
    return true;
  }
};

struct unused_result {
  template <class Ir>
  bool operator()(const statement_t<Ir>& match, const symbol_table<Ir>& symbols,
                  const usage_table<Ir>& usage, builder<Ir>& out) const {
    const Ir& ir = symbols.traits();
    const auto& pattern = ir.pattern(match);
    name_marks<name_t<Ir>> mentioned;
    std::vector<bool> keep(pattern.size());
    for (bool grew = true; std::exchange(grew, false);) {
      for (std::size_t i = 0; i < keep.size(); ++i) {
        const name_t<Ir> name = ir.bound_name(pattern[i]);
        if (keep[i] || !(usage.is_used(name) || mentioned.contains(name))) continue;
        keep[i] = true;
        for_each_name(ir, detail::annotation(ir, pattern[i]),
                      [&](name_t<Ir> other) { grew = mentioned.add(other) || grew; });
      }
    }
    if (all_set(keep)) return false;
    out.emit(keep_results(ir, match, parts_of(match, ir), keep));
    return true;
  }
};

}  // namespace graft::block::detail
