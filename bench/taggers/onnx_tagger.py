"""A Transformer that gives an intent and BIO tags in one pass, in int8 on ONNX Runtime."""

import json
from pathlib import Path

import numpy as np
import onnxruntime
from tagging import Example, Tagger, like_lengths, main

BATCH = 64


def train(examples: list[Example], folder: Path) -> None:
    import transformer  # noqa: PLC0415, so that parsing does not pay for torch's memory

    transformer.train(examples, folder)


def load(folder: Path) -> Tagger:
    names = json.loads((folder / "names.json").read_text())
    word_ids = {word: at for at, word in enumerate(names["words"])}
    tag_names = np.array(names["tags"], dtype=object)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(folder / "int8.onnx", options)

    def tag(texts: list[list[str]]) -> list[tuple[str, list[str]]]:
        answers: list[tuple[str, list[str]]] = [("", [])] * len(texts)
        for places in like_lengths(texts, BATCH):
            ids = np.array([[word_ids.get(word, 0) for word in texts[at]] for at in places])
            labels, tags = session.run(None, {"ids": ids})
            for at, label, own in zip(places, labels, tag_names[tags].tolist(), strict=True):
                answers[at] = names["labels"][label], own
        return answers

    return tag


if __name__ == "__main__":
    main(train, load)
