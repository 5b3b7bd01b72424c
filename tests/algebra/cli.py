"""Runs graft-algebra as its users do."""

import math
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Union

PROGRAM = sys.argv.pop(1)
SAMPLE = Path(sys.argv.pop(1))

SAMPLE_RESULTS = [
    "x^3 + 3*x^2*y + 3*x*y^2 + y^3",
    "a^2",
    "5*x/6 + 1/4",
    "y",
    "0",
    "3*y + z",
    "6*x^5 + 12*x^3 + 6*x",
    "-2*x^2*exp(-x^2) + exp(-x^2)",
    "-4*x*y*(x^2 + y^2)^-2",
]


def run(text: Union[str, bytes], *options: str) -> tuple[list[str], list[str], int]:
    data = text if isinstance(text, bytes) else text.encode()
    done = subprocess.run([PROGRAM, *options], input=data, capture_output=True, check=False)
    return done.stdout.decode().splitlines(), done.stderr.decode().splitlines(), done.returncode


class Algebra(unittest.TestCase):
    def refuses(self, text: str, message: str, status: int, *options: str) -> None:
        self.assertEqual(run(text, *options), (["?"], [f"<stdin>:1:{message}"], status), text[:80])

    def test_sample(self) -> None:
        self.assertEqual(run("", str(SAMPLE)), (SAMPLE_RESULTS, [], 0))

    def test_files_as_people_save_them(self) -> None:
        clean = SAMPLE.read_bytes()
        for saved in [
            b"\xef\xbb\xbf" + clean,
            clean.replace(b"\n", b"\r\n"),
            clean.replace(b"\n", b"\r"),
            clean.replace(b"\n", b" \t\n\n  "),
            clean.rstrip(),
        ]:
            self.assertEqual(run(saved), (SAMPLE_RESULTS, [], 0))
        _, errors, status = run(clean.decode().encode("utf-16"))
        self.assertIn("save it as UTF-8", errors[0])
        self.assertEqual(status, 2)

    def test_syntax_and_identities(self) -> None:
        cases = {
            "-x^2 + (-x)^2": "0",
            "a - b - c - -d": "a - b - c + d",
            "a/b/c*d": "a*d/b/c",
            "x**(-2) * 2^-1  # a comment": "1/2/x^2",
            ".5 + 1.250000000000000000000000 + 2.": "15/4",
            "0^0": "1",
            "9223372036854775807": "9223372036854775807",
            "1 + sin(a + b)^2 + q + cos(b + a)^2": "q + 2",
            "sin(0) + cos(x - x) + exp(0) + log(2/2)": "2",
            "diff(log(cos(x_1)), x_1)": "-sin(x_1)/cos(x_1)",
        }
        self.assertEqual(run("\n".join(cases)), (list(cases.values()), [], 0))

    def test_bad_input(self) -> None:
        for text, message in [
            ("x +", "4: expected a number, a name or '(', not the end of the line"),
            ("x y", "3: expected an operator, not 'y'"),
            ("x = 1", "3: expected an operator, not '='"),
            ("x \u2212 1", "3: expected an operator, not '\u2212' (U+2212)"),
            ("2*(x + 1", "3: this '(' is never closed"),
            ("x + 1)", "6: unmatched ')'"),
            ("sin(x, y)", "6: expected an operator or ')', not ','"),
            ("sin x", "5: expected '(' after 'sin', not 'x'"),
            ("1 + 2x", "5: '2x' is not a number like 12 or 0.5; a product needs '*'"),
            ("1.2.3", "1: '1.2.3' is not a number like 12 or 0.5; a product needs '*'"),
            ("x^y", "3: an exponent must be written as an integer"),
            ("x^0.5", "3: an exponent must be written as an integer"),
            ("x^(1/2)", "3: an exponent must be written as an integer"),
            ("x^2^3", "4: a power of a power needs parentheses"),
            ("diff(x)", "7: expected ',' and a variable, as in diff(x^2, x), not ')'"),
            ("diff(x, 2)", "9: expected a variable, not '2'"),
            (str(2**63), f"1: '{2**63}' does not fit a fraction of 64-bit integers"),
        ]:
            self.refuses(text, message, 2)
        self.assertIn("1:1: unknown function 'tan'", run("tan(x)")[1][0])

    def test_other_lines_still_run(self) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch) / "in.txt"
            path.write_text("x + x\n\n  )\n1/0\ny*y\n")
            lines, errors, status = run("", str(path))
        self.assertEqual((lines, status), (["2*x", "?", "?", "y^2"], 2))
        self.assertEqual([e.split(": ")[0] for e in errors], [f"{path}:3:3", f"{path}:4:1"])

    def test_numbers_are_exact_or_refused(self) -> None:
        self.assertIn(f" + {math.comb(66, 33)}*x^33 + ", run("(x + 1)^66")[0][0])
        overflow = "1: overflow: a coefficient or an exponent needs over 64 bits"
        for text in [
            "(x + 1)^67",
            f"(x + 1)^{10**18}",
            "2^62*x + 2^62*x",
            f"x^{2**63 - 1}*x",
            "2^64 - 2^64",
        ]:
            self.refuses(text, overflow, 1)
        for text in ["1/(x - x)", "0*(1/0)", "0^-1"]:
            self.refuses(text, "1: division by zero", 1)

    def test_steps(self) -> None:
        message = "1: no result within the limit of 1000 steps; --max-steps sets it"
        for text in ["(a + b + c + d)^20", "(x + 1)^60"]:
            self.refuses(text, message, 1, "--max-steps", "1000")

    def test_depth_and_length(self) -> None:
        deep = "sin(" * 200 + "x" + ")" * 200
        self.assertEqual(run(deep), ([deep], [], 0))
        self.refuses("(" * 10**6, "201: nested deeper than the limit of 200", 2)
        self.assertEqual(run("-" * 100001 + "x"), (["-x"], [], 0))
        self.assertEqual(run("+".join(["x", "y"] * 500)), (["500*x + 500*y"], [], 0))
        self.refuses("x" * (2**24 + 1), "1: the line is longer than the limit of 16 MiB", 2)
        doubling = f"sin(({'a' * 10000} + b)*" * 60 + "x" + ")" * 60
        self.refuses(doubling, "1: the result is longer than the limit of 16 MiB", 1)

    def test_command_line(self) -> None:
        self.assertIn("usage: graft-algebra", run("", "--help")[0][0])
        for options in [["--nothing"], ["--max-steps", "many"], ["a", "b"], ["no-such-file"]]:
            lines, errors, status = run("", *options)
            self.assertEqual((lines, len(errors), status), ([], 1, 2), options)


if __name__ == "__main__":
    unittest.main()
