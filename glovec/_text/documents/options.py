"""What the stages of reading are asked for, and what they hand on."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import IO, Any, NamedTuple

from glovec._errors import shorten
from glovec._io.limits import DocumentLimit
from glovec._io.opening import plain_suffix
from glovec._types import PathLike

UNITS = ("auto", "line", "paragraph", "section", "file")
ERRORS = ("strict", "replace", "ignore", "backslashreplace")
TABLE_SETTINGS = ("separator", "escape", "quoted", "sheet")
MOST_NAMES_SHOWN = 12


@dataclass(kw_only=True, eq=False, repr=False)
class Arguments:
    """The keywords of `Documents`. Checkpoints hash them in this order."""

    column: str | int | Sequence[str | int] | None = None
    id_column: str | int | None = None
    pattern: str | Sequence[str] | None = None
    unit: str = "auto"
    header: bool = True
    encoding: str = "utf-8-sig"
    errors: str = "strict"
    separator: str | None = None
    escape: str | None = None
    quoted: bool | None = None
    sheet: str | None = None


@dataclass(init=False)
class Options(Arguments):
    """The same, apart from any source. Equal ones read a file alike."""

    def fingerprint(self) -> dict[str, Any]:
        """The settings that decide the text, for a checkpoint's hash. Those of tables count when set."""
        unset = [name for name in TABLE_SETTINGS if getattr(self, name) is None]
        return {name: value for name, value in vars(self).items() if name not in unset} | {"id_column": None}


class Request(NamedTuple):
    """What one pass over a source is asked for."""

    size: int  # of a batch or block, in about so many bytes
    limit: DocumentLimit
    plain: bool  # whether lines of text may stay bytes, for the core to cut
    advance: Callable[[int], None]  # hears of progress, in bytes of files or else in documents
    skipped: list[tuple[str, str]]  # gets the path and the format of each file that holds no text
    temp_dir: PathLike | None  # for the copy of an archive that cannot be read in place


class File(NamedTuple):
    """A file, an open stream, or the lines, members or row groups that begin in a stretch of a file."""

    path: str
    options: Options
    size: int | None = None  # of the stretch; a pipe has none
    in_folder: bool = False  # or in an archive
    is_record: bool = False  # whether it is one document, like the other files of its folder
    is_member: bool = False  # of an archive
    start: int = 0
    stop: int | None = None
    stream: IO[bytes] | None = None

    @property
    def suffix(self) -> str:
        return plain_suffix(self.path)

    def has(self, offset: int) -> bool:
        return self.start <= max(offset, 0) and (self.stop is None or offset < self.stop)

    def __str__(self) -> str:
        return f"{self.path} from byte {self.start}" if self.start else self.path


class Batch(NamedTuple):
    """Consecutive documents. Those of a file have its `name`, and the lines or rows where they start."""

    documents: list[Any]
    ids: list[Any] | None = None
    name: str | None = None
    numbers: Sequence[int] | None = None
    counted: str = "line"  # or "row"
    is_checked: bool = False  # whether all are known to be short, valid strings

    def place(self, index: int) -> str | None:
        """The id of a document that has none of its own."""
        if self.name is None or self.numbers is None:
            return self.name
        return f"{self.name}:{self.numbers[index]}"

    def described(self, index: int) -> str | None:
        """The place as a message gives it."""
        if self.numbers is None:
            return self.name
        position = f"{self.counted} {self.numbers[index]}"
        return position if self.name is None else f"{self.name}, {position}"


class Lines(NamedTuple):
    """Documents of a table as lines of UTF-8, in answer to a `plain` request."""

    text: bytes
    rows: int


class Cells(tuple[Any, ...]):
    """The values of several columns, which are joined into one document."""


Entry = tuple[int, Any, Any]  # a line or row number, a document, and its id if there is a column of them
Piece = Batch | bytes | Lines


def listed(names: Iterable[Any]) -> str:
    """The names of columns or sheets, for a message."""
    shown = [shorten(name) for name in names]
    return ", ".join(shown[:MOST_NAMES_SHOWN]) + (" and more" if len(shown) > MOST_NAMES_SHOWN else "")
