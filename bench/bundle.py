"""Packs a CUDA build for bench/gpu_host. `./dev bundle` runs it, in that build's environment."""

import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

from program import BUILD, ROOT, Word, texts_in, topv2_test, write_lines

MIB = 2**20
# For the bundle and the checkout together.
LIMIT = 60 * MIB
OURS = (
    "bin/espalier",
    "lib/libespalier*.so",
    "lib/espalier_device_tests",
    "lib/espalier/plugins/*",
)


def run(*command: Word) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def libraries_of(binary: Path) -> dict[str, Path]:
    """Those that come from conda-forge, by the name that is asked for. The host has the rest."""
    found = re.findall(r"(\S+) => (/.*) \(0x", run("ldd", binary))
    folder = Path(sys.prefix, "lib").resolve()
    return {name: Path(path) for name, path in found if Path(path).resolve().parent == folder}


def add_binary(source: Path, target: Path) -> None:
    """Stripped, and without this machine's folders to search."""
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)
    run("x86_64-conda-linux-gnu-strip", "--strip-unneeded", target)
    run("patchelf", "--remove-rpath", target)


def add_licenses(libraries: Iterable[str], tree: Path) -> None:
    """Those of the libraries that are compiled in come with what the build installs."""
    with tempfile.TemporaryDirectory() as installed:
        run("cmake", "--install", BUILD, "--prefix", installed, "--component", "library")
        shutil.copytree(Path(installed, "share/espalier/licenses"), tree / "licenses")
    files = ";".join(f"lib/{name}" for name in libraries)
    settings = (
        f"-DENVIRONMENTS={sys.prefix}",
        f"-DFILES={files}",
        f"-DDESTINATION={tree}/licenses",
    )
    run("cmake", *settings, "-P", ROOT / "cmake/copy_licenses.cmake")
    shutil.copy(ROOT / "LICENSE", tree)


def sample(work: Path) -> list[str]:
    if "ESPALIER_DATA" in os.environ:
        return texts_in(topv2_test(work))
    print("ESPALIER_DATA is not set, so the sample is the car example rather than TOPv2 test")
    return texts_in(ROOT / "examples/car/train.jsonl")


def main() -> None:
    bundle = BUILD / "espalier-gpu.tar.xz"
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        tree = work / "tree"
        libraries: dict[str, Path] = {}
        for pattern in OURS:
            for binary in BUILD.glob(pattern):
                add_binary(binary, tree / binary.relative_to(BUILD))
                libraries |= libraries_of(binary)
        for library, path in libraries.items():
            add_binary(path, tree / "lib" / library)
        add_licenses(libraries, tree)
        write_lines(sample(work), tree / "sample.txt")
        write_lines([version("torch")], tree / "torch-version")
        with tarfile.open(bundle, "w:xz") as archive:
            archive.add(tree, ".")

    tracked = run("git", "-C", ROOT, "ls-files", "-z").split("\0")[:-1]
    checkout = sum((ROOT / file).stat().st_size for file in tracked)
    size = bundle.stat().st_size
    print(f"{bundle}: {size / MIB:.1f} MiB, and {(size + checkout) / MIB:.1f} with the checkout")
    if size + checkout >= LIMIT:
        sys.exit(f"together they must stay under {LIMIT // MIB} MiB")


if __name__ == "__main__":
    main()
