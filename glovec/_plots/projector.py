"""Files for the TensorBoard Embedding Projector."""

from pathlib import Path

from glovec._errors import printable
from glovec._io.writing import atomic_write
from glovec._public import exported
from glovec._types import PathLike
from glovec._vectors.formats.writers import write_numbers
from glovec._vectors.word_vectors import WordVectors

PROJECTOR_FILES = ("vectors.tsv", "metadata.tsv")


@exported
def export_projector(vectors: WordVectors, folder: PathLike) -> None:
    """Writes vectors.tsv and metadata.tsv, the two files that TensorBoard's Embedding Projector loads.

    Parameters
    ----------
    vectors : WordVectors
        Their numbers go in vectors.tsv. Their words go in metadata.tsv, with tabs and line ends
        escaped, and beside their counts if they have any.
    folder : path
        Where the files go. It is made if need be.

    Raises
    ------
    OSError
        If the files cannot be written. No file is left half written.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     export_projector(WordVectors(["cat", "dog"], [[1, 0], [4, 3]]), folder)
    ...     pathlib.Path(folder, "metadata.tsv").read_text().split()
    ['cat', 'dog']
    """
    Path(folder).mkdir(parents=True, exist_ok=True)
    # The Projector skips blank lines, and expects a header only over two columns or more.
    labels = [printable(word) if word.strip() else ascii(word) for word in vectors]
    if vectors.counts is not None:
        labels = ["word\tcount", *map("{}\t{}".format, labels, vectors.counts.tolist())]
    numbers_path, names_path = (Path(folder, name) for name in PROJECTOR_FILES)
    with atomic_write(numbers_path) as numbers, atomic_write(names_path) as names:
        write_numbers(numbers, vectors.vectors, b"\t")
        names.write("".join(f"{label}\n" for label in labels).encode())
