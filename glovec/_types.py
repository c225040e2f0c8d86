"""Type aliases."""

import os
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, Any]
Buffer: TypeAlias = bytes | bytearray | memoryview | Array
PathLike: TypeAlias = str | os.PathLike[str]
Tokenizer: TypeAlias = str | Callable[[str], Iterable[str]]
Document: TypeAlias = str | Iterable[str]
CorpusLike: TypeAlias = PathLike | Iterable[Document | os.PathLike[str]]
