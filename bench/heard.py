"""What recognisers wrote: whisper-tiny for our own sentences, and SLURP's for MASSIVE's."""

import json
import random
import re
from collections.abc import Callable
from itertools import batched
from pathlib import Path

from confidence import massive_rows
from contacts import address_book
from experiments import ON_DEV
from few_shot import rows_in, trained
from orders import percent
from program import (
    ROOT,
    Record,
    Word,
    corpus_folder,
    intents_in,
    output_of,
    records_in,
    write_lines,
    write_records,
)

SPLIT = "dev" if ON_DEV else "test"
BEHAVIOUR = ROOT / "examples" / "behaviour"
# An implied value has no `match`.
ENTRIES = (None, "list", "similar")
NAMED = (
    *("person", "place_name", "artist_name", "song_name"),
    *("business_name", "radio_name", "playlist_name", "podcast_name"),
)


def parsed(rows: list[Record], work: Path, *flags: Word) -> list[Record]:
    lines = output_of("parse", write_records(rows, work / "rows.jsonl"), *flags).split("\n")
    return [json.loads(line) for line in lines[:-1]]


def slots_in(record: Record, *names: str) -> list[Record]:
    slots = (slot for intent in intents_in(record) for slot in intent["slots"])
    return [slot for slot in slots if not names or slot["name"] in names]


def with_books(rows: list[Record], size: int, is_listed: bool, key: str) -> list[Record]:
    """Every ten rows share an address book, which has all their contacts or none."""
    draw = random.Random(size)
    requests = []
    for some in batched(rows, 10):
        meant = {row["contact"] for row in some}
        book = address_book(size - (len(meant) if is_listed else 0), meant, draw)
        options = {"lists": {"recipient": sorted(book | meant if is_listed else book)}}
        requests += [{"input": row[key], "options": options} for row in some]
    return requests


def report_contacts(rows: list[Record], work: Path, *model: Word) -> None:
    for size in (30, 2000):
        for key, is_listed in (
            ("typed", True),
            ("input", True),
            ("typed", False),
            ("input", False),
        ):
            records = parsed(with_books(rows, size, is_listed, key), work, *model)
            found, sure, other = [], [], []
            for row, record in zip(rows, records, strict=True):
                names = {slot["value"] for slot in slots_in(record, "recipient")}
                found.append(names == {row["contact"]})
                sure.append(found[-1] and record["confidence"] >= 0.5)
                other.append(bool(names - {row["contact"]}) and record["confidence"] >= 0.5)
            print(
                f"{len(rows)} messages, {'typed' if key == 'typed' else 'heard'},"
                f" {'among' if is_listed else 'not among'} {size} contacts: found {percent(found)},"
                f" at 0.5 or more {percent(sure)}; another at 0.5 or more {percent(other)}"
            )


def gist(record: Record) -> list[object]:
    """A frame, without the words that were only copied."""

    def meaning(slot: Record) -> object:
        resolved = {key: value for key, value in slot.get("resolved", {}).items() if key != "unit"}
        return resolved or (slot["value"] if slot.get("match") in ENTRIES else None)

    return [
        (intent["intent"], {slot["name"]: meaning(slot) for slot in intent["slots"]})
        for intent in intents_in(record)
    ]


def with_typo(record: Record, draw: random.Random) -> str:
    """Two letters swapped, or one lost or doubled, in a word that no open value has."""
    copied = [slot for slot in slots_in(record) if slot.get("match") not in ENTRIES]
    text: str = record["input"]
    words = [
        word
        for word in re.finditer(r"[a-zA-Z]{4,}", text)
        if not any(slot["start"] < word.end() and word.start() < slot["end"] for slot in copied)
    ]
    if not words:
        return ""
    word = draw.choice(words)
    at = draw.randrange(word.start() + 1, word.end() - 1)
    pair = text[at : at + 2]
    typos = [typo for typo in (pair[::-1], pair[1], pair[0] + pair) if typo != pair]
    return text[:at] + draw.choice(typos) + text[at + 2 :]


def report_commands(heard: list[Record], work: Path, *model: Word) -> None:
    """Of the behavioural rows that are right as typed."""
    flags = (*model, "--now", "2027-01-06T10:20")
    gold = BEHAVIOUR / f"en.{SPLIT}.jsonl"
    output_of("eval", gold, *flags, "--errors", work / "wrong.jsonl")
    wrong = {row["input"] for row in records_in(work / "wrong.jsonl")}
    rows = [row for row in heard if row["typed"] not in wrong]
    typed = parsed([{"input": row["typed"]} for row in rows], work, *flags)
    draw = random.Random(1)
    for name, texts in (
        ("heard", [row["input"] for row in rows]),
        ("with a typo", [with_typo(record, draw) for record in typed]),
    ):
        pairs = [(text, record) for text, record in zip(texts, typed, strict=True) if text]
        records = parsed([{"input": text} for text, _ in pairs], work, *flags)
        right = [gist(one) == gist(other) for one, (_, other) in zip(records, pairs, strict=True)]
        acts = [bool(intents_in(record)) and record["confidence"] >= 0.5 for record in records]
        harm = [act and not same for act, same in zip(acts, right, strict=True)]
        print(
            f"{len(pairs)} commands, {name}: {percent(right)} mean the same;"
            f" a wrong action at 0.5 or more for {percent(harm)}"
        )


def heard(work: Path, *model: Word) -> None:
    """The bundled model on whisper-tiny's transcripts of messages and commands, and on typos."""
    rows = records_in(BEHAVIOUR / f"heard.{SPLIT}.jsonl")
    report_contacts([row for row in rows if "contact" in row], work, *model)
    report_commands([row for row in rows if "contact" not in row], work, *model)


def ontology_with_names(rows: list[Record], work: Path) -> Path:
    text = output_of("ontology", "induce", write_records(rows, work / "all.jsonl"))
    for name in NAMED:
        values = {slot["value"] for row in rows for slot in slots_in(row, name)}
        entries = " ".join(json.dumps(value, ensure_ascii=False) for value in sorted(values))
        text = re.sub(rf"(?m)^( *{name}: )span", rf"\1{name}s | span", text)
        text += f"\nvalues {name}s {{ {entries} }}"
    return write_lines([text], work / "names.onto")


def report_slurp(name: str, gold: list[Record], records: list[Record]) -> None:
    def share(test: Callable[[Record, Record], bool], least: float = 0) -> str:
        pairs = zip(gold, records, strict=True)
        return percent([test(row, own) for row, own in pairs if own["confidence"] >= least])

    def has_intents(row: Record, record: Record) -> bool:
        wanted, offered = ([each["intent"] for each in intents_in(one)] for one in (row, record))
        return wanted == offered

    names = [
        any(own["value"] == slot["value"] for own in slots_in(record, slot["name"]))
        for row, record in zip(gold, records, strict=True)
        for slot in slots_in(row, *NAMED)
    ]
    print(
        f"{len(gold)} rows, {name}: intents {share(has_intents)}; listed names {percent(names)};"
        f" at 0.9 or more {share(lambda _, own: bool(own['confidence'] >= 0.9))},"
        f" of which the intent is wrong for {share(lambda *pair: not has_intents(*pair), 0.9)}"
    )


def slurp(work: Path) -> None:
    """A model of four epochs on MASSIVE, with lists of names, on SLURP's transcripts."""
    source = corpus_folder("massive") / "en-US.jsonl"
    everything = rows_in([source], work)
    by_id = {row["id"]: own for row, own in zip(records_in(source), everything, strict=True)}
    train, dev = (
        write_records(massive_rows(split, work), work / f"{split}.jsonl")
        for split in ("train", "dev")
    )
    ontology = ontology_with_names(everything, work)
    model = trained(
        work / "model", "--train", train, "--dev", dev, "--ontology", ontology, "--epochs", "4"
    )
    transcripts = records_in(corpus_folder("slurp") / f"{SPLIT}.jsonl")
    gold = [by_id[row["id"]] for row in transcripts]
    for name, rows in (("heard", transcripts), ("typed", gold)):
        asked = [{"input": row["input"]} for row in rows]
        report_slurp(name, gold, parsed(asked, work, "--model", model))
