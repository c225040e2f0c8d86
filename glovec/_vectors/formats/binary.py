"""word2vec binary: a header, then each word, a space, its float32 bytes and perhaps a line end.

Errors count each row as a line.
"""

import re

import numpy as np

from glovec._vectors.contents import Contents
from glovec._vectors.formats import MAX_WORD_BYTES
from glovec._vectors.formats.rows import VectorRows
from glovec._vectors.formats.source import Source

SAMPLE_ROWS = 30
OTHER_FLOATS = {2: "float16", 8: "float64"}
REMEDY = "it is cut short or damaged, or is text and needs format='word2vec'"


def read(source: Source) -> Contents:
    promised, dim = source.take_header()
    _refuse_other_floats(source, promised, dim)
    rows = VectorRows(source.name, dim, promised if source.size else 0, source.request)
    data = b""
    for block in source.blocks():
        labels, numbers, data = _split_rows(data + block, 4 * dim, rows.wanted(promised - rows.read))
        lines = range(source.line + rows.read, source.line + promised)
        vectors = np.frombuffer(numbers, "<f4").reshape(-1, dim)
        finite = np.isfinite(vectors).all(axis=1)
        if not finite.all():
            raise source.error(f"a number is nan or inf; {REMEDY}", lines[int(np.argmin(finite))])
        rows.room(len(labels))[:] = vectors
        rows.add(source.decode(labels, lines))
        if not rows.wanted(1):
            return rows.finish()
        if rows.read == promised:
            data = data.strip(b" \r\n")
        if rows.read == promised and data:
            problem = f"goes on after the {promised:,} rows that its header promises; {REMEDY}"
            raise source.error(problem, source.line + promised)
        if len(data) > MAX_WORD_BYTES + 4 * dim + 2:
            raise source.error(
                f"a word is over the limit of {MAX_WORD_BYTES:,} bytes; {REMEDY}", source.line + rows.read
            )
    if rows.read < promised:
        problem = f"ends after {rows.read:,} of the {promised:,} rows that its header promises; {REMEDY}"
        raise source.error(problem, source.line + rows.read)
    return rows.finish()


def _refuse_other_floats(source: Source, promised: int, dim: int) -> None:
    """Refuses float16 and float64, which show as stray bytes in the words when they are read as float32."""

    def fits(size: int) -> bool:
        labels, _, rest = _split_rows(source.head, size * dim, min(promised, SAMPLE_ROWS))
        if len(labels) < min(promised, 2) or (len(labels) == promised and rest.strip(b" \r\n")):
            return False
        words = [label.decode(source.encoding, "replace") for label in labels]
        return all(words) and not any(re.search("[\0-\x08\n-\x1f]|\ufffd.", word) for word in words)

    # Line ends in the right places settle it, however odd the words are.
    if re.match(rb"(?s)(?:[^ ]* .{%d}\n){%d}" % (4 * dim, min(promised, 4)), source.head):
        return
    found = [] if fits(4) else [name for size, name in OTHER_FLOATS.items() if fits(size)]
    if found:
        raise source.error(
            f"is word2vec binary with {found[0]} numbers, but that format has float32; convert the vectors "
            "to float32 and save them again, or save them as text"
        )


def _split_rows(data: bytes, row_bytes: int, most: int) -> tuple[list[bytes], bytes, bytes]:
    """The labels and the numbers of the whole rows at the start of `data`, and what is left."""
    labels: list[bytes] = []
    numbers, view, start = [], memoryview(data), 0
    last_space = len(data) - row_bytes - 1  # that has a whole row after it
    for _ in range(most):
        space = data.find(b" ", start)
        if not 0 <= space <= last_space:
            break
        labels.append(data[start:space].lstrip(b"\n"))
        start = space + 1 + row_bytes
        numbers.append(view[space + 1 : start])
    return labels, b"".join(numbers), data[start:]
