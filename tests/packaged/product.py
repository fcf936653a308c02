"""The ways to run Espalier that several tests share."""

import http.client
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pyarrow.parquet
from prometheus_client.parser import text_string_to_metric_families

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
PROGRAM = BUILD / "bin/espalier"
TOOLS = ROOT / ".env/bin"
CAR = ROOT / "examples/car"
NOW = "2026-12-27T09:00"


def run(*command, **how):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **how)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def records_in(lines):
    return [json.loads(line) for line in lines.split("\n") if line]


def parsed(texts, *flags):
    """By the command line."""
    lines = "".join(json.dumps({"input": text}) + "\n" for text in texts)
    return records_in(run(PROGRAM, "parse", *flags, input=lines))


def car_texts(count):
    """All different."""
    texts = dict.fromkeys(row["input"] for row in records_in((CAR / "train.jsonl").read_text()))
    assert len(texts) >= count
    return list(texts)[:count]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


class Server:
    def __init__(self, process):
        self.process = process
        self.url = process.stdout.readline().strip()
        self.port = urlsplit(self.url).port

    def connect(self):
        return http.client.HTTPConnection(urlsplit(self.url).hostname, self.port, timeout=120)

    def send(self, method, path, body=None, headers=None):
        connection = self.connect()
        connection.request(method, path, body, headers or {})
        return connection.getresponse()

    def post(self, path, body):
        response = self.send("POST", path, body if isinstance(body, bytes) else json.dumps(body))
        return response.status, json.load(response)

    def metric(self, name, **labels):
        families = text_string_to_metric_families(self.send("GET", "/metrics").read().decode())
        samples = (each for family in families for each in family.samples)
        return sum(each.value for each in samples if (each.name, each.labels) == (name, labels))


@contextmanager
def serving(*flags, program=PROGRAM, limits=None):
    """`limits` are for ulimit."""
    command = [program, "serve", "--port", "0", *flags]
    if limits:
        command = ["bash", "-c", f'ulimit {limits} && exec "$@"', "bash", *command]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield Server(process)
        finally:
            process.kill()


@contextmanager
def parsing_on_ray(*arguments):
    """The example, on a Ray of its own that talks to nothing but loopback."""
    # Ray's sockets need a short path.
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as home:
        # Without this file Ray asks the clouds' metadata services where it is.
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
        environment = os.environ | {
            "HOME": home,
            "RAY_TMPDIR": home,
            "RAY_ADDRESS": "local",
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        }
        command = [sys.executable, ROOT / "examples/ray/parse_logs.py", *arguments]
        with subprocess.Popen(command, env=environment) as process:
            try:
                yield process
            finally:
                process.terminate()


def without(key, records):
    """At any depth."""
    return json.loads(
        json.dumps(records), object_hook=lambda node: {k: v for k, v in node.items() if k != key}
    )


def without_nulls(node):
    if isinstance(node, dict):
        return {key: without_nulls(value) for key, value in node.items() if value is not None}
    return [without_nulls(each) for each in node] if isinstance(node, list) else node


def rows_in(folder):
    """Those that the Ray example wrote, in the order of their ids."""
    rows = without_nulls(pyarrow.parquet.read_table(folder).to_pylist())
    return sorted(rows, key=lambda row: row["id"])


def rows_for(records):
    """What the Ray example should make of their texts, numbered from 0."""
    results = [{key: record[key] for key in record.keys() - {"input"}} for record in records]
    return [
        {"id": n, "input": records[n]["input"], "parsed": each} for n, each in enumerate(results)
    ]
