"""Draws the README's chart from the first table in docs/benchmarks.md."""

import itertools
from pathlib import Path

from matplotlib.figure import Figure

DOCS = Path(__file__).parent.parent / "docs"


def main() -> None:
    lines = (DOCS / "benchmarks.md").read_text("utf-8").splitlines()
    table = itertools.takewhile(bool, itertools.dropwhile(lambda line: not line.startswith("|"), lines))
    rows = [[cell.strip(" `") for cell in line.split("|")[1:3]] for line in table][2:]
    names, labels = zip(*rows, strict=True)
    seconds = [float(label.split()[0].replace(",", "")) for label in labels]
    figure = Figure((7, 1.9), dpi=110, layout="tight")
    axes = figure.add_subplot(title="From text file to vector file: 23M tokens, dim 50, two cores", xticks=[])
    axes.bar_label(
        axes.barh(names, seconds, color=["C0" if "glovec" in n else "0.7" for n in names]), labels, padding=4
    )
    axes.margins(x=0.15)
    axes.invert_yaxis()
    axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.savefig(DOCS / "speed.png")


if __name__ == "__main__":
    main()
