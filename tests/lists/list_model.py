"""A brute-force model of list and chain rules, written from docs/lists.md.

A term is an int, a name, or a tuple of an operator and its operands.
"""

from dataclasses import dataclass, field
from typing import Any, Iterator, Optional, Union

Term = Union[int, str, tuple[Any, ...]]
Bindings = dict[str, Any]

CHAINS = {"plus": ("+", 0), "times": ("*", None)}  # the operator and its identity


@dataclass(frozen=True)
class Part:
    """A pattern, a guard or a result: `what` says which word, and `name` is its capture or tag."""

    what: str
    name: Any = None
    parts: tuple["Part", ...] = ()


@dataclass(frozen=True)
class Rule:
    pattern: Part
    result: Part
    guard: Optional[Part] = None


class Declined(Exception):
    pass


class TooLong(Exception):
    pass


def text(term: Term) -> str:
    if isinstance(term, tuple):
        return "(" + " ".join([term[0], *map(text, term[1:])]) + ")"
    return str(term)


def has_op(term: Term, op: str) -> bool:
    return isinstance(term, tuple) and term[0] == op


def flatten(op: str, terms: tuple[Term, ...]) -> tuple[Term, ...]:
    found: list[Term] = []
    for term in terms:
        found += flatten(op, term[1:]) if isinstance(term, tuple) and term[0] == op else [term]
    return tuple(found)


def weight(term: Term) -> int:
    """What the lambdas of the generated rules compute."""
    return sum(text(term).encode())


def variants(pattern: Part) -> list[Part]:
    """The generator gives a rule one `comm` or `either` at most, so their order is not modelled."""
    if pattern.what == "either":
        return list(pattern.parts)
    if pattern.what == "comm":
        inner = pattern.parts[0]
        return [inner, Part(inner.what, inner.name, inner.parts[::-1])]
    for at, part in enumerate(pattern.parts):
        if len(found := variants(part)) > 1:
            before, after = pattern.parts[:at], pattern.parts[at:][1:]
            return [Part(pattern.what, pattern.name, (*before, one, *after)) for one in found]
    return [pattern]


def bind(name: str, value: Any, bound: Bindings) -> Iterator[Bindings]:
    if bound.get(name, value) == value:
        yield {**bound, name: value}


def in_order(
    items: tuple[Part, ...], terms: tuple[Term, ...], bound: Bindings
) -> Iterator[Bindings]:
    if not items:
        if not terms:
            yield bound
    elif items[0].what == "rest":
        for length in range(len(terms) + 1):
            for more in bind(items[0].name, terms[:length], bound):
                yield from in_order(items[1:], terms[length:], more)
    elif terms:
        for more in matches(items[0], terms[0], bound):
            yield from in_order(items[1:], terms[1:], more)


def in_any_order(
    items: tuple[Part, ...], terms: tuple[Term, ...], bound: Bindings
) -> Iterator[Bindings]:
    first = next((at for at, item in enumerate(items) if item.what != "rest"), None)
    if first is None:
        yield from in_order(items, terms, bound)
        return
    for at, term in enumerate(terms):
        for more in matches(items[first], term, bound):
            yield from in_any_order(
                items[:first] + items[first:][1:], terms[:at] + terms[at:][1:], more
            )


def matches(
    pattern: Part, term: Term, bound: Bindings, is_root: bool = False
) -> Iterator[Bindings]:
    if pattern.what == "node" or (pattern.what == "constant" and isinstance(term, int)):
        yield from bind(pattern.name, term, bound)
    elif pattern.what == "literal" and term == pattern.name:
        yield bound
    elif pattern.what == "where" and weight(term) % 3 != 0:
        yield from matches(pattern.parts[0], term, bound)
    elif pattern.what in ("op", "any_order"):
        search = in_order if pattern.what == "op" else in_any_order
        if pattern.name in CHAINS:
            op = CHAINS[pattern.name][0]
            lone = not is_root and sum(item.what != "rest" for item in pattern.parts) == 1
            if lone or has_op(term, op):
                yield from search(pattern.parts, flatten(op, (term,)), bound)
        elif isinstance(term, tuple) and term[0] == pattern.name:
            yield from search(pattern.parts, term[1:], bound)


def holds(guard: Optional[Part], bound: Bindings) -> bool:
    if guard is None:
        return True
    if guard.what == "not":
        return not holds(guard.parts[0], bound)
    value = bound[guard.name]
    if guard.what == "odd_length":
        return len(value) % 2 == 1
    if guard.what == "heavy":
        return weight(value) % 3 != 0
    if guard.what == "heavy_rest":
        return sum(map(weight, value)) % 3 != 0
    fits = (
        any(True for one in variants(guard.parts[0]) for _ in matches(one, term, bound))
        for term in value
    )
    return all(fits) if guard.what == "all" else any(fits)


def root_chain(pattern: Part) -> Optional[str]:
    return CHAINS[pattern.name][0] if pattern.name in CHAINS else None


@dataclass
class Engine:
    """`place` is "top", "inner" or "flat"; it is None where a result is built as written."""

    rules: list[Rule]
    work_left: int
    steps: int = 0
    nests: set[Optional[str]] = field(init=False)

    def __post_init__(self) -> None:
        self.nests = {root_chain(rule.pattern) for rule in self.rules} - {None}

    def first_result(self, term: Term, place: Optional[str]) -> Optional[Term]:
        for rule in self.rules:
            is_chain = root_chain(rule.pattern) is not None
            if (is_chain and place == "inner") or (not is_chain and place == "flat"):
                continue
            for pattern in variants(rule.pattern):
                for bound in matches(pattern, term, {}, True):
                    self.work_left -= 1
                    if self.work_left < 0:
                        raise TooLong
                    if not holds(rule.guard, bound):
                        continue
                    before = self.steps
                    self.steps += 1
                    nest = term[0] if isinstance(term, tuple) and place == "inner" else None
                    try:
                        return self.build(rule.result, bound, place is not None, nest)
                    except Declined:
                        self.steps = before
        return None

    def reduce(self, term: Term, nest: Optional[str]) -> Term:
        """`nest` is the operator of the nest that the term is an operand in, if any."""
        is_inner = nest in self.nests and has_op(term, str(nest))
        found = self.first_result(term, "inner" if is_inner else "top")
        return term if found is None else found

    def rewrite(self, term: Term, nest: Optional[str] = None) -> Term:
        if isinstance(term, tuple):
            term = (term[0], *(self.rewrite(operand, term[0]) for operand in term[1:]))
        return self.reduce(term, nest)

    def build(self, part: Part, bound: Bindings, rewrites: bool, nest: Optional[str]) -> Term:
        if part.what in ("node", "constant"):
            term: Term = bound[part.name]
            reopens = rewrites and isinstance(term, tuple) and term[0] in self.nests - {nest}
            return self.reduce(term, None) if reopens else term
        if part.what == "literal":
            return int(part.name)
        if part.what == "length":
            return len(bound[part.name])
        if part.what == "unless_light":
            term = self.build(part.parts[0], bound, rewrites, None)
            if weight(term) % 3 == 0:
                raise Declined
            return term
        op, identity = CHAINS.get(part.name, (part.name, None))
        is_link = sum(item.what not in ("rest", "map") for item in part.parts) >= 2
        operands: list[Term] = []
        for item in part.parts:
            if item.what == "rest":
                operands += bound[item.name]
            elif item.what == "map":
                for element in bound[item.name]:
                    operands.append(
                        self.build(item.parts[0], {**bound, "w": element}, rewrites, None)
                    )
            else:
                operands.append(self.build(item, bound, rewrites, op if is_link else None))
        if part.name in CHAINS:
            return self.chain(op, identity, operands, rewrites, nest)
        return self.reduce((op, *operands), nest) if rewrites else (op, *operands)

    def chain(
        self,
        op: str,
        identity: Optional[int],
        operands: list[Term],
        rewrites: bool,
        nest: Optional[str],
    ) -> Term:
        if not operands:
            if identity is None:
                raise Declined
            return identity
        if rewrites and len(operands) > 2 and op in self.nests - {nest}:
            if (found := self.first_result((op, *operands), "flat")) is not None:
                return found
        so_far = operands[0]
        for count, operand in enumerate(operands[1:], 2):
            so_far = (op, so_far, operand)
            if rewrites:
                so_far = self.reduce(so_far, nest if count == len(operands) else op)
        return so_far
