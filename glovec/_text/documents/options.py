"""What the user asks of a source, what one pass over it may hold, and what it hands on."""

import codecs
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from glovec._errors import check_choice, check_integer, warn
from glovec._runtime.resources import format_size

UNITS = ("auto", "line", "paragraph", "file")
ERRORS = ("strict", "replace", "ignore", "backslashreplace")

Column = str | int


@dataclass(frozen=True)
class Options:
    """The arguments of `Documents`."""

    column: Column | None = None
    id_column: Column | None = None
    pattern: str | None = None
    unit: str = "auto"
    header: bool = True
    encoding: str = "utf-8-sig"
    errors: str = "strict"

    def __post_init__(self) -> None:
        for name, column in (("column", self.column), ("id_column", self.id_column)):
            if column is not None and not isinstance(column, str):
                check_integer(f"{name}, unless it is a name,", column, 0)
            elif column is not None and not self.header:
                raise ValueError(f"without a header, {name} is a position from 0, not {column!r}")
        if self.column is None and (self.id_column is not None or not self.header):
            raise ValueError("name the column of text too, with column= (--column)")
        check_choice("unit", self.unit, UNITS)
        if self.pattern is not None and not isinstance(self.pattern, str):
            raise TypeError(f"pattern must be a str such as '*.txt', not {self.pattern!r}")
        if self.column is not None and not self.by_line:
            raise ValueError(f"unit={self.unit!r} is for plain text; a table has a document in each row")
        check_choice("errors", self.errors, ERRORS)
        codecs.lookup(self.encoding)

    @property
    def by_line(self) -> bool:
        """Whether a line is a document. Listing a folder has already changed an "auto" that means more."""
        return self.unit in ("auto", "line")


class Rows(NamedTuple):
    """Consecutive documents. Those of a file have its `name`, and the lines or rows where they start."""

    documents: list[Any]
    ids: list[Any] | None = None
    name: str | None = None
    places: Sequence[int] | None = None

    def place(self, index: int) -> str | None:
        return self.name if self.places is None else f"{self.name}:{self.places[index]}"


@dataclass
class Pass:
    """One reading of a source, in pieces of about `most` bytes or characters."""

    most: int = 1 << 20
    rows: int = 1 << 12  # taken at once from what is in memory
    longest: float = math.inf  # of a document that has to be held whole
    joins_files: bool = False  # whether the lines of several files may come as one Text
    advance: Callable[[int], None] = lambda amount: None  # by bytes of files, or else by documents
    done: set[str] = field(default_factory=set)  # checks and warnings, which later passes do not repeat

    def unwatched(self) -> Self:
        """For the parts of something whose progress is counted as a whole."""
        return replace(self, advance=lambda amount: None)

    def is_first(self, topic: str) -> bool:
        is_new = topic not in self.done
        self.done.add(topic)
        return is_new

    def warn_once(self, topic: str, message: str) -> None:
        if self.is_first(topic):
            warn(message)

    def check_length(self, name: object, length: int) -> None:
        if length > self.longest:
            raise MemoryError(
                f"{name} has a document of over {format_size(self.longest)}, the most that this budget can "
                "hold whole; split it into shorter ones, or raise memory= (--memory)"
            )
