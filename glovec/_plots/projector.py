"""Files for the TensorBoard Embedding Projector."""

import io
from pathlib import Path

from glovec._aliases import exported
from glovec._errors import printable
from glovec._io.writing import atomic_write
from glovec._types import PathLike
from glovec._vectors.formats import text
from glovec._vectors.word_vectors import WordVectors

ROWS_AT_ONCE = 4096


@exported
def export_projector(vectors: WordVectors, folder: PathLike) -> None:
    """Writes vectors.tsv and metadata.tsv in `folder`, which is made if need be."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    # The Projector skips blank lines, and expects a header only over two columns or more.
    labels = [printable(word) if word.strip() else ascii(word) for word in vectors]
    if vectors.counts is not None:
        labels = ["word\tcount", *map("{}\t{}".format, labels, vectors.counts.tolist())]
    with (
        atomic_write(Path(folder, "vectors.tsv")) as numbers,
        atomic_write(Path(folder, "metadata.tsv")) as names,
    ):
        for start in range(0, len(vectors), ROWS_AT_ONCE):
            rows, lines = vectors.vectors[start : start + ROWS_AT_ONCE], io.BytesIO()
            text.write(lines, [""] * len(rows), rows, text.EXACT_DIGITS)
            numbers.write(lines.getvalue()[1:].replace(b"\n ", b"\n").replace(b" ", b"\t"))
        names.write("".join(f"{label}\n" for label in labels).encode())
