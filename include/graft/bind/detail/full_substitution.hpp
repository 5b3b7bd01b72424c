// Substitution where binders shadow or would capture. It first works out which keys each node
// holds, and so knows on entering a binder whether that must be renamed.
//
// All renamed binders of one name get one new name. They shadow each other as they did before, and
// a node under either of them has the same image.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include <graft/bind/detail/images.hpp>
#include <graft/bind/detail/numbering.hpp>
#include <graft/bind/detail/scoped_walk.hpp>

namespace graft::detail::lexical {

// A key is a name that is replaced, by its number; or the one subterm that is, as key 0.
template <class Ir>
class full_substitution : public plain_pass {
 public:
  constexpr full_substitution(const Ir& ir, view_t<Ir> root)
      : graph_(ir), walk_(graph_), root_(graph_.add(root)) {}

  template <class Target>
  constexpr std::optional<node_t<Ir>> run(const Target& target) {
    if constexpr (requires { target.subterm(); }) {
      aim_at_subterm<Target::by_identity>(target.subterm(), target.replacement());
    } else {
      aim_at_names(target);
    }
    for (number node = 0; node <= root_; ++node) keys_[node] = keys_in(node);
    find_brought_names();
    images<Ir> made(graph_);
    images_ = &made;
    const number image = walk_.run(root_, *this);
    images_ = nullptr;
    return made.outcome(root_, image);
  }

  constexpr number known(number node) const {
    if (const number key = matched_.get(node); key != none && is_live(key)) {
      const number value = values_.get(key);
      return same_node(graph_.ir, graph_[node].node, graph_[value].node) ? node : value;
    }
    const bool idle = keys_.get(node) == name_maps::empty || walk_.aside(subterm_hidden) != 0;
    return idle && walk_.aside(renaming) == 0 ? node : none;
  }

  constexpr void prepare(number node, std::span<number> notes) {
    number inside = none;
    for (std::size_t i = 0; i < notes.size(); ++i) {
      const number name = graph_.name(node, i);
      if (bringers_.get(name) == name_maps::empty) continue;
      if (inside == none || scopes_by_name<Ir>)
        inside = keys_below(node, [&](std::size_t at) { return graph_.binds_in(node, i, at); });
      const bool captures =
          walk_.maps.any_of(walk_.maps.restrict_to(inside, bringers_.get(name)),
                            [&](number key, std::uint64_t /*uses*/) { return is_live(key); });
      if (!captures) continue;
      if (fresh_.get(name) == none)
        fresh_[name] = graph_.names.fresh(graph_.ir, graph_.names[name]);
      notes[i] = fresh_.get(name);
    }
  }

  constexpr void open(number node, std::size_t index, number note, numbers /*done*/) {
    const number name = graph_.name(node, index);
    const bool hides = hiding_.get(name) != 0;
    walk_.bind(name, note != none ? renamed : hides ? shadowed : 0);
    if (note != none) walk_.set_aside(renaming, 1);
    if (hides && by_subterm_) walk_.set_aside(subterm_hidden, 1);
  }

  constexpr number leave(number node, numbers operands, numbers notes) {
    return images_->rebuilt(node, operands, notes, [&](number name) {
      return walk_.meaning(name) == renamed ? fresh_.get(name) : none;
    });
  }

 private:
  // Meanings.
  static constexpr number shadowed = 1;
  static constexpr number renamed = 2;
  // Asides.
  static constexpr number renaming = 0;
  static constexpr number subterm_hidden = 1;

  template <class Target>
  constexpr void aim_at_names(const Target& target) {
    for (number name = 0, count = graph_.names.size(); name < count; ++name) {
      if (const std::optional<view_t<Ir>> value = target.find(graph_.names[name])) {
        values_[name] = graph_.add(*value);
        hiding_[name] = 1;
      }
    }
    for (number node = 0; node <= root_; ++node) {
      if (graph_[node].what == role::variable && hiding_.get(graph_.name(node)) != 0)
        matched_[node] = graph_.name(node);
    }
  }

  template <bool ByIdentity>
  constexpr void aim_at_subterm(view_t<Ir> subterm, view_t<Ir> value) {
    by_subterm_ = true;
    const number sought = graph_.add(subterm);
    walk_.free.for_each(sought, [&](number name) { hiding_[name] = 1; });
    number_array<none> classes;
    if constexpr (!ByIdentity) numbering<Ir>(graph_).number_all(classes);
    for (number node = 0; node <= root_; ++node) {
      if (ByIdentity ? same_node(graph_.ir, graph_[node].node, subterm)
                     : classes.get(node) == classes.get(sought)) {
        matched_[node] = 0;
      }
    }
    values_[0] = graph_.add(value);
  }

  constexpr bool is_live(number key) const {
    return (by_subterm_ ? walk_.aside(subterm_hidden) : walk_.meaning(key)) == 0;
  }

  constexpr number keys_in(number node) {
    if (matched_.get(node) != none) return walk_.maps.single(matched_.get(node));
    return keys_below(node, every_operand);
  }

  template <class Wanted>
  constexpr number keys_below(number node, const Wanted& wanted) {
    const auto keys_of = [&](std::size_t index) { return keys_.get(graph_.operand(node, index)); };
    if (!by_subterm_) return sum_operands(graph_, walk_.maps, node, keys_of, wanted);
    for (std::size_t i = 0; i < graph_[node].arity; ++i) {
      if (keys_of(i) != name_maps::empty && wanted(i) && !hides_subterm(node, i)) return keys_of(i);
    }
    return name_maps::empty;
  }

  constexpr bool hides_subterm(number node, std::size_t operand) const {
    for (std::size_t i = 0; binds(graph_[node].what) && i < graph_[node].name_count; ++i) {
      if (hiding_.get(graph_.name(node, i)) != 0 && graph_.binds_in(node, i, operand)) return true;
    }
    return false;
  }

  constexpr void find_brought_names() {
    name_maps& maps = walk_.maps;
    const number used = keys_.get(root_);
    maps.any_of(used, [&](number key, std::uint64_t /*uses*/) {
      const number alone = maps.single(key);
      const auto note = [&](number name, std::uint64_t /*uses*/ = 0) {
        bringers_[name] = maps.sum(bringers_.get(name), alone);
        return false;
      };
      // Many values may share their nodes, and only maps are kept from one to the next.
      if (used == alone) {
        walk_.free.for_each(values_.get(key), note);
      } else {
        maps.any_of(walk_.free.of(values_.get(key)), note);
      }
      return false;
    });
  }

  term_graph<Ir> graph_;
  scoped_walk<Ir> walk_;
  number root_;
  bool by_subterm_ = false;
  images<Ir>* images_ = nullptr;
  number_array<none> values_;                // by key
  number_array<none> matched_;               // by node: the key that it is
  number_array<name_maps::empty> keys_;      // by node: the keys that are free in it
  number_array<0> hiding_;                   // by name: whether its binders hide a key
  number_array<name_maps::empty> bringers_;  // by name: the keys in whose value it is free
  number_array<none> fresh_;                 // by name
};

}  // namespace graft::detail::lexical
