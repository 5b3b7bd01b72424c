"""Runs graft-graph as a user would. The one argument is the program."""

import subprocess
import sys
import unittest
from pathlib import Path

PROGRAM = sys.argv.pop(1)
SAMPLES = Path(__file__).resolve().parents[2] / "examples" / "graph"


def graph(*arguments, text=""):
    done = subprocess.run([PROGRAM, *arguments], input=text.encode(), capture_output=True)
    return done.returncode, done.stdout.decode(), done.stderr.decode()


class Samples(unittest.TestCase):
    def test_every_form_parses_again_and_runs_alike(self):
        runs = {"squares.cps": ("3", "0\n1\n4\nret(5)\n"), "branches.cps": ("12", "ret(24)\n")}
        for name, (inputs, expected) in runs.items():
            for options in [], ["--add-mem"], ["--simplify"], ["--add-mem", "--simplify"]:
                status, printed, errors = graph(*options, SAMPLES / name)
                self.assertEqual((status, errors), (0, ""))
                self.assertEqual(graph(text=printed), (0, printed, ""))
                self.assertEqual(graph("--run", "--inputs", inputs, text=printed)[1], expected)

    def test_help(self):
        self.assertIn("usage: graft-graph", graph("--help")[1])

    def test_options_transform(self):
        text = "export f(x: I32, k: cn(I32)) = k(x * 1);"
        self.assertEqual(graph("--simplify", "--add-mem", text=text)[1],
                         "export f(m: M, x: I32, k: cn(M, I32)) = k(m, x);\n")

    def test_a_drawing_has_each_function_and_edge(self):
        drawing = graph("--dot", text="export f(x: I32) = g(x); g(y: I32) = f(y);")[1]
        self.assertTrue(drawing.startswith("digraph") and drawing.endswith("}\n"))
        self.assertEqual((drawing.count("shape=box"), drawing.count(" -> ")), (2, 8))


class Notation(unittest.TestCase):
    def test_printed_text_is_stable(self):
        text = ("export f(n: Nat, a: [n]F32, i: Idx n, t: (I32, (Bool, Ptr)), g: (I32 -> I32) -> "
                "I32) = k(a[i], -1.5, 3n, 2_5, (1 - (2 - -3)) * t.0, t.1.0, ⊤);\n"
                "k(b: F32, c: F32, d: Nat, e: Idx 5, h: I32, j: Bool, m: M);\n")
        self.assertEqual(graph(text=text), (0, text, ""))

    def test_marks_line_ends_and_comments(self):
        text = "\ufeff// é\r\n\r\nexport f()\r\n  = f(); // end"
        self.assertEqual(graph(text=text), (0, "export f() = f();\n", ""))

    def test_a_long_chain_of_names(self):
        lets = "".join(f"v{i} = print(v{i + 1}, 1);\n" for i in range(5000))
        printed = graph("--add-mem", text=f"export f(k: cn(M)) = k(v0);{lets} v5000 = bot;")[1]
        self.assertEqual(graph("--run", text=printed)[1], "1\n" * 5000 + "k()\n")


class Mistakes(unittest.TestCase):
    def check(self, text, message, *options):
        self.assertEqual(graph(*options, text=text), (1, "", f"<stdin>:{message}\n"))

    def test_malformed(self):
        self.check("", "1:1: no function is exported")
        self.check("export f() = f()", "2:1: expected ';', found the end of the file")
        self.check("export f(m: M) = f(⊥ $);", "1:22: expected ',' or ')', found '$'")
        self.check("export f(x: Int);", "1:13: unknown type 'Int'")
        self.check("export f() = g();", "1:14: unknown name 'g'")
        self.check("export f();\nf();", "2:1: 'f' is defined twice")
        self.check("export f(x: I32, x: M);", "1:21: a second parameter is called 'x'")
        self.check("export f(); a = b; b = a;", "1:24: 'a' depends on itself")
        self.check("export f() -> I32 = 2147483648;",
                   "1:21: '2147483648' is malformed or out of range")
        for deep in "(" * 5000, "1" + "+1" * 5000:
            self.assertIn("levels deep", graph(text="a = " + deep)[2])

    def test_ill_typed(self):
        self.check("export f(x: I32) =\n  f(x, x);", "2:3: the argument has type [2]I32, not I32")
        self.check("export f(x: I32) = x;",
                   "1:20: a continuation must end by calling a continuation")
        self.check("export f(x: I32) = x();", "1:20: a value of type I32 is no function")
        self.check("export f(x: I32) = f((x, x).2);",
                   "1:28: a value of type [2]I32 has no component '2'")
        self.check("export f(x: I32) = (f, f)[x](x);", "1:26: the index has type I32, not Bool")
        self.check("export f(n: Nat, a: [n]I32) = f(3, (1, 2));",
                   "1:31: the argument has type (Nat, [2]I32), not (n: Nat, a: [n]I32)")
        self.check("export f() = g(y); g(y: I32);",
                   "1:8: 'f' uses a parameter of 'g' without being inside it")

    def test_threading_and_running(self):
        self.check("export f(r: cn(I32)) = r(fold(c, 0));\nc(x: I32, k: cn(I32)) = r(x);",
                   "2:1: pinned function 'c' captures a continuation of threaded function 'f'",
                   "--add-mem")
        self.check("export f() = f();", "1:8: the program did not end within the limit of steps",
                   "--run", "--max-steps", "100")

    def test_command_line(self):
        for arguments in ["--bogus"], ["--run", "--dot"], ["--inputs", "1,,2"]:
            self.assertEqual(graph(*arguments)[0], 2)
        self.assertEqual(graph(SAMPLES / "missing.cps")[0], 1)


unittest.main()
