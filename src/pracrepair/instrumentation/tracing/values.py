"""The values in a trace: what they hold, how they read, and where two differ."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any

DEPTH = 3

_NARROWEST = 24
_UNOPENED = re.compile(r"\{\.\.\.\}|\(size \d+\)")
_SELECTOR = re.compile(r"\.?([\w$]+(?:\(\))?)|\[([^\]]+)\]")


@dataclass(frozen=True)
class Value:
    encoded: str
    """The agent's JSON. Most values are only ever compared, so it is read on first use."""

    @classmethod
    def of(cls, data: object) -> "Value":
        """Returns the value for JSON that has been read already."""
        return cls(json.dumps(data, separators=(",", ":")))

    @cached_property
    def _data(self) -> dict[str, Any]:
        data = json.loads(self.encoded)
        if isinstance(data, dict):
            return data
        kind = "null" if data is None else "boolean" if isinstance(data, bool) else "int"
        return {"k": "primitive", "t": kind, "v": self.encoded}

    @property
    def type(self) -> str:
        """A primitive type (for its box too), a binary class name or `null`; empty if the value is not known."""
        return str(self._data.get("t", ""))

    @property
    def known(self) -> bool:
        """Whether the value is known, being neither masked nor unrecorded."""
        return bool(self.type)

    @property
    def is_masked(self) -> bool:
        return bool(self._data["k"] == "masked")

    @property
    def is_object(self) -> bool:
        """Whether the value is shown by its fields."""
        return bool(self._data["k"] == "object")

    @property
    def is_null(self) -> bool:
        return self.encoded == "null"

    @property
    def is_plain(self) -> bool:
        """Whether the value has no fields or elements."""
        return self._data["k"] not in ("object", "list", "map")

    @property
    def scalar(self) -> bool | int | float | str | None:
        """A number or boolean; a char, string (cut if long) or enum constant's name as text; else None."""
        text: str | None = self._data.get("v")
        if text is None or self._data["k"] not in ("primitive", "string", "enum") or self.is_null:
            return None
        if self._data["k"] != "primitive" or self.type == "char":
            return text
        return text == "true" if self.type == "boolean" else float(text) if self.type[0] in "fd" else int(text)

    @property
    def size(self) -> int | None:
        """The length of an array or string, or the size of a collection or map."""
        return None if self._data["k"] == "object" else self._data.get("n")

    @cached_property
    def parts(self) -> tuple[tuple[str, "Value"], ...]:
        """The recorded fields by name, elements by index or entries by key."""
        listed, is_map = self._data.get("p", []), self._data["k"] == "map"
        labels = (Value.of(key).show(60) if is_map else key.removeprefix("val$") for key in listed[::2])
        return tuple(zip(labels, map(Value.of, listed[1::2]), strict=True))

    def __str__(self) -> str:
        return self._text(DEPTH)

    def show(self, width: int) -> str:
        """The deepest rendering that fits the width, or else the parts that say most."""
        texts = [self._text(depth) for depth in range(DEPTH, 0, -1)]
        if len(texts[0]) <= width:
            return texts[0]
        for text in texts[1:]:
            if len(text) <= width and not _UNOPENED.search(text):
                return text
        brief = self._brief(width)
        end = f'..." (length {self.size})' if self._data["k"] == "string" and width > _NARROWEST else "..."
        return brief if len(brief) <= width else brief[: width - len(end)] + end

    def _brief(self, width: int) -> str:
        """Shows the value by its first elements, or by those of its fields that hold something."""
        if not self.parts:
            return self._text(0)
        is_list = self._data["k"] == "list"
        parts = [(label, part) for label, part in self.parts if not self.is_object or part._says_something]
        if self.is_object:
            parts.sort(key=lambda pair: not pair[1].is_plain)
        name = "" if self._name.endswith("[]") else self._name
        room = width - len(name) - len("{, ...}")
        shown: list[str] = []
        for number, (label, part) in enumerate(parts):
            prefix = "" if is_list else f"{label}="
            text = prefix + part.show(max(room - len(prefix), _NARROWEST))
            if (shown and len(text) > room) or (is_list and label != str(number)):
                break
            shown.append(text)
            room -= len(text) + 2
        if left_out := self._data["n"] - len(shown):
            shown.append("..." if self.is_object else f"... {left_out} more")
        return f"{name}[{', '.join(shown)}]" if is_list else f"{name}{{{', '.join(shown)}}}"

    @property
    def _says_something(self) -> bool:
        if self.is_object:
            return bool(self.parts)
        return not self.is_null and self.size != 0 and (self.known or self.is_masked)

    @property
    def _name(self) -> str:
        name = re.sub(r".*\.|.*\$(?=[^\d])", "", self.type)
        return name.rstrip("12N") if self.type.startswith("java.util.ImmutableCollections$") else name

    def _text(self, depth: int) -> str:
        kind, text, name = self._data["k"], self._data.get("v"), self._name
        if kind in ("masked", "unrecorded"):
            return "<masked>" if kind == "masked" else "<not recorded>"
        if kind == "string":
            cut = f" (length {self.size})" if (self.size or 0) > len(text or "") and "..." in (text or "") else ""
            return ("" if name == "String" else name) + _quoted(text or "", '"') + cut
        if kind == "exception":
            return name if text is None else f"{name}({_quoted(text, chr(34))})"
        if kind == "described":
            said = _quoted(" ".join((text or "").split()), "")
            return said if said.startswith(name[:8]) else f"{name}({said})"
        if kind == "text":
            return f"{name}{text}" if name == "BitSet" else f"{name}({_quoted(text or '', '')})"
        if text is not None:
            return _quoted(text, "'") if name == "char" else str(text)
        return self._composite(name, depth)

    def _composite(self, name: str, depth: int) -> str:
        kind, count = self._data["k"], self._data.get("n", 0)
        if count and (depth == 0 or not self.parts):
            sized = name.replace("[]", f"[{count}]", 1) if name.endswith("[]") else f"{name}(size {count})"
            return f"{name}{{...}}" if kind == "object" else sized
        if kind == "list":
            return f"{'' if name.endswith('[]') else name}[{', '.join(self._elements(depth))}]"
        shown = [f"{label}={part._text(depth - 1)}" for label, part in self.parts]
        shown += [f"... {count - len(shown)} more"] if count > len(shown) else []
        return f"{name}{{{', '.join(shown)}}}" if shown or kind == "map" else name

    def _elements(self, depth: int) -> Iterator[str]:
        expected = 0
        for (text, _), run in groupby(enumerate(self.parts), lambda p: (p[1][1]._text(depth - 1), int(p[1][0]) - p[0])):
            indices = [int(label) for _, (label, _) in run]
            if indices[0] > expected:
                yield f"... {indices[0] - expected} more"
            yield from [f"{text} x{len(indices)}"] if len(indices) > 3 else [text] * len(indices)
            expected = indices[-1] + 1
        if expected < (self.size or 0):
            yield f"... {(self.size or 0) - expected} more"


State = Mapping[str, Value]
"""Parameters, locals, `this`, and those static fields of the class that the method uses."""


def _quoted(text: str, mark: str) -> str:
    def escaped(character: str) -> str:
        if character == mark or (mark and character == "\\"):
            return f"\\{character}"
        named = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}.get(character)
        return named or (character if character.isprintable() else f"\\u{ord(character):04x}")

    return mark + "".join(map(escaped, text)) + mark


def look_up(state: State, expression: str) -> Value | None:
    """The value of `a`, `a.b.c`, `a[2]`, `a.length` or `a.size()`, if it was recorded. `this.` may be left out."""
    expression = expression.strip()
    selectors = list(_SELECTOR.finditer(expression))
    if not selectors or "".join(found[0] for found in selectors) != expression:
        return None
    first = selectors[0][1]
    value, holder = state.get(first), state.get("this")
    while value is None and holder:
        fields = dict(holder.parts)
        value, holder = fields.get(first), next((v for k, v in fields.items() if k.startswith("this$")), None)
    for name, index in (found.groups() for found in selectors[1:]):
        if value is None or not value.known:
            break
        if name in ("length", "length()", "size()") and value.size is not None:
            value = Value(str(value.size))
        else:
            value = dict(value.parts).get(name or (str(state[index]) if index in state else index))
    return value


def differences(name: str, old: Value, new: Value) -> Iterator[tuple[str, Value, Value]]:
    """The smallest parts in which two values differ, each with the expression that selects it."""
    if old == new or not (old.known and new.known):
        return
    before, after = dict(old.parts), dict(new.parts)
    if not before or old.type != new.type or before.keys() != after.keys() or old.size != new.size:
        yield name, old, new
        return
    for label, part in before.items():
        yield from differences(f"{name}.{label}" if old.size is None else f"{name}[{label}]", part, after[label])
