"""Runs the plugin in opt on IR that clang makes from C. Arguments: plugin, clang, opt, lli."""

import re
import subprocess
import sys
import unittest
from pathlib import Path

PLUGIN, CLANG, OPT, LLI = sys.argv[1:5]
PROGRAMS = sorted((Path(__file__).parent / "programs").glob("*.c"))
UNOPTIMISED = ["-O1", "-Xclang", "-disable-llvm-passes"]
# Puts variables in registers and makes selects, but leaves the arithmetic to the plugin.
TIDY = "function(sroa),cgscc(inline),function(simplifycfg,early-cse)"


def run(command, text=None, check=True):
    done = subprocess.run(command, input=text, capture_output=True, text=True, timeout=120)
    if check and done.returncode != 0:
        raise AssertionError(f"{command} failed:\n{done.stderr}")
    return done


def compile_c(program, flags):
    return run([CLANG, *flags, "-S", "-emit-llvm", "-o", "-", program]).stdout


def opt(passes, module, *more, check=True):
    options = [f"-load-pass-plugin={PLUGIN}", f"-passes={passes}", "-verify-each", "-S"]
    return run([OPT, *options, *more], module, check)


def printed(module):
    return run([LLI, "-O0"], module).stdout


def fired(done):
    return [line.split(": ")[1] for line in done.stderr.splitlines()]


def code_of(module):
    """The instructions, without what debug information adds to them."""
    lines = [line for line in module.splitlines() if re.match(r"  (?! *#dbg_)", line)]
    return [re.sub(r",? ![\w.]+ !\d+| #\d+", "", line) for line in lines]


class Programs(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.plain = {program: compile_c(program, [*UNOPTIMISED, "-g"]) for program in PROGRAMS}
        cls.tidy = {program: opt(TIDY, module).stdout for program, module in cls.plain.items()}
        cls.expected = {program: printed(module) for program, module in cls.plain.items()}

    def rewrite_all(self, modules):
        rules = []
        for program, module in modules.items():
            with self.subTest(program=program.name):
                done = opt("graft-peephole<trace>", module)
                self.assertGreater(len(self.expected[program]), 200)
                self.assertEqual(printed(done.stdout), self.expected[program])
                self.assertEqual(fired(opt("graft-peephole<trace>", done.stdout)), [])
                rules += fired(done)
        return rules

    def test_as_the_front_end_writes_them(self):
        self.assertGreater(len(self.rewrite_all(self.plain)), 50)

    def test_in_registers(self):
        # Inlining simplifies a little by itself, so the plainest rules fire only without it.
        promoted = {program: opt("mem2reg", text).stdout for program, text in self.plain.items()}
        rules = self.rewrite_all(self.tidy) + self.rewrite_all(promoted)
        self.assertGreaterEqual(len(set(rules)), 30)

    def test_after_the_whole_optimiser(self):
        self.rewrite_all({program: compile_c(program, ["-O2"]) for program in PROGRAMS})

    def test_before_the_whole_optimiser(self):
        # The optimiser exploits poison and flags, so it shows up one that was wrongly kept.
        for program, module in self.tidy.items():
            optimised = opt("function(graft-peephole),default<O2>", module).stdout
            self.assertEqual(printed(optimised), self.expected[program], program.name)

    def test_debug_information_changes_no_code(self):
        for module in self.tidy.values():
            stripped = run([OPT, "-strip-debug", "-S"], module).stdout
            self.assertEqual(
                code_of(opt("graft-peephole", module).stdout),
                code_of(opt("graft-peephole", stripped).stdout),
            )


class Options(unittest.TestCase):
    MODULE = """define i8 @f(i8 %p) {
      %a = add i8 %p, 0
      %b = mul i8 %a, 4
      ret i8 %b
    }"""

    def test_trace(self):
        self.assertEqual(opt("graft-peephole", self.MODULE).stderr, "")
        traced = opt("graft-peephole<trace>", self.MODULE)
        self.assertEqual(traced.stderr, "f: neutral-zero\nf: times-power\n")
        self.assertIn("%b = shl i8 %p, 2", traced.stdout)

    def test_max_steps(self):
        done = opt("graft-peephole<max-steps=1;trace>", self.MODULE)
        self.assertEqual(fired(done), ["neutral-zero"])
        self.assertIn("%b = mul i8 %p, 4", done.stdout)

    def test_the_printed_pipeline_reads_back(self):
        for options in ["", "<trace>", "<max-steps=0>", "<trace;max-steps=7>"]:
            pipeline = f"function(graft-peephole{options})"
            done = opt(pipeline, self.MODULE, "-print-pipeline-passes", "-disable-verify")
            self.assertEqual(done.stdout.split(",print")[0].strip(), pipeline)

    def test_print_after(self):
        done = opt("graft-peephole<max-steps=5>", self.MODULE, "-print-after=graft-peephole")
        self.assertIn("IR Dump After graft-peephole on f", done.stderr)
        self.assertIn("%b = shl i8 %p, 2", done.stderr)

    def test_assumptions_reach_value_tracking(self):
        module = """define i16 @f(i8 %p) {
          %c = icmp sgt i8 %p, 0
          call void @llvm.assume(i1 %c)
          %r = sext i8 %p to i16
          ret i16 %r
        }"""
        self.assertIn("zext nneg", opt("graft-peephole", module).stdout)
        self.assertIn("sext", opt("graft-peephole", module.replace("sgt", "ne")).stdout)

    def test_bad_options(self):
        for option in ["loud", "max-steps=", "max-steps=-1", "max-steps=2x"]:
            done = opt(f"graft-peephole<{option}>", self.MODULE, check=False)
            self.assertNotEqual(done.returncode, 0)
            self.assertIn(f"bad option '{option}'", done.stderr)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1] + sys.argv[5:])
