"""Writes a fitted SIF as a folder that model2vec and sentence-transformers load.

Both take the plain mean of a table's rows, one for each token. So the weights and the projection are folded
into the table, and whatever else has a vector becomes a token: a phrase, a pair of words, a piece of a word.
"""

import json
import re
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np

from glovec._errors import check_choice
from glovec._io.forms import in_memory
from glovec._io.writing import atomic_write
from glovec._sentences.embedding import Model
from glovec._sentences.model2vec.pieces import fit_pieces
from glovec._sentences.model2vec.tokenizer import Tokens, splits_unspaced, tokenizer_name
from glovec._text.segmenters import UNSPACED_RUN
from glovec._types import Array, PathLike
from glovec._vectors.contents import estimated_counts
from glovec._vectors.precision import DTYPES, LARGEST_INT8, matrix_tensors
from glovec._vectors.subwords.pieces import WordPieces
from glovec._vectors.word_vectors import contents_of, guess_rows

FILE_NAMES = ("model.safetensors", "tokenizer.json", "modules.json", "config.json")
CONFIG_KEYS = {"model_type", "hidden_dim", "normalize", "max_length"}  # model2vec itself writes more
HALF_SHARE_COUNT = 20  # a character that is a word of this count is taken for part of another half the time
MODULES = [
    {"idx": 0, "name": "0", "path": ".", "type": "sentence_transformers.models.StaticEmbedding"},
    {"idx": 1, "name": "1", "path": "1_Normalize", "type": "sentence_transformers.models.Normalize"},
]


def export_model2vec(model: Model, folder: PathLike, dtype: str = "float32", force: bool = False) -> None:
    from safetensors.numpy import save

    check_choice("dtype", dtype, DTYPES)
    name = tokenizer_name(model)
    if not force:
        _check_ours(Path(folder))
    subwords = contents_of(model.vectors).subwords
    if isinstance(subwords, WordPieces):
        definition, table = subwords.tokenizer.definition, _static_model_table(model, subwords)
    else:
        tokens, table = _tokens_and_table(model, name)
        definition = json.dumps(tokens.definition()).encode()
    config = {"model_type": "model2vec", "hidden_dim": table.shape[1], "normalize": model.unit_length}
    contents = [
        save({"embeddings": _stored(table, dtype)}),
        definition,
        json.dumps(MODULES if model.unit_length else MODULES[:1]).encode(),
        json.dumps(config | {"max_length": None}).encode(),
    ]
    Path(folder).mkdir(parents=True, exist_ok=True)
    with ExitStack() as files:  # none is replaced until all are written
        for file_name, content in zip(FILE_NAMES, contents, strict=True):
            file = files.enter_context(atomic_write(Path(folder, file_name)))
            file.write(content)
            file.flush()


def _check_ours(folder: Path) -> None:
    """Only the files of an earlier export may be replaced."""
    replaced = [name for name in FILE_NAMES if (folder / name).exists()]
    if not replaced:
        return
    with suppress(OSError, ValueError):
        config = json.loads((folder / "config.json").read_bytes())
        if isinstance(config, dict) and config.keys() == CONFIG_KEYS:
            return
    raise FileExistsError(
        f"{folder} holds another program's {', '.join(replaced)}; export to a new folder, or give "
        "force=True (--force) to replace them"
    )


def _static_model_table(model: Model, pieces: WordPieces) -> Array:
    """A static model keeps its own tokenizer. A piece that is a word gets that word's vector and weight."""
    dim = model.vectors.vector_size
    table = model.projection.fold(pieces.rows, np.full(len(pieces.rows), model.spelt_weight))[:, :dim]
    ids = pieces.tokenizer.cut(model.vectors.index_to_key)
    is_one_piece = ids.sizes == 1
    weighted = model.projection.fold(model.vectors.vectors, model.weights)[is_one_piece, :dim]
    table[ids.values[ids.bounds[:-1][is_one_piece]]] = weighted
    return np.ascontiguousarray(table)


def _tokens_and_table(model: Model, name: str) -> tuple[Tokens, Array]:
    """The table has a row for each token, and last a row of zeros for unknown ones."""
    vectors, dim = model.vectors, model.vectors.vector_size
    words, weighted = vectors.index_to_key, model.projection.fold(vectors.vectors, model.weights)[:, :dim]
    counts = dict(zip(words, estimated_counts(contents_of(vectors)).tolist(), strict=True))
    tokens, word_ids = Tokens.of(vectors, name)
    table = weighted[word_ids]
    if model.pairs is not None:
        # Tokens cannot overlap, so of two pairs that share a word only the first is found. Pairs that are
        # written without a space are left out, since as tokens they would move the words' ends.
        pair_ids = model.pairs.words
        texts = [f"{words[first]} {words[second]}" for first, second in pair_ids]
        spaced = np.flatnonzero([re.search(UNSPACED_RUN, text) is None for text in texts])
        new = spaced[tokens.add([texts[place] for place in spaced])]
        rows = weighted[pair_ids[new, 0]] + weighted[pair_ids[new, 1]]
        rows += model.projection.apply(model.pairs.vectors[new])
        table = np.vstack([table, rows])
    if vectors.has_subwords:
        if splits_unspaced(name):
            table = _with_characters(model, tokens, table, counts)
        pieces, rows = fit_pieces(tokens.ids, table, counts)
        tokens.add_pieces(pieces)
        table = np.vstack([table, rows])
    return tokens, np.vstack([table, np.zeros((1, dim), np.float32)])


def _with_characters(model: Model, tokens: Tokens, table: Array, counts: dict[str, float]) -> Array:
    """Where a script has no spaces, an unknown word falls into characters, so those carry its spelling.

    A character may be a word too. The rarer it is as one, the more often it is a part of another.
    """
    characters = sorted(set("".join(re.findall(UNSPACED_RUN, " ".join(counts)))))
    table = np.vstack([table, np.zeros((len(tokens.add(characters)), table.shape[1]), np.float32)])
    spelt = model.projection.apply(guess_rows(model.vectors, characters)[0] * model.spelt_weight)
    shares = HALF_SHARE_COUNT / (HALF_SHARE_COUNT + np.array([counts.get(one, 0) for one in characters]))
    table[[tokens.ids[character] for character in characters]] += shares[:, None] * spelt
    return table


def _stored(table: Array, dtype: str) -> Array:
    if dtype != "int8":
        return in_memory(matrix_tensors("table", table, dtype))["table"]
    # model2vec keeps no scales, so one factor serves for all rows. It changes no direction.
    largest = max(table.max(), -table.min()) or 1
    return np.rint(table * (LARGEST_INT8 / largest)).astype(np.int8)
