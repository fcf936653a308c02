"""Whether models do what was meant, and stay silent about what they cannot do."""

import csv
import re
from pathlib import Path

from experiments import ON_DEV
from program import (
    ROOT,
    Record,
    Word,
    corpus_folder,
    intents_in,
    output_of,
    records_in,
    scores_of,
    write_lines,
    write_records,
)

TESTS = ROOT / "examples/behaviour"
CAR = ROOT / "examples/car"


def report_kinds(name: str, gold: Path, *model: Word) -> None:
    scores = scores_of(gold, *model)
    print(f"{name}: {scores['all']['exact']}% of {scores['all']['n']}")
    for kind, score in scores["kinds"].items():
        print(f"  {kind}: {score['exact']}% of {score['n']}")
    for row in scores["thresholds"]:
        print(f"  at {row['confidence']} or more: {row['kept']}% kept, {row['wrong']}% wrong")


def report_banking(work: Path) -> None:
    with open(corpus_folder("banking77") / "test.csv", encoding="utf-8", newline="") as file:
        texts = [" ".join(row["text"].split()) for row in csv.DictReader(file)]
    output_of("parse", write_lines(texts, work / "banking.txt"), "-o", work / "banking.jsonl")
    claimed = sum(
        row["confidence"] >= 0.5
        and any(not intent["intent"].startswith("unsupported") for intent in intents_in(row))
        for row in records_in(work / "banking.jsonl")
    )
    print(f"BANKING77 rows with a supported intent at 0.5 or more: {claimed} of {len(texts)}")


def is_plain(row: Record) -> bool:
    return len(intents_in(row)) == 1 and not re.search(r"n't\b|\b(not|and)\b", row["input"])


def report_plain_model(work: Path) -> None:
    model = work / "plain.safetensors"
    if not model.exists():
        plain = write_records(
            filter(is_plain, records_in(CAR / "train.jsonl")), work / "plain.jsonl"
        )
        no_templates: list[Word] = ["--ontology", CAR / "car.onto", "--set", "template_rows=0"]
        output_of("train", "--train", plain, "--out", model, "--init", "none", *no_templates)
    rows = (
        row
        for row in records_in(TESTS / "en.test.jsonl")
        if row["kind"] in ("shared_verb", "negation")
        and all(domain["domain"] == "car" for domain in row["semantics"])
    )
    gold = write_records(rows, work / "car.jsonl")
    report_kinds("a model of single, plain car commands", gold, "--model", model)


def report_blind(half: str, work: Path) -> None:
    gold = TESTS / f"blind.{half}.jsonl"
    errors = work / "errors.jsonl"
    scores = scores_of(gold, "--errors", errors)
    rows = scores["all"]["n"]
    kept = {row["confidence"]: row["kept"] for row in scores["thresholds"]}
    print(f"{gold.name}: {scores['all']['exact']}% of {rows} right")
    for least in (0.9, 0.5):
        wrong = sum(
            bool(row["predicted"]) and row["confidence"] >= least for row in records_in(errors)
        )
        print(
            f"  at {least} or more: {kept[least]}% of rows; wrong actions {100 * wrong / rows:.1f}%"
        )
    left = scores_of(TESTS / f"conditions.{half}.jsonl")["all"]
    print(f"conditions.{half}.jsonl: {100 - left['exact']:.1f}% of {left['n']} act now")


def blind(work: Path) -> None:
    """The bundled assistant on sentences that were written from its ontology alone."""
    report_blind("dev" if ON_DEV else "test", work)


def behaviour(work: Path) -> None:
    """The bundled models on the behavioural tests and on BANKING77, and a model of plain rows."""
    report_kinds("assistant", TESTS / "en.test.jsonl")
    report_kinds("car-zh", TESTS / "zh.test.jsonl", "--model", "car-zh")
    report_banking(work)
    report_plain_model(work)
