import pytest
from support import topical_lines
from teachers import teach

import glovec


@pytest.fixture(scope="session")
def texts():
    return topical_lines(700, topics=4, words=30, length=8)


@pytest.fixture(scope="session")
def new_texts():
    return topical_lines(200, seed=1, topics=4, words=30, length=8)


@pytest.fixture(scope="session")
def small_vectors(texts):
    """As `init`, they spare a test the training."""
    return glovec.GloVe(dim=8, min_count=1, objective="contrastive").fit(texts).vectors_


@pytest.fixture(scope="session")
def student(texts):
    return glovec.distill(texts, teach)
