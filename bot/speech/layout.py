"""A reply as posts that each read well by themselves."""

from bot.speech.emphasis import ROOM_FOR_MARKS, carried_over
from bot.speech.formulas import without_latex
from bot.speech.splitting import split
from bot.speech.tables import without_tables


def laid_out(text: str, limit: int) -> list[str]:
    text = without_tables(without_latex(text)).strip("\n") or text
    parts = split(text, limit)
    return parts if len(parts) < 2 else carried_over(split(text, max(limit - ROOM_FOR_MARKS, 1)))
