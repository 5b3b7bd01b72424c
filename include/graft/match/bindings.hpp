// `graft::bindings`, which a lambda in a rule is given.
#pragma once

#include <graft/build/bindings.hpp>
