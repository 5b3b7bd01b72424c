"""Runs graft-mlir-opt on random modules, in each of its drivers. MLIR's own mlir-opt must accept
each result, and each function must give what it gave before.

usage: tool.py GRAFT_MLIR_OPT MLIR_OPT EXAMPLE_FOLDER
"""

import random
import re
import subprocess
import sys
import unittest
from pathlib import Path

import interpreter
import programs

TOOL, MLIR_OPT, EXAMPLE = sys.argv[1:4]
FUNCTIONS = 600  # enough for each rule to fire several times in each driver
CALLS = 6


def run(command, text):
    return subprocess.run(command, input=text, capture_output=True, text=True, check=False)


def arguments_for(function, dice):
    kind = function.arguments[0][1]
    half = 2 ** (programs.width(kind) - 1)

    def value():
        return tuple(
            dice.choice([dice.randrange(8), dice.randrange(2 * half), half - dice.randrange(2)])
            for _ in range(interpreter.lanes(kind))
        )

    return [value(), value(), value(), (dice.randrange(2),), (dice.randrange(2),),
            [value(), value()]]


class Tool(unittest.TestCase):
    def rewritten(self, text, options):
        done = run([TOOL, f"--graft-peephole={options}"], text)
        self.assertEqual(done.returncode, 0, done.stderr[-2000:])
        return done

    def verified(self, text):
        done = run([MLIR_OPT, "--mlir-print-op-generic"], text)
        self.assertEqual(done.returncode, 0, done.stderr[:2000])
        return interpreter.functions(done.stdout)

    def count_differences(self, before, after):
        """A result may have any number in place of poison."""
        dice = random.Random(1)
        compared, differing = 0, []
        self.assertEqual(len(before), len(after))
        for old, new in zip(before, after):
            for _ in range(CALLS):
                arguments = arguments_for(old, dice)
                try:
                    wanted = interpreter.call(old, arguments)
                except interpreter.Undefined:
                    continue
                pairs = [pair for pair in zip(wanted, interpreter.call(new, arguments), strict=True)
                         if pair[0] is not None]
                compared += len(pairs)
                if any(first != second for first, second in pairs):
                    differing.append((old.text, arguments))
        self.assertGreater(compared, 4 * CALLS * len(before))
        return differing

    def check_random_module(self, seed, options):
        """Gives the rules that fired."""
        text = programs.module(seed, FUNCTIONS)
        done = self.rewritten(text, f"trace {options}")
        differing = self.count_differences(self.verified(text), self.verified(done.stdout))
        self.assertEqual(differing[:3], [])
        again = self.rewritten(done.stdout, f"trace {options}")
        self.assertEqual(again.stderr, "", "the first run stopped early")
        return set(done.stderr.split())

    def rule_names(self):
        return set(re.findall(r'rule<"(.*?)">', Path(EXAMPLE, "rules.hpp").read_text("utf-8")))

    def test_greedy_driver(self):
        # The folder of scf.if gets there first.
        self.assertEqual(self.check_random_module(1, ""), self.rule_names() - {"if-not"})

    def test_worklist(self):
        self.assertEqual(self.check_random_module(2, "worklist"), self.rule_names())

    def test_beside_canonicalization_patterns(self):
        self.assertGreater(len(self.check_random_module(3, "canonicalize")), 20)

    def test_the_comparison_sees_a_wrong_result(self):
        text = programs.module(4, 50)
        wrong = text.replace("arith.minsi", "arith.maxsi")
        self.assertNotEqual(self.count_differences(self.verified(text), self.verified(wrong)), [])

    def test_sample(self):
        for options in ("", "worklist"):
            done = self.rewritten(Path(EXAMPLE, "sample.mlir").read_text("utf-8"), options)
            self.assertEqual(
                re.findall(r"(?:arith|scf|memref)\.\w+", done.stdout),
                ["arith.constant", "arith.muli", "arith.muli", "arith.minsi"],
            )

    def test_bad_input(self):
        done = run([TOOL, "--graft-peephole"], "func.func @f() { %0 = arith.addi %x, %x : i8 }")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, r"<stdin>:1:\d+: error")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
