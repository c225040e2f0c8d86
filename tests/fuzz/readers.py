"""Atheris targets for the readers in Python: any file gives a result or a FormatError.

Usage: readers.py TARGET FOLDER [libFuzzer's flags]
"""

import shutil
import sys
import warnings
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["glovec"]):
    import glovec
    import glovec._cli  # imports all the rest
    from glovec._evaluation import files
    from glovec._io import reading

DATA = Path(__file__).parent.parent / "data"
SEEDS = {
    "vectors": [b"a 1 2\nb c 3e1 -.5\n", b"1 2\r\na\t1\t2\r\n<unk> 1 2", b"1 1\na \0\0\x80?\n"],
    "native": [path.read_bytes() for path in sorted((DATA / "version1").glob("*.safetensors"))],
    "vocabulary": [b"a 3\nb c 2\n"],
    "evaluation": [b": s\na b c d\n", b'one,two,score\n"a, b",c,1.5\n', b"a\tb\tc\t1\t2.0\td\te\n"],
    "lines": [b"a b\r\nc\rd\n\xe4\xb8\xad"],
}


def check_lines(path):
    """Small blocks give the lines that Python's own reader gives."""
    with open(path, "rb") as file:
        lines = list(reading.split_lines(reading.as_utf8(reading.read_blocks(file, 3), path, "utf-8")))
    with open(path, encoding="utf-8-sig") as file:
        assert lines == [line.removesuffix("\n") for line in file]


READERS = {
    "vectors": [glovec.load_vectors],
    "native": [glovec.load_vectors, glovec.Cooccurrence.load, glovec.GloVe.load, glovec.SIF.load],
    "vocabulary": [glovec.Vocabulary.load],
    "evaluation": [
        lambda path, read=read: read(path, "utf-8")
        for read in (files.read_analogies, files.read_word_pairs, files.read_sentence_pairs)
    ],
    "lines": [check_lines],
}


def main():
    target, folder = sys.argv[1], Path(sys.argv[2])
    inputs, path = folder / target, folder / f"{target}.input"
    inputs.mkdir(exist_ok=True)
    for number, seed in enumerate(SEEDS[target]):
        (inputs / f"seed{number}").write_bytes(seed)
    if target == "vectors":
        shutil.make_archive(str(inputs / "seed"), "zip", inputs, "seed0")

    def try_one(data):
        path.write_bytes(data)
        for read in READERS[target]:
            with suppress(glovec.FormatError):
                read(path)

    warnings.simplefilter("ignore", glovec.GlovecWarning)
    atheris.Setup([sys.argv[0], str(inputs), *sys.argv[3:]], try_one)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
