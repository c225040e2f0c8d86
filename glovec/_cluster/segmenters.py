"""Makes a tokenizer that runs in Python cut on a worker as it does on the client, or refuses.

Pickling a tokenizer does not carry the state of the modules that it calls.
"""

import hashlib
import importlib.util
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from glovec._errors import held_warnings
from glovec._text.corpus import Corpus
from glovec._text.segmenters import jieba_state, set_jieba_state
from glovec._text.tokenizers import segmenter_of


class Segmenting:
    """Is made on the client, from the first part of a corpus, and goes with every part."""

    def __init__(self, sample: Corpus) -> None:
        self._sample = sample.files[:1], sample.tokenizer, sample.encoding
        self._tokens = self._jieba = None
        if segmenter_of(sample.tokenizer):
            self._tokens = self._first_tokens()
            self._jieba = jieba_state()

    def _first_tokens(self) -> bytes:
        with held_warnings():  # the pass that reads it all gives them
            return hashlib.sha256(Corpus(*self._sample).first_chunk()).digest()

    @contextmanager
    def as_on_client(self) -> Iterator[None]:
        with ExitStack() as undo:
            if self._jieba and importlib.util.find_spec("jieba"):
                undo.callback(set_jieba_state(self._jieba))
            if self._tokens and self._tokens != self._first_tokens():
                raise ValueError(
                    "the tokenizer cuts the start of the corpus differently on a worker and on the "
                    "client; give the workers the same libraries and settings (Client.run does that), "
                    "or save the tokens to a file and train on that"
                )
            yield
