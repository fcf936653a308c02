"""Lists that a model has never met, and spans in a script without spaces."""

import re
from pathlib import Path

from program import Word, corpus_folder, intents_in, output_of, scores_of, write_lines
from values import parsed

# Model-written, to be unlike TOPv2's recipients. Each is an entry, and how it is said.
NAMES = {
    name: said or name
    for name, _, said in (
        line.partition("=")
        for line in """
        Will Power|The Vet|Pizza Palace|Grandma Jo|May Day|Old Bill|Sky|Hope Springs|Next Door Dave
        Dr. Nakamura=Dr Nakamura|Zoë Ng=Zoe Ng|Flat 4=flat four|Tom & Jerry=Tom and Jerry
        D'Arcy=Darcy|Mary-Kate Oyelaran=Mary Kate Oyelaran
        Boss Man|Xiulan|Þórunn|Book Club Sue|J. P.=JP
        Uncle Buck's Garage|Sunday Smith|Work Phone|Call Centre|Nguyen Van An|Big Al|Rain
        Piano Teacher|van der Berg|Taxi 24|My Love|Ифеома|Landlord New|Mr. Right=Mr Right|Page
        Anna from Yoga|K9 Rescue|Bo|Dad Work|Wolfeschlegelstein
        """.strip()
        .replace("\n        ", "|")
        .split("|")
    )
}
MESSAGES = (
    "text {} that I am running behind",
    "send a message to {} saying the door is open",
    "message {} can you bring milk",
    "tell {} I will be there soon",
    "send {} a text",
    "let {} know that dinner is off",
)
ONTOLOGY = """
values contacts {{ {entries} }}
domain messaging {{ intent "send message" {{ recipient: {rule} repeated  "content exact": span }} }}
"""


def report_names(
    names: dict[str, str], messages: tuple[str, ...], work: Path, *model: Word
) -> None:
    entries = " ".join(f'"{name}"' for name in names)
    texts = [message.format(said) for message in messages for said in names.values()]
    for rule in ("contacts", "contacts | span"):
        ontology = write_lines([ONTOLOGY.format(entries=entries, rule=rule)], work / "names.onto")
        records = parsed(texts, work, "--ontology", ontology, *model)
        right = 0
        for name, record in zip([*names] * len(messages), records, strict=True):
            slots = [slot for intent in intents_in(record) for slot in intent["slots"]]
            right += [slot["value"] for slot in slots if slot["name"] == "recipient"] == [name]
        print(f"{len(texts)} messages under `{rule}`: {100 * right / len(texts):.1f}% right")


def report_japanese(work: Path) -> None:
    """The model is there for its tokeniser, so one epoch will do."""
    for split in ("valid", "test"):
        spaced = (corpus_folder("xsid") / f"ja.{split}.conll").read_text("utf-8")
        closed = re.sub(r"(?m)(?<=^# text = ).*", lambda line: line[0].replace(" ", ""), spaced)
        (work / split).write_text(closed, "utf-8")
    ontology = write_lines(
        [output_of("ontology", "induce", work / "valid", work / "test")], work / "o"
    )
    model = work / "model.safetensors"
    output_of(
        "train",
        "--no-recipe",
        "--train",
        work / "valid",
        "--ontology",
        ontology,
        "--out",
        model,
        "--epochs",
        "1",
    )
    scores = scores_of(work / "test", "--model", model)
    print(
        f"xSID Japanese without spaces: {scores['all']['n']} rows with"
        f" {scores['slots']['all']['n']} spans; inexpressible rows: {scores['inexpressible']}"
    )


def lists(work: Path) -> None:
    """Odd names in a list of contacts, and the spans of xSID's Japanese."""
    report_names(NAMES, MESSAGES, work)
    report_japanese(work)
