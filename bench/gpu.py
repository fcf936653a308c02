"""Compares each way to run on a GPU with the CPU, on a file of utterances, one a line."""

import argparse
import math
import os
import random
import tempfile
from pathlib import Path

from program import Word, cost_of, frames_in, median_and_99th_ms, round_trips, write_lines

# Each way's flags, and the lines of its timed runs, which repeat the utterances.
WAYS = {
    "--device cpu": 600_000,
    "--device cuda --backend tensor": 40_000,
    "--device cuda --precision fp32": 1_500_000,
    "--device cuda --precision bf16": 1_500_000,
    "--device auto": 1_500_000,
}
LATENCY_ROWS = 300


def measure(
    flags: list[Word], lines: int, texts: list[str], expected: list[object], work: Path
) -> str:
    parsed = work / "parsed.jsonl"
    cost_of("parse", write_lines(texts, work / "once.txt"), *flags, "-o", parsed)
    same = sum(a == b for a, b in zip(frames_in(parsed), expected, strict=True))

    start = cost_of("parse", "--text", texts[0], *flags, "-o", os.devnull).seconds
    many = texts * math.ceil(lines / len(texts))
    whole = cost_of("parse", write_lines(many, work / "many.txt"), *flags, "-o", os.devnull)
    waits = round_trips(random.Random(1).choices(texts, k=LATENCY_ROWS), flags)
    median, slow = median_and_99th_ms(waits)
    return (
        f"{same} | {start:.2f} | {len(many)} | {len(many) / whole.seconds:.0f}"
        f" | {len(many) / (whole.seconds - start):.0f} | {median:.2f}, {slow:.2f}"
        f" | {whole.megabytes:.0f}"
    )


def compare_back_ends(texts: list[str], work: Path) -> None:
    exact = work / "exact.jsonl"
    once = write_lines(texts, work / "once.txt")
    cost_of("parse", once, "--device", "cpu", "--precision", "fp32", "-o", exact)
    expected = frames_in(exact)

    print(f"{len(texts)} utterances, beam 5, {len(os.sched_getaffinity(0))} threads")
    print(
        "flags | with the CPU's frame in fp32 | start, s | lines timed | a second | without the"
        " start | one line: median and 99th percentile, ms | host memory, MB"
    )
    for way, lines in WAYS.items():
        print(f"{way} | {measure([*way.split()], lines, texts, expected, work)}", flush=True)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("utterances", type=Path)
    texts = options.parse_args().utterances.read_text(encoding="utf-8").splitlines()
    with tempfile.TemporaryDirectory() as work:
        compare_back_ends(texts, Path(work))


if __name__ == "__main__":
    main()
