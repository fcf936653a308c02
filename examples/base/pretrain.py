"""Trains the bundled model `base`. README.md, beside this file, says what goes into it."""

import argparse
import json
import re
import subprocess
from pathlib import Path
from typing import Any

from subword_vectors import TEACHER, write_subword_vectors

HERE = Path(__file__).resolve().parent

# CLINC150's intents that mean what one of MASSIVE's or Home Assistant's does.
CLINC_OVERLAPS = re.compile(
    "alarm|calendar.*|change_volume|date|definition|exchange_rate|next_song|play_music|recipe"
    "|reminder.*|shopping_list.*|smart_home|tell_joke|time|timer|todo_list.*|traffic|uber|weather"
    "|what_song|calculator"
)

# bench/joins.py tests on these connectives, so no template may teach one.
HELD_OUT_CONNECTIVES = re.compile("as well as|followed by|on top of that|besides that|meanwhile")

# Tokens do not attend to items, and items are mostly known by their names alone, so that little of
# what is learnt is tied to this ontology.
SIZES = "base=true pretrained_items=true cross=none pairs=1 affixes=2048 item_dropout=0.8"
TRAINING = "min_count=100 word_dropout=0.15 dropout=0.1 swap=0.2 template_rows=10 weight_decay=0.05"

Row = dict[str, Any]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def rows_in(lines: str) -> list[Row]:
    return [json.loads(line) for line in lines.rstrip("\n").split("\n")]


def write_real_rows(program: Path, data: Path, split: str, path: Path) -> list[Row]:
    def convert(corpus: Path) -> list[Row]:
        return rows_in(output_of(program, "convert", corpus, "--split", split))

    rows = convert(data / "massive" / "en-US.jsonl")
    for row in convert(data / "clinc150" / "data_full.json"):
        intents = [intent["intent"] for domain in row["semantics"] for intent in domain["intents"]]
        if not any(map(CLINC_OVERLAPS.fullmatch, intents)):
            rows.append(row)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return rows


def own_domains() -> str:
    files = [HERE / "words.onto", *sorted(HERE.glob("domains/*.onto"))]
    text = "\n".join(path.read_text("utf-8") for path in files)
    if found := HELD_OUT_CONNECTIVES.search(text):
        raise SystemExit(f'a template has "{found[0]}", which bench/joins.py holds out')
    return text


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path, help="a folder with massive/ and clinc150/")
    options.add_argument("home", type=Path, help="en.json of the package home-assistant-intents")
    options.add_argument("work", type=Path, help="a folder for the vectors and the rows")
    options.add_argument("--program", type=Path, default=HERE.parents[1] / "build/bin/espalier")
    options.add_argument("--out", type=Path, default=HERE / "base.safetensors")
    options.add_argument("--teacher", default=TEACHER, help="its name, or its folder")
    options.add_argument("--epochs", default="10")
    options.add_argument("--threads", default="1")
    args = options.parse_args()

    args.work.mkdir(parents=True, exist_ok=True)
    train, dev, ontology = (args.work / name for name in ("train.jsonl", "dev.jsonl", "base.onto"))
    rows = write_real_rows(args.program, args.data, "train", train)
    write_real_rows(args.program, args.data, "dev", dev)
    home = output_of(args.program, "ontology", "induce", args.home)
    parts = [output_of(args.program, "ontology", "induce", train), own_domains()]
    parts.append(home.replace("domain general {", "domain home {"))
    ontology.write_text("\n".join(parts), encoding="utf-8")

    run = [args.program, "train", "--threads", args.threads, "--ontology", ontology]
    vectors = args.work / "minilm-vectors"
    if not vectors.exists():
        plain = "--preview 15000 --compose 0 --set made_speech=0 made_lists=0 template_rows=6"
        rows += rows_in(output_of(*run, *plain.split()))
        write_subword_vectors([row["input"] for row in rows], args.teacher, vectors)
    files = ["--pretrained", vectors, "--train", train, "--dev", dev, "--out", args.out]
    recipe = f"--no-recipe --resume --epochs {args.epochs} --set {SIZES} {TRAINING}"
    output_of(*run, *files, *recipe.split())


if __name__ == "__main__":
    main()
