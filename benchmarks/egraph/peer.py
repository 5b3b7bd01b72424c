"""One workload of workloads.cpp in egglog. Run it with a Python that has that package.

usage: peer.py sums|products N

It prints what workloads.cpp does.
"""

import importlib
import re
import sys

SUMS = """
(datatype E (Num i64) (Var String) (Add E E) (Mul E E) (Div E E))
(rewrite (Add x y) (Add y x))
(rewrite (Add (Add x y) z) (Add x (Add y z)))
"""
PRODUCTS = """
(rewrite (Mul x y) (Mul y x))
(rewrite (Add (Num a) (Num b)) (Num (+ a b)))
(rewrite (Mul (Num a) (Num b)) (Num (* a b)))
(rewrite (Mul (Add x y) (Num a)) (Add (Mul x (Num a)) (Mul y (Num a))))
(rewrite (Add (Mul x (Num a)) (Mul y (Num a))) (Mul (Add x y) (Num a)))
(rewrite (Mul (Mul x (Num a)) (Num b)) (Mul x (Num (* a b))))
(rewrite (Div (Mul x (Num a)) (Num b)) (Mul x (Num (/ a b))) :when ((> b 0) (= (% a b) 0)))
"""


def main() -> None:
    workload, count = sys.argv[1], int(sys.argv[2])
    graph = importlib.import_module("egglog.bindings").EGraph()  # the type checker may lack it
    rules, term = SUMS, '(Var "v0")'
    for index in range(1, count):
        term = f'(Add {term} (Var "v{index}"))'
    if workload == "products":
        rules += PRODUCTS
        term = f"(Div (Mul (Add (Add {term} (Num 1)) (Num 2)) (Num 12)) (Num 4))"
    sizes = "".join(f"(print-size {name})" for name in ("Num", "Var", "Add", "Mul", "Div"))
    text = f"{rules} (let $root {term}) (run-schedule (saturate (run))) {sizes} (extract $root)"
    *counts, best = map(str, graph.run_program(*graph.parse_program(text))[-6:])
    print(sum(map(int, counts)), len(re.findall(r"\(", best)))


if __name__ == "__main__":
    main()
