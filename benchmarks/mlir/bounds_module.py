"""Writes the expressions of bounds.tsv as MLIR functions on i32."""

from ssa_function import PREDICATES, SsaFunction, Typed

ARITHMETIC = {"+": "addi", "-": "subi", "*": "muli"}
OTHERS = {"/": "floordivsi", "%": "remsi", "min": "minsi", "max": "maxsi", "&&": "andi",
          "||": "ori", "select": "select"}


class Function(SsaFunction):
    def emit(self, kind: str, instruction: str) -> Typed:
        return super().emit(kind, f"arith.{instruction}")

    def constant(self, kind: str, token: str) -> Typed:
        return self.emit(kind, f"constant {token}" if kind == "i1" else f"constant {token} : i32")

    def operation(self, operator: str, operands: list[Typed]) -> Typed:
        kind, names = operands[-1][0], ", ".join(name for _, name in operands)
        if operator == "!":
            return self.emit(kind, f"xori {names}, {self.read('true', {})[1]} : i1")
        if operator in PREDICATES:
            return self.emit("i1", f"cmpi {PREDICATES[operator]}, {names} : {kind}")
        if operator in ARITHMETIC:
            return self.emit(kind, f"{ARITHMETIC[operator]} {names} overflow<nsw> : {kind}")
        return self.emit(kind, f"{OTHERS[operator]} {names} : {kind}")

    def text(self, name: str) -> str:
        kind, value = self.result
        parameters = ", ".join(f"{parameter}: i32" for parameter in self.parameters.values())
        body = "".join([*self.body, f"  return {value} : {kind}\n"])
        return f"func.func @{name}({parameters}) -> {kind} {{\n{body}}}\n"


module = Function.module
