"""What a route takes in its query. FastAPI would keep only the last of a repeated parameter, without a word."""

from collections import Counter
from typing import Any, get_args, get_origin

from fastapi import Request, params
from fastapi.dependencies.utils import get_flat_params

from castline.errors import InvalidError


def query_parameters(request: Request) -> dict[str, Any]:
    """The type of each that the request's route takes, by name."""
    fields = get_flat_params(request.scope["route"].dependant)
    elsewhere = params.Path | params.Header | params.Cookie
    return {each.alias: each.field_info.annotation for each in fields if not isinstance(each.field_info, elsewhere)}


def refuse_repeats(request: Request) -> None:
    counts = Counter(name for name, _ in request.query_params.multi_items())
    if max(counts.values(), default=0) > 1:
        for name, annotation in query_parameters(request).items():
            if counts[name] > 1 and not _takes_a_list(annotation):
                raise InvalidError(f"{name}: it is given {counts[name]} times, and takes one value; give it once")


def _takes_a_list(annotation: Any) -> bool:
    return get_origin(annotation) is list or any(map(_takes_a_list, get_args(annotation)))
