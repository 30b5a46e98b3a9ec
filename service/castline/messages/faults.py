"""Says in plain words what the validator found wrong. Its own words are for programmers, and are never shown."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from castline.messages.shots import MAX_SECONDS

_NUMBER = "it is not a number; give one, such as 12.5"
_WHOLE_NUMBER = "it is not a whole number; give one, such as 12"
_YES_OR_NO = "it is neither true nor false; give one of the two"
_LIST = "it is not a list; put its items in square brackets"
_OBJECT = "it is not a JSON object; put its fields in curly brackets"
_BASE64 = "it is not base64; encode the file's bytes with standard base64"
_WORDS = {
    "missing": "it is missing; add it",
    "extra_forbidden": "there is no such field; check its spelling, or leave it out",
    "literal_error": "it is not one of the choices; give {expected}",
    "union_tag_invalid": "it is not one of the choices; give one of {expected_tags}",
    "union_tag_not_found": "it is missing; add it",
    "string_type": "it is not text; put it in double quotes",
    "string_unicode": "it holds a broken character; send it in UTF-8",
    "string_too_short": "it is too short; give {min_length} or more characters",
    "string_too_long": "it is too long; give at most {max_length} characters",
    "string_pattern_mismatch": "it is not in the form that Castline writes; send it exactly as you got it",
    "float_type": _NUMBER,
    "float_parsing": _NUMBER,
    "finite_number": "it is NaN or infinite; give an ordinary number",
    "int_type": _WHOLE_NUMBER,
    "int_parsing": _WHOLE_NUMBER,
    "int_from_float": _WHOLE_NUMBER,
    "int_parsing_size": "it has too many digits; give a smaller number",
    "greater_than": "it is too small; give a number above {gt}",
    "greater_than_equal": "it is too small; give {ge} or more",
    "less_than": "it is too large; give a number below {lt}",
    "less_than_equal": "it is too large; give at most {le}",
    "bool_type": _YES_OR_NO,
    "bool_parsing": _YES_OR_NO,
    "list_type": _LIST,
    "tuple_type": _LIST,
    "too_short": "it has too few items; give at least {min_length}",
    "too_long": "it has too many items; give at most {max_length}",
    "dict_type": _OBJECT,
    "model_type": _OBJECT,
    "model_attributes_type": _OBJECT,
    "bytes_type": _BASE64,
    "base64_decode": _BASE64,
}
_OTHERWISE = "it is not a value that this field takes; see the reference for those that it does"


class Fault(NamedTuple):
    path: tuple[int | str, ...]
    cause: str
    remedy: str
    """Empty if a check of our own gave none."""

    @classmethod
    def of(cls, error: Mapping[str, Any]) -> "Fault":
        """From one of the `errors()` of a `ValidationError`. Only a check of our own may quote the value."""
        path = tuple(error["loc"])
        if error["type"].startswith("union_tag"):
            path += (error["ctx"]["discriminator"].strip("'"),)
        cause, _, remedy = _words(error["type"], error.get("ctx", {})).partition("; ")
        if path[-1:] == ("[key]",):
            return cls(path[:-2], re.sub("^it ", "one of its keys ", cause), remedy)
        return cls(path, cause, remedy)

    @property
    def place(self) -> str:
        """Such as `tracks[0].embedding`."""
        steps = (f"[{step}]" if isinstance(step, int) else f".{step[:100]}" for step in self.path)
        return "".join(steps).removeprefix(".")


def _words(kind: str, context: Mapping[str, Any]) -> str:
    if kind == "value_error":
        return str(context["error"])
    if kind == "json_invalid":
        return _why_no_json(str(context["error"]))
    if context.get("pattern", "").startswith(r"^[^\x00"):
        return "it holds a control character, such as a line break; remove the control characters"
    if kind == "string_too_short" and context["min_length"] == 1:
        return "it is empty; give some text"
    if MAX_SECONDS in (context.get("le"), -context.get("ge", 0)):
        return "it is out of range; give times in seconds, not milliseconds"
    return _WORDS.get(kind, _OTHERWISE).format_map({name: _shown(value) for name, value in context.items()})


def _why_no_json(complaint: str) -> str:
    if complaint.startswith("recursion limit"):
        return "it is nested past the recursion limit of 200 levels; leave out what lies so deep"
    column = re.search(r"column (\d+)$", complaint)
    return f"it is not JSON{f', from column {column[1]}' if column else ''}; correct it there"


def _shown(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return f"{value:,}" if isinstance(value, int) else str(value)
