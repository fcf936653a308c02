"""Turns utterances into domain, intent and slot trees that are valid against an ontology."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from functools import cached_property
from numbers import Integral, Real
from typing import Any, Literal, Unpack, overload

from . import _native, records
from ._exit import before_exit
from ._native import Error, ModelError, OntologyError, PluginError

__all__ = [
    "Error",
    "InputError",
    "ModelError",
    "Ontology",
    "OntologyError",
    "Parser",
    "PluginError",
    "records",
]


class InputError(Error):
    """One text that cannot be parsed. `code` is a stable name for the cause."""

    code: str


def _plain(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, date):
        # `key` is the name in zoneinfo, and `zone` in pytz.
        clock = getattr(value, "tzinfo", None)
        zone = getattr(clock, "key", None) or getattr(clock, "zone", None)
        return value.isoformat() + (f"[{zone}]" if zone else "")
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return list(value)
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    raise TypeError(f"expected what JSON can hold, not {type(value).__name__}")


_as_json = json.JSONEncoder(default=_plain, allow_nan=False).encode


def _take_options(texts: list[Any]) -> dict[int, records.Options]:
    """Puts each request's text in its place, and gives their options by those places."""
    own = {}
    for place, request in enumerate(texts):
        if type(request) is not str and isinstance(request, Mapping):
            if "input" not in request or not request.keys() <= {"input", "options"}:
                raise TypeError(
                    f'texts[{place}] may have only "input" and "options", not {list(request)}'
                )
            texts[place] = request["input"]
            if request.get("options") is not None:
                own[place] = request["options"]
    return own


def _are_calls(value: object) -> bool:
    keys = {"name", "function", "tool_calls", "role"}
    return isinstance(value, list | tuple) and all(
        isinstance(each, Mapping) and "semantics" not in each and not keys.isdisjoint(each)
        for each in value
    )


class Ontology:
    """All that an utterance can mean. `load`, `parse` and `Parser.ontology` give one."""

    def __init__(self, native: _native.Ontology) -> None:
        if not isinstance(native, _native.Ontology):
            raise TypeError("use Ontology.load(path) or Ontology.parse(text)")
        self._native = native

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Ontology":
        """Reads an `.onto` file. Raises OntologyError, or Error if it cannot be read."""
        with before_exit():
            return cls(_native.Ontology.load(path))

    @classmethod
    def parse(cls, text: str) -> "Ontology":
        """Reads the `.onto` language. Raises OntologyError."""
        with before_exit():
            return cls(_native.Ontology.parse(text))

    def validate(
        self, record: Mapping[str, object] | Sequence[Mapping[str, object]] | str
    ) -> list[records.Fault]:
        """Every fault of one utterance's frame.

        That is a record, a tool call, a list of calls, or a text of those or of bracket notation.
        """
        if not isinstance(record, Mapping | str) and not _are_calls(record):
            raise TypeError(
                f"validate takes one record, tool calls or a str, not {type(record).__name__}"
            )
        if isinstance(record, Mapping) and not _are_calls([record]):
            # The user's own keys may hold what JSON cannot.
            record = {key: record[key] for key in records.Record.__annotations__ if key in record}
        with before_exit():
            return self._native.validate(_as_json(record))

    def __str__(self) -> str:
        """The `.onto` text."""
        return self._native.print()


class Parser:
    """A loaded model. Any number of threads may parse with it at once."""

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        *,
        ontology: Ontology | str | os.PathLike[str] | None = None,
        threads: int | None = None,
        device: Literal["auto", "cpu", "cuda"] = "auto",
        precision: Literal["fp32", "bf16", "int8"] | None = None,
        early_exit: bool = True,
        plugins: Iterable[str | os.PathLike[str]] = (),
        **options: Unpack[records.Options],
    ) -> None:
        """Loads a file, or else the bundled model of that name; by default, the English one.

        `ontology` narrows the model's own. A batch is shared among `threads`, by default one for
        each core. `options` hold for every call. Raises Error or one of its kinds.
        """
        if threads is not None and not (isinstance(threads, int) and 1 <= threads <= 1024):
            raise Error(f"threads must be from 1 to 1024, not {threads!r}")
        if ontology is not None and not isinstance(ontology, Ontology):
            ontology = Ontology.load(ontology)
        loading = {"device": device, "precision": precision, "early_exit": early_exit}
        narrowed = None if ontology is None else ontology._native
        with before_exit():
            self._native = _native.Parser.open(
                model, _as_json({**loading, "plugins": plugins, **options}), narrowed
            )
        self._threads = threads

    @overload
    def parse(self, texts: str, **options: Unpack[records.Options]) -> records.Record: ...  # type: ignore[overload-overlap]

    @overload
    def parse(
        self, texts: Iterable[str | records.Request], **options: Unpack[records.Options]
    ) -> list[records.Record]: ...

    def parse(
        self, texts: str | Iterable[str | records.Request], **options: Unpack[records.Options]
    ) -> records.Record | list[records.Record]:
        """A record for each text, in order, or for one text its record.

        A text that cannot be parsed has an error record in its place; alone, it raises InputError.
        `options` hold for this call, and a bad one raises Error. Among several texts, one may be
        `{"input": text, "options": {...}}`. Those hold for it alone, and its record has them too.
        """
        if isinstance(texts, Mapping):
            raise TypeError("parse takes a text or a list, not one record; put it in a list")
        if not isinstance(texts, str):
            inputs: list[Any] = list(texts)
            own = _take_options(inputs)
            own_json = {place: _as_json(each) for place, each in own.items()}
            arguments = inputs, _as_json(options), own_json, self._threads
            with before_exit():
                found = self._native.parse(*arguments)
            for place, each in own.items():
                found[place]["options"] = each
            return found
        [record] = self.parse([texts], **options)
        if "error" in record:
            error = InputError(record["error"])
            error.code = record["code"]
            raise error
        return record

    @cached_property
    def ontology(self) -> Ontology:
        """The model's ontology, as the constructor's arguments narrowed it."""
        with before_exit():
            return Ontology(self._native.ontology())
