"""Checks that XGrammar, held to each export, would let a model write what `parse` writes.

Run it after `./dev build`, in a Python that has xgrammar.
"""

import json
import random
import sys
import tempfile
from pathlib import Path

import xgrammar

from program import as_records, corpus_folder, output_of, texts_in, topv2_test, write_records

ROWS = 1000
# Beside the corpus's own: quotes, a backslash, and numbers with fractions.
AWKWARD = [
    'text Ann that I said "no" to C:\\temp',
    "set the temperature to twenty one and a half and the volume to 33.3 percent",
]


def calls_schema(tools: str) -> str:
    """Of a line of calls, as a server that holds a model to `tools` would make it."""
    calls = [
        {
            "type": "object",
            "properties": {"name": {"const": each["name"]}, "arguments": each["parameters"]},
            "required": ["name", "arguments"],
        }
        for each in (tool["function"] for tool in json.loads(tools))
    ]
    return json.dumps({"type": "array", "items": {"anyOf": calls}})


def count_refusals(model: str, texts: list[str], work: Path) -> int:
    sample = [*random.Random(1).sample(texts, ROWS), *AWKWARD]
    rows = write_records(({"input": text} for text in sample), work / "rows.jsonl")
    compiler = xgrammar.GrammarCompiler(xgrammar.TokenizerInfo([]))

    def export(kind: str) -> str:
        return output_of("ontology", "export", "--model", model, "--to", kind)

    records = compiler.compile_json_schema(export("json-schema"))
    refusals = 0
    for flags, grammar in (
        ("--format jsonl", records),
        ("--format jsonl --n-best 3 --min-confidence 0.9", records),
        ("--format brackets", compiler.compile_grammar(export("gbnf"))),
        ("--format tools", compiler.compile_json_schema(calls_schema(export("tools")))),
    ):
        lines = output_of("parse", rows, "--model", model, *flags.split()).splitlines()
        refused = [line for line in lines if not accepts(grammar, line)]
        print(
            f"{model}, {flags}: {len(lines) - len(refused)} of {len(lines)}", *refused[:3], sep="\n"
        )
        refusals += len(refused)
    return refusals


def accepts(grammar: xgrammar.CompiledGrammar, line: str) -> bool:
    matcher = xgrammar.GrammarMatcher(grammar, terminate_without_stop_token=True)
    return bool(matcher.accept_string(line) and matcher.is_terminated())


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        mac = as_records([corpus_folder("mac_slu") / "test_set.jsonl"], work / "mac.jsonl")
        english = count_refusals("assistant", texts_in(topv2_test(work)), work)
        sys.exit(1 if english + count_refusals("car-zh", texts_in(mac), work) else 0)


if __name__ == "__main__":
    main()
