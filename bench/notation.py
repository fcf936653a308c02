"""Bracket notation, for the benchmarks in which another program reads or writes it."""

import json
import re

from program import Record

WORD = r"""(?:"(?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"|[^{}\[\]()=?"]+?)"""
SLOT = rf"\( *({WORD}) *= *({WORD}) *\) *"
INTENT = rf"\[ *({WORD}) *((?:{SLOT})*+)\] *"
DOMAIN = rf"\{{ *({WORD}) *((?:{INTENT})++)\}} *"


def brackets(record: Record) -> str:
    def word(text: str) -> str:
        bare = text and text == text.strip(" ") and not set(text) & set('{}[]()=?"\n')
        return text if bare else json.dumps(text, ensure_ascii=False)

    def slot(node: Record) -> str:
        child = intent(node["child"]) if "child" in node else ""
        return f" ( {word(node['name'])} = {word(node['value'])}{child} )"

    def intent(node: Record) -> str:
        slots = [*map(slot, node["slots"])]
        slots += [f" ( {word(name)} ? )" for name in node.get("missing", [])]
        return f" [ {word(node['intent'])}{''.join(slots)} ]"

    domains = (word(d["domain"]) + "".join(map(intent, d["intents"])) for d in record["semantics"])
    return " ".join(f"{{ {domain} }}" for domain in domains) or "{ }"


def frame_in(line: str) -> Record:
    """A record's `semantics`, or its `error` if `line` is no flat frame with all its values."""

    def text(word: str) -> str:
        return str(json.loads(word, strict=False)) if word.startswith('"') else word

    def intent(name: str, slots: str) -> Record:
        pairs = re.findall(SLOT, slots)
        return {"intent": name, "slots": [{"name": text(n), "value": text(v)} for n, v in pairs]}

    def domain(name: str, intents: str) -> Record:
        found = re.finditer(INTENT, intents)
        return {"domain": name, "intents": [intent(text(each[1]), each[2]) for each in found]}

    if not re.fullmatch(rf"(?:{DOMAIN})++|\{{ *\}}", line.strip()):
        return {"error": {"code": "invalid_brackets", "message": line}}
    return {"semantics": [domain(text(each[1]), each[2]) for each in re.finditer(DOMAIN, line)]}
