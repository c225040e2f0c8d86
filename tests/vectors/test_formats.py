import gzip
import os
import pickle
import re
import struct
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import safetensors.numpy
from hypothesis import example, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from glovec import FormatError, GlovecWarning, WordVectors, load_vectors
from glovec._vectors.formats import source, writers

SUFFIXES = [".txt", ".vec", ".bin", ".safetensors"]
CLEAN = {"the": [0.5, -1.25, 3.0], "cat": [0.001, 2.0, -0.0]}


def load(content, name="vectors", **keywords):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return load_vectors(name, **keywords)


def assert_holds(vectors, expected):
    assert vectors.index_to_key == list(expected)
    assert vectors.vectors.tobytes() == np.array(list(expected.values()), np.float32).tobytes()


def as_binary(rows, end=b"\n"):
    header = b"%d %d\n" % (len(rows), len(next(iter(rows.values()))))
    return header + b"".join(
        word.encode() + b" " + np.float32(row).tobytes() + end for word, row in rows.items()
    )


@pytest.mark.parametrize("header", ["", "2 3\n", "2\t3 \r\n"])
@pytest.mark.parametrize(
    "rows",
    [
        "the 0.5 -1.25 3\ncat 0.001 2 -0\n",
        "the 0.5 -1.25 3 \r\ncat 0.001 2 -0 \r\n\r\n",
        "\nthe\t0.5\t-1.25\t3\n \ncat\t0.001\t2\t-0",
        "the  +.5 -125E-2 3.\ncat 1e-3 0.2e+1   -0.00000000000000000000000000\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_text_as_users_save_it(folder, header, rows, encoding):
    keywords = {} if "8" in encoding[:5] and "utf" in encoding else {"encoding": encoding}
    assert_holds(load((header + rows).encode(encoding), **keywords), CLEAN)


@pytest.mark.parametrize("separator", [" ", "\t"])
def test_words_that_are_or_hold_spaces(folder, separator):
    words = [
        ". . .",
        "\xa0",
        "a\xa0b",
        "\x85",
        "\u3000",
        "a\u3000",
        "a",
        "at name@host.example",
        "3",
        " ",
        "nan",
    ]
    rows = {word: [i + 0.5, 1.0] for i, word in enumerate(words)}
    assert_holds(load("".join(separator.join([w, *map(str, r)]) + "\n" for w, r in rows.items())), rows)


def test_a_header_gives_the_width(folder):
    expected = {"Route 66": [0.75, -0.5], "Apollo 11": [0.25, 1.5]}
    assert_holds(load("2 2\nRoute 66 0.75 -0.5\nApollo 11 0.25 1.5\n"), expected)


@pytest.mark.parametrize("suffix", [*SUFFIXES[:3], ".csv"])
def test_rows_of_zeros_are_missing_words(folder, suffix):
    rows = {"<pad>": [0, 0], "rare": [0, -0.0], "cat": [0, 0.5], "rarer": [0, 0], "dog": [1, 2]}
    WordVectors(rows, list(rows.values())).save(f"v{suffix}")
    assert_holds(load_vectors(f"v{suffix}"), {word: rows[word] for word in ("<pad>", "cat", "dog")})


@pytest.mark.parametrize(("name", "delimiter"), [("v.csv", ","), ("v.TSV", "\t"), ("v.csv.gz", ",")])
def test_a_table_is_saved_as_its_name_says(folder, rng, name, delimiter):
    rows = dict(zip([",", '"', "a;b", "1,5", "7", "café"], rng.normal(size=(6, 3)), strict=True))
    WordVectors(rows, list(rows.values())).save(name)
    frame = pd.read_csv(name, sep=delimiter, index_col="word")
    assert_holds(WordVectors(frame.index, frame.to_numpy()), rows)
    assert_holds(load_vectors(name), rows)


@pytest.mark.parametrize(
    "name", ["v.npy", "v.pkl", "v.json.gz", "v.parquet", "v.zip", "v.tar.gz", "v.txt.lz4"]
)
def test_a_name_of_another_format_is_refused(folder, vectors, name):
    with pytest.raises(ValueError, match=r"does not write vectors as.*format="):
        vectors.save(name)
    assert not os.listdir()


def test_zstd_and_tar(folder):
    WordVectors(CLEAN, list(CLEAN.values())).save("v.zst")
    assert Path("v.zst").read_bytes().startswith(b"\x28\xb5\x2f\xfd")
    with tarfile.open("v.tar.gz", "w:gz") as archive:
        archive.add("v.zst", "glove/v.txt.zst")
    assert_holds(load_vectors("v.tar.gz"), CLEAN)
    assert_holds(load_vectors("v.tar.gz", member="glove/v.txt.zst"), CLEAN)


def test_a_short_last_number_needs_no_line_end(folder):
    expected = {"cat": [0.1234, 0.5678, 0.9012], "dog": [0.2345, 0.5432, 0.5]}
    assert_holds(load("cat 0.1234 0.5678 0.9012\ndog 0.2345 0.5432 0.5"), expected)


def test_a_repeated_word(folder):
    with pytest.warns(GlovecWarning, match="2 rows repeat") as caught:
        assert_holds(load("a 1 1\nb 2 2\na 3 3\nc 4 4\nb 5 5\n"), {"a": [1, 1], "b": [2, 2], "c": [4, 4]})
    assert len(caught) == 1


def test_stanfords_uncounted_last_row(folder):
    assert_holds(load("1 2\na 1 2\n<unk> 3 4\n"), {"a": [1, 2], "<unk>": [3, 4]})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a 1 2\nb 1", "line 2: expected a word and 2 numbers, but found 1"),
        ("a 1 2\n\nb 1 2 3\n", "line 3: .*found 3"),
        ("a 1 2\nb\t1\t2\t3\n", "line 2: .*found 3"),
        ("a 1 2\nb 1.5 2.5c 1 2\n", "line 2"),
        ("a 1 2\nb 1 x\n", "line 2: .*'x' is not a number"),
        ("a 1 2\nb nan 2\n", "line 2: 'nan'"),
        ("a 1 2\nb 1e39 2\n", "line 2: '1e39'"),
        ("1 2\na 0.1 nan\n", "line 2: 'nan'"),
        (f"a{' 0.12345' * 60}\nb{' 0.12345' * 59} 0.12", "line 2: .*cut short"),
        ("3 2\na 1.000 2.000\nb 1 2\n", "line 4: ends after 2 of the 3"),
        ("1 2\na 1 2\nb 1 2\n", "line 3: has more than"),
        ("2 3\na 1.0 2.0\nb 1.0 2.0\n", "line 2: .*3 numbers"),
        ("999999999999 300\na 1\n", "promises 999,999,999,999 rows"),
        ("1 999999999999\na 1\n", "dimensions"),
        (gzip.compress(b"999999999999 2\na 1 2\n", mtime=0), "ends after 1 of"),
        ("2 2\na 0.5 0.25\nb 0.5 0.25 1.5\n", "line 3: .*found 3"),
        ("2 2\na 1 2\nb 1 2 3\n", "line 3: .*found 3"),
        ('a 1 2\n"new york" 1 2\n', "line 2: .*format='table'"),
        ("a 0,5 1,5\n", "point for decimals"),
        ("x" * 10_001 + " 1 2\n", "line 1: .*10,000 bytes"),
        ("<!DOCTYPE html>\n<html>", "not a vector file: .*HTML"),
        (pickle.dumps(os.getcwd), "not a vector file: .*pickle"),
        ("a 1 2\n".encode("utf-16"), "encoding="),
        (as_binary(CLEAN)[:-3], "line 3: ends after 1 of the 2"),
        (as_binary(CLEAN) + b"dog", "goes on"),
        (as_binary({"a": [1, np.nan]}), "line 2: .*nan"),
        (safetensors.numpy.save({"x": np.zeros(2)}), "not one that glovec wrote"),
    ],
    ids=lambda value: repr(value[:30]),
)
def test_bad_files(folder, content, message):
    with pytest.raises(FormatError, match=f"^vectors.*{message}"):
        load(content)


@pytest.mark.parametrize("end", [b"\n", b""])
def test_binary_with_blanks_among_its_bytes(folder, end):
    rows = {
        "a": struct.unpack("<2f", b"\n \n\x3f \n \x40"),
        "é": struct.unpack("<2f", b"    \n\n\n\n"),
        "c": [1, 2],
    }
    assert_holds(load(as_binary(rows, end)), rows)


@pytest.mark.parametrize(
    "content", [b"a 1 2\n\xe4\xb8 3 4\n", b"1 2\n\xe4\xb8 " + np.float32([3, 4]).tobytes()]
)
def test_words_cut_inside_a_character(folder, content):
    with pytest.raises(FormatError, match=r"line 2: .*errors="):
        load(content)
    assert load(content, errors="replace")["\ufffd"].tolist() == [3, 4]


def test_zip_members(folder):
    with zipfile.ZipFile("v.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("50d.txt", "a 1 2\n")
    assert_holds(load_vectors("v.zip"), {"a": [1, 2]})
    with zipfile.ZipFile("v.zip", "a") as archive:
        archive.writestr("100d.bin", as_binary(CLEAN))
    with pytest.raises(FormatError, match=r"member=.*'100d.bin', '50d.txt'"):
        load_vectors("v.zip")
    assert_holds(load_vectors("v.zip", member="100d.bin"), CLEAN)


@pytest.mark.parametrize("suffix", [*SUFFIXES, ".txt.gz", ".vec.bz2", ".bin.xz"])
def test_limit_words_and_counts(folder, vectors, suffix, monkeypatch):
    monkeypatch.setattr(source, "BLOCK_BYTES", 5000)
    vectors.save(f"v{suffix}")
    Path(f"v{suffix}").rename("v")
    assert_holds(load_vectors("v"), {word: vectors[word] for word in vectors})
    assert (load_vectors("v").counts is None) == (suffix != ".safetensors")
    assert_holds(load_vectors("v", limit=70), {word: vectors[word] for word in vectors.index_to_key[:70]})
    Path("vocab.txt").write_text("c0 7\nother 1\n")
    some = load_vectors("v", words=["t7w40", "c0", "absent"], counts="vocab.txt")
    assert_holds(some, {"c0": vectors["c0"], "t7w40": vectors["t7w40"]})
    assert some.counts.tolist() == [7, 0]


def test_a_limit_stops_before_a_fault(folder):
    assert len(load("a 1 2\nb 1 2\nbroken\n", limit=2)) == 2


def test_the_native_file_is_mapped_safetensors(folder, vectors):
    vectors.save("v.safetensors")
    np.testing.assert_array_equal(safetensors.numpy.load_file("v.safetensors")["vectors"], vectors.vectors)
    loaded = load_vectors("v.safetensors")
    assert loaded.tokenizer == "whitespace" and loaded.counts.tolist() == vectors.counts.tolist()
    assert not loaded.vectors.flags.owndata and not loaded.vectors.flags.writeable
    with pytest.raises(FormatError, match="upgrade"):
        load(re.sub(rb'"version": "\d"', b'"version": "9"', Path("v.safetensors").read_bytes()))


def test_numbers_are_exact_and_short(folder, rng):
    values = rng.integers(2**32, size=200_000, dtype=np.uint32).view(np.float32)
    powers = np.concatenate([2.0 ** np.arange(-149, 128), 10.0 ** np.arange(-45, 39)]).astype(np.float32)
    edges = [
        powers,
        np.nextafter(powers, 0),
        np.nextafter(powers, np.inf),
        [np.finfo(np.float32).max, 0, -0.0],
    ]
    values = np.concatenate([values[np.isfinite(values)], *edges], dtype=np.float32)
    WordVectors([f"<{n}>" for n in range(len(values))], values[:, None]).save("v.txt")
    assert (
        np.float32([float(n) for n in Path("v.txt").read_text().split()[1::2]]).tobytes() == values.tobytes()
    )
    assert load_vectors("v.txt").vectors.tobytes() == values.tobytes()
    few = WordVectors(["a"], [[0.1, -2.5, 123.456, 1e-7, 0.00098765, 0.99999]])
    few.save("v.txt")
    assert Path("v.txt").read_text() == "a 0.1 -2.5 1.23456e+02 1.0e-07 0.00098765 0.99999\n"
    few.save("v.txt", digits=3)
    assert Path("v.txt").read_text() == "a 0.1 -2.5 1.23e+02 1.0e-07 0.000988 1.0\n"


@given(st.floats(-3e38, 3e38), st.sampled_from(["{!r}", "{:.3f}", "{:.12f}", "{:.25e}", "{:g}"]))
@example(11.0, "{:g}")  # one line is no column of counts
def test_numbers_are_read_as_python_reads_them(folder, value, style):
    written = style.format(value)
    assert_holds(load(f"a {written} 1.000000000000000000000\n"), {"a": [float(written), 1]})


WORDS = st.text(st.characters(codec="utf-8", exclude_characters=" \t\r\n\ufeff"), min_size=1)


@pytest.mark.parametrize("suffix", [*SUFFIXES, ".csv", ".tsv"])
@given(data=st.data())
def test_round_trips(folder, suffix, data):
    words = data.draw(
        st.lists(st.text() if suffix == ".safetensors" else WORDS, min_size=1, max_size=6, unique=True)
    )
    floats = st.floats(width=32, allow_nan=False, allow_infinity=False)
    matrix = data.draw(arrays(np.float32, (len(words), data.draw(st.integers(1, 5))), elements=floats))
    matrix[~matrix.any(axis=1)] = 1  # zeros would stand for a missing word
    WordVectors(words, matrix).save(f"v{suffix}")
    assert_holds(load_vectors(f"v{suffix}"), dict(zip(words, matrix, strict=True)))


@pytest.mark.filterwarnings("ignore::glovec.GlovecWarning")
@pytest.mark.parametrize("suffix", [*SUFFIXES, ".txt.gz", ".bin.xz"])
def test_cut_or_altered_files_never_crash(folder, suffix, rng):
    WordVectors(CLEAN, list(CLEAN.values()), counts=[5, 3]).save(f"v{suffix}")
    whole, refused = Path(f"v{suffix}").read_bytes(), 0
    for at in range(len(whole)):
        for content in (whole[:at], whole[:at] + rng.bytes(1) + whole[at + 1 :]):
            try:
                loaded = load(content)
            except FormatError:
                refused += 1
            else:
                assert loaded.vectors.shape == (len(loaded.key_to_index), loaded.vector_size)
                del loaded  # Windows cannot write to a file that is mapped
    assert refused > len(whole) / 4


@pytest.mark.parametrize("suffix", SUFFIXES[:3])
@pytest.mark.parametrize("word", ["a b", "a\nb", "", "a\tb"])
def test_words_that_a_format_cannot_hold(folder, suffix, word):
    with pytest.raises(ValueError, match="safetensors"):
        WordVectors(["fine", word], np.ones((2, 2))).save(f"v{suffix}")
    assert not os.listdir()


def test_an_interrupted_save_keeps_the_earlier_file(folder, vectors, monkeypatch):
    def interrupt(file, *arguments):
        file.write(b"half")
        raise KeyboardInterrupt

    Path("v.txt").write_text("earlier")
    monkeypatch.setattr(writers, "write_text", interrupt)
    with pytest.raises(KeyboardInterrupt):
        vectors.save("v.txt")
    assert os.listdir() == ["v.txt"] and Path("v.txt").read_text() == "earlier"
