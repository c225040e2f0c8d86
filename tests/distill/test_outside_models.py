"""The batcher and its checkpoint, against stand-ins for web services."""

import os
import re
import shutil
import signal
import subprocess
import sys
import types
from pathlib import Path

import numpy as np
import pytest
from teachers import Teacher, teach

import glovec
from glovec._runtime.resources import Resources
from glovec._sentences.checkpoint import Checkpoint
from glovec._sentences.encoders import OutsideModel

TEXTS = [f"t{n % 4}w{n % 30} c{n}" for n in range(300)]


class ServiceError(Exception):
    def __init__(self, status, **headers):
        self.response = types.SimpleNamespace(status_code=status, headers=headers)


def failing(fails, error):
    """A teacher that raises `error` when `fails(number of the call, texts)`."""
    calls = []

    def encode(texts):
        calls.append(texts)
        if fails(len(calls), texts):
            raise error
        return teach(texts)

    return encode, calls


def assert_whole(model, texts=TEXTS):
    np.testing.assert_allclose(OutsideModel(model).encode_documents(texts), teach(texts), rtol=1e-6)


def checkpoint_of(model, path=None):
    return Checkpoint(OutsideModel(model), path, Resources.resolve(memory="100KB"))


@pytest.mark.parametrize(
    ("most_texts", "most_tokens"),
    [(2048, 300_000), (128, 120_000), (96, np.inf), (100, np.inf), (250, 20_000)],
    ids=["OpenAI", "Voyage", "Cohere", "Gemini", "Vertex AI"],
)
def test_no_call_passes_a_published_limit(most_texts, most_tokens):
    """At worst a byte is a token, and a text gets two more."""
    texts = [*TEXTS, "", " ", *(f"{n} " + "银行" * 40 * n for n in range(30))]

    def too_large(_, texts):
        tokens = sum(len(text.encode()) + 2 for text in texts)
        return len(texts) > most_texts or tokens > most_tokens or not all(map(str.strip, texts))

    service, calls = failing(too_large, ServiceError(400))
    assert_whole(service, texts)
    assert sum(map(len, calls)) == len(texts) - 2


def test_a_service_that_takes_one_text_at_a_time_gets_one(waits):
    assert_whole(failing(lambda _, texts: len(texts) > 1, ServiceError(400))[0])
    assert waits == []


def test_a_text_that_is_refused_for_its_length_is_cut():
    service, _ = failing(lambda _, texts: max(map(len, texts)) > 8192, ServiceError(400))
    embeddings = OutsideModel(service).encode_documents(["c1", "c20 " * 2000 + "c3 " * 2000])
    np.testing.assert_allclose(embeddings, teach(["c1", "c20 " * 2000]), rtol=1e-6)


@pytest.mark.parametrize(
    "error",
    [ServiceError(429), ServiceError(503), RuntimeError("429 Too Many Requests"), TimeoutError(), OSError()],
)
def test_failures_that_pass_lose_no_text(error):
    for fails in (lambda call, _: call % 2, lambda call, _: 2 < call < 7):
        assert_whole(failing(fails, error)[0])


def test_it_waits_longer_each_time_and_as_long_as_it_is_told(waits):
    assert_whole(failing(lambda call, _: call < 5, ServiceError(429, **{"retry-after": "3"}))[0])
    assert waits == [3, 3, 4, 8]
    with pytest.raises(RuntimeError, match="still fails after 6 retries"):
        assert_whole(failing(lambda call, _: True, ServiceError(429))[0])


def test_an_outage_of_no_known_kind_is_waited_out(waits):
    assert_whole(failing(lambda call, _: call > 1 and len(waits) < 2, ServiceError(500))[0])
    assert waits == [1, 2]


@pytest.mark.parametrize("poison", ["?", "c1 c2 t1w1", "what does the rate limit of 429 mean"])
@pytest.mark.parametrize("answer", ["error", np.nan, np.inf, 0])
def test_a_text_that_always_fails_is_named_and_left_out(waits, poison, answer):
    def service(texts):
        if poison in texts and answer == "error":
            raise ValueError(f"cannot embed {poison}")
        return [np.full(24, answer) if text == poison else teach([text])[0] for text in texts]

    with pytest.warns(glovec.GlovecWarning, match=re.escape(f"left out: '{poison}'")):
        embeddings = OutsideModel(service).encode_documents([poison, *TEXTS])
    np.testing.assert_allclose(embeddings, teach(["", *TEXTS]), rtol=1e-6)
    assert waits == []


def test_a_model_that_never_works_fails_without_waiting(waits):
    service, calls = failing(lambda *_: True, ServiceError(401))
    with pytest.raises(RuntimeError, match="ServiceError") as caught:
        assert_whole(service)
    assert isinstance(caught.value.__cause__, ServiceError) and len(calls) < 50 and waits == []


def test_documents_and_queries_get_their_own_prompts():
    model = types.SimpleNamespace(
        encode=teach, encode_document=lambda texts: -teach(texts), encode_query=lambda texts: 2 * teach(texts)
    )
    outside = OutsideModel(model)
    np.testing.assert_allclose(outside.encode_documents(TEXTS), -teach(TEXTS), rtol=1e-6)
    np.testing.assert_allclose(outside.encode_queries(["", "c1"]), 2 * teach(["", "c1"]), rtol=1e-6)


def test_zeros_at_the_end_of_a_quota_are_an_error_and_are_asked_for_again(folder):
    given = []

    def until_the_quota_ends(texts):
        given.extend(texts)
        return teach(texts) * (np.arange(len(given) - len(texts), len(given)) < 100)[:, None]

    with (
        pytest.raises(RuntimeError, match=r"stopped answering.*100 embeddings"),
        checkpoint_of(until_the_quota_ends, "paid.safetensors") as paid,
    ):
        paid.collect(TEXTS)
    second = Teacher()
    with checkpoint_of(second, "paid.safetensors") as paid:
        np.testing.assert_allclose(paid.encode_documents(TEXTS), teach(TEXTS), rtol=1e-6)
    assert len(second.seen) == 201


def test_a_checkpoint_that_cannot_be_written_goes_to_a_temporary_file(folder, capsys):
    Path("gone").mkdir()
    with checkpoint_of(teach, "gone/paid.safetensors") as paid:
        paid.collect(TEXTS)
        shutil.rmtree("gone")
    second = Teacher()
    with checkpoint_of(second, re.search("are in (.*?);", capsys.readouterr().err)[1]) as paid:
        paid.collect(TEXTS)
    assert len(second.seen) == 1


def test_work_is_on_disk_before_any_ending_and_is_removed_after_a_good_one(folder, monkeypatch):
    monkeypatch.setattr("glovec._sentences.checkpoint.LEAST_SECONDS_BETWEEN_SAVES", -1)
    handler = signal.getsignal(signal.SIGTERM)
    with checkpoint_of(teach) as paid:
        paid.collect(TEXTS)
        assert len(os.listdir()) == (2 if os.name == "nt" else 1)  # there a temporary file has a name
    if os.name == "nt":
        del paid
    assert os.listdir() == [] and signal.getsignal(signal.SIGTERM) == handler


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without a signal")
@pytest.mark.parametrize("path", [None, "paid.safetensors"])
def test_sigterm_keeps_what_was_paid_for(folder, path):
    code = f"""
import os, signal, time
from glovec._runtime.resources import Resources
from glovec._sentences.checkpoint import Checkpoint, OutsideModel
calls = []
def model(texts):
    calls.append(texts)
    if len(calls) == 3:
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(60)
    return [[1, 2]] * len(texts)
with Checkpoint(OutsideModel(model), {path!r}, Resources.resolve(temp_dir=".")) as paid:
    paid.collect({TEXTS!r})
"""
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)
    assert ended.returncode == -signal.SIGTERM
    asked = []
    saved = re.search("128 embeddings .* are in (.*?);", ended.stderr)[1]
    with checkpoint_of(lambda texts: asked.extend(texts) or [[1, 2]] * len(texts), saved) as paid:
        paid.collect(TEXTS)
    assert len(asked) == 300 - 128 + 1


@pytest.mark.parametrize("gap", [None, []])
def test_a_text_that_gets_nothing_is_left_out(gap):
    def encode(texts):
        return (gap if text == TEXTS[0] else teach([text])[0] for text in texts)

    with pytest.warns(glovec.GlovecWarning, match=TEXTS[0]):
        embeddings = OutsideModel(encode).encode_documents(TEXTS)
    assert not embeddings[0].any()
    np.testing.assert_allclose(embeddings[1:], teach(TEXTS[1:]), rtol=1e-6)
