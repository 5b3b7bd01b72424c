"""How a mistake is written down, and the IRs that the mistakes are tried on."""

from dataclasses import dataclass

PRELUDE = """
#include <graft/rewrite/drivers.hpp>
#include <graft/rewrite/facts.hpp>
#include <graft/rewrite/worklist.hpp>
#include <graft/match/match.hpp>
#include <graft/ir/visit.hpp>
#include <graft/ir/print.hpp>
#include <graft/check/test_term.hpp>
#include <graft/adapt/llvm_dsl.hpp>
using namespace graft::dsl;
using namespace graft::placeholders;
namespace ops = graft::ops;
inline constexpr graft::op<"f", 2> f;
inline constexpr graft::op<"g", 1> g;
inline constexpr graft::op_list<"sum", ops::add, ops::sub> sum;
inline constexpr graft::associative<ops::add, 0> plus;

struct Node { int kind; const Node* operands[2]; long value; };
struct Handle { const Node* node; };
struct reading {
  using node = Handle;
  using view = const Node*;
  using kinds = graft::kinds<graft::kind<ops::constant, 0>, graft::kind<f, 1>,
      graft::kind<ops::add, 2>, graft::kind<ops::sub, 3>, graft::kind<ops::mul, 4>,
      graft::kind<ops::div, 5>, graft::kind<ops::mod, 6>, graft::kind<ops::min, 7>,
      graft::kind<ops::max, 8>, graft::kind<ops::lt, 9>, graft::kind<ops::le, 10>,
      graft::kind<ops::eq, 11>>;
  static view borrow(const node&);
  static node own(view);
  static int kind(view);
  static view operand(view, std::size_t);
  static bool same_payload(view, view);
};
struct building : reading {
  static node rebuild(view, std::span<node>);
  static node build(int, std::span<node>, graft::site<view>);
};
struct constants : building {
  static long value_of(view);
  static node make_constant(long, graft::site<view>);
};
struct complete : constants { static constexpr bool pure = true; };
struct counting : complete { static int use_count(view); };
struct misspelt : constants { static bool has_side_effects(view); };
struct no_payload : complete { static void same_payload(); };
struct no_constants : building { static constexpr bool pure = true; };
struct no_building : reading { static constexpr bool pure = true; };
template <> struct graft::ir_traits<Handle> : complete {};

struct Tree { Tree(Tree&&); Tree& operator=(Tree&&); };
struct owning {
  using node = Tree;
  using view = const Tree*;
  using kinds = reading::kinds;
  static constexpr bool owns_operands = true, pure = true;
  static int kind(view);
  static view operand(view, std::size_t);
  static bool same_payload(view, view);
  static node build(int, std::span<node>, graft::owned_site<>);
};
struct cloning : owning { static node clone(view); };
struct rebuilding : owning { static node rebuild(view, std::span<node>); };
"""


@dataclass(frozen=True)
class Mistake:
    name: str
    wrong: str
    near_miss: str
    words: tuple[str, ...]  # what the first lines of the message must hold
    template: str = "RULES"
    first_lines: int = 15
    absent: tuple[str, ...] = ()  # what only a false error would hold


def rule(text: str, name: str = "culprit") -> str:
    return f'rule<"{name}">{text}'


def wrong_rule(name: str, wrong: str, near_miss: str, *words: str) -> Mistake:
    return Mistake(name, rule(wrong), rule(near_miss), ('"culprit"', *words))


ONE_TIME = "(f(x, 1), x)"
