// Cheap guesses at which costly rules are worth trying. No rule's soundness rests on them, so their
// queries have no guarantee.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include <graft/rewrite/facts.hpp>

#include "simplify/ir.hpp"

namespace simplify {

// A set of terms, each hashed to one bit. It may seem to hold a term that it does not.
using term_set = std::uint64_t;

// A term's values for some fixed choices of its variables. One that refutes a claim saves a proof.
struct samples {
  static constexpr std::size_t count = 16;
  // No proof is tried on so many nodes, or each link of a long conjunction would try one.
  static constexpr std::uint32_t too_large = 256;

  std::array<std::int64_t, count> values{};
  term_set variables = 0;  // none in a term that has a working operator at its root
  // Whether a proof could find more than bounds and the proofs of the operands have.
  bool is_tangled = false;
  // Those that occur once, and can alone take an integer beyond any limit, or a condition either
  // way.
  term_set steering = 0;
  std::uint32_t size = 1;  // as a tree, but no more than `too_large`
};

struct sampling {
  using fact = samples;
  fact operator()(term node, std::span<const fact> operands) const;
};

bool seems_at_most(const samples& first, const samples& second);
std::optional<std::int64_t> seeming_constant(const samples& of);

// The operands of a nest: of sums and differences, of one extremum, or of one connective.
struct nest {
  term_set about = 0;          // what they are multiples, offsets or comparisons of
  bool repeats = false;        // two are about one term
  bool repeats_below = false;  // that, here or in any subterm
  bool has_condition = false;  // here or in any subterm
};

struct nesting {
  using fact = nest;
  fact operator()(term node, std::span<const fact> operands) const;
};

using sample_facts = graft::facts<sampling, traits>;
using nest_facts = graft::facts<nesting, traits>;

inline constexpr auto seems_ordered = graft::fact_query<"seems_ordered", sampling>(
    [](const samples& first, const samples& second) { return seems_at_most(first, second); });
inline constexpr auto seems_true = graft::fact_query<"seems_true", sampling>(
    [](const samples& of) { return seeming_constant(of) == 1; });
inline constexpr auto seems_false = graft::fact_query<"seems_false", sampling>(
    [](const samples& of) { return seeming_constant(of) == 0; });
inline constexpr auto has_like_terms =
    graft::fact_query<"has_like_terms", nesting>([](const nest& of) { return of.repeats; });

}  // namespace simplify
