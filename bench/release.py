"""This build beside an installed tree of an earlier release, which $ESPALIER_RELEASE names."""

import itertools
import os
import random
import statistics
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from program import (
    BUILD,
    Cost,
    Word,
    as_records,
    corpus_folder,
    cost_of,
    frames_in,
    median_and_99th_ms,
    round_trips,
    texts_in,
    topv2_test,
    write_lines,
)
from speed import LATENCY_ROWS, interleave


def megabytes_in(tree: Path) -> float:
    files = (file for file in tree.rglob("*") if file.is_file() and not file.is_symlink())
    return sum(file.stat().st_size for file in files) / 1e6


def compare(trees: dict[str, Path], what: str, rounds: int, lines: int, *flags: Word) -> None:
    sides: dict[str, Callable[[], Cost]] = {
        name: partial(cost_of, "parse", *flags, "-o", os.devnull, program=tree / "bin/espalier")
        for name, tree in trees.items()
    }
    for name, runs in interleave(sides, rounds).items():
        seconds = statistics.median(run.seconds for run in runs)
        peak = max(run.megabytes for run in runs)
        print(f"{what}, {name}: {seconds:.3f} s, {lines / seconds:.0f} a second, {peak:.0f} MB")


def compare_latency(trees: dict[str, Path], texts: list[str]) -> None:
    chosen = random.Random(1).sample(texts, LATENCY_ROWS)
    sides: dict[str, Callable[[], list[float]]] = {
        name: partial(round_trips, chosen, ["--threads", "1"], tree / "bin/espalier")
        for name, tree in trees.items()
    }
    for name, runs in interleave(sides, 5).items():
        median, slow = median_and_99th_ms(*runs)
        print(f"one utterance, {name}: median {median:.3f} ms, 99th percentile {slow:.3f} ms")


def count_same_frames(trees: dict[str, Path], source: Path, model: Word) -> int:
    frames = []
    for tree in trees.values():
        out = source.with_suffix(".out")
        cost_of("parse", source, "--model", model, "-o", out, program=tree / "bin/espalier")
        frames.append(frames_in(out))
    return sum(one == other for one, other in zip(*frames, strict=True))


def release(work: Path) -> None:
    """Frames, start, memory, size, speed and latency, beside the tree in $ESPALIER_RELEASE."""
    if "ESPALIER_RELEASE" not in os.environ:
        sys.exit("$ESPALIER_RELEASE must name a folder that an earlier `./dev install` wrote")
    trees = {"release": Path(os.environ["ESPALIER_RELEASE"]), "now": work / "runtime"}
    install: list[Word] = ["cmake", "--install", BUILD, "--prefix", trees["now"], "--strip"]
    subprocess.run([*install, "--component", "parsing"], check=True, stdout=subprocess.DEVNULL)
    for name, tree in trees.items():
        print(f"the tree, {name}: {megabytes_in(tree):.0f} MB")
    compare(trees, "one sentence", 21, 1, "--text", "set an alarm for 7 am")

    texts = texts_in(topv2_test(work))
    chinese = texts_in(
        as_records([corpus_folder("mac_slu") / "test_set.jsonl"], work / "mac.jsonl")
    )
    for name, lines in (("assistant", texts), ("car-zh", chinese)):
        # Frames are compared with the release's file, and speed with each side's own.
        model = next(trees["release"].rglob(f"{name}.safetensors"))
        source = write_lines(lines, work / "test.txt")
        print(
            f"{name}: the same frame on {count_same_frames(trees, source, model)} of {len(lines)}"
        )
        compare(trees, name, 5, len(lines), source, "--model", name)
    compare_latency(trees, texts)

    million = write_lines(itertools.islice(itertools.cycle(texts), 1_000_000), work / "many.txt")
    compare(trees, "a million lines", 1, 1_000_000, million)
