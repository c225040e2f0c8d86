"""fastText's .bin models, as gensim writes and reads them."""

import gzip
import struct
from pathlib import Path

import numpy as np
import pytest

from glovec import FormatError, GlovecWarning, load_vectors
from glovec._vectors.formats import source

TEXT = ["the cat sat on the mat", "naïve cafés 北京 the cats", "a b cat"]
UNKNOWN = ["catz", "Café", "北方", "x", "🙂mat"]
DICTIONARY = 92  # where its first word starts


def fasttext():
    return pytest.importorskip("gensim.models.fasttext")


def model_bytes(folder, **settings):
    settings = {"vector_size": 6, "min_count": 1, "bucket": 50, "workers": 1, "epochs": 1} | settings
    model = fasttext().FastText([line.split() for line in TEXT], **settings)
    fasttext().save_facebook_model(model, str(folder / "made.bin"))
    return (folder / "made.bin").read_bytes()


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return model_bytes(tmp_path_factory.mktemp("model"))


def load(content, **keywords):
    Path("model.bin").write_bytes(content)
    return load_vectors("model.bin", **keywords)


def with_bytes(content, at, new):
    return content[:at] + new + content[at + len(new) :]


@pytest.mark.parametrize("settings", [{}, {"min_n": 1, "max_n": 2, "sg": 1}, {"max_n": 0}])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_known_and_unknown_words_are_gensims(folder, monkeypatch, settings, pack):
    monkeypatch.setattr(source, "BLOCK_BYTES", 37)
    ours, theirs = load(pack(model_bytes(folder, **settings))), fasttext().load_facebook_vectors("made.bin")
    assert ours.index_to_key == theirs.index_to_key
    assert ours.counts.tolist() == [" ".join(TEXT).split().count(word) for word in ours]
    np.testing.assert_allclose(ours.vectors, theirs.vectors, atol=1e-6)
    assert ours.has_subwords == (settings.get("max_n") != 0)
    if ours.has_subwords:
        np.testing.assert_allclose(ours[UNKNOWN], theirs[UNKNOWN], atol=1e-6)


def test_the_end_of_a_sentence_has_its_own_row(folder, model):
    """fastText gives "</s>" no n-grams, where gensim does."""
    renamed = model.replace("naïve\0".encode(), b"</s>\0")
    ours, theirs = load(renamed), fasttext().load_facebook_vectors("model.bin")
    np.testing.assert_array_equal(ours["</s>"], theirs.vectors_vocab[theirs.key_to_index["</s>"]])
    np.testing.assert_allclose(ours["cat"], theirs["cat"], atol=1e-6)


def test_some_words_keep_all_the_n_grams(folder, model):
    whole = load(model)
    for keywords, words in (
        ({"limit": 2}, ["the", "cat"]),
        ({"words": ["北京", "cat", "no"]}, ["cat", "北京"]),
    ):
        some = load(model, **keywords)
        assert some.index_to_key == words
        assert some.counts.tolist() == [whole.counts[whole.key_to_index[word]] for word in words]
        np.testing.assert_array_equal(some[words + UNKNOWN], whole[words + UNKNOWN])
    some.save("v.safetensors")
    np.testing.assert_array_equal(load_vectors("v.safetensors")[UNKNOWN], whole[UNKNOWN])


def test_a_classifiers_labels_are_left_out(folder, model):
    whole = load(model)
    end = DICTIONARY + sum(len(word.encode()) + 10 for word in whole)
    labelled = model[:end] + b"__label__a\0" + struct.pack("<qb", 3, 1) + model[end:]
    loaded = load(with_bytes(labelled, 64, struct.pack("<3i", len(whole) + 1, len(whole), 1)))
    assert loaded.index_to_key == whole.index_to_key
    np.testing.assert_array_equal(loaded.vectors, whole.vectors)


def test_words_cut_inside_a_character(folder, model):
    broken = model.replace(b"sat\0", b"ca\xc3\0").replace(b"mat\0", b"ca\xc4\0")
    with pytest.raises(FormatError, match="errors='replace'"):
        load(broken)
    with pytest.warns(GlovecWarning, match="repeat"):
        loaded = load(broken, errors="replace")
    assert "ca\ufffd" in loaded and len(loaded.counts) == len(loaded) == len(load(model)) - 1


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_model_that_is_cut_anywhere(folder, model, pack):
    for size in [*range(4, len(model), 23), len(model) - 1]:
        with pytest.raises(FormatError, match="fastText model that is cut short"):
            load(pack(model[:size]), limit=1)


def test_models_that_cannot_be_read(folder, model):
    matrix = DICTIONARY + sum(len(word.encode()) + 10 for word in load(model))
    for content, message in (
        (with_bytes(model, matrix, b"\1"), "quantised"),
        (with_bytes(model, 84, struct.pack("<q", 0)), "quantised"),
        (with_bytes(model, 4, b"\x0d"), "version 13"),
        (with_bytes(model, 40, struct.pack("<i", 2**31 - 1)), "does not fit"),
        (with_bytes(model, matrix + 17, struct.pack("<f", np.nan)), "nan"),
        (model[8:84] + model[DICTIONARY:matrix] + model[matrix + 1 :], "fastText model in the old layout"),
    ):
        with pytest.raises(FormatError, match=message):
            load(content)
