"""Turn-taking: who of the willing speaks, in what order, and who may answer another persona."""

from collections.abc import Iterator, Sequence

from bot.attention.calls import calls_in
from bot.events import Event
from bot.personas import Cast
from bot.turns import Decision, Verdict

MAX_NAMED = 4


def take_turns(decisions: Sequence[Decision], called: Sequence[str]) -> list[Decision]:
    """One speaker to a message, unless several were called: those speak in the order of the call."""
    willing = [decision for decision in decisions if decision.verdict is Verdict.SPEAK]
    if not willing:
        return sorted(decisions, key=lambda one: (not one.is_likely, not one.is_prompted, -one.temperature))
    named = [decision for key in called for decision in willing if decision.persona == key]
    speakers = named[:MAX_NAMED] or [max(willing, key=lambda decision: decision.temperature)]
    others = (
        one
        if one.verdict is Verdict.SILENT
        else one._replace(verdict=Verdict.SILENT, reason="another persona speaks instead")
        for one in decisions
        if one not in speakers
    )
    return [*speakers, *others]


def after_the_gate(decisions: Sequence[Decision], chosen: str | None, adapter: str, reason: str) -> Iterator[Decision]:
    """Each `ask` as `speak` or `silent`."""
    for one in decisions:
        if one.persona == chosen:
            yield one._replace(verdict=Verdict.SPEAK, adapter=adapter, reason=reason)
        elif one.verdict is Verdict.ASK:
            why = "another persona speaks instead" if chosen else reason
            yield one._replace(verdict=Verdict.SILENT, adapter=adapter, reason=why)
        else:
            yield one


def called_on(
    post: Event, cast: Cast, decisions: Sequence[Decision], lineup: Sequence[str], position: int
) -> list[Decision]:
    """Those who may answer this post of the persona at `position` in the line-up."""
    by_persona, called = {one.persona: one for one in decisions}, []
    for decision in (by_persona[key] for key in calls_in(post, cast).sure if key in by_persona):
        if post.room.is_dm and decision.persona not in lineup:  # only the member brings somebody in
            continue
        is_silent = decision.verdict is Verdict.SILENT
        # Thanking the last speaker by name must not start a rally; a question may.
        is_due = decision.persona not in lineup[position:] and (decision.persona not in lineup or "?" in post.text)
        if is_due and not (is_silent and decision.adapter == "rules"):
            invited = decision._replace(verdict=Verdict.SPEAK, adapter="mention", reason=f"named by {post.author.name}")
            called.append(invited if is_silent else decision)
    return called
