"""Reads an expression of bounds.tsv as a function in SSA form. A subclass gives the syntax."""

import re
from abc import ABC, abstractmethod
from typing import Iterator

Typed = tuple[str, str]  # a type, and a value of it

PREDICATES = {"<": "slt", "<=": "sle", ">": "sgt", ">=": "sge", "==": "eq", "!=": "ne"}


class SsaFunction(ABC):
    def __init__(self, expression: str) -> None:
        self.tokens: Iterator[str] = iter(re.findall(r"[()]|[^\s()]+", expression))
        self.parameters: dict[str, str] = {}
        self.body: list[str] = []
        self.result = self.read(next(self.tokens), {})

    @abstractmethod
    def constant(self, kind: str, token: str) -> Typed:
        ...

    @abstractmethod
    def operation(self, operator: str, operands: list[Typed]) -> Typed:
        ...

    @abstractmethod
    def text(self, name: str) -> str:
        ...

    def emit(self, kind: str, instruction: str) -> Typed:
        value = f"%t{len(self.body)}"
        self.body.append(f"  {value} = {instruction}\n")
        return kind, value

    def read(self, token: str, lets: dict[str, Typed]) -> Typed:
        if token in ("true", "false"):
            return self.constant("i1", token)
        if re.fullmatch(r"-?\d+", token):
            return self.constant("i32", token)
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

    @classmethod
    def module(cls, table: str) -> str:
        inputs = [line.split("\t")[0] for line in table.splitlines() if line.strip()]
        return "".join(cls(text).text(f"f{index}") for index, text in enumerate(inputs))
