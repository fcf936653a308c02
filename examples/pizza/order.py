"""Prints the kitchen's ticket for each line of its input: python order.py MODEL"""

import json
import sys
from pathlib import Path

import espalier
from espalier.records import Intent, Slot

MENU = json.loads(Path(__file__).with_name("menu.json").read_text(encoding="utf-8"))


def describe(slot: Slot) -> str:
    parts = slot["child"]["slots"] if "child" in slot else [slot]
    return ("no " if slot["name"] == "without" else "") + " ".join(part["value"] for part in parts)


def ticket_line(item: Intent) -> str:
    amounts = (slot["resolved"] for slot in item["slots"] if "resolved" in slot)
    count = next((each["value"] for each in amounts if each["type"] == "number"), 1)
    details = ", ".join(describe(slot) for slot in item["slots"] if slot["name"] != "number")
    return f"{count} x {'pizza: ' if item['intent'] == 'pizza' else ''}{details}"


parser = espalier.Parser(sys.argv[1])
for line in sys.stdin:
    order = parser.parse(line, lists=MENU, min_confidence=0.5)
    items = [item for domain in order["semantics"] for item in domain["intents"]]
    print("\n".join(map(ticket_line, items)) or "Sorry, what would you like?")
