"""Trains the bundled Chinese model. README.md, beside this file, says what goes into it."""

import argparse
import json
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
BEHAVIOUR = HERE.parent / "behaviour" / "zh.dev.jsonl"

# Rows with more intents than this are held out, to measure how the model does past the count that
# it has seen in real speech.
MOST_INTENTS = 3

SETTINGS = "--set batch=64 dropout=0.2 weight_decay=0.1 rare_count=1 keep_rows=800 template_rows=40"
TRAINING = f"{SETTINGS} swap=0.2 made_speech=0.7 average=0.2"
FINE_TUNING = f"{SETTINGS} swap=0.1 made_speech=0.35 average=0.3 init_rate=0.5 boundaries=true"

Row = dict[str, Any]


def rows_in(program: Path, source: Path) -> list[Row]:
    lines = subprocess.check_output([program, "convert", source]).splitlines()
    return [json.loads(line) for line in lines]


def intents_in(row: Row) -> list[Row]:
    return [intent for domain in row["semantics"] for intent in domain["intents"]]


def command_words(rows: list[Row]) -> re.Pattern[str]:
    """Matches Latin letters, and any value that at least five of the labelled rows have."""
    values = Counter(
        slot["value"] for row in rows for intent in intents_in(row) for slot in intent["slots"]
    )
    common = [re.escape(value) for value, count in values.items() if count >= 5 and len(value) > 1]
    return re.compile("|".join(["[A-Za-z开关调放听搜找去]", *common]))


def write_usable_rows(rows: list[Row], command: re.Pattern[str], path: Path) -> Path:
    """Most rows without an intent are commands left unlabelled, so only those that have no word
    of a command count as out of scope."""
    with open(path, "w", encoding="utf-8") as file:
        for row in rows:
            count = len(intents_in(row))
            if count <= MOST_INTENTS and (count > 0 or not command.search(row["input"])):
                file.write(json.dumps(row) + "\n")
    return path


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path, help="a folder with mac_slu/")
    options.add_argument("--program", type=Path, default=HERE.parents[1] / "build/bin/espalier")
    options.add_argument("--out", type=Path, default=HERE / "car-zh.safetensors")
    options.add_argument("--init", help="fine-tune this model, rather than start afresh")
    options.add_argument("--threads", default="1")
    options.add_argument("--epochs", help="by default 24, or 12 with --init")
    options.epilog = "Other flags, such as --set or --device, go to `espalier train`."
    args, flags = options.parse_known_args()

    train, dev = (
        rows_in(args.program, args.data / "mac_slu" / f"{split}_set.jsonl")
        for split in ("train", "dev")
    )
    command = command_words(train)
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        train_file = write_usable_rows(train, command, work / "train.jsonl")
        dev_file = write_usable_rows(dev, command, work / "dev.jsonl")
        induced = subprocess.check_output([args.program, "ontology", "induce", train_file])
        ontology = work / "car-zh.onto"
        ontology.write_bytes(induced + (HERE / "out_of_scope.onto").read_bytes())

        recipe = ["--init", args.init, *FINE_TUNING.split()] if args.init else TRAINING.split()
        recipe += ["--epochs", args.epochs or ("12" if args.init else "24")]
        files: list[str | Path] = ["--ontology", ontology, "--train", train_file]
        files += ["--dev", dev_file, BEHAVIOUR]
        run = [args.program, "train", "--threads", args.threads, "--out", args.out]
        subprocess.run([*run, *files, *recipe, *flags], check=True)


if __name__ == "__main__":
    main()
