"""What the two tagging peers share: words, BIO tags, records and a command line."""

import argparse
import random
import re
import resource
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import batched
from pathlib import Path
from typing import Any

import orjson

WORD = re.compile(r"\w+|[^\w\s]")
# Lines are read, tagged and written so many at a time.
CHUNK = 4096

# For the words of each text, its "domain/intent" and a tag for each word.
Tagger = Callable[[list[list[str]]], Iterable[tuple[str, list[str]]]]


@dataclass
class Example:
    words: list[str]
    label: str
    tags: list[str]


def like_lengths(texts: list[list[str]], most: int) -> Iterator[tuple[int, ...]]:
    """The places of `texts`, in batches of at most `most` that need no padding."""
    by_length = defaultdict(list)
    for at, words in enumerate(texts):
        by_length[len(words)].append(at)
    for places in by_length.values():
        yield from batched(places, most)


def example_of(record: dict[str, Any]) -> Example:
    """A tagger gives one intent, so it learns the first."""
    words = list(WORD.finditer(record["input"]))
    domain = record["semantics"][0]
    intent = domain["intents"][0]
    tags = ["O"] * len(words)
    for slot in intent["slots"]:
        own = [at for at, word in enumerate(words) if slot["start"] <= word.start() < slot["end"]]
        for at in own:
            tags[at] = ("B-" if at == own[0] else "I-") + slot["name"]
    label = f"{domain['domain']}/{intent['intent']}"
    return Example([word[0].lower() for word in words], label, tags)


def record_of(text: str, words: list[re.Match[str]], label: str, tags: list[str]) -> bytes:
    slots: list[dict[str, Any]] = []
    before = "O"
    for word, tag in zip(words, tags, strict=True):
        if tag != "O":
            if tag[0] == "B" or tag[2:] != before[2:]:
                slot: dict[str, Any] = {"name": tag[2:], "start": word.start()}
                slots.append(slot)
            slot["end"] = word.end()
        before = tag
    for slot in slots:
        slot["value"] = text[slot["start"] : slot["end"]]
    domain, intent = label.split("/")
    semantics = [{"domain": domain, "intents": [{"intent": intent, "slots": slots}]}]
    record = {"input": text, "semantics": semantics}
    return bytes(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))


def parse(tagger: Tagger, source: Path, out: Path) -> None:
    lines = source.read_text("utf-8").removesuffix("\n").split("\n")
    with open(out, "wb") as file:
        for first in range(0, len(lines), CHUNK):
            texts = lines[first : first + CHUNK]
            found = [list(WORD.finditer(text)) for text in texts]
            answers = tagger([[word[0].lower() for word in words] for words in found])
            for text, words, (label, tags) in zip(texts, found, answers, strict=True):
                file.write(record_of(text, words, label, tags))


def main(train: Callable[[list[Example], Path], None], load: Callable[[Path], Tagger]) -> None:
    """`parse` prints its seconds, without those to start and to load, and its peak megabytes."""
    arguments = argparse.ArgumentParser()
    arguments.add_argument("command", choices=["train", "parse"])
    arguments.add_argument("model", type=Path, help="a folder")
    arguments.add_argument("source", type=Path, help="records to learn, or lines to parse")
    arguments.add_argument("out", type=Path, nargs="?")
    given = arguments.parse_args()
    if given.command == "train":
        with open(given.source, "rb") as file:
            examples = [example_of(orjson.loads(line)) for line in file]
        random.seed(1)
        random.shuffle(examples)
        train(examples, given.model)
        return
    tagger = load(given.model)
    began = time.perf_counter()
    parse(tagger, given.source, given.out)
    seconds = time.perf_counter() - began
    print(seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6)
