"""Puts `ontology export` before two outside judges, and times `validate` against one of them.

Run it after `./dev build`, in a Python that has jsonschema and llguidance.
"""

import json
import random
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from subprocess import PIPE, run

from jsonschema import Draft202012Validator
from llguidance import LLMatcher, LLTokenizer, TokenizerWrapper, grammar_from

from notation import brackets
from program import (
    PROGRAM,
    ROOT,
    Record,
    Word,
    as_records,
    corpus_folder,
    cost_of,
    intents_in,
    output_of,
    records_in,
    topv2_test,
    write_lines,
    write_records,
)

ROWS = 200
TIMED_ROWS = 200_000
# What each judge must refuse, by `validate`'s codes. docs/validation.md says why no more.
SHAPE = {"unknown_domain", "unknown_intent", "unknown_slot", "empty_domain", "value_not_allowed"}
MUST_REFUSE = {
    "jsonschema": SHAPE | {"repeated_slot", "required_slot", "wrongly_missing"},
    "llguidance, schema": SHAPE,
    "llguidance, GBNF": SHAPE,
}
AWKWARD = r"""
values "a list" { "a \"b\" \\" = "x"  "(c)"  "南京" }
domain "d\"\n} ::=" { intent "i ] #" { "s = ?": "a list" required  t: /[一-龥]+\d?|\("(a|\\)"\)/ } }
"""


class Bytes:
    """A tokeniser with a token for each byte."""

    eos_token_id = 256
    bos_token_id = None
    tokens = [*(bytes([byte]) for byte in range(256)), b"<end>"]
    special_token_ids = [256]

    def __call__(self, text: bytes) -> list[int]:
        return list(text)


def guidance(grammar: str) -> Callable[[str], bool]:
    matcher = LLMatcher(LLTokenizer(TokenizerWrapper(Bytes())), grammar, log_level=0)
    if matcher.is_error():
        sys.exit(f"llguidance cannot compile the export: {matcher.get_error()}")

    def accepts(text: str) -> bool:
        fresh = matcher.deep_copy()
        return bool(fresh.consume_tokens(list(text.encode())) and fresh.is_accepting())

    return accepts


def without_input(record: Record) -> Record:
    """As a language model would write it, in the schema's order of keys."""

    def slot(node: Record) -> Record:
        child = {"child": intent(node["child"])} if "child" in node else {}
        return {"name": node["name"], "value": node["value"], **child}

    def intent(node: Record) -> Record:
        slots = [*map(slot, node["slots"])]
        missing = {"missing": node["missing"]} if "missing" in node else {}
        return {"intent": node["intent"], "slots": slots, **missing}

    tree = record["semantics"]
    return {"semantics": [{**d, "intents": list(map(intent, d["intents"]))} for d in tree]}


def mutant(record: Record, others: list[Record], draw: random.Random) -> Record:
    changed = deepcopy(record)
    domain = draw.choice(changed["semantics"])
    intent = draw.choice(intents_in({"semantics": [domain]}))
    foreign = draw.choice(intents_in(draw.choice(others)))
    slots = intent["slots"]
    slot = draw.choice(slots) if slots else {"name": "", "value": ""}
    changes: list[Callable[[], object]] = [
        lambda: domain.update(domain=domain["domain"] + "s"),
        lambda: domain.update(intents=[]),
        lambda: intent.update(intent=foreign["intent"]),
        lambda: intent.update(missing=[slot["name"]]),
        lambda: slots.extend(foreign["slots"][:1]),
        lambda: slots.extend(slots[:1]),
        lambda: slots.clear(),
        lambda: slot.update(name=slot["name"][1:]),
        lambda: slot.update(value=slot["value"] + "z"),
    ]
    draw.choice(changes)()
    return changed


def cause_of(fault: Record) -> str:
    """Its code. The exports allow any text where a slot takes a type, so that is set apart."""
    return "not_of_its_type" if "is no @" in fault["message"] else str(fault["code"])


def causes_of(rows: list[Record], ontology: Path, work: Path) -> list[set[str]]:
    source = write_records(rows, work / "rows.jsonl")
    command: list[Word] = [PROGRAM, "validate", source, "--ontology", ontology, "--json"]
    causes: list[set[str]] = [set() for _ in rows]
    for fault in json.loads(run(command, stdout=PIPE).stdout)["faults"]:
        causes[fault["line"] - 1].add(cause_of(fault))
    return causes


def judge(name: str, ontology: Path, records: list[Record], work: Path) -> bool:
    schema = json.loads(output_of("ontology", "export", "--to", "json-schema", ontology))
    Draft202012Validator.check_schema(schema)
    checker = Draft202012Validator(schema)
    by_schema = guidance(LLMatcher.grammar_from_json_schema(schema))
    by_gbnf = guidance(
        grammar_from("gbnf", output_of("ontology", "export", "--to", "gbnf", ontology))
    )
    judges: dict[str, Callable[[Record], bool]] = {
        "jsonschema": checker.is_valid,
        "llguidance, schema": lambda row: by_schema(json.dumps(row, ensure_ascii=False)),
        "llguidance, GBNF": lambda row: by_gbnf(brackets(row)),
    }
    draw = random.Random(1)
    records = draw.choices(records, k=ROWS)
    rows = [without_input(record) for record in records]
    in_scope = [row for row in rows if row["semantics"]]
    rows += [mutant(row, in_scope, draw) for row in in_scope * 2]
    causes = causes_of(rows, ontology, work)
    wrong = sum(not checker.is_valid(record) for record in records)
    for who, accepts in judges.items():
        tally: Counter[str] = Counter()
        for row, found in zip(rows, causes, strict=True):
            kind = "invalid" if found & MUST_REFUSE[who] else "beyond it" if found else "valid"
            tally[kind] += 1
            if kind != "beyond it" and accepts(row) != (kind == "valid"):
                tally["misjudged"] += 1
                print(f"  {who} misjudges this, with {found or 'no fault'}: {brackets(row)}")
        wrong += tally["misjudged"]
        print(f"{name}, {who}: {dict(tally)}, {tally['misjudged']} misjudged")
    compare_speed(name, ontology, records, checker, work)
    return wrong == 0


def compare_speed(
    name: str, ontology: Path, records: list[Record], checker: Draft202012Validator, work: Path
) -> None:
    lines = [json.dumps(record, ensure_ascii=False) for record in records]
    began = time.perf_counter()
    for line in lines:
        checker.is_valid(json.loads(line))
    theirs = len(lines) / (time.perf_counter() - began)
    source = write_lines(lines * (TIMED_ROWS // ROWS), work / "timed.jsonl")
    ours = TIMED_ROWS / cost_of("--quiet", "validate", source, "--ontology", ontology).seconds
    print(f"{name}: {ours:.0f} records a second, and jsonschema {theirs:.0f}: {ours / theirs:.0f}x")


def parsed(gold: Path, model: str, work: Path) -> tuple[Path, list[Record]]:
    """A bundled model's ontology, and its frames for some rows."""
    rows = write_records(random.Random(1).sample(records_in(gold), ROWS), work / "some.jsonl")
    output_of("parse", rows, "--model", model, "-o", work / "parsed.jsonl")
    ontology = write_lines([output_of("ontology", "show", "--model", model)], work / "model.onto")
    return ontology, records_in(work / "parsed.jsonl")


def awkward_records() -> list[Record]:
    pairs = (('a "b" \\', "南京7"), ("(c)", '("\\")'), ("南京", '("A")'))
    slots = [[{"name": "s = ?", "value": a}, {"name": "t", "value": b}] for a, b in pairs]
    return [
        {"semantics": [{"domain": 'd"\n} ::=', "intents": [{"intent": "i ] #", "slots": each}]}]}
        for each in slots
    ]


def main() -> None:
    car = ROOT / "examples/car"
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        mac = as_records([corpus_folder("mac_slu") / "test_set.jsonl"], work / "mac.jsonl")
        sound = [
            judge("car", car / "car.onto", records_in(car / "dev.jsonl"), work),
            judge("assistant", *parsed(topv2_test(work), "assistant", work), work),
            judge("car-zh", *parsed(mac, "car-zh", work), work),
            judge("awkward", write_lines([AWKWARD], work / "a.onto"), awkward_records(), work),
        ]
    sys.exit(0 if all(sound) else 1)


if __name__ == "__main__":
    main()
