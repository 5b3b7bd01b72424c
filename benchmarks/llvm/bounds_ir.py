"""Writes the expressions of bounds.tsv as LLVM functions on i32, for matching only."""

from ssa_function import PREDICATES, SsaFunction, Typed

ARITHMETIC = {"+": "add nsw", "-": "sub nsw", "*": "mul nsw", "/": "sdiv", "%": "srem"}
LOGIC = {"&&": "and", "||": "or"}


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


class Function(SsaFunction):
    def constant(self, kind: str, token: str) -> Typed:
        return kind, token

    def operation(self, operator: str, operands: list[Typed]) -> Typed:
        return self.emit(*instruction(operator, operands))

    def text(self, name: str) -> str:
        kind, value = self.result
        parameters = ", ".join(f"i32 {parameter}" for parameter in self.parameters.values())
        body = "".join(self.body)
        return f"define {kind} @{name}({parameters}) {{\n{body}  ret {kind} {value}\n}}\n"


module = Function.module
