"""The wheels as files, and in a Python that has nothing of conda's but itself."""

import io
import json
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile

from product import PROGRAM, ROOT, parsed, records_in, run

TEXT = "turn on the radio and the fan"
ROWS = ROOT / "tests/stored/1/rows.jsonl"


@pytest.fixture(scope="module", params=["cp311-cp311", "cp312-abi3"])
def wheel(request):
    [found] = ROOT.glob(f"dist/espalier-*-{request.param}-manylinux_2_35_x86_64.whl")
    return found


@pytest.fixture(scope="module")
def plain_python(tmp_path_factory):
    """The 3.11 wheel, beside the system's libstdc++ and with no libtorch in reach."""
    folder = tmp_path_factory.mktemp("plain")
    run(ROOT / ".env-3.11/bin/python", "-m", "venv", folder)
    run(folder / "bin/pip", "install", "--no-index", "--find-links", ROOT / "dist", "espalier")
    system = run("c++", "-print-file-name=libstdc++.so.6").strip()
    return folder / "bin", {"LD_PRELOAD": system}


def test_it_is_small_and_has_neither_base_nor_libtorch(wheel):
    assert wheel.stat().st_size <= 45_000_000
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        assert not [name for name in names if name.endswith((".pth", "base.safetensors"))]
        libraries = [Path(name).name for name in names if ".so" in name]
        assert not [name for name in libraries if name.startswith(("libstdc++", "libtorch"))]


def test_it_looks_for_libraries_only_in_its_own_folders(wheel):
    with zipfile.ZipFile(wheel) as archive:
        files = [archive.read(name) for name in archive.namelist()]
    folders = [
        folder
        for file in files
        if file.startswith(b"\x7fELF")
        for segment in ELFFile(io.BytesIO(file)).iter_segments("PT_DYNAMIC")
        for tag in segment.iter_tags()
        for folder in getattr(tag, "rpath", getattr(tag, "runpath", "")).split(":")
        if folder
    ]
    assert {folder.split("/")[0] for folder in folders} == {"$ORIGIN"}


def test_it_has_the_licence_of_all_that_it_holds(wheel):
    with zipfile.ZipFile(wheel) as archive:
        licensed = {
            Path(name).parts[4]
            for name in archive.namelist()
            if "/espalier/licenses/" in name and not name.endswith("/")
        }
    assert licensed >= {
        *("assistant", "cli11", "fmt", "icu", "indicators", "libabseil", "libboost-headers"),
        *("libhwy", "libre2-11", "libtorch", "nanobind", "nlohmann_json", "prometheus-cpp"),
        *("robin_map", "spdlog", "tbb", "xxhash", "yaml-cpp"),
    }


def test_it_parses_on_the_systems_libstdcxx_and_maps_nothing_of_the_environment(plain_python):
    programs, environment = plain_python
    script = f"""
import espalier, json
print(json.dumps(espalier.Parser().parse({TEXT!r})))
print(open("/proc/self/maps").read())
"""
    record, mapped = run(programs / "python", "-c", script, env=environment, cwd="/").split("\n", 1)
    assert [json.loads(record)] == parsed([TEXT])
    assert f"{ROOT}/.env/" not in mapped
    assert records_in(run(programs / "espalier", "parse", "--text", TEXT, env={})) == parsed([TEXT])


def test_without_libtorch_train_says_how_to_get_the_one_that_the_training_wheel_brings(
    plain_python,
):
    command = [plain_python[0] / "espalier", "train", "--train", ROWS, "--out", "/dev/null"]
    done = subprocess.run(command, capture_output=True, text=True, env={})
    training = tomllib.loads((ROOT / "python/train/pyproject.toml").read_text())["project"]
    assert done.returncode == 2
    assert f"pip install {training['dependencies'][0]}`" in done.stderr
    assert training["version"] == run(PROGRAM, "--version").strip()


def test_in_the_environment_its_command_trains_and_the_training_wheel_adds_base(tmp_path):
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path)
    wheels = [*ROOT.glob("dist/*abi3*.whl"), *ROOT.glob("dist/train/*.whl")]
    run(ROOT / ".env/bin/pip", "--python", tmp_path, "install", "--no-deps", *wheels)
    program, model = tmp_path / "bin/espalier", tmp_path / "model"
    flags = ("--init", "base", "--epochs", "1", "--threads", "1")
    run(program, "train", "--train", ROWS, *flags, "--out", model, env={})
    assert "birgat" in run(program, "info", "--model", model)
    shutil.rmtree(tmp_path)
