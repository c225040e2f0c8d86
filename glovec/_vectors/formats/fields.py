"""The fields of a text row that is not plain enough for the core."""

import re

NUMBER = re.compile(rb"[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|nan|inf(?:inity)?)", re.IGNORECASE)
FIELD = re.compile(rb"[^ \t]+")


def split_row(line: bytes, most: int) -> tuple[bytes, list[bytes]]:
    """The word, and up to `most` numbers from the end. The word may be empty or hold spaces."""
    line = line.rstrip(b" \t\r\n")
    word, tab, rest = line.partition(b"\t")
    # A first tab ends a word that has spaces, unless that word holds the start of the numbers.
    if tab and b" " in word and not _has_fraction(word):
        extra, numbers = split_row(tab + rest, most)
        return word + extra, numbers
    numbers = []
    end = len(line)
    for field in reversed(list(FIELD.finditer(line))):
        if len(numbers) == most or not field.start() or not NUMBER.fullmatch(field[0]):
            break
        numbers.append(field[0])
        end = field.start() - 1
    word = line[:end]
    return word.rstrip(b" \t") or word, numbers[::-1]


def _has_fraction(word: bytes) -> bool:
    return any(b"." in field and NUMBER.fullmatch(field) for field in FIELD.findall(word)[1:])


def swallows_numbers(word: bytes, line: bytes) -> bool:
    """Whether a word with spaces is more likely a word and some of the row's numbers."""
    # gensim sets fields apart with spaces alone, so its words may hold tabs.
    if (b"\t" in word and b"\t" in line[len(word) :].rstrip()) or _has_fraction(word):
        return True
    later_fields = FIELD.findall(word)[1:]
    ends_at_tab = line[len(word) :].startswith(b"\t")
    return bool(later_fields and NUMBER.fullmatch(later_fields[-1]) and not ends_at_tab)
