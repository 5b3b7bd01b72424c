"""Runs graft-simplify as a user would. The one argument is the program."""

import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAM = sys.argv.pop(1)
SAMPLE = Path(__file__).resolve().parents[2] / "examples" / "simplify" / "sample.txt"


def run(*arguments, given=b""):
    done = subprocess.run([PROGRAM, *arguments], input=given, capture_output=True, check=False)
    return done.returncode, done.stdout.decode(), done.stderr.decode()


class Input(unittest.TestCase):
    def test_the_sample_gives_its_second_column(self):
        expected = "".join(re.findall(r"\t(.*\n)", SAMPLE.read_text()))
        self.assertEqual(run(SAMPLE), (0, expected, ""))

    def test_line_ends_marks_and_comments_print_nothing(self):
        given = b"\xef\xbb\xbf; title\r\n\r\n  (+ a  0) \r\n \t\n(* b 1)\r(- c c)"
        self.assertEqual(run(given=given), (0, "a\nb\n0\n", ""))
        self.assertEqual(run("-", given=b""), (0, "", ""))

    def test_a_bad_line_loses_no_other(self):
        status, output, errors = run(given=b"(+ 1 2)\r\n\r\n(+ 1 true)\r\nab\0c\r\n(+ 2 2)\r\n")
        self.assertEqual((status, output), (1, "3\n?\n?\n4\n"))
        self.assertEqual(errors.splitlines(), [
            "<stdin>:3:6: '+' needs an integer here, not a boolean",
            r"<stdin>:4:1: 'ab\x00c' is not a name or an integer"])

    def test_lines_are_independent(self):
        given = b"(< (% a 8) 8)\n(< (+ a 9) 8)\n(let p true (! p\n(+ p 0)\n"
        self.assertEqual(run(given=given)[1], "true\n(< a -1)\n?\np\n")

    def test_a_line_over_the_limit_is_refused(self):
        status, output, errors = run(given=b"(" * (2**26 + 1) + b"\n7\n")
        self.assertEqual((status, output), (1, "?\n7\n"))
        self.assertIn("<stdin>:1:1: the line is longer than the limit of 64 MiB", errors)

    def test_utf_16_is_refused(self):
        for encoding in ("utf-16", "utf-16-le", "utf-16-be"):
            status, output, errors = run(given="(+ a 0)\n".encode(encoding))
            self.assertEqual((status, output), (1, ""))
            self.assertIn("save it as UTF-8", errors)

    def test_an_unreadable_file_is_named(self):
        with tempfile.TemporaryDirectory() as folder:
            for path in (folder, f"{folder}/missing"):
                status, output, errors = run(path)
                self.assertEqual((status, output), (1, ""))
                self.assertTrue(errors.startswith(f"{path}: "), errors)

    @unittest.skipUnless(Path("/dev/full").exists(), "needs a device that is always full")
    def test_a_failed_write_is_reported(self):
        with open("/dev/full", "wb") as full:
            done = subprocess.run([PROGRAM, SAMPLE], stdout=full, stderr=subprocess.PIPE)
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"cannot write the output", done.stderr)


class Options(unittest.TestCase):
    def test_help(self):
        status, output, _ = run("--help")
        self.assertEqual(status, 0)
        self.assertIn("usage: graft-simplify", output)

    def test_mistakes(self):
        for arguments in (["--fast"], ["--max-steps"], ["--max-steps", "-1"], ["a", "b"],
                          ["--why", "no-such-rule"]):
            status, output, errors = run(*arguments)
            self.assertEqual((status, output), (2, ""))
            self.assertIn("graft-simplify: ", errors)

    def test_assumptions_hold_for_every_line(self):
        given = b"(min i n)\n(max i 0)\n(max j 0)\n"
        self.assertEqual(run("--assume", "(<= 0 i)", "--assume=(< i n)", given=given),
                         (0, "i\ni\n(max j 0)\n", ""))

    def test_a_bad_assumption_is_a_bad_command_line(self):
        for condition, cause in (("(< i", "column "), ("(+ i 1)", "an integer, not a condition"),
                                 ("(< i true)", "needs an integer"), ("", "column 1"),
                                 ("(< i 0)\t(< j 0)", "a tab"), ("(< i 0);(< j 0)", "a ';'")):
            status, output, errors = run("--assume", condition, given=b"i\n")
            self.assertEqual((status, output), (2, ""))
            self.assertIn(cause, errors)

    def test_stats(self):
        _, output, errors = run("--stats", given=b"(+ a 0)\n(let b 2 (* a b))\n")
        self.assertEqual(output, "a\n(* a 2)\n")
        self.assertRegex(errors, r"2 expressions, 8 nodes in, 4 nodes out, .* ms simplifying\n")

    def test_max_steps(self):
        given = b"(* (+ a 0) 1)\n"
        self.assertEqual(run("--max-steps", "0", given=given)[1], "(* (+ a 0) 1)\n")
        self.assertEqual(run("--max-steps=1", given=given), (
            0, "(* a 1)\n", "<stdin>:1:1: stopped after 1 rewrite; last rules: add-zero\n"))
        self.assertEqual(run("--max-steps=2", given=given), (0, "a\n", ""))

    def test_search(self):
        given = b"(+ (* (/ (- n 1) 32) 32) 32)\n"
        self.assertEqual(run(given=given)[1], "(+ (* (/ (+ n -1) 32) 32) 32)\n")
        self.assertEqual(run("--search", given=given), (0, "(* (/ (+ n 31) 32) 32)\n", ""))
        self.assertEqual(run("--search", "--max-steps=0", given=given)[1], given.decode())

    def test_search_under_an_assumption(self):
        given = b"(min (min (min (min i a) b) c) n)\n"
        self.assertEqual(run("--search", given=given)[1], given.decode())
        self.assertEqual(run("--assume", "(< i n)", given=given)[1], given.decode())
        self.assertEqual(run("--search", "--assume", "(< i n)", given=given),
                         (0, "(min (min (min i a) b) c)\n", ""))

    def test_trace(self):
        status, output, errors = run("--trace", given=b"(* (+ a 0) 1)\n")
        self.assertEqual((status, output), (0, "a\n"))
        self.assertEqual(re.sub(r":\d+", "", errors).splitlines(), [
            "add-zero (constants.hpp): (+ a 0) -> a", "mul-one (constants.hpp): (* a 1) -> a"])

    def test_reports_on_a_shared_term_stay_small(self):
        given = b"(let t (* t t) " * 60 + b"(/ (+ t 0) 4)" + b")" * 60
        status, output, errors = run("--trace", "--why", "div-twice", given=given)
        self.assertEqual(status, 0)
        self.assertLess(len(output + errors), 10 * len(given))

    def test_coverage(self):
        errors = run("--coverage", given=b"(+ a 0)\n(- b 0)\n")[2]
        self.assertIn("2\tadd-zero\n", errors)
        self.assertIn("never\tmul-one\n", errors)
        self.assertGreaterEqual(int(re.findall(r"1 of (\d+) rules fired", errors)[0]), 150)

    def test_why(self):
        errors = run("--why", "div-twice", given=b"(/ (/ a 2) 3)\n(/ (/ a 2) -3)\n")[2]
        fired, refused = errors.splitlines()
        self.assertEqual(fired, "<stdin>:1:1: div-twice fired 1 time")
        self.assertRegex(refused, r"^<stdin>:2:1: in the input: .*guard")

    def test_dot(self):
        status, output, _ = run("--dot")
        self.assertEqual(status, 0)
        self.assertRegex(output, r"(?s)^digraph .*add-zero.*\}\n$")

    def test_verify(self):
        status, output, errors = run("--verify")
        self.assertEqual(status, 0, output + errors)
        passed, proved, refuted, unknown = map(int, re.findall(
            r"(\d+) passed, (\d+) proved, (\d+) refuted, (\d+) unknown\n$", output)[0])
        total = passed + proved + unknown
        self.assertEqual(refuted, 0)
        self.assertGreaterEqual(passed + proved, 0.98 * total, output)
        # Only a rule on a list or a chain passes without a proof for every length.
        self.assertEqual(output.count(": passed: for rests"), passed, output)
        self.assertEqual(output.count("it holds for all values"), unknown, output)
        # The rules of --search are not meant to.
        source = (SAMPLE.parent / "rules" / "searching.hpp").read_text()
        ending = total - source.count('rule<"') - 2 * source.count('both_ways<"')
        self.assertIn(f"{ending} of {ending} rules are proved to terminate", output)


if __name__ == "__main__":
    unittest.main()
