"""CPack's archive, unpacked far from the checkout, and used with the system's own compilers."""

import shutil
from pathlib import Path

import pytest

from product import BUILD, ROOT, parsed, records_in, run, serving

TOOLS = ROOT / ".env/bin"
EXAMPLES = ("examples", "tests/released")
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


def test_the_program_trains(tree, tmp_path):
    rows = ROOT / "tests/stored/1/rows.jsonl"
    program, model = tree / "bin/espalier", tmp_path / "model"
    run(program, "train", "--train", rows, "--encoder", "slclf", "--epochs", "1", "--out", model)
    assert "slclf" in run(program, "info", "--model", model)


@pytest.mark.parametrize("examples", EXAMPLES)
def test_the_c_example_builds_and_parses(examples, tree, tmp_path):
    assert records_in(run(built(f"{examples}/c", tree, tmp_path) / "parse", TEXT)) == parsed([TEXT])


@pytest.mark.parametrize("examples", EXAMPLES)
def test_the_cpp_example_builds_and_gives_each_user_their_own_contact(examples, tree, tmp_path):
    assert run(built(f"{examples}/cpp", tree, tmp_path) / "contacts") == "".join(
        f"messaging.send message\n  recipient = {name}\n  content exact = I am late\n"
        for name in ("Robert Paulson", "Roberta Sparrow")
    )
