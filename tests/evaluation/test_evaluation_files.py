"""The layouts in which evaluation sets are published and saved."""

from pathlib import Path

import numpy as np
import pytest

import glovec
from glovec import SIF, FormatError, WordVectors

VECTORS = WordVectors(["cat", "dog", "car", "bus"], [[9, 1], [4, 3], [0, 1], [1, 5]], counts=[9, 8, 7, 6])
PAIRS = [("cat", "dog", 7.5), ("cat", "car", 1.5), ("dog", "bus", 2.25), ("car", "bus", 9.0)]
PEARSON = np.corrcoef([VECTORS.similarity(a, b) for a, b, _ in PAIRS], [pair[2] for pair in PAIRS])[0, 1]


def written(header, row):
    lines = [
        row.format(
            a=a,
            b=b,
            score=score,
            comma=str(score).replace(".", ","),
            i=i,
            n=7 * i % 5,
            raters="\t5\t6.5\t7"[: (2, 6, 8, 2)[i]],
        )
        for i, (a, b, score) in enumerate(PAIRS)
    ]
    Path("set.txt").write_text(header + "\n".join(lines) + "\n")
    return "set.txt"


def sentence_pairs(vectors, path, **keywords):
    return glovec.evaluate_sentence_pairs(SIF(vectors, components=0), path, **keywords)


@pytest.mark.parametrize("evaluate", [glovec.evaluate_word_pairs, sentence_pairs])
@pytest.mark.parametrize(
    ("header", "row"),
    [
        (",word1,word2,similarity\n", "{i},{a},{b},{score}"),
        (",0,1,2\n", "{i},{a},{b},{score}"),
        ("", "{i},{a},{b},{score}"),
        ("word1,word2,n,score\n", "{a},{b},{n},{score}"),
        ("Word 1,Word 2,Rater 1,Rater 2,Average Score\n", "{a},{b},{n},{i},{score}"),
        ("Word 1,Word 2,Human (mean),1,2\n", "{a},{b},{score},{n},{i}"),
        ("word1,word2,score_sd,mean_score\n", "{a},{b},{n},{score}"),
        ("word1,word2,score1,score2,mean\n", "{a},{b},{n},{i},{score}"),
        ("", "{a}\t{b}\t{comma}"),
        ("left;right;votes;relatedness\n", "{a};{b};{n};{score}"),
        ("score,kind,w2,w1\n", "{score},noun,{b},{a}"),
        ("", "{a}\t{b}\t{score}{raters}"),
        ("word1\tword2\tscore\n", "{a}\t{b}\t{score}{raters}"),
        ("", "{score}\t{a}\t{b}"),
        ("word1;word2;n;score\n", "{a};{b};{n};{comma}"),
        ("Similarity of words\n", "{a},{b},{score}"),
        ("Similarity,,\n,,\nword1,word2,score\n", "{a},{b},{score}"),
        ("Scored in May, 2024\n\n", "{a}\t{b}\t{score}"),
        ("sep=,\n", "{a},{b},{score}"),
        ("a,,b,c\n", "{a},,{b},{score}"),
        (
            "pair_ID\tsentence_A\tsentence_B\trelatedness_score\tentailment_judgment\n",
            "{i}\t{a}\t{b}\t{score}\tNEUTRAL",
        ),
    ],
)
def test_columns_go_by_their_names_or_contents(folder, evaluate, header, row):
    result = evaluate(VECTORS, written(header, row))
    assert (result.pearson, result.pairs, result.coverage) == pytest.approx((PEARSON, 4, 1), abs=1e-5)


@pytest.mark.parametrize(
    ("header", "column"),
    [
        ("word1,word2,x,y\n", "y"),
        ("word1,word2,mean_rt,similarity\n", "similarity"),
        ("word1,word2,mean_rt,rating\n", 4),
        ("a,b,x,y\n", 4),
        ("", 4),
    ],
)
def test_a_score_in_doubt_is_asked_for(folder, header, column):
    path = written(header, "{a},{b},{n},{score}")
    with pytest.raises(FormatError, match="score_column"):
        glovec.evaluate_word_pairs(VECTORS, path)
    assert glovec.evaluate_word_pairs(VECTORS, path, score_column=column).pearson == pytest.approx(PEARSON)


@pytest.mark.parametrize(("column", "message"), [("z", "no single column 'z'"), (1, "holds one of the pair")])
def test_a_wrong_score_column(folder, column, message):
    with pytest.raises(FormatError, match=message):
        glovec.evaluate_word_pairs(VECTORS, written("a,b,c\n", "{a},{b},{score}"), score_column=column)


@pytest.mark.parametrize(
    "content", ["cat,dog,7\ncat,car,1,5\ncar,bus,9\n", "a,b,c\ncat,car,1,5\ncar,bus,9,0\n"]
)
def test_a_decimal_comma_is_not_taken_for_a_rater(folder, content):
    Path("set.csv").write_text(content)
    with pytest.raises(FormatError):
        glovec.evaluate_word_pairs(VECTORS, "set.csv")


@pytest.mark.parametrize(
    "row", ["\tcat\tbus\n{score}\t{a}\t{b}\n\tdog\tcar", "cat,bus,\n{a},{b},{score}\ndog,car,"]
)
def test_unscored_rows_are_skipped_and_counted(folder, row):
    result = sentence_pairs(VECTORS, written("", row))
    assert (result.pearson, result.pairs, result.unscored) == pytest.approx((PEARSON, 4, 8), abs=1e-5)


@pytest.mark.parametrize(
    "content",
    [
        ": toys\ncat dog car bus\ncat  car\tbus dog\n",
        ": toys,,,\r\ncat,dog,car,bus\r\ncat, car, bus, dog\r\n",
        ",type,word1,word2,word3,target\n0,toys,cat,dog,car,bus\n1,toys,cat,car,bus,dog\n",
        "word_four;word_one;word_two;word_three;category\nbus;cat;dog;car;toys\ndog;cat;car;bus;toys\n",
    ],
)
def test_analogies_as_tables(folder, content):
    Path("set.csv").write_text(content)
    assert glovec.evaluate_analogies(VECTORS, "set.csv").sections == {"toys": glovec.Accuracy(2, 2, 2)}


@pytest.mark.parametrize(
    ("header", "row", "end"),
    [
        (",Word 1,Word 2,Human (Mean)\n", "{i},{a},{b},{score}", "252,,,\n"),
        ("#WORD1:WORD2:GOLD:POS1:POS2\n", "{a}:{b}:{score}:n:n", ""),
        ("Pairs of words with their scores\n\n", "{a} {b} {score}", ""),
    ],
)
def test_word_pairs_as_published(folder, header, row, end):
    with open(written(header, row), "a") as file:
        file.write(end)
    result = glovec.evaluate_word_pairs(VECTORS, "set.txt")
    assert (result.pearson, result.pairs, result.unscored) == pytest.approx((PEARSON, 4, 0), abs=1e-5)


def test_each_two_pairs_of_bats_make_a_question(folder):
    Path("bats/nouns").mkdir(parents=True)
    Path("bats/nouns/toys.txt").write_text("cat\tdog\ncar\tlorry/bus\nvan\tbus\n")
    # "cat dog car" finds its second answer. The four questions that start from van or lorry cannot be put.
    for path in "bats", "bats/nouns/toys.txt":
        assert glovec.evaluate_analogies(VECTORS, path).sections == {"toys": glovec.Accuracy(1, 1, 6)}


def test_a_pair_of_bats_without_its_word(folder):
    Path("toys.txt").write_text("cat\tdog\n\tbus\ncar\tbus\n")
    with pytest.raises(FormatError, match="line 2: one of the pair is empty"):
        glovec.evaluate_analogies(VECTORS, "toys.txt")


def test_an_exact_spelling_wins(folder):
    vectors = WordVectors(
        ["masse", "Polish", "maße", "polish", "kilo"], [[1, 0], [1, 1], [0, 1], [1, 3], [1, 0]]
    )
    Path("set.txt").write_text("masse kilo 9\nPOLISH kilo 5\npolish kilo 3\nmaße kilo 1\n", "utf-8")
    assert glovec.evaluate_word_pairs(vectors, "set.txt").spearman == pytest.approx(1)


def test_rows_of_zeros_are_missing_words(folder):
    vectors = WordVectors(["Cat", *VECTORS, "yak"], [[0, 0], *VECTORS.vectors, [0, 0]])
    path = written("yak,cat,5\n", "{a},{b},{score}")
    result = glovec.evaluate_word_pairs(vectors, path)
    assert (result.pearson, result.coverage) == pytest.approx((PEARSON, 0.8))
    Path("questions.txt").write_text("cat dog car bus\nyak dog car bus\ncat dog car yak\n")
    assert glovec.evaluate_analogies(vectors, "questions.txt").sections["questions"] == glovec.Accuracy(
        1, 1, 3
    )


def test_phrases_are_found(folder):
    vectors = WordVectors(["new_york", "city", "cat"], [[1, 0], [2, 1], [0, 1]])
    Path("set.txt").write_text("New York\tcity\t9\nnew york\tcat\t1\n")
    assert glovec.evaluate_word_pairs(vectors, "set.txt").pairs == 2


def test_subwords_answer_for_unknown_words(folder, rng):
    stems, endings = ["walk", "talk", "jump", "look", "play", "work"], ["", "ed", "ing", "er"]
    words = [stem + ending for stem in stems for ending in endings]
    matrix = (rng.normal(size=(6, 1, 30)) + rng.normal(size=(4, 30))).reshape(24, 30)
    plain = WordVectors(words[:-2] + words[-1:], np.delete(matrix, -2, axis=0))
    vectors = plain.with_subwords()
    pairs = [("working", "walking", 7), ("working", "talked", 1), ("walk", "walked", 5)]
    Path("pairs.txt").write_text("".join("{} {} {}\n".format(*pair) for pair in pairs))
    Path("questions.txt").write_text("work working walk walking\nwalk walking work working\n")
    expected = np.corrcoef([vectors.similarity(a, b) for a, b, _ in pairs], [7, 1, 5])[0, 1]
    assert glovec.evaluate_word_pairs(vectors, "pairs.txt").pearson == pytest.approx(expected, abs=1e-5)
    assert glovec.evaluate_word_pairs(plain, "pairs.txt").pairs == 1
    assert glovec.evaluate_analogies(vectors, "questions.txt").answered == 1
    assert glovec.evaluate_analogies(plain, "questions.txt").answered == 0
