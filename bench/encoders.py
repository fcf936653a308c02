"""Trains each encoder on each corpus on one core, and scores and times it on the test set."""

import argparse
import json
import os
import random
import statistics
import tempfile
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from program import Word, as_records, corpus_folder, cost_of, output_of, texts_in, write_lines

ENCODERS = ("birgat", "relanet", "slclf")
# Dev is scored ten times within the budget, so a large one is thinned to about this many rows.
DEV_ROWS = 2000
# The encoders are compared on each corpus as it is, with no rows added or changed.
AS_IT_IS = ("--compose", "0", "--set", "swap=0", "made_speech=0", "mixed_precision=false")
# A timed run draws this many lines from the test set.
TIMED_LINES = 10_000


@dataclass
class Corpus:
    """Each split is a pattern of file names."""

    train: str
    dev: str
    test: str
    settings: str = ""


# The Mix corpora recombine a few thousand utterances, which a model would soon know by heart.
MIX = (
    "batch=64 dropout=0.2 weight_decay=0.1 learning_rate=6e-3 embedding_rate=1e-2"
    " pairs=1 rare_count=3"
)
CORPORA = {
    "topv2": Corpus("*_train.tsv", "*_eval.tsv", "*_test.tsv"),
    "mac_slu": Corpus("train_set.*", "dev_set.*", "test_set.*", "dropout=0.1 select_on=in-scope"),
    "mixatis": Corpus("train.txt", "dev.txt", "test.txt", MIX),
    "mixsnips": Corpus("train.txt", "dev.txt", "test.txt", MIX),
}


def files(corpus: str, pattern: str) -> list[Path]:
    return sorted(corpus_folder(corpus).glob(pattern))


def train(
    name: str, minutes: float, model: Path, work: Path, dev_rows: int, *choices: Word
) -> None:
    """`choices` are more flags, whose settings override the corpus's."""
    corpus = CORPORA[name]
    rows = output_of("convert", *files(name, corpus.dev)).splitlines()
    dev = write_lines(rows[:: max(1, round(len(rows) / dev_rows))], work / "dev.jsonl")
    flags: list[Word] = ["--train", *files(name, corpus.train), "--dev", dev]
    flags += [word for setting in corpus.settings.split() for word in ("--set", setting)]
    budget = ["--minutes", str(minutes), "--threads", "1", "--device", "cpu"]
    cost_of("train", *flags, *choices, *budget, "--out", model)


def score(name: str, model: Path, work: Path) -> str:
    gold = as_records(files(name, CORPORA[name].test), work / "test.jsonl")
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
    texts = texts_in(as_records(files(name, CORPORA[name].test), work / "test.jsonl"))
    source = write_lines(random.Random(1).choices(texts, k=TIMED_LINES), work / "timed.txt")
    flags: list[Word] = ["--model", model, "--device", "cpu", "--threads", "2", "-o", os.devnull]
    seconds = statistics.median(cost_of("parse", source, *flags).seconds for _ in range(3))
    return f"{TIMED_LINES / seconds:.0f} utterances a second"


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("action", choices=("train", "score", "speed"))
    options.add_argument("models", type=Path, help="the folder that the models are kept in")
    options.add_argument("--corpus", nargs="+", choices=CORPORA, default=CORPORA)
    options.add_argument("--encoder", nargs="+", choices=ENCODERS, default=ENCODERS)
    options.add_argument("--minutes", type=float, default=10)
    given = options.parse_args()
    given.models.mkdir(parents=True, exist_ok=True)
    for corpus, encoder in product(given.corpus, given.encoder):
        model = given.models / f"{corpus}-{encoder}.safetensors"
        with tempfile.TemporaryDirectory() as work:
            if given.action == "train":
                choices = ("--encoder", encoder, *AS_IT_IS)
                train(corpus, given.minutes, model, Path(work), DEV_ROWS, *choices)
            else:
                measure = score if given.action == "score" else speed
                print(f"{corpus}, {encoder}: {measure(corpus, model, Path(work))}", flush=True)


if __name__ == "__main__":
    main()
