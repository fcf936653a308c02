"""Whether a confidence holds on wording, and in dressings, that the model has not met."""

import random
from pathlib import Path
from statistics import mean

from experiments import ON_DEV
from few_shot import rows_in, trained
from program import Record, corpus_folder, records_in, scores_of, write_records

SCENARIOS = ("iot", "alarm", "lists", "transport", "audio")
ROWS = 40


def massive_rows(split: str, work: Path) -> list[Record]:
    rows = records_in(corpus_folder("massive") / "en-US.jsonl")
    part = write_records((row for row in rows if row["partition"] == split), work / "part.jsonl")
    return rows_in([part], work)


def scenario_of(row: Record) -> str:
    return str(row["semantics"][0]["domain"])


def forty(work: Path) -> None:
    """Calibration of models from 40 rows of MASSIVE, on its other rows. A fifth are out of scope."""
    train, fresh = (massive_rows(split, work) for split in ("train", "dev" if ON_DEV else "test"))
    errors = []
    for scenario in SCENARIOS:
        draw = random.Random(1)
        rows = draw.sample([row for row in train if scenario_of(row) == scenario], ROWS)
        model = trained(work / scenario, "--train", write_records(rows, work / "few.jsonl"))
        gold = [row for row in fresh if scenario_of(row) == scenario]
        others = draw.sample([row for row in fresh if scenario_of(row) != scenario], len(gold) // 4)
        gold += [{"input": row["input"], "semantics": []} for row in others]
        scores = scores_of(write_records(gold, work / f"{scenario}.jsonl"), "--model", model)
        errors.append([scores["calibration"][kind]["error"] for kind in ("frames", "slots")])
        print(f"{scenario}: {scores['all']['exact']}% of {len(gold)} right; errors {errors[-1]}")
    frames, slots = map(mean, zip(*errors, strict=True))
    print(f"mean calibration error: {frames:.3f} for frames, {slots:.3f} for slots")
