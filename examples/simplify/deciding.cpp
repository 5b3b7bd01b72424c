#include <graft/rewrite/drivers.hpp>

#include "simplify/rules/clauses.hpp"
#include "simplify/rules/deciding.hpp"
#include "simplify/search.hpp"

namespace simplify {

constexpr auto with_proofs =
    rules::deciding + rules::statements + rules::linear_forms + rules::clauses;

bool search_deciding(attempt& at) { return graft::search<with_proofs>(at); }

}  // namespace simplify
