"""How well and how fast an Index finds duplicates in Banking77, labelled pairs and a million texts."""

import argparse
import csv
import itertools
import lzma
import random
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path

from measure import python, run

import glovec

WORDS_IN_TEXT, COPIES = 12, 1200
GREETING = "Dear support team, thank you for reading this."
TIMED = """import glovec, sys, time
started = time.perf_counter()
index = glovec.Index.build(sys.argv[1])
built = time.perf_counter()
groups = index.duplicate_groups()
print(built - started, time.perf_counter() - built, len(groups))
"""
Edit = Callable[[list[str], random.Random], list[str]]


def with_typo(words: list[str], rng: random.Random) -> list[str]:
    place = rng.choice([place for place, word in enumerate(words) if len(word) > 3 and word.isalpha()] or [0])
    word, at = words[place], rng.randrange(max(len(words[place]) - 1, 1))
    this, following = word[at], word[at + 1 : at + 2]
    slip = word[:at] + rng.choice([following, following + this, "e" + following]) + word[at + 2 :]
    return [*words[:place], slip, *words[place + 1 :]]


def without_a_word(words: list[str], rng: random.Random) -> list[str]:
    place = rng.randrange(len(words))
    return words[:place] + words[place + 1 :]


EDITS: dict[str, Edit] = {
    "a typo": with_typo,
    "a word less": without_a_word,
    "halves exchanged": lambda words, _: words[len(words) // 2 :] + words[: len(words) // 2],
    "a word more": lambda words, _: ["Please,", *words],
}


def pairs_of(texts: list[str]) -> set[tuple[int, int]]:
    return {pair[:2] for pair in glovec.Index.build(texts).duplicates()}


def edited_copies(texts: list[str]) -> None:
    rng = random.Random(0)
    plan = list(zip(rng.sample(range(len(texts)), COPIES), itertools.cycle(EDITS)))
    found = pairs_of(texts + [" ".join(EDITS[name](texts[row].split(), rng)) for row, name in plan])
    for kind in EDITS:
        hits = [(row, copy) in found for copy, (row, name) in enumerate(plan, len(texts)) if name == kind]
        print(f"  copies with {kind}: {statistics.mean(hits):.0%} are found")


def boilerplate(texts: list[str]) -> None:
    print(f"  {len(texts):,} texts alone: {len(pairs_of(texts))} pairs")
    for count in (1, 5, 50):
        rng = random.Random(0)
        signatures = [" ".join(rng.sample(texts, 3)) for _ in range(count)]
        found = pairs_of([f"{GREETING} {text} Kind regards. {rng.choice(signatures)}" for text in texts])
        print(f"  with a greeting and one of {count} signatures: {len(found)} pairs")


def labelled_pairs(path: Path) -> None:
    with lzma.open(path, "rt", encoding="utf-8") as file:
        rows = [line.rstrip("\n").split("\t") for line in itertools.islice(file, 6000)]
    found = pairs_of([text for row in rows for text in row[1:]])
    labels = [int(row[0]) for number, row in enumerate(rows) if (2 * number, 2 * number + 1) in found]
    print(f"{path.name}: {len(labels)} pairs, of which {statistics.mean(labels):.0%} are labelled duplicates")


def against_all_pairs(texts: list[str]) -> None:
    from glovec._search.duplicates import tuning

    index = glovec.Index.build(texts)
    found, groups = {pair[:2] for pair in index.duplicates()}, index.duplicate_groups()
    usual, tuning.MOST_GRAMS_READ = tuning.MOST_GRAMS_READ, 1 << 62
    every = [pair[:2] for pair in index.duplicates()]
    tuning.MOST_GRAMS_READ = usual
    keepers = {row: group[0] for group in groups for row in group}
    joined = statistics.mean(keepers.get(first, first) == keepers.get(second) for first, second in every)
    print(f"  of the {len(every):,} pairs from scoring all, {len(found) / len(every):.1%} are listed")
    print(f"  and {joined:.1%} joined, in {len(groups)} groups of up to {max(map(len, groups))}")


def scaling(corpus: Path) -> None:
    """A text is twelve words in a row. Every tenth is a copy of an earlier one, with a typo."""
    rng, times = random.Random(0), []
    with tempfile.TemporaryDirectory() as folder, open(corpus, encoding="utf-8") as lines:
        words = (word for line in lines for word in line.split())
        texts: list[str] = []
        for number in range(1, 1_000_001):
            new = itertools.islice(words, WORDS_IN_TEXT)
            texts.append(" ".join(new if number % 10 else with_typo(rng.choice(texts).split(), rng)))
        for count in (100_000, 1_000_000):
            Path(folder, "texts.txt").write_text("\n".join(texts[:count]), "utf-8")
            result = run(python(TIMED, Path(folder, "texts.txt")))
            indexing, grouping, groups = map(float, result.output.split())
            print(f"{count:,} texts: indexed in {indexing:.1f} s, {groups:,.0f} groups in {grouping:.1f} s")
            times.append(grouping)
    print(f"ten times the texts: x{times[1] / times[0]:.1f}; the process peaks at {result.megabytes:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--banking77", type=Path, help="the folder with train.csv and test.csv")
    parser.add_argument("--pairs", type=Path, help="a .tsv.xz with a label and two texts on each line")
    parser.add_argument("--corpus", type=Path, help="eleven million words or more, to time a million texts")
    options = parser.parse_args()
    if options.corpus:
        scaling(options.corpus)
    if options.pairs:
        labelled_pairs(options.pairs)
    if options.banking77:
        rows = []
        for name in ("train.csv", "test.csv"):
            with open(options.banking77 / name, encoding="utf-8", newline="") as file:
                rows += list(csv.reader(file))[1:]
        texts = [text for text, _ in rows]
        alike = [rows[first][1] == rows[second][1] for first, second in pairs_of(texts)]
        print(f"Banking77: {len(alike):,} pairs, of which {statistics.mean(alike):.0%} have one intent")
        edited_copies(texts[::3])
        boilerplate(texts[::13])
        against_all_pairs(texts)


if __name__ == "__main__":
    main()
