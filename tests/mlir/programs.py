"""Random MLIR functions that are rich in instances of the example's rules, and in near misses.

usage: programs.py SEED COUNT

This prints a module with COUNT functions of arith alone, which the benchmark rewrites.
"""

import random
import re
import sys

# x, y and z are earlier values, and p and q earlier conditions. c and d are constants, and s and t
# small ones. `{a|b}` is either. A suffix gives a flag or a predicate.
ARITH_SHAPES = """
(addi (addi x c) d); (muli (muli x c) d); (andi (andi x c) d); (ori (ori x c) d)
(xori (xori x c) d); (subi x c); (addi (subi c x) d); (subi x (subi x y))
(subi x (addi {x y|y x})); (addi {x (subi 0 y)|(subi 0 y) x}); (subi x (subi 0 y))
(addi (xori x -1) c); (subi (addi {x y|y x}) (addi {x z|z x}))
(addi {(muli x c) x|x (muli x c)}); (addi (muli x c) (muli x d)); (muli x -1)
(muli (subi 0 x) (subi 0 y)); (remui x {1|4|6|16}); (shli (shli x s) t); (shrui (shrui x s) t)
(shrui ({shli|shli.nuw|shli.nsw} x y) y); (shrui (shli x s) s)
(andi x (ori {x y|y x})); (ori (andi {x y|y x}) x); ({andi|ori} (xori x -1) (xori y -1))
(subi (ori x y) (andi {x y|y x})); (ori (andi x c) (andi x d))
({minsi|maxsi} ({minsi|maxsi} x c) d); ({minsi|maxsi} x ({minsi|maxsi} {x y|y x}))
({cmpi.eq|cmpi.ne} (subi x y) 0); ({cmpi.eq|cmpi.ne|cmpi.slt} (addi x c) d)
(xori ({cmpi.slt|cmpi.sle|cmpi.ult} x y) true)
({cmpi.slt|cmpi.sle} (addi.nsw x y) ({addi.nsw|addi.nsw|addi|addi.nuw} x z))
(select (xori p true) x y); (select p (select {p|q} x y) z)
(select ({cmpi.slt|cmpi.sle|cmpi.ult} x y) {x y|y x})
(cmpi.slt (extsi ({extui|extsi} x)) c); ({cmpi.eq|cmpi.ne} ({extsi|extui} x) 0)
({addi|subi|muli|xori|shrsi|minui} x y); ({addi|subi|muli|xori|andi|ori} x y)
"""
# f is the function's flag, and i its index into its cells.
OTHER_SHAPES = """
(addui_extended.{0|1} {x (xori x -1)|(xori x -1) x|x y}); (mului_extended.{0|1} x y)
(if {f|true|false|(xori f true)} x y); (if {f|true|false|(xori f true)} (addi (subi x c) d) y)
(if {f|true|false|(xori f true)} (store (muli x -1) i) (if f (load i) z))
(store (load i) i); (store x {i|0}); (load {i|0}); (when {f|true|false|(xori f true)} (store x i))
"""
ELEMENTS = ["i8", "i8", "i16", "i32", "i64", "i128", "index"]


def shapes(text):
    return [shape.strip() for shape in re.split(r"[;\n]", text) if shape.strip()]


def parse(tokens):
    token = tokens.pop(0)
    if token != "(":
        return token
    term = []
    while tokens[0] != ")":
        term.append(parse(tokens))
    tokens.pop(0)
    return term


def element(kind):
    return re.sub(r"vector<\dx(.*)>", r"\1", kind)


def width(kind):
    return 64 if element(kind) == "index" else int(element(kind)[1:])


def resized(kind, bits):
    return kind.replace(element(kind), f"i{bits}")


class Function:
    """Values are pairs of a name and a type."""

    def __init__(self, dice, kind):
        self.dice, self.kind, self.lines, self.count = dice, kind, [], 0
        self.values = [(f"%{name}", kind) for name in "abc"]
        self.conditions = [self.emit(f"arith.cmpi ult, %a, %b : {kind}", resized(kind, 1))]
        self.bound = {}

    def fresh(self):
        self.count += 1
        return f"%v{self.count}"

    def emit(self, text, kind):
        name = self.fresh()
        self.lines.append(f"{name} = {text}")
        return name, kind

    def constant(self, number, kind):
        text = ("true" if number & 1 else "false") if width(kind) == 1 else str(number)
        if kind == "i1":
            return self.emit(f"arith.constant {text}", kind)
        text = text if kind == element(kind) else f"dense<{text}>"
        return self.emit(f"arith.constant {text} : {kind}", kind)

    def add(self, shape):
        dice, half = self.dice, 1 << width(self.kind) - 1
        shape = re.sub(r"\{(.*?)\}", lambda found: dice.choice(found[1].split("|")), shape)
        self.bound = {"f": ("%f", "i1"), "i": ("%i", "index"), "true": 1, "false": 0}
        self.bound |= {name: dice.choice(self.values[-6:]) for name in "xyz"}
        self.bound |= {name: dice.choice(self.conditions) for name in "pq"}
        self.bound |= {name: dice.randrange(8) for name in "st"}
        for name in "cd":
            self.bound[name] = dice.choice([dice.randint(-9, 9), dice.randrange(-half, half)])
        made = self.build(parse(re.findall(r"[()]|[^\s()]+", shape)), self.kind)
        (self.values if made[1] == self.kind else self.conditions).append(made)

    def build(self, term, expected):
        if isinstance(term, str):
            leaf = self.bound[term] if term in self.bound else int(term)
            return self.constant(leaf, expected) if isinstance(leaf, int) else leaf
        name, _, suffix = term[0].partition(".")
        if name in ("if", "when"):
            return self.branch(term)
        if name in ("load", "store"):
            return self.access(term)
        if name in ("extsi", "extui"):
            value, kind = self.build(term[1], expected)
            if element(kind) == "index":
                return value, kind
            to = resized(kind, width(kind) + 8)
            return self.emit(f"arith.{name} {value} : {kind} to {to}", to)
        operands = []
        for operand in term[1:]:
            operands.append(self.build(operand, operands[-1][1] if operands else expected))
        return self.operation(name, suffix, operands)

    def operation(self, name, suffix, operands):
        names, kind = ", ".join(value for value, _ in operands), operands[-1][1]
        boolean = resized(kind, 1)
        if name == "cmpi":
            return self.emit(f"arith.cmpi {suffix}, {names} : {kind}", boolean)
        if name == "select":
            return self.emit(f"arith.select {names} : {boolean}, {kind}", kind)
        if name.endswith("_extended"):
            kinds = [kind, boolean] if name == "addui_extended" else [kind]
            both = self.fresh()
            self.lines.append(f"{both}:2 = arith.{name} {names} : {', '.join(kinds)}")
            return f"{both}#{suffix}", (kinds * 2)[int(suffix)]
        flags = f" overflow<{suffix}>" if suffix else ""
        return self.emit(f"arith.{name} {names}{flags} : {kind}", kind)

    def access(self, term):
        place = f"%cells[{self.build(term[-1], 'index')[0]}] : memref<2x{self.kind}>"
        if term[0] == "load":
            return self.emit(f"memref.load {place}", self.kind)
        value = self.build(term[1], self.kind)
        self.lines.append(f"memref.store {value[0]}, {place}")
        return value

    def branch(self, term):
        condition = self.build(term[1], "i1")[0]
        if term[0] == "when":
            self.lines.append(f"scf.if {condition} {{")
            self.build(term[2], self.kind)
            self.lines.append("}")
            return self.values[-1]
        made = self.emit(f"scf.if {condition} -> {self.kind} {{", self.kind)
        for arm, end in zip(term[2:], ["} else {", "}"]):
            value = self.build(arm, self.kind)[0]
            self.lines += [f"scf.yield {value} : {self.kind}", end]
        return made

    def text(self, name):
        kept = self.values[-2:] + self.dice.sample(self.values, 2) + self.conditions[-2:]
        names, kinds = (", ".join(column) for column in zip(*kept))
        arguments = ", ".join(f"%{own}: {self.kind}" for own in "abc")
        head = f"@{name}({arguments}, %f: i1, %i: index, %cells: memref<2x{self.kind}>)"
        body = "\n  ".join([*self.lines, f"return {names} : {kinds}"])
        return f"func.func {head} -> ({kinds}) {{\n  {body}\n}}\n"


def module(seed, count, only_arith=False):
    dice = random.Random(seed)
    choices = shapes(ARITH_SHAPES) + ([] if only_arith else 2 * shapes(OTHER_SHAPES))
    functions = []
    for number in range(count):
        kind = dice.choice(ELEMENTS)
        function = Function(dice, f"vector<2x{kind}>" if dice.random() < 0.2 else kind)
        for _ in range(dice.randint(3, 8)):
            shape = dice.choice(choices)
            if not (kind == "index" and "addui" in shape):  # which takes no index
                function.add(shape)
        functions.append(function.text(f"f{number}"))
    return "".join(functions)


if __name__ == "__main__":
    sys.stdout.write(module(int(sys.argv[1]), int(sys.argv[2]), only_arith=True))
