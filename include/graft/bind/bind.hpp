// Binders: substitution, lets, free variables, equality up to renaming, scopes and rule words.
#pragma once

#include <graft/bind/alpha.hpp>
#include <graft/bind/arena_binders.hpp>
#include <graft/bind/lets.hpp>
#include <graft/bind/names.hpp>
#include <graft/bind/scope.hpp>
#include <graft/bind/substitute.hpp>
#include <graft/bind/words.hpp>
