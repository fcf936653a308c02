"""CTranslate2 as a peer: its scratch environment, its two jobs, and its fastest settings."""

import json
import os
import re
import subprocess
import sys
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from program import BUILD, THREADS, Cost, describe

RELEASE = "ctranslate2==4.9.4"
# In a folder of the build that nothing else uses.
PYTHON = BUILD / "peers" / RELEASE / "bin/python"
SAME_JOB = "CTranslate2, same job"
SAME_WORK = "CTranslate2, same work"
WORDS = 8000
# Settings are tried on about this many rows.
TRIAL_ROWS = 2500

Record = dict[str, Any]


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


def intents_in(record: Record) -> list[Record]:
    return [intent for domain in record["semantics"] for intent in domain["intents"]]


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
    about = describe(model)
    options = dict(setting.split("=") for setting in about["options"].split())
    shape = [int(options[name]) for name in ("width", "heads", "feed_forward", "layers")]
    with open(gold, encoding="utf-8") as file:
        rows = [
            (bracket_tokens(record), actions(record), len(record["input"].split()))
            for record in map(json.loads, file)
        ]
    fixed = int(re.split(r"\D", about["actions"])[0])
    copies = round(2 * sum(words for _, _, words in rows) / len(rows))
    width, heads, inner, layers = shape
    same_job = Job(width, heads, inner, layers, WORDS, tuple((b, w) for b, _, w in rows))
    same_work = replace(same_job, outputs=fixed + copies, rows=tuple((a, w) for _, a, w in rows))
    return {SAME_JOB: same_job, SAME_WORK: same_work}


def install() -> None:
    if not PYTHON.exists():
        subprocess.run([sys.executable, "-m", "venv", PYTHON.parents[1]], check=True)
    subprocess.run([PYTHON, "-m", "pip", "install", "--quiet", RELEASE], check=True, stdout=2)


def run(job: Job, settings: Settings, every: int = 1) -> Record:
    request = {**asdict(job), **asdict(settings), "threads": THREADS, "every": every}
    mkl = str(int(settings.mkl))
    done = subprocess.run(
        [PYTHON, Path(__file__).with_name("peer_process.py")],
        input=json.dumps(request),
        env={**os.environ, "CT2_USE_MKL": mkl, "CT2_USE_EXPERIMENTAL_PACKED_GEMM": mkl},
        stdout=subprocess.PIPE,
        encoding="utf-8",
        check=True,
    )
    result: Record = json.loads(done.stdout)
    return result


def fastest_settings(job: Job, one_by_one: bool = False) -> Settings:
    """Varies one setting at a time, and keeps what is fastest on a sample of the batches."""
    every = max(1, len(job.rows) // (TRIAL_ROWS // 25 if one_by_one else TRIAL_ROWS))
    paces: dict[Settings, float] = {}

    def pace(settings: Settings) -> float:
        if settings not in paces:
            result = run(job, settings, every)
            paces[settings] = sum(result["seconds"]) / result["steps"]
        return paces[settings]

    best = Settings(batch=1) if one_by_one else Settings()
    variations: list[list[Record]] = [
        [{"precision": p, "mkl": mkl} for p in ("int8", "float32") for mkl in (False, True)],
        [{"workers": workers} for workers in (1, THREADS)],
        [{}] if one_by_one else [{"batch": size} for size in (8, 16, 32, 64, 128)],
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
