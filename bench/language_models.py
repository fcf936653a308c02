"""Language models that write TOPv2's frames in bracket notation, free and held to our grammar.

Run it after `./dev build`, in a Python that has torch, transformers, llguidance and scikit-learn.
"""

import argparse
import json
import random
import re
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from llguidance import LLMatcher, LLTokenizer, TokenizerWrapper
from llguidance.gbnf_to_lark import gbnf_to_lark
from llguidance.hf import from_tokenizer
from sklearn.feature_extraction.text import TfidfVectorizer
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

from birgat_tables import SAMPLE_ROWS, TEST_ROWS_FOR_LANGUAGE_MODELS
from experiments import nested_kept_and_dropped, sample_of, splits_of
from notation import brackets, frame_in
from program import PROGRAM, Record, corpus_folder, output_of, records_in, write_records

LONGEST_ANSWER = 200
# Given the tokens so far and the scores of the next, returns the scores to choose by.
Processor = Callable[[Any, Any], Any]


class Writer(ABC):
    """A language model that answers one utterance at a time, with its likeliest tokens."""

    # What it writes before the first brace.
    opening = ""
    vocabulary: LLTokenizer
    model: Any

    @abstractmethod
    def answer(self, text: str, processors: list[Processor]) -> str: ...

    def generate(self, ids: list[int], processors: list[Processor]) -> list[int]:
        written: list[int] = self.model.generate(
            torch.tensor([ids]),
            attention_mask=torch.ones(1, len(ids), dtype=torch.long),
            do_sample=False,
            max_new_tokens=LONGEST_ANSWER,
            logits_processor=processors,
        )[0].tolist()
        return written


class T5Tokens:
    """T5 has no braces, so two of its spare tokens stand for them."""

    bos_token_id = None

    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer = tokenizer
        self.eos_token_id = tokenizer.eos_token_id
        spare = tokenizer.convert_tokens_to_ids(["<extra_id_0>", "<extra_id_1>"])
        self.braces = dict(zip("{}", spare, strict=True))
        self.special_token_ids = sorted(set(tokenizer.all_special_ids) - set(spare))
        pieces = tokenizer.convert_ids_to_tokens(range(len(tokenizer)))
        self.tokens = [piece.replace("▁", " ").encode() for piece in pieces]
        for brace, token in self.braces.items():
            self.tokens[token] = f" {brace}".encode()

    def __call__(self, text: bytes) -> list[int]:
        ids: list[int] = []
        for part in re.split(r" ?([{}]) ?", text.decode(errors="replace")):
            is_brace = part in self.braces
            ids += [self.braces[part]] if is_brace else self.tokenizer(part)["input_ids"][:-1]
        return ids

    def text_of(self, ids: list[int]) -> str:
        return b"".join(self.tokens[i] for i in ids if i not in self.special_token_ids).decode()


class FineTuned(Writer):
    """t5-small, in the place of the paper's BART."""

    opening = " "
    EPOCHS = 2
    BATCH = 16
    RATE = 1e-3

    def __init__(self, rows: list[Record], work: Path, bf16: bool) -> None:
        folder, kept = corpus_folder("t5-small"), work / "t5-small"
        self.tokens = T5Tokens(AutoTokenizer.from_pretrained(folder))
        self.vocabulary = LLTokenizer(TokenizerWrapper(self.tokens))
        self.model = AutoModelForSeq2SeqLM.from_pretrained(kept if kept.exists() else folder)
        if not kept.exists():
            self.learn(rows, bf16)
            self.model.save_pretrained(kept)
        self.model.to(torch.bfloat16 if bf16 else torch.float32).eval()

    def ids_of(self, text: str) -> list[int]:
        return [*self.tokens(text.encode()), self.tokens.eos_token_id]

    def batches(self, rows: list[Record]) -> list[list[tuple[list[int], list[int]]]]:
        """For every epoch. A batch's answers are of like length, so that little is padding."""
        pairs = [(self.ids_of(row["input"]), self.ids_of(brackets(row))) for row in rows]
        draw = random.Random(1)
        batches = []
        for _ in range(self.EPOCHS):
            pairs.sort(key=lambda pair: len(pair[1]) * draw.uniform(1, 1.3))
            epoch = [pairs[at : at + self.BATCH] for at in range(0, len(pairs), self.BATCH)]
            batches += draw.sample(epoch, len(epoch))
        return batches

    def learn(self, rows: list[Record], bf16: bool) -> None:
        def padded(lists: list[list[int]], filler: int) -> Any:
            tensors = [torch.tensor(ids) for ids in lists]
            return torch.nn.utils.rnn.pad_sequence(tensors, True, filler)

        torch.manual_seed(1)
        batches = self.batches(rows)
        optimizer = torch.optim.AdamW(self.model.parameters(), self.RATE, fused=True)
        rates = torch.optim.lr_scheduler.OneCycleLR(
            optimizer, self.RATE, len(batches), pct_start=0.05, anneal_strategy="linear"
        )
        self.model.train()
        for step, batch in enumerate(batches, 1):
            said = padded([pair[0] for pair in batch], 0)
            wanted = padded([pair[1] for pair in batch], -100)
            with torch.autocast("cpu", enabled=bf16):
                loss = self.model(said, attention_mask=said != 0, labels=wanted).loss
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1)
            optimizer.step()
            optimizer.zero_grad()
            rates.step()
            if step % 100 == 0:
                print(f"  step {step} of {len(batches)}: loss {loss.item():.3f}", flush=True)

    def answer(self, text: str, processors: list[Processor]) -> str:
        return self.tokens.text_of(self.generate(self.ids_of(text), processors))


class Prompted(Writer):
    """An instruction-tuned model that is shown the training rows most like the utterance."""

    EXAMPLES = 10
    TASK = "Write the frame of each request, in the notation of the examples, and nothing else."

    def __init__(self, rows: list[Record], _work: Path, bf16: bool) -> None:
        folder = corpus_folder("SmolLM2-135M-Instruct")
        self.tokenizer = AutoTokenizer.from_pretrained(folder)
        self.vocabulary = from_tokenizer(self.tokenizer)
        dtype = torch.bfloat16 if bf16 else torch.float32
        self.model = AutoModelForCausalLM.from_pretrained(folder, dtype=dtype).eval()
        self.rows = rows
        self.words = TfidfVectorizer(ngram_range=(1, 2))
        self.vectors = self.words.fit_transform(row["input"] for row in rows)

    def answer(self, text: str, processors: list[Processor]) -> str:
        likeness = (self.vectors @ self.words.transform([text]).T).toarray().ravel()
        turns = [{"role": "system", "content": self.TASK}]
        for place in likeness.argsort(kind="stable")[-self.EXAMPLES :]:
            turns.append({"role": "user", "content": self.rows[place]["input"]})
            turns.append({"role": "assistant", "content": brackets(self.rows[place])})
        turns.append({"role": "user", "content": text})
        ids = self.tokenizer.apply_chat_template(turns, add_generation_prompt=True)["input_ids"]
        written = self.generate(ids, processors)[len(ids) :]
        return str(self.tokenizer.decode(written, skip_special_tokens=True))


class HeldToGrammar:
    """The processor for one answer."""

    def __init__(self, matcher: LLMatcher) -> None:
        self.matcher = matcher.deep_copy()
        self.has_begun = False

    def __call__(self, ids: Any, scores: Any) -> Any:
        if self.has_begun:
            self.matcher.consume_token(int(ids[0, -1]))
        self.has_begun = True
        allowed = torch.frombuffer(bytearray(self.matcher.compute_logit_bias()), dtype=torch.uint8)
        return scores[:, : len(allowed)].masked_fill(allowed == 0, -torch.inf)


def matcher_for(writer: Writer, ontology: Path) -> LLMatcher:
    gbnf = output_of("ontology", "export", "--to", "gbnf", ontology)
    opened = f"root ::= {json.dumps(writer.opening)} frame\n{gbnf.replace('root ::=', 'frame ::=')}"
    # Where only one text can follow, the model still chooses how to cut it into tokens.
    lark = gbnf_to_lark(opened).replace("%llguidance {}", '%llguidance {"no_forcing": true}')
    matcher = LLMatcher(writer.vocabulary, LLMatcher.grammar_from_lark(lark))
    if matcher.is_error():
        raise ValueError(matcher.get_error())
    return matcher


def report(
    writer: Writer, matcher: LLMatcher | None, gold: Path, ontology: Path, predictions: Path
) -> str:
    rows = records_in(gold)
    began = time.perf_counter()
    answers = [
        writer.answer(row["input"], [HeldToGrammar(matcher)] if matcher else []) for row in rows
    ]
    rate = len(rows) / (time.perf_counter() - began)
    frames = zip(rows, map(frame_in, answers), strict=True)
    write_records(({"input": row["input"], **frame} for row, frame in frames), predictions)
    checked = subprocess.run(
        [PROGRAM, "validate", predictions, "--ontology", ontology, "--json"], stdout=subprocess.PIPE
    )
    invalid = 100 * json.loads(checked.stdout)["invalid"] / len(rows)
    right = nested_kept_and_dropped(gold, [predictions])
    return f"{right}; {invalid:.1f}% invalid; {rate:.2f} utterances a second"


def main() -> None:
    writers: dict[str, Callable[[list[Record], Path, bool], Writer]]
    writers = {"fine-tuned": FineTuned, "prompted": Prompted}
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("work", type=Path, help="the folder to keep the model and the answers in")
    options.add_argument("--only", choices=writers)
    options.add_argument("--bf16", action="store_true", help="faster, on a CPU that has it")
    given = options.parse_args()
    work = given.work
    work.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)

    splits = splits_of("topv2", work, SAMPLE_ROWS)
    sample = sample_of(records_in(splits.test), TEST_ROWS_FOR_LANGUAGE_MODELS)
    gold = write_records(sample, work / "gold.jsonl")
    ontology = work / "topv2.onto"
    ontology.write_text(output_of("ontology", "induce", splits.train), encoding="utf-8")
    for name in [given.only] if given.only else writers:
        writer = writers[name](records_in(splits.train), work, given.bf16)
        for way, matcher in (("free", None), ("held", matcher_for(writer, ontology))):
            figures = report(writer, matcher, gold, ontology, work / f"{name}-{way}.jsonl")
            print(f"{name}, {way}: {figures}", flush=True)


if __name__ == "__main__":
    main()
