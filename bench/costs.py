"""What parsing and training cost: at the start, at scale, and part by part."""

import itertools
import os
import random
import re
import statistics
import subprocess
from collections import Counter
from pathlib import Path

from ct2 import actions
from encoders import ENCODERS
from program import (
    BUILD,
    PROGRAM,
    THREADS,
    Word,
    corpus_folder,
    cost_of,
    describe,
    options_of,
    output_of,
    records_in,
    texts_in,
    topv2_test,
    write_lines,
)

ON_CPU: list[Word] = ["--device", "cpu", "--threads", str(THREADS), "-o", os.devnull]

# A sample goes to the first part whose pattern is in its library's and function's names.
PARTS = {
    "matrix products": r"cpu::\w+::.*(multiply|round_to)",
    "grammar and beam search": r"BeamSearch|Automaton|ValueRules|Pattern|libre2|libabsl|NBestList"
    r"|espalier::(search|trace|frame_of|step_input_of|stopping)",
    "other network layers": r"espalier::(cpu|native|birgat)|libm\.",
    "text and JSON": r"json|Utterance|Grapheme|libicu|printable|espalier::(write_|make_batch)",
    "the rest": "",
}


def start(work: Path) -> None:
    """A process that parses one utterance."""
    runs = [
        cost_of("parse", "--text", "set an alarm for 7 am", "-o", os.devnull) for _ in range(21)
    ]
    seconds = statistics.median(run.seconds for run in runs)
    print(f"{seconds:.3f} s, in {max(run.megabytes for run in runs):.0f} MB")


def host(work: Path) -> None:
    """What is left for the host to do beside a GPU, on 4,096 rows of TOPv2 test."""
    texts = random.Random(1).sample(texts_in(topv2_test(work)), 4096)
    subprocess.run([BUILD / "bin/bench_host_share"], input="\n".join(texts).encode(), check=True)


def threads(work: Path) -> None:
    """Two threads against one, on 2,000 lines and on 200,000, without start-up."""
    texts = texts_in(topv2_test(work))

    def seconds(count: int, thread_count: int) -> float:
        source = write_lines(itertools.islice(itertools.cycle(texts), count), work / "many.txt")
        flags = ["--device", "cpu", "--threads", str(thread_count), "-o", os.devnull]
        return cost_of("parse", source, *flags).seconds

    for count, rounds in ((2000, 41), (200_000, 5)):
        ratios = [
            (seconds(count, 1) - seconds(1, 1)) / (seconds(count, 2) - seconds(1, 2))
            for _ in range(rounds)
        ]
        low, median, high = statistics.quantiles(ratios)
        print(f"{count} lines: {median:.2f} times as fast, with quartiles {low:.2f}, {high:.2f}")


def memory(work: Path) -> None:
    """Peak memory for 100,000 lines and for a million."""
    texts = texts_in(topv2_test(work))
    for count in (100_000, 1_000_000):
        source = write_lines(itertools.islice(itertools.cycle(texts), count), work / "many.txt")
        cost = cost_of("parse", source, *ON_CPU)
        print(f"{count} lines: {cost.megabytes:.0f} MB, {count / cost.seconds:.0f} a second")


def microseconds_each(texts: list[str], work: Path, *flags: Word) -> float:
    """Without start-up."""

    def seconds(lines: list[str]) -> float:
        source = write_lines(lines, work / "timed.txt")
        runs = [cost_of("parse", source, *flags, *ON_CPU) for _ in range(3)]
        return statistics.median(run.seconds for run in runs)

    return 1e6 * (seconds(texts) - seconds(texts[:1])) / (len(texts) - 1)


def growth(work: Path) -> None:
    """The time for an utterance with ten times the length, and ten times the ontology."""
    gold = topv2_test(work)
    texts = texts_in(gold)
    joined = [" and ".join(texts[at : at + 10]) for at in range(0, len(texts) - 9, 10)]
    short, long = microseconds_each(texts, work), microseconds_each(joined, work)
    print(f"one utterance {short:.0f} µs, ten joined {long:.0f} µs: {long / short:.1f} times")

    # The copies of each domain are never the answer, so both models learn walks of one length.
    lists, *domains = re.split(r"(?m)^domain ", output_of("ontology", "show"))
    rows = training_rows(work)
    for copies in (1, 10):
        names = ["", *(f"copy{number}_" for number in range(1, copies))]
        grown = lists + "".join(f"domain {name}{rest}" for name in names for rest in domains)
        ontology, model = write_lines([grown], work / "grown.onto"), work / "grown.safetensors"
        output_of(
            "train",
            "--no-recipe",
            "--train",
            rows,
            "--ontology",
            ontology,
            "--epochs",
            "1",
            "--out",
            model,
        )
        taken = microseconds_each(texts[::4], work, "--model", model, "--prune", "0")
        print(f"{describe(model)['ontology']}: {taken:.0f} µs")


def profile(work: Path) -> None:
    """Each part's share of the time to parse, by perf's samples."""
    source = write_lines(texts_in(topv2_test(work)) * 4, work / "test.txt")
    samples = work / "perf.data"
    record: list[Word] = ["perf", "record", "--quiet", "-e", "cpu-clock", "-o", samples]
    subprocess.run([*record, PROGRAM, "parse", source, *ON_CPU], check=True)
    script: list[Word] = ["perf", "script", "-i", samples, "-F", "ip,sym,dso"]
    places = subprocess.check_output(script, encoding="utf-8").splitlines()
    shares: Counter[str] = Counter()
    for place, count in Counter(line.split(maxsplit=1)[1] for line in places).items():
        shares[next(part for part, names in PARTS.items() if re.search(names, place))] += count
    for part, count in shares.most_common():
        print(f"{part}: {count / shares.total():.1%}")


def peak(work: Path) -> None:
    """The products that the right answers need, a second, against the fastest product measured."""
    products = subprocess.check_output(
        [BUILD / "bin/bench_products"], env={**os.environ, "OMP_NUM_THREADS": "1"}, encoding="utf-8"
    )
    print(products, end="")
    best = THREADS * max(map(float, re.findall(r"(?:ours|oneDNN) +(\d+)", products)))

    about = describe(None)
    width, feed_forward, layers = (
        int(options_of(about)[name]) for name in ("width", "feed_forward", "layers")
    )
    items = int(about["actions"].split(",")[0])
    # In multiplications by a weight. A block is two attentions and a feed-forward layer; the rest
    # of a word is the BiLSTM, and the keys and values that the decoder reads.
    block = (6 + 2 * feed_forward) * width**2
    crosses = options_of(about)["cross"] != "none"
    layer = block + 2 * items * width if crosses else block - 2 * width**2
    word = 10 * width**2 + layers * layer
    gold = topv2_test(work)
    records = records_in(gold)
    needed = statistics.mean(
        2 * (word * len(record["input"].split()) + block * actions(record)) for record in records
    )
    rate = needed / microseconds_each(texts_in(gold), work) / 1000
    print(f"{needed / 1e6:.1f} million operations each: {rate:.0f} of {best:.0f} billion a second")


def training_rows(work: Path) -> Path:
    """Every 24th row of TOPv2 train, which fills 40 batches."""
    rows = output_of("convert", *sorted(corpus_folder("topv2").glob("*_train.tsv"))).splitlines()
    return write_lines(rows[::24], work / "train.jsonl")


def training(work: Path) -> None:
    """Utterances a second for each encoder, as the time that a second epoch adds."""
    rows = training_rows(work)
    flags: list[Word] = ["--quiet", "train", "--train", rows, "--out", work / "trained.safetensors"]
    flags += ["--no-recipe", "--compose", "0", "--set", "made_speech=0"]
    flags += ["--device", "cpu", "--threads", str(THREADS)]
    for encoder in ENCODERS:
        one, two = (cost_of(*flags, "--encoder", encoder, "--epochs", n).seconds for n in "12")
        print(f"{encoder}: {len(texts_in(rows)) / (two - one):.0f} utterances a second")
