"""Accuracy and validity on the test sets."""

import json
import re
from collections import defaultdict
from pathlib import Path

from program import (
    ROOT,
    Word,
    as_records,
    corpus_folder,
    intents_in,
    output_of,
    records_in,
    scores_of,
    summary,
    topv2_test,
    write_records,
)


def report_accuracy(gold: Path, work: Path, *model: Word) -> None:
    for beam in ("1", "5"):
        output_of("parse", gold, *model, "--beam", beam, "-o", work / "parsed.jsonl")
        scores = scores_of(gold, "--predictions", work / "parsed.jsonl", nested="keep")
        print(f"beam {beam}: {summary(scores)}")
        print(f"beam {beam}: {output_of('validate', work / 'parsed.jsonl', *model).strip()}")


def intents_of(model: Path) -> list[str]:
    """Each as DOMAIN.INTENT."""
    intents: list[str] = []
    domain = ""
    ontology = output_of("ontology", "show", "--model", model)
    for kind, written in re.findall(r'^ *(domain|intent) ("[^"]*"|\S+)', ontology, re.MULTILINE):
        name = written.strip('"')
        if kind == "domain":
            domain = name
        else:
            intents.append(f"{domain}.{name}")
    return intents


def report_random_weights(gold: Path, work: Path, *training: Word) -> None:
    """With both rates at zero, training leaves the weights as they were drawn."""
    model = work / "random.safetensors"
    frozen = ["--set", "learning_rate=0", "embedding_rate=0", "--minutes", "0.01"]
    output_of("train", *training, *frozen, "--out", model)
    known = intents_of(model)

    # Left free, such a model offers nothing but slotless intents. Held to each row's first gold
    # intent, it has to fill slots to find 16 frames.
    groups: dict[str, list[str]] = defaultdict(list)
    with open(gold, encoding="utf-8") as file:
        for line in file:
            tree = json.loads(line)["semantics"]
            first = f"{tree[0]['domain']}.{tree[0]['intents'][0]['intent']}" if tree else ""
            groups[first if first in known else known[0]].append(line)
    rows, parsed = work / "group.jsonl", work / "random.jsonl"
    slots = 0
    with open(parsed, "w", encoding="utf-8") as file:
        for intent, lines in groups.items():
            rows.write_text("".join(lines), encoding="utf-8")
            output = output_of("parse", rows, "--model", model, "--only", intent, "--n-best", "16")
            slots += output.count('{"name":')
            file.write(output)
    verdict = output_of("validate", parsed, "--model", model).strip()
    print(f"random weights: {verdict}, with {slots} slots")


def topv2(work: Path) -> None:
    """The bundled model's accuracy and validity on TOPv2 test."""
    gold = topv2_test(work, "keep")
    report_accuracy(gold, work)
    for nested in ("siblings", "drop"):
        print(f"--nested {nested}: {scores_of(gold, nested=nested)['all']}")
    ontology = work / "assistant.onto"
    ontology.write_text(output_of("ontology", "show"), encoding="utf-8")
    car_rows = ROOT / "examples/car/train.jsonl"
    report_random_weights(gold, work, "--train", car_rows, "--ontology", ontology)


def mac(work: Path) -> None:
    """The same for car-zh on MAC-SLU test, and on all the rows of four or more intents."""
    folder = corpus_folder("mac_slu")
    gold = as_records([folder / "test_set.jsonl"], work / "test.jsonl")
    report_accuracy(gold, work, "--model", "car-zh")
    rows = records_in(as_records(sorted(folder.glob("*_set.jsonl")), work / "all.jsonl"))
    long = write_records((row for row in rows if len(intents_in(row)) >= 4), work / "long.jsonl")
    print(f"four or more intents: {scores_of(long, '--model', 'car-zh')['all']}")
    report_random_weights(gold, work, "--train", folder / "train_set.jsonl")
