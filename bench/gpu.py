"""Compares each way to run on a GPU with the CPU, on a file of utterances, one a line."""

import argparse
import math
import os
import sys
import tempfile
from pathlib import Path

from program import cost_of, frames_in, write_lines

TENSOR = "--backend tensor"
# Graphs come last, so that if they fail the rest has been measured.
WAYS = (
    TENSOR,
    "--precision fp32 --launch eager",
    "--precision bf16 --launch eager",
    "--precision fp32 --launch graph",
    "--precision bf16 --launch graph",
)
# A timed run repeats the utterances until it has this many lines.
TENSOR_LINES = 70_000
TUNED_LINES = 600_000


def compare_back_ends(texts: list[str], work: Path) -> None:
    once = write_lines(texts, work / "once.txt")
    parsed = work / "parsed.jsonl"
    cost_of("parse", once, "--device", "cpu", "--precision", "fp32", "-o", parsed)
    expected = frames_in(parsed)

    print(f"{len(texts)} utterances, beam 5, {len(os.sched_getaffinity(0))} threads")
    print("flags | same frame as the CPU | lines timed | a second | without start-up | to tensor")
    one = ["--text", texts[0], "--device", "cuda", "-o", os.devnull]
    start_up = min(cost_of("parse", *one).seconds for _ in range(2))
    rates: dict[str, float] = {}
    for way in WAYS:
        flags = ["--device", "cuda", *way.split()]
        cost_of("parse", once, *flags, "-o", parsed)
        same = sum(a == b for a, b in zip(frames_in(parsed), expected, strict=True))

        lines = texts * math.ceil((TENSOR_LINES if way == TENSOR else TUNED_LINES) / len(texts))
        many = write_lines(lines, work / "many.txt")
        seconds = cost_of("parse", many, *flags, "-o", os.devnull).seconds
        rates[way] = len(lines) / (seconds - start_up)
        print(
            f"{way} | {same / len(texts):.3%} | {len(lines)} | {len(lines) / seconds:.0f}"
            f" | {rates[way]:.0f} | {rates[way] / rates[TENSOR]:.1f}"
        )
        sys.stdout.flush()


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("utterances", type=Path)
    texts = options.parse_args().utterances.read_text(encoding="utf-8").splitlines()
    with tempfile.TemporaryDirectory() as work:
        compare_back_ends(texts, Path(work))


if __name__ == "__main__":
    main()
