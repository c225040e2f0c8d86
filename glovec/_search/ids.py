"""Documents' ids, which an index holds as JSON so that 7 and "7" stay apart."""

import json
import numbers
from collections.abc import Iterable
from typing import Any, TypeAlias

from glovec._errors import FormatError
from glovec._search.strings import DAMAGED, Strings

Id: TypeAlias = str | int | float
MISSING, NAN = "null", "NaN"


def as_json(id_: Any) -> str:
    """A file holds no pickle, so an id that is not a number or a str becomes its str."""
    if id_ is None:
        return MISSING
    if isinstance(id_, int | numbers.Integral):
        return str(int(id_))
    if isinstance(id_, numbers.Real):  # pandas turns a column of integers into floats if one is missing
        return json.dumps(int(number) if (number := float(id_)).is_integer() else number)
    return json.dumps(str(id_))


def from_json(text: str) -> Id:
    try:
        return json.loads(text)
    except ValueError:
        raise FormatError(DAMAGED) from None


def filled(names: list[str], first: int) -> Strings:
    """A document without an id gets its place among all that were ever added, the `first` being next."""
    return Strings.of([str(number) if name == MISSING else name for number, name in enumerate(names, first)])


def wanted(ids: Any) -> Strings:
    """From one id, or an iterable of them."""
    is_one = isinstance(ids, str | bytes) or not isinstance(ids, Iterable)
    if hasattr(ids, "to_pylist"):  # Arrow's own scalars are not numbers
        ids = ids.to_pylist()
    return Strings.of(list(map(_as_wanted, [ids] if is_one else ids)))


def _as_wanted(id_: object) -> str:
    if type(id_).__name__ in ("bool", "bool_"):
        raise TypeError(
            "give the ids themselves, such as table['id'][mask], and not a mask of True and False"
        )
    return as_json(id_)
