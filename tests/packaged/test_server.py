import json
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from product import CAR, PROGRAM, car_texts, parsed, run, serving

MIB = 2**20
SLOWLY = ("--beam", "64", "--prune", "0")


@pytest.fixture(scope="module")
def server():
    with serving() as running:
        yield running


def test_it_listens_on_loopback_unless_told_and_never_shares_a_port(server):
    assert server.url.startswith("http://127.0.0.1:")
    assert server.send("GET", "/healthz").read() == b"ok\n"
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.2", server.port))
    with serving("--host", "127.0.0.2") as other:
        assert other.url.startswith("http://127.0.0.2:")
        assert other.send("GET", "/healthz").status == 200
    command = [PROGRAM, "serve", "--port", str(server.port)]
    second = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert second.returncode == 2
    assert f"127.0.0.1:{server.port}: Address already in use" in second.stderr


def test_a_record_keeps_its_keys_and_has_its_own_options(server):
    text = "text Bob that I am late"
    contacts = {"recipient": [{"value": "Robert Paulson", "synonyms": ["bob"]}]}
    status, (plain, listed, narrow) = server.post(
        "/v1/parse",
        [
            {"id": 7, "input": text},
            {"input": text, "options": {"lists": contacts}},
            {"input": text, "options": {"only": ["music"], "n_best": 3, "min_confidence": 0}},
        ],
    )
    assert (status, plain) == (200, {"id": 7, **parsed([text])[0]})
    assert listed["semantics"][0]["intents"][0]["slots"][0]["value"] == "Robert Paulson"
    assert [narrow] == parsed([text], "--only", "music", "--n-best", "3", "--min-confidence", "0")
    assert server.post("/v1/parse", []) == (200, [])


@pytest.mark.parametrize("option", [{"only": ["music"]}, {"now": "2027-01-01"}, {"lists": {}}])
def test_an_option_beside_the_input_is_refused(server, option):
    status, answer = server.post("/v1/parse", {"input": "play jazz", **option})
    assert (status, answer["code"]) == (400, "invalid_options")
    assert 'under "options"' in answer["error"]


def test_validate_holds_a_record_to_its_own_options(server):
    [record] = parsed(["text Bob that I am late"])
    options = [{"lists": {"recipient": [name]}} for name in ("Bob", "Mary")] + [{"only": ["car"]}]
    _, verdicts = server.post("/v1/validate", [record | {"options": each} for each in options])
    codes = [[fault["code"] for fault in verdict["faults"]] for verdict in verdicts]
    assert codes == [[], ["value_not_allowed"], ["intent_not_allowed"]]


def test_a_bad_record_fails_alone_in_an_array_and_with_400_by_itself(server):
    bad = {
        "invalid_record": [{"id": 1, "text": "a"}, {"input": 7}, None],
        "too_many_tokens": [{"input": "a " * 600}],
        "invalid_options": [
            {"input": "a", "options": options}
            for options in ({"nbest": 2}, {"beam": 0}, {"only": ["musik"]}, {"plugins": ["a"]}, 3)
        ],
    }
    good = parsed(["play jazz"])
    for code, records in bad.items():
        for record in records:
            status, (first, second) = server.post("/v1/parse", ["play jazz", record])
            assert (status, [first]) == (200, good)
            assert (second["code"], second["line"]) == (code, 2)
            assert server.post("/v1/parse", record) == (400, second | {"line": 1})


def test_a_refusal_is_json_with_a_code(server):
    chunks = (b" " * MIB for _ in range(4))
    form = {"Content-Type": "multipart/form-data; boundary=a"}
    refusals = [
        (("POST", "/v1/parse", b'{"input": '), 400, "invalid_json"),
        (("POST", "/v1/parse", b""), 400, "invalid_json"),
        (("POST", "/v1/parse", b'"caf\xe9"'), 400, "invalid_utf8"),
        (("POST", "/v1/validate", b"[" * 1000), 400, "invalid_json"),
        (("POST", "/v1/parse", b'"a"'.ljust(4 * MIB + 1)), 413, "body_too_large"),
        (("POST", "/v1/validate", (*chunks, b"{}")), 413, "body_too_large"),
        (("POST", "/v1/parse", json.dumps([""] * 4097)), 413, "too_many_records"),
        (("POST", "/v1/validate", json.dumps([{}] * 4097)), 413, "too_many_records"),
        (
            ("POST", "/v1/validate", json.dumps([{"semantics": [1] * 64}] * 1025)),
            413,
            "too_many_faults",
        ),
        (("POST", "/v1/parse", b"--a--\r\n", form), 415, "invalid_request"),
        (("POST", "/v1/parse", b"1", {"Content-Encoding": "gzip"}), 415, "invalid_request"),
        (("GET", "/" + "a" * 2**15), 414, "invalid_request"),
        (("GET", "/", None, {"Cookie": "a" * 2**15}), 431, "invalid_request"),
        (("GET", "/v1/parse"), 405, "wrong_method"),
        (("GET", "/v1/pars%FF"), 404, "unknown_route"),
    ]
    for request, status, code in refusals:
        response = server.send(*request)
        assert (response.status, json.load(response)["code"]) == (status, code), request[:2]


def test_a_body_is_read_as_curl_and_windows_send_it_up_to_the_limit(server):
    body = b'\xef\xbb\xbf{\r\n"input": "play jazz"\r\n}'.ljust(4 * MIB)
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert [json.load(server.send("POST", "/v1/parse", body, form))] == parsed(["play jazz"])


def test_validate_and_ontology_follow_the_servers_flags():
    car, music = parsed(["open the trunk", "play jazz"])
    with serving("--ontology", CAR / "car.onto") as server:
        assert server.post("/v1/validate", car) == (200, {"valid": True, "faults": []})
        status, verdicts = server.post("/v1/validate", [music, "{ }", 7])
        ontology = json.load(server.send("GET", "/v1/ontology"))
    assert (status, [verdict["valid"] for verdict in verdicts]) == (200, [False, True, False])
    assert (
        verdicts[0]["faults"][0].items()
        > {"code": "unknown_domain", "path": "semantics[0]"}.items()
    )
    [domain] = ontology["domains"]
    assert domain["intents"][0]["slots"][1] == {
        "name": "target",
        "description": "the device, as it was named",
        "rule": {"span": True, "lists": [], "patterns": [], "types": [], "children": []},
        "required": True,
        "repeated": False,
        "condition": False,
    }
    assert ontology["lists"][0]["name"] == "switch_action"
    assert "turn on" in ontology["lists"][0]["entries"][0]["synonyms"]


def test_under_load_each_request_gets_its_own_answer_or_429_and_is_counted():
    texts = car_texts(64 * 15)
    expected = parsed(texts, *SLOWLY)

    def client(first):
        connection, statuses = server.connect(), []
        for number in range(first, len(texts), 64):
            connection.request("POST", "/v1/parse", json.dumps({"input": texts[number]}))
            response = connection.getresponse()
            answer = json.load(response)
            if response.status == 429:
                assert (answer["code"], response.headers["Retry-After"]) == ("queue_full", "1")
            else:
                assert answer == expected[number]
            statuses.append(response.status)
        return statuses

    with (
        serving("--queue", "8", "--threads", "1", *SLOWLY) as server,
        ThreadPoolExecutor(64) as pool,
    ):
        statuses = sum(pool.map(client, range(64)), [])
        assert set(statuses) == {200, 429}
        for status in (200, 429):
            labels = {"route": "/v1/parse", "status": str(status)}
            assert server.metric("espalier_requests_total", **labels) == statuses.count(status)
        assert server.metric("espalier_request_seconds_count", route="/v1/parse") == len(texts)
        assert server.metric("espalier_batch_utterances_sum") == statuses.count(200)
        assert server.metric("espalier_batch_utterances_count") < statuses.count(200)
        assert server.post("/v1/parse", ["a"] * 9)[1]["code"] == "too_many_records"


def test_the_server_keeps_to_its_openapi_description(server, tmp_path):
    # An utterance can be well formed and still be refused, as when `only` names no domain.
    checks = ("--checks", "all", "--exclude-checks", "positive_data_acceptance")
    program = Path(sys.executable).with_name("schemathesis")
    url = server.url + "/openapi.json"
    run(program, "run", url, *checks, "--max-examples", "60", "--seed", "1", cwd=tmp_path)
