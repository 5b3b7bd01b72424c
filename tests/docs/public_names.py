"""The library's public names, as libclang sees them.

Run on its own, it prints them. The arguments are the include folder and more compiler flags.
"""

import ctypes
import ctypes.util
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

# Opt-in headers, and what each cannot be read without.
NEEDS = {
    "adapt/halide.hpp": "Halide.h",
    "adapt/halide_type.hpp": "Halide.h",
    "adapt/llvm.hpp": "llvm/IR/Value.h",
    "adapt/mlir.hpp": "mlir/IR/Value.h",
}

# Headers in these folders are internal, though one may define a public name.
INTERNAL_FOLDERS = {"detail"}

# From clang-c/Index.h.
ENUMERATOR, NAMESPACE, ALIAS, BASE = 7, 22, 36, 44
CLASSES = {2, 3, 4, 5, 31}  # struct, union, class, enum, class template
DATA = {6, 9}  # field, variable
# A variable template is "unexposed", 1. Then functions, aliases, methods and concepts.
DECLARATIONS = CLASSES | DATA | {1, ENUMERATOR, 8, 20, ALIAS, 21, 30, 601, 604}
HIDDEN_ACCESS = {2, 3}
SKIP_FUNCTION_BODIES = 0x40
ERROR = 3

# The compiler calls these, and a user never does.
PROTOCOL = re.compile(r"operator\b.*|await_\w+|promise_type")


class Cursor(ctypes.Structure):
    _fields_ = [("kind", ctypes.c_int), ("extra", ctypes.c_int), ("data", ctypes.c_void_p * 3)]


class Type(ctypes.Structure):
    _fields_ = [("kind", ctypes.c_int), ("data", ctypes.c_void_p * 2)]


class Location(ctypes.Structure):
    _fields_ = [("data", ctypes.c_void_p * 2), ("offset", ctypes.c_uint)]


class String(ctypes.Structure):
    _fields_ = [("data", ctypes.c_void_p), ("flags", ctypes.c_uint)]


class UnsavedFile(ctypes.Structure):
    _fields_ = [("name", ctypes.c_char_p), ("text", ctypes.c_char_p), ("size", ctypes.c_ulong)]


Visitor = ctypes.CFUNCTYPE(ctypes.c_int, Cursor, Cursor, ctypes.c_void_p)


@dataclass
class Declaration:
    headers: set[str] = field(default_factory=set)
    members: set[str] = field(default_factory=set)
    # Otherwise it may have members that are declared elsewhere.
    is_plain_class: bool = False


@dataclass
class Api:
    # Without the leading `graft::`.
    names: dict[str, Declaration] = field(default_factory=dict)
    # Those of classes in `detail` too, which functions may return.
    all_members: set[str] = field(default_factory=set)
    unread_headers: set[str] = field(default_factory=set)


class Clang:
    def __init__(self, library: str) -> None:
        self.library = ctypes.CDLL(library)

    def call(self, name, result, *arguments):
        function = getattr(self.library, "clang_" + name)
        function.restype = result
        return function(*arguments)

    def text(self, name, *arguments) -> str:
        held = self.call(name, String, *arguments)
        return (self.call("getCString", ctypes.c_char_p, held) or b"").decode()

    def handle(self, name, *arguments) -> ctypes.c_void_p:
        return ctypes.c_void_p(self.call(name, ctypes.c_void_p, *arguments))

    def parse(self, source: str, flags: list[str]) -> Cursor:
        file = UnsavedFile(b"all.cpp", source.encode(), len(source.encode()))
        arguments = (ctypes.c_char_p * len(flags))(*(flag.encode() for flag in flags))
        unit = self.handle(
            "parseTranslationUnit", self.handle("createIndex", 0, 0), file.name,
            arguments, len(flags), ctypes.byref(file), 1, SKIP_FUNCTION_BODIES,
        )
        if not unit:
            sys.exit("libclang could not read the headers")
        for i in range(self.call("getNumDiagnostics", ctypes.c_uint, unit)):
            diagnostic = self.handle("getDiagnostic", unit, i)
            if self.call("getDiagnosticSeverity", ctypes.c_int, diagnostic) >= ERROR:
                sys.exit(self.text("formatDiagnostic", diagnostic, 1))
        return self.call("getTranslationUnitCursor", Cursor, unit)

    def children(self, parent: Cursor) -> list[Cursor]:
        found = []

        def note(child, _parent, _data):
            found.append(Cursor.from_buffer_copy(child))
            return 1  # go on to the next sibling

        self.call("visitChildren", ctypes.c_uint, parent, Visitor(note), None)
        return found

    def name(self, cursor: Cursor) -> str:
        return self.text("getCursorSpelling", cursor)

    def file(self, cursor: Cursor) -> Path:
        file = ctypes.c_void_p()
        where = self.call("getCursorLocation", Location, cursor)
        self.call("getExpansionLocation", None, where, ctypes.byref(file), None, None, None)
        return Path(self.text("getFileName", file))

    def is_in_place(self, cursor: Cursor, parent: Cursor) -> bool:
        """False for a definition with a qualified name, which belongs to another scope."""
        owner = self.call("getCursorSemanticParent", Cursor, cursor)
        return self.text("getCursorUSR", owner) == self.text("getCursorUSR", parent)

    def aliased(self, alias: Cursor) -> Cursor:
        """The library's class template that an alias names; or else the alias."""
        meant = self.call("getCanonicalType", Type, self.call("getCursorType", Type, alias))
        if not re.match(r"graft::[\w:]+<", self.text("getTypeSpelling", meant)):
            return alias
        instance = self.call("getTypeDeclaration", Cursor, meant)
        return self.call("getSpecializedCursorTemplate", Cursor, instance)

    def members(self, owner: Cursor) -> set[str]:
        """Public ones, with those of nested classes. Data of a type in `detail` is internal."""
        found = set()
        for child in self.children(owner):
            if child.kind not in DECLARATIONS:
                continue
            if self.call("getCXXAccessSpecifier", ctypes.c_int, child) in HIDDEN_ACCESS:
                continue
            name = self.name(child)
            if PROTOCOL.fullmatch(name) or name.split("<")[0] in ("", self.name(owner)):
                continue
            if child.kind in DATA:
                if "detail::" in self.text(
                    "getTypeSpelling", self.call("getCursorType", Type, child)
                ):
                    continue
            found.add(name)
            if child.kind in CLASSES:
                found |= self.members(child)
        return found


def is_internal(header: str) -> bool:
    """`header` is a path from `include/graft`."""
    return not INTERNAL_FOLDERS.isdisjoint(Path(header).parts)


def read_namespace(clang: Clang, space: Cursor, prefix: str, root: Path, api: Api) -> None:
    for child in clang.children(space):
        name = clang.name(child)
        if child.kind == NAMESPACE:
            read_namespace(clang, child, f"{prefix}{name}::", root, api)
            continue
        # Operators and deduction guides belong to their types.
        if child.kind not in DECLARATIONS or not name.isidentifier():
            continue
        meant = clang.aliased(child) if child.kind == ALIAS else child
        members = clang.members(meant) if meant.kind in CLASSES else set()
        api.all_members |= members
        if "detail::" in prefix or not clang.is_in_place(child, space):
            continue
        declared = api.names.setdefault(prefix + name, Declaration())
        declared.headers.add(clang.file(child).relative_to(root).as_posix())
        declared.members |= members
        if meant.kind in CLASSES:
            declared.is_plain_class = all(part.kind != BASE for part in clang.children(meant))


def public_names(include: Path, flags: list[str]) -> Api | None:
    """Nothing where clang 19 is absent."""
    library = ctypes.util.find_library("clang-19")
    if library is None or shutil.which("clang++-19") is None:
        return None
    resources = subprocess.check_output(["clang++-19", "-print-resource-dir"], text=True).strip()
    root = include.resolve() / "graft"
    paths = sorted(path.relative_to(root) for path in root.rglob("*.hpp"))
    headers = [path.as_posix() for path in paths if not is_internal(path.as_posix())]
    source = "".join(
        f"#if __has_include(<{NEEDS.get(header, 'cstddef')}>)\n#include <graft/{header}>\n#endif\n"
        for header in headers
    )
    clang = Clang(library)
    own_flags = ["-std=c++20", f"-resource-dir={resources}", f"-I{root.parent}"]
    unit = clang.parse(source, own_flags + flags)

    api = Api()
    for child in clang.children(unit):
        if child.kind == NAMESPACE and clang.name(child) == "graft":
            read_namespace(clang, child, "", root, api)
    api.unread_headers = set(NEEDS).difference(*(name.headers for name in api.names.values()))
    for header in headers:
        text = (root / header).read_text(encoding="utf-8")
        for macro in re.findall(r"^#define (\w+)", text, re.MULTILINE):
            if f"#undef {macro}\n" not in text:
                api.names.setdefault(macro, Declaration()).headers.add(header)
    return api


if __name__ == "__main__":
    listed = public_names(Path(sys.argv[1]), sys.argv[2:]) or sys.exit("clang 19 is needed")
    for public, declaration in sorted(listed.names.items()):
        print(public, *sorted(declaration.headers), *sorted(declaration.members))
