"""Names a file's format from its first bytes, for the message that refuses it."""

import re

ZIP, PARQUET, OLD_OFFICE = "a zip", "a Parquet table", "an old Excel or Word file"
SIGNATURES = {
    ZIP: rb"PK\x03\x04|PK\x05\x06",
    PARQUET: rb"PAR1\x15",
    "a NumPy array": rb"\x93NUMPY",
    "an Arrow or Feather file": rb"ARROW1\x00",
    "a pickle": rb"\x80[\x04\x05]\x95|\x80[\x02\x03][]}c]",
    "a safetensors file": rb".{4}\x00{4}\{\"",
    "a tar archive": rb".{257}ustar(?:\x0000|  \x00)",
    "a Zstandard, 7z or RAR archive": rb"\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a",
    "a Git LFS pointer, for which git lfs pull gets the file": rb"version https://git-lfs",
    "an HDF5 file": rb"\x89HDF\r\n",
    "an SQLite database": rb"SQLite format 3\x00",
    "a PDF file": rb"%PDF-\d",
    OLD_OFFICE: rb"\xd0\xcf\x11\xe0\xa1\xb1",
    "a picture": rb"\x89PNG|\xff\xd8\xff[\xdb\xe0-\xef]|GIF8[79]a",
}
_ANY_SIGNATURE = re.compile(b"|".join(b"(%b)" % one for one in SIGNATURES.values()), re.DOTALL)


def format_of(start: bytes) -> str | None:
    found = _ANY_SIGNATURE.match(start)
    return list(SIGNATURES)[found.lastindex - 1] if found and found.lastindex else None
