"""Checks what people type for `castline report`, and blames the option that is wrong."""

from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from castline.errors import CastlineError
from castline.messages.faults import Fault

M = TypeVar("M", bound=BaseModel)


def checked(model: type[M], **fields: Any) -> M:
    try:
        return model(**fields)
    except ValidationError as error:
        fault = Fault.of(error.errors()[0])
        options = f"--{fault.path[0]}".replace("_", "-") if fault.path else "--start or --end"
        raise CastlineError("; ".join(filter(None, [fault.cause, fault.remedy, f"correct {options}"]))) from None
