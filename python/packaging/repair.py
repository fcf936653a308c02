"""Turns a wheel that needs the conda environment into one that needs only a recent Linux."""

import re
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import lief

ROOT = Path(__file__).resolve().parents[2]
# Ubuntu 22.04 and Debian 12, which have GCC 12's libstdc++.
PLATFORM = "manylinux_2_35_x86_64"
# What the libraries need until they use the supplement.
AS_BUILT = "manylinux_2_39_x86_64"
NEWER_VERSIONS = re.compile(r"GLIBCXX_3\.4\.3[1-9]|CXXABI_1\.3\.1[4-9]")
SUPPLEMENT = "libespalier_newer_libstdcxx.so"
# libespalier loads these itself, from wherever they are, when it is first asked to train.
OF_LIBTORCH = ("libtorch.so", "libtorch_cpu.so", "libc10.so", "libgomp.so.1", "libomp.so")


def run(module: str, *arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", module, *arguments], check=True)


def only_entry_of(folder: Path) -> Path:
    [entry] = folder.iterdir()
    return entry


def read_elf(path: Path) -> lief.ELF.Binary:
    binary = lief.ELF.parse(path)
    if binary is None:
        sys.exit(f"cannot read {path}")
    return binary


def environments_of(binary: lief.ELF.Binary) -> set[Path]:
    """Those whose libraries it was linked with."""
    return {
        Path(folder).parent
        for entry in binary.dynamic_entries
        if isinstance(entry, lief.ELF.DynamicEntryRpath)
        for folder in entry.paths
        if not folder.startswith("$ORIGIN")
    }


def use_supplement(binary: lief.ELF.Binary, supplied: set[str]) -> None:
    """What it asks of a newer libstdc++ may then come from any library."""
    for symbol in binary.imported_symbols:
        version = symbol.symbol_version
        if version and version.has_auxiliary_version:
            name = version.symbol_version_auxiliary.name
            if NEWER_VERSIONS.fullmatch(str(name)) and symbol.name not in supplied:
                sys.exit(f"newer_libstdcxx.cpp must define {symbol.name!r}, of {name!r}")
            if NEWER_VERSIONS.fullmatch(str(name)):
                version.as_global()
    for library in binary.symbols_version_requirement:
        for name in [str(each.name) for each in library.get_auxiliary_symbols()]:
            if NEWER_VERSIONS.fullmatch(name):
                library.remove_aux_requirement(name)


def detach(binary: lief.ELF.Binary) -> None:
    """From libtorch, and from the folders of the machine that built it."""
    for library in OF_LIBTORCH:
        if binary.has_library(library):
            binary.remove_version_requirement(library)
            binary.remove_library(library)
    for entry in binary.dynamic_entries:
        if isinstance(entry, lief.ELF.DynamicEntryRpath):
            entry.paths = [folder for folder in entry.paths if folder.startswith("$ORIGIN")]


def allow_any_x86_64(program: Path) -> None:
    """The C library's start-up file claims to need x86-64-v2, though none of its code does."""

    def isa_needed(levels: int) -> bytes:
        return struct.pack("<III", 0xC0008002, 4, levels)

    program.write_bytes(program.read_bytes().replace(isa_needed(0b11), isa_needed(0b01), 1))


def add_licenses(tree: Path, environments: set[Path]) -> None:
    """Of the libraries that auditwheel has copied, whose names it has given a hash."""
    names = (
        re.sub(r"-[0-9a-f]{8}\.", ".", each.name) for each in (tree / "espalier.libs").iterdir()
    )
    settings = {
        "ENVIRONMENTS": ";".join(map(str, environments)),
        "FILES": ";".join(f"lib/{name}" for name in names),
        "DESTINATION": tree / "espalier/share/espalier/licenses",
    }
    flags = [f"-D{name}={value}" for name, value in settings.items()]
    subprocess.run(["cmake", *flags, "-P", ROOT / "cmake/copy_licenses.cmake"], check=True)


def unpacked(wheel: Path, folder: Path) -> Path:
    run("wheel", "unpack", wheel, "--dest", folder)
    return only_entry_of(folder)


def repair(wheel: Path, work: Path, out: Path) -> Path:
    """auditwheel copies the dependencies in, and at the end vouches for the result."""
    environments = environments_of(
        read_elf(unpacked(wheel, work / "built") / "espalier/lib/libespalier.so")
    )
    copying = [
        "--plat",
        AS_BUILT,
        "--no-update-tags",
        "--disable-isa-ext-check",
        "--zip-compression-level",
        "1",
    ]
    excluded = [f"--exclude={library}" for library in OF_LIBTORCH]
    run("auditwheel", "repair", wheel, *copying, *excluded, "--wheel-dir", work / "copied")

    tree = unpacked(only_entry_of(work / "copied"), work / "unpacked")
    supplement = read_elf(next(tree.rglob(SUPPLEMENT)))
    supplied = {str(each.name) for each in supplement.exported_symbols}
    for path in [tree / "espalier/bin/espalier", *tree.rglob("*.so"), *tree.rglob("*.so.*")]:
        binary = read_elf(path)
        use_supplement(binary, supplied)
        detach(binary)
        if path.name == "libespalier.so":
            binary.add_library(SUPPLEMENT)
        binary.write(path)
    allow_any_x86_64(tree / "espalier/bin/espalier")
    add_licenses(tree, environments)
    (work / "packed").mkdir()
    run("wheel", "pack", tree, "--dest-dir", work / "packed")

    checking = ["--plat", PLATFORM, "--only-plat", "--wheel-dir", str(work / "checked")]
    run("auditwheel", "repair", only_entry_of(work / "packed"), *checking)
    return Path(shutil.copy(only_entry_of(work / "checked"), out))
