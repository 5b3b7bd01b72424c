"""Lambdas, queries and hooks that take or give the wrong types, each with a near miss."""

from cases import ONE_TIME, Mistake, rule, wrong_rule


def wrong_hook(name: str, hook: str, wrong: str, near_miss: str, *words: str) -> Mistake:
    template = f"""struct changed : complete {{ static HOLE {hook}; }};
        constexpr auto set = graft::rules({rule("(f(x, c0), x + fold(c0 + 1))")});
        auto use(const Handle& e) {{ return graft::rewrite<set>(e, changed{{}}); }}"""
    return Mistake(name, wrong, near_miss, (hook.split("(")[0] + "(", *words), template)


def wrong_return(name: str, text: str, wrong: str, near_miss: str, *words: str) -> Mistake:
    """BODY stands for the body of a lambda."""
    texts = (text.replace("BODY", f"{{ {body}; }}") for body in (wrong, near_miss))
    return wrong_rule(name, *texts, *words)


def without_context(name: str, declarations: str, guard: str, *words: str) -> Mistake:
    template = f"""{declarations}
        constexpr auto set = graft::rules({rule("(f(x, c0), x)")}.when(
            {guard}));
        auto use(const Handle& e, context& given) {{ return graft::rewrite<set>(e HOLE); }}"""
    given = ", graft::with_context(given)"
    return Mistake(name, "", given, words, template, first_lines=25, absent=("member",))


IN_RESULT = "(f(x, c0), [](const auto& m) BODY)"
IN_GUARD = "(f(x, c0), x).when([](const auto& m) BODY)"
MAY_DECLINE = "{\nif (m.value(c0)) return m[x];\nreturn std::nullopt; }"
NO_NODE, NO_VALUE = "must return a node", "must return bool"

WRONG_TYPES = [
    wrong_return("result-is-a-number", IN_RESULT, "return m.value(c0)", "return m[c0]", NO_NODE),
    wrong_return("result-is-a-bool", IN_RESULT, "return true", "return m.constant(1)", NO_NODE),
    wrong_return("result-is-void", IN_RESULT, "m[x]", "return std::optional(m[x])", "`return`"),
    Mistake(
        "lambda-returns-two-types",
        *(
            rule(IN_RESULT.replace("BODY", to + MAY_DECLINE))
            for to in ("", "-> std::optional<Handle>")
        ),
        ("deduced",),
        absent=("constant expression",),
    ),
    wrong_return(
        "computed-is-no-node",
        "(f(x, c0), x + computed([](Handle given) BODY, x * c0))",
        "return given.node->kind",
        "return given",
        NO_NODE,
    ),
    wrong_return("guard-is-a-node", IN_GUARD, "return m[x]", "return m.value(c0) > 0", NO_VALUE),
    wrong_return("guard-is-void", IN_GUARD, "m[x]", "return std::optional(true)", "`return`"),
    wrong_return(
        "predicate-is-a-pointer",
        "(f(where(x, [](const Node* node) BODY), _), x)",
        "return node->operands[0]",
        "return node->operands[0] != nullptr",
        NO_VALUE,
    ),
    wrong_return(
        "query-in-fold-is-text",
        '(f(x, c0), fold(graft::query<"digits">([](long value) BODY)(c0)))',
        'return std::string_view("1")',
        "return value % 10",
        '"digits"',
        NO_VALUE,
    ),
    wrong_rule(
        "query-takes-other-arguments",
        "(f(x, c0), x).when(!computed([](long value) { return value > 0; }, x))",
        "(f(x, c0), x).when(!computed([](long value) { return value > 0; }, c0))",
        "does not take its arguments",
    ),
    Mistake(
        "local-hides-capture",
        *(
            rule(IN_RESULT.replace("BODY", f"{{ const int {name} = 0; return m[x]; }}"))
            for name in ("x", "count")
        ),
        ("does a local variable hide it",),
    ),
    Mistake(
        "value-of-a-wildcard",
        *(rule(IN_GUARD.replace("BODY", f"{{ return m.value({of}) > 0; }}")) for of in ("x", "c0")),
        ("only a constant wildcard",),
    ),
    without_context(
        "no-context",
        "struct context { long limit; };",
        "[](const auto& m) { return m.context().limit > 0; }",
        "with_context",
    ),
    without_context(
        "no-facts",
        """struct size {
          using fact = int;
          int operator()(const Node*, std::span<const int>) const;
        };
        using context = graft::facts<size, complete>;
        constexpr auto size_of = graft::fact_query<"size", size>([](int size) { return size; });""",
        "size_of(x) < c0",
        "reads a fact",
    ),
    wrong_hook("value-is-a-double", "value_of(view)", "double", "int", "graft::scalar::of"),
    wrong_hook("kind-is-text", "kind(view)", "std::string_view", "char", "an enum or an integer"),
    wrong_hook("operand-is-a-handle", "operand(view, std::size_t)", "node", "view", "give a view"),
    wrong_hook("arity-is-a-list", "arity(view)", "std::span<view>", "int", "give an integer"),
    wrong_hook("identity-is-a-handle", "identity(view)", "node", "view", "plain pointer"),
    wrong_hook("rebuild-is-void", "rebuild(view, std::span<node>)", "void", "node", "gives a node"),
    wrong_hook(
        "build-is-void",
        "build(int, std::span<node>, graft::site<view>)",
        "void",
        "std::optional<node>",
        "gives a node",
    ),
    wrong_hook(
        "constant-is-a-number",
        "make_constant(long, graft::site<view>)",
        "long",
        "std::optional<node>",
        "gives a node",
    ),
    Mistake(
        "value-of-another-arithmetic",
        "graft::scalar_arithmetic<>",
        "graft::integer_arithmetic<long>",
        ("the `value` of their `arithmetic`",),
        f"""struct changed : complete {{ using arithmetic = HOLE; }};
        constexpr auto set = graft::rules({rule(ONE_TIME)});
        auto use(Handle e) {{ return graft::rewrite<set>(e, changed{{}}); }}""",
    ),
    Mistake(
        "label-is-a-number",
        "int",
        "const char*",
        ("`label(view)` must give",),
        """struct changed : complete { static HOLE label(view); };
        auto use(Handle e) { return graft::to_string(e, changed{}); }""",
        first_lines=20,
    ),
    Mistake(
        "value-tracking-without-full-traits",
        "complete",
        "tracking",
        ("needs llvm_full_traits",),
        f"""struct tracking : complete {{
          static int analysis_at(view);
          static bool no_common_bits(int, view, view);
        }};
        constexpr auto set = graft::rules(
            {rule("(x + y, f(x, y)).when(graft::llvm_dsl::no_common_bits(x, y))")});
        auto use(Handle e) {{ return graft::rewrite<set>(e, HOLE{{}}); }}""",
    ),
]
