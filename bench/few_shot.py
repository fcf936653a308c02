"""Models from a few rows of each intent, with the default command."""

import os
import random
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median

from experiments import ON_DEV, SEEDS
from program import (
    Record,
    Word,
    as_records,
    corpus_folder,
    cost_of,
    intents_in,
    output_of,
    records_in,
    scores_of,
    write_lines,
    write_records,
)

TEACHER = (
    "--no-recipe --compose 0 --epochs 20 --set made_speech=0 swap=0.5 rare_count=3 dropout=0.1"
    " average=0.3 pretrained_rate=2e-4 learning_rate=2e-3 embedding_rate=3e-3 pairs=1 batch=32"
)
UNLABELLED = 10_000


@dataclass
class Task:
    name: str
    rows_each: int
    train: list[Record]
    gold: list[Record]

    def sample(self, seed: int) -> list[Record]:
        """At most `rows_each` rows that begin with each intent."""
        taken: Counter[str] = Counter()
        rows = []
        for row in random.Random(seed).sample(self.train, len(self.train)):
            intent = intents_in(row)[0]["intent"]
            taken[intent] += 1
            if taken[intent] <= self.rows_each:
                rows.append(row)
        return rows


def rows_in(files: Iterable[Path], work: Path) -> list[Record]:
    return records_in(as_records(sorted(files), work / "converted.jsonl"))


def snips_task(work: Path) -> Task:
    def singles(split: str) -> list[Record]:
        rows = rows_in([corpus_folder("mixsnips") / f"{split}.txt"], work)
        return [*{row["input"]: row for row in rows if len(intents_in(row)) == 1}.values()]

    return Task("SNIPS", 25, singles("train"), singles("dev" if ON_DEV else "test"))


def topv2_task(work: Path) -> Task:
    folder = corpus_folder("topv2")
    gold = rows_in(folder.glob("*_eval.tsv" if ON_DEV else "*_test.tsv"), work)
    return Task("TOPv2", 25, rows_in(folder.glob("*_train.tsv"), work), gold)


def banking_task(work: Path) -> Task:
    folder = corpus_folder("banking77")
    train = rows_in([folder / "train.csv"], work)
    if ON_DEV:
        return Task("BANKING77", 10, train[::2], train[1::2])
    return Task("BANKING77", 10, train, rows_in([folder / "test.csv"], work))


def trained(model: Path, *flags: Word) -> Path:
    if not model.exists():
        began = time.monotonic()
        output_of("train", "--out", model, *flags)
        print(f"  {model.name} took {time.monotonic() - began:.0f} s", flush=True)
    return model


def report_seeds(name: str, scores: list[float]) -> None:
    print(f"{name}: {mean(scores):.1f}, from {', '.join(f'{each:.1f}' for each in scores)}")


def report_task(task: Task, work: Path) -> None:
    gold = write_records(task.gold, work / "gold.jsonl")
    scores = []
    for seed in SEEDS:
        rows = write_records(task.sample(seed), work / "few.jsonl")
        model = trained(work / f"{task.name}-{seed}", "--train", rows, "--seed", str(seed))
        scores.append(scores_of(gold, "--model", model)["all"]["exact"])
    size = f"{len(task.sample(1))} rows, scored on {len(task.gold)}"
    report_seeds(f"{task.name}, {size}", scores)


def taught(work: Path) -> None:
    """The same rows of TOPv2, with a teacher from MiniLM and unlabelled text. It takes an hour."""
    task = topv2_task(work)
    gold = write_records(task.gold, work / "gold.jsonl")
    scores: dict[str, list[float]] = {"teacher": [], "student": []}
    for seed in SEEDS:
        rows: list[Word] = [
            "--train",
            write_records(task.sample(seed), work / "few.jsonl"),
            "--seed",
            str(seed),
        ]
        texts = (row["input"] for row in random.Random(-seed).sample(task.train, UNLABELLED))
        logs = write_lines(texts, work / "logs.txt")
        minilm: list[Word] = ["--pretrained", corpus_folder("all-MiniLM-L12-v2"), *TEACHER.split()]
        teacher = trained(work / f"teacher-{seed}", *rows, *minilm)
        student = trained(
            work / f"student-{seed}", *rows, "--teacher", teacher, "--unlabelled", logs
        )
        for name, model in (("teacher", teacher), ("student", student)):
            scores[name].append(scores_of(gold, "--model", model)["all"]["exact"])
            print(f"  {model.name} got {scores[name][-1]}", flush=True)
    for name, each in scores.items():
        report_seeds(f"TOPv2, the {name}", each)


def base(work: Path) -> None:
    """How fast a model from `base` parses TOPv2, against one from scratch on the same rows."""
    task = topv2_task(work)
    rows = write_records(task.sample(1), work / "few.jsonl")
    models = {
        "base": trained(work / "from-base", "--train", rows),
        "scratch": trained(work / "from-scratch", "--train", rows, "--init", "none"),
    }
    texts = write_lines((row["input"] for row in task.gold), work / "texts.txt")
    seconds: dict[str, list[float]] = {start: [] for start in models}
    for _ in range(7):
        for start, model in models.items():
            flags: list[Word] = ["--model", model, "--device", "cpu", "-o", os.devnull]
            seconds[start].append(cost_of("parse", texts, *flags).seconds)
    for start, each in seconds.items():
        print(f"from {start}: {len(task.gold) / median(each):.0f} utterances a second")


def few(work: Path) -> None:
    """The default command on 25 rows an intent of SNIPS and of TOPv2, and on 10 of BANKING77."""
    for task in (snips_task, topv2_task, banking_task):
        report_task(task(work), work)
