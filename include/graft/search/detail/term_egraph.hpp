// The e-graph of one IR: how its terms become nodes, and how nodes become terms again.
//
// Nothing of a payload is copied. Each head has a *model*, a real node with that operator, payload
// and type, which `rebuild` gives other operands.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <graft/ir/binders.hpp>
#include <graft/ir/detail/flat_map.hpp>
#include <graft/match/detail/steps.hpp>
#include <graft/search/detail/congruence.hpp>
#include <graft/search/detail/term_shelf.hpp>

namespace graft::detail::eqsat {

// How much of a term a head stands for.
enum class extent : std::uint8_t {
  node,
  binder,  // all of it: a name inside may mean something else outside
  hidden,  // all of it: `look_through` keeps it from patterns
};

template <class Ir>
struct head_info {
  id model;
  id entry;  // in the IR's table of kinds, as patterns see it
  id next;   // with the same hash
  extent covers;
  bool pinned;  // it has effects, so it equals nothing else, and no rule sees it
  bool plain;   // `build` makes it from its kind and its type
  [[no_unique_address]] type_t<Ir> type;
};

// A part of a term whose node is known.
template <class Ir>
struct known_term {
  view_t<Ir> view;
  id node;
};

// Whether a node that is found must spell the very operands that were asked for.
enum class spelling : bool { any, exact };

template <class Ir>
class term_egraph : public congruence {
  using view = view_t<Ir>;
  using node = node_t<Ir>;
  using kinds = table_of<Ir>;

 public:
  using traits = Ir;

  constexpr term_egraph(const Ir& ir, bool explains)
      : congruence(explains), ir_(ir), plain_heads_(kinds::size) {}

  constexpr const Ir& ir() const { return ir_; }
  constexpr const head_info<Ir>& head_at(id head) const { return heads_[head]; }
  constexpr const head_info<Ir>& head_of(id own) const { return heads_[head(own)]; }
  constexpr view model_at(id head) const { return terms_[heads_[head].model]; }
  constexpr view model(id own) const { return model_at(head(own)); }
  // The term whose location the node has.
  constexpr id origin(id own) const { return sources_[own].origin; }
  constexpr view term_at(id term) const { return terms_[term]; }
  constexpr bool has_term(id own) const { return sources_[own].term != no_id; }
  // Work is the nodes of terms that have been read, compared or built since it was last taken.
  constexpr bool has_worked() const { return work_ != 0; }
  constexpr std::size_t take_work() { return std::exchange(work_, 0); }

  constexpr id add_input(node term) {
    return terms_.with_kept(ir_, std::move(term), [&](const view& root) {
      return read(root, {}, spelling::exact, true);
    });
  }

  // Gives `no_id` for a term with effects.
  constexpr id add_result(node term, std::span<const known_term<Ir>> known, spelling how) {
    return terms_.with_kept(ir_, std::move(term), [&](const view& root) {
      return has_effects(ir_, root) ? no_id : read(root, known, how, false);
    });
  }

  // What `build` would make, at the location of the term `at`; or `no_id`.
  GRAFT_INLINE constexpr id add_operation(std::size_t kind_entry, const type_t<Ir>& type,
                                          std::span<id> operands, id at, spelling how) {
    for (const plain_head& known : plain_heads_[kind_entry]) {
      if (known.arity == operands.size() && known.type == type) [[likely]]
        return intern(known.head, operands, at, how);
    }
    return build_operation(kind_entry, type, operands, at, how);
  }

  constexpr id respell(id model, std::span<const id> operands) {
    const id spelt = congruence::respell(model, operands);
    if (spelt != model) sources_.push_back({no_id, origin(model)});
    return spelt;
  }

  // The term that the node spells. It is built when first asked for.
  constexpr view term(id root) {
    if (!has_term(root)) build_terms(root);
    return terms_[sources_[root].term];
  }

  // A term with the node's head and location.
  constexpr node assemble(id own, std::span<node> operands) const {
    const head_info<Ir>& info = head_of(own);
    const view at = terms_[origin(own)];
    if (!info.pinned && same_head(ir_, at, model(own))) return ir_.rebuild(at, operands);
    if constexpr (!build_table<Ir>::may_refuse) {
      if (info.plain) return build(ir_, info.entry, operands, site_t<Ir>{at, info.type});
    }
    return ir_.rebuild(model(own), operands);
  }

 private:
  struct source {
    id term;  // `no_id` until it is built
    id origin;
  };
  struct plain_head {
    id head;
    std::size_t arity;
    [[no_unique_address]] type_t<Ir> type;
  };

  constexpr extent extent_of(const match_register<Ir>& seen) const {
    if constexpr (binder_ir<Ir>) {
      if (lexical::binds(lexical::role_of(ir_, loaded(seen.node)))) return extent::binder;
    }
    return seen.open ? extent::node : extent::hidden;
  }

  constexpr bool is_head(const head_info<Ir>& info, const view& own, extent covers) const {
    if (info.covers != covers) return false;
    if (covers == extent::node) return same_head(ir_, terms_[info.model], own);
    if (covers == extent::hidden && identity_ir<Ir>) return same_node(ir_, terms_[info.model], own);
    return equal_by_structure(ir_, terms_[info.model], own);
  }

  constexpr std::uint64_t hash_of(const view& own, extent covers) const {
    if (covers != extent::binder) return hash_head(ir_, own);
    const auto combine = [&](const view& part, std::span<std::uint64_t> operands) {
      std::uint64_t hash = hash_head(ir_, part);
      for (const std::uint64_t operand : operands) hash = extend_hash(hash, operand);
      return hash;
    };
    return fold_view<std::uint64_t>(ir_, own, combine);
  }

  constexpr id head_for(const view& own, extent covers) {
    const bool pinned = has_effects(ir_, own);
    const auto made = static_cast<id>(heads_.size());
    id next = no_id;
    if (!pinned) {
      const std::uint64_t hash = hash_of(own, covers);
      id* const first = first_head_.find(hash);
      for (id head = first != nullptr ? *first : no_id; head != no_id; head = heads_[head].next) {
        if (is_head(heads_[head], own, covers)) return head;
        ++work_;  // without `hash_payload`, all payloads of an operator may be in this one list
      }
      if (first != nullptr) next = std::exchange(*first, made);
      first_head_.insert(hash, made);
    }
    const std::size_t kind_entry = covers == extent::node ? operator_index(ir_, own) : kinds::size;
    heads_.push_back({terms_.remember(own), static_cast<id>(kind_entry), next, covers, pinned,
                      false, type_of(ir_, own)});
    return made;
  }

  GRAFT_INLINE constexpr id intern(id head, std::span<id> operands, id at, spelling how) {
    const id found = lookup(head, operands);
    if (found == no_id) return add_new(head, operands, at, how);
    return how == spelling::exact ? respell(found, operands) : found;
  }

  GRAFT_NOINLINE constexpr id add_new(id head, std::span<id> operands, id at, spelling how) {
    if (how == spelling::any) {
      for (id& operand : operands) operand = smallest(operand);
    }
    sources_.push_back({operands.empty() ? heads_[head].model : no_id, at});
    // A constant is lighter than any other leaf, so guards see it if a class has one.
    return add(head, operands, kinds::ids[heads_[head].entry] == ops::constant.id ? 1 : 2);
  }

  constexpr id known_node(const view& own, std::span<const known_term<Ir>> known) const {
    for (const known_term<Ir>& part : known) {
      if (same_node(ir_, part.view, own)) return part.node;
    }
    return no_id;
  }

  constexpr id read(const view& root, std::span<const known_term<Ir>> known, spelling how,
                    bool is_input) {
    struct frame {
      view own;
      extent covers;
      std::size_t next;
      std::size_t count;
    };
    stack<frame, 8> frames;
    stack<id> nodes;
    node_map<Ir, id> seen;
    const auto enter = [&](const view& own, extent covers) {
      const id* const earlier = seen.find(ir_, own);
      const id found = earlier != nullptr ? *earlier : known_node(own, known);
      if (found != no_id) return nodes.push(found);
      frames.push({own, covers, 0, covers == extent::node ? arity(ir_, own) : 0});
    };
    match_register<Ir> whole{};
    whole.node = root;
    if constexpr (looks_through<Ir>) whole.open = true;
    enter(root, extent_of(whole));
    while (!frames.empty()) {
      frame& top = frames.top();
      if (top.next < top.count) {
        const match_register<Ir> next =
            seen_operand(ir_, *kinds::symbols[operator_index(ir_, top.own)], top.next++,
                         [&](std::size_t index) { return operand(ir_, top.own, index); });
        enter(loaded(next.node), extent_of(next));
        continue;
      }
      const std::size_t base = nodes.size() - top.count;
      const id before = size();
      const id made =
          intern(head_for(top.own, top.covers), {nodes.data() + base, top.count}, 0, how);
      if (made >= before) {
        sources_[made].origin = terms_.remember(top.own);
        if (is_input) sources_[made].term = origin(made);
      }
      if (frames.size() > 1 && may_be_shared(ir_, top.own)) seen.insert(ir_, top.own, made);
      nodes.truncate(base);
      nodes.push(made);
      frames.drop();
      ++work_;
    }
    return nodes.top();
  }

  // Only the IR knows what payload it gives a new node, and whether it refuses or simplifies one.
  GRAFT_NOINLINE constexpr id build_operation(std::size_t kind_entry, const type_t<Ir>& type,
                                              std::span<id> operands, id at, spelling how) {
    std::vector<known_term<Ir>> known;
    std::vector<node> handles;
    for (const id operand : operands) {
      const id shown = how == spelling::exact ? operand : smallest(operand);
      known.push_back({term(shown), shown});
      handles.push_back(operand_copy(ir_, known.back().view));
    }
    outcome<Ir> built =
        newly_built<Ir>(build(ir_, kind_entry, std::span(handles), site_t<Ir>{terms_[at], type}));
    const id made = built.has_node() ? add_result(built.take(), known, how) : no_id;
    // Refusals and effects may depend on the operands, so such an IR is asked each time.
    if (made == no_id || build_table<Ir>::refuses[kind_entry] || effectful_ir<Ir>) return made;
    head_info<Ir>& info = heads_[head(made)];
    bool as_asked =
        info.entry == kind_entry && info.type == type && classes(made).size() == operands.size();
    for (std::size_t i = 0; as_asked && i < operands.size(); ++i)
      as_asked = find(classes(made)[i]) == find(operands[i]);
    // A constructor that gives back an operand has shown nothing of its own payload.
    for (const known_term<Ir>& part : known) as_asked = as_asked && made != part.node;
    if (as_asked) {
      info.plain = true;
      plain_heads_[kind_entry].push_back({head(made), operands.size(), type});
    }
    return made;
  }

  GRAFT_NOINLINE constexpr void build_terms(id root) {
    stack<id> pending;
    std::vector<node> operands;
    pending.push(root);
    while (!pending.empty()) {
      const id own = pending.top();
      const std::size_t waiting = pending.size();
      for (const id operand : written(own)) {
        if (!has_term(operand)) pending.push(operand);
      }
      if (pending.size() != waiting) continue;
      pending.drop();
      if (has_term(own)) continue;
      operands.clear();
      for (const id operand : written(own))
        operands.push_back(operand_copy(ir_, terms_[sources_[operand].term]));
      sources_[own].term = terms_.with_kept(
          ir_, assemble(own, operands), [&](const view& made) { return terms_.remember(made); });
      // Without sharing, each operand is a copy.
      work_ += identity_ir<Ir> && !forbids_sharing<Ir> ? 1 : term_size(own);
    }
  }

  [[no_unique_address]] Ir ir_;
  term_shelf<Ir> terms_;
  std::vector<head_info<Ir>> heads_;
  flat_map<std::uint64_t, id> first_head_;            // by hash
  std::vector<std::vector<plain_head>> plain_heads_;  // by entry
  std::vector<source> sources_;                       // by node
  std::size_t work_ = 0;
};

}  // namespace graft::detail::eqsat
