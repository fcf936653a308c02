"""The Python package against the command line."""

import statistics
import subprocess
from pathlib import Path

from program import BUILD, ROOT, cost_of, texts_in, topv2_test, write_lines

ROUNDS = 5
PARSE = """
import sys, espalier
espalier.Parser().parse(open(sys.argv[1], encoding="utf-8").read().splitlines())
"""
ONE_CALL = """
import collections, statistics, timeit, espalier
parser = espalier.Parser()
choices = {
    "no options": {},
    "only": {"only": ["messaging"]},
    "a list of 10": {"lists": {"recipient": ["Bob", *(f"User {n}" for n in range(9))]}},
    "a list of 1,000": {"lists": {"recipient": ["Bob", *(f"User {n}" for n in range(999))]}},
}
seconds = collections.defaultdict(list)
for turn in range(2001):
    choices["a new list"] = {"lists": {"recipient": ["Bob", f"User {turn}"]}}
    for name, options in choices.items():
        call = lambda: parser.parse("text Bob that I am late", **options)
        seconds[name].append(timeit.timeit(call, number=1))
for name, times in seconds.items():
    print(f"one call with {name}: {1000 * statistics.median(times):.3f} ms")
"""


def python(work: Path) -> None:
    """Both as whole processes on the text of TOPv2 test, and then single calls, all in turn."""
    subprocess.run([ROOT / "dev", "venv"], check=True)
    interpreter = BUILD / "venv/bin/python"
    texts = texts_in(topv2_test(work))
    lines = write_lines(texts, work / "test.txt")
    seconds: dict[str, list[float]] = {"command line": [], "Python": []}
    for _ in range(ROUNDS):
        seconds["command line"].append(cost_of("parse", lines, "-o", "/dev/null").seconds)
        seconds["Python"].append(cost_of("-c", PARSE, lines, program=interpreter).seconds)
    for side, times in seconds.items():
        rates = sorted(len(texts) / time for time in times)
        print(f"{side}: {statistics.median(rates):.0f} a second ({rates[0]:.0f}-{rates[-1]:.0f})")
    subprocess.run([interpreter, "-c", ONE_CALL], check=True)
