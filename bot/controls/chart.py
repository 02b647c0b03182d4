"""The picture for /heat: a strip for each persona, over the last hour."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle

from PIL import Image, ImageDraw, ImageFont

from bot.attention import Heat
from bot.clock import HOUR
from bot.files.pictures import saved
from bot.personas import Cast
from bot.wording import say

MAX_ROWS, POINTS = 8, 360
SCALE = 2  # drawn larger and then shrunk, which smooths the lines
WIDTH, LEFT, RIGHT, STRIP, GAP, FOOT = 900, 44, 96, 100, 40, 56
PAPER, STRIP_COLOUR, GRID, INK, FAINT = "#1e1f22", "#2b2d31", "#3f4147", "#f2f3f5", "#a5aab3"
COLOURS = ("#f5a25d", "#6cb6f0", "#8fd694", "#e08fd0", "#f0dc6c", "#9fa0f5")


@dataclass(frozen=True, slots=True)
class Row:
    title: str
    threshold: float
    temperatures: Sequence[float]  # evenly spaced, from an hour ago until now
    posts: Sequence[float]  # how far along the hour, from 0 to 1


def rows_of(heat: Heat, cast: Cast, now: float) -> list[Row]:
    """The warmest personas, in the cast's order."""
    start = now - HOUR
    readings = [heat.recall(start + HOUR * step / POINTS) for step in range(POINTS)] + [heat.read(now)]
    shown = sorted(cast.personas, key=lambda key: -readings[-1][key])[:MAX_ROWS]
    return [
        Row(
            title=f"{number}. {persona.name}" if persona.name.isascii() else f"{number}.",  # the font has little else
            threshold=cast.profiles[persona.id].activation_threshold,
            temperatures=[reading.get(persona.id, 0) for reading in readings],
            posts=[(at - start) / HOUR for at, key in heat.posts if key == persona.id and start <= at <= now],
        )
        for number, persona in enumerate(cast, 1)
        if persona.id in shown
    ]


def draw_heat(rows: Sequence[Row], ticks: Sequence[str] = ()) -> bytes:
    ticks = ticks or [say("insight.chart_tick", minutes=minutes) for minutes in (60, 45, 30, 15, 0)]
    height = len(rows) * (STRIP + GAP) + FOOT
    image = Image.new("RGB", (WIDTH * SCALE, height * SCALE), PAPER)
    pen = _Pen(image)
    for index, (row, colour) in enumerate(zip(rows, cycle(COLOURS), strict=False)):
        pen.top = GAP + index * (STRIP + GAP)
        _draw_strip(pen, row, colour)
    for quarter, tick in enumerate(ticks):
        pen.text(quarter / 4, 0, tick, "ma", down=8)
    pen.text(0.5, 0, say("insight.chart_key"), "ma", down=32)
    return saved(image.reduce(SCALE), "PNG")


class _Pen:
    """Draws in the current strip's own terms: 0 to 1 along the time, and 0 to 1 up the temperature."""

    def __init__(self, image: Image.Image) -> None:
        self.draw = ImageDraw.Draw(image, "RGBA")
        self.top = 0

    def at(self, along: float, up: float) -> tuple[float, float]:
        return (LEFT + along * (WIDTH - LEFT - RIGHT)) * SCALE, (self.top + (1 - up) * STRIP) * SCALE

    def text(
        self, along: float, up: float, text: str, anchor: str, *, right: int = 0, down: int = 0, colour: str = FAINT
    ) -> None:
        x, y = self.at(along, up)
        font = ImageFont.load_default((13 if colour == FAINT else 17) * SCALE)
        self.draw.text((x + right * SCALE, y + down * SCALE), text, colour, font, anchor)


def _draw_strip(pen: _Pen, row: Row, colour: str) -> None:
    draw, last = pen.draw, len(row.temperatures) - 1
    draw.rectangle((pen.at(0, 1), pen.at(1, 0)), STRIP_COLOUR)
    for quarter in (0.25, 0.5, 0.75):
        draw.line((pen.at(quarter, 0), pen.at(quarter, 1)), GRID, SCALE)
    curve = [pen.at(step / last, value) for step, value in enumerate(row.temperatures)]
    draw.polygon([pen.at(0, 0), *curve, pen.at(1, 0)], f"{colour}30")
    draw.line(curve, colour, 2 * SCALE, "curve")
    for dash in range(60):
        draw.line((pen.at(dash / 60, row.threshold), pen.at((dash + 0.5) / 60, row.threshold)), FAINT, SCALE)
    for along in row.posts:
        draw.circle(pen.at(along, row.temperatures[min(int(along * last) + 1, last)]), 4 * SCALE, INK, PAPER, SCALE)
    pen.text(0, 1, row.title, "ls", down=-8, colour=colour)
    pen.text(1, 1, f"{row.temperatures[-1]:.2f}", "rs", down=-8, colour=colour)
    pen.text(1, row.threshold, say("insight.chart_threshold", threshold=row.threshold), "lm", right=6)
    for value in (0, 1):
        pen.text(0, value, str(value), "rm", right=-8)
