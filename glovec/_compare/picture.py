"""Draws the strongest shifts: each word between its contexts in the two corpora, beside its effect."""

from collections.abc import Sequence
from typing import Any

from glovec._compare.comparison import Shift
from glovec._compare.tuning import FINDING_LEVEL
from glovec._plots.drawing import finish, label_of, literal_style, new_axes
from glovec._types import PathLike

MOST_SHIFTS = 40
BARS_WIDTH, ROW_HEIGHT, GAP = 3.5, 0.3, 0.25  # in inches
COLOURS = "C0", "black", "C1"


def plot_shifts(shifts: Sequence[Shift], names: Sequence[str], path: PathLike | None) -> Any:
    """`names` are those of the two corpora. Grey bars are words that are not findings."""
    shifts = shifts[:MOST_SHIFTS]
    columns = [
        [label_of(names[0]), *(", ".join(map(label_of, shift.first_contexts)) for shift in shifts)],
        ["", *(label_of(shift.word) for shift in shifts)],
        [label_of(names[1]), *(", ".join(map(label_of, shift.second_contexts)) for shift in shifts)],
    ]
    height = ROW_HEIGHT * (len(shifts) + 4)
    axes = new_axes((BARS_WIDTH, height))
    bars = axes.barh(
        range(1, len(shifts) + 1),
        [max(shift.effect, 0) for shift in shifts],
        color=["0.3" if shift.q_value <= FINDING_LEVEL else "0.8" for shift in shifts],
    )
    axes.bar_label(bars, [f"q = {shift.q_value:.1g}" for shift in shifts], padding=3, size=8)
    axes.margins(x=0.35)
    axes.set(xlabel="effect", xlim=(0, None), ylim=(len(shifts) + 0.7, 0.3), yticks=[])
    axes.spines[["top", "right"]].set_visible(False)

    # The figure is as wide as its text needs, so the columns are measured as they are drawn.
    figure, left = axes.figure, GAP
    style = literal_style("".join(map("".join, columns))) | {"va": "center"}
    for column, colour, anchor in zip(columns, COLOURS, ("right", "center", "left"), strict=True):
        texts = [
            figure.text(
                0,
                height - ROW_HEIGHT * (row + 1),
                label,
                color=colour,
                ha=anchor,
                weight="bold" if not row else "normal",
                transform=figure.dpi_scale_trans,
                **style,
            )
            for row, label in enumerate(column)
        ]
        width = max(text.get_window_extent().width for text in texts) / figure.dpi
        for text in texts:
            text.set_x(left + width * {"left": 0, "center": 0.5, "right": 1}[anchor])
        left += width + GAP
    width = left + BARS_WIDTH + GAP
    figure.set_layout_engine("none")
    figure.set_size_inches(width, height)
    rows = ROW_HEIGHT / height
    axes.set_position([left / width, 2.3 * rows, BARS_WIDTH / width, (len(shifts) + 0.4) * rows])
    return finish(axes, path)
