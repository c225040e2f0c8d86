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

def count_query_ngrams(text: Buffer, size: int, documents: int, columns: int) -> tuple[Array, Array]:
    """The first line is the query. Gives each later line's counts of its n-grams, and each one's length."""
