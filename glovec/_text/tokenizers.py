"""The tokenizers: rules that the core applies, and segmenters that run in Python."""

import operator
import pickle
import re
from collections.abc import Callable, Iterable
from typing import overload

from glovec import _core
from glovec._errors import check_choice, import_extra
from glovec._text import segmenters
from glovec._text.spelling import Level, compose, letters, normalize, words_in
from glovec._types import Tokenizer

NAMES = ("auto", "raw", "whitespace", "words", "unicode", "jieba")
RULES = {"whitespace": _core.WHITESPACE, "words": _core.WORDS}  # the tokenizers that need only the core
ICU, JIEBA = ("icu4py.breakers", "icu"), ("jieba", "zh")  # a module, and the extra that has it
CUSTOM = "custom"  # what files record for a callable, which they cannot hold
LOWER_CASING = ("raw", "words", "unicode")
TOKEN = r"[^ \t\r\n]+"  # of "whitespace"

# In Hangul too, spaces do not end each word.
UNSPACED = f"[{segmenters.UNSPACED_LETTERS}\uac00-\ud7a3]+"

Segmenter = Callable[[str], Iterable[str]]


def check_tokenizer(tokenizer: Tokenizer, names: tuple[str, ...] = NAMES) -> None:
    if tokenizer == CUSTOM:
        raise ValueError("a callable tokenizer is not stored in files; pass it again as tokenizer=")
    if not callable(tokenizer) and not is_jieba(tokenizer):
        check_choice("tokenizer, unless it is a callable,", tokenizer, names)


def is_jieba(tokenizer: object) -> bool:
    """Whether it is "jieba", with or without the words that a user had added."""
    return isinstance(tokenizer, str) and (
        tokenizer == "jieba" or tokenizer.startswith(segmenters.JIEBA_WITH)
    )


def with_added_words(tokenizer: Tokenizer) -> Tokenizer:
    """The tokenizer to record. That of "jieba" holds the words that the user has added by now."""
    if tokenizer != "jieba":
        return tokenizer
    import_extra(*JIEBA)
    return segmenters.current_jieba()


@overload
def name_of(tokenizer: Tokenizer) -> str: ...
@overload
def name_of(tokenizer: None) -> None: ...
def name_of(tokenizer: Tokenizer | None) -> str | None:
    return CUSTOM if callable(tokenizer) else tokenizer


def for_pickle(tokenizer: Tokenizer | None) -> Tokenizer | None:
    """The tokenizer, or CUSTOM for one such as a lambda, which would keep vectors from being pickled."""
    try:
        pickle.dumps(tokenizer)
    except (pickle.PicklingError, AttributeError, TypeError):
        return CUSTOM
    return tokenizer


def segmenter_of(tokenizer: Tokenizer | None) -> Segmenter | None:
    """The function to call on each document, or None if the core makes the tokens."""
    if not callable(tokenizer):
        if tokenizer != "unicode" and not is_jieba(tokenizer):
            return None
        cut = import_segmenter(str(tokenizer))
        return (lambda document: cut(normalize(document))) if tokenizer == "unicode" else cut

    def segment(document: str) -> Iterable[str]:
        tokens = tokenizer(document)
        if isinstance(tokens, str) or tokens is None:
            raise TypeError(f"the tokenizer must return a list of tokens, not {type(tokens).__name__}")
        return tokens

    return segment


def import_segmenter(name: str) -> segmenters.Cut:
    import_extra(*(JIEBA if is_jieba(name) else ICU))
    return segmenters.cutter(name)


def has_icu() -> bool:
    """Without it, "raw" leaves each run of a script without spaces as one word."""
    try:
        import_extra(*ICU)
    except ModuleNotFoundError:
        return False
    return True


def tokens_of(text: str, tokenizer: Tokenizer) -> list[str]:
    """What training makes of one document."""
    segment = segmenter_of(tokenizer)
    if segment:
        return [token for token in segment(text) if token.strip()]
    if tokenizer == "whitespace":
        return re.findall(TOKEN, text)
    if tokenizer == "words":
        return words_in(text)
    if not text.isascii():
        text = compose(text)
        if re.search(segmenters.UNSPACED_RUN, text) and has_icu():
            (text,) = segmenters.cutter("raw")(text)
    return _core.words_and_emoji(text.encode(errors="replace"), letters())


def with_bigrams(text: str) -> str:
    """The text on one line, such that the "words" tokenizer then cuts it as the "bigrams" tokenizer does.

    Where words are not marked, each character and each pair of neighbours stands for one.
    """
    if not text.isascii():
        text = re.sub(UNSPACED, _characters_and_pairs, normalize(text, Level.COMPATIBLE))
    return text.replace("\n", " ").replace("\r", " ")


def _characters_and_pairs(run: re.Match[str]) -> str:
    text = run[0]
    terms = [""] * (2 * len(text) + 1)
    terms[1::2], terms[2:-1:2] = text, map(operator.add, text, text[1:])
    return " ".join(terms)
