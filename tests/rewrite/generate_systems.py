"""Random rewrite systems that end, as C++, with what a plain model of each driver makes of terms.

usage: generate_systems.py HEADER

A term is a string or a tuple of an operator and its operands. A result uses only operators that
come after its pattern's root in OPERATORS, so every system terminates.
"""

import random
import sys
from pathlib import Path

OPERATORS = {"f": 2, "*": 2, "-": 2, "+": 2, "min": 2, "succ": 1, "neg": 1}
SPELLING = {"*": "ops::mul", "-": "ops::sub", "+": "ops::add", "min": "ops::min", "neg": "ops::neg"}
WILDCARDS, LEAVES = ["x", "y", "z"], ["p", "q", "0", "1"]
SYSTEMS, RULES, TERMS, LARGEST_TEXT = 2, 18, 120, 600


class Declined(Exception):
    pass


def parts_of(term):
    yield term
    if isinstance(term, tuple):
        for operand in term[1:]:
            yield from parts_of(operand)


def random_rule(rng, root):
    """In a pattern, ("as", p) names p `w`. In a result, ("twice", r) is r + r."""
    later = list(OPERATORS)[list(OPERATORS).index(root) + 1:]
    copied = []

    def operand():
        if rng.random() < 0.5:
            return rng.choice([*WILDCARDS, "0", "1"])
        op = rng.choice(list(OPERATORS))
        inner = (op, *(rng.choice(WILDCARDS) for _ in range(OPERATORS[op])))
        if op not in later or copied:
            return inner
        copied.append(op)
        return ("as", inner)

    # Bare wildcards would leave no such operator for the other patterns to find.
    pattern = (root,)
    while all(part in WILDCARDS for part in pattern[1:]):
        pattern = (root, *(operand() for _ in range(OPERATORS[root])))
    bound = sorted({part for part in parts_of(pattern) if part in WILDCARDS})

    def result(depth, plain=False):
        if depth == 0 or not later or rng.random() < 0.2:
            return rng.choice(bound + ["0"])
        op = rng.choice(later)
        form = "plain" if plain else rng.choice(["plain", "like", "lambda", "must", "twice"])
        if form == "like" and copied:
            return ("like", *(result(depth - 1) for _ in range(OPERATORS[copied[0]])))
        if form == "lambda" and bound and depth == 2:
            return ("lambda", (op, *(rng.choice(bound) for _ in range(OPERATORS[op]))))
        made = (op, *(result(depth - 1, form != "plain") for _ in range(OPERATORS[op])))
        if form == "twice" and "+" in later and depth == 2:
            return ("twice", made)
        return ("must", made) if form == "must" else made

    return pattern, result(2)


def spell(term):
    if isinstance(term, str):
        return term
    head, operands = term[0], ", ".join(spell(part) for part in term[1:])
    if head == "lambda":
        op, captures = SPELLING.get(term[1][0], term[1][0]), term[1][1:]
        arguments = ", ".join(f"m[{capture}]" for capture in captures)
        return f"[](const auto& m) {{ return m.make({op}, {arguments}); }}"
    forms = {"as": "as(w, {})", "like": "like(w, {})", "must": "must_simplify({})"}
    forms["twice"] = "as(twice, {}) + twice"
    return forms.get(head, SPELLING.get(head, head) + "({})").format(operands)


def match(pattern, term, captures):
    if isinstance(pattern, str):
        return term == (captures.setdefault(pattern, term) if pattern in WILDCARDS else pattern)
    if pattern[0] == "as":
        captures["w"] = term
        return match(pattern[1], term, captures)
    return (
        isinstance(term, tuple)
        and (term[0], len(term)) == (pattern[0], len(pattern))
        and all(match(own, other, captures) for own, other in zip(pattern[1:], term[1:]))
    )


def build(rules, result, captures, reducing):
    """`reducing` says whether the rules go on to rewrite each new node."""
    if isinstance(result, str) and result in WILDCARDS:
        return captures[result]
    if isinstance(result, str):
        return result
    head = result[0]
    operands = [build(rules, part, captures, reducing or head == "must") for part in result[1:]]
    if head == "must" and isinstance(operands[0], tuple):
        raise Declined
    if head in ("must", "lambda"):
        return operands[0]
    if head == "twice":
        head, operands = "+", operands * 2
    made = (captures["w"][0] if head == "like" else head, *operands)
    return (apply(rules, made, True) or made) if reducing else made


def apply(rules, term, reducing=False):
    for pattern, result in rules:
        captures = {}
        try:
            if match(pattern, term, captures):
                return build(rules, result, captures, reducing)
        except Declined:
            continue
    return None


def on_operands(term, function):
    return term if isinstance(term, str) else (term[0], *map(function, term[1:]))


def bottom_up(rules, term, reducing=False):
    term = on_operands(term, lambda operand: bottom_up(rules, operand, reducing))
    return apply(rules, term, reducing) or term


def top_down(rules, term):
    return on_operands(apply(rules, term) or term, lambda operand: top_down(rules, operand))


def outermost_step(rules, term):
    if (changed := apply(rules, term)) or isinstance(term, str):
        return changed
    for place in range(1, len(term)):
        if changed := outermost_step(rules, term[place]):
            return (*term[:place], changed, *term[place + 1:])
    return None


def outermost(rules, term):
    while changed := outermost_step(rules, term):
        term = changed
    return term


def instance(pattern, captures):
    if isinstance(pattern, str):
        return captures.get(pattern, pattern)
    if pattern[0] == "as":
        return instance(pattern[1], captures)
    return on_operands(pattern, lambda operand: instance(operand, captures))


def random_term(rng, rules, depth):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(LEAVES)
    if rng.random() < 0.7:
        captures = {name: random_term(rng, rules, depth - 1) for name in WILDCARDS}
        return instance(rng.choice(rules)[0], captures)
    op = rng.choice(list(OPERATORS))
    count = rng.randint(1, 3) if rng.random() < 0.08 else OPERATORS[op]
    return (op, *(random_term(rng, rules, depth - 1) for _ in range(count)))


def text(term):
    return term if isinstance(term, str) else f"({' '.join(map(text, term))})"


def system(number):
    rng = random.Random(number)
    roots = list(OPERATORS)
    rules = [random_rule(rng, roots[index % len(roots)]) for index in range(RULES)]
    # Each in a list of its own, where it is no mistake that an earlier rule hides it.
    written = " +\n".join(
        f'graft::rules(rule<"r{index}">({spell(pattern)}, {spell(result)}))'
        for index, (pattern, result) in enumerate(rules)
    )
    cases = []
    while len(cases) < TERMS:
        term = random_term(rng, rules, 3)
        models = [bottom_up(rules, term, True), bottom_up(rules, term), top_down(rules, term)]
        row = [text(own) for own in (term, *models, outermost(rules, term))]
        if max(map(len, row)) <= LARGEST_TEXT:
            cases.append("{" + ", ".join(f'"{own}"' for own in row) + "},\n")
    return (
        f"inline constexpr auto system{number} = {written};\n"
        f"inline constexpr example examples{number}[] = {{\n{''.join(cases)}}};\n"
    )


if __name__ == "__main__":
    Path(sys.argv[1]).write_text("".join(map(system, range(SYSTEMS))), encoding="utf-8")
