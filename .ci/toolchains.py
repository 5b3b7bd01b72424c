"""Builds and runs the README's program, the tutorial and the core tests with a current toolchain.

usage: toolchains.py FOLDER TOOLCHAIN STANDARD, as in: toolchains.py build-new gcc c++23

micromamba installs the toolchain from conda-forge into FOLDER, unless it is there already.
"""

import fcntl
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
STRICT_WARNINGS = "-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror"
STANDARDS = ("c++20", "c++23")
PAGES = {"readme": "README.md", "tutorial": "docs/tutorial.md"}


class Toolchain(NamedTuple):
    packages: str  # pinned, so that a new release cannot fail a change that did nothing wrong
    compiler: str
    catch2: int  # its major version
    flags: str = ""


# This Boost is only a folder of headers, so both build systems' search for one is tested too.
SHARED_PACKAGES = "libboost-headers=1.91 cmake=4.4"
TOOLCHAINS = {
    "gcc": Toolchain("gxx_linux-64=16", "x86_64-conda-linux-gnu-g++", catch2=3),
    # The packaged Catch2 v3 is a library built with libstdc++, and cannot link with libc++.
    "clang": Toolchain("clangxx=22 libcxx-devel=22", "clang++", catch2=2, flags="-stdlib=libc++"),
}


def install(toolchain: Toolchain, prefix: Path) -> None:
    # The checks of several standards share a prefix, and may start at the same time.
    with (prefix.parent / "install.lock").open("w", encoding="utf-8") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / "bin" / toolchain.compiler).exists():
            create = ["micromamba", "create", "-q", "-y", "-p", str(prefix)]
            channel = ["--override-channels", "-c", "conda-forge"]
            packages = f"{toolchain.packages} catch2={toolchain.catch2} {SHARED_PACKAGES}".split()
            subprocess.run([*create, *channel, *packages], check=True)


def environment(toolchain: Toolchain, prefix: Path) -> dict[str, str]:
    return os.environ | {
        "CXX": str(prefix / "bin" / toolchain.compiler),
        # As system headers, Boost and Catch2 are not held to our warnings.
        "CXXFLAGS": f"{toolchain.flags} {STRICT_WARNINGS} -isystem {prefix}/include",
        "LDFLAGS": f"{toolchain.flags} -Wl,-rpath,{prefix}/lib",
        "BOOST_ROOT": str(prefix),
        "PKG_CONFIG_LIBDIR": str(prefix / "share" / "pkgconfig"),
    }


def cmake_project(folder: Path, standard: str, catch2: int) -> list[str]:
    """Writes a project that takes graft as a user would, and returns the names of its programs."""
    lines = [
        "cmake_minimum_required(VERSION 4.0)",
        "project(pages CXX)",
        f"set(CMAKE_CXX_STANDARD {standard.removeprefix('c++')})",
        "set(CMAKE_CXX_SCAN_FOR_MODULES OFF)",
        # Otherwise graft's headers would be system headers, which never warn.
        "set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)",
        f'add_subdirectory("{ROOT}" graft)',
    ]
    for name, page in PAGES.items():
        extract = [sys.executable, "-B", str(ROOT / "tests" / "docs" / "extract.py")]
        subprocess.run([*extract, ROOT / page, folder / f"{name}.cpp"], check=True)
        lines.append(f"add_executable({name} {name}.cpp)")
        lines.append(f"target_link_libraries({name} PRIVATE graft::graft)")
    programs = list(PAGES)
    # The core tests leave out the matchers, and the other builds of CI have only Catch2 v2.
    if catch2 == 3:
        programs.append("matchers")
        lines += [
            "find_package(Catch2 3 REQUIRED)",
            f'add_executable(matchers "{ROOT}/tests/check/matchers.cpp")',
            f'target_include_directories(matchers PRIVATE "{ROOT}/tests")',
            "target_link_libraries(matchers PRIVATE graft::graft Catch2::Catch2WithMain)",
        ]
    (folder / "CMakeLists.txt").write_text("\n".join(lines), encoding="utf-8")
    return programs


def run_programs(folder: Path, programs: list[str], prefix: Path, env: dict[str, str]) -> None:
    cmake, build = prefix / "bin" / "cmake", folder / "programs"
    configure = ["-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}", "-Werror=author", "-Werror=deprecated"]
    subprocess.run([cmake, *configure, "-S", folder, "-B", build], env=env, check=True)
    # One job at a time: other checks run beside this one.
    subprocess.run([cmake, "--build", build, "-j1"], env=env, check=True)
    for name in programs:
        subprocess.run([build / name], check=True)


def run_core_tests(folder: Path, standard: str, env: dict[str, str]) -> None:
    # The standard is a flag, because Meson 1.0 does not know C++23 for every compiler.
    # Catch2 v2's macros use __COUNTER__, which clang calls an extension; g++ ignores that flag.
    env = env | {"CXXFLAGS": f"{env['CXXFLAGS']} -std={standard} -Wno-c2y-extensions"}
    script = ROOT / "tests" / "package" / "core_tests.py"
    command = [sys.executable, "-B", str(script), str(folder / "core"), "-Dcpp_std=none"]
    subprocess.run(command, env=env, check=True)


def main(folder: Path, name: str, standard: str) -> None:
    toolchain, prefix, work = TOOLCHAINS[name], folder / name, folder / f"{name}-{standard}"
    work.mkdir(parents=True)
    install(toolchain, prefix)
    env = environment(toolchain, prefix)
    run_programs(work, cmake_project(work, standard, toolchain.catch2), prefix, env)
    run_core_tests(work, standard, env)


if __name__ == "__main__":
    if len(sys.argv) != 4 or sys.argv[2] not in TOOLCHAINS or sys.argv[3] not in STANDARDS:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), sys.argv[2], sys.argv[3])
