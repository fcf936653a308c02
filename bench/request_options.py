"""What a request's own options cost, against plain rows. The server's part needs wrk on PATH."""

import os
import random
import re
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median

from program import (
    Record,
    Word,
    cost_of,
    output_of,
    texts_in,
    topv2_test,
    write_lines,
    write_records,
)
from serving import on_core, serving, write_requests, wrk

ROUNDS = 7
USERS = 300
BUSY_USERS = f"a `now` each, and {USERS} users with ten contacts"
ONTOLOGY = """
values contacts {{}} values places {{ {places} }}
domain messaging {{ intent "send message" {{ recipient: contacts | span  "content exact": span }} }}
domain navigation {{ intent "get directions" {{ destination: places }} }}
"""


def names(count: int, draw: random.Random) -> list[str]:
    def word() -> str:
        syllables = (draw.choice("bdhjklmnrst") + draw.choice("aeiou") for _ in range(3))
        return "".join(syllables).title()

    return [f"{word()} {word()}" for _ in range(count)]


def rows_by_kind(texts: list[str]) -> dict[str, list[Record]]:
    draw = random.Random(1)
    books = [names(10, draw) for _ in range(USERS)]
    crowd = names(50_000, draw)
    domains = ["alarm", "car", "event", "messaging", "music", "navigation", "reminder", "timer"]

    def now(row: int) -> str:
        return (datetime(2027, 1, 1) + timedelta(seconds=row)).isoformat()

    kinds: dict[str, Callable[[int], Record | None]] = {
        "plain": lambda _: None,
        "a `now` each": lambda row: {"now": now(row)},
        "an `only` each": lambda _: {"only": draw.sample(domains, 2)},
        BUSY_USERS: lambda row: {"now": now(row), "lists": {"recipient": books[row % USERS]}},
        "a new list of 10": lambda _: {"lists": {"recipient": draw.sample(crowd, 10)}},
        "a new list of 1,000": lambda _: {"lists": {"recipient": draw.sample(crowd, 1000)}},
    }
    return {
        kind: [{"input": text, "options": options_for(row)} for row, text in enumerate(texts)]
        for kind, options_for in kinds.items()
    }


def report_ratios(interface: str, timers: dict[str, Callable[[], float]]) -> None:
    """They take turns, and each is compared with the first in the same round."""
    rounds = [[timer() for timer in timers.values()] for _ in range(ROUNDS)]
    for place, kind in enumerate(timers):
        ratios = sorted(times[place] / times[0] for times in rounds)
        print(
            f"{interface}, {kind}: {median(ratios):.2f} ({ratios[0]:.2f}-{ratios[-1]:.2f})",
            flush=True,
        )


def process_timer(*arguments: Word) -> Callable[[], float]:
    return lambda: cost_of(*arguments).seconds


def report_server(rows: dict[str, list[Record]], work: Path) -> None:
    with serving(on_core(0)) as server:

        def timer(kind: str) -> Callable[[], float]:
            requests = write_requests(
                (("POST", "/v1/parse", row) for row in rows[kind]), work / f"{kind}.wrk"
            )

            def seconds_for_one() -> float:
                report = wrk(server, requests, 3)
                assert "Non-2xx" not in report and "Socket errors" not in report, report
                return 1 / float(re.findall(r"Requests/sec:\s+(\S+)", report)[0])

            return seconds_for_one

        report_ratios("HTTP", {kind: timer(kind) for kind in ("plain", BUSY_USERS)})


def report_validation(work: Path) -> None:
    draw = random.Random(2)
    books = (names(10, draw) for _ in range(5000))
    rows = write_records(
        (
            {"input": f"text {book[0]} that I am late", "options": {"lists": {"contacts": book}}}
            for book in books
        ),
        work / "asked.jsonl",
    )
    timers = {}
    for size in (2000, 20_000):
        places = " ".join(f'"{name}"' for name in sorted(set(names(size, draw))))
        ontology = write_lines([ONTOLOGY.format(places=places)], work / f"{size}.onto")
        parsed = work / f"{size}.jsonl"
        output_of("parse", rows, "--ontology", ontology, "-o", parsed)
        timers[f"beside a list of {size}"] = process_timer(
            "validate", parsed, "--ontology", ontology
        )
    report_ratios("validate", timers)


def options(work: Path) -> None:
    """Rows with their own `now`, `only` and lists, against plain ones, on one thread."""
    rows = rows_by_kind(texts_in(topv2_test(work))[::4])
    files = {kind: write_records(own, work / f"{kind}.jsonl") for kind, own in rows.items()}
    flags = ("--threads", "1", "--device", "cpu", "-o", os.devnull)
    report_ratios(
        "parse", {kind: process_timer("parse", file, *flags) for kind, file in files.items()}
    )
    report_server(rows, work)
    report_validation(work)
