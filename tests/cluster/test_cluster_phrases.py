from pathlib import Path

import pytest
from clusters import model, started
from support import bits


@pytest.mark.filterwarnings("ignore:the corpus is too small")
def test_the_same_phrases_and_bits_on_a_cluster(folder, lines):
    """Each term is too rare in any one part of the corpus."""
    text = (f"{line} first{i % 100} last{i % 100}. Next{i % 100}\n" for i, line in enumerate(lines[:600]))
    Path("corpus.txt").write_text("".join(text))
    local = model(phrases=True, epochs=1, tokenizer="auto").fit("corpus.txt")
    with started(3) as client:
        remote = model(phrases=True, epochs=1, tokenizer="auto").fit("corpus.txt", client=client)
    assert {(f"first{i}", f"last{i}") for i in range(100)} <= set(remote.vectors_.phrases)
    assert bits(remote) == bits(local) and remote.vectors_.phrases == local.vectors_.phrases
