"""The BiRGAT paper's Figure 3: from rows of up to three intents to rows of four or more."""

import os
import random
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from experiments import (
    FILES,
    ON_DEV,
    SEEDS,
    Splits,
    System,
    lines_of,
    rows_of,
    sample_of,
    train,
    train_all,
)
from program import Record, Word, intents_in, scores_of, write_records

MOST_INTENTS = 3
FOLDS = 5
EXAMPLES = (0, 5, 20, 100)

SETTINGS = "--epochs 8 --set batch=64 dropout=0.1 made_speech=0 made_lists=0 keep_rows=200"
SYSTEMS = [
    System("SL+CLF", f"--encoder slclf {SETTINGS} compose=0"),
    System("BiRGAT", f"--encoder birgat {SETTINGS} compose=0"),
    System("BiRGAT, with joins and a boundary tagger", f"--encoder birgat {SETTINGS}"),
]
FINE_TUNING = "--epochs 5 --set batch=16 init_rate=0.1"


def right_in_fold(model: Path, long: list[Record], count: int, fold: int) -> int:
    """How many of a fold's rows `model` gets right, after `count` examples from the others."""
    stem = model.with_name(f"{model.stem}-{count}-{fold}")
    held = long[fold::FOLDS]
    if count > 0:
        others = [row for row in long if all(row["input"] != other["input"] for other in held)]
        examples = random.Random(fold).sample(others, len(others))[:count]
        rows = write_records(examples, stem.with_suffix(".train.jsonl"))
        flags: list[Word] = ["--init", model, "--train", rows, *FINE_TUNING.split()]
        model = train(stem.with_suffix(".safetensors"), *flags)
    totals = scores_of(write_records(held, stem.with_suffix(".jsonl")), "--model", model)["all"]
    return round(float(totals["exact"] * totals["n"]) / 100)


def transfer(work: Path) -> None:
    """BiRGAT's Figure 3, on MAC-SLU's rows of four or more intents, cross-validated."""
    if ON_DEV:
        sys.exit("transfer scores rows from every split, so it cannot score dev alone")
    train_rows, dev, test = (rows_of(lines_of("mac_slu", files)) for files in FILES["mac_slu"])
    long = [row for row in train_rows + dev + test if len(intents_in(row)) > MOST_INTENTS]
    random.Random(1).shuffle(long)

    def short(rows: list[Record]) -> list[Record]:
        return [row for row in rows if 0 < len(intents_in(row)) <= MOST_INTENTS]

    splits = Splits(
        write_records(short(train_rows), work / "train.jsonl"),
        write_records(sample_of(short(dev), 1000), work / "dev.jsonl"),
        write_records(long, work / "long.jsonl"),
    )
    for system, [model] in train_all(SYSTEMS, splits, SEEDS[:1], work).items():
        for count in EXAMPLES:
            with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
                right = sum(pool.map(partial(right_in_fold, model, long, count), range(FOLDS)))
            print(f"{system.name}, {count} examples: {right} of {len(long)}", flush=True)
