"""The checks beyond the tests, each a shell command: packages, lint, limits and threads."""

import json
import os
import subprocess
from pathlib import Path
from typing import Iterator, NamedTuple

from head_starts import HEAD_STARTS, head_start_for
from toolchains import STANDARDS, STRICT_WARNINGS, TOOLCHAINS

# The library and the examples are held to more warnings than tests and benchmarks.
STRICT = "-std=c++20 -Wall -Wextra -Wpedantic -Werror"
STRICTEST = f"-std=c++20 {STRICT_WARNINGS} -Iinclude"
WARNINGS = f"{STRICT} -Iinclude"
BARE = "-fno-exceptions -fno-rtti"
PEERS = "-isystem /usr/include/halide14 -isystem /usr/lib/llvm-19/include"
ALONE = f"{STRICTEST} -Winvalid-pch {PEERS} {BARE}"
COMPILERS = ("g++", "clang++-19")
# A template warns only when it is instantiated. Between them, these use every folder.
USERS = (
    "examples/algebra/normaliser.cpp",
    "examples/blocks/simplifier.cpp",
    "examples/graph/passes.cpp",
    "examples/lambda/reducer.cpp",
    "examples/lower/selection.cpp",
    "examples/query/rule_tests.cpp",
    "examples/simplify/assuming.cpp",
    "examples/simplify/saturating.cpp",
)


class Check(NamedTuple):
    name: str
    command: str
    needs: str | None = None  # a program without which the check is skipped


def files(*patterns: str) -> list[str]:
    listed = subprocess.run(
        ["git", "ls-files", *patterns], capture_output=True, text=True, check=True
    )
    return listed.stdout.split()


def headers() -> list[str]:
    return [name.removeprefix("include/") for name in files("include/*.hpp")]


def header_preparations(build: Path) -> Iterator[Check]:
    for name in sorted(set(filter(None, map(head_start_for, headers())))):
        includes = " ".join(f"'#include <{own}>'" for own in HEAD_STARTS[name])
        source = f"{build}/{name}.hpp"
        flags = f"{ALONE} -x c++-header {source}"
        yield Check(
            f"the precompiled header {name}",
            f"printf '%s\\n' {includes} > {source} && g++ {flags} -o {source}.gch"
            f" && clang++-19 {flags} -fpch-instantiate-templates -o {source}.pch",
        )


def header_checks(build: Path) -> Iterator[Check]:
    for header in headers():
        name = head_start_for(header)
        ways = (f"-include {build}/{name}.hpp", f"-include-pch {build}/{name}.hpp.pch")
        for compiler, precompiled in zip(COMPILERS, ways):
            flags = f"{ALONE} {precompiled if name else ''} -fsyntax-only -x c++"
            source = f"echo '#include <{header}>'"
            yield Check(f"{header} alone with {compiler}", f"{source} | {compiler} {flags} -")


def tidy_preparations(build: Path) -> Iterator[Check]:
    options = (
        "-Dtests=true -Dbenchmarks=true -Dunity=on -Dunity_size=100"
        " -Dwerror=true -Dhalide=enabled -Dllvm=enabled -Dmlir=enabled -Dz3=enabled -Dgmp=enabled"
    )
    generated = f"ninja -C {build} -t targets rule CUSTOM_COMMAND | grep '[.][ch]pp$'"
    yield Check(
        "the commands and the generated sources for clang-tidy",
        f"CXX=clang++-19 meson setup {build} {options} && ninja -C {build} $({generated})",
    )
    yield Check(
        "the plugin for clang-tidy",
        f"clang++-19 {STRICT} {PEERS} -O1 -shared -fPIC .ci/tidy_scope.cpp -o {build}/scope.so",
    )


def tidy(build: Path) -> str:
    return f"clang-tidy-19 --quiet --config-file=.clang-tidy --load={build}/scope.so"


def planted_faults(build: Path, name: str, environment: str, mark: str) -> Check:
    """clang-tidy must report just the lines that have the mark."""
    source, lines = ".ci/tidy_faults.cpp", build / name
    run = f"{environment} {tidy(build)} {source} -- -std=c++20"
    found = f"{run} | grep ': error: ' | cut -d: -f2 | uniq"
    marked = f"grep -n '{mark}' {source} | cut -d: -f1"
    return Check(
        f"clang-tidy finds {name} with its plugin loaded",
        f"{found} > {lines} && test -s {lines} && {marked} | diff - {lines}",
    )


def tidy_checks(build: Path) -> Iterator[Check]:
    commands = json.loads((build / "compile_commands.json").read_text(encoding="utf-8"))
    sources = {os.path.normpath(build / entry["file"]) for entry in commands}
    # The library as written is checked once, and elsewhere only as it is instantiated.
    library = build / "library.cpp"
    library.write_text("".join(f"#include <{name}>\n" for name in headers()), encoding="utf-8")
    yield Check("clang-tidy on the library", f"{tidy(build)} {library} -- {WARNINGS} {PEERS}")
    # Merged sources include .cpp files.
    options = f"--checks=-bugprone-suspicious-include -p {build}"
    # The programs in the docs are generated, and are not built here.
    for source in sorted(source for source in sources if "/tests/docs/" not in source):
        command = f"TIDY_CHECKED_ELSEWHERE=/include/graft/ {tidy(build)} {options} {source}"
        yield Check(f"clang-tidy {source}", command)
    # Meson does not build these. The other hosts need the headers of another compiler.
    for source in ("tests/hosts/qt.cpp", "tests/hosts/standard_forms.cpp"):
        yield Check(f"clang-tidy {source}", f"{tidy(build)} {source} -- {WARNINGS}")
    yield Check("clang-tidy on its plugin", f"{tidy(build)} .ci/tidy_scope.cpp -- {STRICT} {PEERS}")
    yield planted_faults(build, "faults", "", mark="// fault")
    elsewhere = "TIDY_CHECKED_ELSEWHERE=tidy_faults"
    yield planted_faults(build, "instantiated-faults", elsewhere, mark="// fault if instantiated")


def single_header_checks(build: Path) -> Iterator[Check]:
    yield Check(
        "the core tests against the single header",
        f"CXX=clang++-19 CXX_LD=lld python3 -B tests/package/core_tests.py {build}/single"
        " --single-header",
    )
    yield Check("the single header is up to date", "python3 -B tools/amalgamate.py --check")
    flags = f"{STRICT} -Isingle_include"
    first, second = "tests/package/first.cpp", "tests/package/second.cpp"
    for compiler in COMPILERS:
        program = build / f"linked-{compiler}"
        yield Check(
            f"two files with the single header link and run, with {compiler} {BARE}",
            f"{compiler} {flags} {BARE} {first} {second} -o {program} && {program}",
        )
        parts = ("CATCH2", "HALIDE", "LLVM", "MLIR", "WRAPPING")
        libraries = " ".join([PEERS, *(f"-DGRAFT_WITH_{part}" for part in parts)])
        yield Check(
            f"every part of the single header with {compiler}",
            f"{compiler} {flags} {libraries} -fsyntax-only {second}",
        )
    yield Check("clang-tidy on the single header", f"{tidy(build)} {first} -- {flags}")


def toolchain_checks(build: Path) -> Iterator[Check]:
    for standard in STANDARDS:
        for name in TOOLCHAINS:
            yield Check(
                f"the current toolchain of {name}, as {standard}",
                f"python3 -B .ci/toolchains.py {build}/toolchains {name} {standard}",
                needs="micromamba",
            )


def warning_checks() -> Iterator[Check]:
    # Only clang warns of a change of sign, and only a 32-bit target of what is lost in `size_t`.
    for compiler in ("g++ -m32", "clang++-19"):
        for source in USERS:
            yield Check(
                f"the strictest warnings of {compiler} on {source}",
                f"{compiler} {STRICTEST} -Iexamples -fsyntax-only {source}",
            )


def host_checks(build: Path) -> Iterator[Check]:
    """After the headers of other programs, and without the compiler's builtins."""
    # Of /usr/include, a compiler for Windows may see only Boost.
    boost = f"mkdir -p {build}/boost && ln -sfT /usr/include/boost {build}/boost/boost"
    mingw = f"x86_64-w64-mingw32-g++-posix -isystem {build}/boost -fsyntax-only"
    errors = build / "min-max-errors"
    yield Check(
        "hosts: windows.h, with NOMINMAX and without",
        f"{boost} && {mingw} {STRICTEST} -DNOMINMAX tests/hosts/windows.cpp"
        " && for headers in include single_include; do"
        f" {mingw} {STRICT} -I$headers tests/hosts/windows_min_max.cpp 2>&1 | grep 'error:'"
        f" | tee {errors}; test $(wc -l < {errors}) = 1 && grep -q NOMINMAX {errors} || exit 1;"
        " done",
    )
    plugin = "-isystem $(g++ -print-file-name=plugin)/include"
    yield Check(
        "hosts: a plugin for GCC",
        f"g++ {STRICTEST} {BARE} {plugin} -fsyntax-only tests/hosts/gcc_plugin.cpp",
    )
    yield Check("hosts: Qt's keywords", f"clang++-19 {STRICTEST} -fsyntax-only tests/hosts/qt.cpp")
    program = build / "standard-forms"
    yield Check(
        "hosts: the standard forms of builtins and attributes",
        f"clang++-19 {STRICTEST} -fsanitize=undefined -fno-sanitize-recover=all"
        f" tests/hosts/standard_forms.cpp -o {program} && {program}",
    )
    uses = "__builtin_|__attribute__|__asm__|gnu::|clang::|pragma GCC|_Pragma"
    yield Check(
        "hosts: builtins and attributes are only in config.hpp",
        f"! git grep -nE '{uses}' -- include ':!include/graft/ir/detail/config.hpp'",
    )


def consumer_checks() -> Iterator[Check]:
    consumers = "python3 -B tests/package/consumers.py"
    for way in subprocess.check_output(f"{consumers} --list", shell=True, text=True).split():
        yield Check(f"taking the library: {way}", f"{consumers} {way}")


def preparations(build: Path) -> Iterator[Check]:
    """These must pass, one after another, before the others can run."""
    yield from tidy_preparations(build)
    yield from header_preparations(build)


def all_checks(build: Path) -> Iterator[Check]:
    """The slowest come first."""
    yield from toolchain_checks(build)
    yield from single_header_checks(build)
    yield from tidy_checks(build)
    yield from consumer_checks()
    yield from host_checks(build)
    yield from warning_checks()
    for compiler in COMPILERS:
        folder = build / f"thousand-{compiler}"
        yield Check(
            f"1,000 rules within the limits of {compiler}",
            f"mkdir {folder}"
            f" && python3 -B benchmarks/core/generate_rules.py 1000 {folder}/generated_rules.hpp"
            f" && {compiler} {WARNINGS} -I{folder} -fsyntax-only benchmarks/core/rules.cpp",
        )
    yield Check(
        "the drivers when optimised, which the test builds are not",
        f"g++ {WARNINGS} -Itests -O2 tests/rewrite/speed_or_size.cpp -c -o {build}/optimised.o"
        f" && g++ {STRICT} {build}/optimised.o -Itests tests/support/main.cpp -o {build}/optimised"
        f" && {build}/optimised",
    )
    yield Check(
        "rule tests at compile time under g++'s sanitizers, which refuse to compare addresses",
        f"g++ {WARNINGS} -Iexamples -fsanitize=address,undefined"
        " -fsyntax-only examples/query/rule_tests.cpp tests/compatibility/1.1/lists.cpp",
    )
    yield Check(
        "two threads under ThreadSanitizer",
        f"clang++-19 {WARNINGS} -Itests -fsanitize=thread tests/rewrite/threads.cpp"
        f" -o {build}/threads && {build}/threads",
    )
    yield from header_checks(build)
    python = [*files("*.py"), "tools/bench"]
    typed = [name for name in python if not name.startswith("tests/")]
    # Joining well formatted headers need not give a well formatted one: where clang-format breaks
    # a macro depends on what follows it.
    formatted = files("*.hpp", "*.cpp", ":!single_include")
    yield Check("clang-format", f"clang-format-19 --dry-run -Werror {' '.join(formatted)}")
    yield Check("flake8", f"flake8 {' '.join(python)}")
    yield Check("mypy", f"mypy --cache-dir={build}/mypy {' '.join(typed)}")
    scripts = ".ci/run tests/fuzz/run tools/require tools/run tools/test"
    yield Check("shellcheck", f"shellcheck {scripts}")
