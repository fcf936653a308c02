"""Runs the program in the folder $ESPALIER_BUILD, on the corpora in the folder $ESPALIER_DATA."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("ESPALIER_BUILD", ROOT / "build"))
PROGRAM = BUILD / "bin/espalier"
THREADS = 2
Word = str | Path
Record = dict[str, Any]


@dataclass
class Cost:
    seconds: float
    megabytes: float


def output_of(*arguments: Word) -> str:
    command = [PROGRAM, "--quiet", *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def describe(model: Path | None) -> dict[str, str]:
    """The rows of `espalier info`."""
    rows = output_of("info", *model_flag(model)).splitlines()
    return {row[:14].strip(): row[14:] for row in rows}


def options_of(about: dict[str, str]) -> dict[str, str]:
    return dict(setting.split("=") for setting in about["options"].split())


def model_flag(model: Path | None) -> list[Word]:
    """None is the bundled model."""
    return ["--model", model] if model else []


def cost_of(*arguments: Word, program: Path = PROGRAM) -> Cost:
    """Wall time and peak resident memory of the whole process, start-up included."""
    command = [sys.executable, "-S", ROOT / "bench/measure.py", program, *arguments]
    done = subprocess.run(command, check=False, stdout=subprocess.PIPE)
    if done.returncode != 0:
        sys.exit(f"this failed: {program} {' '.join(map(str, arguments))}")
    seconds, kibibytes = map(float, done.stdout.split()[-2:])
    return Cost(seconds, kibibytes * 1024 / 1e6)


def round_trips(texts: list[str], flags: list[Word]) -> list[float]:
    """The seconds from writing each line into a running `parse` to reading its record."""
    pipe = subprocess.PIPE
    seconds = []
    with subprocess.Popen([PROGRAM, "parse", *flags], stdin=pipe, stdout=pipe) as process:
        assert process.stdin and process.stdout
        for text in [texts[0], *texts]:  # The first waits for the model to load.
            began = time.perf_counter()
            process.stdin.write(text.encode() + b"\n")
            process.stdin.flush()
            if not process.stdout.readline():
                sys.exit("espalier parse ended early")
            seconds.append(time.perf_counter() - began)
    return seconds[1:]


def median_and_99th_ms(*runs: list[float]) -> tuple[float, float]:
    """Of all the seconds in `runs` together."""
    cuts = statistics.quantiles((1000 * seconds for run in runs for seconds in run), n=100)
    return cuts[49], cuts[98]


def corpus_folder(name: str) -> Path:
    folder = Path(os.environ.get("ESPALIER_DATA", ".")) / name
    if not folder.is_dir():
        sys.exit(f"{folder} is missing; docs/benchmarks.md says what $ESPALIER_DATA must hold")
    return folder


def as_records(files: list[Path], path: Path, nested: str = "siblings") -> Path:
    """Flat by default, as the papers and the peers have them."""
    path.write_text(output_of("convert", "--nested", nested, *files), encoding="utf-8")
    return path


def topv2_test(work: Path, nested: str = "siblings") -> Path:
    files = sorted(corpus_folder("topv2").glob("*_test.tsv"))
    return as_records(files, work / "test.jsonl", nested)


def records_in(path: Path) -> list[Record]:
    with open(path, encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def texts_in(records: Path) -> list[str]:
    return [record["input"] for record in records_in(records)]


def write_lines(texts: Iterable[str], path: Path) -> Path:
    with open(path, "w", encoding="utf-8") as file:
        file.writelines(text + "\n" for text in texts)
    return path


def write_records(records: Iterable[Record], path: Path) -> Path:
    return write_lines(map(json.dumps, records), path)


def scores_of(gold: Path, *flags: Word, nested: str = "siblings") -> Record:
    flags = (*flags, "--nested", nested, "--exact", "--json")
    scores: Record = json.loads(output_of("eval", gold, *flags))
    return scores


def summary(scores: Record) -> str:
    """Without the long tables of labels."""
    short = {key: scores[key] for key in scores if key not in ("intents", "slots")}
    return json.dumps(short, ensure_ascii=False)


def requests_in(record: Record) -> list[Record]:
    """The intents that no slot holds."""
    return [intent for domain in record["semantics"] for intent in domain["intents"]]


def intents_in(record: Record) -> list[Record]:
    """Each request, followed by its descendants."""

    def tree(intent: Record) -> list[Record]:
        children = (slot["child"] for slot in intent["slots"] if "child" in slot)
        return [intent, *(each for child in children for each in tree(child))]

    return [intent for request in requests_in(record) for intent in tree(request)]


def frames_in(path: Path) -> list[object]:
    """Each record's tree, without its confidences, or what its values come to by the clock."""

    def bare(node: dict[str, object]) -> dict[str, object]:
        return {key: value for key, value in node.items() if key not in ("confidence", "resolved")}

    with open(path, encoding="utf-8") as file:
        return [json.loads(line, object_hook=bare) for line in file]
