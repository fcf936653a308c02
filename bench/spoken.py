"""English as a speech recogniser writes it. This shares no code with Espalier's own rewriting."""

import re

SMALL = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
]
TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
IRREGULAR = {
    **{"one": "first", "two": "second", "three": "third", "five": "fifth"},
    **{"eight": "eighth", "nine": "ninth", "twelve": "twelfth"},
}


def in_words(number: int) -> str:
    if number < 20:
        return SMALL[number]
    if number >= 10**6:
        return " ".join(SMALL[int(digit)] for digit in str(number))
    for size, name in ((1000, "thousand"), (100, "hundred")):
        if number >= size:
            rest = f" {in_words(number % size)}" if number % size else ""
            return f"{in_words(number // size)} {name}{rest}"
    return TENS[number // 10 - 2] + (f" {SMALL[number % 10]}" if number % 10 else "")


def as_ordinal(number: int) -> str:
    *first, last = in_words(number).split()
    return " ".join([*first, IRREGULAR.get(last, re.sub("y$", "ie", last) + "th")])


def as_clock(hour: int, minute: int) -> str:
    minutes = "" if minute == 0 else ("oh " if minute < 10 else "") + in_words(minute)
    return f"{in_words(hour)} {minutes}"


def transcribed(text: str) -> str:
    """In lower case, with numbers as words, and with no punctuation but the apostrophe."""
    text = re.sub(r"\b([ap])\.m\b", r"\1m", text.lower())
    text = re.sub(r"(\d+)[:.](\d\d)(?!\d)", lambda m: f" {as_clock(int(m[1]), int(m[2]))} ", text)
    text = re.sub(r"(\d+)(st|nd|rd|th)\b", lambda m: f" {as_ordinal(int(m[1]))} ", text)
    text = re.sub(r"\d+", lambda m: f" {in_words(int(m[0]))} ", text)
    return " ".join(re.sub(r"[^\w'’]", " ", text).split())
