"""Writes the expressions of bounds.tsv as MLIR functions on i32."""

import re
from typing import Iterator

Typed = tuple[str, str]  # a type, and a value of it

ARITHMETIC = {"+": "addi", "-": "subi", "*": "muli"}
OTHERS = {"/": "floordivsi", "%": "remsi", "min": "minsi", "max": "maxsi", "&&": "andi",
          "||": "ori", "select": "select"}
PREDICATES = {"<": "slt", "<=": "sle", ">": "sgt", ">=": "sge", "==": "eq", "!=": "ne"}


class Function:
    def __init__(self, expression: str) -> None:
        self.tokens: Iterator[str] = iter(re.findall(r"[()]|[^\s()]+", expression))
        self.parameters: dict[str, str] = {}
        self.body: list[str] = []
        self.result = self.read(next(self.tokens), {})

    def emit(self, kind: str, text: str) -> Typed:
        self.body.append(f"  %t{len(self.body)} = arith.{text}\n")
        return kind, f"%t{len(self.body) - 1}"

    def operation(self, operator: str, operands: list[Typed]) -> Typed:
        kind, names = operands[-1][0], ", ".join(name for _, name in operands)
        if operator == "!":
            return self.emit(kind, f"xori {names}, {self.read('true', {})[1]} : i1")
        if operator in PREDICATES:
            return self.emit("i1", f"cmpi {PREDICATES[operator]}, {names} : {kind}")
        if operator in ARITHMETIC:
            return self.emit(kind, f"{ARITHMETIC[operator]} {names} overflow<nsw> : {kind}")
        return self.emit(kind, f"{OTHERS[operator]} {names} : {kind}")

    def read(self, token: str, lets: dict[str, Typed]) -> Typed:
        if token in ("true", "false"):
            return self.emit("i1", f"constant {token}")
        if re.fullmatch(r"-?\d+", token):
            return self.emit("i32", f"constant {token} : i32")
        if token in lets:
            return lets[token]
        if token != "(":
            return "i32", self.parameters.setdefault(token, f"%p{len(self.parameters)}")
        operator = next(self.tokens)
        if operator == "let":
            name = next(self.tokens)
            lets = lets | {name: self.read(next(self.tokens), lets)}
        operands = [self.read(first, lets) for first in iter(self.tokens.__next__, ")")]
        return operands[0] if operator == "let" else self.operation(operator, operands)

    def text(self, name: str) -> str:
        kind, value = self.result
        parameters = ", ".join(f"{parameter}: i32" for parameter in self.parameters.values())
        body = "".join([*self.body, f"  return {value} : {kind}\n"])
        return f"func.func @{name}({parameters}) -> {kind} {{\n{body}}}\n"


def module(table: str) -> str:
    inputs = [line.split("\t")[0] for line in table.splitlines() if line.strip()]
    return "".join(Function(text).text(f"f{index}") for index, text in enumerate(inputs))
