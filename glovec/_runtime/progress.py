"""Progress bars. tqdm is imported only when one is drawn."""

import sys
from typing import Any, Self

# tqdm's own has the counts too, which push the loss past 80 columns.
LAYOUT = "{l_bar}{bar}| {elapsed}<{remaining}, {rate_fmt}{postfix}"


def wants_bars(progress: bool | None) -> bool:
    if progress is not None:
        return bool(progress)
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class Bar:
    def __init__(self, stage: str, total: int | None, unit: str, *, shown: bool) -> None:
        self._bar: Any = None
        if shown:
            from tqdm.auto import tqdm

            layout = LAYOUT if total else None
            self._bar = tqdm(desc=f"{stage:<9}", total=total, unit=unit, unit_scale=True, bar_format=layout)

    def advance(self, amount: int) -> None:
        if self._bar is not None:
            self._bar.update(int(amount))

    def note(self, text: str) -> None:
        if self._bar is not None:
            self._bar.set_postfix_str(text, refresh=False)

    @classmethod
    def hidden(cls) -> Self:
        return cls("", None, "", shown=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._bar is not None:
            self._bar.close()
