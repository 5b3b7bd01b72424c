#!/usr/bin/env python3
"""Write a header with a seeded set of distinct rules, shaped like a simplifier's.

Patterns have 5 to 11 nodes, with repeated captures, constants and literals. A third of the rules
have guards. The rules are not sound: they serve to measure build cost and matching.
With --queries, the same rules also ask about their operands' types.
"""

import argparse
import random
from dataclasses import dataclass
from typing import Iterator

ARITHMETIC = ["+"] * 5 + ["-"] * 4 + ["*"] * 3 + ["/"] * 2 + ["%"] + ["min", "max"] * 3
ROOTS = ARITHMETIC + ["<", "<", "<=", "==", "=="]
WILDCARDS = ["x", "y", "z", "w"]
CONSTANTS = ["c0", "c1", "c2"]
QUERIES = [
    "is_integer(type_of({}))",
    "is_signed(type_of({}))",
    "!is_unsigned(type_of({}))",
    "!is_float(type_of({}))",
    "!is_boolean(type_of({}))",
    "bits_of(type_of({})) >= 16",
    "bits_of(type_of({})) <= 32",
    "bits_of(type_of({})) != 24",
]


@dataclass(frozen=True)
class Term:
    head: str
    operands: tuple["Term", ...] = ()

    def __str__(self) -> str:
        if not self.operands:
            return self.head
        if self.head[0].isalpha():
            return f"{self.head}({', '.join(map(str, self.operands))})"
        return f"({self.operands[0]} {self.head} {self.operands[1]})"

    def leaves(self) -> Iterator[str]:
        if not self.operands:
            yield self.head
        for operand in self.operands:
            yield from operand.leaves()


def pick_capture(rng: random.Random, names: list[str], used: list[str]) -> str:
    """Names are taken in order, so patterns that differ only by renaming come out equal."""
    known = [name for name in names if name in used]
    if known and (len(known) == len(names) or rng.random() < 0.35):
        return rng.choice(known)
    used.append(names[len(known)])
    return used[-1]


def make_pattern(rng: random.Random, size: int, used: list[str], heads: list[str]) -> Term:
    if size == 1:
        return Term(pick_capture(rng, WILDCARDS, used))
    head = rng.choice(heads)
    left_size = rng.choice([*range(1, size - 1, 2), size - 2])
    left = make_pattern(rng, left_size, used, ARITHMETIC)
    if size - 1 - left_size == 1 and rng.random() < (0.8 if head in "*/%" else 0.35):
        literal = rng.random() < 0.15
        right = Term(str(rng.randint(1, 4)) if literal else pick_capture(rng, CONSTANTS, used))
    else:
        right = make_pattern(rng, size - 1 - left_size, used, ARITHMETIC)
    return Term(head, (left, right))


def make_result(rng: random.Random, size: int, used: list[str], heads: list[str]) -> Term:
    if size == 1:
        return Term(rng.choice([name for name in used if name in WILDCARDS]))
    constants = [name for name in used if name in CONSTANTS]
    left_size = rng.choice(range(1, size - 1, 2))
    right = make_result(rng, size - 1 - left_size, used, ARITHMETIC)
    if constants and not right.operands and rng.random() < 0.6:
        operands = (Term(rng.choice(constants)), Term(rng.choice([*constants, "1"])))
        right = Term("fold", (Term(rng.choice("+-*"), operands),))
    return Term(rng.choice(heads), (make_result(rng, left_size, used, ARITHMETIC), right))


def make_guard(rng: random.Random, constants: list[str]) -> str:
    first, second = rng.choice(constants), rng.choice(constants)
    guards = [f"{first} > 0", f"{first} < 0", f"{first} != 0", f"{first} >= {rng.randint(1, 4)}"]
    if first != second:
        guards += [
            f"{first} > 0 && {second} % {first} == 0",
            f"{first} + {second} == 0",
            f"{first} <= {second}",
            f"{first} > 0 && {second} >= {first} - 1",
        ] * 2
    return rng.choice(guards)


def make_queries(rng: random.Random, count: int, used: list[str]) -> str:
    wildcards = [name for name in used if name in WILDCARDS]
    asked = [query.format(rng.choice(wildcards)) for query in rng.sample(QUERIES, count)]
    return f".when({' && '.join(asked)})" if asked else ""


def generalises(general: Term, special: Term, bound: dict[str, Term]) -> bool:
    if general.head in CONSTANTS and (special.operands or special.head in WILDCARDS):
        return False
    if general.head in WILDCARDS or general.head in CONSTANTS:
        return bound.setdefault(general.head, special) == special
    return general.head == special.head and all(
        generalises(left, right, bound) for left, right in zip(general.operands, special.operands)
    )


def make_rules(count: int, seed: int, queries: int) -> Iterator[str]:
    rng = random.Random(seed)
    query_rng = random.Random(seed)  # apart, so that queries change nothing else
    seen: set[Term] = set()
    unguarded: list[Term] = []
    while len(seen) < count:
        used: list[str] = []
        size = rng.choice([5, 7, 7, 9, 9, 11])
        pattern = make_pattern(rng, size, used, ROOTS)
        constants = [name for name in used if name in CONSTANTS]
        guarded = len(seen) % 3 == 0
        dead = any(generalises(earlier, pattern, {}) for earlier in unguarded)
        if pattern in seen or dead or (guarded and not constants):
            continue
        if pattern.head in ARITHMETIC:
            result = make_result(rng, rng.choice(range(1, size - 1, 2)), used, ARITHMETIC)
        else:
            result = make_result(rng, rng.choice(range(3, size - 1, 2)), used, [pattern.head])
        guard = f".when({make_guard(rng, constants)})" if guarded else ""
        share = queries * (len(seen) + 1) // count - queries * len(seen) // count
        guard += make_queries(query_rng, share, used)
        yield f'rule<"r{len(seen)}">({pattern}, {result}){guard}'
        seen.add(pattern)
        if not guarded:
            unguarded.append(pattern)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int)
    parser.add_argument("output")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--queries", type=int, default=0, help="uses, spread over all the rules")
    arguments = parser.parse_args()
    if not 0 <= arguments.queries <= len(QUERIES) * arguments.count:
        parser.error(f"--queries takes from 0 to {len(QUERIES)} uses for each rule")
    with open(arguments.output, "w", encoding="utf-8") as out:
        out.write("#pragma once\n#include <graft/pattern/rule.hpp>\n\nnamespace generated {\n")
        out.write("using namespace graft::dsl;\nusing namespace graft::placeholders;\n")
        out.write("inline constexpr auto rules = graft::rules(\n    ")
        out.write(",\n    ".join(make_rules(arguments.count, arguments.seed, arguments.queries)))
        out.write(");\n}  // namespace generated\n")


if __name__ == "__main__":
    main()
