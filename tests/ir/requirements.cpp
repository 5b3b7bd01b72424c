// Traits that miss one requirement are reported for that one. tests/diagnostics has the messages.
#include <cstddef>
#include <memory>
#include <span>

#include <graft/ir/detail/requirements.hpp>

namespace requirements_test {

using graft::detail::lack;

template <class Ir, bool Builds = true, bool RunsRules = true>
constexpr lack lacks = graft::detail::lack_in<Ir, Builds, RunsRules>();

struct handle {
  explicit handle(int);
};

struct complete {
  using node = handle;
  using view = const int*;
  using kinds = graft::kinds<graft::kind<graft::ops::add, 0>>;
  static constexpr bool pure = true;

  static view borrow(const node&);
  static node own(view);
  static int kind(view);
  static view operand(view, std::size_t);
  static bool same_payload(view, view);
  static node rebuild(view, std::span<node>);
};
static_assert(lacks<complete> == lack::nothing);
static_assert(lacks<graft::ir_traits<handle>> == lack::node);

struct only_node {
  using node = handle;
};
static_assert(lacks<only_node> == lack::kinds);

// Hides a member of `complete`.
#define CHECK_WITHOUT(member, wanted)  \
  struct without_##member : complete { \
    static void member();              \
  };                                   \
  static_assert(lacks<without_##member> == lack::wanted)
CHECK_WITHOUT(kind, kind);
CHECK_WITHOUT(operand, operand);
CHECK_WITHOUT(same_payload, same_payload);
CHECK_WITHOUT(borrow, borrow);
CHECK_WITHOUT(own, own);
CHECK_WITHOUT(rebuild, rebuild);
#undef CHECK_WITHOUT
static_assert(lacks<without_rebuild, false> == lack::nothing);

template <std::size_t Count>
struct with_kinds : complete {
  using kinds = boost::mp11::mp_repeat_c<complete::kinds, Count>;
};
static_assert(lacks<with_kinds<4096>> == lack::nothing);
static_assert(lacks<with_kinds<4097>> == lack::fewer_kinds);

struct impure : complete {
  static constexpr bool pure = false;
};
static_assert(lacks<impure> == lack::effects && lacks<impure, true, false> == lack::nothing);

struct unique_views : complete {
  using view = std::unique_ptr<int>;
};
static_assert(lacks<unique_views> == lack::copyable_view);

template <class Type>
struct with_type : complete {
  using type = Type;
};
static_assert(lacks<with_type<handle>> == lack::regular_type);
static_assert(lacks<with_type<int>> == lack::type_of);

struct unique_values : complete {
  struct arithmetic {
    using value = std::unique_ptr<int>;
  };
};
static_assert(lacks<unique_values> == lack::copyable_value);

}  // namespace requirements_test
