"""fastText for the intent, and a CRFsuite tagger for each intent's slots."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote, unquote

import fasttext
import pycrfsuite
from tagging import Example, Tagger, main

PREFIX = "__label__"


def features(words: list[str]) -> list[list[str]]:
    padded = ["^", "^", *("0" * len(word) if word.isdigit() else word for word in words), "$", "$"]
    windows = zip(padded, padded[1:], padded[2:], padded[3:], padded[4:], strict=False)
    return [
        [c, "a" + a, "b" + b, "d" + d, "e" + e, "s" + c[-3:], f"{b} {c}"]
        for a, b, c, d, e in windows
    ]


def train(examples: list[Example], folder: Path) -> None:
    by_label = defaultdict(list)
    rows = folder / "intents.txt"
    with open(rows, "w", encoding="utf-8") as file:
        for example in examples:
            label = quote(example.label, safe="")
            by_label[label].append(example)
            print(PREFIX + label, *example.words, file=file)
    intents = fasttext.train_supervised(
        str(rows), dim=32, epoch=10, lr=0.5, wordNgrams=2, bucket=200_000, thread=1, verbose=0
    )
    intents.save_model(str(folder / "intents.bin"))
    for label, own in by_label.items():
        trainer = pycrfsuite.Trainer(params={"c1": 0.05, "c2": 0.05}, verbose=False)
        trainer.set("max_iterations", 80)
        for example in own:
            trainer.append(features(example.words), example.tags)
        trainer.train(str(folder / f"{label}.crf"))


def load(folder: Path) -> Tagger:
    intents = fasttext.load_model(str(folder / "intents.bin"))
    by_label = {}
    for path in folder.glob("*.crf"):
        slots = pycrfsuite.Tagger()
        slots.open(str(path))
        by_label[PREFIX + path.stem] = unquote(path.stem), slots

    def tag(texts: list[list[str]]) -> Iterator[tuple[str, list[str]]]:
        labels, _ = intents.predict([" ".join(words) for words in texts])
        for words, (best,) in zip(texts, labels, strict=True):
            label, slots = by_label[best]
            yield label, slots.tag(features(words))

    return tag


if __name__ == "__main__":
    main(train, load)
