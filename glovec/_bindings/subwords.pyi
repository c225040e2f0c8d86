from glovec._types import Array, Buffer

NGRAMS: int
PREFIXES: int
PATTERNS: int
SLIPS_OF_ORDER: int
SLIPS_OF_CHARACTER: int
FIT_COLUMNS: int
MAX_SPELLING: int

def spelling_keys(codes: Array, bounds: Array, kind: int) -> tuple[Array, Array]:
    """The keys, and each word's bounds among them."""

def fasttext_buckets(
    text: Buffer, bounds: Array, shortest: int, longest: int, buckets: int
) -> tuple[Array, Array]:
    """The buckets, and each word's bounds among them."""

def fit_ngrams(
    ids: Array,
    bounds: Array,
    vectors: Array,
    scales: Array,
    centre: Array,
    ridges: Array,
    order: Array,
    first_column: int,
    threads: int,
    ngram_vectors: Array,
) -> None: ...
