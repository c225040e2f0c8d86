"""Folders of documentation: HTML, Markdown, and what else lies in them."""

import os
import sys
from pathlib import Path

import pytest
from document_files import as_zip, words_of, write
from support import run

from glovec import Documents, FormatError, GlovecWarning, Index

PAGE = """<!DOCTYPE html><html><head><title>Tab</title><style>p { color: red }</style></head>
<body><nav><ul><li>Home<li>Shop</ul></nav>
<h1>Cr&egrave;me<a href="#top">¶</a></h1>
<p>Whi<b>sk</b> it<br>well.<p hidden>no<p>Then
  chill.<script>if (a < b) no()</script><!-- no --><![if no]>
<h2><div>Amounts</div></h2>
<table><tr><td>milk<td>1 l</tr></table> R&D"""
GUIDE = """---
title: "Kettle"
---
Read this first.

# Use
## Boiling

Fill *it* to the [mark](https://example.org/mark).

```sh
# not a heading
```

Descaling
---------
# Parts
"""
ICON = b"\0\0\1\0\1\0\x10\x10\xff\xfe"


def test_html_is_its_visible_text(folder):
    blocks = ["Home", "Shop", "Crème¶", "Whisk it well.", "Then chill.", "Amounts", "milk 1 l", "R&D"]
    path = write("page.html", PAGE)
    assert list(Documents(path).items())[2:5] == [
        (f"page.html:{n}", blocks[i]) for i, n in ((2, 3), (3, 4), (4, 4))
    ]
    assert list(Documents(path)) == blocks
    assert list(Documents(path, unit="file")) == ["\n".join(blocks)]
    assert words_of(path) == set(" ".join(blocks).split())


def test_sections_have_the_headings_above_them(folder):
    write("docs/guide.md", GUIDE.replace("\n", "\r\n"))
    write("docs/page.html", PAGE)
    write("docs/style.css", "p { color: red }")
    assert [(Path(id).name, text) for id, text in Documents("docs", unit="section").items()] == [
        ("guide.md:1", "Kettle\nRead this first."),
        ("guide.md:7", "Kettle\nUse\nBoiling\nFill it to the mark.\n# not a heading"),
        ("guide.md:15", "Kettle\nUse\nDescaling"),
        ("guide.md:17", "Kettle\nParts"),
        ("page.html:3", "Crème\nWhisk it well.\nThen chill."),
        ("page.html:6", "Crème\nAmounts\nmilk 1 l\nR&D"),
    ]


@pytest.mark.parametrize("zipped", [False, True])
def test_files_that_are_not_text_are_skipped_with_one_warning(folder, zipped):
    files = {"a.md": "red pie", "favicon.ico": ICON, "logo.png": b"\x89PNG\r\n", "more.zip": as_zip({})}
    for name, content in files.items():
        write(f"docs/{name}", content)
    source = write("docs.zip", as_zip(files)) if zipped else "docs"
    with pytest.warns(GlovecWarning, match=rf"skipped {2 + zipped} files .*favicon\.ico") as caught:
        assert list(Documents(source)) == ["red pie"]
    assert len(caught) == 1


@pytest.mark.parametrize("content", ["café".encode("utf-16"), "café".encode("cp1252")])
def test_text_in_another_encoding_is_not_skipped(folder, content):
    write("docs/a.md", "red")
    write("docs/README", content)
    with pytest.raises(FormatError, match=r"README.*encoding=.*'cp1252'"):
        list(Documents("docs"))


@pytest.mark.filterwarnings("default::glovec.GlovecWarning")
def test_the_command_indexes_documentation_and_names_the_better_flag(folder):
    write("docs/guide.md", GUIDE)
    write("docs/favicon.ico", ICON)
    assert b"--unit section" in run("index", "docs", "-o", "lines.safetensors").stderr
    run("index", "docs", "-o", "sections.safetensors", "--unit", "section")
    assert Index.load("sections.safetensors").search("boiling")[0].id.endswith("guide.md:7")


def test_a_zip_from_windows_hides_the_same_files(folder):
    members = {"docs\\.git\\HEAD": "no", "docs\\a.txt": "red", "docs\\b.md": "pie", "docs\\c.py": "no"}
    assert list(Documents(write("docs.zip", as_zip(members)), pattern=["*.md", "docs/*.txt", "HEAD"])) == [
        "red",
        "pie",
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have shorter paths")
def test_a_deep_folder(folder):
    for depth in range(1, 1001):
        os.mkdir("d/" * depth)
    Path(file := "d/" * 1000 + "a.txt").write_text("red")
    try:
        assert list(Documents("d")) == ["red"]
    finally:  # pytest's own cleaning recurses
        os.remove(file)
        os.removedirs(os.path.dirname(file))
