// The first include of the prelude in mistakes.py, precompiled once for all cases.
#include <graft/rewrite/drivers.hpp>
