"""Distils a sentence encoder into one vector for each subword, for `train --pretrained`."""

import json
from itertools import groupby
from pathlib import Path

import torch
from safetensors.torch import save_file
from transformers import AutoModel, AutoTokenizer

TEACHER = "sentence-transformers/all-MiniLM-L12-v2"
WIDTH = 144
# How firmly a subword keeps its first vector, against what the texts say of it.
RIDGE = 2.0
# Of the teacher's input vectors, which know more of grammar and of names than its outputs do.
INPUT_WEIGHT = 0.7


def principal(vectors: torch.Tensor, width: int) -> torch.Tensor:
    """The first principal components, scaled to a mean length of 1."""
    centred = vectors - vectors.mean(0)
    reduced = centred @ torch.linalg.svd(centred, full_matrices=False)[2][:width].T
    return reduced / reduced.norm(dim=1).mean()


def sentence_vectors(teacher: torch.nn.Module, sentences: list[list[int]]) -> torch.Tensor:
    """`sentences` are sorted by length, so that no batch needs padding."""
    batches = (
        batch for _, alike in groupby(sentences, len) for batch in torch.tensor([*alike]).split(64)
    )
    return torch.cat([teacher(batch).last_hidden_state.mean(1) for batch in batches])


def bags_of(sentences: list[list[int]], subwords: int) -> torch.Tensor:
    """A sparse matrix that sums each sentence's subwords, scaled by the root of their number."""
    places = [(row, subword) for row, ids in enumerate(sentences) for subword in ids]
    weights = [len(sentences[row]) ** -0.5 for row, _ in places]
    shape = (len(sentences), subwords)
    return torch.sparse_coo_tensor(torch.tensor(places).T, weights, shape).coalesce()


def ridge_regression(bags: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    """By conjugate gradients, preconditioned with the diagonal."""
    forward, back = bags.to_sparse_csr(), bags.t().coalesce().to_sparse_csr()
    diagonal = (bags * bags).sum(0).to_dense()[:, None] + RIDGE
    residual = back @ targets
    solution, direction = torch.zeros_like(residual), residual / diagonal
    for _ in range(15):
        image = back @ (forward @ direction) + RIDGE * direction
        before = (residual**2 / diagonal).sum(0) + 1e-20
        step = before / ((direction * image).sum(0) + 1e-20)
        solution += step * direction
        residual -= step * image
        direction = residual / diagonal + (residual**2 / diagonal).sum(0) / before * direction
    return solution


def distil(texts: list[str], teacher_name: str) -> tuple[list[str], torch.Tensor]:
    """Latin subwords, with vectors whose sum over a text is near the teacher's for that text."""
    tokenizer = AutoTokenizer.from_pretrained(teacher_name)
    teacher = AutoModel.from_pretrained(teacher_name).eval()
    every = tokenizer.convert_ids_to_tokens(range(tokenizer.vocab_size))
    ends = tokenizer.cls_token_id, tokenizer.sep_token_id
    kept = [
        number
        for number, subword in enumerate(every)
        if not subword.startswith("[unused") and (max(subword) < "ɐ" or subword[-1] in "’€—–")
    ]
    place = {number: row for row, number in enumerate(kept)}
    sentences = sorted(tokenizer(sorted(set(texts)))["input_ids"], key=len)

    inputs = teacher.embeddings.word_embeddings.weight[kept]
    alone = sentence_vectors(teacher, [[ends[0], number, ends[1]] for number in kept])
    full = inputs.shape[1]
    first = principal(torch.cat([principal(inputs, full), principal(alone, full)], 1), full)

    targets = torch.nn.functional.normalize(sentence_vectors(teacher, sentences))
    targets -= targets.mean(0)
    unknown = place[tokenizer.unk_token_id]
    bags = bags_of([[place.get(n, unknown) for n in ids[1:-1]] for ids in sentences], len(kept))
    # One linear map serves all subwords, and those that the texts have are then corrected.
    sums = bags @ first
    mapped = first @ torch.linalg.solve(sums.T @ sums + 0.1 * torch.eye(full), sums.T @ targets)
    fitted = mapped + ridge_regression(bags, targets - bags @ mapped)
    both = torch.cat([principal(fitted, full), INPUT_WEIGHT * principal(inputs, full)], 1)
    return [every[number] for number in kept], principal(both, WIDTH) * WIDTH**0.5


def write_subword_vectors(texts: list[str], teacher_name: str, folder: Path) -> None:
    """As a BERT that has no layers."""
    with torch.no_grad():
        vocabulary, vectors = distil(texts, teacher_name)
    # A vector's length says how much its word matters. This epsilon keeps it through the norm.
    scale = 10
    config = {
        "model_type": "bert",
        "vocab_size": len(vocabulary),
        "hidden_size": WIDTH,
        "intermediate_size": 1,
        "num_attention_heads": 1,
        "num_hidden_layers": 0,
        "max_position_embeddings": 128,
        "layer_norm_eps": scale**2,
    }
    weights = {
        "word_embeddings.weight": vectors.contiguous(),
        "position_embeddings.weight": torch.zeros(128, WIDTH),
        "token_type_embeddings.weight": torch.zeros(1, WIDTH),
        "LayerNorm.weight": torch.full((WIDTH,), float(scale)),
        "LayerNorm.bias": torch.zeros(WIDTH),
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.json").write_text(json.dumps(config), encoding="utf-8")
    (folder / "vocab.txt").write_text("\n".join(vocabulary) + "\n", encoding="utf-8")
    named = {"embeddings." + name: weight for name, weight in weights.items()}
    save_file(named, folder / "model.safetensors")
