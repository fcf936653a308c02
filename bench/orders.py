"""Models from a menu and templates alone, on the food orders that crowd workers wrote."""

import json
import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from experiments import ON_DEV
from few_shot import trained
from program import (
    ROOT,
    Record,
    corpus_folder,
    output_of,
    records_in,
    requests_in,
    write_lines,
    write_records,
)

TEMPLATES = ROOT / "bench/menus"
EXAMPLE = ROOT / "examples/pizza/pizza.onto"
# The templates have their own words for these.
NOT_LISTS = ("number", "quantity", "not")
# Training refuses "two seven up", in which it reads one number. So only "7 up" is listed, which
# matches "seven up" loosely.
NUMBER_WORD = re.compile(r"(one|two|three|seven|eight|twelve|sixteen|twenty)\b")
# A list's name and the words of a resolved name. Plain "rice" has two: white_rice and brown_rice.
Name = tuple[str, frozenset[str]]
# Each name's spellings. The first is its entry in the ontology.
Catalogue = dict[Name, list[str]]
# An intent and its slots with their values, sorted.
Item = tuple[str, tuple[tuple[str, str], ...]]


class Node(NamedTuple):
    label: str
    words: list[str]
    children: list["Node"]


class Outcome(NamedTuple):
    right: bool
    confidence: float


def percent(flags: list[bool]) -> str:
    return f"{100 * sum(flags) / len(flags):.1f}%" if flags else "none"


def report_thresholds(outcomes: list[Outcome]) -> None:
    for least in (0.9, 0.5):
        kept = percent([each.confidence >= least for each in outcomes])
        wrong = percent([not each.right for each in outcomes if each.confidence >= least])
        print(f"  at {least} or more: {kept} kept, {wrong} wrong")


def calibration_error(outcomes: list[Outcome]) -> float:
    """The expected one, over ten bins of equal width."""
    gaps = [0.0] * 10
    for right, confidence in outcomes:
        gaps[min(int(10 * confidence), 9)] += confidence - right
    return sum(map(abs, gaps)) / len(outcomes)


def short(label: str) -> str:
    """DRINKORDER, DRINK_ORDER, drinkType and DRINK_TYPE are all "drink"."""
    return re.sub(r"(?<=.)_?(order|type)$", "", label.lower())


def catalogue_of(menu: str) -> Catalogue:
    catalogue: Catalogue = defaultdict(list)
    for file in sorted((corpus_folder("food") / menu).glob("*/*.txt")):
        for line in filter(str.strip, file.read_text(encoding="utf-8").splitlines()):
            spelling, meaning = line.split("\t")
            label, *words = re.findall(r"[^\s(),]+", meaning.lower())
            # The templates say "sandwich", so that it is never part of a value.
            spelling = re.sub(r" sandwich(es)?$", "", spelling.strip())
            if short(label) not in NOT_LISTS and not NUMBER_WORD.match(spelling):
                catalogue[short(label), frozenset(words) - {"or"}].append(spelling)
    return dict(catalogue)


def lists_of(catalogue: Catalogue) -> dict[str, list[Record]]:
    """As a request has them."""
    lists = defaultdict(list)
    for (name, _), spellings in catalogue.items():
        entry, *synonyms = dict.fromkeys(spellings)
        lists[name].append({"value": entry, "synonyms": synonyms})
    return lists


def write_ontology(menu: str, catalogue: Catalogue, path: Path) -> Path:
    """The example's ways of ordering, between this menu's lists and its own templates."""
    lines = []
    for name, entries in lists_of(catalogue).items():
        lines.append(f"values {name} {{")
        for entry in entries:
            synonyms = ", ".join(map(json.dumps, entry["synonyms"]))
            lines.append(f"  {json.dumps(entry['value'])}{' = ' if synonyms else ''}{synonyms}")
        lines.append("}")
    _, _, wording, own = re.split(r"(?m)^# ---.*", EXAMPLE.read_text(encoding="utf-8"))
    if menu != "pizza":
        own = (TEMPLATES / f"{menu}.onto").read_text(encoding="utf-8")
    return write_lines([*lines, wording, own], path)


def trees_in(brackets: str) -> list[Node]:
    path = [Node("", [], [])]
    for token in re.findall(r"\(?[^\s()]+|\)", brackets.lower()):
        if token == ")":
            path.pop()
        elif token.startswith("("):
            path[-1].children.append(Node(short(token[1:]), [], []))
            path.append(path[-1].children[-1])
        else:
            path[-1].words.append(token)
    return path[0].children


def slots_of(node: Node, catalogue: Catalogue, how: tuple[str, ...] = ()) -> list[tuple[str, str]]:
    """What a menu cannot express gets a slot or a value that no parse has."""
    if node.label == "not" or node.label.startswith("complex"):
        amounts = [
            word for each in node.children if each.label == "quantity" for word in each.words
        ]
        how += ("without",) if node.label == "not" else tuple(amounts)
        parts = (each for each in node.children if each.label != "quantity")
        return [slot for part in parts for slot in slots_of(part, catalogue, how)]
    if node.label == "number":
        return [("number", node.words[0])]
    words = frozenset(word for each in (node, *node.children) for word in each.words)
    entry = catalogue.get((node.label, words), [f"unlisted {sorted(words)}"])[0]
    is_ingredient = node.label.endswith(("topping", "filling"))
    return [("_".join(how) or ("with" if is_ingredient else node.label), entry)]


def item_of(intent: str, slots: list[tuple[str, str]]) -> Item:
    """A missing number is 1."""
    return intent, tuple(sorted(slot for slot in slots if slot != ("number", "1")))


def wanted_items(brackets: str, catalogue: Catalogue) -> list[Item]:
    trees = trees_in(brackets)
    return [
        item_of(item.label, [slot for part in item.children for slot in slots_of(part, catalogue)])
        for tree in trees
        for item in (tree.children if tree.label == "order" else [tree])
    ]


def found_slot(slot: Record) -> tuple[str, str]:
    """A portion is named as `slots_of` names it."""
    if "child" not in slot:
        return slot["name"], str(slot.get("resolved", slot)["value"])
    parts = {part["name"]: part["value"] for part in slot["child"]["slots"]}
    return f"{slot['name']}_{parts.get('amount')}".removeprefix("with_"), parts.get("topping", "")


def found_items(parse: Record) -> list[Item]:
    return [
        item_of(intent["intent"], [*map(found_slot, intent["slots"])])
        for intent in requests_in(parse)
    ]


def model_for(menu: str, work: Path) -> Path:
    ontology = write_ontology(menu, catalogue_of(menu), work / f"{menu}.onto")
    return trained(work / f"{menu}.safetensors", "--ontology", ontology)


def outcomes_of(menu: str, orders: Path, model: Path, in_request: bool = False) -> list[Outcome]:
    catalogue, work = catalogue_of(menu), model.parent
    rows = [
        {key.rpartition(".")[2]: value for key, value in row.items()} for row in records_in(orders)
    ]
    options = {"options": {"lists": lists_of(catalogue)}} if in_request else {}
    asked = write_records(({"input": row["SRC"], **options} for row in rows), work / "asked.jsonl")
    output_of("parse", asked, "--model", model, "-o", work / "parsed.jsonl")
    outcomes, errors = [], []
    for row, parse in zip(rows, records_in(work / "parsed.jsonl"), strict=True):
        wanted, found = wanted_items(row["EXR"], catalogue), found_items(parse)
        outcome = Outcome(Counter(wanted) == Counter(found), parse["confidence"])
        outcomes.append(outcome)
        if not outcome.right:
            errors.append(
                dict(input=row["SRC"], confidence=outcome.confidence, wanted=wanted, found=found)
            )
    if ON_DEV:
        print(
            f"  the wrong rows are in {write_records(errors, model.with_suffix('.errors.jsonl'))}"
        )
    return outcomes


def report(name: str, outcomes: list[Outcome]) -> None:
    print(f"{name}: {percent([each.right for each in outcomes])} of {len(outcomes)} right")
    report_thresholds(outcomes)
    print(f"  expected calibration error: {calibration_error(outcomes):.3f}")


def pizza(work: Path) -> None:
    """The pizza example on PIZZA's orders, with its catalogues in the request, and trained on."""
    orders = corpus_folder("food") / f"pizza/PIZZA_{'dev' if ON_DEV else 'test'}.json"
    example = trained(work / "example.safetensors", "--ontology", EXAMPLE)
    report("the menu in the request", outcomes_of("pizza", orders, example, in_request=True))
    report("trained on the menu", outcomes_of("pizza", orders, model_for("pizza", work)))


def orders(work: Path) -> None:
    """Models from a menu and templates alone, on crowd workers' burrito and sub orders."""
    food = corpus_folder("food")
    both = []
    for menu in ("burrito", "sub"):
        # The corpus's files are test sets, whatever their name. Those beside the templates are
        # model-written and model-labelled, from the menus alone.
        rows = TEMPLATES / f"{menu}.dev.jsonl" if ON_DEV else food / menu / "dev.json"
        outcomes = outcomes_of(menu, rows, model_for(menu, work))
        report(menu, outcomes)
        both += outcomes
    report("burrito and sub", both)
