"""Evaluates functions in MLIR's generic form: arith's integers, scf.if, and loads and stores.

A value is a tuple of lanes. A lane is a number without a sign, or None for poison.
"""

import operator
import re
from dataclasses import dataclass, field

from programs import width

EXACT = {"addi": operator.add, "subi": operator.sub, "muli": operator.mul, "shli": operator.lshift}
UNSIGNED = {
    "andi": operator.and_, "ori": operator.or_, "xori": operator.xor, "shrui": operator.rshift,
    "remui": operator.mod, "minui": min, "maxui": max, "extui": int, "trunci": int,
}
SIGNED = {"shrsi": operator.rshift, "minsi": min, "maxsi": max, "extsi": int}
ORDERS = [operator.lt, operator.le, operator.gt, operator.ge]
PREDICATES = [operator.eq, operator.ne, *ORDERS, *ORDERS]
FIRST_UNSIGNED_PREDICATE = 6


class Undefined(Exception):
    """The function may do anything on these arguments."""


@dataclass
class Operation:
    name: str
    result: str = ""
    operands: list = field(default_factory=list)
    text: str = ""
    regions: list = field(default_factory=list)  # each a list of operations
    arguments: list = field(default_factory=list)  # of its first region: names and types


def functions(text):
    top = Operation("top", regions=[[]])
    open_operations = [top]
    for line in map(str.strip, text.splitlines()):
        if found := re.match(r'(?:(%\w+)\S* = )?"(\S+?)"\((.*?)\)(.*)', line):
            made = Operation(found[2], found[1], re.findall(r"%[\w#]+", found[3]), found[4])
            open_operations[-1].regions[-1].append(made)
            if line.endswith("({"):
                made.regions.append([])
                open_operations.append(made)
        elif line.startswith("^"):
            open_operations[-1].arguments = re.findall(r"(%\w+): ([\w<>]+)", line)
        elif line == "}, {":
            open_operations[-1].regions.append([])
        elif line.startswith("})"):
            open_operations.pop()
    return top.regions[0][0].regions[0]


def lanes(kind):
    return 2 if kind.startswith("vector") else 1


def signed(number, bits):
    return number - (number >> bits - 1 << bits)


def lane(name, text, numbers, bits):
    """Exact: the caller wraps it."""
    if name == "remui" and not numbers[1]:
        raise Undefined
    if name == "select":
        return None if numbers[0] is None else numbers[2 - numbers[0]]
    if None in numbers or (name.startswith("sh") and numbers[1] >= bits):
        return None
    as_signed = [signed(number, bits) for number in numbers]
    if name == "cmpi":
        predicate = int(re.search(r"predicate = (\d)", text)[1])
        seen = numbers if predicate >= FIRST_UNSIGNED_PREDICATE else as_signed
        return int(PREDICATES[predicate](*seen))
    if name in SIGNED:
        return SIGNED[name](*as_signed) if name != "shrsi" else as_signed[0] >> numbers[1]
    if name in UNSIGNED:
        return UNSIGNED[name](*numbers)
    exact = EXACT[name](*numbers)
    with_sign = EXACT[name](as_signed[0], numbers[1] if name == "shli" else as_signed[1])
    wraps_signed = with_sign != signed(with_sign % 2**bits, bits)
    if ("nuw" in text and exact != exact % 2**bits) or ("nsw" in text and wraps_signed):
        return None
    return exact


def arith(operation, operands):
    name = operation.name.removeprefix("arith.")
    given, made = operation.text.rsplit(" : (", 1)[1].split(") -> ")
    if name == "constant":
        text = re.search(r"value = (?:dense<)?(-?\w+)", operation.text)[1]
        number = {"true": 1, "false": 0}[text] if text.isalpha() else int(text)
        return [(number % 2**width(made),) * lanes(made)]
    bits = width(given.split(", ")[-1])
    if name == "select":
        operands[0] *= lanes(made) // len(operands[0])
    if name.endswith("_extended"):
        wide = [lane(name[:3] + "i", "", list(each), bits) for each in zip(*operands)]
        return [tuple(None if own is None else divmod(own, 2**bits)[half] for own in wide)
                for half in (1, 0)]
    exact = (lane(name, operation.text, list(each), bits) for each in zip(*operands))
    return [tuple(None if own is None else own % 2**width(made) for own in exact)]


def run(region, known):
    """Gives what the region yields."""
    for operation in region:
        operands = [known[name] for name in operation.operands]
        results = []
        if operation.name in ("func.return", "scf.yield"):
            return operands
        if operation.name == "scf.if":
            if operands[0][0] is None:
                raise Undefined
            results = run(operation.regions[1 - operands[0][0]], known)
        elif operation.name == "memref.load":
            results = [operands[0][operands[1][0]]]
        elif operation.name == "memref.store":
            operands[1][operands[2][0]] = operands[0]
        else:
            results = arith(operation, operands)
        for number, value in enumerate(results):
            known[operation.result if len(results) == 1 else f"{operation.result}#{number}"] = value
    return []


def call(function, arguments):
    """Every lane of the results, and then of the cells, which are the last argument."""
    cells = list(arguments[-1])
    names = [name for name, _ in function.arguments]
    results = run(function.regions[0], dict(zip(names, [*arguments[:-1], cells])))
    return [own for value in [*results, *cells] for own in value]
