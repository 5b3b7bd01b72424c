"""A plain model of the rule language: expand each rule, and try the variants one by one."""

import itertools
from dataclasses import dataclass, field, replace
from typing import Any, Callable, Iterator, Optional, Union

COMPARISONS = {"<": ">", ">": "<", "<=": ">=", ">=": "<=", "==": "==", "same": "same"}
COMMUTATIVE = {"+", "*", "min", "max", "==", "&&", "fma"}
LAZY = {"&&", "select"}


@dataclass(frozen=True)
class Term:
    head: str  # an operator, a name, or "" for a constant
    operands: Optional[tuple["Term", ...]] = None
    value: int = 0
    bits: int = 32
    shared: bool = field(default=False, compare=False)
    opaque: bool = field(default=False, compare=False)

    def has_effects(self) -> bool:
        return self.head.startswith("tick") or any(o.has_effects() for o in self.operands or ())

    def text(self, marks: bool = False) -> str:
        head = "call.g" if marks and self.head == "call" else self.head.replace("call", "call g")
        prefix = "^" * self.shared + "?" * self.opaque if marks else ""
        if self.operands is not None:
            return f"{prefix}({' '.join([head, *(o.text(marks) for o in self.operands)])})"
        suffix = f":i{self.bits}" if marks and self.bits != 32 else ""
        return prefix + (self.head or str(self.value)) + suffix


@dataclass(frozen=True)
class OpList:
    name: str
    group: str
    entries: tuple[Optional[str], ...]


Bindings = dict[str, Any]  # a Term, a tuple of them for a rest, or a local's Term


@dataclass(frozen=True)
class Check:
    """A guard or predicate, in C++ and in Python."""

    code: str
    holds: Callable[[Any], bool]


@dataclass(frozen=True, eq=False)
class Pattern:
    """`form` is op, capture, by_value, rest, any, literal, either, or a mark around one pattern:
    comm, force_comm, maybe, as, where, when, single_use, named."""

    form: str
    data: Any = None
    parts: tuple["Pattern", ...] = ()

    def walk(self) -> Iterator["Pattern"]:
        yield self
        for part in self.parts:
            yield from part.walk()


@dataclass(frozen=True)
class Arm:
    guard: Optional[Check]
    uses: tuple[str, ...]  # the captures in the result, in order
    fold: Optional[tuple[str, str]] = None  # the product of two constants
    must_equal: Optional[tuple[str, str]] = None  # must_simplify(f(a, b)): equal leaves
    listed: Optional[OpList] = None  # an operator from a list, on the first use and 0
    refused_for: Optional[str] = None  # a lambda that declines when this capture is `p`


@dataclass(frozen=True)
class Rule:
    name: str
    pattern: Pattern
    guard: Optional[Check]
    arms: tuple[Arm, ...]
    local: Optional[str] = None  # c4 is this constant plus 1


Choice = Union[Pattern, tuple[str, Any]]


def choices_of(rule: Rule) -> dict[Choice, int]:
    """Slowest first: optional operators, alternatives, commutation, lists."""
    nodes = list(rule.pattern.walk())
    found: dict[Choice, int] = {("maybe", n.data): 2 for n in nodes if n.form == "maybe"}
    found.update({n: len(n.parts) for n in nodes if n.form == "either"})
    found.update({n: 2 for n in nodes if n.form in ("comm", "force_comm")})
    for listed in lists_of(rule):
        key = ("list", listed.group)
        found[key] = max(found.get(key, 0), len(listed.entries))
    return found


def lists_of(rule: Rule) -> list[OpList]:
    used = [n.data for n in rule.pattern.walk() if isinstance(n.data, OpList)]
    return used + [arm.listed for arm in rule.arms if arm.listed]


def entry(listed: OpList, chosen: dict[Choice, int]) -> Optional[str]:
    return listed.entries[chosen["list", listed.group] % len(listed.entries)]


def expand(pattern: Pattern, chosen: dict[Choice, int]) -> Pattern:
    if pattern.form == "either":
        return expand(pattern.parts[chosen[pattern]], chosen)
    parts = tuple(expand(part, chosen) for part in pattern.parts)
    if pattern.form == "named":
        return parts[0]
    if pattern.form == "maybe":
        return parts[0].parts[0] if chosen["maybe", pattern.data] else parts[0]
    if pattern.form in ("comm", "force_comm"):
        if not chosen[pattern]:
            return parts[0]
        op, (first, second, *others) = parts[0].data, parts[0].parts
        mirrored = COMPARISONS.get(op, op) if pattern.form == "comm" else op
        return Pattern("op", mirrored, (second, first, *others))
    data = entry(pattern.data, chosen) if isinstance(pattern.data, OpList) else pattern.data
    return Pattern(pattern.form, data, parts)


@dataclass
class Match:
    looks_through: bool
    bound: Bindings = field(default_factory=dict)
    by_value: list[tuple[str, Term]] = field(default_factory=list)
    guards: list[Check] = field(default_factory=list)
    shared: bool = False
    # What the pattern evaluates, in order: a capture, or None for a node that it only looks at;
    # whether it is lazy; whether it has effects; and the captured subpatterns around it.
    units: list[tuple[Optional[str], bool, bool, tuple[str, ...]]] = field(default_factory=list)
    must_be_pure: list[Term] = field(default_factory=list)

    def operands(self, term: Term) -> tuple[Term, ...]:
        seen = list(term.operands or ())
        if not self.looks_through:
            return tuple(seen)
        for index in range(len(seen)):
            source = seen[index]
            while source.head == "copy":
                source = (source.operands or ())[0]
            seen[index] = replace(seen[index], opaque=True) if source.opaque else source
        constant_first = term.head in COMMUTATIVE and not seen[0].head and seen[1].head
        if constant_first and not seen[1].has_effects():
            seen[0], seen[1] = seen[1], seen[0]
        return tuple(seen)

    def bind(self, name: str, term: Term) -> bool:
        if name in self.bound:
            self.must_be_pure.append(term)
        return bool(self.bound.setdefault(name, term) == term)

    def run(self, pattern: Pattern, term: Term, lazy: bool, around: tuple[str, ...]) -> bool:
        form, data = pattern.form, pattern.data
        is_constant = not term.head and not term.opaque
        if form == "op":
            return self.run_operator(pattern, term, lazy, around)
        if form == "literal":
            return is_constant and term.value == data
        if form == "any":
            return not term.has_effects()
        if form == "by_value":
            self.by_value.append((data, term))
            return is_constant or not data.startswith("c")
        if form == "capture":
            self.units.append((data, lazy, term.has_effects(), around))
            return (is_constant or not data.startswith("c")) and self.bind(data, term)
        if form == "as":
            self.units.append((data, lazy, term.has_effects(), around))
            self.bind(data, term)
            around = (*around, data)
        self.shared |= form == "single_use" and term.shared
        self.guards += [data] if form == "when" else []
        return (form != "where" or data.holds(term)) and self.run(
            pattern.parts[0], term, lazy, around
        )

    def run_operator(
        self, pattern: Pattern, term: Term, lazy: bool, around: tuple[str, ...]
    ) -> bool:
        parts, operands = list(pattern.parts), self.operands(term)
        if term.head != pattern.data or term.opaque:
            return False
        rest = parts.pop().data if parts and parts[-1].form == "rest" else None
        if len(operands) < len(parts) or (rest is None and len(operands) > len(parts)):
            return False
        for index, (part, operand) in enumerate(zip(parts, operands)):
            if not self.run(part, operand, lazy or (index > 0 and term.head in LAZY), around):
                return False
        if rest is not None:
            self.bound[rest] = (term.operands or ())[len(parts) :]
            self.units.append((rest, lazy, any(o.has_effects() for o in self.bound[rest]), around))
        return True

    def repeats_agree(self) -> bool:
        for name, term in self.by_value:
            if term.has_effects() or replace(self.bound[name], bits=term.bits) != term:
                return False
        return not any(term.has_effects() for term in self.must_be_pure)

    def keeps_effects(self, arm: Arm, subpatterns: set[str]) -> bool:
        """Results here are strict, so each effect must be eager, used once, and in order."""
        uses = [*(arm.must_equal or ()), *arm.uses]
        effects = []
        for name, lazy, has_effects, around in self.units:
            if (
                not has_effects
                or set(around) & set(uses)
                or (name in subpatterns and name not in uses)
            ):
                continue
            inner_used = any(name in outer and other in uses for other, _, _, outer in self.units)
            if lazy or inner_used or arm.refused_for:
                return False
            effects.append(name)
        return effects == [name for name in uses if name in effects]


def result_of(arm: Arm, match: Match, chosen: dict[Choice, int]) -> Optional[str]:
    bound, parts = match.bound, []
    if arm.refused_for:
        return (
            None
            if bound[arm.refused_for].head == "p"
            else f"(list {bound[arm.refused_for].text()})"
        )
    if arm.must_equal:
        first, second = (bound[name] for name in arm.must_equal)
        if first != second or first.has_effects() or (first.operands and not match.looks_through):
            return None
        parts.append(first.text())
    for name in arm.uses:
        parts += [
            t.text() for t in (bound[name] if isinstance(bound[name], tuple) else [bound[name]])
        ]
    if arm.listed:
        parts.append(f"({entry(arm.listed, chosen)} 5 6)")
    if arm.fold:
        first, second = (bound[name] for name in arm.fold)
        if first.bits != second.bits or abs(first.value * second.value) >= 2 ** (first.bits - 1):
            return None
        parts.append(str(first.value * second.value))
    return f"({' '.join(['list', *parts])})"


@dataclass(frozen=True)
class Variant:
    rule: Rule
    chosen: dict[Choice, int]
    pattern: Pattern


def variants_of(rule: Rule) -> list[Variant]:
    choices = choices_of(rule)
    every = (
        dict(zip(choices, digits)) for digits in itertools.product(*map(range, choices.values()))
    )
    return [
        Variant(rule, chosen, expand(rule.pattern, chosen))
        for chosen in every
        if all(entry(listed, chosen) for listed in lists_of(rule))
    ]


def try_variant(variant: Variant, term: Term, looks_through: bool) -> Optional[str]:
    rule, chosen, pattern = variant.rule, variant.chosen, variant.pattern
    if pattern.form == "op" and pattern.data != term.head:
        return None  # only saves time
    match = Match(looks_through)
    if not match.run(pattern, term, False, ()) or not match.repeats_agree():
        return None
    if rule.local:
        match.bound["c4"] = Term("", value=match.bound[rule.local].value + 1)
    guards = [*match.guards, *([rule.guard] if rule.guard else [])]
    if not all(guard.holds(match.bound) for guard in guards):
        return None
    arm = next((arm for arm in rule.arms if not arm.guard or arm.guard.holds(match.bound)), None)
    subpatterns = {node.data for node in pattern.walk() if node.form == "as"}
    if arm is None or not match.keeps_effects(arm, subpatterns):
        return None
    if match.shared and (arm.listed or arm.refused_for):  # these need more than one new node
        return None
    return result_of(arm, match, chosen)


def first_that_applies(variants: list[Variant], term: Term, looks_through: bool) -> tuple[str, str]:
    """The rule's name and its result, or two dashes."""
    for variant in variants:
        if (result := try_variant(variant, term, looks_through)) is not None:
            return variant.rule.name, result
    return "-", "-"
