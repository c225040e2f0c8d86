"""The subwords of a static model: a word's vector is the sum of its pieces' vectors."""

import itertools
import json
import math
import re
import unicodedata
from typing import Any, NamedTuple, Self

import numpy as np

from glovec._errors import import_extra
from glovec._io.forms import Form, Tensors
from glovec._runtime.lazy import lazy
from glovec._runtime.ragged import Ragged, bounds_of, slices_of
from glovec._text.tokenizers import UNSPACED
from glovec._types import Array
from glovec._vectors.subwords.keys import mean_rows

WORD_MARKS = " ▁Ġ"  # how SentencePiece and byte-level tokenizers write the space before a word
SURROGATE = re.compile("[\ud800-\udfff]")
HANGUL = "[\uac00-\ud7a3]"
ID_BYTES = 4
LEAST_WORDS_PER_THREAD = 512
MOST_REMEMBERED, LONGEST_REMEMBERED = 200_000, 50  # words, and characters in one


def is_unspaced(text: str) -> bool:
    """Whether the text is all in scripts without spaces between words. Korean has them."""
    return bool(re.fullmatch(UNSPACED, text)) and not re.search(HANGUL, text)


class PieceTokenizer:
    """A tokenizer of the `tokenizers` package, which is not needed until a word has to be cut."""

    def __init__(self, definition: bytes) -> None:
        self.definition = definition  # the content of a tokenizer.json
        self._remembered: dict[str, bytes] = {}  # the ids of recent words, as int32

    @lazy
    def _tokenizer(self) -> Any:
        tokenizers = import_extra("tokenizers", "hub")
        if not hasattr(tokenizers.Tokenizer, "from_buffer"):  # 1.0 no longer says where a piece came from
            raise ImportError('static models need a tokenizers before 1.0; run pip install "tokenizers<1"')
        try:
            tokenizer = tokenizers.Tokenizer.from_buffer(self.definition)
        except ValueError as error:
            raise ValueError(
                f"cannot read the model's tokenizer ({error}); save or copy the model again"
            ) from None
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer

    @lazy
    def _unknown_id(self) -> int | None:
        model = self._tokenizer.model
        if not hasattr(model, "unk_token"):  # Unigram shows it only in its definition
            return json.loads(self.definition)["model"].get("unk_id")
        return None if model.unk_token is None else self._tokenizer.token_to_id(model.unk_token)

    @lazy
    def _needs_space(self) -> bool:
        """Whether a word alone is cut otherwise than after a space, as by GPT-2's tokenizer."""
        return self._encode(["a a"]).ids != 2 * self._encode(["a"]).ids

    @lazy
    def size(self) -> int:
        """One more than the greatest id."""
        return max(self._tokenizer.get_vocab().values(), default=-1) + 1

    @property
    def is_uncased(self) -> bool:
        normalizer = self._tokenizer.normalizer
        return normalizer is not None and normalizer.normalize_str("A") == normalizer.normalize_str("a")

    def _encode(self, words: list[str]) -> Any:
        """One call cuts each word on its own, and unlike `encode_batch` it starts no threads."""
        return self._tokenizer.encode(words, is_pretokenized=True, add_special_tokens=False)

    def cut(self, words: list[str], threads: int = 1) -> Ragged:
        """The ids of each word's pieces as it would stand in a sentence, less those that the model lacks."""
        if SURROGATE.search("".join(words)):  # which the tokenizer refuses
            words = [SURROGATE.sub("", word) for word in words]
        if self._needs_space:
            words = [" " + word for word in words]
        # The package takes a thread for each item of a batch, so there is one share for each of ours.
        share = max(math.ceil(len(words) / threads), LEAST_WORDS_PER_THREAD)
        if share >= len(words):
            encodings = [self._encode(words)]
        else:
            shares = [words[start : start + share] for start in range(0, len(words), share)]
            encodings = self._tokenizer.encode_batch(shares, is_pretokenized=True, add_special_tokens=False)
        ids = np.concatenate([np.array(one.ids, np.int32) for one in encodings])
        owners = np.concatenate(
            [np.array(one.word_ids, np.intp) + number * share for number, one in enumerate(encodings)]
        )
        is_known = ids != self._unknown_id
        return Ragged(ids[is_known], bounds_of(np.bincount(owners[is_known], minlength=len(words))))

    def cut_or_recall(self, words: list[str], threads: int) -> Ragged:
        """Like `cut`, but much faster for words that were cut lately."""
        packed: list[Any] = list(map(self._remembered.get, words))  # bytes, or None until the word is cut
        places = [place for place, ids in enumerate(packed) if ids is None]
        if places:
            if len(self._remembered) > MOST_REMEMBERED:
                self._remembered.clear()
            new = self.cut([words[place] for place in places], threads)
            values, ends = new.values.tobytes(), (new.bounds * ID_BYTES).tolist()
            for place, (start, stop) in zip(places, itertools.pairwise(ends), strict=True):
                word, packed[place] = words[place], values[start:stop]
                if len(word) <= LONGEST_REMEMBERED:
                    self._remembered[word] = packed[place]
        return Ragged(
            np.frombuffer(b"".join(packed), np.int32), bounds_of(list(map(len, packed))) // ID_BYTES
        )

    def whole_words(self) -> list[str]:
        """The words that are one piece, in the order of their ids."""
        words = []
        for some in slices_of(range(self.size)):
            piece_ids = range(some.start, some.stop)
            # Special tokens such as [CLS] decode as nothing.
            texts = [self._tokenizer.decode([id]).strip().strip(WORD_MARKS) for id in piece_ids]
            found = self.cut(texts)
            values, bounds = found.values.tolist(), found.bounds.tolist()
            for id, text, (start, stop) in zip(piece_ids, texts, itertools.pairwise(bounds), strict=True):
                ids = values[start:stop]
                # Without spaces, no piece is marked as the start of a word, so any may be one.
                if text and (ids == [id] or (ids and is_unspaced(text))):
                    words.append(text)
        return list(dict.fromkeys(words))

    def with_spaces(self, text: str) -> str:
        """The text with spaces between its pieces, in the scripts that have none between words."""
        return text if text.isascii() else re.sub(UNSPACED, self._spaced_run, text)

    def _spaced_run(self, match: re.Match[str]) -> str:
        run = match[0]
        if not is_unspaced(run):
            return run
        encoding = self._encode([run])
        cuts = {0, len(run)}
        for piece, (start, _) in zip(encoding.tokens, encoding.offsets, strict=True):
            # WordPiece writes ## before the rest of a word, and a vowel mark stays with its letter.
            if not piece.startswith("##") and not unicodedata.category(run[start]).startswith("M"):
                cuts.add(start)
        words = [run[start:stop] for start, stop in itertools.pairwise(sorted(cuts))]
        return f" {' '.join(words)} "


class WordPieces(NamedTuple):
    """A row for each id of the tokenizer, with the model's weight for that piece multiplied in."""

    rows: Array
    tokenizer: PieceTokenizer

    def build(self, words: list[str], threads: int) -> tuple[Array, Array]:
        """The words' vectors, and whether each has one."""
        ids = self.tokenizer.cut_or_recall(words, threads)
        return self.sums(ids, threads), ids.sizes > 0

    def sums(self, ids: Ragged, threads: int) -> Array:
        if ids.values.max(initial=0) >= len(self.rows):
            raise ValueError("the model is damaged: its tokenizer has pieces that have no vector")
        sums = mean_rows(self.rows, ids, threads)
        sums *= ids.sizes.astype(np.float32)[:, None]
        return sums

    def tensors(self, prefix: str) -> Tensors:
        return {f"{prefix}subword_tokenizer": np.frombuffer(self.tokenizer.definition, np.uint8)}

    @classmethod
    def read(cls, form: Form, rows: Array, prefix: str) -> Self:
        return cls(rows, PieceTokenizer(form.array(f"{prefix}subword_tokenizer", np.uint8, None).tobytes()))
