"""Loading, saving and analogies on 400,000 generated vectors, beside gensim."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from measure import run, timed

ROWS = 400_000
GENSIM_ASKS_ONE_IN = 10  # it answers one question at a time, for minutes in all


def generate(path: Path, questions: Path, dim: int) -> dict[str, float]:
    """Five significant digits, as in the published files. The questions' words come first."""
    import numpy as np

    import glovec

    words = list(dict.fromkeys(questions.read_text().lower().split()))
    words += [f"word{number}" for number in range(ROWS - len(words))]
    matrix = np.random.default_rng(0).standard_normal((ROWS, dim), np.float32) / 2
    glovec.WordVectors(words, matrix).save(path, digits=5)
    return {"matrix": matrix.nbytes / 1e6, "words": sum(sys.getsizeof(word) + 8 for word in words) / 1e6}


def with_glovec(path: Path, questions: Path, dim: int) -> dict[str, float]:
    from glovec import evaluate_analogies, load_vectors

    load, vectors = timed(lambda: load_vectors(path))
    native = path.with_suffix(".safetensors")
    vectors.save(native)
    return {
        "load": load,
        "save": timed(lambda: vectors.save(path.with_suffix(".ours")))[0],
        "analogies": timed(lambda: evaluate_analogies(vectors, questions))[0],
        "native": timed(lambda: load_vectors(native))[0],
        "first word": timed(lambda: load_vectors(native)["king"])[0],
    }


def with_gensim(path: Path, questions: Path, dim: int) -> dict[str, float]:
    from gensim.models import KeyedVectors

    def answering(lines: list[str]) -> float:
        path.with_suffix(".questions").write_text("\n".join([": all", *lines]))
        return timed(lambda: vectors.evaluate_word_analogies(path.with_suffix(".questions")))[0]

    asked = [line for line in questions.read_text().splitlines() if not line.startswith(":")]
    load, vectors = timed(lambda: KeyedVectors.load_word2vec_format(path, no_header=True))
    return {
        "load": load,
        "save": timed(
            lambda: vectors.save_word2vec_format(str(path.with_suffix(".theirs")), write_header=False)
        )[0],
        "analogies": (fixed := answering(asked[:1]))
        + (answering(asked[::GENSIM_ASKS_ONE_IN]) - fixed) * GENSIM_ASKS_ONE_IN,
    }


STEPS = {step.__name__: step for step in (generate, with_glovec, with_gensim)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path, help="questions-words.txt")
    parser.add_argument("--dim", type=int, default=50)
    parser.add_argument("--step", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.step:
        print(json.dumps(STEPS[options.step[0]](Path(options.step[1]), options.questions, options.dim)))
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "vectors.txt")
        sizes, ours, theirs = (
            json.loads(run([sys.executable, *sys.argv, "--step", step, path]).output) for step in STEPS
        )
        bare, loaded = (
            run([sys.executable, "-c", f"from glovec import load_vectors; {code}"]).megabytes
            for code in ("", f"load_vectors({str(path)!r})")
        )
    for job, seconds in theirs.items():
        print(f"{job:<10} gensim {seconds:7.2f} s  glovec {ours[job]:6.2f} s  {seconds / ours[job]:5.1f}x")
    print(f"gensim's analogies are multiplied up from one question in {GENSIM_ASKS_ONE_IN}")
    print(f"native file: opens in {ours['native']:.2f} s, or {ours['first word']:.2f} s with a first look-up")
    print(
        f"loading adds {loaded - bare:.0f} MB: {(loaded - bare) / sum(sizes.values()):.2f} times "
        f"the matrix's {sizes['matrix']:.0f} MB and the words' {sizes['words']:.0f} MB"
    )


if __name__ == "__main__":
    main()
