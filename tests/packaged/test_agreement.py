import json
import os
from pathlib import Path

import espalier
from product import (
    BUILD,
    NOW,
    ROOT,
    car_texts,
    parsed,
    parsing_on_ray,
    records_in,
    rows_for,
    rows_in,
    run,
    serving,
    without,
)

AWKWARD = [
    "",
    "  ",
    "ＯＰＥＮ the 🚗 trunk",
    'text "Zoë" that\tI’m late\u2028',
    "打开车窗",
    "2026-01-02",
    "wake me at seven and set a timer for an hour and a half",
]


def utterances():
    """A thousand, unless $ESPALIER_SAMPLE names a file of others."""
    if sample := os.environ.get("ESPALIER_SAMPLE"):
        return Path(sample).read_text().splitlines()
    return AWKWARD + car_texts(1000 - len(AWKWARD))


def test_the_command_line_c_python_http_and_ray_give_the_same_records(tmp_path):
    texts = utterances()
    expected = parsed(texts, "--now", NOW)
    assert [record["input"] for record in expected] == texts
    assert sum(bool(record["semantics"]) for record in expected) > len(texts) / 2

    library = BUILD / "lib"
    flags = [f"-I{ROOT}/include", f"-L{library}", "-lespalier", f"-Wl,-rpath,{library}"]
    run("cc", ROOT / "examples/c/parse.c", *flags, "-o", tmp_path / "parse")
    # The example counts times from the clock.
    from_c = records_in(run(tmp_path / "parse", *texts))
    assert without("resolved", from_c) == without("resolved", expected)

    assert espalier.Parser().parse(texts, now=NOW) == expected

    requests = [{"input": text, "options": {"now": NOW}} for text in texts]
    with serving() as server:
        assert server.post("/v1/parse", requests) == (200, expected)
        assert [server.post("/v1/parse", request)[1] for request in requests] == expected

    logs = tmp_path / "logs.jsonl"
    logs.write_text("\n".join(json.dumps({"id": n, "input": text}) for n, text in enumerate(texts)))
    with parsing_on_ray(logs, tmp_path / "out", "--now", NOW) as job:
        assert job.wait() == 0
    assert rows_in(tmp_path / "out") == rows_for(expected)
