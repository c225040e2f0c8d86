import io
from pathlib import Path

import matplotlib.image
import numpy as np
import pytest
from support import run

import glovec


def test_words_and_their_neighbours(folder, vectors):
    labels = [note.get_text() for note in glovec.plot_words(vectors, ["t1w1", "t2w1"], topn=3).axes[0].texts]
    assert labels == [
        "t1w1",
        "t2w1",
        *(w for word in ("t1w1", "t2w1") for w, _ in vectors.most_similar(word, topn=3)),
    ]
    vectors.save("v.txt")
    run("plot", "v.txt", "t1w1", "-o", "words.png")
    assert matplotlib.image.imread("words.png").std() > 0


@pytest.mark.filterwarnings("ignore:no installed font", "ignore:Glyph")
def test_labels_stay_text(folder, rng):
    words = ["$\\broken{$", "a$b$", "中文", "<svg>"]
    figure = glovec.plot_words(glovec.WordVectors(words, rng.normal(size=(4, 1))), words, "words.svg")
    assert [note.get_text() for note in figure.axes[0].texts] == words


def test_a_new_notebook_shows_the_picture(vectors):
    shown = glovec.plot_words(vectors, "t1w1", topn=1)._repr_png_()
    assert matplotlib.image.imread(io.BytesIO(shown)).std() > 0


def test_the_loss_curve(folder, counts):
    model = glovec.GloVe(dim=4, epochs=3).fit(counts)
    assert list(model.plot_loss("loss.pdf").axes[0].lines[0].get_ydata()) == model.loss_history_
    assert Path("loss.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("counts", "metadata"), [(None, "a\\tb\n' '\n"), ([5, 3], "word\tcount\na\\tb\t5\n' '\t3\n")]
)
def test_projector_files(folder, counts, metadata):
    glovec.export_projector(glovec.WordVectors(["a\tb", " "], [[1, 0.5], [-2, 3]], counts=counts), "out")
    assert np.loadtxt("out/vectors.tsv", delimiter="\t").tolist() == [[1, 0.5], [-2, 3]]
    assert Path("out/metadata.tsv").read_text() == metadata
