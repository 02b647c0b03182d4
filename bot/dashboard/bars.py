"""The measures of a bar chart, in per cent of its height, so that a template has only to draw it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

LIMIT_REACH = 5  # a limit that is more times than this above the tallest bar would flatten them all


@dataclass(frozen=True)
class Scale:
    top: float  # a round number, whose half is one too
    limit: float | None  # if it is on the chart

    def height(self, value: float) -> float:
        """Anything at all is high enough to be seen."""
        return round(max(100 * value / self.top, 0.8), 2) if value > 0 else 0


def scale_of(values: Sequence[float], limit: float | None) -> Scale:
    tallest = max(values, default=0)
    shown = limit if limit is not None and limit <= LIMIT_REACH * tallest else None
    most = max(tallest, shown or 0) or 1
    unit = 10 ** math.floor(math.log10(most))
    return Scale(next(step * unit for step in (1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10) if step * unit >= most), shown)


def brief(number: float) -> str:
    """1,500,000 as 1.5M."""
    size, suffix = next((one for one in ((1e9, "B"), (1e6, "M"), (1e3, "k")) if number >= one[0]), (1, ""))
    return f"{number / size:.10f}".rstrip("0").rstrip(".") + suffix
