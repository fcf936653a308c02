"""Scores other tools on the rows of `./dev bench few home`.

Run it in a Python that has scikit-learn, sentence-transformers and hassil.
"""

import json
import tempfile
from pathlib import Path

import hassil
from sentence_transformers import SentenceTransformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from experiments import SEEDS
from few_shot import Task, banking_task, report_seeds
from home import EXAMPLE, is_right, wanted_calls
from program import Record, corpus_folder, intents_in, records_in

# The rows do not say what kind of device a name is, so hassil may take it for any.
KINDS = [
    "light",
    "switch",
    "fan",
    "cover",
    "lock",
    "media_player",
    "climate",
    "vacuum",
    "sensor",
    "binary_sensor",
    "valve",
]
THIS_ROOM = "this room"


def texts_and_labels(rows: list[Record]) -> tuple[list[str], list[str]]:
    return [row["input"] for row in rows], [intents_in(row)[0]["intent"] for row in rows]


def report_classifiers(task: Task) -> None:
    minilm = SentenceTransformer(str(corpus_folder("all-MiniLM-L6-v2")))
    texts, labels = texts_and_labels(task.gold)
    vectors = minilm.encode(texts)
    by_words, by_vectors = [], []
    for seed in SEEDS:
        few, answers = texts_and_labels(task.sample(seed))
        svm = make_pipeline(TfidfVectorizer(), LinearSVC()).fit(few, answers)
        by_words.append(100 * svm.score(texts, labels))
        regression = LogisticRegression(C=100, max_iter=1000).fit(minilm.encode(few), answers)
        by_vectors.append(100 * regression.score(vectors, labels))
    report_seeds(f"{task.name}, TF-IDF and a linear SVM", by_words)
    report_seeds(f"{task.name}, frozen MiniLM and logistic regression", by_vectors)


def hassil_is_right(row: Record, templates: hassil.Intents) -> bool:
    """If any of its readings is."""
    lists = {
        name: hassil.TextSlotList.from_tuples(
            (entry, entry, {"domain": kind} if name == "name" else {})
            for entry in entries
            for kind in (KINDS if name == "name" else KINDS[:1])
        )
        for name, entries in row["options"]["lists"].items()
    }
    found = hassil.recognize_all(row["input"], templates, lists, intent_context={"area": THIS_ROOM})
    readings = [
        [(each.intent.name, {e.name: e.value for e in each.entities_list if e.value != THIS_ROOM})]
        for each in found
    ]
    return any(is_right(wanted_calls(row), reading) for reading in readings or [[]])


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        report_classifiers(banking_task(Path(scratch)))
    english = (corpus_folder("home-assistant-intents") / "en.json").read_text("utf-8")
    templates = hassil.Intents.from_dict(json.loads(english))
    rows = records_in(EXAMPLE / "test.jsonl")
    right = sum(hassil_is_right(row, templates) for row in rows)
    print(f"hassil, with Home Assistant's templates: {right} of the home example's {len(rows)}")


if __name__ == "__main__":
    main()
