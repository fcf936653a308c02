"""The installed wheel."""

import _thread
import json
import math
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from importlib.metadata import version

import numpy
import pytest

import espalier
from product import BUILD, CAR, NOW, PROGRAM, ROOT, car_texts, parsed, run

CONTACTS = {"recipient": ["Mary", {"value": "Robert Paulson", "synonyms": ("bob",)}]}


@pytest.fixture(scope="module")
def parser():
    return espalier.Parser()


def first_slot(record):
    return record["semantics"][0]["intents"][0]["slots"][0]


def test_it_runs_from_any_folder_on_its_own_library(tmp_path):
    (tmp_path / "assistant").write_text("a program of the user's, not a model")
    script = (
        "import espalier; espalier.Parser(); espalier.Parser('car-zh');"
        "print(open('/proc/self/maps').read())"
    )
    for folder in (tmp_path, ROOT):
        mapped = run(sys.executable, "-c", script, cwd=folder, env={})
        ours = [line for line in mapped.splitlines() if "libespalier" in line or "birgat" in line]
        assert ours
        assert "torch" not in mapped
        assert all("site-packages/espalier/lib/" in line for line in ours)
    assert version("espalier") == run(PROGRAM, "--version").strip()


def test_a_plugin_without_a_native_entry_point_brings_in_libtorch(tmp_path):
    plugin, model = BUILD / "tests/mock_encoder.so", tmp_path / "model"
    rows = ROOT / "tests/stored/1/rows.jsonl"
    run(PROGRAM, "train", "--train", rows, "--encoder", plugin, "--epochs", "3", "--out", model)
    expected = parsed(["play jazz"], "--model", model, "--plugin", plugin)
    assert espalier.Parser(model, plugins=[plugin]).parse(["play jazz"]) == expected


def test_a_process_that_forks_after_a_batch_goes_on_with_several_threads_on_both_sides():
    script = """
import espalier, multiprocessing, os
parser = espalier.Parser()
def work(_):
    records = parser.parse(["play jazz"] * 300)
    return records, len(os.listdir("/proc/self/task")) > 1
expected = (work(0)[0], len(os.sched_getaffinity(0)) > 1)
for _ in range(5):
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map(work, range(4)) == [expected] * 4
    assert work(0) == expected
"""
    run(sys.executable, "-c", script, timeout=120)


def test_it_loads_after_a_wheel_that_would_take_the_systems_libstdcxx():
    run(sys.executable, "-c", "import pyarrow, espalier; espalier.Parser().parse('play jazz')")


def test_one_text_gives_one_record_and_any_iterable_a_list(parser):
    texts = ["play some jazz", "I'm freezing"]
    assert parser.parse(texts[0]) == parsed(texts)[0]
    assert parser.parse(text for text in texts) == parser.parse(tuple(texts)) == parsed(texts)
    assert parser.parse([]) == []


def test_options_are_the_command_lines_for_a_call_or_for_good(parser):
    texts = ["play something by the band at eight", "set an alarm"]
    options = {"beam": numpy.int64(2), "n_best": 3, "only": {"music"}, "min_confidence": 0.2}
    flags = ["--beam", "2", "--n-best", "3", "--only", "music", "--min-confidence", "0.2"]
    options["now"] = datetime.fromisoformat(NOW)
    flags += ["--now", NOW]
    assert parser.parse(texts, **options) == parsed(texts, *flags)
    assert parser.parse(texts, beam=None, now=NOW) == parsed(texts, "--now", NOW)
    narrow = espalier.Parser(precision="fp32", ontology=parser.ontology, **options)
    assert narrow.parse(texts) == parsed(texts, *flags, "--precision", "fp32")
    assert "domain alarm" in str(parser.ontology)
    assert "domain alarm" not in str(narrow.ontology)


def test_each_text_of_a_batch_may_have_its_own_options(parser):
    own = [
        ("text Bob that I am late", {"lists": CONTACTS}),
        ("wake me tomorrow at seven am", {"now": datetime(2031, 5, 4, 22)}),
        ("open the trunk", {"only": ["music"], "n_best": 2}),
    ]
    requests = [{"input": text, "options": options} for text, options in own]
    bad = {"input": "a", "options": {"only": ["musik"]}}
    *records, plain, failed = parser.parse([*requests, "wake me at noon", bad], now=NOW)
    assert records == [
        parser.parse(text, **{"now": NOW} | options) | {"options": options} for text, options in own
    ]
    assert first_slot(records[0])["value"] == "Robert Paulson"
    assert first_slot(records[1])["resolved"]["start"] == "2031-05-05T07:00:00"
    assert plain == parser.parse("wake me at noon", now=NOW)
    assert (failed["line"], failed["code"]) == (5, "invalid_options")

    assert parser.ontology.validate(records[0]) == []
    strangers = {"options": {"lists": {"recipient": ["Mary"]}}}
    assert parser.ontology.validate(records[0] | strangers)[0]["code"] == "value_not_allowed"


def test_an_ontology_file_narrows_the_model(tmp_path):
    file = tmp_path / "mine.onto"
    file.write_text(
        'values contacts {}\ndomain messaging { intent "send message" { recipient: contacts } }'
    )
    record = espalier.Parser(ontology=file).parse(
        "text Bob", lists={"contacts": CONTACTS["recipient"]}
    )
    assert first_slot(record)["value"] == "Robert Paulson"


def test_threads_share_a_parser_and_keep_their_own_lists(parser):
    def recipient(name):
        lists = {"recipient": [{"value": name, "synonyms": ["bob"]}]}
        return first_slot(parser.parse("text Bob that I am late", lists=lists))["value"]

    names = [f"User {number}" for number in range(64)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(recipient, names)) == names


def test_a_bad_text_fails_alone_in_a_batch_and_raises_by_itself(parser):
    good, long, broken = parser.parse(["play jazz", "a " * 600, "caf\udce9"])
    assert good == parser.parse("play jazz")
    assert (long["line"], long["code"], broken["code"]) == (2, "too_many_tokens", "invalid_utf8")
    with pytest.raises(espalier.InputError, match="512") as caught:
        parser.parse("a " * 600)
    assert pickle.loads(pickle.dumps(caught.value)).code == "too_many_tokens"


def test_each_mistake_has_its_error(parser, tmp_path):
    (tmp_path / "model").write_text("nothing")
    mistakes = [
        (lambda: espalier.Parser("missing"), espalier.Error, "cannot read missing"),
        (lambda: espalier.Parser(tmp_path / "model"), espalier.ModelError, "model"),
        (lambda: espalier.Parser(plugins=[tmp_path / "model"]), espalier.PluginError, "model"),
        (lambda: espalier.Parser(threads=0), espalier.Error, "threads"),
        (lambda: parser.parse("a", only=["musik"]), espalier.OntologyError, 'mean "music"'),
        (lambda: parser.parse([], nbest=2), espalier.Error, 'mean "n_best"'),
        (lambda: parser.parse(["a", None]), TypeError, r"texts\[1\] must be a str, not NoneType"),
        (lambda: parser.parse({"input": "a"}), TypeError, "put it in a list"),
        (lambda: parser.parse([{"input": "a", "now": NOW}]), TypeError, "may have only"),
        (lambda: parser.ontology.validate([{}]), TypeError, "one record"),
        (lambda: espalier.Ontology.parse("domain {"), espalier.OntologyError, "1:8"),
        (lambda: espalier.Ontology("car.onto"), TypeError, "Ontology.load"),
    ]
    for call, kind, cause in mistakes:
        with pytest.raises(kind, match=cause):
            call()


def test_validate_finds_what_the_command_does_in_records_json_and_brackets(parser):
    ontology = espalier.Ontology.load(CAR / "car.onto")
    record = parser.parse("open the trunk")
    assert ontology.validate(record) == []
    assert ontology.validate(record | {"at": datetime.now(), "score": math.nan}) == []
    record["semantics"][0]["domain"] = "cra"
    command = [PROGRAM, "validate", "--json", "--ontology", CAR / "car.onto"]
    report = subprocess.run(command, input=json.dumps(record), capture_output=True, text=True)
    [fault] = ontology.validate(record)
    assert json.loads(report.stdout)["faults"][0].items() > fault.items()
    assert (fault["code"], fault["suggestion"]) == ("unknown_domain", "car")
    assert ontology.validate(f"```json\n{json.dumps(record, indent=2)}\n```") == [fault]
    assert ontology.validate("{ cra [ control_opening\n( act = open ) ( target ? ) ] }") == [fault]
    call = {"name": "car__control_opening", "arguments": {"act": "open"}}
    assert ontology.validate([call]) == ontology.validate(call) == ontology.validate([]) == []
    assert ontology.validate([call | {"name": "fly"}])[0]["code"] == "unknown_intent"
    assert ontology.validate("Sure!")[0]["code"] == "unknown_notation"
    assert ontology.validate('{"semantics": [')[0]["code"] == "invalid_json"
    assert str(espalier.Ontology.parse(str(ontology))) == str(ontology)


def lets_another_thread_run(call):
    """Python itself is told never to switch threads, so only a release of the GIL can."""
    ran = []
    gate = threading.Lock()
    gate.acquire()
    other = threading.Thread(target=lambda: ran.append(gate.acquire()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        gate.release()
        return any(call() is not None and ran for _ in range(2000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_parse_and_validate_release_the_gil(parser):
    record, ontology = parser.parse("open the trunk"), parser.ontology
    assert not lets_another_thread_run(lambda: json.dumps(record))
    assert lets_another_thread_run(lambda: parser.parse("open the trunk"))
    assert lets_another_thread_run(lambda: ontology.validate(record))


def test_ctrl_c_stops_a_long_batch(parser):
    def texts():
        # They would take longer than the test may.
        yield from [" and ".join(car_texts(10))] * 500_000
        threading.Timer(0.2, _thread.interrupt_main).start()

    with pytest.raises(KeyboardInterrupt):
        parser.parse(texts())
    assert parser.parse("play jazz")["semantics"]


def test_python_ends_cleanly_while_daemon_threads_parse_and_validate():
    script = """
import espalier, threading, time
parser = espalier.Parser()
def forever(call, argument):
    while True:
        call(argument)
for work in (
    (parser.parse, "play jazz"),
    (parser.parse, ["play jazz"] * 300),
    (parser.ontology.validate, "{ }"),
    (espalier.Parser, "car-zh"),
):
    threading.Thread(target=forever, args=work, daemon=True).start()
time.sleep(0.3)
"""
    for _ in range(3):
        run(sys.executable, "-c", script, timeout=120)


def test_a_type_checker_knows_the_package(tmp_path):
    (tmp_path / "use.py").write_text(
        "import espalier\n"
        "parser = espalier.Parser(beam=2)\n"
        "name: str = parser.parse(['a'], only=['car'])[0]['semantics'][0]['domain']\n"
        "code: str = parser.ontology.validate(parser.parse('a'))[0]['code']\n"
        "parser.parse('a', beam='wide')\n"
    )
    command = [ROOT / ".env/bin/mypy", "--strict", "--python-executable", sys.executable, "use.py"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert {line.split(":")[1] for line in report.splitlines() if ": error" in line} == {"5"}


def test_the_pizza_example_follows_a_menu_that_it_was_not_trained_on(tmp_path):
    example, model = ROOT / "examples/pizza", tmp_path / "model"
    run(PROGRAM, "train", "--ontology", example / "pizza.onto", "--out", model, "--epochs", "6")
    said = "two large pizzas with extra cheese and no olives\nwhat time do you close\n"
    assert run(sys.executable, example / "order.py", model, input=said).splitlines() == [
        "2 x pizza: large, extra mozzarella, no olives",
        "Sorry, what would you like?",
    ]
