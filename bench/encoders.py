"""The three encoders side by side, with the grammar and without it."""

import os
import statistics
from functools import partial
from pathlib import Path

from experiments import SEEDS, System, splits_of, train_all
from program import THREADS, Word, cost_of, output_of, scores_of, texts_in, write_lines
from speed import interleave

ENCODERS = ("birgat", "relanet", "slclf")
# No rows are added or changed.
AS_IT_IS = "--epochs 2 --compose 0 --set swap=0 made_speech=0 made_lists=0"
TIMED_ROUNDS = 3


def accuracy_of(model: Path, gold: Path) -> str:
    parsed = model.with_suffix(".jsonl")
    output_of("parse", gold, "--model", model, "-o", parsed)
    verdict = output_of("validate", parsed, "--model", model).strip()
    bound = scores_of(gold, "--predictions", parsed)
    free = scores_of(gold, "--model", model, "--unconstrained")
    return (
        f"{bound['all']['exact']}, {verdict}; without the grammar {free['all']['exact']}, with"
        f" {free['invalid']['share']}% invalid"
    )


def encoders(work: Path) -> None:
    """Each encoder after two epochs of TOPv2: how right it is, and how fast."""
    splits = splits_of("topv2", work)
    systems = [System(name, f"--encoder {name} {AS_IT_IS}") for name in ENCODERS]
    trained = train_all(systems, splits, SEEDS[:1], work)
    models = {system.name: model for system, (model,) in trained.items()}

    texts = texts_in(splits.test)
    parse: list[Word] = ["parse", write_lines(texts, work / "test.txt"), "-o", os.devnull]
    parse += ["--device", "cpu", "--threads", str(THREADS)]
    sides = {name: partial(cost_of, *parse, "--model", model) for name, model in models.items()}
    for name, costs in interleave(sides, TIMED_ROUNDS).items():
        rate = len(texts) / statistics.median(cost.seconds for cost in costs)
        print(f"{name}: {accuracy_of(models[name], splits.test)}; {rate:.0f} a second", flush=True)
