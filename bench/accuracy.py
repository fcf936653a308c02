"""Accuracy and validity on the test sets."""

import json
import re
from collections import defaultdict
from pathlib import Path

from program import ROOT, Word, as_records, corpus_folder, cost_of, output_of, topv2_test


def report_accuracy(gold: Path, work: Path, *model: Word) -> None:
    for beam in ("1", "5"):
        output_of("parse", gold, *model, "--beam", beam, "-o", work / "parsed.jsonl")
        scores = output_of("eval", gold, "--predictions", work / "parsed.jsonl", "--json")
        print(f"beam {beam}: {scores.strip()}")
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
    gold = topv2_test(work)
    report_accuracy(gold, work)
    ontology = work / "assistant.onto"
    ontology.write_text(output_of("ontology", "show"), encoding="utf-8")
    car_rows = ROOT / "examples/car/train.jsonl"
    report_random_weights(gold, work, "--train", car_rows, "--ontology", ontology)


def mac(work: Path) -> None:
    """Trains on MAC-SLU for under 20 minutes, and scores its test set."""
    folder = corpus_folder("mac_slu")
    model = work / "mac.safetensors"
    rows: list[Word] = ["--train", folder / "train_set.jsonl"]
    settings = ["--compose", "0.2", "--set", "dropout=0.1", "select_on=in-scope"]
    budget = ["--minutes", "19.5", "--threads", "1", "--device", "cpu"]
    dev = folder / "dev_set.jsonl"
    print(cost_of("train", *rows, "--dev", dev, *settings, *budget, "--out", model))
    gold = as_records([folder / "test_set.jsonl"], work / "test.jsonl")
    report_accuracy(gold, work, "--model", model)
    print(f"dev: {output_of('eval', dev, '--model', model, '--json').strip()}")
    report_random_weights(gold, work, *rows)
