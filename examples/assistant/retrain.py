"""Trains the bundled assistant. README.md, beside this file, says what goes into it."""

import argparse
import json
import re
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
CAR = HERE.parent / "car"

# MASSIVE's scenarios that overlap none of the assistant's domains.
OUT_OF_SCOPE = {"cooking", "news", "qa", "takeaway"}

# TOPv2 reads these as music requests, and the car domain as switching a device. One must give way.
RADIO_SWITCH = re.compile(
    r"(please )?(turn|switch|shut) ((on|off) (the |my )?radio|(the |my )?radio (on|off))"
    r"\W*(please\W*)?",
    re.IGNORECASE,
)

# The types of TOPv2's slots. A timer's "for 10" is no time of day.
TYPES = {
    "date time( arrival| departure| new)?": "@time | @duration",
    "duration": "@duration",
    "amount": "@number",
    "ordinal": "@ordinal",
}
TIMER_TYPES = {**TYPES, "date time( arrival| departure| new)?": "@duration"}

# The car rows are few beside TOPv2's, so an epoch has them twice.
CAR_REPEATS = 2

# With min_count=3, a word that only one car row has stays unknown, although that row is repeated.
TRAINING = (
    "--epochs 12 --set min_count=3 dropout=0.15 rare_count=1 swap=0.1 weight_decay=0.05"
    " embedding_rate=1e-2 keep_rows=1200"
)
FINE_TUNING = "--epochs 3 --set init_rate=0.3"


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def topv2_rows(program: Path, data: Path, split: str) -> list[str]:
    files = sorted((data / "topv2").glob(f"*_{split}.tsv"))
    return output_of(program, "convert", *files).rstrip("\n").split("\n")


def out_of_scope_rows(data: Path, partition: str) -> list[str]:
    with open(data / "massive" / "en-US.jsonl", encoding="utf-8") as file:
        rows = [json.loads(line) for line in file]
    return [
        json.dumps({"input": row["utt"], "semantics": []})
        for row in rows
        if row["partition"] == partition and row["scenario"] in OUT_OF_SCOPE
    ]


def with_types(ontology: str) -> str:
    """Adds a type to each slot of an induced ontology that holds numbers, times or durations."""
    domains = re.split(r"(?m)^(?=domain )", ontology)
    for index, domain in enumerate(domains):
        for name, types in (TIMER_TYPES if domain.startswith("domain timer") else TYPES).items():
            slot = re.compile(rf'(?m)^    "?({name})"?: span')
            domains[index] = slot.sub(rf"\g<0> | {types}", domains[index])
    return "".join(domains)


def write_rows(path: Path, rows: list[str]) -> Path:
    path.write_text("".join(row + "\n" for row in rows), encoding="utf-8")
    return path


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path, help="a folder with topv2/ and massive/en-US.jsonl")
    options.add_argument("--program", type=Path, default=HERE.parents[1] / "build/bin/espalier")
    options.add_argument("--out", type=Path, default=HERE / "assistant.safetensors")
    options.add_argument("--init", help="fine-tune this model, rather than start afresh")
    options.add_argument("--threads", default="1")
    args = options.parse_args()

    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        rows = topv2_rows(args.program, args.data, "train")
        kept = [row for row in rows if not RADIO_SWITCH.fullmatch(json.loads(row)["input"])]
        print(f"leaving out {len(rows) - len(kept)} TOPv2 rows that only switch the radio")
        topv2 = write_rows(work / "topv2.jsonl", kept)
        train = [topv2, write_rows(work / "massive.jsonl", out_of_scope_rows(args.data, "train"))]
        train += [CAR / "train.jsonl"] * CAR_REPEATS

        dev_rows = topv2_rows(args.program, args.data, "eval") + out_of_scope_rows(args.data, "dev")
        dev = [write_rows(work / "dev.jsonl", dev_rows), CAR / "dev.jsonl"]

        ontology = work / "assistant.onto"
        induced = with_types(output_of(args.program, "ontology", "induce", topv2))
        ontology.write_text((CAR / "car.onto").read_text("utf-8") + induced, encoding="utf-8")

        recipe = ["--init", args.init, *FINE_TUNING.split()] if args.init else TRAINING.split()
        command = [args.program, "train", "--threads", args.threads, "--ontology", ontology]
        output_of(*command, "--train", *train, "--dev", *dev, "--out", args.out, *recipe)


if __name__ == "__main__":
    main()
