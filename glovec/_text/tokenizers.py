"""The tokenizers: rules that the core applies, and segmenters that run in Python."""

import functools
import itertools
import pickle
import re
import unicodedata
from collections.abc import Callable, Iterable

import numpy as np

from glovec import _core
from glovec._errors import check_choice, import_extra, warn
from glovec._types import Array, Tokenizer

NAMES = ("whitespace", "words", "jieba")
RULES = {"whitespace": _core.WHITESPACE, "words": _core.WORDS}
CUSTOM = "custom"  # what files record for a callable, which they cannot hold

Segmenter = Callable[[str], Iterable[str]]


def check_tokenizer(tokenizer: Tokenizer, names: tuple[str, ...] = NAMES) -> None:
    if tokenizer == CUSTOM:
        raise ValueError("a callable tokenizer is not stored in files; pass it again as tokenizer=")
    if not callable(tokenizer):
        check_choice("tokenizer, unless it is a callable,", tokenizer, names)


def name_of(tokenizer: Tokenizer) -> str:
    return tokenizer if isinstance(tokenizer, str) else CUSTOM


def for_pickle(tokenizer: Tokenizer | None) -> Tokenizer | None:
    """A lambda as the tokenizer should not keep vectors from being pickled."""
    try:
        pickle.dumps(tokenizer)
    except (pickle.PicklingError, AttributeError, TypeError):
        return CUSTOM
    return tokenizer


def segmenter_of(tokenizer: Tokenizer) -> Segmenter | None:
    """The function to call on each document, or None if the core has the rule."""
    if isinstance(tokenizer, str):
        return _jieba() if tokenizer == "jieba" else None

    def segment(document: str) -> Iterable[str]:
        tokens = tokenizer(document)
        if isinstance(tokens, str) or tokens is None:
            raise TypeError(f"the tokenizer must return a list of tokens, not {type(tokens).__name__}")
        return tokens

    return segment


@functools.cache
def _jieba() -> Segmenter:
    jieba = import_extra("jieba", "zh")
    jieba.setLogLevel("WARNING")
    return jieba.lcut


@functools.cache
def letters() -> Array:
    """The table that csrc/letters.h describes."""
    variation_selectors = range(0xE0100, 0xE01F0)  # the only marks past the ideographs' planes
    table = np.arange(variation_selectors.stop, dtype=np.uint32)
    codes = np.fromiter(itertools.chain(range(0x34000), variation_selectors), np.uint32)
    categories = np.array(list(map(unicodedata.category, map(chr, codes.tolist()))))
    in_word = np.isin(categories.astype("U1"), ("L", "M", "N"))
    for code in codes[np.isin(categories, ("Lu", "Lt", "Nl", "So"))].tolist():
        table[code] = ord(chr(code).lower()[0])
    table[codes[in_word]] |= _core.IN_WORD
    table[codes[np.isin(categories, ("Lu", "Ll", "Lt"))]] |= _core.CASED
    return table


def warn_if_untokenized(text: bytes, tokenizer: str) -> None:
    """Looks at the start of a corpus that is about to be split by one of the core's rules."""
    sample = text[:100_000].decode(errors="ignore")
    tokens = sample.split()
    in_long_runs = sum(map(len, re.findall("[\u3001\u3002\u3400-\u9fff\uff0c]{8,}", sample)))
    punctuated = sum(len(t) > 3 and t[-1] in '.,;:!?"' and t[-4:-1].isalpha() for t in tokens)
    if in_long_runs > len(sample) / 4:
        warn(
            f"the corpus looks like unsegmented Chinese, whose sentences the {tokenizer!r} tokenizer "
            "takes for words; use tokenizer='jieba' (--tokenizer jieba)"
        )
    elif tokenizer == "whitespace" and punctuated >= max(3, len(tokens) / 25):
        warn(
            "the corpus looks like raw prose, in which the 'whitespace' tokenizer takes 'Word,' "
            "and 'word' for different words; use tokenizer='words' (--tokenizer words)"
        )
