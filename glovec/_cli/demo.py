"""glovec demo, on English that every Python has."""

import re
import sysconfig
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from glovec._cli.options import Options, add_command
from glovec._search.index import Index
from glovec._train.glove import GloVe

SKIPPED_FOLDERS = {"site-packages", "dist-packages", "test", "tests", "idle_test", "encodings", "pydoc_data"}
WORDS = ("file", "integer", "error", "thread", "socket")
QUERY = "wiat for a chlid proccess to finsh"


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "demo", demo)
    parser.add_output(
        "-o",
        "--output",
        role="where the vectors go",
        default="glovec-demo.txt",
        metavar="VECTORS",
        help="(default: glovec-demo.txt)",
    )


def _texts() -> Iterator[str]:
    with suppress(ImportError):
        from pydoc_data.topics import topics

        yield from topics.values()
    for entry in sorted(Path(sysconfig.get_path("stdlib")).iterdir()):
        if entry.name in SKIPPED_FOLDERS:
            continue
        for path in [entry] if entry.suffix == ".py" else sorted(entry.rglob("*.py")):
            if SKIPPED_FOLDERS.isdisjoint(path.relative_to(entry).parts):
                yield from re.findall('"""(.*?)"""', path.read_text("utf-8", "replace"), re.DOTALL)


def python_documentation() -> list[str]:
    """Its paragraphs, each once, without examples of code."""
    paragraphs = (" ".join(part.split()) for text in _texts() for part in re.split(r"\n\s*\n", text))
    return list(dict.fromkeys(text for text in paragraphs if " " in text and ">>>" not in text))


def demo(options: Options) -> None:
    """train on Python's own documentation, and show what the vectors know"""
    paragraphs = python_documentation()
    size = sum(text.count(" ") + 1 for text in paragraphs)
    print(f"Training on {size:,} words of Python's documentation and docstrings.")
    started = time.perf_counter()
    vectors = GloVe(dim=50, objective="contrastive", tokenizer="words").fit(paragraphs).vectors_
    vectors.save(options.output)
    print(f"Wrote {len(vectors):,} vectors to {options.output} in {time.perf_counter() - started:.1f} s.")
    print("\nNearest words:")
    for word in WORDS:
        if word in vectors:
            print(f"  {word:<8} {', '.join(other for other, _ in vectors.most_similar(word, topn=6))}")
    sentences = [text for text in paragraphs if re.fullmatch(r"[A-Z][\w ,'-]{25,75}\.", text)]
    print(f"\nThe best of {len(sentences):,} sentences for the misspelt query {QUERY!r}:")
    for match in Index.build(sentences, vectors).search(QUERY, topn=3):
        print(f"  {match.score:.2f}  {match.sentence}")
