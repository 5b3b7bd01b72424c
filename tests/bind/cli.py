"""Runs graft-lambda as its users do."""

import subprocess
import sys
import unittest

PROGRAM = sys.argv.pop(1)

CHURCH = r"""let zero = \f.\x.x;   -- numerals
    next = \n.\f.\x.f (n f x);

    two = next (next zero);
    power = \m.\n.n m
in
  power two (next
     two) g y
"""


def run(text, *options):
    data = text if isinstance(text, bytes) else text.encode()
    done = subprocess.run([PROGRAM, *options], input=data, capture_output=True, check=False)
    return done.stdout.decode().splitlines(), done.stderr.decode().splitlines(), done.returncode


class Lambda(unittest.TestCase):
    def test_normal_forms(self):
        for term, expected in [
            (r"(\x.x) y", "y"),
            (r"(\x.\y.x y) y", r"\y'1.y y'1"),
            (r"(\x.\y.x y y'1) y", r"\y'2.y y'2 y'1"),
            (r"\x.(\x.x) x (a b) \z.z", r"\x.x (a b) (\z.z)"),
            (r"(\x.\y.y) ((\x.x x x) (\x.x x x)) z", "z"),
            (r"(\x.\y.y) ((\x.x x) (\x.x x)) z", "z"),
            ("let a = b; a = a a; in a", "b b"),
            ("let a = let b = c in b in a", "c"),
            ("(\u03bbx.x) letter", "letter"),
        ]:
            self.assertEqual(run(term), ([expected], [], 0), term)

    def test_a_let_spans_lines(self):
        self.assertEqual(run(CHURCH + "z"), (["g (" * 7 + "g y" + ")" * 7, "z"], [], 0))

    def test_many_names(self):
        binders = "".join(f"\\v{i}." for i in range(70))
        self.assertEqual(
            run(binders + r"(\a.\v69.a v68 v69) v69"),
            ([binders + r"\v69'1.v69 v68 v69'1"], [], 0),
        )

    def test_line_ends_and_comments(self):
        text = b"\xef\xbb\xbf-- first\r\n\r\n  a\tb  -- second\r\nlet a = b\r\nin a"
        self.assertEqual(run(text), (["a b", "b"], [], 0))
        self.assertEqual(run(""), ([], [], 0))

    def test_a_bad_term_costs_only_itself(self):
        for term, message in [
            ("(a b", "1:5: expected ')', not the end of the line"),
            ("a b)", "1:4: expected the end of the line, not ')'"),
            ("()", "1:2: expected a term, not ')'"),
            (r"\x y.x", "1:4: expected '.', not 'y'"),
            (r"\x.", "1:4: expected a term, not the end of the line"),
            ("a + b", r"1:3: expected a name, '\', '(' or 'let', not '+'"),
            ("let a = b;\n  in = c\n", "2:6: expected a name, '\\', '(' or 'let', not '='"),
            ("let a = b", "1:10: expected ';' or 'in', not the end of the line"),
        ]:
            self.assertEqual(run(term + "\nc\nd"), (["?", "c", "d"], ["<stdin>:" + message], 1))

    def test_a_refused_character_is_shown_whole(self):
        for given, shown in [
            ("\u00e9\u00e8".encode(), "'\u00e9' (U+00E9)"),
            ("\u2192".encode(), "'\u2192' (U+2192)"),
            ("\U0001d706".encode(), "'\U0001d706' (U+1D706)"),
            ("\u00a0".encode(), r"'\u00A0'"),
            ("\u202e".encode(), r"'\u202E'"),
            (b"\x1b", r"'\x1B'"),
            (b"\xe9t", r"'\xE9' (invalid UTF-8)"),  # Latin-1
            (b"\xe2\x86", r"'\xE2' (invalid UTF-8)"),  # cut short
            (b"\xc0\xa8", r"'\xC0' (invalid UTF-8)"),  # an overlong '('
            (b"\xed\xa0\x80", r"'\xED' (invalid UTF-8)"),  # a surrogate
        ]:
            message = r"<stdin>:1:3: expected a name, '\', '(' or 'let', not " + shown
            self.assertEqual(run(b"a " + given + b"\nb"), (["?", "b"], [message], 1))

    def test_step_limit(self):
        for term in [r"(\x.x x) (\x.x x)", r"f ((\x.x x x) (\x.x x x))"]:
            out, errors, status = run("a\n" + term + "\nb", "--max-steps", "50")
            self.assertEqual((out, status), (["a", "?", "b"], 1))
            self.assertIn("<stdin>:2:1: no normal form within the limit of 50 steps", errors[0])
        self.assertEqual(run(r"(\x.x) ((\x.x) a)", "--max-steps=2")[0], ["a"])
        self.assertEqual(run(r"(\x.x) ((\x.x) a)", "--max-steps=1")[0], ["?"])

    def test_depth(self):
        depth = 50_000
        body = "f (" * depth + "f x" + ")" * depth
        self.assertEqual(run(rf"(\f.{body}) g"), ([body.replace("f", "g")], [], 0))

    def test_usage(self):
        self.assertEqual(run("", "--max-steps", "many")[2], 2)
        self.assertIn("usage: graft-lambda", run("", "--help")[0][0])
        _, errors, status = run("", "no-such-file.lam")
        self.assertEqual(status, 1)
        self.assertIn("no-such-file.lam", errors[0])


if __name__ == "__main__":
    unittest.main()
