"""Compares Espalier's token ids and hidden states with those of `transformers`.

Run it in a Python that has torch and transformers, after `./dev bench --help` has built its helper.
"""

import argparse
import json
import random
import subprocess
import sys
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

from program import BUILD, Word, corpus_folder, output_of

# Ids are compared on every text, and states on so many.
WITH_STATES = 100
TOLERANCE = 1e-3
AWKWARD = (
    "Café NAÏVE Ångström İstanbul ǅ ß ﬁ",
    "don't  won't\tI'LL we've 's",
    "ＵＳＢ１２３ 打开空调，26℃。「好」",
    "안녕하세요 こんにちは สวัสดี مرحبا Привет",
    "👨‍👩‍👧 🙂 $5.00 a+b=c 100% ~_^ ½ x²",
    "zero\u200bwidth soft\u00adhyphen no\u00a0break e\u0301 \ufffd",
    " leading and trailing ",
    "a" * 120,
)


def corpus_texts() -> list[str]:
    """TOPv2's dev set and MAC-SLU's, shuffled."""
    files = [*corpus_folder("topv2").glob("*_eval.tsv"), corpus_folder("mac_slu") / "dev_set.jsonl"]
    texts = {json.loads(row)["input"] for row in output_of("convert", *files).split("\n")[:-1]}
    return random.Random(1).sample(sorted(texts), len(texts))


def agrees(folder: Path, texts: list[str]) -> bool:
    helper: list[Word] = [BUILD / "bin/bench_states", folder, str(WITH_STATES)]
    lines = subprocess.check_output(helper, input="\n".join(texts), encoding="utf-8").splitlines()
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModel.from_pretrained(folder).eval()
    different, gap = 0, 0.0
    for text, ours in zip(texts, map(json.loads, lines), strict=True):
        ids = tokenizer(text)["input_ids"]
        if ids != ours["ids"]:
            different += 1
            print(f"  {text!r}: {ours['ids']}, not {ids}")
        elif "states" in ours:
            states = model(torch.tensor([ids])).last_hidden_state.flatten()
            gap = max(gap, (states - torch.tensor(ours["states"])).abs().max().item())
    print(
        f"{folder.name}: other ids for {different} of {len(texts)} texts; states within {gap:.1e}"
    )
    return different == 0 and gap <= TOLERANCE


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("folders", nargs="+", type=Path)
    folders = options.parse_args().folders
    texts = [*AWKWARD, *corpus_texts()]
    sys.exit(0 if all([agrees(folder, texts) for folder in folders]) else 1)


if __name__ == "__main__":
    main()
