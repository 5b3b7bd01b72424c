// The first include of the prelude in cases.py, precompiled once for all cases.
#include <graft/rewrite/drivers.hpp>
