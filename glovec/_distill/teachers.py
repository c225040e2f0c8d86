"""Gets the teacher's rows for a sample: from a model that is asked, or from rows that are given."""

import os
import tempfile
import time
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from glovec._distill.sampling import Example, key_of
from glovec._errors import bad_file, shorten
from glovec._io import native
from glovec._io.writing import check_writable
from glovec._runtime.resources import Resources
from glovec._sentences.encoders import as_rows, load_encoder
from glovec._types import Array, PathLike
from glovec._vectors.nearest import cosines

TEXTS_AT_ONCE = 64  # under the limits of the usual web services
NUMBERS_AT_ONCE = 1 << 22
SECONDS_BETWEEN_SAVES = 60
SAME_TEACHER_COSINE = 0.98  # a service's rows for one text vary a little

WidthCheck = Callable[[int], None]


class Teacher(Protocol):
    def rows(self, examples: list[Example], documents: int, check: WidthCheck, resources: Resources) -> Array:
        """A row for each example, out of so many `documents`. It calls `check` as soon as it can."""

    def rescue(self, error: BaseException) -> None:
        """Saves the rows that were paid for, and tells the error where they are."""


def teacher_of(teacher: Any, checkpoint: PathLike | None) -> Teacher:
    if isinstance(teacher, str | os.PathLike):
        name = os.fspath(teacher)
        if os.path.isfile(name) or name.lower().endswith(".npy"):
            return _GivenRows(lambda: _mapped(name), name)
        teacher = load_encoder(name)
    if callable(encode := getattr(teacher, "encode", teacher)):
        return _AskedModel(encode, checkpoint)
    if not hasattr(teacher, "__len__"):
        raise TypeError(
            "teacher must be an object with encode, a callable, an array, a .npy file or a model's name, "
            f"not {type(teacher).__name__}"
        )
    rows = teacher if isinstance(teacher, np.ndarray) else as_rows(teacher, len(teacher), "the teacher")
    return _GivenRows(lambda: rows, "the teacher")


def _mapped(path: str) -> Array:
    try:
        return np.lib.format.open_memmap(path, mode="r")
    except (ValueError, EOFError) as error:
        raise bad_file(path, f"is not a matrix that numpy.save wrote ({error})") from None


class _GivenRows:
    """A file is mapped anew for each stretch of rows, since its pages count as memory while it is."""

    def __init__(self, matrix: Callable[[], Array], name: str) -> None:
        self._matrix, self._name, self._shape = matrix, name, matrix().shape
        if len(self._shape) != 2 or not self._shape[1]:
            raise ValueError(f"{name} has shape {self._shape}, but must have a row for each document")

    def rows(self, examples: list[Example], documents: int, check: WidthCheck, resources: Resources) -> Array:
        count, width = self._shape
        if count != documents:
            raise ValueError(
                f"{self._name} has {count:,} rows, but there are {documents:,} documents; it must have "
                "a row for each, in their order, blank and repeated ones too"
            )
        check(width)
        wanted, step = np.array([example.row for example in examples]), NUMBERS_AT_ONCE // width + 1
        rows = np.empty((len(wanted), width), np.float32)
        for start in range(0, count, step):
            stop = min(start + step, count)
            source = f"{self._name}, between rows {start:,} and {stop - 1:,},"
            here = (start <= wanted) & (wanted < stop)
            rows[here] = as_rows(self._matrix()[start:stop], stop - start, source)[wanted[here] - start]
        return rows

    def rescue(self, error: BaseException) -> None:
        """The caller still has them."""


class _AskedModel:
    """It knows a text by its key, so a checkpoint also serves for another sample or other documents."""

    def __init__(self, encode: Callable[[list[str]], Any], checkpoint: PathLike | None) -> None:
        self._encode, self._checkpoint = encode, checkpoint
        self._known: dict[int, Array] = {}
        self._saved, self._width = 0, None
        if checkpoint is not None:
            native.check_path(checkpoint)
            check_writable(checkpoint)
            if os.path.exists(checkpoint):
                self._load(checkpoint)

    def rows(self, examples: list[Example], documents: int, check: WidthCheck, resources: Resources) -> Array:
        texts = {key_of(example.text): example.text for example in examples}
        if self._known:
            self._check_same_teacher(texts)
        # A model pads each batch to its longest text.
        missing = sorted((key for key in texts if key not in self._known), key=lambda key: len(texts[key]))
        saved_at = time.monotonic()
        with resources.bar("teacher", len(missing), " texts") as bar:
            for start in range(0, len(missing), TEXTS_AT_ONCE):
                if self._width:
                    check(self._width)
                keys = missing[start : start + TEXTS_AT_ONCE]
                self._known.update(zip(keys, self._ask([texts[key] for key in keys]), strict=True))
                bar.advance(len(keys))
                if time.monotonic() > saved_at + SECONDS_BETWEEN_SAVES:
                    self._save()
                    saved_at = time.monotonic()
        self._save()
        rows = np.array([self._known[key] for key in texts])
        check(rows.shape[1])
        return rows

    def _ask(self, texts: list[str]) -> Array:
        try:
            answer = self._encode(texts)
        except Exception as error:
            raise RuntimeError(
                f"the teacher failed on the batch that starts with {shorten(texts[0])}: {error!r}"
            ) from error
        rows = as_rows(answer, len(texts), "the teacher", self._width).copy()  # it may reuse its buffer
        self._width = rows.shape[1]
        return rows

    def _check_same_teacher(self, texts: dict[int, str]) -> None:
        """Rows from two spaces would fit without a murmur, so one text is asked for again."""
        for key, text in texts.items():
            if key in self._known and self._known[key].any():
                row, known = self._ask([text])[0], self._known[key]
                if row.shape != known.shape or cosines(row, known) < SAME_TEACHER_COSINE:
                    raise bad_file(self._checkpoint, "holds another teacher's rows; name a new checkpoint")
                return
        raise bad_file(self._checkpoint, "holds the rows of other documents; name a new checkpoint")

    def rescue(self, error: BaseException) -> None:
        if len(self._known) == self._saved:
            return
        if self._checkpoint is None:
            descriptor, self._checkpoint = tempfile.mkstemp(".safetensors", "glovec-teacher-")
            os.close(descriptor)
        self._save()
        remedy = (
            f"The teacher's {len(self._known):,} rows so far are in {self._checkpoint}; "
            "to carry on from them, give that file as checkpoint= (--checkpoint)"
        )
        if type(error) in (RuntimeError, ValueError, MemoryError):
            error.args = (f"{error}. {remedy}",)
        else:
            error.add_note(remedy)

    def _load(self, path: PathLike) -> None:
        with native.read_native(path, "teacher", mmap=False) as file:
            keys = file.array("keys", np.uint64, None).tolist()
            self._known = dict(zip(keys, file.array("rows", np.float32, len(keys), None), strict=True))
        self._saved = len(self._known)

    def _save(self) -> None:
        if self._checkpoint is not None and len(self._known) > self._saved:
            keys, rows = np.array(list(self._known), np.uint64), np.array(list(self._known.values()))
            native.write_native(self._checkpoint, "teacher", {}, {"keys": keys, "rows": rows}, durable=True)
            self._saved = len(keys)
