"""Brings an index into line with a source that has changed."""

import collections
import os
import re
from collections.abc import Hashable, Iterable
from typing import NamedTuple

import numpy as np

from glovec._errors import shorten
from glovec._search.collection import Collection
from glovec._search.ids import Id, key_of
from glovec._search.inputs import NewDocuments
from glovec._types import Array

# A file and a line, as the id of a document that has no other.
PLACE = re.compile(r"(.*):([0-9]+)", re.DOTALL)
# So many documents, and this share of those to add, show that the source is the index's under other ids.
FEWEST_RENAMED, RENAMED_SHARE = 10, 0.9


class Update(NamedTuple):
    is_removed: Array  # for each row of the index
    new: NewDocuments
    summary: str


class _Line(NamedTuple):
    """A document that is known by its place. Another text may come to stand there, so its text counts too."""

    file: str
    number: str
    text: str


def plan_update(collection: Collection, source: NewDocuments, *, by_place: bool, prune: bool) -> Update:
    """Only new and changed documents go through the model. `by_place` says that the source has no id column.

    The documents that the source lacks stay, unless `prune`.
    """
    if not source.ids:
        raise ValueError("there are no documents to index; give at least one")
    old = list(map(collection.document, range(len(collection))))
    new = _with_known_ids(source, old)
    old_names = [_name_of(id_, text, by_place) for id_, text in old]
    new_names = [_name_of(id_, text, by_place) for id_, text in new]
    old_texts, new_texts = _texts_by_name(old_names, old), _texts_by_name(new_names, new)

    fresh = {name for name, texts in new_texts.items() if old_texts.get(name) != texts}
    replaced = (fresh & old_texts.keys()) | _replaced_lines(_lines_in(old_texts), _lines_in(new_texts))
    absent = old_texts.keys() - new_texts.keys() - replaced
    removed = replaced | absent if prune else replaced
    items = [item for item, name in zip(new, new_names, strict=True) if name in fresh]
    if not prune:
        _refuse_renamed([item for item, name in zip(old, old_names, strict=True) if name in absent], items)

    added = max(len(fresh) - len(replaced), 0)
    summary = f"{added:,} added, {len(replaced):,} changed, {len(absent) if prune else 0:,} removed"
    if absent and not prune:
        summary += f"; --prune would remove the {len(absent):,} that the source lacks"
    is_removed = np.array([name in removed for name in old_names], bool)
    return Update(is_removed, NewDocuments.of(items, source.limits), summary)


def _refuse_renamed(absent: list[tuple[Id, str]], fresh: list[tuple[Id | None, str]]) -> None:
    """A source that is named in another way than before has other ids, and would double the index."""
    old_ids = {text: id_ for id_, text in absent}
    new_ids = {text: id_ for id_, text in fresh}
    renamed = [text for text in new_ids if text in old_ids]
    if len(renamed) >= max(FEWEST_RENAMED, RENAMED_SHARE * len(new_ids), len(old_ids) / 2):
        before, now = (shorten(str(ids[renamed[0]])) for ids in (old_ids, new_ids))
        raise ValueError(
            f"the index already has {len(renamed):,} of these texts under other ids, such as {before} for "
            f"{now}; give the path and the --id-column that it was built with, or --prune to change the ids"
        )


def _with_known_ids(source: NewDocuments, old: list[tuple[Id, str]]) -> list[tuple[Id | None, str]]:
    """A document whose id is missing keeps the one that the index gave it before, and is not added again."""
    named = {key_of(id_) for id_ in source.ids if id_ is not None}
    unnamed = collections.defaultdict(list)
    for id_, text in old:
        if key_of(id_) not in named:
            unnamed[text].append(id_)
    texts = (text for batch in source.texts for text in batch.tolist())
    return [
        (unnamed[text].pop() if id_ is None and unnamed[text] else id_, text)
        for id_, text in zip(source.ids, texts, strict=True)
    ]


def _name_of(id_: Id | None, text: str, by_place: bool) -> Hashable:
    """What a document of the index and one of the source share if they are the same, or versions of one."""
    if id_ is None:
        return object()  # like no other
    place = PLACE.fullmatch(str(id_)) if by_place else None
    return _Line(os.path.normpath(place[1]), place[2], text) if place else key_of(id_)


def _texts_by_name(
    names: list[Hashable], documents: Iterable[tuple[Id | None, str]]
) -> dict[Hashable, list[str]]:
    texts: dict[Hashable, list[str]] = {}
    for name, (_, text) in zip(names, documents, strict=True):
        texts.setdefault(name, []).append(text)
    return texts


def _lines_in(names: Iterable[Hashable]) -> set[_Line]:
    return {name for name in names if isinstance(name, _Line)}


def _replaced_lines(old: set[_Line], new: set[_Line]) -> set[_Line]:
    """The old lines that have moved within their file, and those that were edited.

    A line was edited if a new text stands in its place. But a file in which that befell more lines than are
    left is another file of the same name, such as a daily export, and replaces nothing.
    """
    old_texts, new_texts = ({(line.file, line.text) for line in lines} for lines in (old, new))
    left = {line for line in old if (line.file, line.text) in new_texts}
    new_places = {(line.file, line.number) for line in new if (line.file, line.text) not in old_texts}
    overwritten = {line for line in old - left if (line.file, line.number) in new_places}
    left_by_file = collections.Counter(line.file for line in left)
    overwritten_by_file = collections.Counter(line.file for line in overwritten)
    edited = {line for line in overwritten if overwritten_by_file[line.file] <= left_by_file[line.file]}
    return (left - new) | edited
