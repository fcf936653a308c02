"""Models that are not bundled: each is trained on one core, and scored on its test set."""

from pathlib import Path

from encoders import CORPORA, DEV_ROWS, files, train
from program import Word, corpus_folder, output_of, scores_of, summary, write_lines


def measure(
    work: Path,
    corpus: str,
    minutes: float,
    *choices: Word,
    every: int = 1,
    dev_rows: int = DEV_ROWS,
) -> None:
    model = work / "model.safetensors"
    if not model.exists():
        train(corpus, minutes, model, work, dev_rows, *choices)
    rows = output_of("convert", *files(corpus, CORPORA[corpus].test)).split("\n")[:-1]
    print(summary(scores_of(write_lines(rows[::every], work / "test.jsonl"), "--model", model)))


def minilm(work: Path) -> None:
    """BiRGAT on TOPv2 from all-MiniLM-L6-v2, for 42 minutes."""
    choices = (
        "--compose 0 --set batch=64 swap=0.03 dropout=0.05 pretrained_rate=2e-4 learning_rate=3e-3"
        " embedding_rate=5e-3 made_speech=0"
    )
    folder = corpus_folder("all-MiniLM-L6-v2")
    measure(work, "topv2", 42, "--pretrained", folder, *choices.split())


def mixatis(work: Path) -> None:
    """ReLa-Net on MixATIS, for 6 minutes."""
    choices = "--encoder relanet --compose 0 --set swap=0.3 word_dropout=0.1 made_speech=0"
    measure(work, "mixatis", 6, *choices.split())


def mixsnips(work: Path) -> None:
    """BiRGAT on MixSNIPS, for 12 minutes."""
    measure(work, "mixsnips", 12, "--compose", "0", "--set", "swap=0.5", "made_speech=0")


def paper(work: Path) -> None:
    """BiRGAT's paper preset on TOPv2, for 8 minutes; scored on every 20th row."""
    choices = "--preset paper --compose 0 --set made_speech=0"
    measure(work, "topv2", 8, *choices.split(), every=20, dev_rows=100)
