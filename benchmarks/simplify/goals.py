"""Writes proof goals about tiling and bounds, each with a tab and Z3's label: true, false or open.

usage: goals.py COUNT [SEED]

A goal compares two terms that come from one base by rounding, tiling, clamping and scaling. Its
constant is the tightest that some samples allow, or one off, so that few goals are easy.
"""

import operator
import random
import subprocess
import sys
from typing import Callable, Union

Term = Union[int, str, tuple["Term", ...]]
Values = dict[str, int]

NAMES = ("i", "j", "m", "n")
FACTORS = (2, 2, 3, 4, 4, 5, 6, 8, 8, 16, 32)
SAMPLES = 150
# In Z3's own units, which do not depend on the machine. A goal that needs more is left out.
EFFORT = 200_000


def modulo(dividend: int, divisor: int) -> int:
    return dividend % abs(divisor) if divisor else 0


def quotient(dividend: int, divisor: int) -> int:
    return (dividend - modulo(dividend, divisor)) // divisor if divisor else 0


def select(condition: int, first: int, second: int) -> int:
    return first if condition else second


MEANINGS: dict[Term, Callable[..., int]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "%": modulo,
    "/": quotient,
    "min": min, "max": max, "<": operator.lt, "<=": operator.le, "==": operator.eq,
    "!=": operator.ne, "&&": operator.and_, "select": select,
}

PRELUDE = f"""(set-option :rlimit {EFFORT})
(define-fun least ((a Int) (b Int)) Int (ite (< a b) a b))
(define-fun most ((a Int) (b Int)) Int (ite (< a b) b a))
(define-fun quotient ((a Int) (b Int)) Int (ite (= b 0) 0 (div a b)))
(define-fun remainder ((a Int) (b Int)) Int (ite (= b 0) 0 (mod a b)))
""" + "".join(f"(declare-const {name} Int)\n" for name in NAMES)
IN_SMT: dict[Term, str] = {
    "min": "least", "max": "most", "/": "quotient", "%": "remainder", "==": "=", "!=": "distinct",
    "&&": "and", "||": "or", "!": "not", "select": "ite",
}


def value(term: Term, given: Values) -> int:
    if isinstance(term, tuple):
        return MEANINGS[term[0]](*(value(part, given) for part in term[1:]))
    return given[term] if isinstance(term, str) else term


def text(term: Term) -> str:
    return f"({' '.join(map(text, term))})" if isinstance(term, tuple) else str(term)


def smt(term: Term) -> str:
    if isinstance(term, tuple):
        return f"({IN_SMT.get(term[0], term[0])} {' '.join(map(smt, term[1:]))})"
    return f"(- {-term})" if isinstance(term, int) and term < 0 else str(term)


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)

    def name(self) -> str:
        return self.random.choice(NAMES)

    def small(self) -> int:
        return self.random.randint(-9, 9)

    def linear(self) -> Term:
        first, second = self.random.sample(NAMES, 2)
        stride = self.random.choice(FACTORS)
        choices: list[Term] = [
            first, first, ("+", first, self.small()), ("+", first, second), ("-", first, second),
            ("+", ("*", first, stride), second), ("*", first, stride), ("*", first, second),
        ]
        return self.random.choice(choices)

    def nearby(self, term: Term) -> Term:
        """A term that stays close to the given one, or to one side of it."""
        size, start, shift = self.random.choice(FACTORS), self.name(), self.small()
        part = self.random.choice(FACTORS)
        wide = ("max", self.name(), 1)
        choices: list[Term] = [
            ("+", term, shift),
            ("*", ("/", term, size), size),
            ("*", ("/", ("+", term, size - 1), size), size),
            ("*", ("/", ("+", term, shift), size), size),
            ("+", ("*", ("/", ("-", term, start), size), size), start),
            ("-", term, ("%", term, size)),
            ("+", term, ("%", self.linear(), size)),
            ("+", ("/", term, 2), ("/", ("+", term, 1), 2)),
            ("+", ("*", ("/", term, size * part), size * part),
             ("*", ("%", ("/", term, size), part), size)),
            ("-", start, ("*", ("/", ("-", start, term), size), size)),
            ("/", ("+", ("*", term, size), shift), size),
            ("min", term, self.linear()),
            ("max", term, self.linear()),
            ("min", ("+", term, shift), ("*", ("/", term, size), size)),
            ("+", ("min", ("-", term, start), size), start),
            ("-", ("+", ("min", term, shift), ("max", term, shift)), shift),
            ("select", ("<", term, start), start, ("+", term, shift)),
            ("*", ("/", term, wide), wide),
        ]
        return self.random.choice(choices)

    def sides(self) -> tuple[Term, Term]:
        left = right = self.linear()
        for _ in range(self.random.randint(1, 3)):
            kind, size, other = self.random.random(), self.random.choice(FACTORS), self.linear()
            if kind < 0.35:
                left = self.nearby(left)
            elif kind < 0.7:
                right = self.nearby(right)
            else:
                steps: list[tuple[str, Term]] = [
                    ("/", size), ("/", size), ("*", size), ("%", size),
                    ("min", other), ("max", other), ("+", other), ("-", other),
                ]
                name, operand = self.random.choice(steps)
                left, right = (name, self.nearby(left), operand), (name, right, operand)
        return left, right

    def premise(self) -> Term:
        name, size = self.name(), self.random.choice(FACTORS)
        choices: list[Term] = [
            ("<=", 0, name), ("<", name, self.name()), ("<=", self.linear(), self.linear()),
            ("==", ("%", name, size), 0), ("&&", ("<=", 0, name), ("<", name, size)),
            ("&&", ("<=", self.name(), name), ("<", name, self.linear())),
        ]
        return self.random.choice(choices)

    def samples(self, premise: Term) -> list[Values]:
        reaches = (self.random.choice((3, 20, 300)) for _ in range(SAMPLES))
        drawn = ({name: self.random.randint(-far, far) for name in NAMES} for far in reaches)
        return [given for given in drawn if value(premise, given)]

    def goal(self) -> Term:
        while True:
            left, right = self.sides()
            premise = self.premise() if self.random.random() < 0.3 else 1
            gaps = [value(("-", left, right), given) for given in self.samples(premise)]
            # A wide gap is most likely an unbounded one.
            if gaps and max(gaps) < 2 * max(FACTORS):
                break
        limit = ("+", right, max(gaps) + self.random.choice((0, 0, 0, 0, 1, -1)))
        choices: list[Term] = [
            ("<=", left, limit), ("<=", left, limit), ("<", limit, left), (">=", limit, left),
            ("==", ("max", left, limit), limit), ("!=", left, ("+", limit, 1)),
        ]
        if min(gaps) == max(gaps):
            choices += [("==", left, limit)] * 3
        claim = self.random.choice(choices)
        if premise == 1:
            return claim
        return self.random.choice((("||", ("!", premise), claim), ("&&", ("!", claim), premise)))


def labels(goals: list[Term]) -> list[str]:
    """`unknown` where Z3 gives up."""
    ask = "(push)(assert {})(check-sat)(pop)\n"
    script = "".join(ask.format(smt(side)) for goal in goals for side in (goal, ("!", goal)))
    done = subprocess.run(
        ["z3", "-in"], input=PRELUDE + script, capture_output=True, text=True, check=False
    )
    answers = done.stdout.split()
    if len(answers) != 2 * len(goals):
        sys.exit(f"z3 did not answer each goal: {done.stdout[-500:]}")
    found = []
    for can_hold, can_fail in zip(answers[::2], answers[1::2]):
        if "unsat" in (can_hold, can_fail):
            found.append("false" if can_hold == "unsat" else "true")
        else:
            found.append("open" if can_hold == can_fail == "sat" else "unknown")
    return found


def labelled_goals(count: int, seed: int) -> list[tuple[str, str]]:
    generator = Generator(seed)
    goals = [generator.goal() for _ in range(count)]
    return [(text(goal), label) for goal, label in zip(goals, labels(goals)) if label != "unknown"]


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    for line in labelled_goals(int(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 1):
        print(*line, sep="\t")
