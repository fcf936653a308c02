"""Whether a confidence holds on wording, and a frame in dressings, that the model has not met."""

import json
import random
from pathlib import Path
from statistics import fmean

from experiments import ON_DEV
from few_shot import rows_in, trained
from orders import catalogue_of, write_ontology
from program import (
    ROOT,
    Record,
    Word,
    corpus_folder,
    output_of,
    records_in,
    scores_of,
    topv2_test,
    write_records,
)

SCENARIOS = ("iot", "alarm", "lists", "transport", "audio")
ROWS = 40


def massive_rows(split: str, work: Path) -> list[Record]:
    rows = records_in(corpus_folder("massive") / "en-US.jsonl")
    part = write_records((row for row in rows if row["partition"] == split), work / "part.jsonl")
    # Without their splits, of which `eval` would take only one.
    return [{key: row[key] for key in ("input", "semantics")} for row in rows_in([part], work)]


def scenario_of(row: Record) -> str:
    return str(row["semantics"][0]["domain"])


def report_scenario(scenario: str, train: list[Record], fresh: list[Record], work: Path) -> Record:
    draw = random.Random(1)
    rows = draw.sample([row for row in train if scenario_of(row) == scenario], ROWS)
    model = trained(work / scenario, "--train", write_records(rows, work / "few.jsonl"))
    learnt = {row["input"] for row in rows}
    gold = [row for row in fresh if scenario_of(row) == scenario and row["input"] not in learnt]
    others = draw.sample([row for row in fresh if scenario_of(row) != scenario], len(gold) // 4)
    gold += [{"input": row["input"], "semantics": []} for row in others]
    scores = scores_of(write_records(gold, work / f"{scenario}.jsonl"), "--model", model)
    print(f"{scenario}: {scores['all']['exact']}% right; {scores['calibration']}")
    return dict(scores["calibration"])


def forty(work: Path) -> None:
    """Calibration of models from 40 rows of MASSIVE, on its others. A fifth are out of scope."""
    train = massive_rows("train", work)
    # The test split alone is too small: chance would give its slots an error of over 0.1.
    fresh = massive_rows("dev", work) if ON_DEV else massive_rows("test", work) + train
    errors = [report_scenario(scenario, train, fresh, work) for scenario in SCENARIOS]
    for kind in ("frames", "slots"):
        error = fmean(
            [each[kind]["error"] for each in errors], [each[kind]["n"] for each in errors]
        )
        print(f"calibration error of {kind}, weighted by their number: {error:.3f}")


def report_invariance(name: str, rows: Path, *model: Word) -> None:
    found = scores_of(rows, "--invariance", *model)["invariance"]
    print(f"{name}: " + ", ".join(f"{key} {each['changed']}%" for key, each in found.items()))


def invariance(work: Path) -> None:
    """The frames that a question mark, a name or "please" changes, in four models."""
    for rows in ("car/dev.jsonl", "behaviour/blind.test.jsonl"):
        report_invariance(f"assistant, on {rows}", ROOT / "examples" / rows)
    report_invariance("assistant, on TOPv2 test", topv2_test(work))
    ontologies = {name: ROOT / f"examples/{name}/{name}.onto" for name in ("car", "home")}
    ontologies["sub"] = write_ontology("sub", catalogue_of("sub"), work / "sub.onto")
    for name, ontology in ontologies.items():
        model = trained(work / name, "--ontology", ontology)
        plain = "--preview 1000 --seed 2 --compose 0 --set made_speech=0"
        lines = output_of("train", "--ontology", ontology, *plain.split()).splitlines()
        drawn = write_records(map(json.loads, lines), work / "drawn.jsonl")
        report_invariance(f"{name}, on rows from its templates", drawn, "--model", model)
    report_invariance(
        "home, on its test rows", ROOT / "examples/home/test.jsonl", "--model", work / "home"
    )
