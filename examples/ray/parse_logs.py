"""Parses a column of Parquet or JSON Lines files on Ray Data, and writes Parquet.

Each row keeps its columns, and gains one with `semantics` and `confidence`, or `code` and `error`.
"""

import argparse
import sys
from datetime import datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.json
import ray

import espalier

TEXT = pa.string()
PERIOD = {"start": TEXT, "end": TEXT, "grain": TEXT}
RESOLVED = pa.struct(
    {
        "type": TEXT,
        "value": pa.float64(),
        "seconds": pa.float64(),
        "digits": TEXT,
        "unit": TEXT,
        **PERIOD,
        "relation": TEXT,
        "recurrence": TEXT,
        "now": TEXT,
        "others": pa.list_(pa.struct(PERIOD)),
    }
)
SLOT = {
    "name": TEXT,
    "value": TEXT,
    "raw": TEXT,
    "start": pa.int32(),
    "end": pa.int32(),
    "resolved": RESOLVED,
    "candidates": pa.list_(TEXT),
    "match": TEXT,
    "confidence": pa.float64(),
}
TREE_DEPTH = 8


def intent_type(depth: int) -> pa.DataType:
    """Arrow has no type that holds itself, so each level of a tree is spelt out."""
    slot = {**SLOT, "child": intent_type(depth - 1)} if depth > 1 else SLOT
    return pa.struct(
        {
            "intent": TEXT,
            "confidence": pa.float64(),
            "slots": pa.list_(pa.struct(slot)),
            "missing": pa.list_(TEXT),
        }
    )


INTENT = intent_type(TREE_DEPTH)
# Stated, because a block's own rows might not show every field.
RESULT = pa.struct(
    {
        "semantics": pa.list_(pa.struct({"domain": TEXT, "intents": pa.list_(INTENT)})),
        "confidence": pa.float64(),
        "truncated": pa.bool_(),
        "unexplained": pa.list_(pa.struct({"text": TEXT, "start": pa.int32(), "end": pa.int32()})),
        "code": TEXT,
        "error": TEXT,
    }
)
NO_TEXT = {"code": "invalid_record", "error": "the row has no text"}
# What Ray sets aside for each. Actors that claimed every core would leave none to read and write.
ACTOR_CORES = 0.5
FILE_CORES = 0.25
# Ray sizes blocks by their bytes, and so would give one actor millions of short texts at a time.
BLOCK_ROWS = 4096


def set_digits_apart(node: object) -> None:
    """A column has one type, so the `value` of `@digits` goes under `digits`."""
    if isinstance(node, dict):
        if node.get("type") == "digits":
            node["digits"] = node.pop("value")
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            set_digits_apart(child)


class ParseRows:
    """An actor. There is one for each core, so its parser has one thread."""

    def __init__(self, model: str | None, column: str, into: str, now: datetime) -> None:
        self.parser = espalier.Parser(model, threads=1, device="cpu")
        self.column = column
        self.into = into
        self.now = now

    def __call__(self, rows: pa.Table) -> pa.Table:
        texts = rows[self.column].to_pylist()
        present = (text for text in texts if text is not None)
        parsed = iter(self.parser.parse(present, now=self.now))
        records = [NO_TEXT if text is None else next(parsed) for text in texts]
        for record in records:
            set_digits_apart(record)
        return rows.append_column(self.into, pa.array(records, RESULT))


def read(source: str, is_parquet: bool, column: str) -> ray.data.Dataset:
    if is_parquet:
        return ray.data.read_parquet(source, num_cpus=FILE_CORES)
    # Left to guess, Arrow would make timestamps of a file whose texts are all dates.
    as_text = pyarrow.json.ParseOptions(explicit_schema=pa.schema({column: TEXT}))
    return ray.data.read_json(source, parse_options=as_text, num_cpus=FILE_CORES)


def check_columns(first: pa.Table, column: str, into: str) -> None:
    filled = [name for name in first.column_names if first[name].null_count < len(first)]
    if column not in filled:
        sys.exit(f"the first rows have no {column!r}; --column may be one of {filled}")
    if into in first.column_names:
        sys.exit(f"the rows already have {into!r}; name a new column with --into")


def main() -> None:
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("source", help="a file, a folder or a URI")
    flags.add_argument("target", help="a folder or a URI that is not there yet")
    flags.add_argument(
        "--format", choices=["parquet", "jsonl"], help="by default, as the source's name ends"
    )
    flags.add_argument("--column", default="input", help="the one that has the utterance")
    flags.add_argument("--into", default="parsed", help="the new column, for the result")
    flags.add_argument("--model", help="bundled, or a path on every node")
    flags.add_argument("--actors", type=int, help="by default, one for each core of the cluster")
    flags.add_argument(
        "--now",
        type=datetime.fromisoformat,
        default=datetime.now(),
        help="what times count from, on every node; by default, the start of the job",
    )
    given = flags.parse_args()
    by_name = {".parquet": "parquet", ".jsonl": "jsonl"}.get(Path(given.source).suffix.lower())
    if not (given.format or by_name):
        flags.error("the source's name does not show its format; add --format")

    ray.init()
    rows = read(given.source, (given.format or by_name) == "parquet", given.column)
    check_columns(rows.take_batch(BLOCK_ROWS, batch_format="pyarrow"), given.column, given.into)
    rows = rows.repartition(target_num_rows_per_block=BLOCK_ROWS)
    rows = rows.map_batches(
        ParseRows,
        fn_constructor_args=(given.model, given.column, given.into, given.now),
        compute=ray.data.ActorPoolStrategy(
            size=given.actors or int(ray.cluster_resources()["CPU"])
        ),
        batch_format="pyarrow",
        batch_size=1024,
        num_cpus=ACTOR_CORES,
    )
    rows.write_parquet(
        given.target, mode=ray.data.SaveMode.ERROR, ray_remote_args={"num_cpus": FILE_CORES}
    )


if __name__ == "__main__":
    main()
