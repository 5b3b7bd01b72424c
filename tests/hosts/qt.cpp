// Qt's keywords, which it defines for every program that does not set QT_NO_KEYWORDS.
#define slots
#define signals public
#define emit
// NOLINTNEXTLINE(bugprone-macro-parentheses): `variable` is a declaration
#define foreach(variable, container) for (variable : container)
#define forever for (;;)

#include <graft/adapt/wrapping_arithmetic.hpp>
#include <graft/check/z3.hpp>

#include "library.hpp"

template <class Ir>
void add_statement(graft::block::builder<Ir>& out, graft::block::statement_t<Ir> statement) {
  emit out.append(statement);  // compiles only if graft has left the macro as it was
}
