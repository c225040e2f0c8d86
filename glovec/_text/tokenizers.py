"""The tokenizers: rules that the core applies, and segmenters that run in Python."""

import functools
import operator
import pickle
import re
from collections.abc import Callable, Iterable

from glovec import _core
from glovec._errors import check_choice, import_extra
from glovec._text import segmenters
from glovec._text.spelling import Level, normalize, words_in
from glovec._types import Tokenizer

NAMES = ("auto", "whitespace", "words", "unicode", "jieba")
RULES = {"whitespace": _core.WHITESPACE, "words": _core.WORDS}
SEGMENTER_EXTRAS = {"unicode": ("icu4py.breakers", "icu"), "jieba": ("jieba", "zh")}  # module, extra
CUSTOM = "custom"  # what files record for a callable, which they cannot hold
LOWER_CASING = ("words", "unicode")
TOKEN = r"[^ \t\r\n]+"  # of "whitespace"

# Thai, Lao, Myanmar, Khmer, kana, ideographs and Hangul: scripts in which spaces do not end each word.
UNSPACED = re.compile(
    "[\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ece\u1000-\u103f\u1780-\u17d3\u3005\u3041-\u309f\u30a1-\u30fa"
    "\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3\U00020000-\U000323af]+"
)

Segmenter = Callable[[str], Iterable[str]]


def check_tokenizer(tokenizer: Tokenizer, names: tuple[str, ...] = NAMES) -> None:
    if tokenizer == CUSTOM:
        raise ValueError("a callable tokenizer is not stored in files; pass it again as tokenizer=")
    if not callable(tokenizer):
        check_choice("tokenizer, unless it is a callable,", tokenizer, names)


def name_of(tokenizer: Tokenizer) -> str:
    return tokenizer if isinstance(tokenizer, str) else CUSTOM


def for_pickle(tokenizer: Tokenizer | None) -> Tokenizer | None:
    """The tokenizer, or CUSTOM for one such as a lambda, which would keep vectors from being pickled."""
    try:
        pickle.dumps(tokenizer)
    except (pickle.PicklingError, AttributeError, TypeError):
        return CUSTOM
    return tokenizer


def segmenter_of(tokenizer: Tokenizer) -> Segmenter | None:
    """The function to call on each document, or None if the core has the rule."""
    if isinstance(tokenizer, str):
        if tokenizer not in SEGMENTER_EXTRAS:
            return None
        cut, prepare = named_segmenter(tokenizer)
        return lambda document: cut(prepare(document))

    def segment(document: str) -> Iterable[str]:
        tokens = tokenizer(document)
        if isinstance(tokens, str) or tokens is None:
            raise TypeError(f"the tokenizer must return a list of tokens, not {type(tokens).__name__}")
        return tokens

    return segment


@functools.cache
def named_segmenter(name: str) -> tuple[segmenters.Cut, Callable[[str], str]]:
    """The function that cuts a text, and the one that prepares the text for it."""
    import_extra(*SEGMENTER_EXTRAS[name])
    return segmenters.cutter(name), normalize if name == "unicode" else str


def tokens_of(text: str, tokenizer: Tokenizer) -> list[str]:
    """What training makes of one document."""
    if segment := segmenter_of(tokenizer):
        return [token for token in segment(text) if token.strip()]
    return words_in(text) if tokenizer == "words" else re.findall(TOKEN, text)


def with_bigrams(text: str) -> str:
    """The text on one line, such that the "words" tokenizer then cuts it as the "bigrams" tokenizer does.

    Where words are not marked, each character and each pair of neighbours stands for one.
    """
    if not text.isascii():
        text = UNSPACED.sub(_characters_and_pairs, normalize(text, Level.COMPATIBLE))
    return text.replace("\n", " ").replace("\r", " ")


def _characters_and_pairs(run: re.Match[str]) -> str:
    text = run[0]
    terms = [""] * (2 * len(text) + 1)
    terms[1::2], terms[2:-1:2] = text, map(operator.add, text, text[1:])
    return " ".join(terms)
