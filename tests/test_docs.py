"""Runs the examples in the README, the manual and the docstrings."""

import doctest
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from support import run

import glovec

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SAYINGS = [
    "the ice is solid and cold water",
    "steam is a hot gas of water",
    "the king and the queen rule",
    "a man plays the guitar",
    "solid ice is not steam",
]


@pytest.fixture
def user_files(folder):
    text = "".join(f"{saying}\n" for saying in np.random.default_rng(0).choice(SAYINGS, 200))
    for name in ("corpus.txt", "notes.txt", "sentences.txt"):
        Path(name).write_text(text)
    Path("chinese.txt").write_text("北京的天气很好。\n我们喜欢北京。\n他们喜欢天气。\n" * 9, "utf-8")
    Path("analogies.txt").write_text(": states\nice solid steam gas\n")
    Path("pairs.csv").write_text("ice,water,8\nice,king,1\n")
    glovec.GloVe(dim=10).fit("corpus.txt").vectors_.save("vectors.txt")


def run_line(line):
    words = shlex.split(line, comments=True)
    streams = {sign: words.pop(at + 1) for sign in "<>" if sign in words for at in [words.index(sign)]}
    result = run(
        *(word for word in words[1:] if word not in streams),
        stdin=Path(streams["<"]).read_bytes() if "<" in streams else b"",
    )
    if ">" in streams:
        Path(streams[">"]).write_bytes(result.stdout)
    assert b"warning" not in result.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(user_files, page):
    """Blocks marked `console` install, measure or need other machines, and are not run."""
    text, names = page.read_text("utf-8"), {}
    for language, code in re.findall(r"^```(python|sh)\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        if language == "python":
            exec(code, names)
        else:
            for line in code.splitlines():
                run_line(line)
    for target, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", text):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]


@pytest.mark.parametrize("name", ["Vocabulary", "Cooccurrence", "GloVe", "WordVectors", "SIF"])
def test_docstrings(name):
    example = doctest.DocTestParser().get_doctest(
        getattr(glovec, name).__doc__, {n: getattr(glovec, n) for n in glovec.__all__}, name, None, 0
    )
    failed, tried = doctest.DocTestRunner().run(example)
    assert tried and not failed


@pytest.mark.parametrize("name", glovec.__all__)
def test_the_api_page_names_everything_public(name):
    page, found = (ROOT / "docs" / "api.md").read_text("utf-8"), getattr(glovec, name)
    members = [member for member in vars(found) if not member.startswith("_")]
    assert [member for member in (name, *members) if member not in page] == []
