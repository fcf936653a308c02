"""The BiRGAT paper's Tables 2 and 3, on TOPv2."""

from pathlib import Path

from experiments import (
    SEEDS,
    System,
    nested_kept_and_dropped,
    predictions_of,
    sample_of,
    splits_of,
    train_all,
)
from program import records_in, scores_of, summary, write_records

# The systems that are compared with each other all learn from the same sample of train.
SAMPLE_ROWS = 10_000
TEST_ROWS_FOR_LANGUAGE_MODELS = 300

# As in the paper, no rows are added or changed.
AS_IT_IS = "--compose 0 --set made_speech=0 made_lists=0 swap=0 affixes=1024 pairs=1"
# The paper's static word vectors.
SWV = f"--pretrained base --epochs 8 {AS_IT_IS} batch=64 dropout=0.1"

BIRGAT = System("BiRGAT", SWV)
TABLE_2 = [
    System("SL", f"--encoder slclf {SWV} classifier=false"),
    System("SL+CLF", f"--encoder slclf {SWV}"),
    BIRGAT,
    System("without copy", f"{SWV} copy_items=false"),
]

# The paper's encoder has no BiLSTM, which would hide what its layers add.
ABLATED = f"{SWV} lstm=false"
TABLE_3 = [
    System("no OE", f"{ABLATED} items=learnt graph=none cross=none"),
    System("OE", f"{ABLATED} items=words graph=none cross=none"),
    System("OE, GAT", f"{ABLATED} items=words graph=gat cross=none"),
    System("OE, RGAT", f"{ABLATED} items=words graph=rgat cross=none"),
    System("OE, GAT, DCA", f"{ABLATED} items=words graph=gat cross=dual"),
    System("OE, RGAT, DCA", f"{ABLATED} items=words graph=rgat cross=dual"),
]

MINILM = System(
    "BiRGAT from MiniLM",
    f"--pretrained all-MiniLM-L12-v2 --epochs 6 {AS_IT_IS} min_count=5 width=256 batch=128"
    " swap=0.05 dropout=0.1 pretrained_rate=3e-4 learning_rate=2e-3 embedding_rate=3e-3"
    " average=0.2",
)
PAPER = System("paper preset", f"--preset paper {SWV} learning_rate=1e-3 embedding_rate=1e-3")


def report(
    systems: list[System], seeds: tuple[int, ...], rows: int | None, work: Path
) -> dict[System, list[Path]]:
    splits = splits_of("topv2", work, rows)
    trained = train_all(systems, splits, seeds, work)
    for system, models in trained.items():
        right = nested_kept_and_dropped(splits.test, predictions_of(models, splits.test))
        print(f"{system.name}: {right}", flush=True)
    return trained


def table2(work: Path) -> None:
    """BiRGAT's Table 2, from 10,000 rows of TOPv2."""
    models = report(TABLE_2, SEEDS, SAMPLE_ROWS, work)[BIRGAT]
    rows = sample_of(records_in(work / "test.jsonl"), TEST_ROWS_FOR_LANGUAGE_MODELS)
    gold = write_records(rows, work / "gold.jsonl")
    right = nested_kept_and_dropped(gold, predictions_of(models, gold))
    print(f"BiRGAT, on the rows that language models are scored on: {right}")


def table3(work: Path) -> None:
    """BiRGAT's Table 3, from 10,000 rows of TOPv2."""
    report(TABLE_3, SEEDS, SAMPLE_ROWS, work)


def minilm(work: Path) -> None:
    """BiRGAT from all-MiniLM-L12-v2, on all of TOPv2."""
    (model,) = report([MINILM], SEEDS[:1], None, work)[MINILM]
    print(summary(scores_of(work / "test.jsonl", "--model", model)))


def paper(work: Path) -> None:
    """BiRGAT's paper preset, from 10,000 rows of TOPv2."""
    report([PAPER], SEEDS[:1], SAMPLE_ROWS, work)
