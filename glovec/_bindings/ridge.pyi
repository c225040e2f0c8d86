from glovec._types import Array

FIT_COLUMNS: int

def fit_ridge(
    kernel: str,
    ids: Array,
    bounds: Array,
    values: Array | None,
    targets: Array,
    scales: Array,
    centre: Array,
    ridges: Array,
    order: Array,
    first_column: int,
    threads: int,
    rows: Array,
) -> None: ...
