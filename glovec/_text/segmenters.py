"""The segmenters, which find the words of scripts without spaces, and the program of a process that runs one.

It imports nothing of glovec or NumPy, so that such a process starts in a few hundredths of a second.
"""

import functools
import importlib
import json
import pickle
import re
import sys
from collections.abc import Callable
from typing import Any

Cut = Callable[[str], list[str]]
TOKEN_END, DOCUMENT_END = b"\xff", b"\xfe"  # as in csrc/text/split.h

# The letters and marks of the scripts that have no spaces between words, as ranges of a regular expression.
THAI_LAO_BURMESE_KHMER = "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ece\u1000-\u103f\u1780-\u17d3"
HAN_AND_KANA = (
    "\u3005-\u3005\u3041-\u309f\u30a1-\u30fa\u30fc-\u30ff\u3400-\u9fff\uff66-\uff9f\U00020000-\U000323af"
)
UNSPACED_LETTERS = THAI_LAO_BURMESE_KHMER + HAN_AND_KANA
BYTES_PER_LETTER = 3  # of those scripts, in UTF-8
JOINERS_AND_SELECTORS = "\xad\u200c\u200d\ufe00-\ufe0f\U000e0100-\U000e01ef"  # invisible, inside a word
# Not compiled here: ranges this wide take milliseconds, and most jobs never need them.
UNSPACED_RUN = f"([{UNSPACED_LETTERS}][{UNSPACED_LETTERS}{JOINERS_AND_SELECTORS}]*)"
RUNS_AT_ONCE = 4096  # as strings, their words take twenty times the size of the text

JIEBA_WITH = "jieba with "  # JSON follows: how the user had changed jieba's dictionary


@functools.lru_cache(maxsize=4)
def cutter(name: str) -> Cut:
    """The function that cuts a text. For "unicode" the text must be normalized already.

    For "raw" it only puts spaces into the text, which stays in one piece, since the core does the rest.
    """
    if name.startswith("jieba"):
        return _jieba_cutter(name)
    breaker = importlib.import_module("icu4py.breakers").WordBreaker
    if name == "raw":
        return lambda text: [_with_spaces(text, breaker)]
    is_word = re.compile(r"[^\W_]").search
    return lambda text: list(filter(is_word, breaker(text, "root")))


def _with_spaces(text: str, breaker: Any) -> str:
    """ICU sees each run alone, as a line, so a run is cut alike wherever it stands."""
    parts = re.split(UNSPACED_RUN, text)  # every second one is a run
    for first in range(1, len(parts), 2 * RUNS_AT_ONCE):
        runs = slice(first, first + 2 * RUNS_AT_ONCE, 2)
        words = breaker("\n".join(parts[runs]), "root")
        parts[runs] = f" {' '.join(words)} ".split("\n")
    return "".join(parts)


def _jieba() -> Any:
    jieba = importlib.import_module("jieba")
    jieba.setLogLevel("WARNING")
    return jieba


def _jieba_cutter(name: str) -> Cut:
    if name == "jieba":
        jieba = _jieba()
        return lambda text: list(filter(str.strip, jieba.lcut(text)))
    changes = json.loads(name.removeprefix(JIEBA_WITH))
    own = _jieba().Tokenizer()
    own.initialize()
    own.FREQ.update(changes["frequencies"])
    own.total, deleted = changes["total"], set(changes["deleted"])

    def cut(text: str) -> list[str]:
        tokens = []
        for token in filter(str.strip, own.cut(text)):
            tokens += list(token) if token in deleted else [token]  # as jieba treats a deleted word
        return tokens

    return cut


def current_jieba() -> str:
    """A tokenizer's name that holds whatever the user has changed in jieba's dictionary, so files keep it."""
    jieba = _jieba()
    if not jieba.dt.initialized and jieba.dt.dictionary is None:  # any change would have initialized it
        return "jieba"
    jieba.dt.check_initialized()
    return _changed_jieba(jieba.dt.total, len(jieba.dt.FREQ), frozenset(jieba.finalseg.Force_Split_Words))


@functools.lru_cache(maxsize=1)
def _changed_jieba(total: int, size: int, deleted: frozenset[str]) -> str:
    """This takes a second, so it is cached. Any change to the dictionary changes an argument."""
    jieba = _jieba()
    own, default = jieba.dt.FREQ, jieba.Tokenizer()
    default.initialize()
    frequencies = {word: count for word, count in own.items() if default.FREQ.get(word) != count}
    frequencies |= {word: 0 for word, count in default.FREQ.items() if count and word not in own}
    if not frequencies and not deleted:
        return "jieba"
    changes = {"frequencies": frequencies, "deleted": sorted(deleted), "total": total}
    return JIEBA_WITH + json.dumps(changes, ensure_ascii=False, sort_keys=True)


def packed_tokens(cut: Cut, texts: list[str]) -> bytes:
    return b"".join(TOKEN_END.join([*map(str.encode, cut(text)), DOCUMENT_END]) for text in texts)


def serve() -> None:
    """Reads its settings and then lists of texts, all pickled, and answers each list with its tokens."""
    requests, answers = sys.stdin.buffer, sys.stdout.buffer
    sys.path[:], name = pickle.load(requests)
    cut = cutter(name)
    while True:  # until the requests end, with an EOFError
        pickle.dump(packed_tokens(cut, pickle.load(requests)), answers)
        answers.flush()


if __name__ == "__main__":
    serve()
