"""Trains the Transformer of onnx_tagger.py, and exports it in int8."""

import json
import random
from collections import Counter
from pathlib import Path

import torch
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model
from tagging import Example, like_lengths
from torch import nn

EPOCHS = 4
BATCH = 128
LONGEST = 512


class Layer(nn.Module):  # type: ignore[misc]
    def __init__(self, width: int, heads: int, inner: int) -> None:
        super().__init__()
        self.heads = heads
        self.before_attention, self.before_inner = nn.LayerNorm(width), nn.LayerNorm(width)
        self.projection, self.output = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.inner = nn.Sequential(nn.Linear(width, inner), nn.ReLU(), nn.Linear(inner, width))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        rows, length, _ = x.shape
        projected = self.projection(self.before_attention(x))
        parts = projected.reshape(rows, length, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
        query, key, value = parts.unbind()
        attended = nn.functional.scaled_dot_product_attention(query, key, value)
        x = x + self.output(attended.transpose(1, 2).flatten(2))
        return x + self.inner(self.before_inner(x))


class Network(nn.Module):  # type: ignore[misc]
    """Each word is given with those on either side, which helps so shallow a network greatly."""

    def __init__(self, names: dict[str, list[str]], shape: dict[str, int]) -> None:
        super().__init__()
        width, inner = shape["width"], shape["width"] * shape["feed_forward"]
        self.words = nn.Embedding(len(names["words"]), width)
        self.places = nn.Embedding(LONGEST, width)
        for table in (self.words, self.places):
            nn.init.normal_(table.weight, std=0.1)
        self.window = nn.Linear(3 * width, width)
        layers = (Layer(width, shape["heads"], inner) for _ in range(shape["layers"]))
        self.layers = nn.Sequential(nn.Dropout(0.1), *layers, nn.LayerNorm(width))
        self.labels = nn.Linear(width, len(names["labels"]))
        self.tags = nn.Linear(width, len(names["tags"]))
        # For each label, a penalty on the tags that it never has.
        self.barred = nn.Buffer(torch.full((len(names["labels"]), len(names["tags"])), -1e4))

    def logits(self, ids: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        words = self.words(ids)
        padded = nn.functional.pad(words, (0, 0, 1, 1))
        windows = torch.cat([padded[:, :-2], words, padded[:, 2:]], 2)
        states = self.layers(self.window(windows) + self.places.weight[: ids.shape[1]])
        return self.labels(states.mean(1)), self.tags(states)

    def forward(self, ids: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        labels, tags = self.logits(ids)
        best = labels.argmax(1)
        return best, (tags + self.barred[best].unsqueeze(1)).argmax(2)


def fit(network: Network, names: dict[str, list[str]], examples: list[Example]) -> None:
    word_ids, label_ids, tag_ids = (
        {name: at for at, name in enumerate(names[kind])} for kind in ("words", "labels", "tags")
    )
    batches = []
    for places in like_lengths([example.words for example in examples], BATCH):
        own = [examples[at] for at in places]
        ids = torch.tensor([[word_ids.get(word, 0) for word in each.words] for each in own])
        labels = torch.tensor([label_ids[each.label] for each in own])
        tags = torch.tensor([[tag_ids[tag] for tag in each.tags] for each in own])
        network.barred[labels.unsqueeze(1), tags] = 0
        batches.append((ids, labels, tags))
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    rates = torch.optim.lr_scheduler.OneCycleLR(optimizer, 3e-3, EPOCHS * len(batches))
    for _ in range(EPOCHS):
        for ids, labels, tags in random.sample(batches, len(batches)):
            of_labels, of_tags = network.logits(ids * (torch.rand(ids.shape) > 0.05))
            of_tags = (of_tags + network.barred[labels].unsqueeze(1)).transpose(1, 2)
            loss = nn.functional.cross_entropy(of_labels, labels, reduction="sum")
            loss += nn.functional.cross_entropy(of_tags, tags, reduction="sum")
            optimizer.zero_grad()
            (loss / BATCH).backward()
            optimizer.step()
            rates.step()


def train(examples: list[Example], folder: Path) -> None:
    """`folder` must hold the network's sizes, in shape.json."""
    torch.manual_seed(1)
    torch.set_num_threads(1)
    counts = Counter(word for example in examples for word in example.words)
    names = {
        "words": ["", *(word for word, count in counts.items() if count > 1)],
        "labels": sorted({example.label for example in examples}),
        "tags": sorted({tag for example in examples for tag in example.tags}),
    }
    (folder / "names.json").write_text(json.dumps(names))
    shape = json.loads((folder / "shape.json").read_text())
    network = Network(names, shape)
    fit(network, names, examples)

    exported = str(folder / "fp32.onnx")
    torch.onnx.export(
        network.eval(),
        (torch.zeros(2, 3, dtype=torch.long),),
        exported,
        input_names=["ids"],
        dynamic_axes={"ids": {0: "rows", 1: "words"}},
        dynamo=False,
    )
    optimize_model(exported).save_model_to_file(exported)
    floats = {"DefaultTensorType": 1}
    quantize_dynamic(exported, folder / "int8.onnx", ["MatMul"], extra_options=floats)
