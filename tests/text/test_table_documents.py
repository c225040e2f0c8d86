"""Tables that could be read in more than one way, and the ways to choose their text."""

import csv
import datetime
import io
import json
import pickle
from pathlib import Path

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from document_files import as_csv, as_jsonl, as_parquet, as_zip, container, words_of, write
from hypothesis import given
from hypothesis import strategies as st
from support import run

from glovec import Documents, FormatError, GlovecWarning, Index
from glovec._text.documents import reader_of
from glovec._text.parts import split_files
from glovec._upgrades.documents import older_listings

POSTS = [{"id": 1, "title": "red", "body": "apple pie"}, {"id": 2, "title": "green", "body": "tea"}]
ROWS = [list(POSTS[0]), *(list(post.values()) for post in POSTS)]
NESTED = [
    {"post": {"text": post["body"], "by": {"id": post["id"]}}, "title": post["title"]} for post in POSTS
]
WIDE = [["text", *(f"embedding_{n}" for n in range(384))], ["red pie", *[0.123456789] * 384]]
BY_POSITION = {"column": 0, "header": False}


def read(content, **keywords):
    return list(Documents(write("table.csv", content), **{"column": "text"} | keywords))


def as_workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(sink := io.BytesIO())
    return sink.getvalue()


DIALECTS = {
    "title": ("Text\nid,text\n1,a\n2,b\n", {}, ["a", "b"]),
    "padded title": ("Text,,\nid,text,n\n1,a,\n2,b,\n", {}, ["a", "b"]),
    "title of one column": ("Report\ntext\na\n", {}, ["a"]),
    "title by position": ("Report,\nn,text\n1,a\n", {"column": 1}, ["a"]),
    "notes": ("Made,in May\n\nid,text\n1,a\n2,b\n", {}, ["a", "b"]),
    "two headers": ("Post,,Score\nid,text,n\n1,a,5\n", {}, ["a"]),
    "a cell that repeats the name": (",text\n0,text\n1,b\n", {}, ["text", "b"]),
    "wide": (as_csv(WIDE), {}, ["red pie"]),
    "wide by position": (
        as_csv([WIDE[1][::-1]] * 2),
        {"column": 384, "header": False},
        ["red pie"] * 2,
    ),
    "long first row": (as_csv([["a " * 3000, 1], ["b", 2]]), BY_POSITION, ["a " * 3000, "b"]),
    "quoted semicolons": ('"Tom &amp; Jerry",1\n"R&amp;D",2\n', BY_POSITION, ["Tom &amp; Jerry", "R&amp;D"]),
    "quoted semicolons last": ('1,"a; b"\n2,"c; d"\n', {"column": 1, "header": False}, ["a; b", "c; d"]),
    "one column with a comma": ("a, b\nc\nd\n", BY_POSITION, ["a, b", "c", "d"]),
    "a tab in a cell": ('n\ttext\n1\t"see\nlog:\nerror\t42"\n2\tb\n', {}, ["see\nlog:\nerror\t42", "b"]),
    "a blank line under the header": ("type,text\n\ntext,a\ntext,b\n", {}, ["a", "b"]),
    "double spaced, with the name in a cell": ("type,text\r\r\ntext,a\r\r\ntext,b\r\r\n", {}, ["a", "b"]),
    "sep line": ("sep=;\nid;text\n1;a, b\n", {"column": 1}, ["a, b"]),
    "empty rows at the end": ("id,text\n1,a\n,\n,\n", {}, ["a"]),
    "a note at the end": ("id,text\n1,a\n2,b\nExported in May\n", {}, ["a", "b"]),
    "a longer row": ("a\t1\nb\t2\tnote\nc\t3\nd\t4\n", BY_POSITION, ["a", "b", "c", "d"]),
    "double spaced": ("text\r\r\na\r\r\nb\r\r\n", {}, ["a", "b"]),
    "one column that repeats its name": ("text\na; text\nb\n", {}, ["a; text", "b"]),
    "escapes": ('id,text\n1,"say \\"hi\\""\n2,a\\, b\n', {"escape": "\\"}, ['say "hi"', "a, b"]),
    "another separator": ("id~text\n1~a, b\n", {"separator": "~"}, ["a, b"]),
    "no separator": ("a, b\nc, d\n", {**BY_POSITION, "separator": ""}, ["a, b", "c, d"]),
    "plain quotes": ('id,text\n1,"a" b\n', {"quoted": False}, ['"a" b']),
    "a comma in a name": ('"a,b",a,b\nc,d,e\n', {"column": "a,b"}, ["c"]),
}


@pytest.mark.parametrize("name", DIALECTS)
def test_dialects(folder, name):
    content, keywords, texts = DIALECTS[name]
    assert read(content, **keywords) == texts


def test_a_cell_is_not_taken_for_the_header(folder):
    with pytest.raises(FormatError, match="no column 'text'; it has 'id', 'type', 'body'"):
        read("id,type,body\n1,text,red pie\n2,image,a.png\n")


@pytest.mark.parametrize(
    ("content", "argument"), [('id,text\n1,"say \\"hi\\""\n', "escape="), ("id~text\n1~a\n", "separator=")]
)
def test_a_refusal_names_the_way_on(folder, content, argument):
    with pytest.raises(FormatError, match=argument):
        read(content)


@pytest.mark.parametrize(
    ("content", "keywords", "argument", "texts"),
    [
        ("a;b,c\nd;e,f\n", BY_POSITION, "separator", {";": ["a", "d"], ",": ["a;b", "d;e"]}),
        ("text\na,b\nc,d\n", {"column": 0}, "separator", {"": ["a,b", "c,d"], ",": ["c"]}),
        ('n\ttext\n1\t"a\n2\tb"\n', {}, "quoted", {False: ['"a', 'b"'], True: ["a\n2\tb"]}),
        ('n\ttext\n1\t"a\nb\t2"\n', {}, "quoted", {True: ["a\nb\t2"], False: ['"a', '2"']}),
        ('n\ttext\nx\t"a\ny\tb"\n', {}, "quoted", {True: ["a\ny\tb"], False: ['"a', 'b"']}),
    ],
)
def test_two_readings_are_refused_and_an_argument_decides(folder, content, keywords, argument, texts):
    with pytest.raises(FormatError, match=f"{argument}="):
        read(content, **keywords)
    for value, expected in texts.items():
        assert read(content, **keywords, **{argument: value}) == expected


def test_a_position_does_not_choose_between_two_headers(folder):
    with pytest.raises(FormatError, match=r"line 1: .*name the column"):
        read("Post,,Score\nid,text,n\n1,a,5\n", column=1)


def test_a_quote_far_down_a_tsv_file_is_text(folder):
    texts = ["a"] * 200 + ['"open', "b", '"c" d']
    assert read("n\ttext\n" + "".join(f"1\t{text}\n" for text in texts)) == texts


def test_a_lone_null_of_polars_keeps_its_row(folder):
    with pytest.warns(GlovecWarning, match="missing .* 1 of 3"):
        assert read(pl.DataFrame({"text": ["first", None, "third"]}).write_csv()) == ["first", "", "third"]
    assert read("text\nfirst\n\n\n") == ["first"]


def test_the_limit_of_the_csv_module_is_left_alone(folder):
    before = csv.field_size_limit()
    assert read("n,text\n1," + "a " * before) == ["a " * before]
    assert csv.field_size_limit() == before


@pytest.mark.parametrize(
    "source",
    [
        lambda: write("t.csv", as_csv(ROWS)),
        lambda: write("t.jsonl", as_jsonl(POSTS)),
        lambda: write("t.json", json.dumps(POSTS, indent=2)),
        lambda: write("t.json", "\n".join(json.dumps(post, indent=2) for post in POSTS)),
        lambda: write("t.parquet", as_parquet(pa.Table.from_pylist(POSTS))),
        lambda: write("t.xlsx", as_workbook(notes=[["none"]], posts=[["Posts"], [], *ROWS], hidden=ROWS)),
        lambda: write("t.zip", as_zip({"t.xlsx": as_workbook(posts=ROWS)})),
        lambda: pd.DataFrame(POSTS),
        lambda: POSTS,
    ],
)
def test_columns_are_joined_in_the_order_given(folder, source):
    for column in ["body", "title"], "body,title":
        items = Documents(source(), column=column, id_column="id").items()
        assert [(int(id), text) for id, text in items] == [(1, "apple pie red"), (2, "tea green")]
    with pytest.raises(FormatError, match="no column 'tag'"):
        list(Documents(source(), column=["tag", "body"]))


def test_a_joined_document_is_missing_only_if_all_its_cells_are(folder):
    with pytest.warns(GlovecWarning, match="missing .* 1 of 3"):
        assert read("n,a,b\n1,,x\n2,,\n3,y,\n", column=["a", "b"]) == ["x", "", "y"]
    assert list(Documents([{"a": ["x"], "b": ["y z"]}], column=["a", "b"])) == [["x", "y z"]]


@pytest.mark.parametrize(
    "source",
    [
        lambda: write("t.jsonl", as_jsonl(NESTED)),
        lambda: write("t.parquet", as_parquet(pa.Table.from_pylist(NESTED))),
        lambda: pl.DataFrame(NESTED),
        lambda: pd.json_normalize(NESTED),
        lambda: NESTED,
    ],
)
def test_a_dot_reaches_into_nested_records(folder, source):
    documents = Documents(source(), column=["title", "post.text"], id_column="post.by.id")
    assert list(documents.items()) == [(1, "red apple pie"), (2, "green tea")]
    with pytest.raises(FormatError, match=r"no column 'post\.body'; it has .*'post\.text'"):
        list(Documents(source(), column="post.body"))


@given(
    st.lists(st.text(st.characters(codec="utf-8"), min_size=1)),
    st.sampled_from([None, 1]),
    st.integers(4, 40),
)
def test_a_json_array_may_be_cut_into_blocks_anywhere(folder, texts, indent, block):
    records = [{"text": text, "more": [1.5e-7, None, False]} for text in texts]
    path = write("t.json", json.dumps(records, indent=indent, ensure_ascii=bool(indent)))
    pieces = reader_of(Documents(path, column="text", unit="line")).pieces(block)
    assert [text for rows in pieces for text in rows.documents] == texts


def test_a_workbook(folder):
    rows = [["text"], [42], [0], [datetime.date(2024, 5, 1)]]
    path = write("t.xlsx", as_workbook(a=rows, b=[["n", "text"], [1, "pie"]]))
    assert list(Documents(path, column="text")) == ["42", "0", "2024-05-01", "pie"]
    assert list(Documents(path, column="text", sheet="b").items()) == [("t.xlsx/b:2", "pie")]
    with pytest.raises(FormatError, match=r"no sheet 'c'; it has .*'a', 'b'"):
        list(Documents(path, column="text", sheet="c"))
    with pytest.raises(FormatError, match="cannot be read as a workbook"):
        list(Documents(write("t.xlsx", as_zip({"[Content_Types].xml": ""})), column="text"))


def test_a_cluster_does_not_cut_what_must_be_read_whole(folder):
    write("all/a.json", json.dumps(POSTS * 50, indent=1))
    write("all/b.xlsx", as_workbook(posts=ROWS))
    parts = split_files(reader_of(Documents("all", column="title")).files, 7)
    assert [text for part in parts for text in reader_of(part)] == ["red", "green"] * 51


def test_a_number_in_a_column_is_its_text():
    frame = pd.DataFrame({"text": ["red pie", 3.5]})
    assert words_of(frame["text"]) == words_of(frame) == {"red", "pie", "3.5"}


def test_a_spark_folder_has_the_rows_that_pyarrow_reads(folder):
    part = as_parquet({"id": [b"doc-1", b"\xff\x00"], "text": ["a", "b"]})
    for name in "part-0.parquet", "_temporary/0/part-0.parquet", "_copy/part-0.parquet":
        write(f"out/{name}", part)
    write("out/_SUCCESS", "")
    assert list(Documents("out", column="text", id_column="id").items()) == [("doc-1", "a"), ("ff00", "b")]


@pytest.mark.parametrize(
    "flags",
    [
        ["--column", "title", "--column", "body", "--pattern", "a.*", "--pattern", "b.*"],
        ["--column", "title,body", "--pattern", "a.*,b.*"],
    ],
)
def test_flags_may_be_repeated_or_hold_commas(folder, flags):
    for name, post in zip("abc", [*POSTS, POSTS[0]], strict=True):
        write(f"posts/{name}.csv", as_csv([list(post), post.values()]))
    run("index", "posts", "-o", "posts.safetensors", *flags)
    index = Index.load("posts.safetensors")
    assert [index.document(row)[1] for row in range(len(index))] == ["red apple pie", "green tea"]


@pytest.mark.parametrize(
    ("files", "keywords", "listed", "unit"),
    [
        ({f"{n}.txt": "a" for n in range(10)}, {}, [f"{n}.txt" for n in range(10)], "file"),
        ({"a.txt": "a", "b.txt": "b"}, {}, ["a.txt", "b.txt"], "auto"),
        ({"a.md": "a", "b.txt": "b"}, {"unit": "section"}, ["a.md"], "section"),
        ({"a.csv": "text", "part-1": "text"}, {"column": "text"}, ["a.csv"], "auto"),
    ],
)
def test_an_earlier_checkpoint_hashed_other_files(folder, files, keywords, listed, unit):
    listings = older_listings(reader_of(Documents(container("notes", files), **keywords)).files)
    found = [[(Path(file.path).name, file.options.unit) for file in one] for one in listings]
    assert [(name, unit) for name in listed] in found


def test_an_earlier_pickle_and_checkpoint_lack_the_newer_settings():
    documents = Documents(POSTS, column="body", id_column="id")
    for name in "separator", "escape", "quoted", "sheet":
        delattr(documents, name)
    assert list(pickle.loads(pickle.dumps(documents))) == ["apple pie", "tea"]
    assert json.dumps(reader_of(documents).options.fingerprint()) == (
        '{"column": "body", "id_column": null, "pattern": null, "unit": "auto", "header": true, '
        '"encoding": "utf-8-sig", "errors": "strict"}'
    )


def test_a_subclass_of_str_names_a_column(folder):
    class Name(str):
        pass

    path = write("t.csv", "Report,May\n\nid,text,n\n1,red pie,2\n2,hot tea,3\n")
    assert list(Documents(path, column=Name("text"))) == ["red pie", "hot tea"]
