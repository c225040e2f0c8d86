"""Trains gensim's skip-gram and fastText, and keeps their vectors, time and memory for later runs."""

import hashlib
import json
from pathlib import Path

from measure import Run, python, run

SKIP_GRAM = """
import json, sys
from gensim.models import Word2Vec
corpus, output, dim, threads, settings = sys.argv[1:]
model = Word2Vec(corpus_file=corpus, sg=1, vector_size=int(dim), workers=int(threads), **json.loads(settings))
model.wv.save_word2vec_format(output + ".txt", write_header=False)
"""
FASTTEXT = """
import sys
import fasttext
corpus, output, dim, threads, _ = sys.argv[1:]
model = fasttext.train_unsupervised(corpus, "skipgram", dim=int(dim), thread=int(threads), verbose=0)
model.save_model(output + ".bin")
"""
PEERS = {
    "fastText": (FASTTEXT, ".bin", {}),
    "skip-gram": (SKIP_GRAM, ".txt", {}),
    "skip-gram, tuned": (SKIP_GRAM, ".txt", {"window": 10, "sample": 1e-4, "negative": 10, "epochs": 15}),
}


def trained(peer: str, corpus: Path, dim: int, threads: int, kept: Path) -> tuple[Path, Run]:
    """The peer's vector file and its run, from the folder `kept` if this very job is there."""
    code, suffix, settings = PEERS[peer]
    with open(corpus, "rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()[:12]
    stem = kept / f"{peer.replace(', ', '-')}-{digest}-dim{dim}-threads{threads}"
    record = stem.with_suffix(".json")
    if not record.exists():
        kept.mkdir(parents=True, exist_ok=True)
        record.write_text(json.dumps(run(python(code, corpus, stem, dim, threads, json.dumps(settings)))))
    return stem.with_suffix(suffix), Run(*json.loads(record.read_text()))
