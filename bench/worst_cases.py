"""Inputs whose cost could grow out of proportion to their size."""

import json
import os
import random
import string
import subprocess
import sys
import time
from pathlib import Path

from program import PROGRAM, Record, Word, median_and_99th_ms, round_trips, write_lines

MESSAGES = 'domain messaging {{ intent "send message" {{ {slot} }} }}'


def made_up_names(count: int) -> list[str]:
    """A shorter list is the start of a longer one."""
    draw = random.Random(1)
    return ["".join(draw.choices(string.ascii_lowercase, k=9)) for _ in range(count)]


def with_contacts(count: int, work: Path) -> Path:
    contacts = f"values contacts {{ {' '.join(map(json.dumps, made_up_names(count)))} }}"
    return write_lines([contacts, MESSAGES.format(slot="recipient: contacts")], work / "list.onto")


def median_ms(lines: list[str], rounds: int, *flags: Word) -> list[float]:
    """Of the answers to each of `lines`, which take turns, and must not be refused."""
    command: list[Word] = [PROGRAM, "parse", *flags, "-o", os.devnull]
    subprocess.run(command, input="\n".join(lines), encoding="utf-8", check=True)
    seconds = round_trips(lines * rounds, [*flags])
    return [median_and_99th_ms(seconds[turn :: len(lines)])[0] for turn in range(len(lines))]


def report_open_pattern(work: Path) -> None:
    text = " ".join(["text Bob that", *["so"] * 497])
    for rule in ("span", "/.+/"):
        ontology = write_lines([MESSAGES.format(slot=f'"content exact": {rule}')], work / "a.onto")
        (median,) = median_ms([text], 21, "--ontology", ontology)
        print(f"500 tokens under `{rule}`: {median:.1f} ms")


def report_options_beside_a_long_list(work: Path) -> None:
    ontology = with_contacts(100_000, work)
    choices: list[Record] = [{}, {"only": ["messaging"]}]
    lines = [json.dumps({"input": "text Bob that I am late", "options": each}) for each in choices]
    medians = median_ms(lines, 2001, "--ontology", ontology)
    for options, median in zip(choices, medians, strict=True):
        print(f"a request with the options {options}, beside a list of 100,000: {median:.3f} ms")


def report_suggestions(work: Path) -> None:
    def line_with(name: str) -> str:
        intent = {"intent": "send message", "slots": [{"name": "recipient", "value": name}]}
        return json.dumps({"semantics": [{"domain": "messaging", "intents": [intent]}]})

    misspelt = [name[:4] + "0" + name[5:] for name in made_up_names(1000)]
    rows = write_lines(map(line_with, misspelt), work / "misspelt.jsonl")
    command: list[Word] = [PROGRAM, "validate", rows, "--ontology", with_contacts(10_000, work)]
    began = time.perf_counter()
    report = subprocess.run(command, capture_output=True, encoding="utf-8", check=False).stdout
    seconds = time.perf_counter() - began
    if report.count("did you mean") != len(misspelt):
        sys.exit("espalier validate did not suggest a name for each line")
    print(f"{len(misspelt)} suggestions from 10,000 entries: {seconds:.2f} s")


def worst_cases(work: Path) -> None:
    """An open pattern in a long utterance, and options and suggestions beside a long list."""
    report_open_pattern(work)
    report_options_beside_a_long_list(work)
    report_suggestions(work)
