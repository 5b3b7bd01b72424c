// The standard rules for loops.
#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <graft/block/dependencies.hpp>
#include <graft/block/detail/branch_rules.hpp>
#include <graft/block/properties.hpp>

namespace graft::block::detail {

template <class Ir>
std::vector<block_result<Ir>> initial_values(const Ir& ir, const statement_t<Ir>& loop) {
  std::vector<block_result<Ir>> values;
  while (values.size() < ir.pattern(loop).size()) {
    values.push_back({ir.operands(loop)[values.size()]});
  }
  return values;
}

// The loop with this body, and only some of its parameters.
template <class Ir>
statement_t<Ir> keep_parameters(const Ir& ir, const statement_t<Ir>& loop, block_parts<Ir> body,
                                const std::vector<bool>& keep) {
  statement_parts<Ir> parts = parts_of(loop, ir);
  for (std::size_t i = parts.condition; i-- > 0;) parts.condition -= keep[i] ? 0 : 1;
  keep_only(parts.pattern, keep);
  keep_only(parts.operands, keep);
  keep_only(body.parameters, keep);
  keep_only(body.results, keep);
  parts.blocks[0] = ir.make_block(std::move(body));
  return ir.rebuild(loop, std::move(parts));
}

struct invariant_parameter {
  template <class Ir>
  bool operator()(const statement_t<Ir>& loop, const symbol_table<Ir>& symbols,
                  builder<Ir>& out) const {
    const Ir& ir = symbols.traits();
    const std::vector<bool> varies = varying(loop, symbols);
    if (all_set(varies)) return false;
    block_parts<Ir> body = parts_of_block(ir.blocks(loop)[0], ir);
    std::vector<block_result<Ir>> values = initial_values(ir, loop);
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i].certificates = body.results[i].certificates;
    }
    bind_dropped(symbols, out, body.parameters, values, varies);
    bind_dropped(symbols, out, to_vector<binding_t<Ir>>(ir.pattern(loop)), values, varies);
    out.append(keep_parameters(ir, loop, std::move(body), varies));
    return true;
  }

  // Assumes that a parameter is invariant until something that it follows is found to vary, so
  // that parameters which hand one value along a chain, or round a cycle, all go at once.
  template <class Ir>
  static std::vector<bool> varying(const statement_t<Ir>& loop, const symbol_table<Ir>& symbols) {
    const Ir& ir = symbols.traits();
    const block_t<Ir> body = ir.blocks(loop)[0];
    const auto& parameters = ir.parameters(body);
    std::vector<bool> varies(ir.pattern(loop).size());
    graft::detail::flat_map<name_t<Ir>, std::size_t> positions;
    for (std::size_t i = 0; i < varies.size(); ++i)
      positions.insert(ir.bound_name(parameters[i]), i);

    std::vector<std::vector<std::size_t>> followers(varies.size());
    std::vector<std::size_t> pending;
    for (std::size_t i = 0; i < varies.size(); ++i) {
      const atom_t<Ir> initial = ir.operands(loop)[i];
      // A while loop cannot do without its condition.
      bool fixed = i != detail::condition(ir, loop);
      for (const name_t<Ir> certificate : detail::result_certificates(ir, body, i)) {
        fixed = fixed && symbols.contains(certificate);
      }
      if (fixed && same_atom(ir, ir.results(body)[i], initial)) continue;
      const std::optional<name_t<Ir>> yielded = ir.name_of(ir.results(body)[i]);
      const std::size_t* source = yielded ? positions.find(*yielded) : nullptr;
      // Another parameter's certificates reach this one by propagation, after that has gone.
      if (!fixed || source == nullptr || !same_atom(ir, ir.operands(loop)[*source], initial) ||
          (*source != i && !is_empty(detail::result_certificates(ir, body, *source)))) {
        pending.push_back(i);
        continue;
      }
      followers[*source].push_back(i);
      for_each_name(ir, detail::annotation(ir, parameters[i]), [&](name_t<Ir> mentioned) {
        if (const std::size_t* sibling = positions.find(mentioned))
          followers[*sibling].push_back(i);
      });
    }
    while (!pending.empty()) {
      const std::size_t next = pending.back();
      pending.pop_back();
      if (varies[next]) continue;
      varies[next] = true;
      for (const std::size_t follower : followers[next]) pending.push_back(follower);
    }
    return varies;
  }
};

// The dropped parameters keep their initial values, with which the code that used them might fail,
// or run for longer. Unless the body is harmless, all such code must therefore be dead at once,
// even if the budget allows no further rule.
struct dead_parameter {
  template <class Ir>
  bool operator()(const statement_t<Ir>& loop, const symbol_table<Ir>& symbols,
                  const usage_table<Ir>& usage, builder<Ir>& out) const {
    const Ir& ir = symbols.traits();
    std::vector<bool> keep = roots(ir, loop, usage);
    if (all_set(keep)) return false;
    block_parts<Ir> body = parts_of_block(ir.blocks(loop)[0], ir);
    const auto keep_needed = [&](insight allowed) {
      auto needed = needed_names(ir, loop, body, keep, allowed);
      for (std::size_t i = 0; i < keep.size(); ++i) {
        keep[i] = !needed || needed->contains(ir.bound_name(body.parameters[i]));
      }
      return needed;
    };
    // Going into the nested blocks of each loop in a nest is quadratic, and is seldom needed.
    keep_needed(insight::operands);
    if (all_set(keep)) return false;
    // No standard rule takes one result from an IR's own operation, so all that feeds it still
    // runs.
    const bool harmless = tolerates_stale_values(symbols, loop, body);
    const auto needed = keep_needed(harmless ? insight::all : insight::matches);
    if (all_set(keep)) return false;

    std::vector<statement_t<Ir>> statements;
    for (std::size_t i = 0; i < keep.size(); ++i) {
      if (keep[i]) continue;
      const bool copied = detail::consumes(ir, loop, i);
      statements.push_back(
          build_kind(ir, kind_table<Ir>::index_of(copied ? ops::copy.id : ops::atom.id),
                     {.pattern = {body.parameters[i]}, .operands = {ir.operands(loop)[i]}}));
    }
    for (const auto& next : body.statements) {
      statements.push_back(harmless ? next : narrowed(ir, next, *needed));
    }
    body.statements = std::move(statements);
    out.append(keep_parameters(ir, loop, std::move(body), keep));
    return true;
  }

  template <class Ir>
  static std::vector<bool> roots(const Ir& ir, const statement_t<Ir>& loop,
                                 const usage_table<Ir>& usage) {
    const block_t<Ir> body = ir.blocks(loop)[0];
    name_marks<name_t<Ir>> annotated;
    const auto mark = [&](name_t<Ir> name) { annotated.add(name); };
    for_each_annotated_name(ir, ir.parameters(body), mark);
    for_each_annotated_name(ir, ir.pattern(loop), mark);
    std::vector<bool> live(ir.pattern(loop).size());
    for (std::size_t i = 0; i < live.size(); ++i) {
      const name_t<Ir> result = ir.bound_name(ir.pattern(loop)[i]);
      live[i] = usage.is_used(result) || i == detail::condition(ir, loop) ||
                annotated.contains(result) ||
                annotated.contains(ir.bound_name(ir.parameters(body)[i])) ||
                (!lists<Ir, ops::copy> && detail::consumes(ir, loop, i));
    }
    return live;
  }

  template <class Ir>
  static bool tolerates_stale_values(const symbol_table<Ir>& symbols, const statement_t<Ir>& loop,
                                     const block_parts<Ir>& body) {
    const Ir& ir = symbols.traits();
    name_marks<name_t<Ir>> parameters;
    parameters.add_bound(ir, body.parameters);
    for (const binding_t<Ir>& parameter : body.parameters) {
      if (mentions_any(ir, parameter, parameters)) return false;
    }
    // A statement that is directly in the body is either needed or deleted.
    for (const statement_t<Ir>& next : body.statements) {
      for (const auto& nested : ir.blocks(next)) {
        for (const auto& inner : ir.statements(nested)) {
          if (!block::is_cheap(inner, ir)) return false;
        }
      }
    }
    return has_safe_blocks(symbols, loop);
  }

  // The necessary parameters, and the names of the body that they need.
  template <class Ir>
  static std::optional<name_set<name_t<Ir>>> needed_names(const Ir& ir, const statement_t<Ir>& loop,
                                                          const block_parts<Ir>& body,
                                                          const std::vector<bool>& live,
                                                          insight allowed) {
    dependencies<Ir> deps(ir);
    dependency_access::limit(deps, allowed);
    if (deps.add_block(ir.blocks(loop)[0])) return std::nullopt;
    // Each result of the loop stands for what the body yields there, certificates included.
    std::vector<carried_value<Ir>> carried;
    for (std::size_t i = 0; i < live.size(); ++i) {
      const name_t<Ir> result = ir.bound_name(ir.pattern(loop)[i]);
      deps.assume(result, deps.names_in(std::span(&body.results[i].value, 1)) |
                              name_set<name_t<Ir>>(body.results[i].certificates));
      carried.push_back({ir.bound_name(body.parameters[i]), ir.make_atom(result)});
    }
    return deps.necessary(kept_names(ir, body.parameters, live), carried);
  }

  // Takes the results that are not needed from matches, so that deletion alone cleans up.
  template <class Ir>
  static statement_t<Ir> narrowed(const Ir& ir, const statement_t<Ir>& next,
                                  const name_set<name_t<Ir>>& needed) {
    if (!is<ops::match>(ir, next)) return next;
    statement_parts<Ir> parts = parts_of(next, ir);
    std::vector<bool> keep;
    bool stays = false;
    for (const binding_t<Ir>& binding : parts.pattern) {
      keep.push_back(needed.contains(ir.bound_name(binding)));
      stays = stays || keep.back();
    }
    if (!stays && !detail::writes(ir, next)) return next;
    for (block_t<Ir>& branch : parts.blocks) {
      block_parts<Ir> inner = parts_of_block(branch, ir);
      for (statement_t<Ir>& statement : inner.statements) {
        statement = narrowed(ir, statement, needed);
      }
      branch = ir.make_block(std::move(inner));
    }
    return keep_results(ir, next, std::move(parts), keep);
  }
};

template <class Ir>
std::optional<scalar> trip_count(const Ir& ir, const statement_t<Ir>& loop) {
  const auto& operands = ir.operands(loop);
  return constant_of(ir, operands[operands.size() - 1]);
}

struct zero_trips {
  template <class Ir>
  bool operator()(const statement_t<Ir>& loop, const symbol_table<Ir>& symbols,
                  builder<Ir>& out) const {
    const Ir& ir = symbols.traits();
    const std::optional<scalar> count = trip_count(ir, loop);
    if (!count || count->as_double() > 0) return false;
    out.bind_all(to_vector<binding_t<Ir>>(ir.pattern(loop)), initial_values(ir, loop));
    return true;
  }
};

struct one_trip {
  template <class Ir>
  bool operator()(const statement_t<Ir>& loop, const symbol_table<Ir>& symbols,
                  builder<Ir>& out) const {
    const Ir& ir = symbols.traits();
    const std::optional<scalar> count = trip_count(ir, loop);
    if (!count || count->bits != 1) return false;
    const block_t<Ir> body = ir.blocks(loop)[0];
    std::vector<block_result<Ir>> arguments = initial_values(ir, loop);
    arguments.push_back({ir.make_constant({0, count->type})});
    out.bind_all(to_vector<binding_t<Ir>>(ir.parameters(body)), arguments);
    inline_block(out, to_vector<binding_t<Ir>>(ir.pattern(loop)), body);
    return true;
  }
};

}  // namespace graft::block::detail
