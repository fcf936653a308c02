"""Trains the bundled Chinese model. README.md, beside this file, says what goes into it."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent

# Many rows without an intent are commands left unlabelled. Those with more than three are held out,
# to measure how the model does past the count that it has seen in real speech.
INTENT_COUNTS = (1, 2, 3)

TRAINING = "--epochs 24 --set batch=64 dropout=0.2 weight_decay=0.1 swap=0.1 keep_rows=800"


def write_usable_rows(program: Path, source: Path, path: Path) -> Path:
    lines = subprocess.check_output([program, "convert", source]).splitlines(keepends=True)
    counts = (sum(len(node["intents"]) for node in json.loads(line)["semantics"]) for line in lines)
    kept = (line for line, count in zip(lines, counts, strict=True) if count in INTENT_COUNTS)
    path.write_bytes(b"".join(kept))
    return path


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path, help="a folder with mac_slu/")
    options.add_argument("--program", type=Path, default=HERE.parents[1] / "build/bin/espalier")
    options.add_argument("--out", type=Path, default=HERE / "car-zh.safetensors")
    options.add_argument("--threads", default="1")
    args = options.parse_args()

    command = [args.program, "train", "--threads", args.threads, "--out", args.out]
    with tempfile.TemporaryDirectory() as work:
        for split in ("train", "dev"):
            source = args.data / "mac_slu" / f"{split}_set.jsonl"
            rows = write_usable_rows(args.program, source, Path(work, f"{split}.jsonl"))
            command += [f"--{split}", rows]
        subprocess.run([*command, *TRAINING.split()], check=True)


if __name__ == "__main__":
    main()
