"""A compressed tar is copied before it is read, and the copy goes where the user said."""

import os
import tarfile
import tempfile
from pathlib import Path

import numpy as np
import pytest

import glovec
from glovec._cli import main


def packed(name):
    with tarfile.open(f"{name}.tar.gz", "w:gz") as archive:
        archive.add(name)
    return Path(f"{name}.tar.gz")


@pytest.fixture
def texts(folder, lines, monkeypatch):
    """The system's temporary folder does not exist, and "spare" does."""
    os.mkdir("spare")
    monkeypatch.setattr(tempfile, "tempdir", os.path.abspath("missing"))
    Path("c.txt").write_text("\n".join(lines[:300]))
    return lines[:300]


def test_index(texts, vectors):
    documents = packed("c.txt")
    index = glovec.Index.build(documents, vectors, temp_dir="spare")
    assert len(index.add(documents, replace=True)) == len(texts)
    vectors.save("v.txt")
    for flag in ("--force", "--update"):
        assert main(f"index c.txt.tar.gz --vectors v.txt -o i --temp-dir spare {flag}".split()) == 0


def test_distill(texts, vectors):
    teacher = glovec.SIF(vectors).fit_transform(texts)
    assert glovec.distill(packed("c.txt"), teacher, init=vectors, temp_dir="spare").agreement_ > 0.5


def test_compare(texts, vectors):
    assert glovec.compare(packed("c.txt"), packed("c.txt"), vectors=vectors, temp_dir="spare")
    sides = np.resize(["a", "b"], len(texts))
    Path("c.csv").write_text("\n".join(["side,text", *map("{},{}".format, sides, texts)]))
    vectors.save("v.txt")
    line = f"compare {packed('c.csv')} --column text --by side --vectors v.txt --temp-dir spare"
    assert main(line.split()) == 0


@pytest.mark.parametrize(
    "line",
    [
        "train c.txt --epochs 1 -o out --init",
        "index c.txt -o out --vectors",
        "compare c.txt c.txt --vectors",
        "distill c.txt --teacher t.npy -o out --init",
    ],
)
def test_vectors(texts, vectors, line):
    vectors.save("v.txt")
    np.save("t.npy", glovec.SIF(vectors).fit_transform(texts))
    assert main(f"{line} {packed('v.txt')} --temp-dir spare".split()) == 0
