"""Trains models on a corpus, one on each core, and scores them on its test set."""

import json
import os
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from subprocess import run

from program import PROGRAM, Record, Word, corpus_folder, output_of, scores_of, write_lines

SEEDS = (1, 2, 3)
# Settings are chosen with ESPALIER_SPLIT=dev.
ON_DEV = os.environ.get("ESPALIER_SPLIT") == "dev"
# Dev is scored ten times in a run, so a large one is thinned to this many rows.
DEV_ROWS = 2200
# The patterns of the files of train, dev and test.
FILES = {
    "topv2": ("*_train.tsv", "*_eval.tsv", "*_test.tsv"),
    "mac_slu": ("train_set.*", "dev_set.*", "test_set.*"),
    "mixatis": ("train.txt", "dev.txt", "test.txt"),
    "mixsnips": ("train.txt", "dev.txt", "test.txt"),
}


@dataclass
class Splits:
    train: Path
    dev: Path
    test: Path


@dataclass(frozen=True)
class System:
    """One row of a table."""

    name: str
    # For `espalier train --no-recipe`. A name after --pretrained, other than base, is a folder of
    # the data.
    flags: str


def lines_of(corpus: str, pattern: str) -> list[str]:
    """Flat, as the papers have them."""
    files = sorted(corpus_folder(corpus).glob(pattern))
    return output_of("convert", "--nested", "siblings", *files).split("\n")[:-1]


def sample_of[Row](rows: list[Row], count: int | None) -> list[Row]:
    """Always the same ones, and all of them if `count` is None."""
    return rows if count is None or count >= len(rows) else random.Random(1).sample(rows, count)


def splits_of(corpus: str, work: Path, train_rows: int | None = None) -> Splits:
    train, dev, test = (lines_of(corpus, pattern) for pattern in FILES[corpus])
    return Splits(
        write_lines(sample_of(train, train_rows), work / "train.jsonl"),
        write_lines(sample_of(dev, DEV_ROWS), work / "dev.jsonl"),
        write_lines(dev if ON_DEV else test, work / "test.jsonl"),
    )


def train(model: Path, *flags: Word) -> Path:
    """On one core, unless `model` is there already. A run that was stopped goes on."""
    if not model.exists():
        with open(model.with_suffix(".log"), "a", encoding="utf-8") as log:
            command = [PROGRAM, "train", "--out", model, "--threads", "1", "--resume", *flags]
            run(command, check=True, stderr=log)
    return model


def flags_of(system: System) -> list[Word]:
    words = system.flags.split()
    return [
        corpus_folder(word) if before == "--pretrained" and word != "base" else word
        for before, word in zip(["", *words], words, strict=False)
    ]


def train_all(
    systems: list[System], splits: Splits, seeds: tuple[int, ...], work: Path
) -> dict[System, list[Path]]:
    """Each system's model for each seed."""

    def path_of(system: System, seed: int) -> Path:
        stem = "-".join("".join(c if c.isalnum() else " " for c in system.name).split())
        return work / f"{stem}-{seed}.safetensors"

    def train_one(job: tuple[int, System]) -> None:
        seed, system = job
        rows: list[Word] = ["--no-recipe", "--train", splits.train, "--dev", splits.dev]
        train(path_of(system, seed), *rows, "--seed", str(seed), *flags_of(system))

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(train_one, product(seeds, systems)))
    return {system: [path_of(system, seed) for seed in seeds] for system in systems}


def over_seeds(scores: list[float]) -> str:
    """The mean, and then each one."""
    each = ", ".join(f"{score:.1f}" for score in scores)
    return each if len(scores) == 1 else f"{sum(scores) / len(scores):.1f} ({each})"


def predictions_of(models: list[Path], gold: Path) -> list[Path]:
    """A file for each model, of what it makes of the utterances in `gold`."""
    files = [model.with_suffix(f".{gold.stem}.jsonl") for model in models]
    for model, file in zip(models, files, strict=True):
        output_of("parse", gold, "--model", model, "-o", file)
    return files


def nested_kept_and_dropped(gold: Path, predictions: list[Path]) -> str:
    """Exact frames on TOPv2, both ways. There is a file of `predictions` for each seed."""
    ways: list[str] = []
    for nested in ("siblings", "drop"):
        scores = [scores_of(gold, "--predictions", each, nested=nested) for each in predictions]
        right = over_seeds([each["all"]["exact"] for each in scores])
        ways.append(f"{nested} {right} ±{scores[0]['sampling_error']:.1f}")
    return "; ".join(ways)


def rows_of(lines: list[str]) -> list[Record]:
    return [json.loads(line) for line in lines]
