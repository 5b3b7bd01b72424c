"""Mistakes that must not compile, each with a near miss that must."""

from cases import ONE_TIME, Mistake, rule, wrong_rule
from wrong_types import WRONG_TYPES


def wrong_traits(name: str, text: str, wrong: str, near_miss: str, *words: str) -> Mistake:
    template = f"""constexpr auto set = graft::rules({rule(text)});
        auto use(const Handle& e) {{ return graft::rewrite<set>(e, HOLE{{}}); }}"""
    return Mistake(name, wrong, near_miss, words, template)


def wrong_owner(name: str, text: str, wrong: str, near_miss: str, *words: str) -> Mistake:
    template = f"""constexpr auto set = graft::rules({rule(text)});
        auto use(Tree e) {{ return graft::rewrite<set>(std::move(e), HOLE{{}}); }}"""
    return Mistake(name, wrong, near_miss, ('"culprit"', *words), template)


THREE = 'graft::op_list<"sum", ops::min, ops::max, ops::mul{}>{{}}'
LAMBDA = "(f(x, _), [](const auto& m) {{ return m[{}]; }})"

MISTAKES = [
    wrong_rule("unbound-in-result", "(f(x, 0), y)", "(f(y, 0), y)", '"y"', "does not always bind"),
    wrong_rule(
        "unbound-in-guard",
        "(f(x, c0), x).when(c1 > 0)",
        "(f(x, c1), x).when(c1 > 0)",
        '"c1"',
        "does not always bind",
    ),
    wrong_rule(
        "unbound-in-alternative",
        "(f(either(x, y + 1), 0), x)",
        "(f(either(x + 1, x), 0), x)",
        '"x"',
        "does not always bind",
    ),
    wrong_rule(
        "unbound-in-lambda", LAMBDA.format("y"), LAMBDA.format("x"), '"y"', "does not always bind"
    ),
    wrong_rule(
        "operand-count",
        "(f(min(x), y), x)",
        "(f(min(x, x), y), x)",
        '"min"',
        "wrong number of operands",
    ),
    wrong_rule("tag-not-called", "(f(f, x), x)", "(f(f(_, _), x), x)", '"f"', "wrong number"),
    Mistake("no-name", f"rule{ONE_TIME}", rule(ONE_TIME), ("needs a name",)),
    wrong_rule(
        "operand-count-in-like",
        "(f(as(z, x + y), 0), like(z, x))",
        "(f(as(z, x + y), 0), like(z, y, x))",
        '"+"',
        "wrong number of operands",
    ),
    wrong_rule(
        "fold-of-non-constant",
        "(f(x, c0), fold(x + c0))",
        "(f(c1, c0), fold(c1 + c0))",
        '"x"',
        "not a constant",
    ),
    wrong_rule(
        "list-lengths",
        f"(f(sum(x, y), 0), {THREE.format('')}(x, y))",
        f"(f(sum(x, y), 0), {THREE.format(', ops::div')}(x, y))",
        '"sum"',
        "lists do not fit",
    ),
    wrong_rule(
        "list-only-in-result",
        "(f(x, y), sum(x, y))",
        "(f(sum(x, 0), y), sum(x, y))",
        '"sum"',
        "lists do not fit",
    ),
    wrong_rule(
        "not-commutative",
        "(comm(f(x, 0)), x)",
        "(force_comm(f(x, 0)), x)",
        '"f"',
        "not commutative",
    ),
    wrong_rule(
        "missing-operator", "(f(g(x), y), x)", "(f(f(x, x), y), x)", '"g"', "that the IR lacks"
    ),
    wrong_rule(
        "result-is-pattern",
        "(comm(x + f(y, 1)), x + f(y, 1))",
        "(x + f(y, 1), f(y, 1) + x)",
        "equal to its pattern",
    ),
    wrong_rule(
        "any-order-of-no-list",
        "(any_order(x + f(x, 1) + xs), 0)",
        "(any_order(plus(x, f(x, 1), xs)), 0)",
        '"+"',
        "graft::associative",
    ),
    wrong_rule(
        "fold-of-an-element",
        "(f(plus(xs), c0), plus(xs.map(y, y * fold(is_signed(type_of(y))))))",
        "(f(plus(xs), c0), plus(xs.map(y, y * fold(c0 + 1))))",
        '"y"',
        "element of a map",
    ),
    wrong_rule(
        "element-is-a-capture",
        "(f(plus(xs), x), plus(xs.map(x, x * 2)))",
        "(f(plus(xs), x), plus(xs.map(y, y * x)))",
        '"x"',
        "element of a map has the name",
    ),
    Mistake(
        "duplicate-name",
        f"{rule(ONE_TIME)}, {rule('(f(1, x), x)')}",
        f"{rule(ONE_TIME)}, {rule('(f(1, x), x)', 'other')}",
        ('"culprit"', "same name"),
    ),
    Mistake(
        "never-fires",
        f"{rule('(x * y, f(x, y))', 'general')}, {rule('(x * 1, x)')}",
        f"{rule('(x * c0, f(x, c0)).when(c0 > 1)', 'general')}, {rule('(x * 1, x)')}",
        ('"culprit"', '"general"', "can never fire"),
    ),
    Mistake(
        "several-in-one-compile",
        f"{rule('(f(x, 0), y)')}, {rule('(f(x, 1), z)', 'second')}",
        f"{rule('(f(y, 0), y)')}, {rule('(f(z, 1), z)', 'second')}",
        ('"culprit"', '"second"', "does not always bind"),
        first_lines=30,
    ),
    # With one variant alive, or with the general rule in another list, there is no mistake.
    Mistake(
        "never-fires-in-any-variant",
        f"{rule('(comm(f(x, y) + z), z)', 'general')}, {rule('(comm(f(x, x) + 1), x)')}",
        f"{rule('(f(x, y) + z, z)', 'general')}, {rule('(comm(f(x, x) + 1), x)')}, "
        f"graft::rules({rule('(f(x, x) + x, x)', 'apart')})",
        ('"culprit"', '"general"', "can never fire"),
    ),
    wrong_traits(
        "no-uses-layer",
        "(f(single_use(x + y), z), z)",
        "complete",
        "counting",
        '"culprit"',
        "uses layer",
    ),
    wrong_traits(
        "no-constants-layer", ONE_TIME, "no_constants", "complete", '"culprit"', "constants layer"
    ),
    wrong_traits("no-effects-layer", ONE_TIME, "misspelt", "complete", "effects layer"),
    wrong_traits("one-hook-missing", ONE_TIME, "no_payload", "complete", "`same_payload("),
    Mistake(
        "malformed-numeral",
        '"1/0"',
        '"1/10"',
        ("a numeral is like", '"1/0"'),
        "constexpr auto tenth = graft::numeral<HOLE>;",
    ),
    Mistake(
        "too-many-rules",
        "4096",
        "1",
        ("at_most_4096_rules",),
        f"""extern const graft::detail::rule_set<HOLE, 1> large;
            constexpr auto one = graft::rules({rule(ONE_TIME)});
            constexpr auto set = decltype(large + one){{}};""",
    ),
    wrong_traits("no-build-layer", "(f(x, x), x)", "no_building", "no_constants", "build layer"),
    wrong_owner("cannot-clone", "(f(x, y), y + y)", "owning", "cloning", '"y"', "clone(view)"),
    wrong_owner("cannot-copy", "(as(z, f(x, y)), like(z, y, x))", "cloning", "rebuilding", "like"),
    Mistake(
        "wildcard-erases-effects",
        "x",
        "x * 1",
        ("bare wildcard",),
        """
        struct replacing : counting {
          static constexpr bool replaces_instructions = true;
          static int checkpoint();
          static void rollback(int), for_each_new(int, ...), for_each_user(view, ...);
          static void replace_uses(view, view), erase(view);
          static bool is_removable(view);
        };
        constexpr auto set = graft::rules(rule<"any">(HOLE, 0));
        void run(std::span<Handle> all) { graft::rewrite_in_place<set>(all, replacing{}); }""",
    ),
    Mistake(
        "tree-not-moved",
        "e",
        "std::move(e)",
        ("std::move",),
        f"""constexpr auto set = graft::rules({rule("(f(x, y), y)")});
        auto use(Tree e) {{ return graft::rewrite<set>(HOLE, owning{{}}); }}""",
    ),
    Mistake(
        "remove-unknown-name",
        '"culprits"',
        '"culprit"',
        ('"culprits"', "not in the set"),
        f"""constexpr auto set = graft::without<HOLE>(graft::rules({rule(ONE_TIME)}));
            static_assert(graft::well_formed<set>);""",
    ),
    Mistake(
        "unhandled-kind",
        "graft::tag<ops::add>",
        "auto",
        ('"f"', "no handler"),
        """struct two : complete {
             using kinds = graft::kinds<graft::kind<ops::add, 0>, graft::kind<f, 1>>;
           };
           int use(Handle e) {
             return graft::visit_with(two{}, e, [](HOLE, const Node*) { return 1; });
           }""",
    ),
    Mistake(
        "result-dropped",
        "",
        "return",
        ("nodiscard",),
        f"""
        #pragma GCC diagnostic error "-Wunused-result"
        constexpr auto set = graft::rules({rule(ONE_TIME)});
        auto use(const Handle& e) {{ HOLE graft::rewrite<set>(e); }}""",
    ),
    Mistake(
        "two-fields-in-one-bracket",
        "[(one(1), two(2))]",
        "[one(1)][two(2)]",
        ("deleted",),
        """constexpr graft::field<"one", int> one;
        constexpr graft::field<"two", int> two;
        constexpr auto pattern = f(x, y)HOLE;""",
    ),
    Mistake(
        "assume-not-const",
        "",
        "const",
        ("`assume(condition, holds, known) const`",),
        """struct scoped : complete { using assumptions = graft::assumptions<>; };
        struct analysis {
          using fact = int;
          int operator()(const Node*, std::span<const int>) const;
          void assume(const Node*, bool, auto&) HOLE {}
        };
        void use() { graft::facts<analysis, scoped> known; }""",
    ),
    Mistake(
        "bound-in-without-binders",
        "graft::bound_in<f>",
        "graft::true_in<f, 0, 1>",
        ("`bound_in` needs",),
        f"""struct scoped : complete {{ using assumptions = graft::assumptions<HOLE>; }};
        constexpr auto set = graft::rules({rule(ONE_TIME)});
        auto use(Handle e) {{ return graft::rewrite<set>(e, scoped{{}}); }}""",
    ),
    Mistake(
        "temporary-subject",
        "Handle{e}",
        "e",
        ("temporary",),
        "auto use(const Handle& e) { return graft::match<x + y>(HOLE); }",
    ),
    wrong_rule("test-leaf-in-pattern", "(f(a, 0), a)", "(f(x, 0), x)", '"a"', "has a test leaf"),
    Mistake(
        "associative-and-variadic",
        "graft::variadic",
        "2",
        ("takes a binary operator",),
        f"""constexpr graft::op<"all", HOLE> all;
        constexpr graft::associative<all> chain;
        constexpr auto set = graft::rules({rule("(chain(xs, x, x), chain(xs, x))")});""",
        absent=("call operator",),
    ),
    *WRONG_TYPES,
]
