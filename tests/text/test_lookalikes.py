"""Inputs that look like something else."""

import pandas as pd
import pytest
from document_files import words_of, write

from glovec import Documents, FormatError, GlovecWarning

pytestmark = pytest.mark.usefixtures("folder")


@pytest.mark.parametrize(
    "baskets",
    [
        [["extra virgin olive oil", "ground black pepper", "salt"], ["all purpose flour", "large eggs"]],
        [["The Lord of the Rings", "Gone with the Wind"], ["Raiders of the Lost Ark", "Back to the Future"]],
        [["natural language processing", "deep learning"], ["convolutional neural network"]],
        [["red phone case with strap", "a"], ["red phone case with strap", "b"]],
        [["苹果手机保护壳透明款", "茶"], ["苹果手机保护壳透明款", "水"]],
        [["Acme Inc.", "Tea Ltd."]],
    ],
)
def test_items_of_several_words_are_tokens(baskets):
    assert list(Documents(baskets)) == baskets
    assert list(Documents(pd.DataFrame({"items": baskets}), column="items")) == baskets


@pytest.mark.parametrize("texts", [["https://example.org/a.html", "https://example.org/b.pdf"], [".."]])
def test_urls_and_dots_are_no_file_names(texts):
    assert list(Documents(texts)) == texts


@pytest.mark.parametrize("name", ["baskets.txt", "baskets.csv"])
@pytest.mark.parametrize("delimiter", [",", ", ", "\t"])
def test_baskets_of_integers_between_delimiters(name, delimiter):
    path = write(name, "7\n50,172,9\n50,31\n".replace(",", delimiter))
    assert [basket.split() for basket in Documents(path)] == [["7"], ["50", "172", "9"], ["50", "31"]]
    assert words_of(path) == {"7", "50", "172", "9", "31"}


def test_integers_in_rows_of_one_width_are_a_table():
    with pytest.raises(FormatError, match=r"is a table.*header=False"):
        list(Documents(write("ratings.csv", "1,50,5\n1,172,3\n2,9,4\n")))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("1\tThe\tDT\tO\n2\tcat\tNN\tO\n\n#text=A\n1\tA\tDT\tO\n", [["The", "cat"], ["A"]]),
        ("1\tCD\tO\n#\t#\tO\ngoal\tNN\tO\n\n# # O\n2 CD O\n", [["1", "#", "goal"], ["#", "2"]]),
    ],
)
def test_conll_with_and_without_numbers(content, expected):
    assert list(Documents(write("a.conll", content))) == expected


def test_xml_needs_no_declaration():
    with pytest.raises(FormatError, match="XML"):
        list(Documents(write("a.xml", "<corpus>\n<s>tea</s>\n</corpus>\n")))


@pytest.mark.parametrize("table", ["text\nred pie\ntea\n", "text,id\nred pie,1\ntea,2\n"])
def test_a_markdown_fence_is_no_row(table):
    assert list(Documents(write("t.csv", f"```csv\n{table}```\n"), column="text")) == ["red pie", "tea"]


@pytest.mark.filterwarnings("ignore:.*filled up")
@pytest.mark.parametrize(
    "table", ["id,text\n1,my card\nis lost\n2,tea\n", "id,text,n\n1,my card\nis lost,x\n2,tea,y\n"]
)
def test_a_line_break_outside_quotes_is_refused(table):
    with pytest.raises(FormatError, match=r"line 3.*in quotes"):
        list(Documents(write("t.csv", table), column="text"))


@pytest.mark.parametrize(
    ("table", "line"),
    [
        ("text,n\nmy card\nis lost,1\ntea,2\n", 2),
        ("text,n\n2024\nwas good,1\n", 2),
        ("title,text\nlost\ncard,where is it\n", 2),
        ("id,text\n1,my card is\nlost\n2,tea\n", 3),
    ],
)
def test_a_lone_cell_among_rows_is_refused(table, line):
    with pytest.raises(FormatError, match=rf"line {line}: .*in quotes.*quoted=True"):
        list(Documents(write("t.csv", table), column="text"))


def test_a_lone_cell_is_a_short_row_if_it_is_an_id_or_on_request():
    with pytest.warns(GlovecWarning, match="missing .* 1 of 2"):
        assert list(Documents(write("t.tsv", "id\ttext\n1\n2\ttea\n"), column="text")) == ["", "tea"]
    with pytest.warns(GlovecWarning, match="filled up"):
        documents = Documents(write("t.csv", "text,n\nred\ntea,1\n"), column="text", quoted=True)
        assert list(documents) == ["red", "tea"]


def test_short_rows_and_a_last_note_are_no_line_breaks():
    path = write("t.csv", "id,text,n\n1,my card\n2,is lost\n3,tea,y\nExported on Monday\n")
    with pytest.warns(GlovecWarning, match="filled up"):
        assert list(Documents(path, column="text")) == ["my card", "is lost", "tea"]
