"""What the user asks of a source, what one pass over it may hold, and what it hands on."""

import codecs
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from glovec._errors import check_choice, check_integer, warn
from glovec._io.limits import DocumentLimit
from glovec._io.tables import SEPARATORS

UNITS = ("auto", "line", "paragraph", "section", "file")
ERRORS = ("strict", "replace", "ignore", "backslashreplace")
TABLE_SETTINGS = ("separator", "escape", "quoted", "sheet")

Column = str | int


@dataclass(frozen=True)
class Options:
    """The arguments of `Documents`."""

    column: Column | Sequence[Column] | None = None
    id_column: Column | None = None
    pattern: str | Sequence[str] | None = None
    unit: str = "auto"
    header: bool = True
    encoding: str = "utf-8-sig"
    errors: str = "strict"
    separator: str | None = None
    escape: str | None = None
    quoted: bool | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        for name, columns in (("column", self.columns), ("id_column", [self.id_column])):
            for column in columns:
                if not isinstance(column, str) and (column is not None or name == "column"):
                    check_integer(f"{name}, unless it is a name,", column, 0)
                elif column is not None and not self.header:
                    raise ValueError(f"without a header, {name} is a position from 0, not {column!r}")
        is_for_tables = any(
            getattr(self, name) is not None for name in ("column", "id_column", *TABLE_SETTINGS)
        )
        if not self.columns and (is_for_tables or not self.header):
            raise ValueError("name the column of text too, with column= (--column)")
        check_choice("unit", self.unit, UNITS)
        if self.pattern is not None and set(map(type, self.patterns)) != {str}:
            raise TypeError(f"pattern must be a str such as '*.txt', or a list of them, not {self.pattern!r}")
        if self.columns and not self.by_line:
            raise ValueError(f"unit={self.unit!r} is for plain text; a table has a document in each row")
        for name, mark in (("separator", self.separator), ("escape", self.escape)):
            if mark is not None and not (
                isinstance(mark, str) and len(mark) <= 1 and mark not in [*'"\r\n\0']
            ):
                raise ValueError(f"{name} must be one character, and no quote or line end, not {mark!r}")
        if self.escape and self.escape in f" {self.separator or SEPARATORS}":
            raise ValueError(f"escape must be no space or separator, not {self.escape!r}")
        check_choice("errors", self.errors, ERRORS)
        codecs.lookup(self.encoding)

    @property
    def columns(self) -> list[Column]:
        """Those of the text."""
        return _as_list(self.column)

    @property
    def patterns(self) -> list[str]:
        return _as_list(self.pattern)

    @property
    def by_line(self) -> bool:
        """Whether a line is a document. Listing a folder has already changed an "auto" that means more."""
        return self.unit in ("auto", "line")

    def fingerprint(self) -> dict[str, Any]:
        """The settings that decide the text. Checkpoints hash them, so newer ones count only when set."""
        return {
            name: None if name == "id_column" else value
            for name, value in vars(self).items()
            if value is not None or name not in TABLE_SETTINGS
        }


def _as_list(value: Any) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]


class Rows(NamedTuple):
    """Consecutive documents. Those of a file have its `name`, and the lines or rows where they start."""

    documents: list[Any]
    ids: list[Any] | None = None
    name: str | None = None
    places: Sequence[int] | None = None
    counted: str = "line"  # or "row"

    def place(self, index: int) -> str | None:
        return self.name if self.places is None else f"{self.name}:{self.places[index]}"

    def described(self, index: int) -> str | None:
        """The place as a message gives it."""
        return self.name if self.places is None else f"{self.name}, {self.counted} {self.places[index]}"


@dataclass
class Pass:
    """One reading of a source, in pieces of about `most` bytes or characters."""

    most: int = 1 << 20
    rows: int = 1 << 12  # taken at once from what is in memory
    limit: DocumentLimit = field(default_factory=DocumentLimit)
    joins_files: bool = False  # whether the lines of several files may come as one Text
    advance: Callable[[int], None] = lambda amount: None  # by bytes of files, or else by documents
    done: set[str] = field(default_factory=set)  # checks and warnings, which later passes do not repeat
    skipped: dict[str, str] = field(default_factory=dict)  # files that hold no text, and what they are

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
