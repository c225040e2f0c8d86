import copy
import itertools
import pickle
import warnings
from pathlib import Path

import numpy as np
import pytest
from support import DATA, run
from teachers import WIDTH, Teacher, cosines, secret, teach

import glovec
from glovec._cli import main
from glovec._sentences.sif import model_of
from glovec._vectors.ridge import RidgeProblem, visiting_order


def test_the_solver_finds_the_ridge_solution_nearest_its_start(rng):
    dense = rng.random((40, 25)) * (rng.random((40, 25)) < 0.3) + np.eye(40, 25)[np.arange(40) % 25]
    dense /= np.linalg.norm(dense, axis=1, keepdims=True)
    targets, start = (
        rng.normal(size=(40, 19)).astype(np.float32),
        rng.normal(size=(25, 19)).astype(np.float32),
    )
    ids, bounds = np.nonzero(dense)[1].astype(np.int32), np.r_[0, np.count_nonzero(dense, axis=1).cumsum()]
    ones, rows = np.ones(40, np.float32), start.copy()
    values, centre = dense[dense > 0].astype(np.float32), np.zeros(19, np.float32)
    problem = RidgeProblem(ids, bounds.astype(np.int64), values, targets, ones, centre, ones / 4)
    problem.fit(rows, visiting_order(np.arange(40), 80), 2)
    change = np.linalg.solve(dense.T @ dense + np.eye(25) / 4, dense.T @ (targets - dense @ start))
    np.testing.assert_allclose(rows, start + change, atol=1e-4)


def test_new_texts_and_words_land_where_the_teacher_puts_them(student, new_texts):
    found = cosines(student.transform(new_texts), teach(new_texts))
    assert found.mean() > 0.97
    assert student.agreement_ == pytest.approx(found.mean(), abs=0.02)
    words = student.vectors_.index_to_key[:40]
    assert cosines(student.vectors_[words], np.array(list(map(secret, words)))).mean() > 0.95


def test_a_text_is_the_unit_sum_of_its_words_and_pairs(student, new_texts):
    pairs, words = model_of(student).pairs, student.vectors_.index_to_key
    by_words = {(words[a], words[b]): row for (a, b), row in zip(pairs.words, pairs.vectors, strict=True)}
    texts = [*new_texts[:40], "c0 t1w0x c0 c1"]
    for text, row in zip(texts, student.transform(texts), strict=True):
        explained = student.explain(text)
        assert [word for word, _ in explained] == text.split()
        total = sum(weight * student.vectors_[word] for word, weight in explained)
        total += sum(by_words.get(pair, 0) for pair in itertools.pairwise(text.split()))
        np.testing.assert_allclose(row, total / np.linalg.norm(total), atol=1e-5)
        np.testing.assert_array_equal(student.transform(text)[0], row)


def test_pairs_learn_what_words_alone_cannot():
    texts = [
        f"{first} {second} n{n}" for n in range(40) for first, second in itertools.permutations("abc", 2)
    ]

    def by_order(texts):
        return teach([text[0] + text[2] for text in texts])

    with_pairs = glovec.distill(texts, by_order)
    assert with_pairs.agreement_ > 0.95
    assert with_pairs.similarity("a b", "b a") < 0.5
    with warnings.catch_warnings(action="ignore"):
        assert glovec.distill(texts, by_order, pairs=False).similarity("a b", "b a") == pytest.approx(1)


def test_words_and_pairs_keep_the_proportions_that_were_fitted():
    """Pairs that lacked their weights in the model would count more than twice too much here."""
    texts = list(map(" ".join, itertools.product("abc", repeat=6)))

    def words_and_pairs(texts):
        return teach([" ".join([text, *map("".join, itertools.pairwise(text.split()))]) for text in texts])

    student = glovec.distill(texts, words_and_pairs)
    assert cosines(student.transform(texts), words_and_pairs(texts)).mean() > 0.99


def test_a_pair_weighs_three_tenths_of_a_word_that_is_as_frequent(student, texts):
    pairs, words = model_of(student).pairs, student.vectors_.index_to_key
    held = [set(itertools.pairwise(text.split())) for text in set(texts)]
    holders = np.array([sum((words[a], words[b]) in own for own in held) for a, b in pairs.words])
    idf = 1 + np.log((1 + len(held)) / (1 + holders))
    np.testing.assert_allclose(pairs.weights, 0.3 * idf**0.7, rtol=1e-5)


def test_embeddings_have_length_one_alone_and_in_a_batch(student, new_texts):
    embeddings = student.transform([*new_texts, ""])
    np.testing.assert_allclose(np.linalg.norm(embeddings, axis=1), [1] * 200 + [0], atol=1e-6)
    assert np.linalg.norm(student.transform("c0 t1w0x")) == pytest.approx(1)


def test_nothing_but_an_update_changes_it(student, texts):
    before = student.transform(texts)
    with pytest.raises(TypeError, match="update"):
        student.partial_fit(texts)
    with pytest.raises(ValueError, match="no setting 'weighting'"):
        student.set_params(weighting="sif")
    np.testing.assert_array_equal(student.fit(texts[:9]).fit_transform(texts), before)


@pytest.mark.parametrize(("dtype", "share", "error"), [("float16", 0.52, 1e-3), ("int8", 1 / 3, 0.01)])
def test_smaller_files(folder, texts, new_texts, small_vectors, dtype, share, error):
    student = glovec.distill(texts, np.tile(teach(texts), 16), dim=256, init=small_vectors)
    student.save("whole.safetensors")
    student.save("small.safetensors", dtype=dtype)
    assert Path("small.safetensors").stat().st_size < share * Path("whole.safetensors").stat().st_size
    small = glovec.SIF.load("small.safetensors")
    np.testing.assert_allclose(small.transform(new_texts), student.transform(new_texts), atol=error)


def test_words_that_the_teacher_never_saw_get_rows_from_the_other_documents(lines):
    """The words are renamed, so that spelling cannot tell their topics."""
    plain = sorted({word for line in lines for word in line.split()})
    names = dict(zip(plain, map("w{}".format, np.random.default_rng(0).permutation(len(plain))), strict=True))
    back, seen = {name: word for word, name in names.items()}, set()

    def teacher(texts):
        seen.update(*map(str.split, texts))
        return teach([" ".join(map(back.get, text.split())) for text in texts])

    documents = [" ".join(map(names.get, line.split())) for line in lines]
    noise = glovec.WordVectors(list(back), np.random.default_rng(0).normal(size=(len(back), 100)))
    trained, blind = (glovec.distill(documents, teacher, sample=60, init=init) for init in (None, noise))
    unseen = [name for name, word in back.items() if name not in seen and word[0] == "t"]
    wanted = np.array([secret(back[name]) for name in unseen])
    assert len(unseen) > 50
    assert (
        cosines(trained.vectors_[unseen], wanted).mean() > 2 * cosines(blind.vectors_[unseen], wanted).mean()
    )


def test_init_brings_its_words_and_unknown_words_come_from_spelling(texts, small_vectors):
    twin = small_vectors["t2w0"]
    init = glovec.WordVectors([*small_vectors, "stranger"], np.vstack([small_vectors.vectors, twin]))
    sif = glovec.distill(texts, teach, init=init)
    assert sif.vectors_.most_similar("stranger")[0][0].startswith("t2")
    assert "t3w11x" not in sif.vectors_ and cosines(sif.transform("t3w11x"), teach(["t3w11"])) > 0.5


def test_every_kind_of_teacher_and_source_gives_the_same_bits(folder, student, texts, new_texts):
    np.save("rows.npy", teach(texts))
    Path("texts.txt").write_text("\n".join(texts), "utf-8")
    for documents, teacher, settings in [
        (iter(texts), Teacher(), {"threads": 1}),
        ("texts.txt", "rows.npy", {"threads": 3, "memory": "4MB"}),
        ([text.split() for text in texts], teach(texts).tolist(), {}),
    ]:
        sif = glovec.distill(documents, teacher, **settings)
        assert sif.agreement_ == student.agreement_
        np.testing.assert_array_equal(sif.transform(new_texts), student.transform(new_texts))


def test_a_script_without_spaces(rng):
    words = ["北京", "天气", "喜欢", "银行", "信用卡", "退款", "手机", "电脑", "学生", "老师"]
    tokens = {"".join(chosen): " ".join(chosen) for chosen in rng.choice(words, (200, 4))}
    sif = glovec.distill(list(tokens), lambda texts: teach([tokens[text] for text in texts]))
    assert cosines(sif.transform("银行退款"), teach(["银行 退款"])) > 0.95


def test_documents_of_one_word_each_need_init(small_vectors):
    tags = [f"t{topic}w{n}" for topic in range(3) for n in range(30)]
    with pytest.raises(ValueError, match="one token a line"):
        glovec.distill(tags, teach)
    with warnings.catch_warnings(action="ignore"):  # each text that is kept out is a new word
        sif = glovec.distill(tags, teach, init=small_vectors)
    assert cosines(sif.transform(tags), teach(tags)).min() > 0.9


def test_shorter_rows_keep_the_teachers_cosines(texts, new_texts, small_vectors):
    def wide(texts):
        return np.tile(teach(texts), 3)

    sif = glovec.distill(texts, wide, dim=WIDTH, init=small_vectors)
    ours, theirs = sif.transform(new_texts), wide(new_texts)
    assert ours.shape == (200, WIDTH)
    assert np.abs(cosines(ours[1:], ours[:-1]) - cosines(theirs[1:], theirs[:-1])).mean() < 0.06
    with pytest.raises(ValueError, match="dim must be at most the teacher's 24"):
        glovec.distill(texts, teach(texts), dim=25, init=small_vectors)


def test_it_is_stored_copied_and_fitted_again_whole(folder, student, texts, new_texts):
    from sklearn.base import clone

    student.save("model.safetensors")
    loaded = [glovec.SIF.load("model.safetensors", mmap=mmap) for mmap in (True, False)]
    for same in (
        *loaded,
        pickle.loads(pickle.dumps(student)),
        copy.deepcopy(student),
        clone(student).fit(texts[:50]),
    ):
        assert type(same) is glovec.Distilled
        assert (same.agreement_, same.baseline_) == (student.agreement_, student.baseline_)
        np.testing.assert_array_equal(same.transform(new_texts), student.transform(new_texts))
    assert not hasattr(glovec.SIF(student.vectors_).fit(texts), "agreement_")


@pytest.mark.parametrize("name", ["sif.safetensors", "sif.pickle"])
def test_a_stored_model_of_this_format_opens(name):
    path = DATA / "version3" / name
    if path.suffix == ".pickle":
        pytest.importorskip("numpy", "2", reason="NumPy 2 wrote these arrays")
    sif = pickle.loads(path.read_bytes()) if path.suffix == ".pickle" else glovec.SIF.load(path)
    texts = path.with_name("distilled.txt").read_text("utf-8").splitlines()
    assert sif.agreement_ > 0.9 and model_of(sif).pairs is not None
    stored = np.load(path.with_name("sif_rows.npy"))
    directions = stored / np.linalg.norm(stored, axis=1, keepdims=True)
    assert type(sif) is glovec.Distilled and sif.baseline_ is None and not hasattr(sif, "weighting")
    np.testing.assert_allclose(sif.transform(texts), directions, atol=1e-5)
    sif.update([f"{text} fresh" for text in texts[:30]], teach)
    assert "fresh" in sif.vectors_ and cosines(sif.transform(texts), stored).mean() > 0.98


def test_a_stored_checkpoint_of_this_format_resumes(folder):
    stored = DATA / "version3"
    texts = (stored / "distilled.txt").read_text("utf-8").splitlines()
    Path("rows.safetensors").write_bytes((stored / "teacher.safetensors").read_bytes())
    glovec.distill(texts, teacher := Teacher(), checkpoint="rows.safetensors")
    assert len(teacher.seen) == 1


def test_it_serves_an_index_and_gensim(folder, student, texts):
    longest = max(texts, key=len)
    assert glovec.Index.build(texts, student).search(longest)[0].sentence == longest

    from gensim.models import KeyedVectors

    student.vectors_.save("words.bin")
    read = KeyedVectors.load_word2vec_format("words.bin", binary=True)
    np.testing.assert_array_equal(read.vectors, student.vectors_.vectors)


def test_a_model_that_is_no_better_than_the_baseline_is_refused(texts, small_vectors, rng):
    for rows in teach(texts), teach(texts) + 100:  # some teachers' embeddings all point nearly one way
        with pytest.raises(ValueError, match="learned nothing"):
            glovec.distill(texts, rng.permutation(rows), init=small_vectors)
    with pytest.raises(ValueError, match=r"learned nothing.*embeddings that the teacher gave are in"):
        glovec.distill(texts, lambda texts: rng.normal(3, size=(len(texts), WIDTH)), init=small_vectors)


def test_the_baseline_is_what_the_mean_embedding_scores(texts, small_vectors):
    rows = teach(texts) + 10
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    student = glovec.distill(texts, rows, init=small_vectors)
    assert student.baseline_ == pytest.approx(cosines(rows, rows.mean(axis=0)[None]).mean(), abs=0.02)
    assert student.agreement_ > student.baseline_ > 0.8 and student.teacher_ is None


def test_missing_documents_are_refused_before_the_teacher_is_loaded(folder):
    with pytest.raises(FileNotFoundError, match=r"absent\.txt"):
        glovec.distill(Path("absent.txt"), "absent.npy")


def test_the_command(folder, student, texts):
    Path("tickets.csv").write_text("id,text\n" + "".join(f"{n},{t}\n" for n, t in enumerate(texts)), "utf-8")
    np.save("rows.npy", teach(texts))
    arguments = "distill", "tickets.csv", "--column", "text", "--teacher", "rows.npy"
    said = run(*arguments, "-o", "m.safetensors").stderr.decode()
    assert f"{student.agreement_:.3f}" in said and f"{student.baseline_:.3f}" in said
    run("embed", "m.safetensors", "tickets.csv", "--column", "text", "-o", "ours.npy")
    np.testing.assert_array_equal(np.load("ours.npy"), student.transform(texts))
    assert b"is the teacher's embeddings" in run(*arguments, "-o", "rows.npy", status=1).stderr


def test_the_command_evaluates_a_distilled_model(folder, student, texts, capsys):
    student.save("m.safetensors")
    lefts, rights = texts[:30], texts[30:60]
    words = student.vectors_.index_to_key[:9]
    Path("s.csv").write_text(
        "\n".join(map("{},{},{}".format, lefts, rights, student.similarity(lefts, rights)))
    )
    Path("w.csv").write_text(
        "\n".join(f"{a},{b},{student.vectors_.similarity(a, b)}" for a, b in itertools.pairwise(words))
    )
    assert main(["evaluate", "m.safetensors", "--sentence-pairs", "s.csv", "--word-pairs", "w.csv"]) == 0
    assert capsys.readouterr().out.count("pearson 100.0") == 2
