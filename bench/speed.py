"""Espalier beside its peers and beside itself, on the text of TOPv2 test."""

import json
import random
import statistics
import sys
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

import ct2
from peers import TAGGERS
from program import (
    THREADS,
    Cost,
    Word,
    cost_of,
    describe,
    median_and_99th_ms,
    model_flag,
    round_trips,
    scores_of,
    texts_in,
    topv2_test,
    write_lines,
)

# Each of our sides, and its flags. A ratio is to the first, or for a tagger to the second.
OURS = {
    "Espalier": f"--threads {THREADS}",
    "one thread": "--threads 1",
    "no early exit": f"--threads {THREADS} --no-early-exit",
    "unpruned": f"--threads {THREADS} --no-early-exit --prune 0",
    "fp32, unpruned": f"--threads {THREADS} --no-early-exit --precision fp32 --prune 0",
    "tensor back end": f"--threads {THREADS} --no-early-exit --backend tensor",
}
# Each round times this many utterances one by one.
LATENCY_ROWS = 1000


@dataclass
class Throughput:
    """In utterances a second."""

    settings: str
    median: float
    least: float
    most: float
    # How many times as fast Espalier is.
    ratio: float
    megabytes: float
    # Of all rows, and of those with one intent. None for CTranslate2, whose weights are random.
    exact_percent: tuple[float, float] | None


@dataclass
class Latency:
    settings: str
    median_ms: float
    p99_ms: float


@dataclass
class Report:
    cpu: str
    utterances: int
    rounds: int
    throughput: dict[str, Throughput]
    latency: dict[str, Latency]

    def as_json(self) -> str:
        return json.dumps(asdict(self))

    def as_table(self) -> str:
        lines = [f"{self.utterances} utterances, beam 5, {self.rounds} rounds, {self.cpu}", ""]
        lines.append(f"{'':24}a second   least    most   ratio      MB   exact 1 intent")
        for name, side in self.throughput.items():
            exact = "".join(f"{percent:8.2f}" for percent in side.exact_percent or ())
            lines.append(
                f"{name:24}{side.median:8.0f}{side.least:8.0f}{side.most:8.0f}{side.ratio:8.2f}"
                f"{side.megabytes:8.0f}{exact:16}  {side.settings}"
            )
        lines += ["", f"{'one utterance, in ms':24}  median   ratio    99th   ratio"]
        ours = self.latency["Espalier"]
        for name, wait in self.latency.items():
            lines.append(
                f"{name:24}{wait.median_ms:8.2f}{wait.median_ms / ours.median_ms:8.2f}"
                f"{wait.p99_ms:8.2f}{wait.p99_ms / ours.p99_ms:8.2f}  {wait.settings}"
            )
        return "\n".join(lines)


def interleave[T](sides: Mapping[str, Callable[[], T]], rounds: int) -> dict[str, list[T]]:
    """A slow spell of the machine then falls on every side."""
    results: dict[str, list[T]] = {name: [] for name in sides}
    for number in range(1, rounds + 1):
        for name, run in sides.items():
            print(f"round {number}: {name}", file=sys.stderr)
            results[name].append(run())
    return results


def throughputs(
    gold: Path, model: Path | None, flags: list[Word], jobs: dict[str, ct2.Job], rounds: int
) -> dict[str, Throughput]:
    source = write_lines(texts_in(gold), gold.with_suffix(".txt"))
    sides: dict[str, Callable[[], Cost]] = {
        name: partial(cost_of, "parse", source, *flags, *own.split(), "-o", gold.with_name(name))
        for name, own in OURS.items()
    }
    settings = dict(OURS)
    for name, tagger in TAGGERS.items():
        trained = tagger.train(model, gold.parent)
        sides[name] = partial(tagger.cost_of, trained, source, gold.with_name(name))
        settings[name] = "one thread"
    for name, job in jobs.items():
        fastest = ct2.fastest_settings(job)
        sides[name], settings[name] = partial(ct2.cost_of, job, fastest), str(fastest)
    costs = interleave(sides, rounds)

    def exact_percent(name: str) -> tuple[float, float]:
        scores = scores_of(gold, "--predictions", gold.with_name(name))
        return scores["all"]["exact"], scores["intents=1"]["exact"]

    count = len(texts_in(gold))
    rates = {name: [count / cost.seconds for cost in own] for name, own in costs.items()}
    return {
        name: Throughput(
            settings[name],
            statistics.median(own),
            min(own),
            max(own),
            statistics.median(rates["one thread" if name in TAGGERS else "Espalier"])
            / statistics.median(own),
            max(cost.megabytes for cost in costs[name]),
            exact_percent(name) if name not in jobs else None,
        )
        for name, own in rates.items()
    }


def latencies(texts: list[str], flags: list[Word], job: ct2.Job, rounds: int) -> dict[str, Latency]:
    chosen = random.Random(1).sample(range(len(texts)), min(LATENCY_ROWS, len(texts)))
    job = replace(job, rows=tuple(job.rows[at] for at in chosen))
    fastest = ct2.fastest_settings(job, one_by_one=True)
    settings = {"Espalier": "--threads 1", ct2.SAME_JOB: str(fastest)}
    own = [*flags, *settings["Espalier"].split()]
    sides: dict[str, Callable[[], list[float]]] = {
        "Espalier": partial(round_trips, [texts[at] for at in chosen], own),
        ct2.SAME_JOB: partial(ct2.latencies, job, fastest),
    }
    return {
        name: Latency(settings[name], *median_and_99th_ms(*runs))
        for name, runs in interleave(sides, rounds).items()
    }


def compare(work: Path, model: Path | None, rounds: int, every: int) -> Report:
    """Speed, memory and accuracy, beside fastText's, ONNX Runtime's and CTranslate2's."""
    gold = topv2_test(work)
    write_lines(gold.read_text(encoding="utf-8").splitlines()[::every], gold)
    texts = texts_in(gold)
    flags = [*model_flag(model), "--device", "cpu"]
    jobs = ct2.jobs_like(model, gold)
    return Report(
        describe(model)["cpu"],
        len(texts),
        rounds,
        throughputs(gold, model, flags, jobs, rounds),
        latencies(texts, flags, jobs[ct2.SAME_JOB], rounds),
    )
