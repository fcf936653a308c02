"""Measures the figures in docs/benchmarks.md. The corpora are in the folder $ESPALIER_DATA."""

import argparse
import os
import tempfile
from collections.abc import Callable
from pathlib import Path

import accuracy
import birgat_tables
import costs
import mix_tables
import speed
from behaviour import behaviour, blind
from confidence import forty, invariance
from embedded import python
from encoders import encoders
from few_shot import base, few, taught
from gpu import compare_back_ends
from heard import heard, slurp
from home import hassil, home
from joins import report_joins
from large_ontology import ontology
from lists import lists
from massive_requests import massive
from orders import orders, pizza
from program import THREADS, texts_in, topv2_test
from request_options import options
from serving import serve, serve_busy, serve_memory
from transfer import transfer
from values import values
from worst_cases import worst_cases


def gpu(work: Path) -> None:
    """Each way to run on a GPU, against the CPU, on the text of TOPv2 test."""
    compare_back_ends(texts_in(topv2_test(work)), work)


def joins(work: Path) -> None:
    """The bundled model on joins of TOPv2 test rows that it gets right alone."""
    report_joins(topv2_test(work), work)


OTHERS: dict[str, Callable[[Path], None]] = {
    each.__name__: each
    for each in (
        *(costs.start, costs.threads, costs.memory, costs.growth, costs.profile, costs.peak),
        *(costs.host, costs.training, accuracy.topv2, accuracy.mac, joins, gpu, python),
        *(serve, serve_busy, serve_memory, options, worst_cases, encoders),
        *(ontology, values, lists, behaviour, blind, few, taught, base, home, hassil),
        *(pizza, orders, massive, forty, invariance, heard, slurp),
        *(birgat_tables.table2, birgat_tables.table3, birgat_tables.minilm, birgat_tables.paper),
        *(transfer, mix_tables.mixatis, mix_tables.mixsnips),
        *(mix_tables.mixatis_minilm, mix_tables.mixsnips_minilm),
        *(mix_tables.relanet, mix_tables.relanet_paper),
    )
}


def main() -> None:
    arguments = argparse.ArgumentParser(
        description=__doc__,
        epilog="\n".join(
            f"{name:17}{each.__doc__}" for name, each in {"speed": speed.compare, **OTHERS}.items()
        ),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    arguments.add_argument("names", nargs="*", choices=["speed", *OTHERS], help="by default, speed")
    arguments.add_argument(
        "--keep", type=Path, metavar="DIR", help="keep the files, and do not train a model again"
    )
    of_speed = arguments.add_argument_group("for speed")
    of_speed.add_argument("--model", type=Path, help="by default, the bundled one")
    of_speed.add_argument("--rounds", type=int, default=3, help="how often each side runs")
    of_speed.add_argument("--every", type=int, default=1, metavar="N", help="use every Nth row")
    of_speed.add_argument("--json", action="store_true", help="print one JSON object")
    given = arguments.parse_args()
    names = given.names or ["speed"]
    if given.json and names != ["speed"]:
        arguments.error("only speed has --json")
    if min(given.rounds, given.every) < 1:
        arguments.error("--rounds and --every must be at least 1")
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:THREADS])
    for name in names:
        with tempfile.TemporaryDirectory() as scratch:
            work = (given.keep or Path(scratch)) / name
            work.mkdir(parents=True, exist_ok=True)
            if name == "speed":
                report = speed.compare(work, given.model, given.rounds, given.every)
                print(report.as_json() if given.json else report.as_table())
            else:
                print(f"== {name}: {OTHERS[name].__doc__}", flush=True)
                OTHERS[name](work)


if __name__ == "__main__":
    main()
