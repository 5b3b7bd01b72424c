#pragma once
#include <graft/ir/binders.hpp>
namespace graft::detail::lexical {
template <class Ir>
class free_names { public: constexpr void clear() {} };
template <binder_ir Ir>
class free_names<Ir> {
 public:
  constexpr bool has(const Ir& ir, view_t<Ir> term, key_t<Ir> name) { return is_free(ir, term, name); }
  constexpr void clear() {}
};
}
