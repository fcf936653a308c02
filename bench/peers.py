"""The environments of the programs that Espalier is timed against, and the two that are taggers."""

import json
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from program import BUILD, ROOT, Cost, as_records, corpus_folder, describe, options_of

# A folder of the build that nothing else uses.
PEERS = BUILD / "peers"


def python_with(*releases: str) -> Path:
    """Of an environment of their own, which is made once."""
    folder = PEERS / " ".join(releases).replace(" ", "+")
    python, done = folder / "bin/python", folder / "installed"
    if not done.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *releases], check=True, stdout=2)
        done.touch()
    return python


@dataclass(frozen=True)
class Tagger:
    """A script in bench/taggers. It runs on one thread, and gives each utterance one intent."""

    script: str
    releases: tuple[str, ...]

    def run(self, *arguments: str | Path) -> str:
        command = [python_with("orjson", *self.releases), ROOT / "bench/taggers" / self.script]
        return subprocess.check_output([*command, *arguments], encoding="utf-8")

    def train(self, like: Path | None, work: Path) -> Path:
        """On TOPv2 train, at the sizes of the model `like`. Returns a folder in `work`."""
        folder, unfinished = work / self.script.removesuffix(".py"), work / "unfinished"
        if not folder.exists():
            shutil.rmtree(unfinished, ignore_errors=True)
            unfinished.mkdir()
            (unfinished / "shape.json").write_text(json.dumps(shape_of(like)))
            files = sorted(corpus_folder("topv2").glob("*_train.tsv"))
            self.run("train", unfinished, as_records(files, work / "train.jsonl"))
            unfinished.rename(folder)
        return folder

    def cost_of(self, trained: Path, source: Path, out: Path) -> Cost:
        """From text to records, without the time to start and to load."""
        return Cost(*map(float, self.run("parse", trained, source, out).split()))


TAGGERS = {
    "fastText and CRFsuite": Tagger(
        "fasttext_crf.py", ("fasttext==0.9.3", "python-crfsuite==0.9.12")
    ),
    "ONNX Runtime tagger": Tagger("onnx_tagger.py", ("onnxruntime==1.32.0", "onnx", "torch")),
}


def shape_of(model: Path | None) -> dict[str, int]:
    options = options_of(describe(model))
    return {name: int(options[name]) for name in ("width", "heads", "feed_forward", "layers")}
