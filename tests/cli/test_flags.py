"""The flags for tables, folders, phrases and subwords, beside the calls that they stand for."""

import csv
import json
import os
from pathlib import Path

import numpy as np
import pytest
from support import python

from glovec import SIF, GloVe, WordVectors, load_vectors
from glovec._cli import COMMANDS, _parser


@pytest.fixture
def texts(folder, lines):
    texts = [*lines[:60], "zzz", 't3w1,\n"t3w2"']
    with open("t.csv", "w", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *((f"T{n}", text) for n, text in enumerate(texts))])
    return texts


def test_embed_gives_a_row_for_each_record(command, vectors, texts):
    assert "warning" not in command("embed v.safetensors t.csv --column text -o s.npy").err
    np.testing.assert_array_equal(np.load("s.npy"), SIF(vectors).fit_transform(texts))
    assert "--column" in command("embed v.safetensors t.csv -o s.npy", status=1).err
    command("embed v.safetensors t.csv --column 1 --no-header -o s.npy")
    assert len(np.load("s.npy")) == len(texts) + 1


def test_search_names_its_matches(command, texts):
    shown = command("search v.safetensors t.csv --column text --id-column id -n 1", "t3w1 t3w2").out
    assert shown == '1.0000\tT61\tt3w1,\\n"t3w2"\n'
    os.mkdir("notes")
    for name, text in {"c0.md": "t1w1 t1w2\nt2w1 t2w2\n", "c1.md": "t4w1\nt3w1 t3w2\n"}.items():
        Path("notes", name).write_text(text)
    assert command("search v.safetensors notes -n 1", "t3w1 t3w2").out.split("\t")[1].endswith("c1.md:2")
    assert "is a file" in command("search v.safetensors notes/c0.md notes/c1.md t1w1", status=1).err


def test_train_on_json_lines_with_a_bad_byte(command):
    Path("t.jsonl").write_bytes(
        json.dumps({"id": 1, "text": "café au lait ?"}).encode().replace(b"?", b"\xe9")
    )
    line = "train t.jsonl --column text --min-count 1 --dim 2 -o v.txt"
    assert "--errors" in command(line, status=1).err
    command(f"{line} --errors ignore")
    assert set(load_vectors("v.txt")) == {"café", "au", "lait"}


def test_train_with_every_new_setting(command, lines):
    corpus = [f"{line} New York" for line in lines[:200:5]] + lines[:200]
    Path("c.txt").write_text("\n".join(corpus))
    flags = "--dim 8 --epochs 2 --objective contrastive --subwords --phrase-threshold 0.8 --tokenizer unicode"
    command(f"train c.txt -o v.safetensors {flags}")
    settings = {"objective": "contrastive", "subwords": True, "phrases": True, "phrase_threshold": 0.8}
    expected = GloVe(8, epochs=2, tokenizer="unicode", **settings).fit(corpus).vectors_
    np.testing.assert_array_equal(load_vectors("v.safetensors").vectors, expected.vectors)
    for asked, known in (("new york", "new_york"), ("t1w11x", "t1w11x")):
        shown = command("similar v.safetensors -n 1", asked)
        assert shown.out == "{}\t{:.4f}\n".format(*expected.most_similar(known, topn=1)[0])
        assert ("spelling" in shown.err) == (known not in expected)
    notes = command(f"train c.txt -o v.txt {flags}").err
    assert "subwords" in notes and "--phrases --tokenizer unicode" in notes


def test_phrases_of_a_text_file(command):
    WordVectors(["new", "york", "new_york"], np.eye(3)).save("v.txt")
    Path("s.txt").write_text("New York\n")
    command("embed v.txt s.txt -o s.npy --phrases --weighting mean --components 0")
    assert np.load("s.npy").tolist() == [[0, 0, 1]]


def test_convert_adds_subwords_and_halves(command, vectors):
    command("convert v.safetensors half.safetensors --subwords --dtype float16")
    half, expected, words = load_vectors("half.safetensors"), vectors.with_subwords(), ["c0", "t1w11x"]
    np.testing.assert_array_equal(half.vectors, expected.vectors.astype(np.float16))
    np.testing.assert_allclose(half[words], expected[words], atol=0.01)
    assert ".safetensors" in command("convert v.safetensors v.txt --dtype float16", status=1).err


def test_evaluate_takes_the_named_score(command):
    Path("p.csv").write_text("word1,word2,a,b\nt1w1,t1w2,1,9\nt1w1,t2w2,9,1\nc0,c1,,\n")
    shown = command("evaluate v.safetensors --word-pairs p.csv --score-column b").out
    assert "spearman 100.0" in shown and "1 unscored" in shown
    assert "spearman -100.0" in command("evaluate v.safetensors --word-pairs p.csv --score-column 3").out


@pytest.mark.parametrize("module", COMMANDS)
def test_the_table_of_commands_is_true(module):
    assert list(_parser([module])._subparsers._group_actions[0].choices) == COMMANDS[module]


def test_only_the_chosen_command_is_imported(command):
    code = "import sys; from glovec._cli import main; main(sys.argv[1:]); print(*sys.modules)"
    modules = python(code, "similar", "v.safetensors", "c0").split()
    assert "glovec._vectors" in modules
    assert {"glovec._train", "glovec._matrix", "glovec._sentences", "glovec._search"}.isdisjoint(modules)


def test_training_imports_no_reader_of_vectors(command, lines):
    Path("corpus.txt").write_text("\n".join(lines[:100]))
    code = "import sys; from glovec._cli import main; assert not main(sys.argv[1:]); print(*sys.modules)"
    modules = python(code, "train", "corpus.txt", "--epochs", "1", "-o", "new.safetensors").split()
    assert {"glovec._vectors.formats.readers", "glovec._pretrained"}.isdisjoint(modules)


def test_embed_gives_a_row_for_each_record_of_a_folder(command, vectors):
    texts = ["c0\nc1", "", *["c2 c3"] * 10]
    os.mkdir("notes")
    for number, text in enumerate(texts):
        Path(f"notes/{number:02}.txt").write_text(text)
    command("embed v.safetensors notes -o s.npy --components 0")
    np.testing.assert_array_equal(np.load("s.npy"), SIF(vectors, components=0).transform(texts))
