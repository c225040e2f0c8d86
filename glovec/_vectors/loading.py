"""Opens vector files."""

import os
from collections.abc import Iterable, Mapping

from glovec._aliases import exported
from glovec._errors import check_integer, warn
from glovec._text.vocabulary import Vocabulary
from glovec._text.word_lists import as_counts, as_words
from glovec._types import PathLike
from glovec._vectors.formats import Request, read_vectors
from glovec._vectors.word_vectors import WordVectors, vectors_of

CountsLike = PathLike | Mapping[str, float] | Vocabulary


def counts_by_word(counts: CountsLike, encoding: str = "utf-8-sig") -> Mapping[str, float]:
    if isinstance(counts, str | os.PathLike):
        counts = Vocabulary.load(counts, encoding=encoding)
    if isinstance(counts, Vocabulary) and counts.counts is not None:
        return dict(zip(counts.words, counts.counts.tolist(), strict=True))
    if not isinstance(counts, Mapping):
        raise TypeError("counts must be the path of a vocab.txt, a mapping, or a Vocabulary with counts")
    return counts


@exported
def load_vectors(
    path: PathLike,
    *,
    format: str | None = None,
    limit: int | None = None,
    words: Iterable[str] | None = None,
    member: str | None = None,
    counts: CountsLike | None = None,
    encoding: str = "utf-8-sig",
    errors: str = "strict",
) -> WordVectors:
    """Reads GloVe text, word2vec text or binary, or a native file, plain or compressed.

    The format is told from the content unless `format` names it. `limit` reads only that many
    rows; `words` keeps only those words, in the file's order; `member` picks a file in a .zip.
    `counts` is a vocab.txt or a mapping. `encoding` and `errors` are as for `bytes.decode`.
    """
    if limit is not None:
        limit = check_integer("limit", limit, 0)
    known = None if counts is None else counts_by_word(counts, encoding)
    wanted = None if words is None else frozenset(as_words(words))
    contents = read_vectors(path, format, member, Request(limit, wanted, encoding, errors))
    if known is not None:
        found = as_counts(known, contents.words)
        if found is not None and found.any():
            contents = contents._replace(counts=found)
        elif contents.words:
            warn(f"counts= has none of the words in {path}, so it is not used")
    return vectors_of(contents)
