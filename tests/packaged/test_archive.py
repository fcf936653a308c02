"""CPack's archive, unpacked far from the checkout, and used with the system's own compilers."""

import shutil
import subprocess
from pathlib import Path

import pytest

from product import BUILD, ROOT, TOOLS, parsed, records_in, run, serving

TEXT = "turn on the radio and the fan"


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    work = tmp_path_factory.mktemp("archive")
    quickly = "CPACK_ARCHIVE_COMPRESSION_LEVEL=1"
    run(TOOLS / "cpack", "--config", BUILD / "CPackConfig.cmake", "-B", work, "-D", quickly)
    shutil.rmtree(work / "_CPack_Packages")
    prefix = work / "some where"
    prefix.mkdir()
    run("tar", "-xf", *work.glob("*.tar.gz"), "-C", prefix, "--strip-components=1")
    yield prefix
    shutil.rmtree(work)


@pytest.fixture(scope="module")
def runtime(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("runtime")
    run(
        TOOLS / "cmake", "--install", BUILD, "--prefix", prefix, "--component", "parsing", "--strip"
    )
    return prefix


def built(example, tree, folder):
    shutil.copytree(ROOT / example, folder / "source")
    compilers = ("-DCMAKE_C_COMPILER=cc", "-DCMAKE_CXX_COMPILER=c++", "--no-warn-unused-cli")
    run(
        TOOLS / "cmake",
        "-S",
        "source",
        "-B",
        ".",
        f"-DEspalier_ROOT={tree}",
        *compilers,
        cwd=folder,
    )
    run(TOOLS / "cmake", "--build", folder)
    return folder


def test_the_program_parses_with_each_model_and_maps_nothing_from_the_checkout(tree):
    program = tree / "bin/espalier"
    assert records_in(run(program, "parse", "--text", TEXT, cwd="/")) == parsed([TEXT])
    # The reference back end calls on MKL's kernels.
    flags = ("--model", "car-zh", "--backend", "tensor")
    with serving(*flags, program=program) as server:
        assert server.post("/v1/parse", ["打开车窗"]) == (200, parsed(["打开车窗"], *flags))
        mapped = Path(f"/proc/{server.process.pid}/maps").read_text()
    assert f"{tree}/lib/espalier/plugins/birgat.so" in mapped
    assert f"{ROOT}/" not in mapped
    assert all(file.resolve(strict=True).is_relative_to(tree) for file in tree.rglob("*"))


def test_each_tree_has_the_licence_of_all_that_it_holds(tree, runtime):
    def licensed(prefix):
        return {
            folder.name
            for folder in (prefix / "share/espalier/licenses").iterdir()
            if any(folder.iterdir())
        }

    assert licensed(runtime) >= {
        *("assistant", "cli11", "fmt", "icu", "indicators", "libabseil", "libboost-headers"),
        *("libgcc", "libhwy", "libre2-11", "libstdcxx", "nlohmann_json", "prometheus-cpp"),
        *("spdlog", "tbb", "xxhash", "yaml-cpp"),
    }
    assert licensed(tree) >= licensed(runtime) | {"libprotobuf", "libtorch", "mkl", "sleef"}
    gcc = {file.name for file in (runtime / "share/espalier/licenses/libstdcxx").iterdir()}
    assert gcc == {"COPYING3", "RUNTIME.LIBRARY.EXCEPTION"}


def test_the_program_trains(tree, tmp_path):
    rows = ROOT / "tests/stored/1/rows.jsonl"
    program, model = tree / "bin/espalier", tmp_path / "model"
    run(program, "train", "--train", rows, "--encoder", "slclf", "--epochs", "1", "--out", model)
    assert "slclf" in run(program, "info", "--model", model)


def test_the_c_example_builds_and_parses(tree, tmp_path):
    program = built("examples/c", tree, tmp_path) / "parse"
    assert records_in(run(program, TEXT)) == parsed([TEXT])
    assert "torch" not in run("ldd", program)


def test_the_cpp_example_builds_and_gives_each_user_their_own_contact(tree, tmp_path):
    assert run(built("examples/cpp", tree, tmp_path) / "contacts") == "".join(
        f"messaging.send message\n  recipient = {name}\n  content exact = I am late\n"
        for name in ("Robert Paulson", "Roberta Sparrow")
    )


def test_the_runtime_alone_is_small_and_serves_without_libtorch_or_the_checkout(runtime):
    files = [file for file in runtime.rglob("*") if file.is_file() and not file.is_symlink()]
    assert sum(file.stat().st_size for file in files) <= 80_000_000
    with serving("--model", "car-zh", program=runtime / "bin/espalier") as server:
        expected = parsed(["打开车窗"], "--model", "car-zh")
        assert server.post("/v1/parse", ["打开车窗"]) == (200, expected)
        mapped = Path(f"/proc/{server.process.pid}/maps").read_text()
    assert "torch" not in mapped
    assert f"{ROOT}/" not in mapped


def test_a_program_builds_against_the_runtime_alone(runtime, tmp_path):
    assert "Robert Paulson" in run(built("examples/cpp", runtime, tmp_path) / "contacts")


def test_the_runtime_alone_says_how_to_get_what_it_lacks(runtime, tmp_path):
    rows = ROOT / "tests/stored/1/rows.jsonl"
    for arguments in (
        ("train", "--train", rows, "--out", tmp_path / "model"),
        ("parse", "--text", TEXT, "--backend", "tensor"),
        ("parse", "--text", TEXT, "--plugin", BUILD / "tests/mock_encoder.so"),
        ("plugins", "check", runtime / "lib/espalier/plugins/birgat.native.so"),
    ):
        done = subprocess.run(
            [runtime / "bin/espalier", *arguments], capture_output=True, text=True
        )
        assert done.returncode == 2
        assert "libespalier_torch.so" in done.stderr
        assert "./dev install" in done.stderr
