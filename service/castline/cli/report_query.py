"""Checks what people type for `castline report`, and blames the option that is wrong."""

from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from castline.errors import CastlineError

M = TypeVar("M", bound=BaseModel)


def checked(model: type[M], **fields: Any) -> M:
    try:
        return model(**fields)
    except ValidationError as error:
        fault = error.errors()[0]
        options = f"--{fault['loc'][0]}".replace("_", "-") if fault["loc"] else "--start or --end"
        raise CastlineError(f"{fault['msg'].removeprefix('Value error, ')}; correct {options}") from None
