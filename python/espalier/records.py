"""The shapes of the plain dictionaries that go in and out, for type checkers."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Literal, NotRequired, TypedDict

Grain = Literal["second", "minute", "hour", "day", "week", "month", "year"]
Relation = Literal["before", "after"]


class Number(TypedDict):
    type: Literal["number", "ordinal", "percent"]
    value: float
    unit: NotRequired[str]


class Digits(TypedDict):
    type: Literal["digits"]
    value: str


class Duration(TypedDict):
    type: Literal["duration"]
    seconds: float
    relation: NotRequired[Relation]


class TimeRange(TypedDict):
    start: str
    end: str
    grain: Grain


class Time(TimeRange):
    type: Literal["time"]
    relation: NotRequired[Relation]
    recurrence: NotRequired[str]
    others: NotRequired[list[TimeRange]]
    now: str


class Slot(TypedDict):
    name: str
    value: str
    raw: NotRequired[str]
    start: NotRequired[int]
    end: NotRequired[int]
    resolved: NotRequired[Number | Digits | Duration | Time]
    candidates: NotRequired[list[str]]
    match: NotRequired[Literal["list", "pattern", "type", "span", "similar", "child"]]
    confidence: float
    child: NotRequired["Intent"]


class Intent(TypedDict):
    intent: str
    confidence: float
    slots: list[Slot]
    missing: NotRequired[list[str]]


class Domain(TypedDict):
    domain: str
    intents: list[Intent]


class Words(TypedDict):
    text: str
    start: int
    end: int


class Reading(TypedDict):
    semantics: list[Domain]
    confidence: float
    truncated: NotRequired[bool]
    unexplained: NotRequired[list[Words]]


class ListEntry(TypedDict):
    value: str
    synonyms: NotRequired[Iterable[str]]


class Options(TypedDict, total=False):
    """What one request may change. None leaves an option as it was."""

    beam: int | None
    n_best: int | None
    only: Iterable[str] | None
    min_confidence: float | None
    lists: Mapping[str, Iterable[str | ListEntry]] | None
    now: str | datetime | None
    max_intents: int | None


class Request(TypedDict):
    """A text, and the options that hold for it alone."""

    input: str
    options: NotRequired[Options | None]


class Record(TypedDict):
    """It has `semantics` and `confidence`, or else `line`, `code` and `error`."""

    input: str
    options: NotRequired[Options]
    semantics: NotRequired[list[Domain]]
    confidence: NotRequired[float]
    truncated: NotRequired[bool]
    unexplained: NotRequired[list[Words]]
    rejected: NotRequired[Reading]
    alternatives: NotRequired[list[Reading]]
    line: NotRequired[int]
    code: NotRequired[str]
    error: NotRequired[str]


class Fault(TypedDict):
    path: str
    code: str
    message: str
    suggestion: NotRequired[str]
