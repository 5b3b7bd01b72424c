// Finds the operands of a long list by a *key*: a hash of what an operand pattern shares with the
// patterns before it. So the second operand of a match is looked up, and pairs are not tried.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <graft/detail/build/operand_list.hpp>
#include <graft/ir/binders.hpp>
#include <graft/ir/detail/flat_map.hpp>
#include <graft/ir/equal.hpp>

namespace graft::detail {

// Agrees with `equal_views`. It looks at no more than `most_nodes`, and adds how many to `work`.
template <class Ir>
constexpr std::uint64_t hash_for_key(const Ir& ir, const view_t<Ir>& term,
                                     [[maybe_unused]] std::size_t most_nodes, std::size_t& work) {
  if constexpr (hash_consed_ir<Ir>) {
    if constexpr (duplicates_constants<Ir>) {
      if (is_constant(ir, term)) return hash_head(ir, term);
    }
    return key_hash{}(identity(ir, term));
  } else {
    std::uint64_t hash = 0;
    stack<view_t<Ir>, 8> met;  // level by level, so that a large operand hides no small one
    met.push(term);
    for (std::size_t at = 0; at < met.size(); ++at) {
      const view_t<Ir> node = met[at];
      hash = extend_hash(hash, hash_head(ir, node));
      if constexpr (binder_ir<Ir>) {
        if (lexical::role_of(ir, node) == lexical::role::variable) {
          if constexpr (std::same_as<lexical::key_t<Ir>, std::string_view>) {
            hash = mix_hash(hash, hash_text(lexical::variable_name(ir, node)));
          } else {
            hash = mix_hash(hash, key_hash{}(lexical::variable_name(ir, node)));
          }
        }
      }
      for (std::size_t i = 0, count = arity(ir, node); i < count && met.size() < most_nodes; ++i)
        met.push(operand(ir, node, i));
    }
    work += met.size();
    return hash;
  }
}

template <class Ir>
class operand_index {
 public:
  // Trying each pair would cost an operand as much as the list is long, so hashing it may too.
  constexpr explicit operand_index(const operand_list<Ir>& list)
      : most_nodes(most(list.size(), std::size_t{64})), list_(list) {
    entries_.push({});
  }

  // An entry of a bucket. 0 ends one.
  using entry_number = std::uint32_t;
  constexpr list_place place_of(entry_number own) const { return entries_[own].place; }

  // A bucket is in the order of the list. Returns how many entries were passed to keep it so.
  constexpr std::size_t file(std::uint64_t key, list_place place) {
    bucket& own = bucket_for(key);
    entry_number before = own.last;
    std::size_t passed = 0;
    if (before != 0 && list_.comes_before(place, place_of(before))) {
      before = 0;
      for (entry_number at = own.first; !list_.comes_before(place, place_of(at));
           at = entries_[at].next, ++passed)
        before = at;
    }
    if (before != 0 && place_of(before) == place) return passed;
    const entry_number added = add_entry(place, before == 0 ? own.first : entries_[before].next);
    (before == 0 ? own.first : entries_[before].next) = added;
    if (before == own.last) own.last = added;
    return passed;
  }

  // The entry of the bucket that follows `own`, or its first for 0. Erased operands leave it here.
  constexpr entry_number after(std::uint64_t key, entry_number own) {
    bucket* const found = buckets_.find(key);
    if (found == nullptr) return 0;
    entry_number& link = own == 0 ? found->first : entries_[own].next;
    while (link != 0 && !list_.has(place_of(link))) link = entries_[link].next;
    if (link == 0) found->last = own;
    return link;
  }

  constexpr bool has_from(std::uint64_t key, list_place from) {
    const bucket* const found = buckets_.find(key);
    return found != nullptr && found->last != 0 && !list_.comes_before(place_of(found->last), from);
  }

  // The search that starts at `place` has looked up the key, and must be made again if the bucket
  // changes.
  constexpr void watch(std::uint64_t key, list_place place) {
    bucket& own = bucket_for(key);
    if (own.watchers == 0 || place_of(own.watchers) != place)
      own.watchers = add_entry(place, own.watchers);
  }
  template <class Wake>
  constexpr void wake(std::uint64_t key, const Wake& tell) {
    for (entry_number at = std::exchange(bucket_for(key).watchers, 0); at != 0;
         at = entries_[at].next)
      tell(place_of(at));
  }

  const std::size_t most_nodes;  // of one term, in a key
  std::uint64_t filed = 0;       // a bit for the position of each operand pattern that it serves

 private:
  struct bucket {
    entry_number first;
    entry_number last;
    entry_number watchers;
  };
  struct entry {
    list_place place;
    entry_number next;
  };

  constexpr bucket& bucket_for(std::uint64_t key) {
    if (bucket* const found = buckets_.find(key)) return *found;
    buckets_.insert(key, {});
    return *buckets_.find(key);
  }
  constexpr entry_number add_entry(list_place place, entry_number next) {
    entries_.push({place, next});
    return static_cast<entry_number>(entries_.size() - 1);
  }

  const operand_list<Ir>& list_;
  flat_map<std::uint64_t, bucket> buckets_;
  stack<entry, 1> entries_;
};

}  // namespace graft::detail
