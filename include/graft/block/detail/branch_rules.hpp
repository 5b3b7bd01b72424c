// The standard rules for matches.
#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <graft/block/builder.hpp>
#include <graft/block/detail/conditions.hpp>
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
  for (const auto& statement : out.traits().statements(block)) out.append(statement);
  out.bind_all(pattern, results_of(out.traits(), block));
}

// Whether a case matches, given `equal(scrutinee, value)`, which may not know.
template <class Ir, class Equal>
chance chance_of(const Ir& ir, const statement_t<Ir>& match, std::size_t branch,
                 const Equal& equal) {
  chance found = chance::always;
  const auto& scrutinees = ir.operands(match);
  for (std::size_t i = 0; i < scrutinees.size(); ++i) {
    const std::optional<scalar> wanted = detail::case_value(ir, match, branch, i);
    if (!wanted) continue;
    const std::optional<bool> known = equal(scrutinees[i], *wanted);
    if (!known) {
      found = chance::perhaps;
    } else if (!*known) {
      return chance::never;
    }
  }
  return found;
}

// The same, as far as constant scrutinees say.
template <class Ir>
chance chance_of(const Ir& ir, const statement_t<Ir>& match, std::size_t branch) {
  return chance_of(ir, match, branch, [&](const atom_t<Ir>& scrutinee, scalar wanted) {
    const std::optional<scalar> known = constant_of(ir, scrutinee);
    if (!known) return std::optional<bool>();
    return std::optional(scalar_arithmetic<>::compare(ops::eq, *known, wanted).value_or(false));
  });
}

// For each block, whether it may be taken, given `chance_at(case)`.
template <class Ir, class Chance>
std::vector<bool> possible_branches(const Ir& ir, const statement_t<Ir>& match,
                                    const Chance& chance_at) {
  std::vector<bool> possible(ir.blocks(match).size());
  for (std::size_t i = 0; i < possible.size(); ++i) {
    const chance found = i + 1 == possible.size() ? chance::always : chance_at(i);
    possible[i] = found != chance::never;
    if (found == chance::always) break;
  }
  return possible;
}

inline std::size_t count_set(const std::vector<bool>& flags) {
  std::size_t count = 0;
  for (const bool flag : flags) count += flag ? 1 : 0;
  return count;
}

// Emits the match with only these blocks, the last as its default. A lone one is inlined: the IR
// may have no way to build a match without a case.
template <class Ir>
void keep_branches(builder<Ir>& out, const statement_t<Ir>& match, const std::vector<bool>& keep) {
  statement_parts<Ir> parts = parts_of(match, out.traits());
  keep_only(parts.blocks, keep);
  if (parts.blocks.size() == 1) return inline_block(out, parts.pattern, parts.blocks[0]);
  keep_only(parts.cases, keep);
  parts.cases.resize(parts.blocks.size() - 1);
  out.append(out.traits().rebuild(match, std::move(parts)));
}

template <class Ir>
std::vector<bool> possible_branches(const Ir& ir, const statement_t<Ir>& match) {
  return possible_branches(ir, match, [&](std::size_t i) { return chance_of(ir, match, i); });
}

// This and the next leave a match with one possible branch to `caseless_match`.
struct impossible_case {
  template <class Ir>
  bool operator()(const statement_t<Ir>& match, const symbol_table<Ir>& symbols,
                  builder<Ir>& out) const {
    const Ir& ir = symbols.traits();
    std::vector<bool> keep(ir.blocks(match).size(), true);
    for (std::size_t i = 0; i + 1 < keep.size(); ++i) {
      keep[i] = chance_of(ir, match, i) != chance::never;
    }
    if (all_set(keep) || count_set(keep) == 1) return false;
    keep_branches(out, match, keep);
    return true;
  }
};

struct certain_case {
  template <class Ir>
  bool operator()(const statement_t<Ir>& match, const symbol_table<Ir>& symbols,
                  builder<Ir>& out) const {
    const Ir& ir = symbols.traits();
    const std::vector<bool> keep = possible_branches(ir, match, [&](std::size_t i) {
      return chance_of(ir, match, i) == chance::always ? chance::always : chance::perhaps;
    });
    if (all_set(keep) || count_set(keep) == 1) return false;
    keep_branches(out, match, keep);
    return true;
  }
};

struct caseless_match {
  template <class Ir>
  bool operator()(const statement_t<Ir>& match, const symbol_table<Ir>& symbols,
                  builder<Ir>& out) const {
    const std::vector<bool> keep = possible_branches(symbols.traits(), match);
    if (count_set(keep) != 1) return false;
    keep_branches(out, match, keep);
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
    out.append(keep_results(ir, match, std::move(parts), keep));
    return true;
  }
};

// For each name of the pattern, whether later code or a used sibling's annotation mentions it.
template <class Ir>
std::vector<bool> used_results(const Ir& ir, const statement_t<Ir>& statement,
                               const usage_table<Ir>& usage) {
  const auto& pattern = ir.pattern(statement);
  name_marks<name_t<Ir>> mentioned;
  std::vector<bool> used(pattern.size());
  for (bool grew = true; std::exchange(grew, false);) {
    for (std::size_t i = 0; i < used.size(); ++i) {
      const name_t<Ir> name = ir.bound_name(pattern[i]);
      if (used[i] || !(usage.is_used(name) || mentioned.contains(name))) continue;
      used[i] = true;
      for_each_name(ir, detail::annotation(ir, pattern[i]),
                    [&](name_t<Ir> other) { grew = mentioned.add(other) || grew; });
    }
  }
  return used;
}

struct unused_result {
  template <class Ir>
  bool operator()(const statement_t<Ir>& match, const symbol_table<Ir>& symbols,
                  const usage_table<Ir>& usage, builder<Ir>& out) const {
    const Ir& ir = symbols.traits();
    const std::vector<bool> keep = used_results(ir, match, usage);
    if (all_set(keep)) return false;
    out.append(keep_results(ir, match, parts_of(match, ir), keep));
    return true;
  }
};

}  // namespace graft::block::detail
