"""Smart-home models from templates, on Home Assistant's test sentences and on free ones."""

from pathlib import Path

from experiments import SEEDS
from few_shot import report_seeds, trained
from program import (
    ROOT,
    Record,
    corpus_folder,
    intents_in,
    output_of,
    records_in,
    scores_of,
    write_records,
)

EXAMPLE = ROOT / "examples/home"
# An intent's name and its slots' values, as Home Assistant has them.
Call = tuple[str, dict[str, object]]


def call_of(intent: Record) -> Call:
    slots = {s["name"]: s.get("resolved", s)["value"] for s in intent["slots"]}
    for name in [name for name in slots if name.endswith(".multiplier")]:
        factor, scaled = float(slots.pop(name)), name.removesuffix(".multiplier")
        if isinstance(slots.get(scaled), int | float):
            slots[scaled] *= factor
    name = intent["intent"]
    return name if name.startswith("Hass") else "Hass" + name.title().replace("_", ""), slots


def comparable(value: object) -> object:
    try:
        return float(str(value))
    except ValueError:
        return str(value).casefold()


def is_right(wanted: list[Call], found: list[Call]) -> bool:
    """A list of values means any of them, and a `domain` that is not wanted does no harm."""

    def fits(gold: dict[str, object], given: dict[str, object]) -> bool:
        return given.keys() - {"domain"} <= gold.keys() <= given.keys() and all(
            comparable(given[name])
            in map(comparable, value if isinstance(value, list) else [value])
            for name, value in gold.items()
        )

    return len(wanted) == len(found) and all(
        gold[0] == given[0] and fits(gold[1], given[1])
        for gold, given in zip(wanted, found, strict=True)
    )


def wanted_calls(row: Record) -> list[Call]:
    return [(row["intent"], row["slots"])] if "intent" in row else [*map(call_of, intents_in(row))]


def percent_right(gold: Path, model: Path, work: Path) -> float:
    rows = records_in(gold)
    requests = ({"input": row["input"], "options": row["options"]} for row in rows)
    asked, parsed = write_records(requests, work / "asked.jsonl"), work / "parsed.jsonl"
    output_of("parse", asked, "--model", model, "-o", parsed)
    right = sum(
        is_right(wanted_calls(row), [*map(call_of, intents_in(parse))])
        for row, parse in zip(rows, records_in(parsed), strict=True)
    )
    return 100 * right / len(rows)


def home(work: Path) -> None:
    """The home example on its freely worded test rows."""
    files: list[str | Path] = ["--ontology", EXAMPLE / "home.onto"]
    files += ["--train", EXAMPLE / "train.rows"]
    models = [trained(work / f"home-{seed}", *files, "--seed", str(seed)) for seed in SEEDS]
    scores = [scores_of(EXAMPLE / "test.jsonl", "--model", model) for model in models]
    report_seeds("the home example", [each["all"]["exact"] for each in scores])
    for kind in scores[0]["kinds"]:
        report_seeds(f"  {kind}", [each["kinds"][kind]["exact"] for each in scores])


def hassil(work: Path) -> None:
    """Models from Home Assistant's templates alone, on its test sentences. It takes hours."""
    for language in ("en", "de", "zh-CN"):
        templates = corpus_folder("home-assistant-intents") / f"{language}.json"
        models = [
            trained(work / f"{language}-{seed}", "--train", templates, "--seed", str(seed))
            for seed in SEEDS
        ]
        tests = [corpus_folder("home") / f"{language}.jsonl"]
        for gold in tests + ([EXAMPLE / "test.jsonl"] if language == "en" else []):
            scores = [percent_right(gold, model, work) for model in models]
            report_seeds(f"{language}, on {gold.name}", scores)
