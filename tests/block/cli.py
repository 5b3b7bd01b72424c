"""Tests graft-blocks from the outside: cli.py PROGRAM SAMPLES_FOLDER."""

import subprocess
import sys
import unittest
from pathlib import Path

PROGRAM, SAMPLES = sys.argv[1], Path(sys.argv[2])
LOOPS, MEMORY = SAMPLES / "loops.blocks", SAMPLES / "memory.blocks"
EFFECTS = SAMPLES / "effects.blocks"
SMALL = "def f(x, y, z) {\n  a = x + y\n  b = a * 2\n  yield b\n}\n"


def run(*words, text=""):
    done = subprocess.run(
        [PROGRAM, *map(str, words)], input=text.encode(), capture_output=True, check=False
    )
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def nested(depth):
    opening = "".join(f"r{i} = if c {{\n" for i in range(depth - 1))
    closing = "".join(f"}} else {{ yield 0 }} yield r{i}\n" for i in reversed(range(depth - 1)))
    return f"def f(c: bool) {{\n{opening}yield 1\n{closing}}}\n"


class CommandLine(unittest.TestCase):
    def test_the_output_parses_is_simple_and_means_the_same(self):
        for sample, options, arguments, values in [
            (LOOPS, [], ["n=4", "xs=[3,1,4,1]", "j=2", "d=2"], "103\n[1, 3, 0]\n"),
            (LOOPS, [], ["n=0", "xs=[]", "j=-1", "d=0"], "0\n[0, 0, 0]\n"),
            (MEMORY, ["--memory"], ["w=2", "flags=[true,false]", "n=3"], "[3, 21]\n"),
            (EFFECTS, [], ["n=3", "base=10", "verbose=true"], "0\n10\n30\n30\n"),
            (EFFECTS, [], ["n=3", "base=10", "verbose=false"], "30\n"),
        ]:
            simple = run(sample, *options)[1]
            self.assertEqual(run(*options, text=simple), (0, simple, ""))
            self.assertEqual(run(sample, "--run", *arguments), (0, values, ""))
            self.assertEqual(run("--run", *arguments, text=simple), (0, values, ""))

    def test_the_function_to_run_can_be_named(self):
        two = "def f(x) { yield x }\ndef g(x) { y = x + 1\n yield y }\n"
        self.assertEqual(run("--run", "--function", "f", "x=1", text=two), (0, "1\n", ""))
        self.assertEqual(run("--run", "--function", "g", "x=1", text=two), (0, "2\n", ""))

    def test_memory_rules_need_their_option(self):
        self.assertIn("= copy a", run(MEMORY, "--memory")[1])
        self.assertNotIn("= copy a", run(MEMORY)[1])

    def test_dependencies(self):
        listed = "def f\n  a: {x, y}\n  b: {x, y, a}\n  result 1: {x, y, a, b}\n"
        self.assertEqual(run("--deps", text=SMALL), (0, listed, ""))
        drawn = run("--dot", text=SMALL)[1]
        self.assertTrue(drawn.startswith("digraph"))
        self.assertEqual(drawn.count("->"), 4)

    def test_trace_and_budget(self):
        status, _, log = run(LOOPS, "--trace", "--max-steps", 2)
        self.assertEqual(status, 0)
        self.assertEqual(log.count(" -> "), 2)
        self.assertIn("stopped after 2 steps", log)

    def test_the_step_limit(self):
        endless = "def f() {\n  print(7)\n  r = loop(c = true) while c { yield c }\n  yield r\n}"
        refusal = "<stdin>:3:3: the run takes more than 50 steps; --run-steps allows more\n"
        self.assertEqual(run("--run", "--run-steps", 50, text=endless), (1, "7\n", refusal))
        counted = run("--run", "--count-steps", "--run-steps=3", "x=1", "y=2", "z=3", text=SMALL)
        self.assertEqual(counted, (0, "6\n", "graft-blocks: ran 3 steps\n"))
        self.assertEqual(run("--run-steps", 50, text=SMALL)[:2], (2, ""))

    def test_files_as_editors_save_them(self):
        saved = "\ufeff\r\n" + SMALL.replace("\n", "\r\n").rstrip()
        self.assertEqual(run(text=saved), (0, SMALL, ""))

    def test_errors(self):
        unscoped = SMALL.replace("a * 2", "q * 2")
        self.assertEqual(run(text=unscoped), (1, "", "<stdin>:3:7: 'q' is not in scope\n"))
        failing = run("--run", "x=1", "y=-1", "z=0", text=SMALL.replace("a * 2", "2 / a"))
        self.assertEqual(failing, (1, "", "<stdin>:3:3: division by zero\n"))
        self.assertEqual(run(SAMPLES / "absent.blocks")[0], 1)
        for words in (["--nope"], ["--run", "x=1"], ["--run", "x=1", "y=[2]", "z=3"]):
            self.assertEqual(run(*words, text=SMALL)[:2], (2, ""))

    def test_the_limit_on_dimensions(self):
        refusal = "<stdin>:1:7: an array may have 32 dimensions\n"
        self.assertEqual(run(text=f"def f(a: i64{'[]' * 33}) {{ yield a }}"), (1, "", refusal))

    def test_the_nesting_limit(self):
        self.assertEqual(run("--simplify", "--run", "c=true", text=nested(256)), (0, "1\n", ""))
        refusal = "<stdin>:257:13: blocks are nested more than 256 deep\n"
        for depth in (257, 100_000):
            self.assertEqual(run(text=nested(depth)), (1, "", refusal))


unittest.main(argv=sys.argv[:1])
