#include "query/optimiser.hpp"

#include <graft/check/why_not.hpp>
#include <graft/rewrite/drivers.hpp>

#include "query/rules.hpp"
#include "query/traits.hpp"

namespace query {

Plan optimise(const Plan& plan) {
  return graft::rewrite<rules::tidy>(graft::rewrite<rules::push_down>(plan).node).node;
}

std::string explain(std::string_view rule, const Plan& plan) {
  return graft::why_not<rules::push_down>(rule, plan).text;
}

std::string to_text(const Plan& plan) { return graft::to_string(plan); }

}  // namespace query
