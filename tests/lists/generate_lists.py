"""Write a header of random list and chain rules, with terms and what the model makes of them.

usage: generate_lists.py OUTPUT [SEED [SETS]]
"""

import random
import sys
from pathlib import Path
from typing import Iterator, Optional

from list_model import CHAINS, Bindings, Engine, Part, Rule, Term, TooLong, text, variants

RULES_IN_SET = 4
TERMS_IN_SET = 40
MOST_MATCHES = 1500  # that the model looks at for one term; rules that loop reach it
LISTS = ("list", "list", "plus", "times")
SPELLING = {"neg": "-({})", "succ": "succ({})", "f": "f({}, {})", "+": "ops::add({}, {})"}


def walk(part: Part) -> Iterator[Part]:
    yield part
    for inner in part.parts:
        yield from walk(inner)


def spell(part: Part) -> str:
    inner = [spell(one) for one in part.parts]
    if part.what in ("op", "any_order"):
        call = SPELLING.get(part.name, f"{part.name}({', '.join(inner)})").format(*inner)
        return call if part.what == "op" else f"any_order({call})"
    return (
        {
            "comm": "force_comm({0})",
            "either": "either({0}, {1})",
            "where": "where({0}, is_heavy)",
            "not": "!{0}",
            "odd_length": "({name}.length() % 2 == 1)",
            "heavy": "is_heavy({name})",
            "heavy_rest": "computed([](const auto& m) {{ return has_heavy_rest(m, {name}); }})",
            "all": "{name}.all({0})",
            "any": "{name}.any({0})",
            "map": "{name}.map(w, {0})",
            "length": "fold({name}.length())",
            "unless_light": "computed(unless_light, {0})",
        }
        .get(part.what, "{name}")
        .format(*inner, name=part.name)
    )


class Maker:
    def __init__(self, seed: int) -> None:
        self.dice = random.Random(seed)
        self.may_vary = True
        self.rests: list[str] = []

    def chance(self, share: float) -> bool:
        return self.dice.random() < share

    def operand(self, depth: int) -> Part:
        roll = self.dice.random()
        if depth == 0 or roll < 0.25:
            return Part("node", self.dice.choice("xxy"))
        if roll < 0.33:
            return Part("constant", self.dice.choice(("c0", "c1")))
        if roll < 0.38 and depth == 2:
            return Part("literal", self.dice.randrange(3))
        if roll < 0.45:
            return Part("where", None, (Part("node", self.dice.choice("xy")),))
        if roll < 0.7:
            return Part("op", self.dice.choice(("neg", "succ")), (self.operand(depth - 1),))
        if roll < 0.85:
            return self.list_pattern(self.dice.choice(LISTS), depth - 1)
        if not self.may_vary or self.chance(0.5):
            return Part("op", "f", (self.operand(depth - 1), self.operand(depth - 1)))
        self.may_vary = False
        pair = Part("op", "f", (Part("node", "x"), Part("constant", "c0")))
        other = Part("op", "f", (Part("op", "neg", (pair.parts[0],)), pair.parts[1]))
        return (
            Part("comm", None, (pair,)) if self.chance(0.5) else Part("either", None, (pair, other))
        )

    def rest(self, repeats: float) -> Part:
        fresh = [name for name in ("xs", "ys", "zs", "us", "vs", "ws") if name not in self.rests]
        is_new = fresh and (not self.rests or not self.chance(repeats))
        name = fresh[0] if is_new else self.dice.choice(self.rests)
        self.rests.append(name)
        return Part("rest", name)

    def list_pattern(self, name: str, depth: int) -> Part:
        is_root = depth == 2
        patterns = [
            self.operand(depth)
            for _ in range(self.dice.choice((1, 2, 2, 3) if is_root else (0, 1, 1, 2)))
        ]
        repeats = 0.08 if is_root else 0.3
        if self.chance(0.5):
            if self.chance(0.9):
                patterns.insert(self.dice.randint(0, len(patterns)), self.rest(repeats))
            return Part("any_order", name, tuple(patterns))
        items: list[Part] = []
        for at in range(len(patterns) + 1):
            is_end = at in (0, len(patterns))
            items += [
                self.rest(repeats)
                for share in (0.85 if is_end else 0.4, 0.05)
                if self.chance(share)
            ]
            items += patterns[at:][:1]
        return Part("op", name, tuple(items))

    def guard(self, nodes: list[Part]) -> Optional[Part]:
        if self.chance(0.6):
            return None
        wildcards = [one.name for one in nodes if one.what == "node"]
        if wildcards and (not self.rests or self.chance(0.3)):
            return Part("heavy", self.dice.choice(wildcards))
        if not self.rests:
            return None
        what = self.dice.choice(("odd_length", "heavy_rest", "all", "any", "any"))
        fit = Part("op", self.dice.choice(("neg", "succ")), (Part("node", self.dice.choice("xv")),))
        fit = Part("where", None, (Part("node", "v"),)) if what == "all" else fit
        guard = Part(what, self.dice.choice(self.rests), (fit,) if what in ("all", "any") else ())
        return Part("not", None, (guard,)) if self.chance(0.3) else guard

    def new_operand(self, nodes: list[Part], kept: list[str]) -> Part:
        others = [name for name in self.rests if name not in kept]
        if others and self.chance(0.5):
            name = self.dice.choice(others)
            mapped = Part("map", name, (Part("op", "succ", (Part("node", "w"),)),))
            item = self.dice.choice((Part("rest", name), mapped))
            return self.dice.choice(
                (item, Part("op", self.dice.choice(LISTS), (item,)), Part("length", name))
            )
        leaf = self.dice.choice(nodes) if nodes else Part("literal", 7)
        return self.dice.choice(
            (
                leaf,
                leaf,
                Part("op", "neg", (leaf,)) if nodes else leaf,
                Part("unless_light", None, (leaf,)),
            )
        )

    # Mostly the root's list again, with fewer operands, which the engine edits in place.
    def result(self, pattern: Part, nodes: list[Part]) -> Part:
        own = pattern.parts if pattern.name in LISTS else ()
        kept = [item.name for item in own if item.what == "rest"]
        items = [Part("rest", name) for name in kept]
        if self.chance(0.1):
            self.dice.shuffle(items)
        if len(own) - len(kept) != 1 or self.chance(0.15):
            items.insert(self.dice.randint(0, len(items)), self.new_operand(nodes, kept))
        again = Part("op", pattern.name if own else self.dice.choice(LISTS), tuple(items))
        return again if self.chance(0.85) else Part("op", "f", (again, Part("literal", 9)))

    def rule(self, root: str) -> Rule:
        self.may_vary, self.rests = True, []
        roll = self.dice.random()
        if roll < 0.12:
            pattern = Part("op", "f", tuple(self.list_pattern(root, 1) for _ in range(2)))
        elif roll < 0.3 and root == "plus":
            first = self.dice.choice(
                (Part("node", "y"), Part("op", "+", (Part("node", "y"), Part("node", "u"))))
            )
            pattern = Part("op", "+", (first, Part("op", "succ", (Part("node", "x"),))))
            moved = Part("op", self.dice.choice("+f"), (Part("node", "y"), Part("node", "x")))
            return Rule(pattern, self.dice.choice((Part("node", "y"), moved)), Part("heavy", "x"))
        else:
            pattern = self.list_pattern(root, 2)
        nodes = sorted({one for one in walk(pattern) if one.what in ("node", "constant")}, key=str)
        result = self.result(pattern, nodes)
        return self.rule(root) if result == pattern else Rule(pattern, result, self.guard(nodes))

    def filler(self, depth: int = 2) -> Term:
        roll = self.dice.random()
        if depth == 0 or roll < 0.6:
            return self.dice.choice("pqrstkm") if self.chance(0.7) else self.dice.randrange(3)
        if roll < 0.85:
            return (self.dice.choice(("neg", "succ")), self.filler(depth - 1))
        return (self.dice.choice("f+*"), self.filler(depth - 1), self.filler(depth - 1))

    def joined(self, name: str, operands: list[Term]) -> Term:
        if name not in CHAINS:
            return (name, *operands)
        if len(operands) < 2:
            return operands[0] if operands else "p"
        cut = self.dice.choice((1, len(operands) - 1, self.dice.randrange(1, len(operands))))
        return (
            CHAINS[name][0],
            self.joined(name, operands[:cut]),
            self.joined(name, operands[cut:]),
        )

    def operands(self, pattern: Part, bound: Bindings) -> list[Term]:
        found: list[Term] = []
        for item in pattern.parts:
            if item.what == "rest":
                found += bound.setdefault(
                    item.name, [self.filler() for _ in range(self.dice.randrange(3))]
                )
            else:
                found.append(self.instance(item, bound))
        if pattern.what == "any_order":
            self.dice.shuffle(found)
        return found

    def instance(self, pattern: Part, bound: Bindings) -> Term:
        if pattern.what == "literal":
            return int(pattern.name)
        if pattern.what == "where":
            return self.instance(pattern.parts[0], bound)
        if pattern.what in ("node", "constant"):
            made: Term = bound.setdefault(
                pattern.name, self.filler() if pattern.what == "node" else self.dice.randrange(3)
            )
            return made
        return self.joined(pattern.name, self.operands(pattern, bound))

    # Every third is long enough to be indexed and edited, and has many matches.
    def term(self, rules: list[Rule], root: str, is_long: bool) -> Term:
        patterns = [one for rule in rules for one in variants(rule.pattern)]
        lists = [one for one in patterns if one.name == root]
        if not is_long or not lists:
            return self.instance(self.dice.choice(patterns), {})
        operands: list[Term] = []
        while len(operands) < 44:
            operands += self.operands(self.dice.choice(lists), {}) + [self.filler()]
        if self.chance(0.5):
            self.dice.shuffle(operands)
        return self.joined(root, operands)


def write_set(number: int, maker: Maker) -> str:
    root = LISTS[1:][number % 3] if number % 2 else "list"
    rules = [maker.rule(root) for _ in range(RULES_IN_SET)]
    # Each in a set of its own, so that none is reported as hidden by another.
    written = ",\n".join(
        f'    graft::rules(rule<"r{at}">({spell(rule.pattern)}, {spell(rule.result)})'
        + (f".when({spell(rule.guard)}))" if rule.guard else ")")
        for at, rule in enumerate(rules)
    )
    goal = ".optimised_for(graft::optimise::size)" if number % 3 == 0 else ""
    cases = []
    for count in range(TERMS_IN_SET):
        term = maker.term(rules, root, count % 3 == 0)
        try:
            once = Engine(rules, MOST_MATCHES).first_result(term, None)
            normal = text(Engine(rules, MOST_MATCHES).rewrite(term))
        except (TooLong, RecursionError):
            continue
        cases.append(
            f'    {{"{text(term)}", "{"" if once is None else text(once)}", "{normal}"}},\n'
        )
    return (
        f"inline constexpr auto rules_{number} = graft::rules(\n{written}){goal};\n"
        f"inline const std::vector<expectation> cases_{number}{{\n{''.join(cases)}}};\n"
    )


def main(output: str, seed: str = "1", sets: str = "8") -> None:
    maker = Maker(int(seed))
    numbers = range(int(sets))
    Path(output).write_text(
        "// Generated by generate_lists.py.\n// NOLINTBEGIN\n"
        + "".join(write_set(number, maker) for number in numbers)
        + "template <class Check>\nvoid for_each_set(const Check& check) {\n"
        + "".join(f"  check.template operator()<rules_{n}, {n}>(cases_{n});\n" for n in numbers)
        + "}\n// NOLINTEND\n"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
