"""Corpora as they are published, and what else lies beside them."""

import bz2
import gzip
import io
import json
import lzma
import tempfile
import textwrap
import threading

import numpy as np
import openpyxl
import pyarrow as pa
import pytest
from document_files import CONTAINERS, as_jsonl, as_tar, as_zstd, container, words_of, write

from glovec import Documents, FormatError, GloVe, GlovecWarning, Vocabulary, WordVectors
from glovec._text.documents import reader_of
from glovec._text.parts import split_files

WIKI = (
    '<doc id="1" url="u?curid=1" title="Tea">\nTea\n\nTea &amp; milk.\n</doc>\n'
    '<doc id="2" url="u" title="Pie">\nPie\n\n</doc>\n'
)
CONLLU = """# sent_id = 1
# text = Don't go
1-2	Don't	_	_	_	_	_	_	_	_
1	Do	do	AUX	VBP	_	3	aux	_	_
2	n't	not	PART	RB	_	3	advmod	_	_
3	go	go	VERB	VB	_	0	root	_	_
3.1	there	there	ADV	RB	_	_	_	_	_

1	#	#	SYM	NN	_	0	root	_	_
"""
PUBLISHED = {
    "AA/wiki_00": (WIKI, ["Tea\n\nTea & milk.", "Pie"]),
    "en.conllu": (CONLLU, [["Do", "n't", "go"], ["#"]]),
    "treebank": (CONLLU, [["Do", "n't", "go"], ["#"]]),
    "ner.txt": (
        "-DOCSTART- -X- O\n\nEU NNP B-ORG\nrejects VBZ O\n\nPeter NNP B-PER\n",
        [["EU", "rejects"], ["Peter"]],
    ),
    "train.txt": ("__label__spam __label__ad buy tea\n__label__ham hello\n", ["buy tea", "hello"]),
    "last.txt": ("buy some more tea\t__label__spam\nhello __label__ham\n", ["buy some more tea", "hello"]),
}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("name", PUBLISHED)
def test_tags_and_labels_are_no_part_of_the_text(folder, name, line_end):
    content, documents = PUBLISHED[name]
    path = write(name, content.replace("\n", line_end))
    assert list(Documents(path)) == documents
    assert words_of(path) == words_of(documents)
    assert list(Documents(path, unit="line")) == content.splitlines()
    parts = split_files(reader_of(path).files, 4)
    assert [document for part in parts for document in reader_of(part)] == documents


@pytest.mark.parametrize("kind", CONTAINERS)
def test_every_shard_is_read_whatever_its_name(folder, kind):
    shard = {name: as_jsonl([{"text": name}]) for name in "abc"}
    beside = {
        "README.md": "# Data",
        "LICENSE": "MIT",
        "dataset_info.json": '{"features": {}}',
        "load.py": "pass",
    }
    files = {"a.jsonl": shard["a"], "b.jsonl.zst": as_zstd(shard["b"]), "part-00002": shard["c"], **beside}
    assert list(Documents(container(kind, files), column="text")) == ["a", "b", "c"]


def as_arrow():
    table, sink = pa.table({"text": ["a"]}), io.BytesIO()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue()


REFUSED = {
    "b.jsonl.lz4": (pa.compress(b"a", "lz4", asbytes=True), "LZ4.*lz4 -d"),
    "data-00000.arrow": (as_arrow(), "Arrow.*load_from_disk"),
    "pages-articles.xml.bz2": (bz2.compress(b'<mediawiki xmlns="x">\n<page>'), "wikiextractor"),
    "_delta_log/0.json": ('{"remove": {}}', "DeltaTable"),
    "b.csv": ("version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
}


@pytest.mark.parametrize("column", [None, "text"])
@pytest.mark.parametrize("kind", ["notes", "notes.zip"])
@pytest.mark.parametrize("name", REFUSED)
def test_data_that_cannot_be_read_is_refused_by_name(folder, name, kind, column):
    content, message = REFUSED[name]
    source = container(kind, {"a": "text\nred\n", name: content})
    with pytest.raises(FormatError, match=message):
        list(Documents(source, column=column))


@pytest.mark.parametrize("content", ["notes on the data\n", b"\x07\0\0\x01"])
def test_a_file_that_may_be_a_table_is_not_passed_over(folder, content):
    source = container("notes", {"a.csv": "n,text\n1,a\n", "other": content})
    with pytest.raises(FormatError, match=r"other.*pattern="):
        list(Documents(source, column="text"))
    assert list(Documents(source, column="text", pattern="*.csv")) == ["a"]


def test_a_damaged_tar_is_not_read_in_part(folder):
    whole = as_tar({"a.txt": "red\npie", "b.txt": "tea\ncup"})
    for damaged in whole[:1024], whole[:1024] + b"x" * 9 + whole[1033:]:
        with pytest.raises(FormatError, match="cut short or damaged"):
            list(Documents(write("t.tar", damaged)))


def test_files_without_headings_go_by_paragraph_among_sections(folder):
    files = {
        "a.md": "# Tea\nhot",
        "b.rst": "Pie\n===\n\nred",
        "c.txt": "one\ntwo",
        "d.css": "p {}",
        "NOTES": "x",
    }
    documents = Documents(container("notes", files), unit="section")
    assert list(documents) == ["x", "Tea\nhot", "Pie\n===", "red", "one\ntwo"]


def test_a_field_that_lists_sections_is_their_text(folder):
    sections = [["Tea", "It is a hot drink"], ["Pie"]]
    records = [
        {"texts": one, "parts": [{"body": text} for text in one], "tags": ["new york"]} for one in sections
    ]
    path = write("t.jsonl", as_jsonl(records))
    for column in "texts", "parts.body":
        assert list(Documents(path, column=column)) == ["Tea\nIt is a hot drink", "Pie"]
    assert list(Documents(path, column="tags")) == [["new york"]] * 2


@pytest.mark.parametrize("name", ["v.txt", "v.txt.gz", "v.vec", "v.bin", "v.safetensors"])
def test_vectors_in_the_corpus_folder_are_no_text(folder, name):
    write("notes/a.txt", "red pie\nhot tea\n")
    WordVectors(["cat", "dog"], [[1, 0.5, -2e-7], [0, 0.25, 3]]).save(f"notes/{name}")
    with pytest.warns(GlovecWarning, match=f"skipped 1 files .*{name}"):
        assert words_of("notes") == {"red", "pie", "hot", "tea"}


def test_a_vocabulary_in_the_corpus_folder_is_no_text(folder):
    write("notes/a.txt", "red pie\nred tea\nred hot tea\n")
    Vocabulary.build("notes", min_count=1).save("notes/words.txt")
    with pytest.warns(GlovecWarning, match="skipped 1 files .*words.txt, which is a vocabulary"):
        assert words_of("notes") == {"red", "pie", "hot", "tea"}
    assert "3" in words_of("notes/words.txt") & words_of(Documents("notes", unit="line"))


@pytest.mark.parametrize(
    "text", ["a 7\nb 9\nc 3\nd 1\n", "a 7\nb 7\nc 7\n", "Room 9\nFloor 3\nIt is cold\nhere\n"]
)
def test_other_lines_that_end_in_numbers_are_text(folder, text):
    assert list(Documents(write("notes/a.txt", text).parent)) == text.splitlines()


def test_no_part_of_a_wide_vector_file_is_text(folder):
    write("notes/a.txt", "red pie\nhot tea\n")
    WordVectors(list("abcdefgh"), np.full((8, 1000), 0.123456)).save("notes/v.txt")
    with pytest.warns(GlovecWarning, match="skipped 1 files"):
        parts = [list(reader_of(part)) for part in split_files(reader_of("notes").files, 4)]
    assert parts == [["red pie", "hot tea"]]


def test_a_stray_cell_does_not_break_the_budget(folder):
    book = openpyxl.Workbook()
    for text in ["text", *["red pie"] * 1000]:
        book.active.append([text])
    book.save("t.xlsx")
    assert Vocabulary.build(Documents("t.xlsx", column="text"), memory="200MB").counts.tolist() == [1000] * 2
    book.active["XFD2"] = "x"
    book.save("t.xlsx")
    with pytest.raises(MemoryError, match="column XFD"):
        Vocabulary.build(Documents("t.xlsx", column="text"), memory="200MB")


def test_wrapped_lines_are_told_from_documents(folder):
    article = "The flow over a wing was measured at several speeds, and the lift agrees with theory. " * 4
    source = container("notes", {f"{n}.txt": textwrap.fill(article, 60) for n in range(3)})
    with pytest.raises(FormatError, match=r"wrapped.*unit='paragraph'"):
        reader_of(source).refuse_wrapped_lines()
    reader_of(Documents(source, unit="line")).refuse_wrapped_lines()
    for line in "My card was lost on the way home.", "my card was lost on the way home", article.lower():
        reader_of(write("t.txt", f"{line}\n" * 20)).refuse_wrapped_lines()


@pytest.fixture
def shards(folder):
    """Their texts. Each is long enough to be unpacked on a thread of its own."""
    random = np.random.default_rng(0)
    packers = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zst": as_zstd, "txt": bytes}
    texts = []
    for number, (suffix, pack) in enumerate([*packers.items(), ("gz", gzip.compress)]):
        own = [random.bytes(100).hex() for _ in range(800)]
        write(
            f"shards/{number}.{suffix}",
            pack("".join(json.dumps({"text": one}) + "\n" for one in own).encode()),
        )
        texts += own
    return texts


def read_shards(threads, advance=None):
    reader = reader_of(Documents("shards", column="text"))
    for batch in reader.pieces(1 << 14, None, advance, threads=threads, memory=1 << 30):
        yield from batch.documents


@pytest.mark.parametrize("threads", [1, 2, 8])
def test_shards_keep_their_order_on_any_number_of_threads(shards, folder, threads):
    progress = []
    assert list(read_shards(threads, progress.append)) == shards
    assert sum(progress) == sum(path.stat().st_size for path in (folder / "shards").iterdir())


def test_a_damaged_shard_is_named_in_its_turn_and_no_thread_is_left(shards, folder):
    before = set(threading.enumerate())
    write("shards/1.bz2", (folder / "shards/1.bz2").read_bytes()[:-99])
    documents = read_shards(4)
    assert [next(documents) for _ in range(800)] == shards[:800]
    with pytest.raises(FormatError, match=r"1\.bz2: cannot be unpacked"):
        list(documents)
    for thread in set(threading.enumerate()) - before:
        thread.join(60)
        assert not thread.is_alive()


def test_a_compressed_tar_is_copied_into_temp_dir(folder, monkeypatch):
    archive = container("notes.tar.gz", {"a.txt": "Red pie, green tea.\n" * 5})
    monkeypatch.setattr(tempfile, "tempdir", str(folder / "absent"))
    assert set(Vocabulary.build(archive, temp_dir=folder).words) == {"red", "pie", "green", "tea"}
    assert set(GloVe(dim=2, temp_dir=folder).fit(archive).vectors_) == {"red", "pie", "green", "tea"}
