import json
import subprocess
import threading
from pathlib import Path

import numpy as np
import pytest
from support import COMMAND, run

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
    (match,) = Index.load("index").search("card")
    assert card == {"query": "card", "matches": [match.to_dict()]}
    assert (match.sentence, match.id) == (NASTY, "A-1")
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
    assert "--update" in command("index t.jsonl -o index --prune", status=2).err
    assert "native file" in command("query t.jsonl card", status=1).err


def test_respelling_is_said_and_can_be_turned_off(command):
    assert "took 'refnud' for 'refund'; --no-typos" in command("query index refnud").err
    assert json.loads(command("query index refnud --json").out)["respelt"] == {"refnud": "refund"}
    assert command("query index refnud --no-typos").out == ""


def test_explain_and_min_confidence(command):
    confidence = Index.load("index").search("cards pizza")[0].confidence
    shown = command("query index --explain", "cards pizza").out.splitlines()
    assert shown[1] == f"\tconfidence {confidence:.2f}: cards=card, no pizza"
    (match,) = json.loads(command("query index --explain --json", "cards pizza").out)["matches"]
    assert (match["matched"], match["unmatched"]) == ({"cards": ["card"]}, ["pizza"])
    assert command(f"query index --min-confidence {confidence + 0.01}", "cards pizza").out == ""


def test_among_takes_a_line_for_a_string_or_a_number(command):
    Index.build(["red a", "red b", "red c", "red d"], ids=[7, "8", "007", "x y"]).save("index")
    Path("ids.txt").write_bytes(b"\xef\xbb\xbf7\r\n8\r\n\r\nx y")
    shown = command("query index red --among ids.txt").out
    assert [line.split("\t")[1] for line in shown.splitlines()] == ["7", "8", "x y"]


@pytest.mark.parametrize(
    "content", ['"7"\n"x, y"\n', '7,\n"x, y",\n', ',id,team\n0,7,red\n1,"x, y",blue\n', "7\nx, y\n"]
)
def test_among_takes_the_column_that_has_ids(command, content):
    Index.build(["red a", "red b", "red c"], ids=[7, 8, "x, y"]).save("index")
    Path("ids.csv").write_text(content)
    shown = command("query index red --among ids.csv").out
    assert [line.split("\t")[1] for line in shown.splitlines()] == ["7", "x, y"]


def test_among_says_what_it_cannot_use(command):
    Index.build(["red a", "red b", "red c"]).save("index")
    Path("ids.csv").write_text("2\nT9\n")
    assert "lacks 1 of the 2 ids of --among, such as 'T9'" in command("query index red --among ids.csv").err
    Path("ids.csv").write_text(",id\n0,2\n")
    assert "in 2 columns" in command("query index red --among ids.csv", status=1).err
    Path("ids.csv").write_text("")
    assert not command("query index red --among ids.csv").out


def stored():
    index = Index.load("index")
    return list(map(index.document, range(len(index))))


def test_update_keeps_the_model_and_removes_only_with_prune(command, lines):
    def update(texts, *flags):
        records = "".join(json.dumps({"key": key, "text": text}) + "\n" for key, text in texts.items())
        Path("t.jsonl").write_text(records, "utf-8")
        return command("index t.jsonl --column text --id-column key -o index --update", *flags).err

    texts = dict(enumerate(lines[:300]))
    assert "300 added, 0 changed, 0 removed; --prune would remove the 3" in update(texts)
    assert stored() == [*TABLE, *texts.items()]
    before = Index.load("index", mmap=False).model.transform(lines[0])
    assert "0 added, 0 changed, 0 removed" in update({"7": lines[7]})
    del texts[3], texts[4]
    texts |= {5: "changed", "new": "brand new"}
    assert "1 added, 1 changed, 5 removed" in update(texts, "--prune")
    assert dict(stored()) == texts
    np.testing.assert_allclose(Index.load("index").model.transform(lines[0]), before, atol=1e-6)
    for added in (1, 0):
        assert f"{added} added, 0 changed, 0 removed" in update(texts | {None: "no id"}, "--prune")


@pytest.mark.parametrize(
    ("new", "kept"),
    [("abcd", ""), ("axcd", ""), ("xabcd", ""), ("bcd", "a"), ("ab", "cd"), ("x", "abcd"), ("wxyz", "abcd")],
)
def test_update_without_ids_loses_only_the_lines_that_were_edited(command, new, kept):
    Path("t.txt").write_text("\n".join("abcd"))
    command("index t.txt -o index")
    Path("t.txt").write_text("\n".join(new))
    for _ in range(2):
        command("index t.txt -o index --update")
        assert sorted(text for _, text in stored()) == sorted(new + kept)
    command("index t.txt -o index --update --prune")
    assert sorted(stored()) == [(f"t.txt:{line}", text) for line, text in enumerate(new, 1)]


def test_an_encoder_by_name(command, monkeypatch):
    class Lengths:
        def encode(self, texts):
            return [[1, len(text)] for text in texts]

    monkeypatch.setattr("glovec._cli.index.load_encoder", {"lengths": Lengths()}.get)
    command("index t.jsonl --column text --encoder lengths -o index")
    assert len(command("query index zzzz --encoder lengths").out.splitlines()) == 3
    assert "built with a Lengths" in command("query index card", status=1).err
    assert len(command("duplicates index").out.splitlines()) == 1


def test_each_line_of_an_open_pipe_gets_its_answer(command):
    arguments = [*COMMAND, "query", "index", "--queries", "-", "--json"]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as child:
        watchdog = threading.Timer(60, child.kill)
        watchdog.start()
        try:
            for line, query in [(b"\xef\xbb\xbfcard\r\n", "card"), ("\nrefund é\n".encode(), "refund é")]:
                child.stdin.write(line)
                assert json.loads(child.stdout.readline())["query"] == query
        finally:
            watchdog.cancel()
    assert child.returncode == 0


def test_update_does_not_double_an_index_whose_source_is_named_otherwise(command, lines):
    Path("t.txt").write_text("\n".join(lines[:30]), "utf-8")
    command("index t.txt -o index")
    assert "0 added, 0 changed" in command("index ./t.txt -o index --update").err
    Path("t.txt").rename("moved.txt")
    assert "under other ids" in command("index moved.txt -o index --update", status=1).err
    assert "30 added, 0 changed, 30 removed" in command("index moved.txt -o index --update --prune").err


def test_update_refuses_other_vectors(command):
    Path("one.txt").write_text("card 1 0\nrefund 0 1\n")
    Path("other.txt").write_text("card 1 1\nrefund 0 1\n")
    Path("t.txt").write_text("card\nrefund\n")
    for _ in range(2):
        command("index t.txt --vectors one.txt -o new --update")
    assert "other vectors" in command("index t.txt --vectors other.txt -o new --update", status=1).err
