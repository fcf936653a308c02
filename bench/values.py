"""Numbers, durations and times: alone, and in what the bundled model parses."""

import json
import math
import re
from collections import Counter, defaultdict
from pathlib import Path

from program import (
    Record,
    Word,
    corpus_folder,
    intents_in,
    output_of,
    records_in,
    scores_of,
    topv2_test,
    write_lines,
    write_records,
)
from spoken import in_words, transcribed

# No template of examples/car/car.onto gives one of these. Each has its intent and its slot.
COMMANDS = {
    "i would like the volume set to {}": ("adjust_volume", "level"),
    "go ahead and switch the volume over to {}": ("adjust_volume", "level"),
    "how about a temperature of {} degrees": ("set_temperature", "degrees"),
    "let the cabin temperature be {}": ("set_temperature", "degrees"),
    "the fan speed should be {} from here on": ("adjust_fan", "level"),
    "please get the sunroof {} percent open": ("control_opening", "extent"),
}


def parsed(texts: list[str], work: Path, *flags: Word) -> list[Record]:
    lines = output_of("parse", write_lines(texts, work / "texts.txt"), *flags).splitlines()
    return [json.loads(line) for line in lines]


def resolved(texts: list[str], work: Path, *flags: Word) -> list[Record | None]:
    lines = output_of("resolve", write_lines(texts, work / "texts.txt"), *flags).split("\n")
    return [json.loads(line)["resolved"] for line in lines[:-1]]


def report_numbers(commands: dict[str, tuple[str, str]], work: Path, *model: Word) -> None:
    outcomes: Counter[str] = Counter()
    for command, place in commands.items():
        texts = [command.format(in_words(number)) for number in range(101)]
        for number, record in enumerate(parsed(texts, work, *model)):
            given = {
                (intent["intent"], slot["name"]): slot["resolved"].get("value")
                for intent in intents_in(record)
                for slot in intent["slots"]
                if "resolved" in slot
            }
            if set(given.values()) - {number}:
                outcomes["another value"] += 1
            else:
                outcomes["right" if place in given else "no value, or in another slot"] += 1
    print(f"0 to 100 in words, in {len(commands)} car commands: {dict(outcomes)}")


def is_among(answer: Record, values: list[str] | list[float]) -> bool:
    """A case's value is a date, a clock time, both, or a number."""
    if answer["type"] == "time":
        return bool({answer["start"], *answer["start"].split("T")} & set(values))
    number = answer["value" if "value" in answer else "seconds"]
    return any(math.isclose(number, float(value)) for value in values)


def report_cases(work: Path) -> None:
    groups: dict[tuple[str, ...], list[Record]] = defaultdict(list)
    for case in records_in(corpus_folder("values") / "cases.jsonl"):
        kind = "time" if "now" in case and case["type"] != "duration" else case["type"]
        now = ("--now", case["now"]) if "now" in case else ()
        groups["--type", kind, "--language", case["language"], *now].append(case)
    outcomes: Counter[str] = Counter()
    for flags, cases in groups.items():
        answers = resolved([case["text"] for case in cases], work, *flags)
        for case, answer in zip(cases, answers, strict=True):
            right = answer is not None and is_among(answer, case["values"])
            outcomes["right" if right else "wrong" if answer else "not read"] += 1
    print(f"values/cases.jsonl: {dict(outcomes)}")


def report_spans(gold: list[Record], work: Path) -> None:
    spans = [
        slot["value"]
        for row in gold
        for intent in intents_in(row)
        for slot in intent["slots"]
        if slot["name"] == "date time"
    ]
    times, durations = (resolved(spans, work, "--type", kind) for kind in ("time", "duration"))
    read = sum(bool(time or length) for time, length in zip(times, durations, strict=True))
    print(f"of {len(spans)} date time spans, {100 * read / len(spans):.2f}% resolve")


def as_transcribed(row: Record) -> Record:
    def rewrite(node: Record) -> Record:
        return (
            {"name": node["name"], "value": transcribed(node["value"])} if "value" in node else node
        )

    return {**json.loads(json.dumps(row), object_hook=rewrite), "input": transcribed(row["input"])}


def report_speech(gold: list[Record], work: Path, *model: Word) -> None:
    typed = [row for row in gold if re.search("[0-9]", row["input"])]
    for name, rows in (("as typed", typed), ("as spoken", list(map(as_transcribed, typed)))):
        exact = scores_of(write_records(rows, work / "rows.jsonl"), *model)["all"]["exact"]
        print(f"{len(rows)} rows with digits, {name}: {exact}")


def values(work: Path) -> None:
    """Numbers in car commands, the Recognizers-Text cases, and TOPv2 test's times and digits."""
    gold = records_in(topv2_test(work))
    report_numbers(COMMANDS, work)
    report_cases(work)
    report_spans(gold, work)
    report_speech(gold, work)
