"""Trains the bundled assistant. README.md, beside this file, says what goes into it."""

import argparse
import json
import random
import re
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
CAR = HERE.parent / "car"
BASE = HERE.parent / "base"
BEHAVIOUR = [HERE.parent / "behaviour" / f"{name}.dev.jsonl" for name in ("en", "blind")]

# MASSIVE's scenarios that overlap none of the assistant's domains.
OUT_OF_SCOPE = {"cooking", "news", "qa", "takeaway"}

# CLINC150's intents that overlap the assistant's domains, or nearly. The rest are out of scope.
CLINC_OVERLAPS = re.compile(
    "alarm|calendar.*|cancel|change_speed|change_volume|current_location|date|directions|distance"
    "|find_phone|gas|how_busy|make_call|meeting_schedule|next_holiday|next_song|oos|play_music"
    "|reminder.*|repeat|restaurant_.*|accept_reservations|schedule_meeting|share_location"
    "|shopping_list.*|smart_home|sync_device|text|time|timer|timezone|tire_pressure|todo_list.*"
    "|traffic|travel_alert|travel_suggestion|uber|update_playlist|weather|what_song|whisper_mode"
)

# The made-up assistants of examples/base that overlap these domains, or nearly.
BASE_OVERLAPS = {"museum", "podcasts", "robot", "sports", "trains"}

# bench/joins.py tests on this connective, so no row that the project wrote may teach it.
HELD_OUT_CONNECTIVE = " as well as "

# TOPv2 reads these as music requests, and the car domain as switching a device. One must give way.
RADIO_SWITCH = re.compile(
    r"(please )?(turn|switch|shut) ((on|off) (the |my )?radio|(the |my )?radio (on|off))"
    r"\W*(please\W*)?",
    re.IGNORECASE,
)

# The types of TOPv2's slots. A timer's "for 10" is no time of day.
TYPES = {
    "date time( arrival| departure| new)?": "@time | @duration",
    "date time recurring|recurring date time( new)?|period": "@time",
    "duration": "@duration",
    "amount": "@number",
    "ordinal": "@ordinal",
}
TIMER_TYPES = {**TYPES, "date time( arrival| departure| new)?": "@duration"}
ALARM_TYPES = {name: types.replace("@time", "@time(morning)") for name, types in TYPES.items()}
TYPES_BY_DOMAIN = {"timer": TIMER_TYPES, "alarm": ALARM_TYPES}

ENDINGS = ("", "", ".", "?")

# The car's rows are few beside TOPv2's, so each of its templates gives more than usual.
SETTINGS = "--set template_rows=80 keep_rows=1200 made_speech=0.7"
TRAINING = (
    f"--no-recipe --pretrained base {SETTINGS} compose=0.2 cross=none min_count=5 affixes=2048"
    " pairs=4096 batch=256 dropout=0.12 rare_count=1 swap=0.15 weight_decay=0.05"
    " embedding_rate=1e-2"
)
FINE_TUNING = f"{SETTINGS} init_rate=0.3 boundaries=true"


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def topv2_rows(program: Path, data: Path, split: str) -> list[str]:
    files = sorted((data / "topv2").glob(f"*_{split}.tsv"))
    return output_of(program, "convert", *files).rstrip("\n").split("\n")


def out_of_scope_rows(data: Path, partition: str) -> list[str]:
    with open(data / "massive" / "en-US.jsonl", encoding="utf-8") as file:
        rows = [json.loads(line) for line in file]
    return [
        json.dumps({"input": row["utt"], "semantics": []})
        for row in rows
        if row["partition"] == partition and row["scenario"] in OUT_OF_SCOPE
    ]


def clinc_rows(data: Path, split: str) -> list[str]:
    with open(data / "clinc150" / "data_full.json", encoding="utf-8") as file:
        rows = json.load(file)[split]
    return [
        json.dumps({"input": text, "semantics": []})
        for text, intent in rows
        if not CLINC_OVERLAPS.fullmatch(intent)
    ]


def rows_for_other_assistants(program: Path, work: Path) -> list[str]:
    """Requests and complaints in other domains. One in five is followed by another sentence."""
    domains = [path for path in sorted(BASE.glob("domains/*")) if path.stem not in BASE_OVERLAPS]
    texts = [path.read_text("utf-8") for path in (BASE / "words.onto", *domains)]
    ontology = write_rows(work / "others.onto", texts)
    plain = "--compose 0 --set made_speech=0 made_lists=0 swap=0 template_rows=6"
    lines = output_of(program, "train", "--ontology", ontology, "--preview", "9000", *plain.split())
    said = [json.loads(line)["input"] for line in lines.splitlines()]
    said = [text for text in said if HELD_OUT_CONNECTIVE not in text]
    draw = random.Random(1)
    said = [f"{text}. {draw.choice(said)}" if draw.random() < 0.2 else text for text in said]
    return [json.dumps({"input": text + draw.choice(ENDINGS), "semantics": []}) for text in said]


def with_types(ontology: str) -> str:
    """Adds a type to each slot of an induced ontology that holds numbers, times or durations."""
    domains = re.split(r"(?m)^(?=domain )", ontology)
    for index, domain in enumerate(domains):
        called = domain.removeprefix("domain ").partition(" ")[0]
        for name, types in TYPES_BY_DOMAIN.get(called, TYPES).items():
            slot = re.compile(rf'(?m)^    "?({name})"?: span')
            domains[index] = slot.sub(rf"\g<0> | {types}", domains[index])
    return "".join(domains)


def write_rows(path: Path, rows: list[str]) -> Path:
    path.write_text("".join(row + "\n" for row in rows), encoding="utf-8")
    return path


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path, help="a folder with topv2/, massive/ and clinc150/")
    options.add_argument("--program", type=Path, default=HERE.parents[1] / "build/bin/espalier")
    options.add_argument("--out", type=Path, default=HERE / "assistant.safetensors")
    options.add_argument("--init", help="fine-tune this model, rather than start afresh")
    options.epilog = "Other flags, such as --epochs or --device, go to `espalier train`."
    args, flags = options.parse_known_args()

    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        rows = topv2_rows(args.program, args.data, "train")
        kept = [row for row in rows if not RADIO_SWITCH.fullmatch(json.loads(row)["input"])]
        print(f"leaving out {len(rows) - len(kept)} TOPv2 rows that only switch the radio")
        topv2 = write_rows(work / "topv2.jsonl", kept)
        car = (CAR / "train.jsonl").read_text("utf-8").splitlines()
        more = [row for row in car if HELD_OUT_CONNECTIVE not in row]
        more += out_of_scope_rows(args.data, "train") + clinc_rows(args.data, "train")
        more += rows_for_other_assistants(args.program, work)
        train = [topv2, write_rows(work / "more.jsonl", more), *sorted(HERE.glob("*.rows")) * 4]

        dev_rows = topv2_rows(args.program, args.data, "eval") + out_of_scope_rows(args.data, "dev")
        dev_rows += clinc_rows(args.data, "val")
        dev = [write_rows(work / "dev.jsonl", dev_rows), CAR / "dev.jsonl", *BEHAVIOUR]

        ontology = work / "assistant.onto"
        induced = with_types(output_of(args.program, "ontology", "induce", topv2))
        own = [path.read_text("utf-8") for path in (CAR / "car.onto", HERE / "out_of_scope.onto")]
        ontology.write_text("".join([*own, induced]), encoding="utf-8")

        recipe = ["--init", args.init, *FINE_TUNING.split()] if args.init else TRAINING.split()
        command = [args.program, "train", "--ontology", ontology]
        output_of(*command, "--train", *train, "--dev", *dev, "--out", args.out, *recipe, *flags)


if __name__ == "__main__":
    main()
