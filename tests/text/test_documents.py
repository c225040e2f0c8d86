import collections
import csv
import glob
import gzip
import json
import os
import pickle
import pickletools
import tarfile
import warnings
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from document_files import (
    CONTAINERS,
    as_csv,
    as_jsonl,
    as_parquet,
    as_tar,
    as_zip,
    as_zstd,
    container,
    words_of,
    write,
)
from hypothesis import given
from hypothesis import strategies as st
from support import cells_of, count_all, naive_counts, python

from glovec import Documents, FormatError, GloVe, GlovecWarning, Vocabulary
from glovec._text.documents import reader_of, sentences_of
from glovec._text.parts import split_files

TEXTS = ["red apple, pie", 'the "café" is; red', "two\nlines of pie", "apple\tpie"]
TABLE = {"id": [11, 12, 13, 14], "text": TEXTS, "label": ["a", "b", "a", "b"]}
RECORDS = [dict(zip(TABLE, row, strict=True)) for row in zip(*TABLE.values(), strict=True)]


ROWS = [list(TABLE), *(list(record.values()) for record in RECORDS)]
FILES = {
    "plain.csv": as_csv(ROWS),
    "excel.csv": b"\xef\xbb\xbfsep=;\r\n" + as_csv(ROWS, delimiter=";"),
    "titled.csv": b"Tickets of May\n\n" + as_csv(ROWS, quoting=csv.QUOTE_ALL, lineterminator="\r") + b"\n\n",
    "joined.csv": as_csv(ROWS[:3]) + as_csv([ROWS[0], *ROWS[3:]]),
    "capitals.tsv": as_csv([["ID", " Text ", "Label"], *ROWS[1:]], delimiter="\t"),
    "packed.csv.gz": gzip.compress(as_csv(ROWS)),
    "escaped.jsonl": as_jsonl(RECORDS),
    "windows.jsonl": b"\xef\xbb\xbf\r\n" + as_jsonl(RECORDS).replace(b"\n", b"\r\n\r\n"),
    "no-suffix": gzip.compress(as_jsonl(RECORDS)),
    "groups.parquet": as_parquet(TABLE, row_group_size=3),
    "mixed.zip": as_zip({"b/2.jsonl": as_jsonl(RECORDS[2:]), "a.csv": as_csv(ROWS[:3]), "README": "Tickets"}),
    "mixed.tgz": gzip.compress(
        as_tar({"b/2.jsonl": as_jsonl(RECORDS[2:]), "a.csv": as_csv(ROWS[:3]), "README": "Tickets"})
    ),
    "packed.jsonl.zst": as_zstd(as_jsonl(RECORDS)),
}


@pytest.mark.parametrize("name", FILES)
def test_every_file_gives_the_same_documents_ids_and_counts(folder, name):
    documents = Documents(write(name, FILES[name]), column="text", id_column="id")
    assert list(documents) == TEXTS
    assert [(int(id), text) for id, text in documents.items()] == list(zip(TABLE["id"], TEXTS, strict=True))
    tokens = [text.split() for text in TEXTS]
    assert cells_of(count_all(documents, tokenizer="whitespace")) == pytest.approx(
        naive_counts(tokens, words_of(tokens), 10)
    )


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame(TABLE, index=[9, 3, 5, 1]),
        pl.DataFrame(TABLE),
        pl.LazyFrame(TABLE),
        pa.table(TABLE),
        TABLE,
        RECORDS,
        list(pd.DataFrame(TABLE).itertuples()),
    ],
    ids=lambda table: type(table).__name__,
)
def test_tables_in_memory(table):
    assert list(Documents(table, column="text", id_column="id").items()) == [
        (record["id"], record["text"]) for record in RECORDS
    ]
    with pytest.raises(FormatError, match=r"no column 'body'; it has .*'id', 'text', 'label'"):
        list(Documents(table, column="body"))


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0\t"), min_size=1), min_size=1))
def test_any_text_survives_any_table(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "any.table"
    rows = [["id", "text"], *enumerate(texts)]
    for content in *(as_csv(rows, delimiter=one) for one in ",;\t"), as_jsonl({"text": one} for one in texts):
        with warnings.catch_warnings(action="ignore"):
            assert list(Documents(write(path, content), column="text")) == texts


@pytest.mark.parametrize(
    ("content", "keywords", "texts"),
    [
        ('n\ttext\n1\t"open a\n2\tsay "b" c\n3\t"d" e\n', {}, ['"open a', 'say "b" c', '"d" e']),
        ('n\ttext\n1\t"a\nb ""c"" d"\n', {}, ['a\nb "c" d']),
        ('n\ttext\n1\t"open a\n2\tclosed"\n3\t5" disk', {}, ['"open a', 'closed"', '5" disk']),
        ('text\nred, ripe\n"a, ""b"""\n', {}, ["red, ripe", 'a, "b"']),
        ('n, text\n1, "a, b"\n', {}, ["a, b"]),
        ("ham\tred, ripe\nspam\tgreen, sour\n", {"column": 1, "header": False}, ["red, ripe", "green, sour"]),
        ("n,text\n1," + "long " * 40_000 + "\n", {}, ["long " * 40_000]),
    ],
    ids=["unquoted", "quoted", "quotes that pair up", "one column", "padded", "no header", "long cell"],
)
def test_dialects(folder, content, keywords, texts):
    assert list(Documents(write("table.txt", content), **{"column": "text"} | keywords)) == texts


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,text\n1,a\n2,red, ripe\n", "line 3: has 3 cells"),
        ('id,text\n1,"a\nb"\n2,"open\n3,c\n', "line 4: has a stray quote"),
        ("id,body\n1,a\n", "no column 'text'; it has 'id', 'body'"),
        ("text,text\na,b\n", "2 columns named 'text'"),
        ('{"text": "a"}\n{"text": "b\n', "line 2: is not JSON"),
        ('{"text": "a"}\n["b"]', "line 2: is not a JSON object"),
        ('[{"text": "a"}, "b"]', "row 2: is not a JSON object"),
        ('[{"text": "a"}, {"text": "b"}', "row 3: .*cut short"),
        ('[{"text": "a"}, {"text": b}]', "row 2: is not JSON"),
        ('{"body": "a"}\n', "no column 'text'; it has 'body'"),
        ('{"text": "a"}\n{"text": [["b"]]}\n', ":2: does not hold text"),
        ('{"text": "\\ud83d"}\n', "line 1: .*errors='replace'"),
        (FILES["groups.parquet"][:-9], "Parquet"),
        (FILES["mixed.zip"][:-30], "cannot be unpacked"),
    ],
    ids=lambda value: repr(value[:20]) if isinstance(value, str) else "binary",  # a zip holds the time
)
def test_bad_tables_name_the_place_and_the_cause(folder, content, message):
    with pytest.raises(FormatError, match=message):
        list(Documents(write("table", content), column="text"))


def test_a_short_row_warns(folder):
    path = write("t.csv", "text,n,note\nred,1\napple,2,x\n")
    with pytest.warns(GlovecWarning, match="line 2: .* 2 cells where the first row has 3"):
        assert list(Documents(path, column="text")) == ["red", "apple"]


@pytest.mark.parametrize(
    "source",
    [
        lambda: ["a b", None, float("nan"), "c"],
        lambda: iter(["a b", pd.NA, np.float32("nan"), "c"]),
        lambda: pd.Series(["a b", None, None, "c"], dtype="string"),
        lambda: pl.Series(["a b", None, None, "c"]),
        lambda: pa.chunked_array([["a b", None], [None, "c"]]),
        lambda: Documents(write("t.csv", "n,text\n1,a b\n2,\n3,\n4,c\n"), column="text"),
        lambda: Documents(write("t.jsonl", '{"text":"a b"}\n{"text":null}\n{}\n{"text":"c"}'), column="text"),
        lambda: write("t.parquet", as_parquet({"text": ["a b", None, None, "c"]})),
    ],
)
def test_a_missing_value_keeps_its_row_with_one_warning(folder, source):
    with pytest.warns(GlovecWarning, match="missing .* in 2 of 4 rows") as caught:
        assert list(reader_of(source())) == ["a b", "", "", "c"]
    assert len(caught) == 1
    with pytest.warns(GlovecWarning, match="missing"):
        assert words_of(source()) == {"a", "b", "c"}


@pytest.mark.parametrize("kind", CONTAINERS)
def test_folders_and_archives_go_by_name_less_hidden_files(folder, kind):
    files = {
        "b.txt": "c\n\nd\ne\n",
        "a/z.md": "b",
        "a/.git/x": "no",
        "a.txt": "",
        "__MACOSX/b": "no",
        "Z": "a\n\na",
    }
    source = container(kind, files)

    def read(**keywords):
        items = Documents(source, **keywords).items()
        return [(Path(id).relative_to(source).as_posix(), text) for id, text in items]

    assert read() == [
        ("Z:1", "a"),
        ("Z:3", "a"),
        ("a/z.md:1", "b"),
        ("b.txt:1", "c"),
        ("b.txt:3", "d"),
        ("b.txt:4", "e"),
    ]
    assert read(pattern="*.txt", unit="paragraph") == [("b.txt:1", "c"), ("b.txt:3", "d\ne")]
    assert read(pattern="**/*.txt", unit="file") == [("a.txt", ""), ("b.txt", "c\n\nd\ne")]
    assert read(pattern="a/*") == [("a/z.md", "b")]
    assert words_of(str(source)) == set("abcde")
    assert set(cells_of(count_all(Documents(source, unit="paragraph")))) == {("d", "e"), ("e", "d")}
    with pytest.raises(FormatError, match="no file that matches"):
        read(pattern="*.csv")


@pytest.mark.parametrize("count", [2, 8, 9, 250])
@pytest.mark.parametrize("kind", CONTAINERS)
def test_a_folder_of_one_line_files_has_a_document_in_each(folder, kind, count):
    texts = ["red\napple", "", *(f"pie {number}" for number in range(count))]
    files = {f"{number:03}.txt": f"{text}\n" for number, text in enumerate(texts)}
    source = container(kind, files)
    assert list(Documents(source)) == texts
    assert cells_of(count_all(source)) == cells_of(count_all(texts))
    assert list(Documents(source, unit="line")) == ["red", "apple", *texts[2:]]


def test_a_folder_of_compressed_shards_is_read_by_line(folder):
    for number in range(10):
        write(f"shards/{number}.gz", gzip.compress(b"a\nb\n"))
    assert list(Documents("shards")) == ["a", "b"] * 10


@pytest.mark.skipif(os.name == "nt", reason="links need privileges")
def test_links_are_followed_once(folder):
    write("elsewhere/a.txt", "a")
    Path("notes").mkdir()
    for name, target in {"linked": "../elsewhere", "loop": ".", "broken": "nothing"}.items():
        Path("notes", name).symlink_to(target)
    assert list(Documents("notes")) == ["a"]


def test_one_column_is_read_and_more_are_refused(folder):
    frame, texts = pd.DataFrame(TABLE, index=[9, 3, 5, 1]), set(" ".join(TEXTS).split())
    frame[["text"]].to_parquet("one.parquet")
    one = frame[["text"]]
    for source in one, one.to_numpy(), pl.DataFrame(TABLE)[["text"]], one.to_dict("records"), "one.parquet":
        assert words_of(source) == texts
    with pytest.raises(TypeError, match="whole table"):
        words_of([one, one])
    for source in frame, pa.table(TABLE), RECORDS, write("all.parquet", FILES["groups.parquet"]):
        with pytest.raises((TypeError, ValueError), match=r"'id', 'text', 'label'.*Documents"):
            words_of(source)


@pytest.mark.parametrize(
    ("source", "advice"),
    [
        (lambda: write("t.csv", FILES["plain.csv"]), "'id', 'text', 'label'.*--column"),
        (lambda: write("t", FILES["escaped.jsonl"]), "'id', 'text', 'label'.*--column"),
        (lambda: write("t", "text;n\n" + "a b c d e f g h;1\n" * 3), "'text', 'n'.*--column"),
        (lambda: write("t.txt", "['red', 'pie']\n['tea']\n"), "printed lists"),
        (lambda: ['["red", "pie"]'], "printed lists"),
        (lambda: ["['red' 'pie']", "[50, 172]"], "printed lists"),
        (lambda: ["may.txt", "june.txt"], "names of files"),
        (lambda: glob.glob(str(write("notes/a.txt", "a").with_name("*.txt"))), r"names of files.*Path\("),
        (lambda: [("7", "my card was stolen on the way home")], "a table's rows"),
        (lambda: [["The kettle leaks.", "It is new."], ["The lamp flickers."]], "lists of sentences"),
        (lambda: {"a": "red pie"}, r"dict.*\.values\(\)"),
        (lambda: [["the kettle leaks", "it is new"], ["the lamp flickers"]], "lists of sentences"),
        (lambda: [["我的银行卡昨天丢了", "请问怎么挂失呢谢谢"]], "lists of sentences"),
        (lambda: write("t.json", json.dumps(RECORDS, indent=2)), "'id', 'text', 'label'.*--column"),
        (lambda: write("notes/t.tsv", FILES["capitals.tsv"]).parent, "'Label'.*--column.*--pattern"),
        (lambda: Documents(write("t.csv", "n,text\n1,\"['a', 'b']\"\n"), column="text"), "printed lists"),
    ],
)
def test_what_is_not_the_text_is_refused_with_the_remedy(folder, source, advice):
    with pytest.raises((TypeError, ValueError), match=advice):
        Vocabulary.build(source(), min_count=1, tokenizer="words")


def test_text_is_taken_as_it_stands_on_request(folder):
    assert list(Documents(write("t.csv", "n,text\n1,a\n"), unit="line")) == ["n,text", "1,a"]
    for documents in ["t.csv"], ["['a', 'b']"], [["organic whole milk", "fresh red apples"]]:
        assert list(Documents(documents, unit="line")) == documents


def test_names_of_products_are_tokens():
    baskets = [["whole milk", "Bag of Organic Bananas"], ["WHITE HANGING HEART HOLDER", "new york"]]
    assert list(Documents(baskets)) == baskets


@pytest.mark.parametrize(
    "text", ["yes, it is so and so\n" * 9, "a\tb\tc\n" * 9, "[1] a note\n" * 9, "{a} b\n", "PAR1 is a gene\n"]
)
def test_plain_text_is_no_mistake(folder, text):
    assert list(Documents(write("t.txt", text))) == text.splitlines()


def test_other_formats_are_named(folder):
    np.save("a.npy", np.zeros(3))
    with tarfile.open("a.tar.gz", "w:gz") as archive:
        archive.add("a.npy")
    write("a.xlsx", as_zip({"[Content_Types].xml": "<Types/>"}))
    write("notes/a.png", b"\x89PNG\r\n")
    names = {
        "a.npy": "NumPy",
        "a.tar.gz": "a.npy: is a NumPy",
        "a.xlsx": "spreadsheet",
        "notes": "picture.*pattern",
    }
    for name, message in names.items():
        with pytest.raises(FormatError, match=message):
            words_of(name)


def test_a_bad_byte_has_a_way_on(folder):
    path = write("t.txt", b"a\ncaf\xe9\n")
    with pytest.raises(FormatError, match=r"line 2: .*'cp1252'.*errors='replace'"):
        words_of(path)
    assert words_of(Documents(path, errors="replace")) == {"a", "caf\ufffd"}
    assert words_of(Documents(path, encoding="latin-1")) == {"a", "café"}


@pytest.mark.parametrize(
    "kind", [list, np.array, pl.Series, lambda rows: [map(np.int64, row) for row in rows]]
)
def test_integer_ids_are_their_decimal_strings(kind):
    vocabulary = Vocabulary.build(kind([[10, 7], [7, -3]]), min_count=1)
    assert dict(zip(vocabulary.words, vocabulary.counts, strict=True)) == {"7": 2, "10": 1, "-3": 1}


def test_a_bag_of_words_is_still_its_keys():
    assert words_of([collections.Counter("aab"), {"c": 0.5}]) == set("abc")


def test_a_generator_may_reuse_its_record():
    def records():
        record = {}
        for record["text"] in TEXTS:
            yield record

    assert list(Documents(records(), column="text")) == TEXTS


def test_an_iterator_is_not_empty_the_second_time():
    documents = Documents(iter(RECORDS), column="text")
    assert list(documents) == TEXTS
    with pytest.raises(ValueError, match="read already"):
        list(documents)


def test_a_users_own_corpus_is_only_iterated():
    class Own:
        columns, dtype = ("title", "body"), str

        def __len__(self):
            return 1

        def __getitem__(self, index):
            raise NotImplementedError

        def __iter__(self):
            yield "red pie"

    assert words_of(Own()) == {"red", "pie"}


def test_a_pickle_names_no_private_module(folder):
    pickled = pickle.dumps(Documents(write("t.csv", FILES["plain.csv"]), column="text"))
    assert not [name for _, name, _ in pickletools.genops(pickled) if "glovec." in str(name)]
    assert list(pickle.loads(pickled)) == TEXTS
    assert repr(pickle.loads(pickled)) == "Documents('t.csv', column='text')"


def test_groups_keep_the_order_across_files(folder):
    paths = [write(f"{first}.txt", "".join(f"{n}\n" for n in range(first, first + 5))) for first in (0, 5)]
    groups = list(sentences_of([*paths, "10", ["11"]]).groups(4))
    assert groups == [["0", "1", "2", "3"], ["4", "5", "6", "7"], ["8", "9", "10", ["11"]]]


@pytest.mark.parametrize("count", [2, 7])
def test_a_clusters_parts_hold_each_document_once(folder, count):
    texts = [f"text\nnumber {n}" for n in range(300)]
    records = [{"text": text} for text in texts]
    write("all/a.csv", as_csv([["text"], *([text] for text in texts)]))
    write("all/b.jsonl", as_jsonl(records))
    write("all/c.parquet", as_parquet({"text": texts}, row_group_size=10))
    write("all/d.zip", as_zip({f"{n:03}.jsonl": as_jsonl(records[n : n + 10]) for n in range(0, 300, 10)}))
    write("all/e.tar", as_tar({f"{n:03}.jsonl": as_jsonl(records[n : n + 10]) for n in range(0, 300, 10)}))
    parts = pickle.loads(pickle.dumps(split_files(reader_of(Documents("all", column="text")).files, count)))
    assert len(parts) > count / 2
    assert [text for part in parts for text in reader_of(part)] == texts * 5


def test_a_table_trains_to_the_bits_of_its_text(folder, lines, corpus):
    table = Documents(write("t.parquet", as_parquet({"text": lines})))
    trained = [
        GloVe(dim=4, epochs=1, memory="2MB").fit(source).vectors_.vectors for source in (table, corpus)
    ]
    np.testing.assert_array_equal(*trained)


def test_a_member_of_a_zip_without_a_name(folder):
    with zipfile.ZipFile("notes.zip", "w") as archive, archive.open(zipfile.ZipInfo(""), "w") as member:
        member.write(b"red pie")
    assert list(Documents("notes.zip")) == ["red pie"]


def test_plain_text_needs_no_other_reader(folder):
    write("t.txt", "red pie\n" * 5)
    modules = python("import sys, glovec; glovec.Vocabulary.build('t.txt'); print(*sys.modules)").split()
    readers = "columns", "markup", "memory", "parquet", "records", "texts", "workbooks"
    assert "glovec._text.documents.files" in modules
    assert {f"glovec._text.documents.{reader}" for reader in readers}.isdisjoint(modules)


def test_web_addresses_are_text():
    addresses = ["https://example.com/a.html", "https://example.com/b.pdf"]
    assert list(Documents(addresses)) == addresses
