"""The "unicode" and "jieba" segmenters, and the program of a process that runs one.

It imports nothing of glovec or NumPy, so that such a process starts in a few hundredths of a second.
"""

import importlib
import marshal
import pickle
import re
import sys
from collections.abc import Callable

Cut = Callable[[str], list[str]]
TOKEN_END, DOCUMENT_END = b"\xff", b"\xfe"  # as in csrc/text/split.h


def cutter(name: str) -> Cut:
    """The function that cuts a text into tokens. For "unicode", the text must be normalized already."""
    if name == "jieba":
        jieba = importlib.import_module("jieba")
        jieba.setLogLevel("WARNING")
        return lambda text: list(filter(str.strip, jieba.lcut(text)))
    breaker, is_word = importlib.import_module("icu4py.breakers").WordBreaker, re.compile(r"[^\W_]").search
    return lambda text: list(filter(is_word, breaker(text, "root")))


def packed_tokens(cut: Cut, texts: list[str]) -> bytes:
    return b"".join(TOKEN_END.join([*map(str.encode, cut(text)), DOCUMENT_END]) for text in texts)


def jieba_state() -> bytes | None:
    """All that jieba's `add_word`, `del_word`, `load_userdict` and `set_dictionary` change."""
    jieba = sys.modules.get("jieba")
    if jieba is None or not jieba.dt.initialized:
        return None
    return marshal.dumps((jieba.dt.FREQ, jieba.dt.total, True, jieba.finalseg.Force_Split_Words))


def set_jieba_state(state: bytes) -> Callable[[], None]:
    """Gives jieba what `jieba_state` took from another. Returns a function that undoes that."""
    jieba = importlib.import_module("jieba")
    own, unknown = jieba.dt, jieba.finalseg
    earlier = own.FREQ, own.total, own.initialized, unknown.Force_Split_Words

    def put(values: tuple[object, ...]) -> None:
        own.FREQ, own.total, own.initialized, unknown.Force_Split_Words = values

    put(marshal.loads(state))
    return lambda: put(earlier)


def serve() -> None:
    """Reads its settings and then lists of texts, all pickled, and answers each list with its tokens."""
    requests, answers = sys.stdin.buffer, sys.stdout.buffer
    sys.path[:], name, state = pickle.load(requests)
    if state:
        set_jieba_state(state)
    cut = cutter(name)
    while True:  # until the requests end, with an EOFError
        pickle.dump(packed_tokens(cut, pickle.load(requests)), answers)
        answers.flush()


if __name__ == "__main__":
    serve()
