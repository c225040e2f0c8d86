"""Files for the TensorBoard Embedding Projector."""

from pathlib import Path

from glovec._aliases import exported
from glovec._errors import printable
from glovec._io.writing import atomic_write
from glovec._types import PathLike
from glovec._vectors.formats import text
from glovec._vectors.word_vectors import WordVectors

PROJECTOR_FILES = ("vectors.tsv", "metadata.tsv")


@exported
def export_projector(vectors: WordVectors, folder: PathLike) -> None:
    """Writes vectors.tsv and metadata.tsv in `folder`, which is made if need be."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    # The Projector skips blank lines, and expects a header only over two columns or more.
    labels = [printable(word) if word.strip() else ascii(word) for word in vectors]
    if vectors.counts is not None:
        labels = ["word\tcount", *map("{}\t{}".format, labels, vectors.counts.tolist())]
    numbers_path, names_path = (Path(folder, name) for name in PROJECTOR_FILES)
    with atomic_write(numbers_path) as numbers, atomic_write(names_path) as names:
        text.write_numbers(numbers, vectors.vectors, b"\t")
        names.write("".join(f"{label}\n" for label in labels).encode())
