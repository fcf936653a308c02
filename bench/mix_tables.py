"""MixATIS and MixSNIPS, and the ReLa-Net paper's Table 3."""

from pathlib import Path
from statistics import mean

from experiments import SEEDS, System, over_seeds, splits_of, train_all
from program import output_of, scores_of

# Both corpora join a few thousand sentences again and again, so they are cut up and joined anew.
RECOMPOSED = (
    "--compose 0.1 --set distinct_rows=true made_speech=0 made_lists=0 batch=64"
    " dropout=0.2 weight_decay=0.1 embedding_rate=1e-2 pairs=1 rare_count=3 average=0.3"
)
ATIS = f"{RECOMPOSED} balance_intents=0.6 swap=0.3 word_dropout=0.1"
SNIPS = f"{RECOMPOSED} swap=0.5"

RELANET = "--encoder relanet"
SLCLF = "--encoder slclf"
BIRGAT = "--encoder birgat --set cross=none"
VECTORS = "--pretrained base"
MINILM = (
    "--pretrained all-MiniLM-L12-v2"
    " --set pretrained_rate=2e-4 learning_rate=2e-3 embedding_rate=3e-3 dropout=0.1"
)

RELANET_FOR_ATIS = System("ReLa-Net", f"{RELANET} {ATIS} --epochs 20")
MIXATIS = [
    System("BiRGAT, word vectors", f"{BIRGAT} {VECTORS} {ATIS} --epochs 20"),
    RELANET_FOR_ATIS,
    System("SL+CLF, word vectors", f"{SLCLF} {VECTORS} {ATIS} --epochs 20"),
]
MIXSNIPS = [
    System("BiRGAT, word vectors", f"{BIRGAT} {VECTORS} {SNIPS} --epochs 25"),
    System("ReLa-Net, word vectors", f"{RELANET} {VECTORS} {SNIPS} --epochs 10"),
    System("ReLa-Net", f"{RELANET} {SNIPS} --epochs 10"),
    System("SL+CLF, word vectors", f"{SLCLF} {VECTORS} {SNIPS} --epochs 10"),
]
PARTS_OF_RELANET = ("stat_dep", "hierarchy", "relation", "matching", "gats", "dm_hlgt")
ABLATIONS = [
    System(f"without {part}", f"{RELANET_FOR_ATIS.flags} --set {part}=false")
    for part in PARTS_OF_RELANET
]
# As in the paper, no rows are added or changed.
PAPER = System(
    "ReLa-Net, paper preset",
    f"{RELANET} --preset paper --epochs 20 --compose 0 --set made_speech=0 made_lists=0 swap=0",
)


def distinct(rows: Path, path: Path) -> Path:
    path.write_text(output_of("convert", rows, "--distinct"), encoding="utf-8")
    return path


def report(corpus: str, systems: list[System], work: Path) -> None:
    splits = splits_of(corpus, work)
    sentences = distinct(splits.test, work / "sentences.jsonl")
    # One sentence occurs in a tenth of MixATIS's dev rows, and would choose the weights.
    splits.dev = distinct(splits.dev, work / "dev-sentences.jsonl")
    for system, models in train_all(systems, splits, SEEDS, work).items():
        joined = [scores_of(splits.test, "--model", model)["flat"] for model in models]
        alone = [scores_of(sentences, "--model", model) for model in models]
        print(
            f"{system.name}: overall {over_seeds([each['overall'] for each in joined])};"
            f" slot F1 {mean(each['slot_f1'] for each in joined):.1f};"
            f" intents {mean(each['intent'] for each in joined):.1f};"
            f" {alone[0]['all']['n']} distinct sentences"
            f" {over_seeds([each['flat']['overall'] for each in alone])}"
            f" ±{alone[0]['sampling_error']:.1f}",
            flush=True,
        )


def mixatis(work: Path) -> None:
    """The small models, on MixATIS."""
    report("mixatis", MIXATIS, work)


def mixsnips(work: Path) -> None:
    """The small models, on MixSNIPS."""
    report("mixsnips", MIXSNIPS, work)


def mixatis_minilm(work: Path) -> None:
    """BiRGAT from all-MiniLM-L12-v2, on MixATIS."""
    report("mixatis", [System("BiRGAT from MiniLM", f"{BIRGAT} {ATIS} {MINILM} --epochs 12")], work)


def mixsnips_minilm(work: Path) -> None:
    """BiRGAT from all-MiniLM-L12-v2, on MixSNIPS."""
    system = System("BiRGAT from MiniLM", f"{BIRGAT} {SNIPS} {MINILM} --epochs 12")
    report("mixsnips", [system], work)


def relanet(work: Path) -> None:
    """ReLa-Net's Table 3, on MixATIS."""
    report("mixatis", [RELANET_FOR_ATIS, *ABLATIONS], work)


def relanet_paper(work: Path) -> None:
    """ReLa-Net's paper preset, on MixATIS."""
    report("mixatis", [PAPER], work)
