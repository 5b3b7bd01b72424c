#include "simplify/search.hpp"

#include <graft/rewrite/drivers.hpp>

#include "simplify/rules.hpp"

namespace simplify {

bool search_basic(attempt& at) { return graft::search<basic_rules>(at); }
bool search_deciding(attempt& at) { return graft::search<deciding_rules>(at); }

}  // namespace simplify
