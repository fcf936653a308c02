"""CTranslate2 as a peer: its two jobs, and its fastest settings."""

import json
import os
import re
import statistics
import subprocess
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path

from peers import python_with, shape_of
from program import THREADS, Cost, Record, describe, intents_in, records_in

RELEASE = "ctranslate2==4.9.4"
SAME_JOB = "CTranslate2, same job"
SAME_WORK = "CTranslate2, same work"
WORDS = 8000
# Settings are tried on at most this many rows.
TRIAL_ROWS = 1024


@dataclass(frozen=True)
class Job:
    width: int
    heads: int
    feed_forward: int
    layers: int
    outputs: int
    # For each utterance, its steps and its words.
    rows: tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Settings:
    precision: str = "int8"
    workers: int = THREADS
    batch: int = 32
    mkl: bool = False

    def __str__(self) -> str:
        library = "MKL, packed" if self.mkl else "oneDNN"
        return f"{self.precision}, {library}, workers: {self.workers}, batch: {self.batch}"


def bracket_tokens(record: Record) -> int:
    """{ domain [ intent ( slot = some words ) ] }, where a name of any length is one token."""
    intents = intents_in(record)
    slots = sum(4 + len(slot["value"].split()) for intent in intents for slot in intent["slots"])
    return max(2, 3 * len(record["semantics"]) + 3 * len(intents) + slots)


def actions(record: Record) -> int:
    """One for an intent, three for a copied slot, two for an implied one, and STOP."""
    intents = intents_in(record)
    slots = sum(2 + ("start" in slot) for intent in intents for slot in intent["slots"])
    return len(intents) + slots + 1


def jobs_like(model: Path | None, gold: Path) -> dict[str, Job]:
    """Both jobs, for a Transformer of the model's width and depth."""
    rows = [
        (bracket_tokens(record), actions(record), len(record["input"].split()))
        for record in records_in(gold)
    ]
    fixed = int(re.split(r"\D", describe(model)["actions"])[0])
    copies = round(2 * sum(words for _, _, words in rows) / len(rows))
    width, heads, inner, layers = shape_of(model).values()
    same_job = Job(width, heads, inner, layers, WORDS, tuple((b, w) for b, _, w in rows))
    same_work = replace(same_job, outputs=fixed + copies, rows=tuple((a, w) for _, a, w in rows))
    return {SAME_JOB: same_job, SAME_WORK: same_work}


def run(job: Job, settings: Settings) -> Record:
    request = {**asdict(job), **asdict(settings), "threads": THREADS}
    mkl = str(int(settings.mkl))
    done = subprocess.run(
        [python_with(RELEASE), Path(__file__).with_name("ct2_process.py")],
        input=json.dumps(request),
        env={**os.environ, "CT2_USE_MKL": mkl, "CT2_PACKED_GEMM": mkl},
        stdout=subprocess.PIPE,
        encoding="utf-8",
        check=True,
    )
    result: Record = json.loads(done.stdout)
    return result


def fastest_settings(job: Job, one_by_one: bool = False) -> Settings:
    """Varies one setting at a time, and keeps what is fastest on the rows of median length."""
    count = TRIAL_ROWS // 16 if one_by_one else TRIAL_ROWS
    steps = statistics.median_low(steps for steps, _ in job.rows)
    trial = replace(job, rows=tuple(row for row in job.rows if row[0] == steps)[:count])

    @cache
    def pace(settings: Settings) -> float:
        return float(min(sum(run(trial, settings)["seconds"]) for _ in range(2)))

    best = Settings(batch=1) if one_by_one else Settings()
    variations: list[list[Record]] = [
        [{"precision": p, "mkl": mkl} for p in ("int8", "float32") for mkl in (False, True)]
        + [{"precision": "int16", "mkl": True}],
        [{"workers": workers} for workers in (1, THREADS)],
        [{}] if one_by_one else [{"batch": size} for size in (8, 16, 32, 64, 128, 256)],
    ]
    for changes in variations:
        best = min((replace(best, **change) for change in changes), key=pace)
    return best


def cost_of(job: Job, settings: Settings) -> Cost:
    """Only decoding is timed."""
    result = run(job, settings)
    return Cost(result["seconds"][0], result["megabytes"])


def latencies(job: Job, settings: Settings) -> list[float]:
    seconds: list[float] = run(job, settings)["seconds"]
    return seconds
