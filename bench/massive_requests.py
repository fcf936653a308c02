"""The bundled assistant, which never saw MASSIVE, on the requests there that it has intents for."""

import re
from pathlib import Path

from experiments import ON_DEV
from orders import Outcome, percent, report_thresholds
from program import Record, corpus_folder, intents_in, output_of, records_in, write_records

# For each of MASSIVE's intents, the first intents that are right. MASSIVE is the coarser: its
# alarm_remove holds "turn off the alarm", and its play_music holds "replay the song".
COUNTERPARTS = {
    "alarm_set": ("create alarm",),
    "alarm_query": ("get alarm",),
    "alarm_remove": ("delete alarm", "silence alarm"),
    "weather_query": ("get weather", "get sunrise", "get sunset"),
    "play_music": ("play music", "replay music", "loop music", "start shuffle music"),
}
NAME = re.compile(r"\b(olly|alexa)\b")


def outcome_of(row: Record, parse: Record) -> Outcome:
    first = next((intent["intent"] for intent in intents_in(parse)), None)
    return Outcome(first in COUNTERPARTS[row["intent"]], parse["confidence"])


def report(name: str, pairs: list[tuple[Record, Record]]) -> None:
    outcomes = [outcome_of(row, parse) for row, parse in pairs]
    right = percent([each.right for each in outcomes])
    empty = percent([not intents_in(parse) for _, parse in pairs])
    print(f"{name}: {right} of {len(pairs)} right, {empty} get the empty frame")
    report_thresholds(outcomes)


def massive(work: Path) -> None:
    """The bundled assistant's first intent on MASSIVE's alarm, weather and music requests."""
    split = "dev" if ON_DEV else "test"
    rows = [
        row
        for row in records_in(corpus_folder("massive") / "en-US.jsonl")
        if row["partition"] == split and row["intent"] in COUNTERPARTS
    ]
    asked = write_records(({"input": row["utt"]} for row in rows), work / "asked.jsonl")
    output_of("parse", asked, "-o", work / "parsed.jsonl")
    pairs = list(zip(rows, records_in(work / "parsed.jsonl"), strict=True))
    report(f"MASSIVE {split}", pairs)
    report('with "olly" or "alexa"', [pair for pair in pairs if NAME.search(pair[0]["utt"])])
