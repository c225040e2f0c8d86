"""Learns a corpus's phrases and joins them, beside gensim's Phrases at the same threshold.

glovec's last pass joins its phrases throughout the corpus, to count the new vocabulary. gensim gets
an English stop list, and only one of the rounds that it needs for phrases of over two content words.
"""

import argparse
from pathlib import Path

from measure import median_runs, python

TIMED = """
import sys, time
{}
started, cpu_started = time.perf_counter(), time.process_time()
{}
seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_started
print(seconds, cpu_seconds, len(found), "hong_kong" in found, "of_the" in found)
"""
GLOVEC = TIMED.format(
    "from glovec import Vocabulary",
    """
vocabulary = Vocabulary.build(sys.argv[1], phrases=True, phrase_threshold=0.45, threads=int(sys.argv[2]))
found = set(map("_".join, vocabulary.phrases))
""",
)
GENSIM = TIMED.format(
    "from gensim.models import phrases, word2vec",
    """
lines, connectors = word2vec.LineSentence(sys.argv[1]), phrases.ENGLISH_CONNECTOR_WORDS
frozen = phrases.Phrases(lines, scoring="npmi", threshold=0.45, connector_words=connectors).freeze()
for line in lines:
    frozen[line]
found = frozen.phrasegrams
""",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="English text in lower case, without punctuation")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    options = parser.parse_args()
    names = ["gensim", *(f"glovec, threads={threads}" for threads in options.threads)]
    runs = median_runs(python(GENSIM, options.corpus), repeats=1)
    runs += median_runs(*(python(GLOVEC, options.corpus, threads) for threads in options.threads))
    print("| program | time | CPU time | speed | peak memory | phrases | hong_kong | of_the |")
    print("|---|--:|--:|--:|--:|--:|---|---|")
    for name, run in zip(names, runs, strict=True):
        seconds, cpu_seconds, count, *has = run.output.split()
        ratio = float(runs[0].output.split()[0]) / float(seconds)
        figures = (
            f"{float(seconds):.2f} s | {float(cpu_seconds):.2f} s | {ratio:.0f}x | {run.megabytes:.0f} MB"
        )
        print(f"| {name} | {figures} | {int(count):,} | {' | '.join(has)} |")


if __name__ == "__main__":
    main()
