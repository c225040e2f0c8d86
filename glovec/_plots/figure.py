"""A figure that needs no pyplot. Importing this module imports matplotlib."""

import io

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure


class ShownFigure(Figure):
    def _repr_png_(self) -> bytes:
        """A notebook learns to show plain figures only once pyplot has made one."""
        picture = io.BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()


def new_figure(size: tuple[float, float]) -> Figure:
    figure = ShownFigure(size, dpi=120, layout="tight")
    FigureCanvasAgg(figure)
    return figure
