import os
import signal
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet

from product import (
    CAR,
    NOW,
    car_texts,
    parsed,
    parsing_on_ray,
    rows_for,
    rows_in,
    wait_until,
)


def running_actors(process):
    """Those below `process` that are in the middle of a batch, as their titles say."""
    found = []
    with suppress(FileNotFoundError, ProcessLookupError):
        title = Path(f"/proc/{process}/cmdline").read_text()
        if title.startswith("ray::MapWorker") and ".submit" in title:
            found.append(process)
        for children in Path(f"/proc/{process}/task").glob("*/children"):
            for child in children.read_text().split():
                found += running_actors(int(child))
    return found


def test_every_row_comes_out_once_though_an_actor_is_killed(tmp_path):
    texts = car_texts(2000)
    files = 20
    source, target = tmp_path / "logs", tmp_path / "out"
    source.mkdir()
    for file in range(files):
        ids = range(file * len(texts), (file + 1) * len(texts))
        pa.parquet.write_table(pa.table({"id": ids, "input": texts}), source / f"{file}.parquet")

    flags = ["--format", "parquet", "--actors", "2", "--now", NOW]
    with parsing_on_ray(source, target, *flags) as job:

        def victims():
            assert job.poll() is None, "it ended before an actor could be killed"
            return any(target.glob("*.parquet")) and running_actors(job.pid)

        os.kill(wait_until(victims)[0], signal.SIGKILL)
        assert job.wait() == 0

    expected = parsed(texts, "--now", NOW) * files
    assert rows_in(target) == rows_for(expected)


def test_bad_rows_keep_their_place_and_nothing_is_written_over(tmp_path, capfd):
    rows = {"id": [0, 1, 2], "said": ["play jazz", None, "a " * 600], "error": ["timeout"] * 3}
    source, target = tmp_path / "logs.parquet", tmp_path / "out"
    pa.parquet.write_table(pa.table(rows), source)
    with parsing_on_ray(source, target, "--column", "said") as job:
        assert job.wait() == 0

    refusals = {
        "already exists": (source, target, "--column", "said"),
        "--into": (target, tmp_path / "again", "--column", "said", "--format", "parquet"),
        "have no 'said'": (CAR / "dev.jsonl", tmp_path / "again", "--column", "said"),
    }
    for cause, arguments in refusals.items():
        capfd.readouterr()
        with parsing_on_ray(*arguments) as job:
            assert job.wait() == 1
        assert cause in capfd.readouterr().err

    assert [row["error"] for row in rows_in(target)] == rows["error"]
    good, empty, long = (row["parsed"] for row in rows_in(target))
    assert good["confidence"] == parsed(["play jazz"])[0]["confidence"]
    assert (empty["code"], long["code"]) == ("invalid_record", "too_many_tokens")
    assert "confidence" not in long
