import json
from pathlib import Path

import matplotlib.image
import numpy as np
import pandas as pd
import pytest
import scipy.stats
from support import run, topical_lines

import glovec
from glovec import Documents, GlovecWarning, Shift, WordVectors, compare
from glovec._compare import evidence, significance
from glovec._compare.picture import plot_shifts

EXCHANGED = {"t0w1": "t1w1", "t1w1": "t0w1"}


@pytest.fixture(scope="module")
def sides(lines):
    return lines[:750], [" ".join(EXCHANGED.get(word, word) for word in line.split()) for line in lines[750:]]


@pytest.fixture(scope="module")
def shifts(sides, vectors):
    return compare(*sides, vectors=vectors)


def findings(shifts):
    return {shift.word for shift in shifts if shift.q_value <= 0.05}


def test_exchanged_words_come_first_with_their_contexts(sides):
    shifts = compare(*sides)
    assert findings(shifts) == {shift.word for shift in shifts[:2]} == set(EXCHANGED)
    shift = next(shift for shift in shifts if shift.word == "t0w1")
    assert [word[:2] for word in shift.first_contexts[:2] + shift.second_contexts[:2]] == ["t0"] * 2 + [
        "t1"
    ] * 2
    assert [shift.first_count, shift.second_count] == [" ".join(side).split().count("t0w1") for side in sides]
    assert shift.effect > 3 * max(other.effect for other in shifts[2:])
    frame = pd.DataFrame(shifts)
    assert (
        list(frame.columns) == list(Shift._fields)
        and frame[["first_count", "second_count"]].min().min() == 20
    )
    assert frame.p_value[2:].is_monotonic_increasing
    assert frame.q_value.tolist() == pytest.approx(scipy.stats.false_discovery_control(frame.p_value))


def naive_rows(documents, word, rows):
    """For documents that hold the word once."""
    contexts = []
    for tokens in documents:
        at = tokens.index(word)
        context = sum(rows[near] / abs(i - at) for i, near in enumerate(tokens) if 0 < abs(i - at) <= 5)
        contexts.append(context / np.linalg.norm(context))
    centred = contexts - np.mean(contexts, axis=0)
    return centred / np.sqrt((centred**2).sum(axis=1).mean())


@pytest.mark.parametrize(("first_size", "second_size"), [(25, 25), (10, 110), (300, 60)])
def test_p_values_agree_with_real_shuffles(rng, monkeypatch, first_size, second_size):
    monkeypatch.setattr("glovec._compare.comparison.weigh_and_whiten", lambda *_: None)
    monkeypatch.setattr("glovec._compare.comparison.FEWEST_DOCUMENTS", 0)
    others, targets, size = [f"w{n}" for n in range(30)], list("abcdefgh"), first_size + second_size
    rows = dict(zip(others, rng.normal(size=(30, 12)) / np.arange(1, 13), strict=True))
    odds = np.linspace(1, 1 + 30 / min(first_size, second_size), 30)
    documents = {word: [] for word in targets}
    for word in targets:
        for number in range(size):
            tokens = rng.choice(others, 12, p=odds / odds.sum() if number < first_size else None).tolist()
            documents[word].append([*tokens[: number % 12], word, *tokens[number % 12 :]])
    first = [tokens for own in documents.values() for tokens in own[:first_size]]
    second = [tokens for own in documents.values() for tokens in own[first_size:]]
    found = compare(first, second, min_count=10, vectors=WordVectors(rows, list(rows.values())))
    deals = rng.permuted(np.tile(np.arange(size) < first_size, (8000, 1)), axis=1)
    deals[0] = np.arange(size) < first_size
    tested = [shift for shift in found if shift.word in targets]
    assert len(tested) == len(targets)
    for shift in tested:
        x = naive_rows(documents[shift.word], shift.word, rows)
        sums, squares = (
            [side @ x for side in (deals, ~deals)],
            [side @ (x**2).sum(1) for side in (deals, ~deals)],
        )
        within = sum(
            ((total**2).sum(axis=1) - own) / (n * (n - 1))
            for total, own, n in zip(sums, squares, (first_size, second_size), strict=True)
        )
        distances = within - 2 * (sums[0] * sums[1]).sum(axis=1) / (first_size * second_size)
        assert shift.effect == pytest.approx(distances[0] / 4, abs=1e-5)
        assert shift.p_value == pytest.approx(np.mean(distances >= distances[0]), rel=0.15, abs=0.004)


def test_the_tail_is_that_of_scipy():
    for sigma in (0.01, 0.3, 1):
        law, scores = scipy.stats.lognorm(sigma), np.array([-200, -1, 0, 2, 9, 30])
        found = significance.lognormal_tail(scores, law.stats("s"))
        assert found == pytest.approx(law.sf(law.mean() + scores * law.std()), rel=1e-6, abs=0)


@pytest.fixture(scope="module")
def many_lines():
    return topical_lines(4400, seed=1)


@pytest.mark.parametrize(
    "make",
    [
        lambda lines: (lines[:2200], lines[2200:]),
        lambda lines: (lines[:400], lines[400:]),
        lambda lines: (lines[:2200] + lines[:40] * 30, lines[2200:]),
        lambda lines: (lines[:2200] + [f"user{n} {lines[n % 40]}" for n in range(1200)], lines[2200:]),
        lambda lines: (lines[:2200], lines[2200:] * 2),
    ],
    ids=["equal", "unequal", "copies", "reposts", "all twice"],
)
def test_nothing_is_found_where_nothing_changed(many_lines, vectors, make):
    shifts = compare(*make(many_lines), vectors=vectors, min_count=10)
    assert not findings(shifts)
    assert scipy.stats.kstest([shift.p_value for shift in shifts], "uniform").pvalue > 0.001
    rare = sorted(shifts, key=lambda shift: shift.first_count)[:100]
    assert abs(np.mean([shift.effect for shift in rare])) < 0.002


def test_long_documents_do_not_differ_from_short_ones(rng):
    words, zipf = [f"w{n}" for n in range(100)], 1 / np.arange(1, 101)
    tokens = rng.choice(words, (2, 60_000), p=zipf / zipf.sum())
    vectors = WordVectors(words, rng.normal(size=(100, 20)))
    assert not findings(
        compare(tokens[0].reshape(-1, 50).tolist(), tokens[1].reshape(60, -1).tolist(), vectors=vectors)
    )


def test_a_corpus_does_not_differ_from_itself(lines, vectors):
    assert min(shift.p_value for shift in compare(lines, lines[::-1], vectors=vectors)) > 0.5


@pytest.mark.parametrize("machine", [{"threads": 1}, {"threads": 5}, {"memory": "300KB"}])
def test_threads_and_budgets_do_not_change_the_result(sides, vectors, shifts, machine):
    assert compare(*map(iter, sides), vectors=vectors, **machine) == shifts


def test_training_is_the_same_on_any_machine(sides):
    first, second = (side[:200] for side in sides)
    assert compare(first, second, threads=1) == compare(first, second, threads=3, memory="8MB")


def test_a_frequent_word_is_tested_on_a_sample(sides, vectors, shifts, monkeypatch):
    monkeypatch.setattr(evidence, "MOST_USES", 100)
    sampled = compare(*sides, vectors=vectors)
    assert {shift.word for shift in sampled[:2]} == set(EXCHANGED) <= findings(sampled)
    assert {s.word: s.first_count for s in sampled} == {s.word: s.first_count for s in shifts}
    assert sampled[0].p_value > shifts[0].p_value


@pytest.mark.parametrize("few", [lambda lines: [" ".join(lines)], lambda lines: lines[:5] * 100])
def test_too_few_documents(lines, vectors, few):
    with pytest.warns(GlovecWarning, match="second corpus has too few documents.*unit="):
        assert not findings(compare(lines[:750], few(lines[750:]), vectors=vectors))


def test_pieces_of_a_few_long_texts(rng, folder):
    """Each text has its own taste in words, and no corpus has."""
    words = [f"w{n}" for n in range(100)]
    for number in range(48):
        rows = rng.choice(words, (30, 20), p=rng.dirichlet(np.ones(100)))
        Path(f"side{number % 2}").mkdir(exist_ok=True)
        Path(f"side{number % 2}/{number}.txt").write_text("\n".join(map(" ".join, rows)))
    vectors = WordVectors(words, rng.normal(size=(100, 20)))
    with pytest.warns(GlovecWarning, match="pieces of a few long texts.*unit='file'"):
        assert findings(compare("side0", "side1", vectors=vectors))
    assert not findings(compare(*(Documents(f"side{n}", unit="file") for n in (0, 1)), vectors=vectors))


def test_given_vectors_are_never_made_from_spelling(sides, vectors):
    some = [word for word in vectors if not word.endswith("7")]
    spelt = WordVectors(some, vectors[some]).with_subwords()
    shifts = compare(*sides, vectors=spelt)
    assert shifts == compare(*sides, vectors=WordVectors(some, spelt[some]))
    assert "c7" in [shift.word for shift in shifts]
    with pytest.warns(GlovecWarning, match="vectors have only"):
        compare(*sides, vectors=WordVectors(some[:3], vectors[some[:3]]))


def test_text_without_spaces(rng):
    nouns = ["天气", "学生", "电脑", "音乐", "历史", "医生", "城市", "朋友", "老师", "银行", "汽车", "电话"]
    first, second = (
        ["苹果" + "".join(rng.choice(some, 6)) for _ in range(60)] for some in (nouns[:6], nouns[6:])
    )
    assert findings(compare(first, second)) == {"苹果"}


@pytest.fixture
def table(sides):
    rows = [
        (year, text)
        for pair in zip(*sides, strict=True)
        for year, text in zip((2010, 1990), pair, strict=True)
    ]
    return pd.DataFrame(rows, columns=["year", "text"])


def test_a_table_with_a_column_of_groups(table, sides, vectors, shifts):
    assert compare(Documents(table, column="text"), by="year", vectors=vectors) == shifts
    table.loc[len(table)] = 2000, "a third group"
    with pytest.raises(ValueError, match=r"'2010', '1990', '2000'.*groups="):
        compare(Documents(table, column="text"), by="year")
    table.loc[len(table)] = None, "no group"
    with pytest.warns(GlovecWarning, match="left out 1 rows"):
        chosen = compare(Documents(table, column="text"), by="year", groups=(1990, 2010), vectors=vectors)
    assert chosen == compare(*sides[::-1], vectors=vectors)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda lines: compare(lines), TypeError, "two corpora"),
        (lambda lines: compare(lines, by="year"), TypeError, "Documents"),
        (lambda lines: compare(lines, [""]), ValueError, "second corpus is empty"),
        (lambda lines: compare(lines, ["other words"] * 30), ValueError, "min_count=20 times in each"),
        (lambda lines: compare(lines, lines, min_count=0), ValueError, "min_count"),
        (lambda lines: compare(lines, lines, vectors=3), TypeError, "WordVectors"),
        (lambda lines: compare(lines, lines, vectors=WordVectors(["x"], [[1]])), ValueError, "none of"),
        (lambda _: compare(Documents(iter([["a", 1]]), column=0), by=1), ValueError, "more than once"),
        (lambda _: compare(Documents([["a", 1]], column=0), by=1, groups="ab"), ValueError, "two different"),
    ],
)
def test_bad_arguments(lines, call, error, message):
    with pytest.raises(error, match=message):
        call(lines[:100])


def test_the_command(folder, table, sides, vectors, shifts):
    table.to_csv("table.csv", index=False)
    vectors.save("v.safetensors")
    Path("a.txt").write_text("\n".join(sides[0]))
    flags, second = ["--vectors", "v.safetensors"], "\n".join(sides[1]).encode()
    shown = run("compare", "a.txt", "-", *flags, "-n", 3, "--plot", "shifts.png", stdin=second)
    header, best, *rest = (line.split("\t") for line in shown.stdout.decode().splitlines())
    assert (header, len(rest)) == (list(Shift._fields), 2)
    assert (best[0], best[-1]) == (shifts[0].word, " ".join(shifts[0].second_contexts))
    assert f"{len(findings(shifts))} of {len(shifts)} words differ".encode() in shown.stderr
    assert matplotlib.image.imread("shifts.png").std() > 0
    shown = run("compare", "table.csv", "--column", "text", "--by", "year", *flags, "--json")
    assert list(map(json.loads, shown.stdout.splitlines())) == json.loads(
        json.dumps([s._asdict() for s in shifts])
    )
    assert b"'2010' (first)" in shown.stderr
    run("compare", "a.txt", status=2)
    assert b"suffix" in run("compare", "a.txt", "a.txt", "--plot", "shifts.doc", status=1).stderr


@pytest.mark.filterwarnings("ignore:no installed font", "ignore:Glyph")
def test_labels_stay_text(folder):
    shift = glovec.Shift("$\\broken{$", 0.1, 0, 0, 20, 20, ("a$", "b$"), ("中文", "<svg>\n"))
    figure = plot_shifts([shift], ["$x^$", "新"], "shifts.svg")
    assert {"$\\broken{$", "a$, b$", "中文, <svg>\\n", "$x^$"} <= {text.get_text() for text in figure.texts}
    assert plot_shifts([], ["a", "b"], "none.png").axes
