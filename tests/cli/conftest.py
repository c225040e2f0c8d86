import pytest

from glovec._cli import main


@pytest.fixture
def command(folder, vectors, capsys):
    vectors.save("v.safetensors")

    def call(line, *more, status=0):
        assert main([*line.split(), *map(str, more)]) == status
        return capsys.readouterr()

    return call
