#include "simplify/search.hpp"

#include <graft/rewrite/drivers.hpp>

#include "simplify/rules.hpp"

namespace simplify {

bool search_rules(graft::attempt<traits, value_facts>& attempt) {
  return graft::search<all_rules>(attempt);
}

}  // namespace simplify
