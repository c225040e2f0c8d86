"""No command spoils one of its own files, and none is upset by the state of its standard streams."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support import COMMAND, DATA, python

from glovec import SIF, GloVe, load_vectors
from glovec._cli import main
from glovec._io.writing import atomic_write, remove_leftovers

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links, signals and a shell")
QUICK = " --dim 20 --epochs 1"
STANFORD = "glove -input-file r.bin -vector-size 4 -iter 2 "


@pytest.fixture(autouse=True)
def files(folder, vectors, lines):
    for name in ("v.txt", "v.safetensors"):
        vectors.save(name)
    for name in ("notes", "out"):
        os.mkdir(name)
    for name in ("c.txt", "run.counts", "notes/a.txt", "notes/b.md"):
        Path(name).write_text("\n".join(lines[:100]))
    Path("out/vectors.tsv").write_bytes(Path("v.txt").read_bytes())
    for name, theirs in {
        "vocab.txt": "vocab.txt",
        "r.bin": "default.bin",
        "w.002.bin": "default.bin",
    }.items():
        Path(name).write_bytes((DATA / "stanford" / theirs).read_bytes())


def everything():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def succeed(line):
    assert main(line.split()) == 0


def assert_refused(line, message, capsys):
    before = everything()
    assert main(line.split()) == 1
    assert message in capsys.readouterr().err and everything() == before


def shell(line, status=0):
    result = subprocess.run(
        ["sh", "-c", f'glovec() {{ "$0" -m glovec "$@"; }}; {line}', COMMAND[0]], capture_output=True
    )
    assert result.returncode == status, result.stderr
    return result


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train c.txt -o x --init v.txt --save-vocab v.txt", "v.txt is the file of vectors to fine-tune"),
        ("convert v.txt vocab.txt --counts vocab.txt", "is the file of counts"),
        ("train c.txt -o x --checkpoint x", "cannot be the checkpoint"),
        ("train c.txt -o x.counts --checkpoint x", "where the checkpoint keeps its counts"),
        ("train run.counts -o x --checkpoint run", "run.counts is the corpus"),
        ("train notes -o out/../notes/b.md", "part of the corpus"),
        ("embed v.txt notes -o notes/a.txt", "part of the file of sentences"),
        ("embed v.safetensors c.txt -o x.npy --save-model v.safetensors", "is the file of vectors"),
        ("embed v.txt c.txt -o x.parquet", ".npy, .csv"),
        ("plot v.txt c0 -o v.txt", "is the file of vectors"),
        ("convert out/vectors.tsv out --projector", "is the file of vectors"),
        ("index c.txt -o c.txt", "c.txt is the"),
        (STANFORD + "-save-file vocab", "vocab.txt is the vocabulary"),
        (STANFORD + "-save-file r -binary 2", "r.bin is the file of records"),
        (STANFORD + "-save-file x -gradsq-file x", "cannot be where the squared gradients go"),
        (
            "glove -input-file w.002.bin -save-file w -binary 1 -checkpoint-every 2",
            "w.002.bin is the file of",
        ),
    ],
)
def test_outputs_that_would_spoil_a_file(line, message, capsys):
    assert_refused(line, message, capsys)


@posix
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_links_lead_to_the_same_file(link, capsys):
    link("c.txt", "other")
    assert_refused("train c.txt -o other", "other is the corpus (c.txt)", capsys)
    link(os.path.abspath("c.txt"), "notes/linked.txt")
    assert_refused("train notes -o c.txt", "part of the corpus", capsys)


def test_a_new_version_may_take_an_inputs_place(vectors, counts):
    succeed("convert v.txt v.txt --limit 3")
    assert load_vectors("v.txt").index_to_key == vectors.index_to_key[:3]
    succeed(f"train c.txt --init v.txt -o v.txt{QUICK}")
    assert len(load_vectors("v.txt")) > 3
    SIF(vectors).fit(Path("c.txt")).save("sif")
    succeed("embed sif c.txt -o x.npy --save-model sif")
    counts.save("saved.counts", "native")
    assert (
        main(
            f"train saved.counts -o {os.devnull} --save-vocab {os.devnull} --checkpoint saved{QUICK}".split()
        )
        == 0
    )
    succeed(f"{STANFORD} -binary 1")
    first = Path("vectors.bin").read_bytes()
    succeed(f"{STANFORD} -binary 1 -load-init-param 1 -init-param-file vectors.bin")
    assert Path("vectors.bin").read_bytes() != first


def test_an_archive_is_not_replaced_by_its_vectors(capsys):
    shutil.make_archive("v", "zip", base_dir="v.txt")
    assert_refused("convert v.zip v.zip", "v.zip is the file of vectors", capsys)


def test_a_suffix_that_promises_another_format(capsys):
    succeed("convert v.txt v.csv")
    assert Path("v.csv").read_text().startswith("word,0,1")
    assert main(["convert", "v.txt", "v.npy"]) == 1
    assert "does not write vectors as .npy" in capsys.readouterr().err and not Path("v.npy").exists()


def test_a_new_file_in_an_input_folder(capsys):
    succeed(f"train notes --pattern *.md -o notes/v.txt{QUICK}")
    line = f"train notes --pattern *.md -o notes/v.md{QUICK}"
    assert_refused(line, "a later run would take it for part of the corpus", capsys)


WRITERS = {
    "train c.txt --dim 4 --epochs 1 -o {}": "x.txt",
    "train c.txt --dim 4 --epochs 1 -o new.txt --save-vocab {}": "x.txt",
    "convert v.txt {}": "x.txt.gz",
    "convert v.txt {} --limit 5": "x.safetensors",
    "convert v.txt {} --limit 6": "x.bin",
    "convert v.txt . --projector": "metadata.tsv",
    "embed v.txt c.txt -o {}": "x.csv",
    "embed v.safetensors c.txt -o {}": "x.npy",
    "embed v.txt c.txt -o new.npy --save-model {}": "x.safetensors",
    "index c.txt --vectors v.txt -o {}": "x.safetensors",
    "plot v.txt c0 -o {}": "x.svg",
    STANFORD + "-save-file x": "x.txt",
    STANFORD + "-save-file x -binary 1": "x.bin",
}


@pytest.mark.parametrize(("line", "name"), WRITERS.items())
def test_only_a_file_of_the_same_kind_is_replaced_unasked(line, name, capsys):
    line = line.format(name)
    for other in ("id,text\n1,my card was stolen\n", "12 7 31\n4 19 8\n9 10 11\n" * 9 + "tea"):
        Path(name).write_text(other)
        assert_refused(line, "--force", capsys)
    succeed(f"{line} --force")
    assert Path(name).read_bytes() != other.encode()
    succeed(line)


@pytest.mark.parametrize(
    "other", ["12 7 31\n4 19 8\n9 10 11\n", "tea 2.5\ncoffee 3.25\n", "name,buy,sell\ntea,1.5,2.5\n"]
)
def test_baskets_and_prices_are_not_taken_for_vectors(other, capsys):
    Path("x.txt").write_text(other)
    assert_refused("convert v.txt x.txt", "is not a file of word vectors", capsys)


@pytest.mark.parametrize("other", ["12 7 31\n4 19 8\n", "tea\t2\ncoffee\t3\n"])
def test_baskets_and_amounts_are_not_taken_for_a_vocabulary(other, capsys):
    Path("x.txt").write_text(other)
    assert_refused("train c.txt -o new.txt --save-vocab x.txt", "is not a vocabulary", capsys)


def test_native_files_of_other_kinds_are_kept(vectors, capsys):
    SIF(vectors).fit(Path("c.txt")).save("sif.safetensors")
    assert_refused("convert v.txt sif.safetensors", "is not a file of word vectors", capsys)
    assert_refused("index c.txt -o v.safetensors", "is not an index", capsys)


def test_force_never_replaces_an_input(capsys):
    assert_refused("train c.txt -o c.txt --force", "c.txt is the corpus", capsys)


@posix
def test_standard_output_is_appended_to():
    os.symlink("/dev/stdout", "link")
    Path("all.txt").write_text("earlier\n")
    shell("{ for out in - /dev/stdout link; do glovec convert v.txt $out; done; echo later; } >> all.txt")
    assert Path("all.txt").read_text() == f"earlier\n{Path('v.txt').read_text() * 3}later\n"


@posix
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("glovec convert v.txt - >> v.txt", "standard output is the file of vectors (v.txt)"),
        ("glovec vocab_count < c.txt >> c.txt", "standard output is the corpus (standard input)"),
        ("glovec train - -o c.txt < c.txt", "c.txt is the corpus"),
        ("glovec train c.txt -o - --save-vocab /dev/fd/1", "standard output is where the vectors go"),
        ("glovec similar v.txt c0 >&-", "standard output is closed"),
        ("glovec train - -o x <&-", "standard input is closed"),
    ],
)
def test_redirected_and_closed_streams(line, message):
    before = everything()
    (error,) = shell(line, status=1).stderr.decode().splitlines()
    assert message in error and everything() == before


@posix
def test_streams_that_are_not_needed_may_be_closed():
    shell("glovec convert v.txt w.txt <&- >&- 2>&-")
    assert Path("w.txt").read_bytes() == Path("v.txt").read_bytes()
    GloVe(dim=20, epochs=1).fit("c.txt").vectors_.save("w.txt")
    assert shell(f"glovec train c.txt -o -{QUICK} 2>&-").stdout == Path("w.txt").read_bytes()


@pytest.mark.parametrize(("name", "separator"), [("x.csv", ","), ("x.tsv.gz", "\t"), ("x.txt", " ")])
def test_embed_writes_what_the_suffix_says(name, separator, vectors):
    assert main(["embed", "v.safetensors", "c.txt", "-o", name]) == 0
    expected = SIF(vectors).fit_transform(Path("c.txt"))
    np.testing.assert_array_equal(np.loadtxt(name, np.float32, delimiter=separator), expected)


@posix
def test_the_next_save_removes_what_a_killed_one_left():
    before = set(everything())
    killed = "with glovec._io.writing.atomic_write('x.txt'): os.kill(os.getpid(), 9)"
    python(f"import os, glovec._io.writing\n{killed}", status=-signal.SIGKILL)
    assert len(everything()) == len(before) + 1
    succeed("convert v.txt x.txt")
    assert set(everything()) == before | {Path("x.txt")}


@pytest.mark.parametrize("other", ["r" * 60 + "1", "r" * 60 + "2"])
def test_a_save_in_progress_is_no_leftover(other):
    with atomic_write(name := "r" * 60 + "1") as file:
        file.write(b"mine")
        remove_leftovers(other)
        with atomic_write(other) as second:
            second.write(b"theirs")
    assert Path(name).read_bytes() == b"mine"
