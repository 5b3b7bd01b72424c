// The e-graph as it stood at the start of a round, laid out for matching, and the traits through
// which the matcher's steps read it. Results go into the e-graph itself, so this never changes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <graft/search/detail/term_egraph.hpp>

namespace graft::detail::eqsat {

struct member {
  id node;
  id head;
  id key;  // of its operator
  stamp changed;
  id first_operand;
};

// A class, and the member of it that a pattern has chosen, if any.
struct place {
  id leader;
  id member;
};

// The members of a class lie by this key, and then newest first. Constants lead.
template <class Ir>
constexpr id operator_key(std::uint64_t op) {
  return op == ops::constant.id ? 0 : static_cast<id>(table_of<Ir>::index_of(op) + 1);
}

template <class Ir>
inline constexpr auto key_of_entry = [] {
  table<id, table_of<Ir>::size> keys{};
  for (std::size_t i = 0; i <= table_of<Ir>::size; ++i)
    keys.at[i] = operator_key<Ir>(table_of<Ir>::ids[i]);
  return keys;
}();

template <class Ir>
class member_index {
 public:
  // With `guarded`, a node also counts as changed when more is known of its operands or its class.
  constexpr member_index(term_egraph<Ir>& graph, bool guarded) : graph_(graph) {
    struct dated {
      id node;
      stamp changed;
    };
    const auto key_of = [&](id node) { return key_of_entry<Ir>.at[graph.head_of(node).entry]; };
    groups<dated> sorted(graph.now() + 1, [&](const auto& put) {
      for (id node = 0; node < graph.size(); ++node) {
        if (!graph.is_live(node) || graph.head_of(node).pinned) continue;
        const stamp changed = guarded ? last_news(node) : graph.changed(node);
        put(graph.now() - changed, {node, changed});
      }
    });
    sorted = groups<dated>(table_of<Ir>::size + 2, [&](const auto& put) {
      for (const dated& own : sorted.all()) put(key_of(own.node), own);
    });
    members_ = groups<member>(graph.size(), [&](const auto& put) {
      for (const dated& own : sorted.all())
        put(graph.find(own.node),
            {own.node, graph.head(own.node), key_of(own.node), own.changed, 0});
    });
    sorted = {};
    for (member& own : members_.all()) {
      own.first_operand = static_cast<id>(operands_.size());
      for (const id operand : graph.classes(own.node)) operands_.push_back(operand);
    }
  }

  constexpr const term_egraph<Ir>& graph() const { return graph_; }
  constexpr id size() const { return static_cast<id>(members_.all().size()); }
  constexpr const member& operator[](id at) const { return members_.all()[at]; }
  constexpr id begin(id leader) const { return members_.start(leader); }
  constexpr id end(id leader) const { return members_.start(leader + 1); }

  // The first member whose key is not below this one.
  GRAFT_INLINE constexpr id first_with(id leader, id key) const {
    id low = begin(leader);
    if ((*this)[low].key >= key) return low;
    for (id high = end(leader); low < high;) {
      const id middle = low + (high - low) / 2;
      if ((*this)[middle].key < key) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  constexpr const member& at(place own) const {
    return (*this)[own.member != no_id ? own.member : begin(own.leader)];
  }
  GRAFT_INLINE constexpr id operand(id chosen, std::size_t index) const {
    return operands_[(*this)[chosen].first_operand + index];
  }

 private:
  constexpr stamp last_news(id node) {
    stamp found = most(graph_.changed(node), graph_.improved(graph_.find(node)));
    for (const id operand : graph_.classes(node)) found = most(found, graph_.improved(operand));
    return found;
  }

  term_egraph<Ir>& graph_;
  groups<member> members_;
  std::vector<id> operands_;
};

// The IR's operators, numbered by entry. Any test of a `kind_if` was made when a node was added.
template <class Kinds, class Entries = std::make_index_sequence<kind_table<Kinds>::size>>
struct kinds_by_entry;
template <class... Kinds, std::size_t... Entry>
struct kinds_by_entry<kinds<Kinds...>, std::index_sequence<Entry...>> {
  using type = kinds<kind<Kinds::op, static_cast<id>(Entry)>...>;
};

// Two places are the same term if they are one class.
template <class Ir>
struct index_traits {
  using node = place;
  using kinds = typename kinds_by_entry<typename Ir::kinds>::type;
  using arithmetic = arithmetic_t<Ir>;
  static constexpr bool pure = true;
  static constexpr bool hash_consed = true;
  static constexpr bool exact_arities = true;

  constexpr id kind(place own) const { return index->graph().head_at(index->at(own).head).entry; }
  constexpr std::size_t arity(place own) const {
    return index->graph().classes(index->at(own).node).size();
  }
  GRAFT_INLINE constexpr place operand(place own, std::size_t at) const {
    return {index->operand(own.member, at), no_id};
  }
  static constexpr id identity(place own) { return own.leader; }
  constexpr bool same_payload(place first, place second) const {
    return index->at(first).head == index->at(second).head;
  }
  constexpr value_t<Ir> value_of(place own) const
    requires constant_ir<Ir>
  {
    return index->graph().ir().value_of(index->graph().model_at(index->at(own).head));
  }
  // Only declared, for the builder's sake: it is its target that makes constants.
  place make_constant(const value_t<Ir>& value, const site<place>& where) const;

  const member_index<Ir>* index;
};

}  // namespace graft::detail::eqsat
