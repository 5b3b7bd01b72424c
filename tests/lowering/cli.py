"""Runs graft-lower as its users do."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAM = sys.argv.pop(1)


def run(text, *options):
    done = subprocess.run(
        [PROGRAM, *options], input=text.encode(), capture_output=True, check=False
    )
    return done.stdout.decode().splitlines(), done.stderr.decode().splitlines(), done.returncode


class Lower(unittest.TestCase):
    def test_listing(self):
        code = ["r0 = arg i", "r1 = arg base", "r2 = add r1, r0 << 3", "r3 = asr r2, #2"]
        code += ["r4 = madd r2, r2, r3", "ret r4"]
        self.assertEqual(
            run("(let t (+ (* i 8) base) (+ (* t t) (/ t 4)))"),
            (["cost 5", *("  " + line for line in code)], [], 0),
        )

    def test_comments_and_line_ends(self):
        text = "\ufeff; costs\r\n\r\n(* p 7)\tignored\r\n5000 ; wide\rtrue"
        self.assertEqual(run(text, "--cost"), (["cost 1", "cost 2", "cost 1"], [], 0))

    def test_bad_lines_are_located_and_the_rest_go_on(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "bad.txt")
            path.write_text("(+ p true)\n(+ p 1)\n  (pow p 2)\n", encoding="utf-8")
            out, errors, status = run("", "--cost", str(path))
        self.assertEqual((out, status), (["?", "cost 1", "?"], 1))
        self.assertEqual(
            errors,
            [
                f"{path}:1:6: '+' needs an integer here, not a boolean",
                f"{path}:3:4: 'pow' is not an operator",
            ],
        )

    def test_command_line(self):
        self.assertEqual(
            run("", "--fast"), ([], ["graft-lower: unknown option '--fast'; try --help"], 2)
        )
        self.assertEqual(run("", "absent"), ([], ["absent: No such file or directory"], 1))
        self.assertIn("usage: graft-lower", run("", "--help")[0][0])

    def test_depth_and_sharing(self):
        depth = 5_000
        deep = "(- " * depth + "p" + " 1)" * depth
        squares = "(let p (* p p) " * 100 + "p" + ")" * 100
        self.assertEqual(
            run(f"{deep}\n{squares}", "--cost"), ([f"cost {depth}", "cost 300"], [], 0)
        )


if __name__ == "__main__":
    unittest.main()
