"""Random rules for the model in rule_model.py, their C++ spelling, and terms that nearly match."""

import random
from dataclasses import replace
from typing import Optional

from rule_model import COMMUTATIVE, COMPARISONS, Arm, Bindings, Check, OpList, Pattern, Rule, Term

ARITY = {
    "+": 2,
    "-": 2,
    "*": 2,
    "min": 2,
    "<": 2,
    "<=": 2,
    "&&": 2,
    "neg": 1,
    "select": 3,
    "fma": 3,
}
LISTS = [
    OpList("sum", "sum", ("+", "*")),
    OpList("order", "order", ("<", "<=", "min", "max")),
    OpList("cycling", "order", ("*", "+")),
    OpList("gaps", "order", ("max", None, "min", "*")),
]
SPELLING = {"+": "add", "*": "mul", "<": "lt", "<=": "le", "min": "min", "max": "max"}
ABOUT_NODE = "[](const auto* node) {{ return support::tree::shared_form(node).{}; }}"
IS_LEAF = Check(ABOUT_NODE.format("operands.empty()"), lambda t: not t.operands)
IS_Q = Check(ABOUT_NODE.format('name == "q"'), lambda t: t.head == "q")
PLAIN_FEATURES = ["comm", "list", "guard", "fold", "choose"]
FEATURES = [
    *PLAIN_FEATURES,
    *["force_comm", "maybe", "either", "named", "as", "where", "when", "single_use", "by_value"],
    *["variadic", "lambda", "local", "provable", "must_simplify", "computed", "wildcard_root"],
]

PRELUDE = """using namespace graft::dsl;
using namespace graft::placeholders;
using support::call, support::f, support::list, support::same;
inline constexpr auto negated = pattern(outputs(x), -x, 0 - x, (x * c0).when(c0 < 0));
""" + "".join(
    f'inline constexpr graft::op_list<"{listed.group}", '
    + ", ".join(f"graft::ops::{SPELLING[op]}" if op else "graft::no_op" for op in listed.entries)
    + f"> {listed.name};\n"
    for listed in LISTS
)


def spell(pattern: Pattern) -> str:
    form, data = pattern.form, pattern.data
    if form == "named":
        return f"negated({data})"
    parts = [spell(part) for part in pattern.parts]
    if form == "op" and isinstance(data, OpList):
        return f"{data.name}({', '.join(parts)})"
    if form == "op":
        name = {**SPELLING, "-": "sub", "&&": "logical_and"}.get(data, data)
        return f"{'' if data == 'call' else 'graft::ops::'}{name}({', '.join(parts)})"
    simple = {
        "capture": data,
        "rest": data,
        "literal": data,
        "any": "_",
        "by_value": f"by_value({data})",
    }
    if form in simple:
        return str(simple[form])
    if form == "when":
        return f"{parts[0]}.when({data.code})"
    head = f"maybe<{data}>" if form == "maybe" else form
    arguments = (
        [data, *parts] if form == "as" else [*parts, data.code] if form == "where" else parts
    )
    return f"{head}({', '.join(arguments)})"


def spell_arm(arm: Arm) -> str:
    def constant(value: str) -> str:
        return f"with_type(graft::int_type(32), {value})"

    if arm.refused_for:
        is_p = f'support::tree::shared_form(m.view({arm.refused_for})).name == "p"'
        body = f"return {is_p} ? std::nullopt : std::optional(m.make(list, m[{arm.refused_for}]));"
        result = f"[](const auto& m) {{ {body} }}"
    else:
        parts = [f"must_simplify(f({', '.join(arm.must_equal)}))"] if arm.must_equal else []
        parts += [constant(name) if name == "c4" else name for name in arm.uses]
        parts += [f"{arm.listed.name}({constant('5')}, 6)"] if arm.listed else []
        parts += [constant(f"fold({arm.fold[0]} * {arm.fold[1]})")] if arm.fold else []
        result = f"list({', '.join(parts)})"
    return f"arm({arm.guard.code}, {result})" if arm.guard else result


def spell_rule(rule: Rule) -> str:
    arms = ", ".join(spell_arm(arm) for arm in rule.arms)
    result = f"choose({arms})" if rule.arms[0].guard else arms
    local = f".with(c4, {rule.local} + 1)" if rule.local else ""
    guard = f".when({rule.guard.code})" if rule.guard else ""
    return f'rule<"{rule.name}">({spell(rule.pattern)}, {result}){local}{guard}'


class RuleMaker:
    def __init__(self, rng: random.Random, features: list[str], operators: list[str]) -> None:
        self.rng, self.features, self.operators = rng, features, operators
        self.used: set[str] = set()  # the features of the latest rule
        self.names: list[str] = []  # its captures that are always bound
        self.has_effects = "as" in features

    def chance(self, feature: str, probability: float) -> bool:
        taken = feature in self.features and self.rng.random() < probability
        self.used |= {feature} if taken else set()
        return taken

    def capture(self, names: list[str]) -> str:
        name = self.rng.choice(names)
        self.names += [] if name in self.names else [name]
        return name

    def leaf(self) -> Pattern:
        roll = self.rng.random()
        plain = [name for name in self.names if name in ("x", "y", "c0", "c1")]
        if plain and self.chance("by_value", 0.08):
            return Pattern("by_value", self.rng.choice(plain))
        if self.chance("named", 0.05):
            return self.negated(self.capture(["x", "y", "z"]))
        if roll < 0.2:
            return Pattern("literal", self.rng.choice([0, 1])) if roll < 0.13 else Pattern("any")
        leaf = Pattern(
            "capture", self.capture(["c0", "c1"] if roll < 0.45 else ["x", "y", "z", "w"])
        )
        return Pattern("where", IS_LEAF, (leaf,)) if self.chance("where", 0.08) else leaf

    def negated(self, name: str) -> Pattern:
        own = f"c-{self.rng.random()}"
        output = Pattern("capture", name)
        product = Pattern("op", "*", (output, Pattern("capture", own)))
        alternatives = (
            Pattern("op", "neg", (output,)),
            Pattern("op", "-", (Pattern("literal", 0), output)),
            Pattern("when", Check("", lambda bound: bound[own].value < 0), (product,)),
        )
        return Pattern("named", name, (Pattern("either", None, alternatives),))

    def operator(self, depth: int) -> Pattern:
        if "xs" not in self.names and self.chance("variadic", 0.1):
            rest = [Pattern("rest", self.capture(["xs"]))] if self.rng.random() < 0.6 else []
            parts = [self.pattern(depth - 1) for _ in range(self.rng.randint(1, 2))]
            return Pattern("op", "call", (*parts, *rest))
        listed = self.rng.choice(LISTS) if self.chance("list", 0.1) else None
        op = self.rng.choice(self.operators)
        operands = tuple(self.pattern(depth - 1) for _ in range(2 if listed else ARITY[op]))
        made = Pattern("op", listed or op, operands)
        if (listed or op in COMMUTATIVE or op in COMPARISONS) and self.chance("comm", 0.3):
            return Pattern("comm", None, (made,))
        if len(operands) == 2 and self.chance("force_comm", 0.05):
            return Pattern("force_comm", None, (made,))
        return made

    def pattern(self, depth: int) -> Pattern:
        if depth == 0 or self.rng.random() < 0.45:
            return self.leaf()
        if self.chance("either", 0.1):
            output = Pattern("capture", self.capture(["x", "y"]))
            shapes = [
                (output, Pattern("literal", 0)),
                (Pattern("any"), output),
                (output, Pattern("any")),
            ]
            return Pattern(
                "either", None, tuple(Pattern("op", "min", s) for s in self.rng.sample(shapes, 2))
            )
        made = self.operator(depth)
        if "u" not in self.names and self.chance("as", 0.15):
            return Pattern("as", self.capture(["u"]), (made,))
        if self.chance("maybe", 0.15):
            return Pattern("maybe", self.rng.randint(0, 1), (Pattern("op", "neg", (made,)),))
        if self.constants() and self.chance("when", 0.15):
            return Pattern("when", self.condition(), (made,))
        return Pattern("single_use", None, (made,)) if self.chance("single_use", 0.15) else made

    def constants(self) -> list[str]:
        return [name for name in self.names if name.startswith("c")]

    def condition(self) -> Check:
        a, b = self.rng.choice(self.constants()), self.rng.choice(self.constants())
        limit = self.rng.randint(0, 2)
        if self.chance("lambda", 0.3):
            code = f"[](const auto& m) {{ return m.value({a}).bits < m.context(); }}"
            return Check(code, lambda bound: bound[a].value < 2)
        if self.rng.random() < 0.5:
            return Check(f"{a} >= {limit}", lambda bound: bound[a].value >= limit)
        return Check(
            f"{a} < {b} || !({b} != {limit})",
            lambda m: m[a].value < m[b].value or m[b].value == limit,
        )

    def arm(self, pattern: Pattern, guard: Optional[Check]) -> Arm:
        nodes = [name for name in self.names if name not in ("xs", "c4")]
        if nodes and self.chance("computed", 0.08):
            return Arm(guard, (), refused_for=self.rng.choice(nodes))
        uses = list(self.names)
        if self.rng.random() < 0.3:
            uses = self.rng.choices(uses, k=self.rng.randint(1, 3)) if uses else []
        groups = {node.data.group for node in pattern.walk() if isinstance(node.data, OpList)}
        lists = [listed for listed in LISTS if listed.group in groups]
        constants = [name for name in self.constants() if name != "c4"]
        fold = constants and self.chance("fold", 0.4)
        must = len(nodes) > 1 and self.chance("must_simplify", 0.1)
        return Arm(
            guard,
            tuple(uses),
            (self.rng.choice(constants), self.rng.choice(constants)) if fold else None,
            (nodes[0], nodes[-1]) if must else None,
            self.rng.choice(lists) if lists else None,
        )

    def rule(self, name: str) -> Rule:
        self.used, self.names = set(), []
        pattern = self.operator(self.rng.randint(2, 3))
        if self.chance("wildcard_root", 0.03):
            self.used, self.names = {"wildcard_root"}, ["x"]
            pattern = Pattern("where", IS_Q, (Pattern("capture", "x"),))
        local = self.constants()[0] if self.constants() and self.chance("local", 0.2) else None
        self.names += ["c4"] if local else []
        guard = self.condition() if self.constants() and self.chance("guard", 0.4) else None
        if not guard and {"x", "y"} <= set(self.names) and self.chance("provable", 0.4):
            guard = Check(
                "provable(same(x, y))", lambda m: m["x"] == m["y"] and not m["x"].has_effects()
            )
        guards: list[Optional[Check]] = [None]
        if self.constants() and self.chance("choose", 0.2):
            guards = [self.condition(), self.condition() if self.rng.random() < 0.5 else None]
        return Rule(name, pattern, guard, tuple(self.arm(pattern, g) for g in guards), local)

    def term(self, depth: int) -> Term:
        if depth > 0 and self.rng.random() < 0.4:
            op = self.rng.choice(self.operators)
            return Term(op, tuple(self.term(depth - 1) for _ in range(ARITY[op])))
        if self.rng.random() < 0.4:
            return self.constant()
        return Term(
            self.rng.choice(["p", "q", "p", "q", "tick1"] if self.has_effects else ["p", "q"])
        )

    def constant(self) -> Term:
        narrow = self.has_effects and self.rng.random() < 0.15
        return Term("", value=self.rng.choice([-1, 0, 1, 2, 3, 50]), bits=8 if narrow else 32)

    def instance(self, pattern: Pattern, bound: Bindings, looks_through: bool) -> Term:
        """A term that the expanded pattern matches, or nearly."""
        if self.rng.random() < 0.03 or pattern.form == "any":
            return self.term(1)
        if pattern.form == "literal":
            return Term("", value=pattern.data)
        if pattern.form in ("capture", "by_value"):
            earlier = [term for term in bound.values() if self.rng.random() < 0.25]
            fresh = (
                self.constant() if pattern.data.startswith("c") else (earlier or [self.term(2)])[0]
            )
            term: Term = bound.setdefault(pattern.data, fresh)
            return replace(term, bits=8) if pattern.form == "by_value" and not term.head else term
        if pattern.form != "op":
            inner = self.instance(pattern.parts[0], bound, looks_through)
            return replace(inner, shared=pattern.form == "single_use" and self.rng.random() < 0.4)
        operands = []
        for part in pattern.parts:
            if part.form == "rest":
                operands += [self.term(0) for _ in range(self.rng.randint(0, 2))]
                continue
            operand = self.instance(part, bound, looks_through)
            roll = self.rng.random() if looks_through else 1
            operand = replace(operand, opaque=True) if roll < 0.04 else operand
            operands.append(Term("copy", (operand,)) if 0.04 <= roll < 0.15 else operand)
        return Term(pattern.data, tuple(operands))
