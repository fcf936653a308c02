"""Numbers, durations and times: alone, and in what the bundled model parses."""

import json
import math
import re
from collections import Counter, defaultdict
from pathlib import Path

from program import (
    ROOT,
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

BEHAVIOUR = ROOT / "examples" / "behaviour"
DAY = re.compile(r"day\b|tomorrow|\d(st|nd|rd|th)\b", re.I)
HOURS = "|".join(f"{hour}|{in_words(hour)}" for hour in range(1, 13))
HOUR = re.compile(
    rf"(?:^|\b(?:at|for|by|to|around|before|after|until|\w*day|tomorrow) )({HOURS})\b"
    r"(?! ?(?:/|day|week|hour|min|month))",
    re.I,
)
HALF_OF_THE_DAY = re.compile(r"(\b|\d)[ap]\.? ?m?\b|morning|noon|evening|night|\b0\d ?:", re.I)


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


def spans_of(row: Record, name: str) -> list[str]:
    slots = (slot for intent in intents_in(row) for slot in intent["slots"])
    return [slot["value"] for slot in slots if slot["name"] == name]


def report_spans(gold: list[Record], work: Path) -> None:
    for name, kinds in (("date time", ["time", "duration"]), ("date time recurring", ["time"])):
        spans = [span for row in gold for span in spans_of(row, name)]
        answers = zip(*(resolved(spans, work, "--type", kind) for kind in kinds), strict=True)
        read = sum(map(any, answers))
        print(f"of {len(spans)} {name} spans, {100 * read / len(spans):.2f}% resolve")


def rule_parts(time: Record) -> set[frozenset[str]]:
    """A rule may leave its hour and its minute to its start."""
    parts = time.get("recurrence", "").split(";")
    kept = (part for part in parts if not part.startswith(("BYHOUR", "BYMINUTE")))
    return {frozenset(re.split("[=,]", part)) for part in kept}


def report_spoken_times(work: Path) -> None:
    outcomes: Counter[str] = Counter()
    for case in records_in(BEHAVIOUR / "times.test.jsonl"):
        flags = ("--type", "time", "--language", case["language"], "--now", case["now"])
        [time] = resolved([case["text"]], work, *flags)
        right = (
            time is not None
            and (time["start"], time["end"]) == (case["start"], case.get("end", time["end"]))
            and time.get("relation") == case.get("relation")
            and rule_parts(time) == rule_parts(case)
        )
        outcomes["right" if right else "wrong" if time else "not read"] += 1
    print(f"spoken times, written blind: {dict(outcomes)}")


def open_hours(gold: list[Record]) -> list[tuple[str, str]]:
    """Each utterance, with its span, that has a day and an hour but no half of the day."""
    found = {
        row["input"]: span
        for row in gold
        for name in ("date time", "date time new", "date time recurring")
        for span in spans_of(row, name)
        if DAY.search(span) and HOUR.search(span) and not HALF_OF_THE_DAY.search(span)
    }
    return sorted(found.items())


def report_open_hours(gold: list[Record], work: Path) -> None:
    cases = open_hours(gold)
    records = parsed([text for text, _ in cases], work, "--now", "2027-01-06T06:00")
    meant = (BEHAVIOUR / "meant_halves.txt").read_text().split()
    outcomes: Counter[str] = Counter()
    for (_, span), record, half in zip(cases, records, meant, strict=True):
        hour = HOUR.findall(span)[0]
        starts = [
            slot["resolved"]["start"]
            for intent in intents_in(record)
            for slot in intent["slots"]
            if hour in slot["value"] and "start" in slot.get("resolved", {})
        ]
        if half == "either" or not starts:
            outcomes["either could be meant" if starts else "not resolved"] += 1
        else:
            outcomes["right" if (starts[0][11:13] < "12") == (half == "am") else "wrong"] += 1
    print(f"hours on a day, without am or pm: {dict(outcomes)}")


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
    """Numbers in car commands, Recognizers-Text's cases, spoken times, and those of TOPv2 test."""
    gold = records_in(topv2_test(work))
    report_numbers(COMMANDS, work)
    report_cases(work)
    report_spoken_times(work)
    report_spans(gold, work)
    report_open_hours(gold, work)
    report_speech(gold, work)
