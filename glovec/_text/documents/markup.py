"""The visible text of HTML, and the sections of HTML and Markdown."""

import functools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from html.parser import HTMLParser
from typing import Any

from glovec._errors import import_extra
from glovec._text.documents.options import Entry

HEADINGS = {f"h{level}": level for level in range(1, 7)}
BLOCKS = {*HEADINGS, *"""address article aside blockquote body caption dd details dialog div dl dt fieldset
figcaption figure footer form header hr legend li main menu nav ol option p pre section summary table tr
ul""".split()}  # fmt: skip  # noqa: SIM905
SPACED = {"br", "td", "th", "button", "img"}  # which end a word, but not a block
INVISIBLE = {"script", "style", "template", "title", "noscript", "svg", "iframe"}
NO_END_TAG = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"}
ENDED_BY_THE_NEXT = {"p", "li", "dt", "dd", "tr", "td", "th", "option"}
HIDING_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
FRONT_MATTER = re.compile(r"---[ \t]*\n(?=[\w-]+:)(.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
LONGEST_HEADING_ABOVE = 200  # in characters, since it is repeated in each section below it

# A paragraph, a heading, an item of a list or a table's row: its line, its text, and a heading's level.
Block = tuple[int, str, int | None]


class _VisibleText(HTMLParser):
    """lxml would drop what follows </html> or lies very deep, and selectolax has no line numbers."""

    def __init__(self, *, with_menus: bool) -> None:
        super().__init__()
        self.blocks: list[Block] = []
        self._with_menus = with_menus
        self._open = [""]  # the tags of the elements around this place
        self._hidden = [False]  # and whether each is hidden
        self._depths = Counter[str]()
        self._parts: list[str] = []
        self._line, self._markdown_line = 0, 0
        self._level: int | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in ENDED_BY_THE_NEXT and tag == self._open[-1]:
            self.handle_endtag(tag)
        self._set_apart(tag)
        given = {name: value or "" for name, value in attrs}
        if re.fullmatch(r"[0-9]{1,12}", given.get("data-glovec-line", "")):
            self._markdown_line = int(given["data-glovec-line"])
        if tag in HEADINGS:
            self._level = HEADINGS[tag]
        if tag not in NO_END_TAG:
            is_menu = tag == "nav" or given.get("role") == "navigation"
            hides = tag in INVISIBLE or "hidden" in given or HIDING_STYLE.search(given.get("style", ""))
            self._hidden.append(self._hidden[-1] or bool(hides) or (is_menu and not self._with_menus))
            self._open.append(tag)
            self._depths[tag] += 1

    def handle_endtag(self, tag: str) -> None:
        self._set_apart(tag)
        remaining = self._depths[tag] - 1
        while 0 <= remaining < self._depths[tag]:
            self._depths[self._open.pop()] -= 1
            self._hidden.pop()

    def handle_data(self, data: str) -> None:
        if self._hidden[-1] or not (self._parts or data.strip()):
            return
        if not self._parts:
            skipped = data.count("\n", 0, len(data) - len(data.lstrip()))
            self._line = self._markdown_line or self.getpos()[0] + skipped
        self._parts.append(data)

    def parse_marked_section(self, i: int, report: Any = 1) -> int:
        """Browsers take "<![...>" for a comment, where older Pythons raise AssertionError."""
        return self.parse_bogus_comment(i)

    def _set_apart(self, tag: str) -> None:
        if tag in SPACED:
            self.handle_data(" ")
        elif tag in BLOCKS and not self._hidden[-1] and (self._parts or tag in HEADINGS):
            self.end_block()

    def end_block(self) -> None:
        if self._parts:
            words = "".join(self._parts).split()
            self.blocks.append((self._line, " ".join(words), self._level))
        self._parts, self._level = [], None


def html_blocks(html: str, *, with_menus: bool = True) -> list[Block]:
    parser = _VisibleText(with_menus=with_menus)
    # A last tag brings out the last text, where `close` would take quadratic time over unfinished tags.
    parser.feed(f"{html}\n<br>")
    parser.end_block()
    return parser.blocks


@functools.cache
def _markdown() -> Any:
    return import_extra("markdown_it", "markdown").MarkdownIt().enable(["table", "strikethrough"])


def markdown_blocks(text: str) -> list[Block]:
    """A title in the front matter is a heading above all others."""
    titles: list[Block] = []
    front = FRONT_MATTER.match(text)
    if front:
        text = "\n" * front[0].count("\n") + text[front.end() :]
        title = re.search(r"(?m)^title:(.+)", front[1])
        if title:
            titles.append((1, title[1].strip("\"' "), 0))
    markdown = _markdown()
    tokens = markdown.parse(text)
    for token in tokens:
        if token.map and token.type != "inline":
            token.attrSet("data-glovec-line", token.map[0] + 1)
    html = markdown.renderer.render(tokens, markdown.options, {})
    return titles + html_blocks(html, with_menus=False)


def sections(blocks: Iterable[Block]) -> Iterator[Entry]:
    """The text under each heading, after that heading and those above it, each on a line of its own."""
    headings: list[tuple[int, str]] = []  # the level and the text of each, down to this section's own
    first_line, body = 0, list[str]()
    for line, text, level in [*blocks, (0, "", 0)]:
        if level is None:
            first_line = first_line or line
            body.append(text)
            continue
        # A heading with no text of its own is kept by the sections below it, if there are any.
        if body or (headings and level <= headings[-1][0]):
            titles = [title for _, title in headings]
            above = [title[:LONGEST_HEADING_ABOVE] for title in titles[:-1]]
            yield first_line, "\n".join(above + titles[-1:] + body), None
        first_line, body = line, []
        headings = [heading for heading in headings if heading[0] < level]
        headings.append((level, text.rstrip("¶ ")))  # generators link to a heading by a ¶
