"""The four commands beside the outputs of Stanford's programs."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from support import DATA, RECORD, run

from glovec import Cooccurrence, GlovecWarning, Vocabulary, load_vectors
from glovec._cli import main

THEIRS = DATA / "stanford"
CORPUS = (THEIRS / "corpus.txt").read_bytes()
SETTINGS = "-input-file diagonal.bin -vector-size 4 -x-max 2 -eta 0.1 -grad-clip 0.05 -seed 1"


@pytest.fixture(autouse=True)
def inputs(folder):
    for name in ("vocab.txt", "diagonal.bin", "default.bin", "vectors.000.bin"):
        shutil.copy(THEIRS / name, folder)


def glove(flags, status=0):
    assert main(["glove", *flags.split(), *SETTINGS.split()]) == status


def test_vocab_count():
    expected = (THEIRS / "vocab.txt").read_bytes()
    assert run("vocab_count", stdin=CORPUS).stdout == expected
    assert (
        run("vocab_count", "-min-count", 3, "-max-vocab", 4, "-verbose", 0, stdin=CORPUS).stdout.splitlines()
        == expected.splitlines()[:4]
    )


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("default", "-memory 4.0 -max-product 9"),
        ("asymmetric", "-symmetric 0 -window-size 3"),
        ("unweighted", "-distance-weighting 0 -window-size 2"),
    ],
)
def test_cooccur(name, flags):
    ours = np.frombuffer(run("cooccur", *flags.split(), stdin=CORPUS).stdout, RECORD)
    theirs = np.fromfile(THEIRS / f"{name}.bin", RECORD)
    np.testing.assert_array_equal(ours[["word", "context"]], theirs[["word", "context"]])
    np.testing.assert_allclose(ours["value"], theirs["value"], rtol=1e-6)


@pytest.mark.parametrize("flags", [[], ["-array-size", 3000]])
def test_shuffle(flags):
    records = np.ones(30_000, RECORD)
    records["word"] = np.arange(1, 30_001)
    outputs = [run("shuffle", "-seed", seed, *flags, stdin=records.tobytes()).stdout for seed in (1, 1, 2)]
    assert outputs[0] == outputs[1] != outputs[2]
    shuffled = np.frombuffer(outputs[0], RECORD)
    np.testing.assert_array_equal(np.sort(shuffled), records)
    assert abs(np.corrcoef(shuffled["word"], records["word"])[0, 1]) < 0.03
    assert abs(np.corrcoef(shuffled["word"][1:], shuffled["word"][:-1])[0, 1]) < 0.03


@pytest.mark.parametrize("program", ["vocab_count", "cooccur", "shuffle"])
def test_empty_input_fails(program):
    result = run(program, "-verbose", 0, status=1)
    assert not result.stdout and result.stderr.count(b"\n") == 1


def test_glove_takes_stanfords_steps(kernel):
    glove("-iter 5 -load-init-param 1 -binary 2 -model 0 -save-gradsq 1")
    for name in ("vectors", "gradsq"):
        np.testing.assert_allclose(np.fromfile(f"{name}.bin"), np.fromfile(THEIRS / f"{name}.bin"), atol=1e-5)
        ours, theirs = load_vectors(f"{name}.txt"), load_vectors(THEIRS / f"{name}.txt")
        assert ours.index_to_key == theirs.index_to_key
        np.testing.assert_allclose(ours.vectors, theirs.vectors, atol=1e-5)


def test_carrying_on_from_its_checkpoints():
    glove("-iter 4 -checkpoint-every 2 -binary 1 -gradsq-file g -save-file whole -save-init-param 1")
    glove(
        "-iter 2 -binary 1 -load-init-param 1 -init-param-file whole.002.bin "
        "-load-init-gradsq 1 -init-gradsq-file g.002.bin"
    )
    assert (
        Path("vectors.bin").read_bytes()
        == Path("whole.bin").read_bytes()
        == Path("whole.004.bin").read_bytes()
    )
    assert Path("whole.000.bin").exists() and not Path("whole.txt").exists()


@pytest.mark.parametrize("solver", ["reference", "fast"])
@pytest.mark.parametrize("model", [1, 2, 3])
def test_models_and_the_header(model, solver):
    from gensim.models import KeyedVectors

    glove(f"-input-file default.bin -binary 2 -model {model} -write-header 1 -solver {solver}")
    words, contexts = np.fromfile("vectors.bin").reshape(2, -1, 5)[..., :4]
    expected = {1: words, 2: words + contexts, 3: np.hstack((words, contexts))}[model]
    found = KeyedVectors.load_word2vec_format("vectors.txt")
    np.testing.assert_allclose(found.vectors[:-1], expected, atol=1e-6)
    np.testing.assert_allclose(found["<unk>"], expected.mean(axis=0), atol=1e-6)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-load-init-param 1 -vector-size 5", "another vocabulary or size"),
        ("-load-init-gradsq 1 -init-gradsq-file vectors.000.bin", "cannot be vector squares"),
        ("-input-file vocab.txt", "vocab.txt: "),
        ("-save-file absent/vectors", "does not exist"),
    ],
)
def test_mismatched_files(flags, message, capsys):
    before = os.listdir()
    glove(flags, status=1)
    assert message in capsys.readouterr().err and os.listdir() == before


@pytest.mark.parametrize("written_in", ["latin-1", "utf-8"])
def test_a_vocabulary_in_the_encoding_of_the_corpus(written_in):
    Path("vocab.txt").write_bytes("café 1\nnoir 1\n".encode(written_in))
    records = run("cooccur", "-encoding", "latin-1", stdin="café noir\n".encode("latin-1")).stdout
    assert np.frombuffer(records, RECORD).tolist() == [(1, 2, 1), (2, 1, 1)]
    Path("records.bin").write_bytes(records)
    glove("-input-file records.bin -iter 1")
    assert load_vectors("vectors.txt", encoding=written_in).index_to_key == ["café", "noir", "<unk>"]


def test_a_fixed_vocabulary_with_a_much_smaller_corpus(capsys):
    words = Vocabulary.load("vocab.txt").words
    Path("small.bin").write_bytes(run("cooccur", stdin=" ".join(words[:3]).encode()).stdout)
    glove("-input-file small.bin -iter 1")
    assert "unless the corpus lacks them" in capsys.readouterr().err
    assert load_vectors("vectors.txt").index_to_key == [*words, "<unk>"]
    np.array([(1, 4, 1), (4, 1, 1)], RECORD).tofile("gaps.bin")
    with pytest.warns(GlovecWarning, match="unless the corpus lacks them"):
        assert Cooccurrence.load("gaps.bin", "vocab.txt").nnz == 2


def test_the_start_of_a_flag_is_no_flag(capsys):
    assert main(["vocab_count", "-min", "50"]) == 2
    assert "unrecognized arguments: -min" in capsys.readouterr().err


def test_a_column_is_counted():
    assert run("vocab_count", "-column", "text", stdin=b"id,text\n1,b a\n2,b\n").stdout == b"b 2\na 1\n"
