"""Tests of tools/amalgamate.py, on small libraries that the preprocessor then reads."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from snapshot import ROOT

sys.path.insert(0, str(ROOT / "tools"))
from amalgamate import OPT_IN, CannotJoin, single_header  # noqa: E402


def joined(headers, **opt_in):
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "graft").mkdir()
        for name, text in headers.items():
            (Path(folder) / "graft" / f"{name}.hpp").write_bytes(text.encode())
        return single_header(Path(folder), {m: f"graft/{name}.hpp" for m, name in opt_in.items()})


def words(text, *flags):
    command = ["c++", "-E", "-P", "-xc++", *flags, "-"]
    return subprocess.check_output(command, input=text, text=True).split()


class Joining(unittest.TestCase):
    def test_each_header_comes_once_and_after_those_it_needs(self):
        headers = {
            "graft": "#pragma once\n#include <graft/b.hpp>\n#include <graft/a.hpp>\nall",
            "a": "\ufeff#pragma once\r\n#define WORD a\r\nWORD\r\n",
            "b": "#pragma once\n#include <graft/a.hpp>  // WORD\nb WORD\n",
        }
        self.assertEqual(words(joined(headers) * 2), ["a", "b", "a", "all"])

    def test_a_conditional_include_stays_conditional(self):
        text = joined({"graft": "#if defined(NEVER)\n#include <absent.h>\n#endif\nall\n"})
        self.assertEqual(words(text), ["all"])
        self.assertIn("#if defined(NEVER)\n#include <absent.h>\n#endif", text)

    def test_opt_in_parts_come_alone_together_and_later(self):
        headers = {
            "graft": "all",
            "shared": "shared",
            "a": "#include <graft/shared.hpp>\na",
            "b": "#include <graft/shared.hpp>\nb",
            "c": "#include <absent.h>\nc",
        }
        text = joined(headers, A="a", B="b", C="c")
        self.assertEqual(words(text), ["all"])
        self.assertEqual(words(text, "-DB"), ["all", "shared", "b"])
        self.assertEqual(words(text, "-DA", "-DB"), ["all", "shared", "a", "b"])
        self.assertEqual(words(f"{text}#define A\n{text}", "-DB"), ["all", "shared", "b", "a"])

    def test_what_would_change_its_meaning_is_refused(self):
        include = "#include <graft/a.hpp>\n"
        for reason, headers in [
            ("outside #if", {"graft": f"#if 0\n{include}#endif\n", "a": ""}),
            ("before any code", {"graft": f"#define EARLY\n{include}", "a": ""}),
            ("angle brackets", {"graft": '#include "a.hpp"\n', "a": ""}),
            ("cycle", {"graft": include, "a": "#include <graft/graft.hpp>\n"}),
            ("there is no graft/a.hpp", {"graft": include}),
            ("reaches graft/a.hpp", {"graft": "", "a": ""}),
        ]:
            with self.subTest(reason), self.assertRaisesRegex(CannotJoin, reason):
                joined(headers)

    def test_check_mode_fails_on_a_stale_file_and_leaves_it(self):
        with tempfile.TemporaryDirectory() as folder:
            output = Path(folder) / "graft.hpp"

            def status(*options):
                command = [sys.executable, ROOT / "tools" / "amalgamate.py", "--output", output]
                return subprocess.run([*command, *options], capture_output=True).returncode

            self.assertEqual([status("--check"), status(), status("--check")], [1, 0, 0])
            output.write_text("stale")
            self.assertEqual((status("--check"), output.read_text()), (1, "stale"))

    def test_the_manual_lists_every_macro(self):
        page = (ROOT / "docs" / "install.md").read_text(encoding="utf-8")
        for macro, header in OPT_IN.items():
            self.assertIn(f"| `<{header}>` | `{macro}` |", page)


if __name__ == "__main__":
    unittest.main()
