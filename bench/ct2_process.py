"""Times CTranslate2 on a job and with settings that are read as JSON from standard input.

This runs in the peer's own environment. The model is a Transformer with random weights, and each
output is held to a given length.
"""

import json
import resource
import sys
import tempfile
import time
from itertools import groupby
from typing import Any

import ctranslate2
import numpy as np
from ctranslate2.specs import TransformerSpec
from ctranslate2.specs.model_spec import visit_spec

BEAM = 5
SOURCE_WORDS = 8000
RANDOM = np.random.default_rng(1)


def vocabulary(size: int) -> list[str]:
    return ["<unk>", "<s>", "</s>", *map(str, range(3, size))]


def save_model(job: dict[str, Any], folder: str) -> None:
    width, inner = job["width"], job["width"] * job["feed_forward"]
    shapes = {
        "embeddings_0/weight": (SOURCE_WORDS, width),
        "embeddings/weight": (job["outputs"], width),
        "projection/weight": (job["outputs"], width),
        "self_attention/linear_0/weight": (3 * width, width),
        "/attention/linear_1/weight": (2 * width, width),
        "ffn/linear_0/weight": (inner, width),
        "ffn/linear_1/weight": (width, inner),
        "weight": (width, width),
        "": (width,),
    }

    def draw(layer: object, name: str, value: object) -> None:
        if value is None:
            shape = next(shape for ending, shape in shapes.items() if name.endswith(ending))
            setattr(layer, name.split("/")[-1], RANDOM.normal(0, 0.1, shape).astype(np.float32))

    model = TransformerSpec.from_config((job["layers"], 1), job["heads"])
    visit_spec(model, draw)
    model.register_source_vocabulary(vocabulary(SOURCE_WORDS))
    model.register_target_vocabulary(vocabulary(job["outputs"]))
    model.validate()
    model.save(folder)


def batches_of(rows: list[list[int]], size: int) -> list[tuple[list[list[str]], int]]:
    """Each has sources of like length and outputs of one length, so that no step is wasted.

    The longest come first, so that no worker is left alone with them at the end.
    """
    batches = []
    for steps, group in groupby(sorted(rows, reverse=True), key=lambda row: row[0]):
        sources = [list(map(str, RANDOM.integers(3, SOURCE_WORDS, words))) for _, words in group]
        batches += [(sources[at : at + size], steps) for at in range(0, len(sources), size)]
    return batches


def time_batches(translator: Any, batches: list[tuple[list[list[str]], int]], wait: bool) -> float:
    began = time.perf_counter()
    answers = [
        translator.translate_batch(
            sources,
            asynchronous=not wait,
            beam_size=BEAM,
            min_decoding_length=steps,
            max_decoding_length=steps,
        )
        for sources, steps in batches
    ]
    lasts = [answer[-1] if wait else answer[-1].result() for answer in answers]
    seconds = time.perf_counter() - began
    if [len(last.hypotheses[0]) for last in lasts] != [steps for _, steps in batches]:
        sys.exit("CTranslate2 did not keep to the lengths")
    return seconds


def main() -> None:
    job = json.load(sys.stdin)
    with tempfile.TemporaryDirectory() as folder:
        save_model(job, folder)
        translator = ctranslate2.Translator(
            folder,
            compute_type=job["precision"],
            inter_threads=job["workers"],
            intra_threads=job["threads"] // job["workers"],
            max_queued_batches=-1,
        )
    batches = batches_of(job["rows"], job["batch"])
    time_batches(translator, batches[-2:], wait=False)
    if job["batch"] == 1:
        order = RANDOM.permutation(len(batches))
        seconds = [time_batches(translator, [batches[at]], wait=True) for at in order]
    else:
        seconds = [time_batches(translator, batches, wait=False)]
    result = {
        "seconds": seconds,
        "megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6,
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
