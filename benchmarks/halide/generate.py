"""Write one list of rules twice: for graft, and as IRMatcher's chains, one for each root kind.

usage: generate.py GRAFT.hpp HALIDE.hpp

IRMatcher has no commutation or operator lists, and refuses operands that are not in its canonical
order. So the schemas in schemas.txt are expanded here, and both sides get the plain rules that
remain, in the same order.
"""

import ast
import itertools
import sys
from pathlib import Path
from typing import Iterator, NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from core.generate_rules import CONSTANTS, WILDCARDS, Term, generalises  # noqa: E402

OPERATORS = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.Mod: "%",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.And: "&&",
    ast.Or: "||",
}
# In the order of Halide's node types, which its canonical form follows.
CLASSES = {
    "+": "Add",
    "-": "Sub",
    "%": "Mod",
    "*": "Mul",
    "/": "Div",
    "min": "Min",
    "max": "Max",
    "==": "EQ",
    "<": "LT",
    "<=": "LE",
    "&&": "And",
    "||": "Or",
    "select": "Select",
}
COMMUTATIVE = {"+", "*", "min", "max", "==", "&&", "||"}
EXTREMA = [{"ext": "min", "opp": "max"}, {"ext": "max", "opp": "min"}]


class Rule(NamedTuple):
    pattern: Term
    result: Term
    guard: str


def read(node: ast.expr, names: dict[str, str]) -> Term:
    operands: list[ast.expr]
    if isinstance(node, ast.BinOp):
        head, operands = OPERATORS[type(node.op)], [node.left, node.right]
    elif isinstance(node, ast.Compare):
        head, operands = OPERATORS[type(node.ops[0])], [node.left, *node.comparators]
    elif isinstance(node, ast.BoolOp):
        head, operands = OPERATORS[type(node.op)], node.values
    elif isinstance(node, ast.Call):
        head, operands = ast.unparse(node.func), node.args
    else:
        head, operands = ast.unparse(node), []
    return Term(names.get(head, head), tuple(read(operand, names) for operand in operands))


def is_constant(term: Term) -> bool:
    return term.head == "fold" or not (term.operands or term.head in WILDCARDS)


def in_order(term: Term) -> bool:
    """Whether IRMatcher takes these two operands as written."""
    if term.head not in COMMUTATIVE or any(operand.head in WILDCARDS for operand in term.operands):
        return True
    left, right = (-1 if is_constant(o) else list(CLASSES).index(o.head) for o in term.operands)
    return left >= right


def orders(term: Term) -> Iterator[Term]:
    """Each order of commutative operands that IRMatcher takes. Constants stay on the right."""
    for operands in itertools.product(*map(orders, term.operands)):
        swaps = term.head in COMMUTATIVE and not any(map(is_constant, operands))
        for order in [operands, operands[::-1]] if swaps else [operands]:
            if in_order(Term(term.head, order)):
                yield Term(term.head, order)


def expand(schemas: Iterator[str]) -> list[Rule]:
    rules: list[Rule] = []
    for schema, names in itertools.product(schemas, EXTREMA):
        sides, _, condition = schema.partition(" if ")
        left, right = (
            read(ast.parse(side, mode="eval").body, names) for side in sides.split(" -> ")
        )
        guard = str(read(ast.parse(condition, mode="eval").body, names)) if condition else ""
        result = right if is_constant(right) else next(orders(right))
        for pattern in orders(left):
            earlier = (rule for rule in rules if rule.guard in ("", guard))
            if not any(generalises(rule.pattern, pattern, {}) for rule in earlier):
                rules.append(Rule(pattern, result, guard))
    return rules


def for_graft(rules: list[Rule]) -> str:
    lines = (
        f'    rule<"r{index}">({pattern}, {result}){guard and f".when({guard})"}'
        for index, (pattern, result, guard) in enumerate(rules)
    )
    return "inline constexpr auto rules = graft::rules(\n" + ",\n".join(lines) + ");\n"


def for_halide(rules: list[Rule]) -> str:
    text = "".join(f"const IRMatcher::Wild<{i}> {name};\n" for i, name in enumerate(WILDCARDS))
    text += "".join(
        f"const IRMatcher::WildConst<{i}> {name};\n" for i, name in enumerate(CONSTANTS)
    )
    for head, name in CLASSES.items():
        chain = (
            f"rewrite({pattern}, {result}{guard and f', {guard}'})"
            for pattern, result, guard in rules
            if pattern.head == head
        )
        text += "template <class Rewriter>\n"
        text += f"HALIDE_ALWAYS_INLINE bool chain(const {name}*, Rewriter& rewrite) {{\n"
        text += "  return " + " ||\n         ".join(chain) + ";\n}\n"
    return text


def main(graft_path: str, halide_path: str) -> None:
    lines = Path(__file__).with_name("schemas.txt").read_text(encoding="utf-8").splitlines()
    rules = expand(line for line in lines if line and not line.startswith("#"))
    Path(graft_path).write_text(for_graft(rules), encoding="utf-8")
    Path(halide_path).write_text(for_halide(rules), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
