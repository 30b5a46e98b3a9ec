"""Reads the operator's files of TOML tables. No error quotes one, since a secret may stand anywhere in it."""

import tomllib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeGuard, TypeVar

from pydantic import TypeAdapter, ValidationError

from castline.errors import CastlineError
from castline.messages.shots import Name

T = TypeVar("T")

MAX_FILE_BYTES = 2**20

_NAME: TypeAdapter[str] = TypeAdapter(Name)


def read_tables(path: Path, kind: str, needs: str, *, may_be_empty: bool = False) -> list[dict[str, Any]]:
    """The `[[kind]]` tables of the file that `--kinds` names. `needs` says in words what each must have."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise CastlineError(f"{path} is over {MAX_FILE_BYTES >> 20} MiB; name a TOML file of {kind}s")
        document = tomllib.loads(content.decode("utf-8-sig"))
    except OSError as error:
        # The path is left out, in case it is a secret that was given in a path's place.
        raise CastlineError(f"cannot read the {kind}s: {error.strerror}; give --{kind}s a TOML file's path") from None
    except UnicodeDecodeError:
        raise CastlineError(f"{path} is not UTF-8; save it in that encoding") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        place = str(error).rpartition("(at ")[2].removesuffix(")")
        raise CastlineError(f'{path} is not TOML ({place}); write each setting once, as key = "value"') from None
    tables = document.pop(kind, [])
    are_tables = isinstance(tables, list) and all(isinstance(table, dict) for table in tables)
    if document or not are_tables or not (tables or may_be_empty):
        raise CastlineError(f"{path} must hold [[{kind}]] tables and nothing else; give each {needs}")
    return list(tables)


def keyed(
    tables: Iterable[dict[str, Any]],
    parse: Callable[[dict[str, Any]], tuple[str, T]],
    place: str,
    *,
    repeat: str,
    known_as: Callable[[dict[str, Any]], str] = lambda table: "",
) -> dict[str, T]:
    """Each table under the key that `parse` gives it. An error starts with the `place` and the table's number."""
    found: dict[str, T] = {}
    for number, table in enumerate(tables, 1):
        try:
            key, value = parse(table)
            if key in found:
                raise CastlineError(repeat)
        except CastlineError as error:
            raise CastlineError(f"{place} {number}{known_as(table)} {error}") from None
        found[key] = value
    return found


def casts_of(table: dict[str, Any]) -> frozenset[str] | None:
    """The casts to which a table is limited. None stands for all of them."""
    if (casts := table.get("casts")) is None:
        return None
    if not (isinstance(casts, list) and casts and all(map(is_name, casts))):
        raise CastlineError('needs its casts as a list, such as casts = ["news"]; leave the key out to allow all')
    return frozenset(casts)


def is_name(value: object) -> TypeGuard[str]:
    try:
        _NAME.validate_python(value)
    except ValidationError:
        return False
    return True
