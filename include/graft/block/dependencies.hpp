// Data dependencies: which names each bound name transitively needs. It needs only the read layer.
//
//   graft::block::dependencies<Traits> deps(traits);
//   if (const auto error = deps.add_block(body)) report(error->message);
//   for (Name name : deps.needs(result)) ...
//
// Only direct edges are stored, so memory is linear in the program. A query walks what it returns.
// A statement with an effect also needs all that the writes before it need.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <graft/block/detail/dependency_graph.hpp>
#include <graft/block/detail/layers.hpp>
#include <graft/block/detail/scoped_map.hpp>
#include <graft/block/detail/text.hpp>
#include <graft/block/effects.hpp>
#include <graft/block/names.hpp>

namespace graft::block {
namespace detail {
struct dependency_access;

// How far the analysis looks into a statement that has blocks.
enum class insight {
  operands,  // only those of a match or a loop: too little, but found without going in
  matches,   // the IR's own operations count as ordinary statements, whatever its hooks say
  all,
};
}  // namespace detail

/// A loop parameter, and what the body yields for it.
template <class Ir>
struct carried_value {
  name_t<Ir> parameter;
  atom_t<Ir> result;
};

template <class Ir>
  requires(detail::has_read_layer<Ir>())
class dependencies {
  using name = name_t<Ir>;
  using atom = atom_t<Ir>;

 public:
  using set = name_set<name>;
  using sets = std::vector<set>;

  explicit dependencies(const Ir& ir = {}) : ir_(ir) {}

  /// Gives entries to the names that the statement binds. The first error stays, and is returned
  /// from then on.
  std::optional<input_error> add(const statement_t<Ir>& statement) {
    const detail::scoped_value analysing(abridged_, true);
    visit(statement);
    return error_;
  }
  std::optional<input_error> add_block(const block_t<Ir>& block) {
    const detail::scoped_value analysing(abridged_, true);
    visit_block(block);
    return error_;
  }
  /// Gives a name an entry by hand: `of` these names.
  void assume(name bound, const set& needed) {
    graph_.begin_edges();
    add_edges(needed);
    graph_.bind(bound);
  }
  /// What follows does not depend on the writes so far: it is another function, say.
  void forget_writes() { graph_.clear_state(); }
  const std::optional<input_error>& error() const { return error_; }

  std::size_t size() const { return graph_.size(); }
  bool contains(name bound) const { return graph_.has_entry(bound); }
  /// The names that have entries, in the order in which they got them.
  std::vector<name> names() const {
    std::vector<name> all;
    all.reserve(graph_.size());
    for (std::size_t i = 0; i < graph_.size(); ++i) all.push_back(graph_.name_at(i));
    return all;
  }
  /// The name's entry; empty if it has none.
  set needs(name bound) const { return graph_.closure(graph_.all_edges(bound)); }
  /// The names from which the rest of the entry follows: the edges of a drawing.
  set direct_needs(name bound) const { return set(graph_.all_edges(bound)); }
  /// All that the writes so far need: what they write, and what decides whether they happen.
  set needed_by_writes() const { return graph_.closure(graph_.state()); }

  // While the `operation_dependencies` hook runs, the sets below leave out what their members
  // need. Taking `of` the hook's answer puts that back, and a chain of operations stays linear.

  /// The names, and all that they need.
  set of(const set& members) const {
    return abridged_ ? members : graph_.closure(detail::to_vector<name>(members));
  }
  set of_atom(const atom& value) const { return of(names_in(std::span(&value, 1))); }
  /// `of` without a map, which for a shape gives its variable dimensions.
  template <detail::list_of<atom> Atoms>
  set names_in(const Atoms& atoms) const {
    std::vector<name> found;
    detail::for_each_name(ir_, atoms, [&](name member) { found.push_back(member); });
    return set(found);
  }
  /// For each array: itself, and `of` the width.
  template <detail::list_of<atom> Atoms>
  sets arrays(const atom& width, const Atoms& inputs) const {
    const set shared = of_atom(width);
    sets found;
    for (const atom& array : inputs) found.push_back(names_in(std::span(&array, 1)) | shared);
    return found;
  }

  /// For each result: the inputs and free names that it needs. Inputs go to parameters by position.
  sets lambda(const block_t<Ir>& function, const sets& inputs) {
    return apply(summarise(function), function, inputs);
  }

  /// For each result of folding the operator over the inputs, from the neutral elements.
  template <detail::list_of<atom> Atoms>
  sets reduction(const block_t<Ir>& combine, const Atoms& neutrals, sets inputs) {
    for (std::size_t i = 0; i < inputs.size() && i < neutrals.size(); ++i) {
      inputs[i] |= of_atom(neutrals[i]);
    }
    const std::vector<reach> summary = summarise(combine);
    for (sets before; before != inputs;) {
      before = inputs;
      const sets results = apply(summary, combine, twice(inputs));
      for (std::size_t i = 0; i < inputs.size() && i < results.size(); ++i) inputs[i] |= results[i];
    }
    return inputs;
  }

  /// A reduction in which each value also needs every index.
  template <detail::list_of<atom> Atoms>
  sets histogram(const block_t<Ir>& combine, const Atoms& neutrals, const sets& indices,
                 sets values) {
    for (set& value : values) {
      for (const set& index : indices) value |= index;
    }
    return reduction(combine, neutrals, std::move(values));
  }

  /// The live parameters of a loop, what its body's writes need, and all that later trips need to
  /// compute those.
  set necessary(const set& live, const std::vector<carried_value<Ir>>& carried) const {
    graft::detail::flat_map<name, name> results;
    for (const auto& [parameter, result] : carried) {
      if (const std::optional<name> yielded = ir_.name_of(result)) {
        results.insert(parameter, *yielded);
      }
    }
    detail::name_marks<name> seen;
    detail::name_marks<name> expanded;
    std::vector<name> found;
    std::vector<name> unexpanded;
    const auto include = [&](name member) {
      if (seen.add(member)) found.push_back(member);
    };
    for (const name parameter : live) include(parameter);
    // This has all that the body's reads take from the state, so their own edges are enough below.
    for (const name needed : needed_by_writes()) include(needed);
    for (std::size_t next = 0; next < found.size();) {
      const name* result = results.find(found[next++]);
      if (result == nullptr) continue;
      if (!contains(*result)) include(*result);
      for (unexpanded.push_back(*result); !unexpanded.empty();) {
        const name member = unexpanded.back();
        unexpanded.pop_back();
        if (!expanded.add(member)) continue;
        for (const name needed : graph_.own_edges(member)) {
          include(needed);
          unexpanded.push_back(needed);
        }
      }
    }
    return set(found);
  }

 private:
  friend struct detail::dependency_access;

  // What one result of a lambda takes from outside its body.
  struct reach {
    std::vector<std::size_t> parameters;
    set free;
  };

  template <class Names>
  void add_edges(const Names& targets) {
    for (const name target : targets) graph_.add_edge(target);
  }
  auto edge_adder() {
    return [this](name target) { graph_.add_edge(target); };
  }

  static sets twice(const sets& once) {
    sets both = once;
    for (const set& again : once) both.push_back(again);
    return both;
  }

  void visit_block(const block_t<Ir>& block) {
    if (!error_ && depth_ == max_nesting) error_ = detail::too_deep();
    const detail::scoped_value nested(depth_, depth_ + 1);
    for (const auto& statement : ir_.statements(block)) visit(statement);
  }

  void visit(const statement_t<Ir>& statement) {
    if (error_) return;
    if (insight_ == detail::insight::operands && detail::has_blocks(ir_, statement)) {
      bind_operands(statement);
    } else if (detail::is<ops::match>(ir_, statement)) {
      const std::size_t before = writes_;
      for (const auto& branch : ir_.blocks(statement)) visit_block(branch);
      bind_match(statement);
      if (writes_ != before) add_decision(statement);
    } else if (const effect done = block::effect_of(statement, ir_); done != effect::none) {
      bind_ordinary(statement, true);
      if (done == effect::writes) add_write(statement);
    } else if (const std::optional<sets> results = operation(statement)) {
      bind_operation(statement, *results);
    } else {
      bind_ordinary(statement, false);
    }
  }

  void add_write(const statement_t<Ir>& statement) {
    ++writes_;
    detail::for_each_free_name(ir_, statement, [&](name needed) { graph_.add_to_state(needed); });
  }
  // The match decides whether a write in it happens.
  void add_decision(const statement_t<Ir>& match) {
    detail::for_each_name(ir_, ir_.operands(match),
                          [&](name needed) { graph_.add_to_state(needed); });
    for (const name certificate : detail::certificates(ir_, match))
      graph_.add_to_state(certificate);
  }

  std::optional<sets> operation(const statement_t<Ir>& statement) {
    if (insight_ != detail::insight::all) return std::nullopt;
    if constexpr (requires { ir_.accumulator_inputs(statement); }) {
      if (detail::is<ops::accumulate>(ir_, statement)) return accumulator_scope(statement);
    }
    if constexpr (requires { ir_.operation_dependencies(statement, *this); }) {
      return ir_.operation_dependencies(statement, *this);
    } else {
      return std::nullopt;
    }
  }

  sets accumulator_scope(const statement_t<Ir>& statement) {
    sets inputs;
    for (const accumulator_input<Ir>& input : ir_.accumulator_inputs(statement)) {
      sets own;
      for (const atom& array : input.arrays) own.push_back(of_atom(array) | names_in(input.shape));
      if (input.combine) own = reduction(*input.combine, input.neutrals, std::move(own));
      for (set& array : own) inputs.push_back(std::move(array));
    }
    const auto& blocks = ir_.blocks(statement);
    return lambda(blocks[blocks.size() - 1], twice(inputs));
  }

  void bind_ordinary(const statement_t<Ir>& statement, bool reads_state) {
    graph_.begin_edges();
    detail::for_each_free_name(ir_, statement, edge_adder());
    bind_alike(statement, reads_state);
  }

  void bind_operands(const statement_t<Ir>& statement) {
    graph_.begin_edges();
    if (detail::is<ops::match, ops::counted_loop, ops::while_loop>(ir_, statement)) {
      detail::for_each_name(ir_, ir_.operands(statement), edge_adder());
    }
    bind_alike(statement, false);
  }

  void bind_alike(const statement_t<Ir>& statement, bool reads_state) {
    for (const auto& binding : ir_.pattern(statement))
      graph_.bind(ir_.bound_name(binding), reads_state);
  }

  // The entry of one name: the edges so far, its annotation, and the certificates.
  void bind(const statement_t<Ir>& statement, std::size_t position) {
    const binding_t<Ir> binding = ir_.pattern(statement)[position];
    detail::for_each_name(ir_, detail::annotation(ir_, binding), edge_adder());
    add_edges(detail::certificates(ir_, statement));
    graph_.bind(ir_.bound_name(binding));
  }

  void bind_match(const statement_t<Ir>& match) {
    for (std::size_t i = 0; i < ir_.pattern(match).size(); ++i) {
      graph_.begin_edges();
      detail::for_each_name(ir_, ir_.operands(match), edge_adder());
      for (const auto& branch : ir_.blocks(match)) {
        if (i >= ir_.results(branch).size()) return mismatch(match, ir_.results(branch).size());
        detail::for_each_result_mention(ir_, branch, i, edge_adder());
      }
      bind(match, i);
    }
  }

  void bind_operation(const statement_t<Ir>& statement, const sets& results) {
    if (results.size() != ir_.pattern(statement).size()) return mismatch(statement, results.size());
    for (std::size_t i = 0; i < results.size(); ++i) {
      graph_.begin_edges();
      add_edges(results[i]);
      bind(statement, i);
    }
  }

  void mismatch(const statement_t<Ir>& statement, std::size_t results) {
    if (error_) return;
    error_ = {"the pattern has " + std::to_string(ir_.pattern(statement).size()) +
              " names, but the operation has dependencies for " + std::to_string(results) +
              " results: " + detail::statement_text(ir_, statement)};
  }

  // The body is analysed once, whatever the inputs, or nested reductions would take exponential
  // time. Its entries are then dropped.
  std::vector<reach> summarise(const block_t<Ir>& function) {
    const detail::scoped_value analysing(abridged_, true);
    const auto before = graph_.position();
    visit_block(function);
    std::vector<reach> summary;
    summary.reserve(ir_.results(function).size());
    for (std::size_t i = 0; i < ir_.results(function).size(); ++i) {
      summary.push_back(reach_of(function, i, before.entries));
    }
    graph_.truncate(before);
    return summary;
  }

  reach reach_of(const block_t<Ir>& function, std::size_t result, std::size_t first_entry) const {
    std::vector<name> roots;
    detail::for_each_result_mention(ir_, function, result,
                                    [&](name root) { roots.push_back(root); });
    const set reached = graph_.closure(std::move(roots), first_entry);
    reach found;
    const auto& parameters = ir_.parameters(function);
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      if (reached.contains(ir_.bound_name(parameters[i]))) found.parameters.push_back(i);
    }
    detail::name_marks<name> own;
    own.add_bound(ir_, parameters);
    std::vector<name> free;
    for (const name member : reached) {
      const bool local = graph_.has_entry(member, first_entry);
      if (!local && !own.contains(member)) free.push_back(member);
    }
    found.free = set(free);
    return found;
  }

  sets apply(const std::vector<reach>& summary, const block_t<Ir>& function,
             const sets& inputs) const {
    set visible;
    if (!abridged_) {
      visible = free_variables_of_block(function, ir_);
      for (const set& input : inputs) visible |= input;
    }
    sets results;
    for (const reach& result : summary) {
      std::vector<name> members;
      for (const name member : of(result.free)) {
        if (abridged_ || visible.contains(member)) members.push_back(member);
      }
      results.emplace_back(members);
      for (const std::size_t parameter : result.parameters) {
        if (parameter < inputs.size()) results.back() |= inputs[parameter];
      }
    }
    return results;
  }

  [[no_unique_address]] Ir ir_;
  detail::dependency_graph<name> graph_;
  std::size_t writes_ = 0;
  std::optional<input_error> error_;
  std::size_t depth_ = 0;
  bool abridged_ = false;
  detail::insight insight_ = detail::insight::all;
};

struct detail::dependency_access {
  template <class Ir>
  static void limit(dependencies<Ir>& deps, insight allowed) {
    deps.insight_ = allowed;
  }
};

}  // namespace graft::block
