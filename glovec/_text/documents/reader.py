"""The one reader behind training, SIF, the index and the commands."""

import dataclasses
import itertools
import os
from collections.abc import Callable, Iterator, Sized
from typing import Any, Self

from glovec import _core
from glovec._errors import bad_file, held_warnings, warn
from glovec._io.limits import ALWAYS_ALLOWED_BYTES, DocumentLimit
from glovec._text.documents import mistakes, values
from glovec._text.documents.files import read_files, unwatched
from glovec._text.documents.listing import files_at
from glovec._text.documents.options import Batch, File, Lines, Options, Piece, Request
from glovec._types import PathLike

LENGTH_AT_ONCE = 1 << 22  # in characters or tokens, of a group that was not in memory
SAMPLED_BYTES, SAMPLED_BATCHES = 1 << 13, 20
CHOOSE_FILES = "choose the files to read with Documents(..., pattern='*.txt') (--pattern)"


class Once:
    """Wraps an iterator, so that a second pass is an error instead of finding it empty."""

    def __init__(self, iterator: Iterator[Any]) -> None:
        self._unread = [iterator]

    def __iter__(self) -> Iterator[Any]:
        if not self._unread:
            raise ValueError("the source is an iterator, which has been read already; give a list or a path")
        return self._unread.pop()


class Reader:
    """A source's documents, each a str or a list of tokens."""

    def __init__(self, source: Any, options: Options, temp_dir: PathLike | None = None) -> None:
        self.source, self.options, self.temp_dir = source, options, temp_dir
        self.files: list[File] = []  # empty unless the source is files alone
        self._frame = None
        self._limit = DocumentLimit()
        self._has_warned = False

        # In a list, a str is a document, unless a column or a pattern shows that it cannot be.
        takes_names = options.column is not None or options.pattern is not None
        kinds = (File, os.PathLike, str) if takes_names else (File, os.PathLike)
        if isinstance(source, str | os.PathLike):
            self.files = files_at(source, options)
        elif not isinstance(source, list | tuple):
            from glovec._text.documents.memory import frame_of

            self._frame = frame_of(source, options)
        elif source and all(isinstance(item, kinds) for item in source):
            for item in source:
                self.files += [item] if isinstance(item, File) else files_at(item, options)
            self.options = self.files[0].options  # a cluster's part is files that carry their options

        held = self._frame.columns[0] if self._frame else source  # in which a Path counts as one document
        self.length = len(held) if isinstance(held, Sized) and not self.files else None
        self.paths = [file.path for file in self.files if file.size is not None]
        has_pipe = len(self.paths) < len(self.files)
        self.is_repeatable = not has_pipe and not isinstance(source, Iterator | Once)

    def within(self, memory: int) -> Self:
        """Limits documents by this budget, in bytes, instead of by the default one."""
        self._limit = DocumentLimit(memory)
        return self

    def with_options(self, **changes: Any) -> "Reader":
        """The same files or values, read in another way."""
        options = dataclasses.replace(self.options, **changes)
        files = [file._replace(options=options) for file in self.files]
        return Reader(files or self.source, options, self.temp_dir)

    @property
    def has_many_files(self) -> bool:
        """Whether it is several files, or an archive."""
        return len(self.files) > 1 or any(file.suffix in (".zip", ".tar", ".tgz") for file in self.files)

    def __iter__(self) -> Iterator[Any]:
        return itertools.chain.from_iterable(batch.documents for batch in self.pieces())

    def items(self) -> Iterator[tuple[Any, Any]]:
        """Each document after its id, which is an id column's value, or its place in a file, or None."""
        for batch in self.pieces():
            places = map(batch.place, range(len(batch.documents)))
            ids = places if batch.ids is None else map(values.as_id, batch.ids)
            yield from zip(ids, batch.documents, strict=True)

    def items_by_file(self) -> Iterator[tuple[str | None, Any]]:
        """Each document after the name of its file, or of its member of an archive."""
        return ((batch.name, document) for batch in self.pieces() for document in batch.documents)

    def groups(self, count: int) -> Iterator[list[Any]]:
        """Lists of `count` documents, or fewer where they would be long and are not in memory anyway."""
        group, length = list[Any](), 0
        for batch in self.pieces(count=count):
            if group:
                group += batch.documents
            else:
                group = batch.documents  # a copy would cost SIF a fiftieth of its time
            if self.length is None:
                length += sum(map(len, batch.documents))
            while len(group) >= count or length > LENGTH_AT_ONCE:
                rest = group[count:]
                del group[count:]
                yield group
                group, length = rest, length and sum(map(len, rest))
        if group:
            yield group

    def refuse_wrapped_lines(self) -> None:
        """For work that returns documents, where a line of a wrapped article is never what was meant."""
        if self.files and self.is_repeatable and self.options.unit == "auto" and self.options.column is None:
            with held_warnings():  # the pass that reads it all gives them
                batches = Reader(self.files, self.options, self.temp_dir).pieces(SAMPLED_BYTES)
                mistakes.refuse_wrapped(itertools.islice(batches, SAMPLED_BATCHES), self.files[0].path)

    def pieces(
        self,
        size: int = 1 << 20,
        limit: DocumentLimit | None = None,
        advance: Callable[[int], None] | None = None,
        *,
        count: int = 1 << 12,
        plain: bool = False,
        threads: int = 1,
        memory: float = 0,
    ) -> Iterator[Any]:
        """Batches of about `size` bytes, or of `count` values that are in memory.

        With `plain`, the documents of files may come as lines, in bytes that end between tokens. `advance`
        hears of progress. Compressed files are unpacked ahead on other threads, as far as `memory` allows.
        """
        request = Request(size, limit or self._limit, plain, advance or unwatched, [], self.temp_dir)
        if self.files:
            return self._checked(read_files(self.files, request, threads, memory), request)
        return self._checked(self._in_memory(request, count), request)

    def _in_memory(self, request: Request, count: int) -> Iterator[Piece]:
        """A Path among the documents stands for its own."""
        source, has_column = self.source, self.options.column is not None
        if isinstance(source, list | tuple) and not has_column:
            as_list = source if type(source) is list else list(source)
            batches: Any = (Batch(as_list[start : start + count]) for start in range(0, len(source), count))
        else:
            from glovec._text.documents.memory import batches_of

            batches = batches_of(self._frame or source, self.options, request.size, count)

        for batch in batches:
            are_plain = _core.are_plain(batch.documents, ALWAYS_ALLOWED_BYTES)
            if are_plain or has_column or not any(map(_is_path, batch.documents)):
                yield Batch(batch.documents, batch.ids, is_checked=are_plain)
            else:
                for are_paths, run in itertools.groupby(batch.documents, _is_path):
                    if are_paths:
                        files = [file for path in run for file in files_at(path, self.options)]
                        yield from read_files(files, request._replace(advance=unwatched))
                    else:
                        yield Batch(list(run))
            request.advance(len(batch.documents))

    def _checked(self, pieces: Iterator[Piece], request: Request) -> Iterator[Batch | bytes]:
        """Makes documents of the values in the batches, and refuses a source that plainly holds none."""
        is_table = bool(self.files) or self.options.column is not None
        are_cells = is_table or (self._frame is not None and self._frame.has_cells)
        is_as_it_stands = self.options.unit == "line"
        lists_are_prose = False if is_as_it_stands else None  # until the first lists show it
        done, missing, first_missing = 0, 0, None

        batch = None
        for batch in pieces:
            if isinstance(batch, bytes):
                yield batch
                continue
            if isinstance(batch, Lines):
                done += batch.rows
                yield batch.text
                continue
            documents = batch.documents
            if not batch.is_checked and not _core.are_plain(documents, ALWAYS_ALLOWED_BYTES):
                if batch.name is None:
                    batch = batch._replace(numbers=range(done, done + len(documents)), counted="row")
                documents = values.as_documents(batch, self.options, request.limit, are_cells=are_cells)
                if None in documents:
                    missing += documents.count(None)
                    first_missing = first_missing or batch.described(documents.index(None))
                    documents = ["" if document is None else document for document in documents]
                if lists_are_prose is None:
                    lists_are_prose = values.are_lists_of_sentences(documents)
                if lists_are_prose and not are_cells:
                    raise ValueError(mistakes.LISTS_OF_TEXTS)
                if lists_are_prose:
                    documents = ["\n".join(one) if isinstance(one, list) else one for one in documents]
                batch = batch._replace(documents=documents)
            if documents and not done and not is_as_it_stands:
                if not is_table:
                    mistakes.refuse_file_names(documents)
                if documents[0][:1] in ("[", ""):
                    mistakes.refuse_printed_lists(documents, "the documents")
            done += len(documents)
            yield batch

        if missing and not self._has_warned:
            where = f"in {missing:,} of {done:,} rows, first at {first_missing}"
            warn(f"the text is missing (None, NaN or an empty cell) {where}; each is an empty document")
        if request.skipped:
            path, format = request.skipped[0]
            # A list of files may be one worker's part of a corpus, and the other parts may hold text.
            if batch is None and isinstance(self.source, str | os.PathLike):
                raise bad_file(path, f"is {format}, not text, and no other file holds any; {CHOOSE_FILES}")
            if not self._has_warned:
                example = f"such as {path}, which is {format}"
                warn(f"skipped {len(request.skipped):,} files that are not text, {example}; {CHOOSE_FILES}")
        self._has_warned = True


def _is_path(value: object) -> bool:
    return hasattr(value, "__fspath__")
