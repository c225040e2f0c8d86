"""Vectors in tables, and files that only look like vectors."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import DATA

from glovec import FormatError, WordVectors, export_projector, load_vectors

WORDS = ["the", ",", '"', "new york", "nan", "7", "a\tb;\nc", "café", "cat", "dog"]
MATRIX = np.random.default_rng(0).normal(size=(len(WORDS), 4)).astype(np.float32)
FRAME = pd.DataFrame(MATRIX, index=WORDS)
NAMED = FRAME.rename_axis("word")
FRAMES = {
    "plain": (FRAME, {}),
    "named index": (NAMED, {}),
    "no name for the index": (FRAME, {"index_label": False}),
    "named columns": (NAMED.add_prefix("dim "), {}),
    "letters": (FRAME.set_axis(list("wxyz"), axis=1), {}),
    "row numbers": (NAMED.reset_index(), {}),
    "no row numbers": (NAMED.reset_index(), {"index": False}),
    "words last": (FRAME.assign(token=WORDS), {"index": False}),
    "all quoted": (FRAME, {"quoting": 1, "encoding": "utf-8-sig", "lineterminator": "\r\n"}),
}


def load(text, **keywords):
    Path("v").write_bytes(text.encode() if isinstance(text, str) else text)
    return load_vectors("v", **keywords)


def assert_clean(vectors):
    assert vectors.index_to_key == WORDS
    np.testing.assert_array_equal(vectors.vectors, MATRIX)


@pytest.mark.parametrize("style", [{}, {"sep": "\t"}, {"sep": " "}, {"sep": ";", "decimal": ","}], ids=str)
@pytest.mark.parametrize("name", FRAMES)
def test_tables_from_pandas(folder, name, style):
    frame, keywords = FRAMES[name]
    frame.to_csv("v.csv", **keywords, **style)
    assert_clean(load_vectors("v.csv"))


def test_a_table_without_a_header_and_parts_of_one(folder):
    FRAME.to_csv("v.csv.gz", header=False, encoding="latin-1")
    assert_clean(load_vectors("v.csv.gz", encoding="latin-1"))
    assert load_vectors("v.csv.gz", limit=2).index_to_key == WORDS[:2]
    np.testing.assert_array_equal(
        load_vectors("v.csv.gz", words=["7"], errors="replace").vectors, MATRIX[5:6]
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (",0,1\n101,0.5,1.0\n102,2.0,3.0\n", {"101": [0.5, 1], "102": [2, 3]}),
        (",id,0,1\n0,101,0.5,1.0\n1,102,2.0,3.0\n", {"101": [0.5, 1], "102": [2, 3]}),
        (",,0.0,1.0\na,,0.5,1\nb,,2,3\n", {"a": [0.5, 1], "b": [2, 3]}),
        ("a, 0.5, 1,\n,,,\nb, 2, 3,\n", {"a": [0.5, 1], "b": [2, 3]}),
        ("a\t0\t1\nb\t0.5\t1\n", {"a": [0, 1], "b": [0.5, 1]}),
        ("101 0.5 1\n102 2 3\n", {"101": [0.5, 1], "102": [2, 3]}),
        ("401.9 0.5 1\n250.00 2 3\n", {"401.9": [0.5, 1], "250.00": [2, 3]}),
        ("sep=;\nMy vectors;;\n;;\nword;x;y\na;0,5;1\nb;2;3\n", {"a": [0.5, 1], "b": [2, 3]}),
        ("# made in May\n,0,1\n#,0.5,1\nb,2,3\n", {"#": [0.5, 1], "b": [2, 3]}),
        ("pos,word,x,y\nnoun,a,0.5,1\nverb,b,2,3\n", {"a": [0.5, 1], "b": [2, 3]}),
        ('"tea" 0.5 0.25\n"new york" 2 3\n', {"tea": [0.5, 0.25], "new york": [2, 3]}),
        ('"V1"\t"V2"\n"a"\t0.5\t1\n"b"\t2\t3\n', {"a": [0.5, 1], "b": [2, 3]}),
        ('" 0.5 1\n"b" 2 3\n', {'"': [0.5, 1], '"b"': [2, 3]}),
        ("0,a,0.5,1\n1,b,2,3\n", {"a": [0.5, 1], "b": [2, 3]}),
        ("item:7 0.5 1\nitem:9 2.5 3\n", {"item:7": [0.5, 1], "item:9": [2.5, 3]}),
        ("word,valence,arousal\na,0.5,1\nb,2,3\n", {"a": [0.5, 1], "b": [2, 3]}),
        ("word\tx\ty\na\t0,5\t1\nb\t2\t3\n", {"a": [0.5, 1], "b": [2, 3]}),
        ("d1,word,d0\n1,a,0.5\n3,b,2\n", {"a": [0.5, 1], "b": [2, 3]}),
        (", 0.5\nb, 2.0\n", {",": [0.5], "b,": [2]}),
    ],
)
def test_files_that_could_be_read_two_ways(folder, text, expected):
    vectors = load(text)
    assert dict(zip(vectors, vectors.vectors.tolist(), strict=True)) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("word,count,0,1\na,5,0.5,1.0\nb,3,0.5,1.0\n", "'count' does not seem to be a dimension"),
        ("word,freq,x,y\na,0.01,0.5,1.0\nb,0.02,0.5,1.0\n", "'freq' does not seem to be a dimension"),
        ("word,n,x,y\na,5,0.5,1.0\nb,3,0.5,1.0\n", "'n' does not seem to be a dimension"),
        ("the 9120 0.5 0.25\nof 4310 0.75 1.5\n", "a count before each vector"),
        ("the,9120,0.5,0.25\nof,4310,0.75,1.5\n", "a count before each vector"),
        ("710:-1.19 0.4 0.2\n711:0.5 0.1 0.3\n", "'710:-1.19'.*one delimiter"),
        ("tea\t0.5,0.25,1.5\nice\t1.5,0.75,2.5\n", "one delimiter"),
        ("tea 0.5,0.25,1.5\n", "one delimiter"),
        ("tea,0.5 0.25 1.5\nice,1.5 0.75 2.5\n", "one delimiter"),
        ("tea: 0.5 0.25\nice: 1.5 0.75\n", "words alone"),
        ("b'tea' 0.5 0.25\nb'ice' 1.5 0.75\n", "words alone"),
        ("0 tea 0.5 0.25\n1 ice 1.5 0.75\n", "words alone"),
        ('2 2\n"tea" 0.5 0.25\n"ice" 1.5 0.75\n', "words alone.*format='word2vec'"),
        (",0,1\na,0.5,1\nb,1,2\nc,1,2\nd,,2\n", "line 5: '' is not a finite"),
        (",0,1\na,0.5,1\nb,1,2\nc,1e39,2\n", "line 4: '1e39'"),
        (",0,1\na,0.5,1\nb,1,2\nc,1\n", "line 4: has 2 cells"),
        ("0.5,1.5\n-0.25,2\n", "numbers with no words.*format='table'"),
        ("0,1\n0.5,1.5\n-0.25,2\n", "numbers with no words"),
        ("the 12\nof 7\n", "vocab.txt.*format='glove'"),
        ("0 12\nthe 9\nof 7\n", "vocab.txt"),
        ((DATA / "stanford" / "vectors.bin").read_bytes(), "Stanford's vectors.bin"),
        ((DATA / "stanford" / "default.bin").read_bytes(), "co-occurrence records"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_files_that_are_refused_by_name(folder, text, message):
    with pytest.raises(FormatError, match=message):
        load(text)


def test_the_projectors_files_load_only_on_request(folder):
    export_projector(WordVectors(WORDS, MATRIX, counts=range(len(WORDS))), ".")
    with pytest.raises(FormatError, match="Projector"):
        load_vectors("vectors.tsv")
    with pytest.raises(FormatError, match="counts"):
        load_vectors("metadata.tsv")
    np.testing.assert_array_equal(load_vectors("vectors.tsv", format="glove").vectors, MATRIX[:, 1:])
    assert load("the 12\nof 7\n", format="glove")["of"].tolist() == [7]


@pytest.mark.parametrize("binary", [False, True])
def test_words_that_are_or_hold_tabs(folder, binary):
    from gensim.models import KeyedVectors

    theirs = KeyedVectors(4)
    theirs.add_vectors(["\t", "a", "a\tb", "\t\t"], MATRIX[:4])
    theirs.save_word2vec_format("v", binary=binary)
    ours = load_vectors("v")
    assert ours.index_to_key == theirs.index_to_key
    np.testing.assert_array_equal(ours.vectors, MATRIX[:4])


@pytest.mark.parametrize("dtype", ["float16", "float64"])
@pytest.mark.parametrize("end", [b"", b"\n"])
@pytest.mark.parametrize(("size", "dim"), [(3, 4), (100, 50)])
def test_binary_with_other_floats(folder, rng, dtype, end, size, dim):
    rows = [b"w%d %b%b" % (n, rng.normal(size=dim).astype(dtype).tobytes(), end) for n in range(size)]
    with pytest.raises(FormatError, match=dtype):
        load(b"%d %d\n" % (size, dim) + b"".join(rows), limit=1)


def test_a_row_of_totals_is_no_word(folder):
    table = "word,x,y\ntea,0.5,0.25\ncup,1.5,-1.0\n"
    assert load(table + "total,0.5,0.75\n").index_to_key == ["tea", "cup", "total"]
    with pytest.raises(FormatError, match="row of totals"):
        load(table + "Total,2.0,-0.75\n")
    with pytest.raises(FormatError, match="row of totals"):  # whose sums take in the header
        load(",0,1\ntea,0.5,0.25\ncup,1.5,-1.0\nTotal,2.0,0.25\n")
