"""Writes the expressions of bounds.tsv as LLVM functions on i32, for matching only."""

import re
from typing import Iterator

Typed = tuple[str, str]  # a type, and a value of it

ARITHMETIC = {"+": "add nsw", "-": "sub nsw", "*": "mul nsw", "/": "sdiv", "%": "srem"}
LOGIC = {"&&": "and", "||": "or"}
PREDICATES = {"<": "slt", "<=": "sle", ">": "sgt", ">=": "sge", "==": "eq", "!=": "ne"}


def instruction(operator: str, operands: list[Typed]) -> Typed:
    kind, last = operands[-1]
    typed = ", ".join(" ".join(operand) for operand in operands)
    pair = f"{' '.join(operands[0])}, {last}"
    if operator == "select":
        return kind, f"select {typed}"
    if operator in ("min", "max"):
        return kind, f"call i32 @llvm.s{operator}.i32({typed})"
    if operator == "!":
        return kind, f"xor {typed}, true"
    if operator in PREDICATES:
        return "i1", f"icmp {PREDICATES[operator]} {pair}"
    return kind, f"{(ARITHMETIC | LOGIC)[operator]} {pair}"


class Function:
    def __init__(self, expression: str) -> None:
        self.tokens: Iterator[str] = iter(re.findall(r"[()]|[^\s()]+", expression))
        self.parameters: dict[str, str] = {}
        self.body: list[str] = []
        self.result = self.read(next(self.tokens), {})

    def read(self, token: str, lets: dict[str, Typed]) -> Typed:
        if token in ("true", "false"):
            return "i1", token
        if re.fullmatch(r"-?\d+", token):
            return "i32", token
        if token in lets:
            return lets[token]
        if token != "(":
            return "i32", self.parameters.setdefault(token, f"%p{len(self.parameters)}")
        operator = next(self.tokens)
        if operator == "let":
            name = next(self.tokens)
            lets = lets | {name: self.read(next(self.tokens), lets)}
        operands = [self.read(first, lets) for first in iter(self.tokens.__next__, ")")]
        if operator == "let":
            return operands[0]
        kind, text = instruction(operator, operands)
        value = f"%t{len(self.body)}"
        self.body.append(f"  {value} = {text}\n")
        return kind, value

    def text(self, name: str) -> str:
        kind, value = self.result
        parameters = ", ".join(f"i32 {parameter}" for parameter in self.parameters.values())
        body = "".join(self.body)
        return f"define {kind} @{name}({parameters}) {{\n{body}  ret {kind} {value}\n}}\n"


def module(table: str) -> str:
    inputs = [line.split("\t")[0] for line in table.splitlines() if line.strip()]
    return "".join(Function(text).text(f"f{index}") for index, text in enumerate(inputs))
