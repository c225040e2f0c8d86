"""Looks at a corpus to choose its tokenizer, and refuses one that would take whole clauses for words."""

import itertools
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from glovec._errors import held_warnings
from glovec._text import tokenizers
from glovec._text.documents import Batch, Reader
from glovec._text.parts import split_files
from glovec._text.segmenters import BYTES_PER_LETTER, HAN_AND_KANA, THAI_LAO_BURMESE_KHMER, UNSPACED_LETTERS
from glovec._text.spelling import unspaced_stretches

SAMPLE_BYTES, SAMPLED_PLACES = 1 << 17, 16

# Punctuation that touches the word before it, as in raw prose, and that stands alone, as in tokenised text.
# A full stop counts only at the end of a line or before a capital, since tokens such as "mr." keep theirs.
MARKS = ",;:!?\u060c\u061f\u0964\uff0c\u3002"
LETTER = r"[^\x00-@\[-`{-\xbf]"  # or any other character beyond Latin-1
ATTACHED = re.compile(
    rf"(?:[{MARKS}]|\.(?! +[a-z0-9]))(?<={LETTER}{{2}}.)[.!?\"'\u201d)]{{0,3}}(?!\S)"
    r"|[\U0001f300-\U0001faff](?<=[A-Za-z].)"  # an emoji
)
DETACHED = re.compile(rf"[.{MARKS}](?<!\S.)(?!\S)")
LEAST_ATTACHED_SHARE = 0.01  # of the tokens; prose has about ten times as many

# A run of letters that is longer than most words, or fills its line. Thai words take more letters.
CLAUSE = (
    f"[{HAN_AND_KANA}\u3001\u3002\uff0c]{{5,}}|[{THAI_LAO_BURMESE_KHMER}]{{12,}}"
    f"|(?m:^[{UNSPACED_LETTERS}]{{3,}}(?=\r?$))"
)
SPACE_BETWEEN_WORDS = f"[{UNSPACED_LETTERS}] [{UNSPACED_LETTERS}]"
STRAY_SHARE, STRAY_BYTES = 0.05, 100  # so much of a corpus, and so many bytes more, are stray foreign words
JUDGED_BYTES = 1 << 13  # of each chunk's text in scripts without spaces


@dataclass
class ScriptShares:
    """The bytes of some text, those in scripts without spaces between words, and those in whole clauses."""

    total: int = 0
    unspaced: float = 0
    in_clauses: float = 0
    has_spaced_words: bool = False

    def add(self, text: bytes, judged: int = JUDGED_BYTES) -> None:
        """The first `judged` bytes that are in such scripts stand for the rest."""
        self.total += len(text)
        found = b"\n".join(text[start:stop] for start, stop in unspaced_stretches(text))
        if found:
            sample = found[:judged].decode(errors="ignore")
            weight = BYTES_PER_LETTER * max(len(found) / judged, 1)
            self.unspaced += weight * sum(map(len, re.findall(f"[{UNSPACED_LETTERS}]+", sample)))
            self.in_clauses += weight * sum(map(len, re.findall(CLAUSE, sample)))
            self.has_spaced_words |= re.search(SPACE_BETWEEN_WORDS, sample) is not None

    def merge(self, other: "ScriptShares") -> None:
        self.total += other.total
        self.unspaced += other.unspaced
        self.in_clauses += other.in_clauses
        self.has_spaced_words |= other.has_spaced_words

    @property
    def _most_strays(self) -> float:
        return min(STRAY_SHARE * self.total + STRAY_BYTES, self.total / 2)

    @property
    def needs_segmenting(self) -> bool:
        return self.in_clauses > max(self._most_strays, self.unspaced / 2)

    @property
    def is_segmented(self) -> bool:
        """Whether someone has already put spaces between the words."""
        return self.has_spaced_words and self.unspaced > self._most_strays and not self.needs_segmenting


def choose_tokenizer(asked: str | None, sample: bytes) -> str:
    """The tokenizer that None or "auto" stands for, given a sample of the corpus's texts."""
    shares = ScriptShares()
    shares.add(sample, SAMPLE_BYTES)
    if shares.needs_segmenting:
        require_icu()
        return "raw"
    if asked is None and not _is_prose(sample.decode(errors="ignore")):
        return "whitespace"
    return "words" if shares.is_segmented or not sample.strip() else "raw"


def _is_prose(text: str) -> bool:
    attached, detached = len(ATTACHED.findall(text)), len(DETACHED.findall(text))
    return attached > max(detached, LEAST_ATTACHED_SHARE * len(text.split()))


def spread_sample(reader: Reader) -> bytes | None:
    """Text from evenly spaced places of files or of a list of texts. Other sources have no such places."""
    samples = []
    if reader.files and reader.is_repeatable:
        # The pass that reads it all reports any fault, with its true line.
        with held_warnings(), suppress(ValueError, OSError, MemoryError):
            parts = split_files(reader.files, SAMPLED_PLACES)
            for part in parts:
                size = SAMPLE_BYTES // len(parts)
                pieces = Reader(part, reader.options, reader.temp_dir).pieces(size, plain=True)
                samples.append(peek(pieces, size)[0])
        return b"\n".join(samples)
    documents = reader.source
    if isinstance(documents, list | tuple) and not reader.files:
        step = len(documents) // SAMPLED_PLACES + 1
        for start in range(0, len(documents), step):
            some = map(documents.__getitem__, range(start, min(start + step, len(documents))))
            texts = itertools.takewhile(lambda document: isinstance(document, str), some)
            samples.append(_first_texts(texts, SAMPLE_BYTES // SAMPLED_PLACES)[0])
    return b"".join(samples) or None


def peek(pieces: Iterator[Batch | bytes], size: int = SAMPLE_BYTES) -> tuple[bytes, Iterator[Batch | bytes]]:
    """About `size` bytes of the first pieces' text, and all of the pieces again: a pipe has only one pass."""
    sample, seen = b"", []
    for piece in pieces:
        seen.append(piece)
        text, length = (
            (piece[:size], len(piece)) if isinstance(piece, bytes) else _first_texts(piece.documents, size)
        )
        sample += text
        size -= length
        if size <= 0:
            break
    return sample, itertools.chain(seen, pieces)


def _first_texts(documents: Iterable[Any], size: int) -> tuple[bytes, int]:
    """The texts among the first documents, as lines, and the length of those documents, about `size`."""
    lines, length = [], 0
    for document in documents:
        if isinstance(document, str):
            lines.append(document[: size - length].encode(errors="replace") + b"\n")
        length += len(document) + 1
        if length >= size:
            break
    return b"".join(lines), length


def auto_tokenizer(documents: Iterable[Any]) -> str:
    """What the tokenizer "auto" settles on for these documents. It reads only the first of them."""
    return choose_tokenizer("auto", _first_texts(documents, SAMPLE_BYTES)[0])


def require_icu() -> None:
    try:
        tokenizers.import_segmenter("raw")
    except ModuleNotFoundError as error:
        message = f"the text has no spaces between its words, so it must be segmented; {error}"
        raise ModuleNotFoundError(message, name=error.name) from None


def check_segmented(shares: ScriptShares, tokenizer: object, was_chosen: bool) -> None:
    """Raises if a pass met too many clauses. A user's own "words" may meet more, and "whitespace" any."""
    if not shares.needs_segmenting:
        return
    if tokenizer == "raw":
        require_icu()
    elif was_chosen or (tokenizer == "words" and shares.in_clauses > shares.total / 2):
        chosen = ", which was chosen from its start," if was_chosen else ""
        raise ValueError(
            f"about {min(shares.in_clauses / shares.total, 1):.0%} of the corpus has no spaces between its "
            f"words, and the {tokenizer!r} tokenizer{chosen} would take its clauses for words; "
            "use tokenizer='raw' (--tokenizer raw)"
        )
