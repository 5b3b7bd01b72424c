#include "algebra/normaliser.hpp"

#include <graft/rewrite/drivers.hpp>

#include "algebra/rules.hpp"
#include "algebra/traits.hpp"

namespace algebra {

normal_form normalise(store& terms, term input, std::size_t steps) {
  const auto result =
      graft::rewrite<rules::all>(input, traits{{}, &terms}, graft::max_steps(steps));
  if (const auto failure = terms.failure())
    return {result.node, failure == undefined ? fault::division_by_zero : fault::overflow};
  return {result.node,
          result.reason == graft::stop_reason::budget ? fault::out_of_steps : fault::none};
}

}  // namespace algebra
