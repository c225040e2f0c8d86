from glovec._types import Array, Buffer

ZERO_CODE: int

def dot_coded(codes: Array, scales: Array, query: Array, threads: int, products: Array) -> None: ...
def bm25(
    lengths: Array,
    base: float,
    slope: float,
    rows: Array,
    counts: Array,
    starts: Array,
    stops: Array,
    shares: Array,
    word_bounds: Array,
    weights: Array,
    threads: int,
    scores: Array,
) -> None:
    """Term t has the postings from starts[t] to stops[t], and word w the terms from word_bounds[w] on."""

def compounds(text: Buffer, letters: Array) -> str:
    """For each line of the text, a line with its compounds."""

def count_overlaps(
    query: bytes, documents: Buffer, count: int, gram_size: int, stem_letters: int, window: int
) -> tuple[Array, Array, Array]:
    """For each document: its counts of the query's n-grams, those of the query's pairs, and its length."""
