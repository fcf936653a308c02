"""Trains each encoder on each corpus on one core, and scores and times it on the test set."""

import argparse
import json
import os
import random
import statistics
import tempfile
from itertools import product
from pathlib import Path

from experiments import splits_of
from program import Word, cost_of, output_of, texts_in, write_lines

ENCODERS = ("birgat", "relanet", "slclf")
# The encoders are compared on each corpus as it is, with no rows added or changed.
AS_IT_IS = ("--compose", "0", "--set", "swap=0", "made_speech=0", "mixed_precision=false")
# A timed run draws this many lines from the test set.
TIMED_LINES = 10_000


# The Mix corpora recombine a few thousand utterances, which a model would soon know by heart.
MIX = (
    "batch=64 dropout=0.2 weight_decay=0.1 learning_rate=6e-3 embedding_rate=1e-2"
    " pairs=1 rare_count=3"
)
SETTINGS = {
    "topv2": "",
    "mac_slu": "dropout=0.1 select_on=in-scope",
    "mixatis": MIX,
    "mixsnips": MIX,
}


def train(name: str, encoder: str, minutes: float, model: Path, work: Path) -> None:
    splits = splits_of(name, work)
    flags: list[Word] = ["--train", splits.train, "--dev", splits.dev, "--encoder", encoder]
    budget = ["--minutes", str(minutes), "--threads", "1", "--device", "cpu"]
    cost_of("train", *flags, *AS_IT_IS, *SETTINGS[name].split(), *budget, "--out", model)


def score(name: str, model: Path, work: Path) -> str:
    gold = splits_of(name, work).test
    flags: list[Word] = ["--model", model, "--device", "cpu"]
    parsed = work / "parsed.jsonl"
    output_of("parse", gold, *flags, "-o", parsed)
    bound = json.loads(output_of("eval", gold, "--predictions", parsed, "--json"))
    free = json.loads(output_of("eval", gold, *flags, "--unconstrained", "--json"))
    verdict = output_of("validate", parsed, "--model", model).strip()
    return (
        f"{bound.get('flat', bound['all'])}, {verdict}; unconstrained {free['all']['exact']}, with"
        f" {free['invalid']['share']}% invalid"
    )


def speed(name: str, model: Path, work: Path) -> str:
    texts = texts_in(splits_of(name, work).test)
    source = write_lines(random.Random(1).choices(texts, k=TIMED_LINES), work / "timed.txt")
    flags: list[Word] = ["--model", model, "--device", "cpu", "--threads", "2", "-o", os.devnull]
    seconds = statistics.median(cost_of("parse", source, *flags).seconds for _ in range(3))
    return f"{TIMED_LINES / seconds:.0f} utterances a second"


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("action", choices=("train", "score", "speed"))
    options.add_argument("models", type=Path, help="the folder that the models are kept in")
    options.add_argument("--corpus", nargs="+", choices=SETTINGS, default=SETTINGS)
    options.add_argument("--encoder", nargs="+", choices=ENCODERS, default=ENCODERS)
    options.add_argument("--minutes", type=float, default=10)
    given = options.parse_args()
    given.models.mkdir(parents=True, exist_ok=True)
    for corpus, encoder in product(given.corpus, given.encoder):
        model = given.models / f"{corpus}-{encoder}.safetensors"
        with tempfile.TemporaryDirectory() as work:
            if given.action == "train":
                train(corpus, encoder, given.minutes, model, Path(work))
            else:
                measure = score if given.action == "score" else speed
                print(f"{corpus}, {encoder}: {measure(corpus, model, Path(work))}", flush=True)


if __name__ == "__main__":
    main()
