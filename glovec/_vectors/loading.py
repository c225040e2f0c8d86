"""Opens vectors: a file, the folder of a static model, or a download by name."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from glovec._errors import check_integer
from glovec._public import exported
from glovec._text.phrases import phrases_in
from glovec._text.vocabulary import Vocabulary
from glovec._text.word_lists import as_counts, as_words, by_word
from glovec._types import PathLike
from glovec._vectors.contents import Contents
from glovec._vectors.formats import Request, read_vectors, select_rows
from glovec._vectors.word_vectors import WordVectors, vectors_of

CountsLike = PathLike | Mapping[str, float] | Vocabulary


def counts_by_word(counts: CountsLike, encoding: str = "utf-8-sig") -> Mapping[str, float]:
    if isinstance(counts, str | os.PathLike):
        counts = Vocabulary.load(counts, encoding=encoding)
    if isinstance(counts, Vocabulary) and counts.counts is not None:
        return dict(zip(counts.words, counts.counts.tolist(), strict=True))
    counts = by_word(counts)
    if not isinstance(counts, Mapping):
        raise TypeError(
            "counts must be the path of a vocab.txt, a mapping, a pandas Series that is indexed by word, "
            "or a Vocabulary with counts"
        )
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
    phrases: bool = False,
    mmap: bool = True,
    temp_dir: PathLike | None = None,
) -> WordVectors:
    """Opens word vectors from a file, or downloads ready-made ones by name.

    Parameters
    ----------
    path : path or str
        - A file: GloVe text, word2vec text or binary, a table, a fastText model or a native file. All
          but a native one may be compressed. A word whose vector is all zeros is left out of those,
          unless it is a mark such as <pad>.
        - The folder of a static model, as model2vec or sentence-transformers saves it. Its words of
          one piece are the vocabulary, and any other word gets the sum of its pieces' vectors.
        - If no file has that name: a name that `glovec download` lists, such as "blink-8M" or
          "glove-6B-100d", or an address on the Hugging Face Hub, "hf://owner/name" for a static model
          or "hf://owner/name/file". It is fetched and converted once; later loads need no network.

        Static models and downloads need the `hub` extra.
    format : str, optional
        "glove", "word2vec", "word2vec-binary", "table" (CSV or TSV), "fasttext" or "native". By
        default it is told from the content.
    limit : int, optional
        Reads only so many of the first rows.
    words : list of str, optional
        Keeps only these words, in the file's order.
    member : str, optional
        Picks a file in a zip or tar archive.
    counts : path, mapping, pandas Series or Vocabulary, optional
        The words' counts, such as a vocab.txt has. SIF and `with_subwords` use them.
    encoding, errors : str
        As for `bytes.decode`.
    phrases : bool
        Takes words such as `new_york` for phrases, which SIF then joins in sentences. A native
        file that has its own phrases keeps those.
    mmap : bool
        A native file is memory-mapped, so it opens at once and processes share it, but nothing may
        write into it while it is open. False reads a private copy, and checks all of it for damage.
    temp_dir : path, optional
        Where a compressed tar is unpacked; by default, the system's temporary folder.

    Returns
    -------
    WordVectors

    Raises
    ------
    FormatError
        If the file is damaged or of another kind. The message names the place and the remedy.
    OSError
        If there is no such file or name, or the download fails.
    ValueError
        If `counts` has none of the words.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "vectors.txt")
    ...     _ = path.write_text("cat 1 0\\ndog 4 3\\ncar 0 1\\n")
    ...     load_vectors(path, limit=2)
    <WordVectors: 2 words x 2, without counts: 'cat', 'dog'>
    """
    if limit is not None:
        limit = check_integer("limit", limit, 0)
    known = None if counts is None else counts_by_word(counts, encoding)
    wanted = None if words is None else frozenset(as_words(words))
    contents = _read(path, format, member, Request(limit, wanted, encoding, errors, temp_dir), mmap)
    if known is not None and contents.words:
        found = as_counts(known, contents.words)
        if found is None or not found.any():
            raise ValueError(
                f"counts= (--counts) has no count for any word of {path}; give the counts that belong to "
                "these vectors, or leave them out"
            )
        contents = contents._replace(counts=found)
    if phrases and not contents.phrases:
        contents = contents._replace(phrases=phrases_in(contents.words))
    return vectors_of(contents)


def optional_vectors(
    argument: str, value: WordVectors | PathLike | None, temp_dir: PathLike | None
) -> WordVectors | None:
    """For an argument that takes vectors, or whatever `load_vectors` takes."""
    if isinstance(value, str | os.PathLike):
        return load_vectors(value, temp_dir=temp_dir)
    if not isinstance(value, WordVectors | None):
        raise TypeError(f"{argument} must be WordVectors, a path or a name, not {type(value).__name__}")
    return value


def _read(path: PathLike, format: str | None, member: str | None, request: Request, mmap: bool) -> Contents:
    # Training imports this module, and seldom reads vectors.
    from glovec._pretrained.catalogue import address_of, names_download, refuse_unknown_name

    if os.path.isdir(path):
        if format is not None or member is not None:
            raise ValueError(f"{path} is a folder, so it takes no format or member; name a file in it")
        from glovec._pretrained.folders import files_in_folder
        from glovec._vectors.static_models import read_static_model

        return select_rows(read_static_model(files_in_folder(Path(path))), request)
    if names_download(path):
        from glovec._vectors.downloads import read_download

        address = address_of(str(path), format, member, request.encoding, request.errors)
        return read_download(address, request, mmap=mmap)
    refuse_unknown_name(path)
    return read_vectors(path, format, member, request, mmap=mmap)
