import json
import os
from pathlib import Path

import espalier
from product import (
    BUILD,
    ROOT,
    car_texts,
    parsed,
    parsing_on_ray,
    records_in,
    rows_for,
    rows_in,
    run,
    serving,
)

AWKWARD = [
    "",
    "  ",
    "ＯＰＥＮ the 🚗 trunk",
    'text "Zoë" that\tI’m late\u2028',
    "打开车窗",
    "2026-01-02",
]


def utterances():
    """A thousand, unless $ESPALIER_SAMPLE names a file of others."""
    if sample := os.environ.get("ESPALIER_SAMPLE"):
        return Path(sample).read_text().splitlines()
    return AWKWARD + car_texts(1000 - len(AWKWARD))


def test_the_command_line_c_python_http_and_ray_give_the_same_records(tmp_path):
    texts = utterances()
    expected = parsed(texts)
    assert [record["input"] for record in expected] == texts
    assert sum(bool(record["semantics"]) for record in expected) > len(texts) / 2

    library = BUILD / "lib"
    flags = [f"-I{ROOT}/include", f"-L{library}", "-lespalier", f"-Wl,-rpath,{library}"]
    run("cc", ROOT / "examples/c/parse.c", *flags, "-o", tmp_path / "parse")
    assert records_in(run(tmp_path / "parse", *texts)) == expected

    assert espalier.Parser().parse(texts) == expected

    with serving() as server:
        assert server.post("/v1/parse", [{"input": text} for text in texts]) == (200, expected)
        assert [server.post("/v1/parse", {"input": text})[1] for text in texts] == expected

    logs = tmp_path / "logs.jsonl"
    logs.write_text("\n".join(json.dumps({"id": n, "input": text}) for n, text in enumerate(texts)))
    with parsing_on_ray(logs, tmp_path / "out") as job:
        assert job.wait() == 0
    assert rows_in(tmp_path / "out") == rows_for(expected)
