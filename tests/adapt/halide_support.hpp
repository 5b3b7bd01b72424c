// Shorthands for the tests of the Halide adapter.
#pragma once

#include <string>

#include <graft/adapt/halide.hpp>
#include <graft/bind/bind.hpp>
#include <graft/rewrite/drivers.hpp>

#include "support/catch.hpp"
#include "support/random.hpp"

namespace halide_test {

using namespace graft::dsl;
using namespace graft::placeholders;
using Halide::Expr;
using Halide::Internal::Stmt;
namespace hi = Halide::Internal;
namespace tags = graft::halide_ops;

inline Expr var(const std::string& name, Halide::Type type = Halide::Int(32)) {
  return hi::Variable::make(type, name);
}
inline Expr add(const Expr& first, const Expr& second) { return hi::Add::make(first, second); }
inline Stmt use(const Expr& value) { return hi::Evaluate::make(value); }
inline Stmt loop(const std::string& name, const Expr& extent, const Stmt& body) {
  return hi::For::make(name, 0, extent, hi::ForType::Parallel, Halide::DeviceAPI::Host, body);
}

}  // namespace halide_test
