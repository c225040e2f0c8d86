import json
from pathlib import Path

import pytest
from support import run

from glovec import SIF, Index, WordVectors
from glovec._cli import main

NASTY = 'My card\twas "stolen"\n\x1b[2J\u2028é'
TABLE = [("A-1", NASTY), ("A-2", "Where is my refund?"), ("A\t3", "where is my refund")]


@pytest.fixture
def command(folder, capsys):
    def call(line, *more, status=0):
        assert main([*line.split(), *more]) == status
        return capsys.readouterr()

    Path("t.jsonl").write_text("".join(json.dumps({"key": key, "text": text}) + "\n" for key, text in TABLE))
    assert "3 documents" in call("index t.jsonl --column text --id-column key -o index").err
    return call


def test_printed_text_stays_text(command):
    (line,) = command("query index -n 1", "stoln crad").out.splitlines()
    assert line.split("\t")[1:] == ["A-1", r'My card\twas "stolen"\n\x1b[2J\u2028é']
    assert command("duplicates index").out == "1.0000\tA-2\tA\\t3\tWhere is my refund?\twhere is my refund\n"


def test_json(command):
    Path("q.txt").write_bytes(b"\xef\xbb\xbfzzzz\r\n\r\nrefund\r\n")
    shown = command("query index card --queries q.txt --json").out
    card, nothing, refund = map(json.loads, shown.splitlines())
    score = Index.load("index").search("card")[0].score
    assert card == {"query": "card", "matches": [{"row": 0, "score": score, "sentence": NASTY, "id": "A-1"}]}
    assert nothing == {"query": "zzzz", "matches": []}
    assert [match["row"] for match in refund["matches"]] == [1, 2]
    pair = {"rows": [1, 2], "score": 1, "ids": ["A-2", "A\t3"], "sentences": [TABLE[1][1], TABLE[2][1]]}
    assert json.loads(command("duplicates index --json --threshold 1").out) == pair


def test_no_match_is_said_and_is_no_error(command):
    shown = command("query index zzzz")
    assert (shown.out, shown.err) == ("", "glovec: nothing matches 'zzzz'\n")


@pytest.mark.parametrize("name", ["v.txt", "sif.safetensors"])
def test_given_vectors(command, name):
    vectors = WordVectors(["card", "visa", "refund", "my"], [[4, 1], [5, 1], [0, 4], [0.1, 0.1]])
    vectors.save("v.txt")
    SIF(vectors, components=0).save("sif.safetensors")
    Path("t.txt").write_text("my refund\nmy card\n")
    command(f"index t.txt --vectors {name} -o given")
    assert command("query given visa").out.split("\t")[1] == "t.txt:2"


def test_standard_input(folder):
    run("index", "-", "-o", "index", stdin=b"red apple\ngreen pear\n")
    shown = run("query", "index", "--queries", "-", stdin=b"paer\n").stdout.decode().splitlines()
    assert shown[0] == "# paer"
    assert shown[1].endswith("\tgreen pear")


def test_mistakes(command):
    before = Path("t.jsonl").read_bytes()
    assert "the documents" in command("index t.jsonl -o t.jsonl", status=1).err
    assert Path("t.jsonl").read_bytes() == before
    assert "--queries" in command("query index", status=2).err
    assert "native file" in command("query t.jsonl card", status=1).err
