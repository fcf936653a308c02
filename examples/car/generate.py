#!/usr/bin/env python3
"""Write train.jsonl and dev.jsonl from the templates in wording.txt and the lists in car.onto."""

import json
import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).parent
SEED = 7
TRAIN_ROWS = 5000
DEV_ROWS = 500
SHARES = {"single": 0.50, "shared_verb": 0.24, "chain": 0.16, "out_of_scope": 0.10}
DEMO = "turn on the radio and the fan"  # The project's demo has to stay unseen.

Json = dict[str, object]
Wording = dict[str, list[str]]


@dataclass
class SlotRule:
    canonical: dict[str, str]  # Surface form to value, over all of the slot's lists.
    required: bool


Ontology = dict[str, dict[str, SlotRule]]


@dataclass
class Slot:
    name: str
    span: tuple[int, int] | None = None
    implied: str = ""


@dataclass
class Intent:
    name: str
    slots: list[Slot] = field(default_factory=list)


def read_ontology(source: str) -> Ontology:
    """Read the lists and slots. This follows car.onto's layout, not the whole language."""
    lists: dict[str, dict[str, str]] = {}
    for name, body in re.findall(r"^values (\w+) \{(.*?)^\}", source, re.M | re.S):
        entries = [re.findall(r'"(.*?)"', line) for line in body.replace(",\n", ",").splitlines()]
        lists[name] = {form: forms[0] for forms in entries for form in forms}

    ontology: Ontology = {}
    for intent, body in re.findall(r"^  intent (\w+) .*?\{(.*?)^  \}", source, re.M | re.S):
        ontology[intent] = {}
        for slot, rule in re.findall(r"^ +(\w+):(.*)", body, re.M):
            words = re.sub(r'/.*?/|".*?"|\|', " ", rule).split()
            canonical = {form: v for word in words for form, v in lists.get(word, {}).items()}
            ontology[intent][slot] = SlotRule(canonical, "required" in words)
    return ontology


def read_wording(source: str) -> Wording:
    """Map each rule to its templates, repeated as often as their weights say."""
    wording: Wording = {}
    for name, body in re.findall(r"^(\w+):\n((?:  .*\n)+)", source, re.M):
        wording[name] = []
        for template in re.split(r"\n| \| ", body.strip()):
            weight, _, text = template.strip().rpartition("× ")
            wording[name] += [text] * int(weight or 1)
    return wording


def expand(template: str, wording: Wording, rng: random.Random) -> str:
    """Make every choice in a template, leaving only words and labels."""
    while choice := re.search(r"\(([^()]*)\)", template):
        template = template.replace(choice[0], rng.choice(choice[1].split("|")), 1)
    return re.sub(
        r"<(\w+)>", lambda rule: expand(rng.choice(wording[rule[1]]), wording, rng), template
    )


def append(text: str, words: str) -> str:
    """Join, without the spaces that empty choices leave. Offsets into `text` stay true."""
    joined = re.sub(r" +", " ", text + words).lstrip()
    return re.sub(r" (?=[,.?!])", "", joined)


def read_labels(labelled: str) -> tuple[str, list[Intent]]:
    """Split an expanded template into the utterance and its intents."""
    text = ""
    intents: list[Intent] = []
    for clause in labelled.split(";"):
        first = len(intents)
        shared: list[Slot] = []
        for piece in re.split(r"(@\w+|\[.*?\])", clause):
            if piece.startswith("@"):
                intents.append(Intent(piece[1:]))
            elif label := re.fullmatch(r"\[(\*?)(\w+)([ =]) *(.*?) *\]", piece):
                star, name, separator, words = label.groups()
                slots = shared if star else intents[-1].slots
                if separator == "=":
                    slots.append(Slot(name, implied=words))
                else:
                    text = append(text, words)
                    slots.append(Slot(name, span=(len(text) - len(words), len(text))))
            else:
                text = append(text, piece)
        for intent in intents[first:]:
            intent.slots += shared
    return text.rstrip(), intents


def restyle(text: str, rng: random.Random) -> str:
    """Vary capitals and final punctuation, as keyboards and speech recognisers do."""
    if rng.random() < 0.55:
        text = text.rstrip("?!.")
    elif text[-1] not in "?!.":
        text += rng.choice("....!")
    styles: list[Callable[[str], str]] = [str.lower, lambda s: s[0].upper() + s[1:], str, str.upper]
    return rng.choices(styles, weights=[35, 45, 19, 1])[0](text)


def slot_record(slot: Slot, text: str, rule: SlotRule) -> Json:
    if slot.span is None:
        return {"name": slot.name, "value": slot.implied}
    start, end = slot.span
    said = text[start:end]
    value = rule.canonical.get(said.casefold(), said)
    raw = {} if value == said else {"raw": said}
    return {"name": slot.name, "value": value, **raw, "start": start, "end": end}


def intent_record(intent: Intent, text: str, rules: dict[str, SlotRule]) -> Json:
    spoken_order = sorted(intent.slots, key=lambda slot: slot.span or (len(text), len(text)))
    slots = [slot_record(slot, text, rules[slot.name]) for slot in spoken_order]
    filled = {slot.name for slot in intent.slots}
    missing = [name for name, rule in rules.items() if rule.required and name not in filled]
    return {"intent": intent.name, "slots": slots, **({"missing": missing} if missing else {})}


def bare(text: str) -> str:
    """Drop case and punctuation, so that two spellings of one utterance compare equal."""
    return " ".join(re.findall(r"\w+", text.casefold()))


def repeats_itself(text: str, intents: list[Intent]) -> bool:
    """Whether one thing is asked for twice, as in "the fan and the fan"."""
    subjects = set()
    for intent in intents:
        spans = [slot.span for slot in intent.slots if slot.name in ("target", "position")]
        subjects.add((intent.name, *(bare(text[slice(*span)]) for span in spans if span)))
    return len(subjects) < len(intents)


@dataclass
class Generator:
    ontology: Ontology
    wording: Wording
    rng: random.Random

    def utterances(self, rule: str) -> Iterator[tuple[str, Json]]:
        """Yield utterances of one wording rule, each with its record, without end."""
        while True:
            text, intents = read_labels(expand(f"<{rule}>", self.wording, self.rng))
            text = restyle(text, self.rng)
            if DEMO in bare(text) or repeats_itself(text, intents):
                continue
            nodes = [intent_record(each, text, self.ontology[each.name]) for each in intents]
            semantics = [{"domain": "car", "intents": nodes}] if nodes else []
            yield text, {"input": text, "semantics": semantics}

    def split(self, size: int, taken: set[str]) -> dict[str, Json]:
        """Draw `size` distinct records, by input, none with its `bare` form in `taken`."""
        records: dict[str, Json] = {}
        for rule, share in SHARES.items():
            goal = len(records) + round(size * share)
            utterances = self.utterances(rule)
            while len(records) < goal:
                text, record = next(utterances)
                if bare(text) not in taken:
                    records[text] = record
        return dict(self.rng.sample(list(records.items()), len(records)))


def write(name: str, records: dict[str, Json]) -> None:
    lines = (json.dumps(r, ensure_ascii=False, separators=(",", ":")) for r in records.values())
    (HERE / name).write_text("\n".join(lines) + "\n", encoding="utf-8")


def main() -> None:
    generator = Generator(
        read_ontology((HERE / "car.onto").read_text(encoding="utf-8")),
        read_wording((HERE / "wording.txt").read_text(encoding="utf-8")),
        random.Random(SEED),
    )
    train = generator.split(TRAIN_ROWS, taken=set())
    dev = generator.split(DEV_ROWS, taken={bare(text) for text in train})
    write("train.jsonl", train)
    write("dev.jsonl", dev)


if __name__ == "__main__":
    main()
