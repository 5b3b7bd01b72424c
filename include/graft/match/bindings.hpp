// `graft::bindings`, which a lambda in a rule is given.
#pragma once

#include <graft/detail/build/bindings.hpp>
