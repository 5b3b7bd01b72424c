"""The rows that the README and the chart show. Each measures a whole call of a public driver."""

from dataclasses import dataclass
from typing import Optional

from figures import Figures
from harness import Row


@dataclass(frozen=True)
class Headline:
    area: str
    work: str  # this and `measure` name the row
    measure: str
    title: str  # with the conditions that a reader needs
    against: str = ""  # what the value is a multiple of; if nothing, it is in seconds

    def find(self, rows: list[Row]) -> Optional[Row]:
        return next((r for r in rows if (r.work, r.measure) == (self.work, self.measure)), None)

    def value(self, figures: Figures) -> float:
        if row := self.find(figures.get(self.area, [])):
            return row.value
        raise SystemExit(f"no figure for '{self.work}': run tools/bench --record {self.area}")


HEADLINES = [
    Headline(
        "core",
        "`rewrite` with plain traits, over hand-written recursion",
        "instructions",
        "`rewrite`, 14 rules, minimal traits",
        "the instructions of a hand-written recursive simplifier",
    ),
    Headline(
        "core",
        "20 rules applied once, over a hand-written `switch`",
        "instructions",
        "`apply`, 20 rules, a hash-consed IR",
        "the instructions of a hand-written `switch`",
    ),
    Headline(
        "halide",
        "The same rules to a normal form, over an IRMutator",
        "instructions",
        "`rewrite`, 543 rules on Halide's IR",
        "the instructions of the same rules in Halide's IRMatcher",
    ),
    Headline(
        "llvm",
        "bounds.tsv as LLVM IR, the pass, run again",
        "instructions, over a PatternMatch pass",
        "`rewrite_in_place`, 90 rules on LLVM IR that is already simplified",
        "the instructions of a worklist pass with PatternMatch",
    ),
    Headline(
        "mlir",
        "bounds.tsv as MLIR, the whole driver",
        "instructions, over `OpRewritePattern`s",
        "MLIR's greedy driver, 33 rules",
        "the instructions with hand-written patterns",
    ),
    Headline(
        "simplify",
        "graft-simplify, the whole process",
        "time",
        "`graft-simplify` on 2,909 expressions, the whole process",
        "the time of Halide's simplifier",
    ),
    Headline(
        "simplify",
        "graft-simplify, its results",
        "distinct operators, lets inlined",
        "Its results, with lets inlined",
        "the distinct operators in Halide's",
    ),
    Headline(
        "maude",
        "Those systems, geometric mean",
        "time, over Maude",
        "`rewrite`, geometric mean of three systems, with the budget lifted",
        "the time of Maude",
    ),
    Headline(
        "egraph",
        "A scaled sum of 7 names, with guards, folds and distribution",
        "time, over egglog",
        "An e-graph of a scaled sum, with size limits lifted",
        "the time of egglog, loaded into Python",
    ),
    Headline(
        "compile-ten",
        "`graft.hpp` and ten rules, g++ -O0",
        "seconds",
        "Compiling `graft.hpp` and ten rules at `-O0`",
    ),
    Headline(
        "compile-ten",
        "`graft.hpp` and ten rules, g++ -O2",
        "seconds",
        "Compiling `graft.hpp` and ten rules at `-O2`",
    ),
    Headline(
        "compile-queries",
        "200 rules with no queries, g++ -O2",
        "seconds",
        "Compiling 200 rules at `-O2`, which become code",
    ),
    Headline(
        "compile-large",
        "1,000 generated rules, g++ -O2",
        "seconds",
        "Compiling 1,000 rules at `-O2`, which become tables",
    ),
]
