"""Long utterances, joined from rows that a model gets right one at a time."""

import random
from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path

from program import Record, Word, intents_in, output_of, records_in, scores_of, write_records

JOINS = 1000
KINDS = {
    "common connectives": (" and ", " and then ", ", then ", " and also ", ", "),
    # augment/phrases/en.phrases has none of these.
    "unseen connectives": (
        *(" meanwhile ", " additionally ", " furthermore ", " as well as ", " followed by "),
        *(" on top of that ", " once that is done ", " besides that "),
    ),
    "none": (" ",),
}


def right_alone(gold: Path, work: Path, *model: Word) -> list[Record]:
    output_of("eval", gold, *model, "--nested", "siblings", "--errors", work / "wrong.jsonl")
    wrong = {int(row["place"].rpartition(":")[2]) for row in records_in(work / "wrong.jsonl")}
    return [row for line, row in enumerate(records_in(gold), 1) if line not in wrong]


def slots_in(row: Record) -> list[Record]:
    return [slot for intent in intents_in(row) for slot in intent["slots"]]


def unclosed(row: Record) -> str:
    """Its text without the final punctuation, which would give away where it ends."""
    text: str = row["input"]
    held = max((slot["end"] for slot in slots_in(row)), default=0)
    return text[:held] + text[held:].rstrip(".?! ")


def join(rows: list[Record], connectives: Sequence[str], draw: random.Random) -> Record:
    text = ""
    intents: dict[str, list[Record]] = {}
    for row in deepcopy(rows):
        text += draw.choice(connectives) if text else ""
        said = unclosed(row)
        for slot in slots_in(row):
            slot["start"] += len(text)
            slot["end"] += len(text)
        text += said
        for domain in row["semantics"]:
            intents.setdefault(domain["domain"], []).extend(domain["intents"])
    return {"input": text, "semantics": [{"domain": d, "intents": i} for d, i in intents.items()]}


def report_joins(gold: Path, work: Path, *model: Word) -> None:
    rows = right_alone(gold, work, *model)
    draw = random.Random(1)
    right = 0
    for index, (kind, connectives) in enumerate(KINDS.items()):
        share = range(index, JOINS, len(KINDS))
        joined = [join(draw.sample(rows, draw.randint(4, 6)), connectives, draw) for _ in share]
        exact = scores_of(write_records(joined, work / "joins.jsonl"), *model)["all"]["exact"]
        right += round(exact * len(share) / 100)
        print(f"joins of 4 to 6 rows, {kind}: {exact}")
    print(f"all {JOINS} joins: {100 * right / JOINS}")
