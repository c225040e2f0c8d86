"""The export's tokenizer, as a file of Hugging Face's `tokenizers`.

That library looks up runs of letters. Any other token is one of its "added tokens", which it finds first,
leftmost and longest. This is also how text without spaces is cut into words.
"""

import re
from dataclasses import dataclass
from typing import Any, Self

from glovec._sentences.embedding import Model
from glovec._text import spelling, tokenizers
from glovec._text.phrases import joined, sentence_ends
from glovec._text.segmenters import UNSPACED_LETTERS, UNSPACED_RUN
from glovec._vectors.word_vectors import WordVectors

UNKNOWN = "[UNK]"
CONTINUES = "##"  # marks a piece that does not start a word
IN_WORD = r"\p{L}\p{M}\p{N}"
JOINER = f"[{spelling.JOINERS}]"
WORD = rf"[\p{{L}}\p{{N}}](?:{JOINER}?[{IN_WORD}])*"
IN_NUMBER = "(?<=[0-9])[.,](?=[0-9])"  # "raw" keeps 3.5 and 1,650 whole
RAW_WORD = rf"{WORD}(?:{IN_NUMBER}{WORD})*"
# Punctuation counts only between spaces. An added token cuts the text, so its ends may touch a word.
APART_BEFORE = r"(?:(?<=\s)|\A(?=[\p{Ps}\p{Pi}\p{So}]))"
APART_AFTER = r"""(?:(?=\s)|(?<![\p{Ps}\p{Pi}\p{Sc}"'])\z)"""
LONE_PUNCTUATION = rf"{APART_BEFORE}[^\s{IN_WORD}]+{APART_AFTER}"
PICTURE = r"(?![\x{0}-\x{218F}])\p{S}"
EMOJI = rf"[\x{{1F1E6}}-\x{{1F1FF}}]{{2}}|{PICTURE}(?:[\x{{1F3FB}}-\x{{1F3FF}}]|{JOINER}{PICTURE})*"

Json = dict[str, Any]


def tokenizer_name(model: Model) -> str:
    """The name of the rule that the export follows."""
    name = tokenizers.name_of(model.word_finder.tokenizer)
    if tokenizers.is_jieba(name):  # it keeps capitals and punctuation, as "auto" does
        return "auto"
    if name not in tokenizers.NAMES:
        raise ValueError(
            f"model2vec cannot cut text as the {name!r} tokenizer does; open the model with "
            "SIF.load(path, tokenizer='whitespace'), export that, and give model2vec tokens joined by spaces"
        )
    return name


def splits_unspaced(name: str) -> bool:
    return name not in ("whitespace", "words")


def _as_written(words: list[str], name: str) -> str:
    """The words as they follow each other in a text."""
    text = " ".join(words)
    between_unspaced = f"(?<=[{UNSPACED_LETTERS}]) (?=[{UNSPACED_LETTERS}])"
    return re.sub(between_unspaced, "", text) if splits_unspaced(name) else text


@dataclass
class Tokens:
    """The tokens of an export, and the rules that find them."""

    name: str
    steps: list[Json]  # that spell a text as the tokens are spelt
    ids: dict[str, int]
    added: dict[str, bool]  # for each added token, whether it is looked for after the steps
    has_pieces: bool = False

    @classmethod
    def of(cls, vectors: WordVectors, name: str) -> tuple[Self, list[int]]:
        """The tokens of the words and phrases, and for each the id of its word among the vectors."""
        words = {word: id for id, word in enumerate(vectors.index_to_key) if word not in ("", UNKNOWN)}
        phrases = {_as_written(list(phrase), name): words[joined(phrase)] for phrase in vectors.phrases}
        added: dict[str, bool] = {}
        if name == "whitespace":
            steps = [_replace(r"[ \t\r\n]+", " ")]
        else:
            words = spelling.aliases(vectors.index_to_key) | words
            keeps_punctuation = name in ("auto", "unicode")
            singles = words.keys() - set(map(joined, vectors.phrases)) if keeps_punctuation else ()
            added, has_punctuation = _irregular(sorted(singles))
            # If no word has punctuation, a phrase is found across any within a sentence, as in training.
            steps = _lower_case() + _clitics(words) if has_punctuation else _only_words(name == "raw")
        if splits_unspaced(name):
            added = dict.fromkeys(filter(re.compile(UNSPACED_RUN).search, words), True) | added
        words = phrases | words
        ids = {token: id for id, token in enumerate(words)}
        return cls(name, steps, ids, added | dict.fromkeys(phrases, True)), list(words.values())

    def add(self, texts: list[str]) -> list[int]:
        """Makes added tokens of the texts that are new, and gives the places of those."""
        places = []
        for place, text in enumerate(texts):
            if text not in self.ids:
                self.ids[text], self.added[text] = len(self.ids), True
                places.append(place)
        return places

    def add_pieces(self, pieces: list[str]) -> None:
        self.ids |= {piece: id for id, piece in enumerate(pieces, len(self.ids))}
        self.has_pieces = True

    def definition(self) -> Json:
        model: Json = {
            "type": "WordLevel",
            "vocab": self.ids | {UNKNOWN: len(self.ids)},
            "unk_token": UNKNOWN,
        }
        if self.has_pieces:
            model |= {
                "type": "WordPiece",
                "continuing_subword_prefix": CONTINUES,
                "max_input_chars_per_word": 100,
            }
        pattern = f"{RAW_WORD if self.name == 'raw' else WORD}|{EMOJI}|{LONE_PUNCTUATION}"
        if self.name == "whitespace":
            pattern = tokenizers.TOKEN
        splitter = {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Removed", "invert": True}
        return {
            "version": "1.0",
            "added_tokens": list(map(self._added_token, self.added)),
            "normalizer": {"type": "Sequence", "normalizers": self.steps},
            "pre_tokenizer": splitter,
            "model": model,
        }

    def _added_token(self, token: str) -> Json:
        may_touch_others = splits_unspaced(self.name) and re.search(UNSPACED_RUN, token) is not None
        flags = {"single_word": not may_touch_others, "lstrip": False, "rstrip": False, "special": False}
        return {"id": self.ids[token], "content": token, "normalized": self.added[token], **flags}


def _irregular(words: list[str]) -> tuple[dict[str, bool], bool]:
    """The words to add, each with whether to find it in lower case; and whether any has punctuation."""
    added, has_punctuation = {}, False
    for word in words:
        if re.fullmatch("[a-z0-9]+", word) or not re.fullmatch(tokenizers.TOKEN, word):
            continue
        runs, lower = spelling.words_in(word), spelling.normalize(word)
        has_punctuation |= runs != [lower]
        if runs and runs != [word]:
            added[word] = word == lower
    return added, has_punctuation


def _lower_case() -> list[Json]:
    """The steps that spell text as `spelling.normalize` does."""
    invisible = "".join(rf"\x{{{first:X}}}-\x{{{last:X}}}" for first, last in spelling.INVISIBLE)
    return [
        {"type": "NFC"},
        _replace(f"(?!{JOINER})[{invisible}]", ""),
        *(_replace(character, plain) for character, plain in spelling.PLAIN_FORMS.items()),
        _replace(r"(?<=\p{L})Σ(?!\p{L})", "ς"),
        {"type": "Lowercase"},
        _replace(f"(?<=i){spelling.DOT_ABOVE}", ""),
    ]


def _only_words(is_raw: bool) -> list[Json]:
    """Steps that leave words alone, with two spaces after a sentence so that no phrase spans it."""
    mark = f" {sentence_ends.MARK} "
    unless_kept = f"(?!{EMOJI}|{IN_NUMBER})" if is_raw else ""
    between_words = _replace(f"(?:{unless_kept}[^{IN_WORD}{spelling.JOINERS}])+", " ")
    return [
        _replace(sentence_ends.END, mark),
        *_lower_case(),
        between_words,
        _replace(sentence_ends.MARK, ""),
    ]


def _clitics(words: dict[str, int]) -> list[Json]:
    """Sets n't and 's apart. Added tokens pass through the same steps, so a known "won't" is still found."""
    negation = [_replace(rf"(?<=[{IN_WORD}])n't(?![{IN_WORD}])", " n't")] if "n't" in words else []
    return [_replace(r"\s+", " "), *negation, _replace(rf"(?<=[{IN_WORD}])'(?=[{IN_WORD}])", " '")]


def _replace(pattern: str, content: str) -> Json:
    return {"type": "Replace", "pattern": {"Regex": pattern}, "content": content}
