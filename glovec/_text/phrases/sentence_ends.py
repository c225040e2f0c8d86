"""Keeps phrases from spanning a sentence's end, which the tokenizers of raw text would drop.

Where phrases are learnt or joined, a word of its own is written after each end. It is never counted as a
word, and like a rare word it keeps its neighbours from joining.
"""

import re

MARK = "\u01c3end\u01c3"  # the letter for a click, which no word has at both ends
# A full stop after an initial, or after the likes of "St" and "Dr", is taken for no end.
END = r"""[.!?…؟।。！？](?<!\b\w\.)(?<!\b[A-Z][a-z]\.)(?:["'”’»)\]]{0,3}(?=\s)|(?<=[。！？]))"""
_END = re.compile(END)


def mark_ends(text: str) -> str:
    return _END.sub(f"\\g<0> {MARK} ", text)
