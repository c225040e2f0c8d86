"""Turns trained parameters into word vectors."""

import numpy as np

from glovec._runtime.resources import Resources
from glovec._train.finetuning import Anchors
from glovec._train.solvers import solver_of
from glovec._train.state import State
from glovec._types import Array
from glovec._vectors.contents import Contents
from glovec._vectors.items import INTEGER
from glovec._vectors.subwords.fitting import Blending, add_subwords
from glovec._vectors.subwords.keys import ngram_spellings


def finished_contents(state: State, resources: Resources) -> Contents:
    resources = resources.without(state.parameters.blocks.nbytes)
    if state.init is None:
        contents = _from_scratch(state, resources.threads)
    else:
        contents = _fine_tuned(state, state.init, resources.threads)
    if not state.settings["subwords"] or contents.subwords is not None:
        return contents
    if state.finishes_all_alike:
        return add_subwords(contents, resources)

    blending = Blending.for_word_vectors(contents)
    given_words = 0 if state.init is None else len(state.init.words)
    blending.kept[:given_words] = 1
    contents = add_subwords(contents, resources, blending=blending)
    _spell_zero_vectors(contents, given_words, resources.threads)
    return contents


def _from_scratch(state: State, threads: int) -> Contents:
    vocabulary = state.vocabulary
    solver = solver_of(state.settings)
    vectors = solver.word_vectors(state.parameters, vocabulary.counts, state.joining, threads)
    vectors[_chance_vectors(state)] = 0
    return Contents(
        list(vocabulary.words), vectors, vocabulary.counts, vocabulary.tokenizer, vocabulary.phrases
    )


def _fine_tuned(state: State, init: Contents, threads: int) -> Contents:
    anchors = Anchors(init, state.vocabulary)
    vectors = state.parameters.summed_vectors(threads)  # only the plain sum stays in the space of `init`
    vectors[np.setdiff1d(_chance_vectors(state), anchors.ids)] = 0
    contents = anchors.joined(vectors)
    if state.finishes_all_alike:
        return contents
    counts = anchors.added_counts()
    return contents._replace(counts=contents.counts if counts is None else counts, subwords=init.subwords)


def _chance_vectors(state: State) -> Array:
    """The ids of the words that still have their random start, which would give them chance neighbours."""
    if state.finishes_all_alike:
        return np.empty(0, np.intp)
    return np.flatnonzero(~state.parameters.are_trained())


def _spell_zero_vectors(contents: Contents, first_row: int, threads: int) -> None:
    """Spelling is all that is known of a word that had no neighbour. That of an id says nothing."""
    zeros = first_row + np.flatnonzero(contents.vectors[first_row:, 0] == 0)
    rows = [
        row
        for row in zeros.tolist()
        if not contents.vectors[row].any() and not INTEGER.fullmatch(contents.words[row])
    ]
    if rows and contents.subwords is not None:
        spellings = ngram_spellings([contents.words[row] for row in rows])
        contents.vectors[rows], _ = contents.subwords.build(spellings, threads)
