"""Keeps the embeddings that an outside model was paid for, however the job ends."""

import hashlib
import os
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from typing import Self

import numpy as np

from glovec._errors import bad_file
from glovec._io import native
from glovec._io.forms import Pieces
from glovec._runtime.resources import Resources
from glovec._runtime.storage import Shelf, Stored
from glovec._sentences.encoders import OutsideModel, are_usable
from glovec._types import Array, PathLike
from glovec._vectors.nearest import cosines

SAME_MODEL_COSINE = 0.98  # a service's embeddings of one text vary a little
MEMORY_SHARE = 0.05  # of the budget; further embeddings wait on disk
LEAST_SECONDS_BETWEEN_SAVES = 2
SAVING_SHARE = 0.05  # of the time, at most
LOADED_AT_ONCE = 256
ENDING_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def hash_of(text: str, seed: int = 0) -> int:
    digest = hashlib.blake2b(
        text.encode(errors="surrogatepass"), digest_size=8, salt=seed.to_bytes(8, "little")
    )
    return int.from_bytes(digest.digest(), "little")


class Checkpoint:
    """A block within which the model is asked for no document twice, and its answers are saved as they come.

    They go to `path`, from which an earlier call's are read. Without one, or once it cannot be written, they
    go to a temporary file. That is removed if the block ends well, and otherwise the user is told its name.
    A text is known by its hash, so a file also serves for another sample or for more documents.
    """

    def __init__(self, model: OutsideModel, path: PathLike | None, resources: Resources) -> None:
        self._model, self._path, self._resources = model, path, resources
        self._temporary: str | None = None
        self._shelf = Shelf(MEMORY_SHARE * resources.memory, resources.temp_dir)
        self._blocks: list[tuple[list[int], Stored]] = []  # some keys, and their embeddings end to end
        self._known: dict[int, Stored] = {}
        self._dim = self._saved = 0
        self._next_save = time.monotonic() + LEAST_SECONDS_BETWEEN_SAVES
        self._caught_signals: list[int] = []
        if path is not None:
            native.check_path(path)
            if os.path.exists(path):
                self._load(path)
        self._may_be_another_model = bool(self._known)

    def encode_documents(self, texts: list[str]) -> Array:
        """A text that is blank or left out gets zeros."""
        self.collect(texts)
        return self.collected(texts)

    def collected(self, texts: list[str]) -> Array:
        """The embeddings that it has, and zeros for the other texts."""
        embeddings = np.zeros((len(texts), self._model.dim or self._dim), np.float32)
        for position, key in enumerate(map(hash_of, texts)):
            if key in self._known:
                embeddings[position] = self._known[key].read()
        return embeddings

    def collect(self, texts: list[str], check_dim: Callable[[int], None] = lambda dim: None) -> None:
        """Asks for the texts that it lacks. `check_dim` may stop the job after the first batch."""
        if self._may_be_another_model:
            self._check_same_model(texts)
            check_dim(self._dim)
        missing = [text for text in texts if hash_of(text) not in self._known]
        with self._resources.bar("embedding", len(missing), " texts") as bar:
            for answered, embeddings in self._model.answers(missing):
                self._add(list(map(hash_of, answered)), embeddings)
                check_dim(self._dim)
                bar.advance(len(answered))
                if time.monotonic() > self._next_save:
                    self._save()

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            # A program's own handler decides for itself. If it exits, `__exit__` runs.
            self._caught_signals = [one for one in ENDING_SIGNALS if signal.getsignal(one) == signal.SIG_DFL]
        for number in self._caught_signals:
            signal.signal(number, self._save_and_end)
        return self

    def __exit__(self, _: object, error: BaseException | None, traceback: object) -> None:
        try:
            if error is not None:
                self._rescue(error)
            elif self._path is not None and self._known:
                self._save()
                if self._temporary:
                    print(f"glovec: {self._path} cannot be written. {self._remedy()}", file=sys.stderr)
            elif self._temporary:
                os.remove(self._temporary)
        finally:
            for number in self._caught_signals:
                signal.signal(number, signal.SIG_DFL)

    def _rescue(self, error: BaseException) -> None:
        if not self._known or self._may_be_another_model:
            return
        self._save()
        if isinstance(error, SystemExit):  # which prints no traceback, and so no note
            print(f"glovec: {self._remedy()}", file=sys.stderr)
        elif isinstance(error, RuntimeError | ValueError | MemoryError) and error.args == (str(error),):
            error.args = (f"{error}. {self._remedy()}",)
        else:
            error.add_note(self._remedy())

    def _save_and_end(self, number: int, frame: object) -> None:
        try:
            self._rescue(SystemExit())
            sys.stderr.flush()
        finally:
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)

    def _remedy(self) -> str:
        return (
            f"The {self._saved:,} embeddings that {self._model.role} gave are in "
            f"{self._temporary or self._path}; "
            "to carry on from them, give that file as checkpoint= (--checkpoint)"
        )

    def _check_same_model(self, texts: list[str]) -> None:
        """Embeddings from two spaces would mix without a sign, so one text is asked for again."""
        role, shared = self._model.role, [text for text in texts if hash_of(text) in self._known]
        if not shared:
            raise bad_file(self._path, "holds the embeddings of other documents; name a new checkpoint")
        text = min(shared, key=len)
        now, before = self._model.encode_documents([text])[0], self._known[hash_of(text)].read()
        if now.shape != before.shape or cosines(now, before) < SAME_MODEL_COSINE:
            raise bad_file(
                self._path,
                f"holds the embeddings of another {role.removeprefix('the ')}; name a new checkpoint",
            )
        self._may_be_another_model = False

    def _add(self, keys: list[int], embeddings: Array) -> None:
        self._dim = dim = embeddings.shape[1]
        stored = self._shelf.put(embeddings.reshape(-1))
        self._blocks.append((keys, stored))
        for row, key in enumerate(keys):
            self._known[key] = stored.part(row * dim, (row + 1) * dim)

    def _load(self, path: PathLike) -> None:
        with native.read_native(path, "teacher") as file:
            file.verify()
            keys = file.array("keys", np.uint64, None).copy()
            for start in range(0, len(keys), LOADED_AT_ONCE):
                some = slice(start, start + LOADED_AT_ONCE)
                embeddings = file.array("rows", np.float32, len(keys), None)[some].copy()
                usable = are_usable(embeddings)
                self._add(keys[some][usable].tolist(), embeddings[usable])
        self._saved = len(self._known)

    def _save(self) -> None:
        start = time.monotonic()
        if len(self._known) > self._saved or not os.path.exists(self._temporary or self._path or ""):
            try:
                self._write(self._temporary or self._path or self._new_temporary())
            except OSError:
                if self._temporary:
                    raise
                self._write(self._new_temporary())
        took = time.monotonic() - start
        self._next_save = time.monotonic() + max(LEAST_SECONDS_BETWEEN_SAVES, took / SAVING_SHARE)

    def _new_temporary(self) -> str:
        descriptor, self._temporary = tempfile.mkstemp(
            native.SUFFIX, "glovec-checkpoint-", self._resources.temp_dir
        )
        os.close(descriptor)
        return self._temporary

    def _write(self, path: PathLike) -> None:
        keys = np.array([key for some, _ in self._blocks for key in some], np.uint64)
        rows = Pieces(np.float32, (len(keys), self._dim), (stored.read() for _, stored in self._blocks))
        native.write_native(path, "teacher", {}, {"keys": keys, "rows": rows}, durable=True)
        self._saved = len(keys)
