"""Take graft in one of the ways of docs/install.md, outside the checkout, and run its program.

usage: consumers.py WAY | --list
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from workshop import Workshop


def compiled_in(build: Path) -> list[str]:
    commands = json.loads((build / "compile_commands.json").read_text(encoding="utf-8"))
    return [Path(command["file"]).name for command in commands]


def files_in(folder: Path) -> dict[str, bytes]:
    paths = filter(Path.is_file, folder.rglob("*"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def build_and_run(shop: Workshop, heading: str) -> None:
    shop.follow("Installing")
    output = shop.follow(heading)
    assert output.splitlines()[-1] == "p", output
    if (shop.project / "build").exists():
        assert compiled_in(shop.project / "build") == ["main.cpp"]


def install_and_move(shop: Workshop) -> None:
    shop.follow("Installed package")
    assert not compiled_in(shop.project / "build-graft")
    assert files_in(shop.prefix / "include") == files_in(shop.clone / "include")
    shop.prefix = shop.prefix.rename(shop.folder / "moved")


def claim_boost_version(shop: Workshop, version: int) -> None:
    release = f"{version // 100000}_{version // 100 % 1000}"
    text = f'#define BOOST_VERSION {version}\n#define BOOST_LIB_VERSION "{release}"\n'
    (shop.boost / "boost" / "version.hpp").write_text(text, encoding="utf-8")


def single_header(shop: Workshop) -> None:
    shutil.rmtree(shop.clone / "include")
    build_and_run(shop, "Single header")


def wrap(shop: Workshop) -> None:
    build_and_run(shop, "Meson subproject")
    assert (shop.project / "subprojects" / "graft" / ".git").exists()
    assert json.loads(shop.run("meson introspect build --tests")) == []
    assert json.loads(shop.run("meson introspect build --installed")) == {}


def fetch_content(shop: Workshop) -> None:
    build_and_run(shop, "FetchContent")
    shop.run(f"cmake --install build --prefix {shop.prefix}")
    assert not shop.prefix.exists()


def pkg_config(shop: Workshop) -> None:
    install_and_move(shop)
    shutil.rmtree(shop.clone)
    build_and_run(shop, "pkg-config")


def find_package(shop: Workshop) -> None:
    install_and_move(shop)
    shutil.rmtree(shop.clone)
    build_and_run(shop, "find_package")


def cmake_install(shop: Workshop) -> None:
    """The package is Meson's, to the byte, and so has the same version."""
    install_and_move(shop)
    other = shop.folder / "by-cmake"
    shop.run(f"cmake -S {shop.clone} -B build && cmake --install build --prefix {other}")
    expected = files_in(shop.prefix)
    del expected["share/pkgconfig/graft.pc"]
    assert files_in(other) == expected


def boost_folder(shop: Workshop) -> None:
    """Both build systems take a Boost that is only headers, and refuse one that is too old."""
    install_and_move(shop)
    shop.follow("Installing")
    (shop.boost / "boost").mkdir(parents=True)
    configure = {
        "Meson subproject": "meson setup build",
        "FetchContent": "cmake -S . -B build",
        "find_package": f"cmake -S . -B build -DCMAKE_PREFIX_PATH={shop.prefix}",
    }
    for heading, command in configure.items():
        shop.write_files(heading)
        script = f"{shop.commands('Finding Boost')}\nrm -rf build\n{command}"
        claim_boost_version(shop, 107300)
        refused = shop.attempt(script)
        assert refused.returncode != 0 and "1.74 or later" in refused.stdout, refused.stdout
        claim_boost_version(shop, 107400)
        shop.run(script)
        assert str(shop.boost) in (shop.project / "build" / "compile_commands.json").read_text()

    shop.run(f"{shop.commands('Finding Boost')}\nmeson setup build-again {shop.clone}")
    assert str(shop.boost) in shop.run("pkg-config --cflags build-again/meson-private/graft.pc")


def versions(shop: Workshop) -> None:
    """The header, pkg-config and CMake agree, and CMake refuses the requests that it should."""
    install_and_move(shop)
    macros = "GRAFT_VERSION_MAJOR GRAFT_VERSION_MINOR GRAFT_VERSION_PATCH"
    preprocess = f"echo {macros} | c++ -E -P -include {shop.prefix}/include/graft/version.hpp -xc++"
    major, minor, patch = map(int, shop.run(f"{preprocess} -std=c++20 -").split())
    version = f"{major}.{minor}.{patch}"
    assert "graft needs C++20" in shop.attempt(f"{preprocess} -std=c++17 -").stdout
    stated = shop.run(f"pkg-config --modversion {shop.prefix}/share/pkgconfig/graft.pc").strip()
    assert stated == version, f"meson.build says {stated}, and version.hpp says {version}"

    requests = {
        "": True,
        f"{major}": True,
        f"{version} EXACT": True,
        f"{major - 1}.1...{version}": True,
        f"{major}...<{major + 1}": True,
        f"{major - 1}.1": False,
        f"{major - 1}.1...<{version}": False,
        f"{major}.{minor + 1}": False,
        f"{major + 1}": False,
    }
    lines = ["cmake_minimum_required(VERSION 3.19)", "project(app CXX)"]
    for request in requests:
        lines.append(f"find_package(graft {request} QUIET PATHS {shop.prefix} NO_DEFAULT_PATH)")
        lines.append(f'message("[{request}] ${{graft_FOUND}}")')
    (shop.project / "CMakeLists.txt").write_text("\n".join(lines), encoding="utf-8")
    output = shop.run("cmake -S . -B build")
    for request, met in requests.items():
        assert f"[{request}] {int(met)}" in output, f"find_package(graft {request}):\n{output}"


# Each with whether it may see cmake.
WAYS = {
    "single-header": (single_header, False),
    "wrap": (wrap, False),
    "FetchContent": (fetch_content, True),
    "pkg-config": (pkg_config, False),
    "find_package": (find_package, True),
    "cmake-install": (cmake_install, True),
    "boost-folder": (boost_folder, True),
    "versions": (versions, True),
}


def main(arguments: list[str]) -> None:
    if arguments == ["--list"]:
        print(*WAYS)
        return
    if len(arguments) != 1 or arguments[0] not in WAYS:
        sys.exit(__doc__)
    way, with_cmake = WAYS[arguments[0]]
    with tempfile.TemporaryDirectory(prefix="graft-") as folder:
        way(Workshop(Path(folder), with_cmake))


if __name__ == "__main__":
    main(sys.argv[1:])
