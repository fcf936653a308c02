"""Training and loading as the ontology grows to its limit."""

import os
import statistics
from pathlib import Path

from program import ROOT, THREADS, Word, cost_of, describe, write_lines

CAR = ROOT / "examples/car"
LIMIT = 20_000


def padded_ontology(items: int) -> str:
    """The car example's, with a domain of intents that have three slots each, all different."""
    own = (CAR / "car.onto").read_text(encoding="utf-8")
    room = items - 100  # The car's own are fewer than that.
    intents = (
        f"intent order_{n} {{ what_{n}: span  when_{n}: span  where_{n}: span }}\n"
        for n in range(room // 4)
    )
    return f"{own}\ndomain filler {{\n{''.join(intents)}}}"


def ontology(work: Path) -> None:
    """An epoch of the car example, and a start, under ontologies of up to 20,000 items."""
    for items in (LIMIT // 8, LIMIT // 4, LIMIT // 2, LIMIT):
        file = write_lines([padded_ontology(items)], work / "large.onto")
        model = work / "large.safetensors"
        flags: list[Word] = ["--train", CAR / "train.jsonl", "--ontology", file, "--epochs", "1"]
        flags += ["--device", "cpu", "--threads", str(THREADS), "--out", model]
        flags += ["--set", "template_rows=0", "made_speech=0", "boundaries=false"]
        training = cost_of("--quiet", "train", "--no-recipe", *flags)
        parse: list[Word] = [
            "parse",
            "--model",
            model,
            "--text",
            "open the trunk",
            "-o",
            os.devnull,
        ]
        starts = [cost_of(*parse) for _ in range(5)]
        print(
            f"{describe(model)['ontology']}: trains in {training.seconds:.0f} s and "
            f"{training.megabytes:.0f} MB; starts in "
            f"{statistics.median(run.seconds for run in starts):.2f} s and "
            f"{starts[0].megabytes:.0f} MB",
            flush=True,
        )
