// One attempt to find a rule for a root. Users meet it only as the parameter of a search function,
// through which rules compiled in one source file are used from others:
//
//   bool algebra(graft::attempt<Traits>& attempt) { return graft::search<algebra_rules>(attempt); }
#pragma once

#include <graft/detail/build/match_state.hpp>
#include <graft/ir/detail/in_place.hpp>

namespace graft {

/// Opaque: pass it on to `graft::search`.
template <class Ir, class Context = detail::no_context>
struct attempt;

namespace detail {

// A search whose handler is not known where the rules are compiled.
template <class Ir, class Context>
struct open_search {
  environment<Ir, Context>& shared;
  subject<Ir>& root;
  bool (*on_match)(open_search&, const action<Ir, Context>&, match_state<Ir, Context>&);
};

}  // namespace detail

template <class Ir, class Context>
struct attempt : detail::open_search<detail::running_traits<Ir>, Context> {};

}  // namespace graft
